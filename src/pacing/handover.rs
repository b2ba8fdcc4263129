//! A frame as the parts of the core tell each other about it.

use super::{Mode, Settings};
use crate::span::{Refreshes, Span};
use crate::{Rate, Timestamp};

/// What set a frame's pace, which decides what its timing can say about the monitor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gait {
    /// Vsync was off. Our own deadlines were this far apart; zero if there were none.
    Unsynced { own: Span },
    /// Vsync was on, and nothing else held the frame.
    Throttled { spacing: Refreshes },
    /// The same at interval 1, for a probe.
    Probing,
    /// Vsync was on at interval 1, and a deadline of ours held the frame, perhaps for one refresh.
    Paced { aimed: Option<Timestamp> },
}

impl Gait {
    /// The fewest refreshes from the previous frame to this one. `None` with vsync off.
    pub fn spacing(self) -> Option<Refreshes> {
        match self {
            Self::Unsynced { .. } => None,
            Self::Throttled { spacing } => Some(spacing),
            Self::Probing | Self::Paced { .. } => Some(Refreshes::ONE),
        }
    }

    pub fn is_throttled(self) -> bool {
        matches!(self, Self::Throttled { .. } | Self::Probing)
    }
}

/// A frame on its way to the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub gait: Gait,
    /// When the GPU had drawn it, as far as that is known.
    pub ready: Timestamp,
    /// The refresh that the frame before it had.
    pub follows: Option<Timestamp>,
}

/// The time that the platform made one frame wait.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blocked {
    pub total: Span,
    /// The longest of its waits.
    pub longest: Span,
    /// When that one ended.
    pub until: Timestamp,
    /// A wait that is not in the swap is for the buffer of an earlier frame.
    pub in_swap: bool,
}

impl Blocked {
    pub fn none(now: Timestamp) -> Self {
        Self { total: Span::ZERO, longest: Span::ZERO, until: now, in_swap: false }
    }

    pub fn add(&mut self, from: Timestamp, until: Timestamp, in_swap: bool) {
        let (length, total) = (until.minus(from).max(Span::ZERO), self.total);
        if length >= self.longest {
            *self = Self { total, longest: length, until, in_swap };
        }
        self.total += length;
    }
}

/// A frame that has just been swapped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handover {
    pub sent: Sent,
    pub blocked: Blocked,
    /// The frame whose showing would have ended the wait with no queue: this one or the one before.
    pub awaited: Option<Sent>,
    /// From the previous frame's start to this one's.
    pub raw_delta: Span,
    /// Whether the user was holding the window, which can delay anything.
    pub is_excused: bool,
    /// Whether it was made to wait its full time, because frames had got too far ahead.
    pub is_overdrawn: bool,
    pub cpu: Span,
    pub gpu: Option<Span>,
    /// The longer of the usual CPU and GPU work.
    pub bottleneck: Span,
    pub goal: Goal,
}

/// The pace that the settings ask for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Goal {
    /// Frames this far apart.
    Target(Span),
    /// This many refreshes for each frame, however fast the monitor is.
    Refreshes(Refreshes),
}

impl Goal {
    pub fn of(settings: &Settings) -> Self {
        match settings.mode {
            Mode::Vsync => Self::Refreshes(settings.swap_interval.into()),
            Mode::Uncapped => Self::Refreshes(Refreshes::ONE),
            Mode::Auto | Mode::Limiter => Self::Target(settings.target.span()),
        }
    }

    /// The refresh period to count on while none is known.
    pub fn assumed_period(self) -> Span {
        match self {
            Self::Target(period) => period,
            Self::Refreshes(_) => Rate::HZ_60.span(),
        }
    }

    /// The time from frame to frame on a monitor with this period.
    pub fn frame_period(self, refresh: Option<Span>) -> Span {
        match self {
            Self::Target(period) => period,
            Self::Refreshes(count) => refresh.unwrap_or(self.assumed_period()) * count,
        }
    }
}

/// A frame that was held for a refresh, and has been seen to make it or not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landing {
    pub aimed: Timestamp,
    pub ready: Timestamp,
    pub is_late: bool,
}
