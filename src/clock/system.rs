use std::sync::LazyLock;

use super::platform::{Instant, origin};
use crate::Timestamp;

pub(super) static ORIGIN: LazyLock<Instant> = LazyLock::new(origin);

/// The machine's monotonic clock. Every `SystemClock` in a process has the same origin.
///
/// In a browser it is `performance.now()`, it tells the [animation frame](super::Clock::animation_frame),
/// and it never waits. `Instant` is then the one from the `web-time` crate.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

impl SystemClock {
    /// The same moment as an [`Instant`], for an event loop's timer.
    pub fn instant_at(at: Timestamp) -> Instant {
        at.into()
    }
}

/// The moment on the [`SystemClock`].
impl From<Instant> for Timestamp {
    fn from(instant: Instant) -> Self {
        Self::ZERO + instant.saturating_duration_since(*ORIGIN)
            - ORIGIN.saturating_duration_since(instant)
    }
}

/// For a moment on the [`SystemClock`]. One from before the system's own clock began gives that
/// clock's first reading in this process.
impl From<Timestamp> for Instant {
    fn from(at: Timestamp) -> Self {
        let later = *ORIGIN + at.since(Timestamp::ZERO);
        later.checked_sub(Timestamp::ZERO.since(at)).unwrap_or(later)
    }
}
