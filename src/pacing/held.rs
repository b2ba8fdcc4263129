//! Held frames: each is drawn for the first moment that is due and that it can make, and its swap is
//! held so that it is not shown before.
//!
//! With a grid, the moments here are refreshes. With none, they are the times of swaps.

use super::animation::Aim;
use super::deadlines::{Deadlines, ON_TIME};
use super::display::Grid;
use super::plan::{Plan, Planner};
use super::work::{Load, Work};
use super::{Latency, Reason, TimingSource};
use crate::Timestamp;
use crate::span::Span;

/// The share of a period by which a frame is ready before it has to be. It has room both ways on a
/// fixed monitor, and a variable one shows it well off the grid.
const LEAD: f64 = 0.6;
/// The same for a late frame. It is let go as soon as it safely can be, to leave the next one time.
const LATE_LEAD: f64 = 0.9;
/// Feedback mostly comes from a compositor, so this share is kept for its deadline, learnt or not.
const LEAST_LATCH: f64 = 0.15;
/// What a low-latency frame has in hand, for the swap itself and a late wake-up.
const LOW_LATENCY_LEAD: Span = Span::from_millis(2.8);
/// The longest gap that most variable monitors bridge without repeating a frame: 48 Hz.
const VARIABLE_RANGE: Span = Span::from_millis(21.0);
/// A step may be stretched this much without anyone noticing.
const STRETCH: f64 = 1.15;

impl Planner<'_> {
    pub fn held_start(&self) -> Option<Timestamp> {
        let early = match (self.screen.grid, self.settings.latency) {
            _ if self.must_not_sleep() => return None,
            (None, _) => self.work.cpu.budget + ON_TIME,
            // The rate was lowered for the slowest frames, so they get all of its time.
            (Some(grid), Latency::Normal) if self.choice.reason == Reason::SteppedDown => {
                self.step.max(self.work.budget() + self.lead(grid))
            }
            (Some(grid), Latency::Normal) => self.work.budget() + self.lead(grid),
            // Misses give only the least that the latch can be.
            (Some(grid), Latency::Low) => {
                let extra = self.screen.latch.min(LOW_LATENCY_LEAD / 2.0);
                self.work.budget() + self.lead(grid).min(LOW_LATENCY_LEAD + extra)
            }
        };
        // A queue that a check has filled drains little by little, and not in one long pause.
        let latest = self.last.record.start.shifted(self.longest_step() * STRETCH);
        Some(self.due().shifted(-early - self.screen.latch).min(latest))
    }

    pub fn held(&self, now: Timestamp, longest_hold: Span) -> Plan {
        let due = self.due();
        let can_make = |time: fn(Load) -> Span| {
            let earliest = self.earliest(now, time).moment();
            if earliest.minus(due) > ON_TIME { earliest } else { due }
        };
        let latest = self.latest(now.shifted(self.work.cpu.typical + longest_hold), due);
        let held_for = can_make(|it| it.allowed).min(latest);
        let likely = can_make(|it| it.typical).min(self.earliest(now, |it| it.typical).moment());
        let at = held_for.max(likely);

        let swap_deadline = held_for.shifted(-self.swap_lead(held_for > due));
        Plan {
            aim: self.screen.grid.map_or(Aim::Swap(at), |grid| Aim::Refresh(at, grid.period)),
            swap_deadline: (!self.must_not_sleep()).then_some(swap_deadline),
            planned_step: (self.spacing > 0).then(|| self.planned_step()),
            deadlines: self.deadlines_after(at),
        }
    }

    /// The refreshes that frames keep to.
    ///
    /// Swaps that are whole periods apart reach the screen as many refreshes apart, whatever the
    /// phase. So a monitor that is never seen is taken to be fixed at its reported rate, if frames fit
    /// the shorter steps and the longer ones would do a variable monitor no harm.
    fn cadence(&self) -> Option<Grid> {
        let period = self.screen.period?;
        self.screen.grid.or(self.display.test().map(|(grid, _)| grid)).or_else(|| {
            let [shorter, longer] = self.step.whole_periods(period);
            let is_harmless = longer <= VARIABLE_RANGE || self.step > VARIABLE_RANGE;
            let is_assumed =
                !self.display.is_variable && is_harmless && self.work.bottleneck() < shorter;
            is_assumed.then(|| Grid::new(Timestamp::ZERO, period, 0.0))
        })
    }

    /// Where the next frame belongs at the rate that is being held.
    fn slot(&self) -> Timestamp {
        let slot = self.deadlines.next(self.step).min(self.previous().shifted(self.longest_step()));
        self.cadence().map_or(slot, |grid| grid.nearest(slot))
    }

    /// Its slot, or the first refresh after that which a late frame leaves free.
    fn due(&self) -> Timestamp {
        match self.screen.grid {
            Some(grid) => {
                self.slot().max(grid.nearest(self.last.record.display.shifted(grid.period)))
            }
            None => self.slot().shifted(-self.display.test().map_or(Span::ZERO, |(_, lead)| lead)),
        }
    }

    /// The longest step of the cadence. Frames that pay for those that ran ahead take that.
    fn longest_step(&self) -> Span {
        self.cadence().map_or(self.step, |Grid { period, .. }| {
            self.step.whole_periods(period)[1].max((self.step * STRETCH).whole_periods(period)[0])
        })
    }

    /// The latest moment that a frame may be held for, if its swap cannot wait past `latest_swap`.
    fn latest(&self, latest_swap: Timestamp, due: Timestamp) -> Timestamp {
        // A frame that meets a variable monitor's repeat of the one before is later still.
        let in_range =
            self.last.record.display.shifted(VARIABLE_RANGE - ON_TIME - self.work.gpu.budget);
        match self.screen.grid {
            Some(grid) => grid.nearest(latest_swap.shifted(self.swap_lead(false))),
            None if self.spacing > 0 => latest_swap.min(in_range.max(due)),
            None => latest_swap,
        }
    }

    /// How long before its moment a frame is swapped.
    fn swap_lead(&self, is_late: bool) -> Span {
        let Work { swap, gpu, .. } = *self.work;
        self.screen.grid.map_or(Span::ZERO, |grid| match is_late {
            true => self.screen.latch + grid.period * LATE_LEAD + swap.least + gpu.least,
            false => self.screen.latch + self.lead(grid) + swap.typical + gpu.typical,
        })
    }

    /// How long before the latch a frame is ready.
    fn lead(&self, grid: Grid) -> Span {
        let test = self.display.test().filter(|_| self.step > grid.period * 1.5);
        let has_feedback = self.display.timing_source() != TimingSource::Estimated;
        let unlearnt =
            if has_feedback { grid.period * LEAST_LATCH - self.screen.latch } else { Span::ZERO };
        // A frame that the GPU finishes quickly must not make the refresh before.
        let room = grid.period * LATE_LEAD - (self.work.gpu.typical - self.work.gpu.least);
        let lead = (grid.period * LEAD + unlearnt.max(Span::ZERO)).min(room.max(grid.period / 2.0));
        test.map_or(lead, |(_, lead)| lead)
    }

    /// The moment of the previous frame. One that was shown earlier than it was held for must not
    /// hurry the next.
    fn previous(&self) -> Timestamp {
        let Work { swap, gpu, .. } = *self.work;
        let display = if self.last.has_deadline() {
            self.last.aim.display(self.work)
        } else {
            self.last.record.display
        };
        self.screen.grid.map_or(display.shifted(-swap.typical - gpu.typical), |_| display)
    }

    fn planned_step(&self) -> Span {
        let (latest, slot) = (self.deadlines.latest(), self.deadlines.next(self.step));
        let in_cadence =
            self.cadence().map_or(self.step, |it| it.nearest(slot).minus(it.nearest(latest)));
        // A longer step is no miss while it pays for frames that ran ahead.
        in_cadence.max(self.slot().minus(self.previous()))
    }

    /// The deadlines after a frame for `at`. Lateness that cannot be made up is written off.
    fn deadlines_after(&self, at: Timestamp) -> Deadlines {
        let (mut deadlines, slot) = (self.deadlines, self.deadlines.next(self.step));
        let excess = (at.minus(slot) - deadlines.slack(self.step)).max(Span::ZERO);
        deadlines.advance(self.step, slot);
        deadlines.move_to(match self.cadence() {
            Some(grid) if self.step.out_of_step(grid.period) > grid.period / 1e6 => {
                slot.shifted(grid.period * (excess / grid.period).round())
            }
            // Where all steps are equal, none is longer to pay for frames that ran ahead.
            Some(grid) => grid.nearest(slot.shifted(excess).min(at)),
            None => slot.shifted(excess).min(at),
        });
        deadlines
    }

    /// Under a coarse timer any sleep takes a whole tick, so late frames catch up only without one.
    fn must_not_sleep(&self) -> bool {
        let can_catch_up = self.screen.period.is_some_and(|period| self.step > period * 1.01);
        self.deadlines.is_timer_coarse()
            && can_catch_up
            && self.deadlines.next(self.step) < self.previous()
    }
}
