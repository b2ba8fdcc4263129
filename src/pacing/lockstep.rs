//! Whether frames come at the target, and how fast content made for that rate then runs.

use super::choice::SLOWER_BY;
use super::{Mode, Reason, Settings, Status};
use crate::span::Span;

/// The speed changes by at most this share in a second, which no ear follows.
const SLEW_PER_SECOND: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lockstep {
    /// The frame rate over the target, while that is nearly 1.
    ratio: Option<f64>,
    /// The speed less 1, on its way to that ratio.
    offset: f64,
}

impl Lockstep {
    /// Takes a frame that begins `raw` after the one before.
    pub fn follow(&mut self, settings: &Settings, status: &Status, raw: Span) {
        // A probe is over in a few frames, and the pacing comes back as it was.
        if status.reason != Reason::Probing {
            let has_target = matches!(settings.mode, Mode::Auto | Mode::Limiter);
            let ratio = status.frame_hz.filter(|_| has_target).map(|hz| hz / settings.target.hz());
            self.ratio = ratio.filter(|ratio| (ratio - 1.0).abs() <= SLOWER_BY);
        }
        let most = SLEW_PER_SECOND * (raw / Span::from_millis(1e3)).clamp(0.0, 0.05);
        self.offset += (self.ratio.unwrap_or(1.0) - self.speed()).clamp(-most, most);
    }

    pub fn ratio(&self) -> Option<f64> {
        self.ratio
    }

    pub fn speed(&self) -> f64 {
        1.0 + self.offset
    }
}
