//! Reading the time and waiting for it.

#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "web.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "native.rs")]
mod platform;
mod precise;
mod system;

use std::time::Duration;

use crate::Timestamp;
pub use precise::PreciseWait;
pub(crate) use precise::leeway;
pub use system::SystemClock;

/// A source of time. [`SystemClock`] is the real one, and [`sim::SimClock`](crate::sim::SimClock)
/// a simulated one.
pub trait Clock {
    /// The present moment.
    fn now(&self) -> Timestamp;

    /// Gives up the CPU for `span`. It may return late.
    fn sleep(&mut self, span: Duration);

    /// Keeps the CPU until `deadline`.
    fn spin_until(&mut self, deadline: Timestamp) {
        while self.now() < deadline {
            std::hint::spin_loop();
        }
    }

    /// In a browser, the time of the animation frame that is being drawn. `None` anywhere else.
    ///
    /// A clock that has one is never asked to wait. Frames are capped by skipping some.
    fn animation_frame(&self) -> Option<Timestamp> {
        None
    }
}
