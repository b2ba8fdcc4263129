//! Turns predicted display times into deltas that are even and yet never drift.

use crate::Timestamp;

/// The share of a small error that each frame corrects.
const SLEW: f64 = 1.0 / 32.0;

/// Where a frame should be in time, and how sure that is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prediction {
    /// When it will be shown, give or take an offset that is the same for its neighbours.
    pub at: Timestamp,
    /// The step from the previous frame, free of the noise in `at`.
    pub step_ns: f64,
    /// An error in `at` up to this is noise; a larger one is real.
    pub noise_ns: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AnimationClock {
    position: Option<Timestamp>,
}

impl AnimationClock {
    /// Drops the time between the previous frame and the next one.
    pub fn skip(&mut self) {
        self.position = None;
    }

    /// Returns the frame's delta. It is at least `least_ns`, so that an animation that has got
    /// ahead slows down instead of stopping.
    pub fn advance(&mut self, prediction: Prediction, least_ns: f64) -> Option<f64> {
        let Some(position) = self.position else {
            self.position = Some(prediction.at);
            return None;
        };
        let error_ns = prediction.at.ns_since(position) - prediction.step_ns;
        let share = if error_ns.abs() > prediction.noise_ns { 1.0 } else { SLEW };
        let delta_ns = (prediction.step_ns + error_ns * share).max(least_ns).round();
        self.position = Some(position.shifted_ns(delta_ns));
        Some(delta_ns)
    }
}

/// The usual raw delta, for frames that have neither a deadline nor a refresh grid.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UsualStep {
    pub mean_ns: f64,
    deviation_ns: f64,
    samples: u32,
    outliers_in_a_row: u32,
}

impl UsualStep {
    pub fn add(&mut self, raw_ns: f64) {
        let error_ns = raw_ns - self.mean_ns;
        let noise_ns = self.noise_ns();
        self.deviation_ns += (error_ns.abs().min(noise_ns) - self.deviation_ns) / 8.0;
        if error_ns.abs() <= noise_ns {
            self.samples = (self.samples + 1).min(32);
            self.mean_ns += error_ns / f64::from(self.samples);
            self.outliers_in_a_row = 0;
        } else if self.samples > 0 && self.outliers_in_a_row < 2 {
            self.outliers_in_a_row += 1;
        } else {
            // The rate has changed.
            (self.mean_ns, self.samples, self.outliers_in_a_row) = (raw_ns, 1, 0);
        }
    }

    pub fn noise_ns(&self) -> f64 {
        (5.0 * self.deviation_ns + self.mean_ns / 32.0).min(self.mean_ns / 2.0)
    }
}
