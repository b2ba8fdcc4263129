use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant};

use crate::Rate;

/// Something that the person at the screen should be told. Each kind is given once.
#[derive(Clone, Copy, Debug, PartialEq)]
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
}

/// The notices that have been given, and those of them that nobody has taken yet.
#[derive(Clone, Debug)]
pub(super) struct Notices {
    given: Vec<Discriminant<Notice>>,
    unread: VecDeque<Notice>,
}

impl Notices {
    const KINDS: usize = 4;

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
