//! Even deadlines: where each frame belongs at the rate that is being held.

use super::tally::Tally;
use crate::span::Span;
use crate::{Rate, Timestamp};

/// A frame that comes later than this after its deadline will visibly be shown late, and is drawn
/// for that. Less is noise.
pub(super) const ON_TIME: Span = Span::from_millis(0.5);
/// This many steps of lateness are made up, which keeps the mean rate. More would be a burst.
const CATCH_UP: f64 = 2.0;
/// Up to this many frames that ran ahead in a check are paid for by those after them.
pub(super) const MOST_FRAMES_AHEAD: f64 = 6.0;
/// A timer that often wakes later than this ticks coarsely, ...
const OVERSLEPT: Span = Span::from_millis(1.0);
/// ... at most every 15.6 ms.
const COARSE_TICK: Span = Span::from_millis(16.0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Deadlines {
    latest: Timestamp,
    /// The part of a nanosecond that `latest` leaves out, so that rounding never adds up.
    rest: Span,
    /// Which waits ended well past their deadlines.
    overslept: Tally,
}

impl Deadlines {
    /// Deadlines that follow a frame at `origin`.
    pub fn after(origin: Timestamp) -> Self {
        Self { latest: origin, ..Self::default() }
    }

    pub fn latest(&self) -> Timestamp {
        self.latest
    }

    pub fn next(&self, step: Span) -> Timestamp {
        self.latest.shifted(self.rest + step)
    }

    /// Takes a wait that ended this `late`.
    pub fn woke(&mut self, late: Span) {
        self.overslept.push(late > OVERSLEPT);
    }

    pub fn is_timer_coarse(&self) -> bool {
        self.overslept.count(8) >= 3
    }

    /// The most lateness that is made up. Under a coarse timer, only catching up after each tick
    /// can hold the rate.
    pub fn slack(&self, step: Span) -> Span {
        let tick = if self.is_timer_coarse() { COARSE_TICK } else { Span::ZERO };
        step * CATCH_UP + tick
    }

    /// Moves on from a frame that was due at the next deadline and came `at`. After a stall, the
    /// deadlines go on from there.
    pub fn advance(&mut self, step: Span, at: Timestamp) {
        let due = self.next(step);
        self.rest = self.rest + step - due.minus(self.latest);
        self.latest = if at.minus(due) > self.slack(step) { at } else { due };
    }

    pub fn move_to(&mut self, latest: Timestamp) {
        self.latest = latest;
    }
}

/// When the classic `sleep(1000 / fps - elapsed_ms)` wakes, on a clock of whole milliseconds.
pub(super) fn classic_wake_up(start: Timestamp, end: Timestamp, rate: Rate) -> Timestamp {
    let ticks = |at: Timestamp| at.as_nanos().div_euclid(1_000_000) as f64;
    let remaining_ms = rate.period().as_millis() as f64 - (ticks(end) - ticks(start));
    end.shifted(Span::from_millis(remaining_ms.max(0.0)))
}
