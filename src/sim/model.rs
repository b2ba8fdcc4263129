use std::num::NonZeroU8;
use std::time::Duration;

use super::{Load, Timers};
use crate::Rate;

/// A machine to simulate. Start from [`Model::new`] and change the fields that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model {
    /// The monitor's true rate; with variable refresh, its highest.
    pub refresh: Rate,
    /// The rate that the system reports.
    pub reported: Option<Rate>,
    /// The lowest rate of a variable-refresh monitor. `None` for a fixed one.
    pub variable_down_to: Option<Rate>,
    /// What the driver does with the swap interval.
    pub driver: Driver,
    /// Frames that can wait for the screen before the loop blocks.
    pub queue: NonZeroU8,
    /// Where the loop blocks.
    pub blocking: Blocking,
    /// A blocked loop resumes up to this much late.
    pub swap_jitter: Duration,
    /// With a compositor, how long before each refresh it takes the frame. Nothing tears then.
    pub compositor: Option<Duration>,
    /// Whether the platform says when frames were shown.
    pub feedback: Feedback,
    /// How sleeps go wrong.
    pub timers: Timers,
    /// CPU work per frame.
    pub load: Load,
    /// GPU work per frame. It starts at the swap. [`Machine::set_gpu_spread`] makes it vary.
    ///
    /// [`Machine::set_gpu_spread`]: super::Machine::set_gpu_spread
    pub gpu: Duration,
    /// The same seed gives the same run.
    pub seed: u64,
}

impl Model {
    /// A well-behaved machine: a truthful report, double buffering, perfect timers, no feedback,
    /// and 1 ms of work per frame.
    pub fn new(refresh: Rate) -> Self {
        Self {
            refresh,
            reported: Some(refresh),
            variable_down_to: None,
            driver: Driver::Honours,
            queue: NonZeroU8::MIN,
            blocking: Blocking::Swap,
            swap_jitter: Duration::ZERO,
            compositor: None,
            feedback: Feedback::Absent,
            timers: Timers::default(),
            load: Load::steady(Duration::from_millis(1)),
            gpu: Duration::ZERO,
            seed: 0,
        }
    }
}

/// What a driver does with the swap interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Driver {
    /// It does as asked.
    Honours,
    /// It accepts any interval and never waits.
    Ignores,
    /// It always waits for one refresh.
    Forces,
    /// It treats intervals above 1 as 1.
    Caps,
    /// It never waits, and setting an interval fails.
    Refuses,
    /// It lets two swaps through in each refresh, as OpenGL on macOS often does. The screen shows the
    /// newest. [`Machine::set_refresh_ticks`](super::Machine::set_refresh_ticks) adds the display link.
    Doubles,
}

/// Where a loop waits for the monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blocking {
    /// In the swap.
    Swap,
    /// In the next frame's first draw call.
    Draw,
    /// Between frames, for a frame callback, as on Wayland.
    Callback,
}

/// Whether a platform says when frames were shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feedback {
    /// It does not.
    Absent,
    /// It does, this long after each one was shown.
    After(Duration),
}
