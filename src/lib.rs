//! A frame pacer whose delta time matches the screen.
//!
//! A steady frame rate is not yet smooth motion. That needs each frame to be drawn for the moment
//! it will be *shown*. steadyframe paces a loop by vsync or by a precise limiter, learns the
//! monitor's real period and phase, and gives each frame a [`Time`] whose delta is the step between
//! predicted display times.
//!
//! ```
//! use steadyframe::{Pacer, Rate};
//!
//! let mut pacer = Pacer::limited(Rate::from_hz(240.0)?);
//! let mut x = 0.0;
//! while x < 10.0 {
//!     let time = pacer.begin_frame(); // waits until the frame is due
//!     x += 100.0 * time.delta_secs();
//!     pacer.present(|| { /* swap buffers */ });
//! }
//! # Ok::<(), steadyframe::RateError>(())
//! ```
//!
//! Most programs need only those three calls: [`Pacer::begin_frame`], [`Time::delta`] and
//! [`Pacer::present`]. For vsync, start from [`Pacer::new`] and see [`Pacer`].
//!
//! | If you have | Use |
//! |---|---|
//! | A winit window, with wgpu or any other API | `WinitPacer` (feature `winit`) |
//! | A winit window with a glutin surface | `WindowPacer` (feature `glutin`), and `GpuTimer` (feature `glow`) |
//! | A loop that you do not own, or a web page | [`Ticker`] |
//! | A loop that does its own waiting | [`Schedule`] |
//! | Fixed-step physics | [`FixedStep`] |
//! | An emulator | [`AudioSync`] |
//! | Frames to log and judge | `log`, `analysis` and `capture` (feature `analysis`) |
//! | A loop to test | [`sim`] |
//!
//! `docs/library.md` in the repository has a recipe for each, and for Bevy, SDL and a render thread.
//! With `default-features = false` the crate pulls in no window or GL code.

#[cfg(feature = "analysis")]
pub mod analysis;
mod audio;
#[cfg(feature = "analysis")]
pub mod capture;
mod clock;
#[cfg(feature = "analysis")]
mod decimals;
mod feedback;
#[cfg(feature = "analysis")]
pub mod log;
mod pacing;
mod rate;
pub mod sim;
mod span;
#[cfg(feature = "analysis")]
mod text;
mod time;
mod timestamp;
#[cfg(feature = "winit")]
mod window;

pub use audio::{Audio, AudioSync, Emulation};
pub use clock::{Clock, PreciseWait, SystemClock};
#[cfg(feature = "glow")]
pub use feedback::GpuTimer;
pub use pacing::{
    Capabilities, Fate, FrameRecord, Latency, Limiter, Mode, Notice, Overload, Pacer, Pacing,
    Presentation, Reason, Scanout, Schedule, Settings, SpeedTolerance, SpeedToleranceError, Status,
    Throttle, Ticker, TimingSource, Wait,
};
pub use rate::{Rate, RateError};
pub use time::{FixedStep, Motion, Steps, Time, TimeScale, TimeScaleError};
pub use timestamp::Timestamp;
#[cfg(feature = "glutin")]
pub use window::WindowPacer;
#[cfg(feature = "winit")]
pub use window::{PresentMode, WindowWatch, WinitPacer};

/// Runs the code in the README and the manual as tests.
#[cfg(all(doctest, feature = "analysis", feature = "winit"))]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/library.md"))]
struct Manual;
