//! How long frames are meant to last, and how fast content made for the target rate then runs.

use super::choice::SLOWER_BY;
use super::{Mode, Reason, Settings, SpeedTolerance, Status};
use crate::span::Span;

/// The speed changes by at most this share in a second, which no ear follows.
const SLEW_PER_SECOND: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lockstep {
    /// Zero if nothing paces the frames.
    pub frame_length: Span,
    /// The speed less 1: as the frame rate makes it, and on its way there.
    goal: f64,
    offset: f64,
}

impl Lockstep {
    /// Takes a frame that begins `raw` after the one before.
    pub fn follow(&mut self, settings: &Settings, status: &Status, raw: Span) {
        // A probe is over in a few frames, and the pacing comes back as it was.
        if status.reason != Reason::Probing {
            self.frame_length = status.frame_hz.map(Span::from_hz).unwrap_or_default();
            let has_target = matches!(settings.mode, Mode::Auto | Mode::Limiter)
                && status.reason != Reason::SteppedDown;
            let most = settings.speed_tolerance.map_or(SLOWER_BY, SpeedTolerance::share);
            let offset = status.frame_hz.map(|hz| hz / settings.target.hz() - 1.0);
            self.goal = offset.filter(|it| has_target && it.abs() <= most).unwrap_or_default();
        }
        let most = SLEW_PER_SECOND * (raw / Span::from_millis(1e3)).clamp(0.0, 0.05);
        // A larger change cannot be hidden, and a long glide would only draw it out.
        let is_large = (self.goal - self.offset).abs() > SLOWER_BY;
        self.offset = if is_large {
            self.goal
        } else {
            self.goal.clamp(self.offset - most, self.offset + most)
        };
    }

    pub fn speed(&self) -> f64 {
        1.0 + self.offset
    }
}
