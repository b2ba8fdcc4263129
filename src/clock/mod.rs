//! Reading the time and waiting for it.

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
}
