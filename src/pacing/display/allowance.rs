//! How far frames may get ahead of the rate that was asked for, whatever is believed.

use crate::pacing::choice::Strategy;
use crate::pacing::frame::Frame;
use crate::span::Span;

/// At this many extra frames, each further one has to wait its full time. One more is under way.
const LIMIT: f64 = 16.0;
/// A search stops short of that, which leaves some for the checks after it.
const SEARCH_LIMIT: f64 = 10.0;
/// A check begins only below this, so that it has room to fill a queue.
const CHECK_LIMIT: f64 = 13.5;
/// A monitor that counts as the target may be this share faster.
const TOLERANCE: f64 = 0.015;
/// A search gets a whole allowance this long after that was last drawn on.
const RECOVERY: Span = Span::from_millis(1500.0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    extra_frames: f64,
    /// Since a frame last drew on it.
    idle: Span,
}

impl Allowance {
    /// Takes a frame that was asked to come `step` after the one before it.
    pub fn count(&mut self, frame: &Frame, step: Span) {
        let interval = Span::from(frame.record.time.raw_delta());
        let gain = 1.0 - interval / step * (1.0 + TOLERANCE);
        let is_drawn_on = frame.strategy == Strategy::Vsync && gain > 0.25;
        self.idle = if is_drawn_on { Span::ZERO } else { self.idle + interval };
        self.extra_frames = match frame.record.status.swap_interval {
            0 => 0.0,
            _ => (self.extra_frames + gain).max(0.0),
        };
    }

    /// Whether a whole search can begin.
    pub fn can_renew(&self) -> bool {
        self.extra_frames < 3.0 || self.idle >= RECOVERY
    }

    /// Begins a search, which is a burst of its own if there has been a rest.
    pub fn renew(&mut self) {
        if self.idle >= RECOVERY {
            self.extra_frames = 0.0;
        }
    }

    pub fn covers_search(&self) -> bool {
        self.extra_frames < SEARCH_LIMIT
    }

    pub fn covers_check(&self) -> bool {
        self.extra_frames < CHECK_LIMIT
    }

    pub fn is_spent(&self) -> bool {
        self.extra_frames >= LIMIT
    }
}
