//! The limiter's deadlines: exact multiples of a period from one origin.

use crate::{Rate, Timestamp};

/// The longest tick of any system timer is 15.6 ms.
const COARSE_TICK_NS: f64 = 16e6;
const OVERSLEPT_NS: f64 = 1e6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Deadlines {
    pub rate: Rate,
    /// The next deadline.
    pub next: Timestamp,
    origin: Timestamp,
    count: u64,
    /// One bit for each of the last 8 waits, set if it ended well past its deadline.
    overslept: u8,
}

impl Deadlines {
    /// Deadlines that follow a frame at `origin`.
    pub fn after(origin: Timestamp, rate: Rate) -> Self {
        Self { rate, next: origin + rate.period(), origin, count: 1, overslept: 0 }
    }

    pub fn note_wait(&mut self, late_ns: f64) {
        self.overslept = self.overslept << 1 | u8::from(late_ns > OVERSLEPT_NS);
    }

    /// Moves on from a frame that was due at `next` and came `at`.
    ///
    /// Up to `periods` of lateness is made up, which keeps the mean rate. More is a stall, and is
    /// written off, since making it up would be a burst. A timer that always wakes late is no
    /// stall: only by catching up after each tick can the rate be held.
    pub fn advance(&mut self, at: Timestamp, periods: f64) {
        let tick_ns = if self.overslept.count_ones() >= 3 { COARSE_TICK_NS } else { 0.0 };
        if at.ns_since(self.next) > periods * self.rate.period_ns() + tick_ns {
            (self.origin, self.count) = (at, 0);
        }
        self.count += 1;
        self.next = self.origin + self.rate.time_of(self.count);
    }
}

/// When the classic `sleep(1000 / fps - elapsed_ms)` wakes, on a clock of whole milliseconds.
pub(super) fn classic_wake_up(start: Timestamp, end: Timestamp, rate: Rate) -> Timestamp {
    let ticks = |at: Timestamp| at.as_nanos().div_euclid(1_000_000) as f64;
    let remaining_ms = (rate.period_ns() / 1e6).floor() - (ticks(end) - ticks(start));
    end.shifted_ns(remaining_ms.max(0.0) * 1e6)
}
