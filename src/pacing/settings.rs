use std::num::NonZeroU32;

use crate::{Motion, Rate};

/// How frames should be paced. The default is [`Mode::Auto`] at 60 Hz.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// What sets the pace.
    pub mode: Mode,
    /// The frame rate for [`Mode::Auto`] and [`Mode::Limiter`].
    pub target: Rate,
    /// In [`Mode::Vsync`], each frame is shown for this many refreshes.
    pub swap_interval: NonZeroU32,
    /// Where in the frame the limiter waits.
    pub wait: Wait,
    /// How the limiter waits.
    pub limiter: Limiter,
    /// How early a frame starts before its refresh.
    pub latency: Latency,
    /// What [`Time::delta`](crate::Time::delta) holds.
    pub motion: Motion,
}

impl Settings {
    /// The defaults with another mode and target.
    pub fn new(mode: Mode, target: Rate) -> Self {
        Self {
            mode,
            target,
            swap_interval: NonZeroU32::MIN,
            wait: Wait::default(),
            limiter: Limiter::default(),
            latency: Latency::default(),
            motion: Motion::default(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Mode::Auto, Rate::HZ_60)
    }
}

/// What is asked to set the pace. [`Pacing`](super::Pacing) is what really does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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
    /// Software deadlines at the target, with vsync off. It may tear, though never on Wayland.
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
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Wait {
    /// Before input is read, so that input is fresh.
    #[default]
    BeforeFrame,
    /// Between drawing and the swap, so that presents are even under uneven work.
    BeforeSwap,
}

/// How the limiter waits. The two classic loops are here to be compared with, not to ship.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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
    /// As late as is safe. It needs vsync, and a refresh that can be observed.
    Low,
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
}
