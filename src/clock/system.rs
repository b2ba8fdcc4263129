use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::Clock;
use crate::Timestamp;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The machine's monotonic clock. Every `SystemClock` in a process has the same origin.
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

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::ZERO + ORIGIN.elapsed()
    }

    #[cfg(target_os = "linux")]
    fn sleep(&mut self, span: Duration) {
        use rustix::thread::{current_timer_slack, set_current_timer_slack};
        use std::num::NonZeroU64;

        // Linux lets a sleep run 50 µs late to save wake-ups. The thread is the caller's, so its
        // own setting goes back afterwards. If a sandbox refuses, the learnt margin covers it.
        let usual = current_timer_slack().ok().and_then(NonZeroU64::new);
        let _ = set_current_timer_slack(Some(NonZeroU64::MIN));
        std::thread::sleep(span);
        let _ = set_current_timer_slack(usual);
    }

    // The standard library already sleeps on a high-resolution timer on Windows.
    #[cfg(not(target_os = "linux"))]
    fn sleep(&mut self, span: Duration) {
        std::thread::sleep(span);
    }
}
