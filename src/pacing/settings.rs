use std::num::NonZeroU32;

use super::SpeedTolerance;
use crate::{Motion, Rate};

/// How frames should be paced. The default is [`Mode::Auto`] at 60 Hz.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// What sets the pace.
    pub mode: Mode,
    /// The frame rate for [`Mode::Auto`] and [`Mode::Limiter`].
    pub target: Rate,
    /// How far [`Mode::Auto`] may leave the target, so that every frame lasts equally many
    /// refreshes. With `None` that is 0.5% either way, and more for a monitor that is up to 2% slower
    /// than the target, or up to 1% faster than one that is not in whole hertz. On a monitor that is
    /// reported as slower than that allows, vsync goes off.
    pub speed_tolerance: Option<SpeedTolerance>,
    /// In [`Mode::Vsync`], each frame is shown for this many refreshes.
    pub swap_interval: NonZeroU32,
    /// Where in the frame the limiter waits.
    pub wait: Wait,
    /// How the limiter waits.
    pub limiter: Limiter,
    /// How early a frame starts before its refresh.
    pub latency: Latency,
    /// What [`Mode::Auto`] does when frames take too long for the target.
    pub overload: Overload,
    /// What [`Time::delta`](crate::Time::delta) holds.
    pub motion: Motion,
}

impl Settings {
    /// The defaults with another mode and target.
    pub fn new(mode: Mode, target: Rate) -> Self {
        Self {
            mode,
            target,
            speed_tolerance: None,
            swap_interval: NonZeroU32::MIN,
            wait: Wait::default(),
            limiter: Limiter::default(),
            latency: Latency::default(),
            overload: Overload::default(),
            motion: Motion::default(),
        }
    }

    pub(super) fn uses_vsync(&self) -> bool {
        matches!(self.mode, Mode::Auto | Mode::Vsync)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Mode::Auto, Rate::HZ_60)
    }
}

/// What is asked to set the pace. [`Pacing`](super::Pacing) is what really does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Mode {
    /// Vsync when the refresh rate is the target or just below it, otherwise the limiter at the
    /// target.
    #[default]
    Auto,
    /// The swap waits for the monitor.
    Vsync,
    /// Software deadlines at the target, with vsync off. It may tear.
    Limiter,
    /// No waiting.
    Uncapped,
}

impl Mode {
    /// `auto`, `vsync`, `limiter` or `uncapped`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Vsync => "vsync",
            Self::Limiter => "limiter",
            Self::Uncapped => "uncapped",
        }
    }
}

/// Where in the frame the limiter waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wait {
    /// Before input is read, so that input is fresh.
    #[default]
    BeforeFrame,
    /// Between drawing and the swap, so that presents are even under uneven work.
    BeforeSwap,
}

/// How the limiter waits. The two classic loops are here to be compared with, not to ship.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limiter {
    /// Exact deadlines: a sleep, then a short spin.
    #[default]
    Precise,
    /// Sleep for the rest of the frame in whole milliseconds, which runs 60 as about 62.
    SleepMs,
    /// Exact deadlines by busy-waiting, which takes a whole core.
    Spin,
}

/// How early a frame starts before the refresh that shows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Latency {
    /// With as much time in hand as the swap allows.
    #[default]
    Normal,
    /// As late as is safe. It needs vsync, and a refresh that has been seen; otherwise there is a
    /// [notice](super::Notice::LowLatencyUnavailable).
    Low,
}

/// What [`Mode::Auto`] does when frames take too long for the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overload {
    /// It shows as many frames as it can, however unevenly they come.
    #[default]
    BestEffort,
    /// It steps down to the highest even rate that frames can hold, such as 48, 40 or 30, and back
    /// up when there is room. The reason is then [`SteppedDown`](super::Reason::SteppedDown).
    Steady,
}

/// How the platform makes a loop wait for the monitor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Throttle {
    /// The swap, or the next frame's first draw call, blocks.
    #[default]
    Swap,
    /// The swap returns at once, and the next frame starts when the system calls back, as on
    /// Wayland. The schedule then never asks for a swap interval above 1.
    FrameCallback,
    /// The loop is called at each refresh and cannot wait, as in a browser. There are no deadlines, and
    /// [`Schedule::animation_frame`](super::Schedule::animation_frame) says which calls to skip.
    AnimationFrame,
}
