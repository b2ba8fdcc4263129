//! The system's clock wherever a thread can sleep.

use std::time::Duration;
pub(super) use std::time::Instant;

use super::system::ORIGIN;
use super::{Clock, SystemClock};
use crate::Timestamp;

pub(super) fn origin() -> Instant {
    Instant::now()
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
