use std::collections::VecDeque;
use std::fmt;
use std::mem::{Discriminant, discriminant};

use crate::Rate;

/// Something that the person at the screen should be told. Each kind is given once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// Vsync was on and frames did not wait for it, so the limiter took over.
    VsyncIgnored {
        /// The frame rate that was seen with vsync on.
        observed_fps: f64,
        /// The limiter's rate.
        fallback: Rate,
    },
    /// The swap interval could not be set.
    VsyncUnavailable,
    /// Vsync is off, yet swaps wait for the monitor.
    VsyncForced {
        /// The refresh rate that they keep to.
        refresh_hz: f64,
    },
    /// The monitor does not refresh at the rate that the system reports.
    RefreshMisreported {
        /// What the system says.
        reported: Rate,
        /// What was measured.
        measured_hz: f64,
    },
    /// [`Latency::Low`](crate::Latency::Low) is asked for, and there is no known refresh to start
    /// frames just before.
    LowLatencyUnavailable,
}

const DRIVER_OVERRIDES: &str =
    "the graphics driver's control panel, and the variables vblank_mode and __GL_SYNC_TO_VBLANK";

/// What was seen and what to try, in a few sentences that begin in lower case.
impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::VsyncIgnored { observed_fps, fallback } => write!(
                f,
                "vsync is ignored: with it on, frames came at {observed_fps:.0} fps, so the limiter \
                 holds {fallback} instead. Virtual and remote displays have no vsync; on a real one, \
                 check {DRIVER_OVERRIDES}."
            ),
            Self::VsyncUnavailable => f.write_str(
                "the swap interval cannot be set, so vsync is up to the driver and any waiting is \
                 done in software. A newer graphics driver may allow it.",
            ),
            Self::VsyncForced { refresh_hz } => write!(
                f,
                "vsync is forced: it is switched off, yet frames keep to the {refresh_hz:.2} Hz \
                 refresh. Check {DRIVER_OVERRIDES}, or try fullscreen."
            ),
            Self::RefreshMisreported { reported, measured_hz } => write!(
                f,
                "the display is reported as {reported} but takes frames at {measured_hz:.2} Hz. Check \
                 its mode in the display settings. With several monitors the window may be synced \
                 to another one, and a compositor that is short of time can be slower than any."
            ),
            Self::LowLatencyUnavailable => f.write_str(
                "low latency has no effect here: it starts each frame just before a refresh, and the \
                 times of the refreshes are not known. It needs vsync to be on and working, and \
                 frames that take less than a refresh.",
            ),
        }
    }
}

/// The notices that have been given, and those of them that nobody has taken yet.
#[derive(Clone, Debug)]
pub(super) struct Notices {
    given: Vec<Discriminant<Notice>>,
    unread: VecDeque<Notice>,
}

impl Notices {
    const KINDS: usize = 5;

    pub fn new() -> Self {
        Self {
            given: Vec::with_capacity(Self::KINDS),
            unread: VecDeque::with_capacity(Self::KINDS),
        }
    }

    pub fn give(&mut self, notice: Notice) {
        if !self.given.contains(&discriminant(&notice)) {
            self.given.push(discriminant(&notice));
            self.unread.push_back(notice);
        }
    }

    pub fn take(&mut self) -> Option<Notice> {
        self.unread.pop_front()
    }
}
