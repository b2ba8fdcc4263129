//! Where sightings come from. Each source has its own delay, so only the best one is used.

use crate::Timestamp;
use crate::pacing::TimingSource;
use crate::span::Span;

/// A platform has stopped telling once it has been silent for this long and for this many frames.
const SILENT_TIME: Span = Span::from_millis(500.0);
const SILENT_FRAMES: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Source {
    /// The ends of waits, since the platform tells nothing.
    #[default]
    Waits,
    /// The same, since its feedback marks no refreshes.
    WaitsBeside(TimingSource),
    Ticks,
    Feedback(TimingSource),
}

impl Source {
    pub fn is_waits(self) -> bool {
        matches!(self, Self::Waits | Self::WaitsBeside(_))
    }

    /// Where display times come from.
    pub fn timing(self) -> TimingSource {
        match self {
            Self::Waits | Self::Ticks => TimingSource::Estimated,
            Self::WaitsBeside(timing) | Self::Feedback(timing) => timing,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Waits => "the ends of waits",
            Self::WaitsBeside(_) => "the ends of waits, since the feedback marks no refreshes",
            Self::Ticks => "the system's ticks",
            Self::Feedback(timing) => timing.name(),
        }
    }
}

/// How long the platform has told nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Silence {
    since: Timestamp,
    frames: u32,
}

impl Silence {
    pub fn since(since: Timestamp) -> Self {
        Self { since, frames: 0 }
    }

    /// Takes a frame that ended `now`, and returns whether the platform has stopped.
    pub fn has_stopped(&mut self, now: Timestamp) -> bool {
        self.frames = self.frames.saturating_add(1);
        self.frames > SILENT_FRAMES && now.minus(self.since) > SILENT_TIME
    }
}
