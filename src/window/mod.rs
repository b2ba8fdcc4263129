//! Pacing for a winit window, in three layers.
//!
//! | Type | Adds |
//! |---|---|
//! | `WindowWatch` | What the system tells about the window, for any [`Schedule`](crate::Schedule) |
//! | `WinitPacer` | A pacer that waits in the event loop |
//! | `WindowPacer` | A glutin surface's swap interval |

#[cfg(any(windows, test))]
mod desktop;
#[cfg(feature = "glutin")]
mod glutin_pacer;
#[cfg_attr(free_unix, path = "free_unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(free_unix, windows)), path = "portable.rs")]
mod platform;
mod survey;
mod visibility;
mod wake_ups;
mod watch;
mod winit_pacer;
#[cfg(free_unix)]
mod x11;

#[cfg(feature = "glutin")]
pub use glutin_pacer::WindowPacer;
pub use watch::WindowWatch;
pub use winit_pacer::{PresentMode, WinitPacer};
