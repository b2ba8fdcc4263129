//! When does a frame start and swap, and what moment is it drawn for? `held` answers for held frames.

use super::animation::Aim;
use super::choice::{Choice, Strategy};
use super::deadlines::{Deadlines, MOST_FRAMES_AHEAD, ON_TIME, classic_wake_up};
use super::display::{Display, Screen};
use super::frame::Frame;
use super::work::{Load, Work};
use super::{Limiter, Reason, Settings, Wait};
use crate::span::Span;
use crate::{Rate, Timestamp};

/// The longest that the limiter holds a drawn frame, while no events are handled.
const LONGEST_HOLD: Span = Span::from_millis(50.0);

/// All that a frame is planned from.
pub(super) struct Planner<'a> {
    pub settings: &'a Settings,
    pub choice: Choice,
    /// The choice's step, or a guess where it has none.
    pub step: Span,
    /// The least refreshes from one frame to the next; 0 where frames wait for none.
    pub spacing: u32,
    pub display: &'a Display,
    /// It knows of no refreshes where frames wait for none.
    pub screen: Screen,
    pub work: &'a Work,
    pub last: &'a Frame,
    pub deadlines: Deadlines,
}

pub(super) struct Plan {
    pub aim: Aim,
    pub swap_deadline: Option<Timestamp>,
    /// How long after the previous frame it is meant to be shown.
    pub planned_step: Option<Span>,
    /// Those for the frames after it.
    pub deadlines: Deadlines,
}

impl Plan {
    /// For a frame that nothing holds and no refresh is meant for.
    pub fn at_once(now: Timestamp) -> Self {
        Self {
            aim: Aim::Start(now),
            swap_deadline: None,
            planned_step: None,
            deadlines: Deadlines::after(now),
        }
    }
}

impl Planner<'_> {
    pub fn start_deadline(&self) -> Option<Timestamp> {
        match (self.choice.strategy, self.settings.wait) {
            (Strategy::Vsync | Strategy::Uncapped, _) => None,
            (Strategy::Held, _) => self.held_start(),
            (Strategy::Limited, Wait::BeforeFrame) => Some(self.limiter().next(self.step)),
            (Strategy::Limited, Wait::BeforeSwap) => {
                Some(self.limiter().next(self.step).shifted(-self.work.cpu.budget - LONGEST_HOLD))
            }
        }
    }

    /// The plan for a frame that starts `now`, and may be held for up to `longest_hold`.
    pub fn plan(&self, now: Timestamp, longest_hold: Span) -> Plan {
        match self.choice.strategy {
            Strategy::Held => self.held(now, longest_hold),
            Strategy::Limited => self.limited(now),
            Strategy::Vsync | Strategy::Uncapped if self.spacing > 0 => self.synced(now),
            Strategy::Vsync | Strategy::Uncapped => Plan::at_once(now),
        }
    }

    /// The first moment that a frame can make which starts `now`, and whose parts take this `time`.
    pub fn earliest(&self, now: Timestamp, time: fn(Load) -> Span) -> Aim {
        let (cpu, swap, gpu) = (time(self.work.cpu), self.work.swap.typical, time(self.work.gpu));
        let ready = now.shifted(cpu + swap).max(self.last.ready).shifted(gpu);
        let shown = self.screen.landing(ready, Some(self.last.record.display), self.spacing);
        match self.screen.grid {
            Some(grid) => Aim::Refresh(shown, grid.period),
            None => Aim::Swap(shown.shifted(-swap - gpu)),
        }
    }

    fn synced(&self, now: Timestamp) -> Plan {
        let aim = self.same_delay_as_last(now).unwrap_or(self.earliest(now, |it| it.typical));
        let planned_step = self.screen.period.map(|period| period * f64::from(self.spacing));
        // Frames that a check lets run ahead are paid for by those after them.
        let is_check = planned_step.is_some_and(|planned| planned < self.step);
        let most_ahead = if is_check { self.step * MOST_FRAMES_AHEAD } else { Span::ZERO };
        let slot =
            self.deadlines.next(self.step).min(aim.moment().shifted(most_ahead)).max(aim.moment());
        let mut deadlines = self.deadlines;
        deadlines.move_to(slot);
        Plan { aim, swap_deadline: None, planned_step, deadlines }
    }

    /// With no queue each frame begins at a refresh, and it is chance which of them are late. A guess
    /// that changes then only adds error, so the previous one stands while it is possible.
    fn same_delay_as_last(&self, now: Timestamp) -> Option<Aim> {
        let (grid, Frame { aim, record, .. }) = (self.screen.grid?, self.last);
        let has_no_queue = self.last.release(&self.screen).is_some()
            && record.display.minus(now) < grid.period / 2.0;
        let at = grid.nearest(now.shifted(aim.moment().minus(record.start)));
        let at = at
            .min(self.earliest(now, |it| it.budget).moment())
            .max(self.earliest(now, |it| it.least).moment());
        has_no_queue.then_some(Aim::Refresh(at, grid.period))
    }

    fn limited(&self, now: Timestamp) -> Plan {
        let mut deadlines = self.limiter();
        let due = deadlines.next(self.step);
        let waits_to_swap = self.settings.wait == Wait::BeforeSwap;
        let comes = if waits_to_swap { now.shifted(self.work.cpu.typical) } else { now };
        deadlines.advance(self.step, comes);
        if self.choice.reason == Reason::VsyncForced {
            // The monitor is slower, and frames that it takes no time for are no debt.
            deadlines.move_to(comes.max(due));
        }
        let at = if comes.minus(due) > ON_TIME { comes } else { due };
        let aim = match self.screen.grid {
            Some(_) => self.earliest(now, |it| it.typical),
            None if waits_to_swap => Aim::Swap(at),
            None => Aim::Start(at),
        };
        Plan { aim, swap_deadline: waits_to_swap.then_some(due), planned_step: None, deadlines }
    }

    /// The limiter's deadlines. They begin anew after any other kind of frame.
    fn limiter(&self) -> Deadlines {
        let Frame { record, swap, strategy, .. } = self.last;
        match self.settings.wait {
            _ if self.settings.limiter == Limiter::SleepMs => {
                let wake_up =
                    classic_wake_up(record.start, swap.end, Rate::clamped(self.step.hz()));
                Deadlines::after(wake_up.shifted(-self.step))
            }
            wait if *strategy == Strategy::Limited && record.settings.wait == wait => {
                self.deadlines
            }
            Wait::BeforeFrame => Deadlines::after(record.start),
            Wait::BeforeSwap => Deadlines::after(swap.start),
        }
    }
}
