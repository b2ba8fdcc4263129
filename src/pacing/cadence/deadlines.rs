//! The limiter's deadlines: exact multiples of a period from one origin.

use crate::span::Span;
use crate::{Rate, Timestamp};

/// The longest tick of any system timer is 15.6 ms.
const COARSE_TICK: Span = Span::from_millis(16.0);
const OVERSLEPT: Span = Span::from_millis(1.0);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadlines {
    rate: Rate,
    origin: Timestamp,
    count: u64,
    next: Timestamp,
    /// One bit for each of the last 8 waits, set if it ended well past its deadline.
    overslept: u8,
}

impl Deadlines {
    /// Deadlines that follow a frame at `origin`.
    pub fn after(origin: Timestamp, rate: Rate) -> Self {
        Self { rate, origin, count: 1, next: origin + rate.period(), overslept: 0 }
    }

    /// These deadlines, with the next one and all after it at `rate`.
    pub fn at_rate(self, rate: Rate) -> Self {
        if rate == self.rate {
            return self;
        }
        let latest = self.origin + self.rate.time_of(self.count - 1);
        Self { overslept: self.overslept, ..Self::after(latest, rate) }
    }

    pub fn next(&self) -> Timestamp {
        self.next
    }

    /// Takes that a wait for the next deadline ended `at`.
    pub fn woke(&mut self, at: Timestamp) {
        self.overslept = self.overslept << 1 | u8::from(at.minus(self.next) > OVERSLEPT);
    }

    /// Moves on from a frame that was due at the next deadline and came `at`.
    ///
    /// Up to a period of lateness is made up, which keeps the mean rate. More is a stall, and is
    /// written off, since making it up would be a burst. A timer that always wakes late is no
    /// stall: only by catching up after each tick can the rate be held.
    pub fn advance(&mut self, at: Timestamp) {
        let tick = if self.overslept.count_ones() >= 3 { COARSE_TICK } else { Span::ZERO };
        if at.minus(self.next) > self.rate.span() + tick {
            (self.origin, self.count) = (at, 0);
        }
        self.count += 1;
        self.next = self.origin + self.rate.time_of(self.count);
    }
}

/// When the classic `sleep(1000 / fps - elapsed_ms)` wakes, on a clock of whole milliseconds.
pub(super) fn classic_wake_up(start: Timestamp, end: Timestamp, rate: Rate) -> Timestamp {
    let ticks = |at: Timestamp| at.as_nanos().div_euclid(1_000_000) as f64;
    let remaining_ms = rate.period().as_millis() as f64 - (ticks(end) - ticks(start));
    end.shifted(Span::from_millis(remaining_ms.max(0.0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timestamp::at_ms;

    fn hz(hz: f64) -> Rate {
        Rate::from_hz(hz).unwrap()
    }

    #[test]
    fn a_little_lateness_is_made_up_and_a_stall_is_not() {
        let mut deadlines = Deadlines::after(Timestamp::ZERO, hz(100.0));
        deadlines.advance(at_ms(19.0));
        assert_eq!(deadlines.next(), at_ms(20.0));
        deadlines.advance(at_ms(31.0));
        assert_eq!(deadlines.next(), at_ms(41.0));
    }

    #[test]
    fn a_new_rate_counts_from_the_latest_deadline_and_not_from_a_late_frame() {
        let mut deadlines = Deadlines::after(Timestamp::ZERO, hz(100.0));
        deadlines.advance(at_ms(13.0));
        assert_eq!(deadlines.at_rate(hz(50.0)).next(), at_ms(30.0));
    }
}
