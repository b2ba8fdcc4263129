//! The time that a frame sees: [`Time`], and [`FixedStep`] for simulations that need equal steps.

mod console;
mod fixed_step;
mod keeper;
mod scale;

use std::time::Duration;

pub(crate) use console::{Console, ConsoleFrame};
pub use fixed_step::{FixedStep, Steps};
pub(crate) use keeper::{Step, Timekeeper, longest_delta};
pub use scale::{TimeScale, TimeScaleError};

/// What [`Time::delta`] holds. The two classic choices are here to be compared with, not to ship.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Motion {
    /// The predicted step between display times.
    #[default]
    Delta,
    /// The step on the CPU's clock, noise and all.
    RawDelta,
    /// A sixtieth of a second in every frame, so that speed follows the frame rate.
    PerFrame,
}

/// The time as one frame sees it. [`Pacer::begin_frame`](crate::Pacer::begin_frame) returns it.
///
/// It has two deltas. Animate by [`delta`](Self::delta), the time that will pass *on screen*.
/// Keep statistics with [`raw_delta`](Self::raw_delta), the time that passed on the CPU's clock,
/// which carries scheduling noise that the viewer never sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    frame_count: u64,
    total: Duration,
    animation: Duration,
    delta: Duration,
    raw_delta: Duration,
    fps: f64,
}

impl Time {
    /// Frames begun so far, this one included: 1 in the first frame.
    pub fn frame_count(&self) -> u64 {
        self.frame_count
    }

    /// Real time from the first frame's start to this frame's. Nothing clamps, pauses or scales it.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// The sum of every [`delta`](Self::delta) so far.
    ///
    /// Reduce it to a phase before converting to `f32`, which loses milliseconds within hours.
    pub fn animation(&self) -> Duration {
        self.animation
    }

    /// The step to animate by: the predicted time between the previous frame and this one on
    /// screen, after pause and time scale.
    ///
    /// It is zero in the first frame. After a stall it is at most 250 ms or two frame periods,
    /// whichever is longer.
    pub fn delta(&self) -> Duration {
        self.delta
    }

    /// [`delta`](Self::delta) in seconds.
    pub fn delta_secs(&self) -> f64 {
        self.delta.as_secs_f64()
    }

    /// Clock time from the previous frame's start to this one's.
    pub fn raw_delta(&self) -> Duration {
        self.raw_delta
    }

    /// Frames per second: 60 over the sum of the last 60 raw deltas, or as many as there are.
    /// It is zero until time has passed.
    pub fn fps(&self) -> f64 {
        self.fps
    }
}
