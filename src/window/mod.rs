//! Pacing for a winit window, in three layers.
//!
//! | Type | Adds |
//! |---|---|
//! | `WindowWatch` | What the system tells about the window, for any [`Schedule`](crate::Schedule) |
//! | `WinitPacer` | A pacer that waits in the event loop |
//! | `WindowPacer` | A glutin surface's swap interval and GLX times |

#[cfg(any(windows, test))]
mod desktop;
#[cfg(feature = "glutin")]
mod glutin_pacer;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "portable.rs")]
mod platform;
mod survey;
mod visibility;
mod wake_ups;
mod watch;
mod winit_pacer;
#[cfg(target_os = "linux")]
mod x11;

#[cfg(feature = "glutin")]
pub use glutin_pacer::WindowPacer;
pub use watch::WindowWatch;
pub use winit_pacer::{PresentMode, WinitPacer};
