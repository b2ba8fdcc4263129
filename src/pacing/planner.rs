//! Decides when each frame starts, when it may swap, and which moment it is drawn for.

use super::animation::{Prediction, UsualStep};
use super::choice::Strategy;
use super::deadlines::{Deadlines, classic_wake_up};
use super::grid::Grid;
use super::lead::{Margin, Work};
use super::timeline::Timeline;
use super::{Latency, Limiter, Settings, Wait};
use crate::{Rate, Timestamp};

/// A frame that starts later than this after its deadline will visibly be shown late, and is
/// drawn for that. Less is noise.
const ON_TIME_NS: f64 = 500e3;
/// The longest that a frame waits between drawing and its swap, while no events are handled.
const LONGEST_HOLD_NS: f64 = 50e6;

/// The rules that frames are planned by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rules {
    pub settings: Settings,
    pub strategy: Strategy,
    /// The driver holds frames to the refresh rate although vsync is off.
    pub forced: bool,
}

impl Rules {
    /// Refreshes per held frame, as long as that still gives the rate on this grid.
    pub fn held_every(&self, grid: Grid) -> Option<f64> {
        let Strategy::Held { rate, every } = self.strategy else { return None };
        Some(f64::from(every?.get()))
            .filter(|every| (every * grid.period_ns / rate.period_ns() - 1.0).abs() < 0.02)
    }
    /// Refreshes per frame, when the platform alone sets the pace.
    pub fn swap_paced(&self) -> Option<f64> {
        match self.strategy {
            Strategy::Swap(interval) => Some(interval.get().into()),
            _ => self.forced.then_some(1.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plan {
    pub start_at: Option<Timestamp>,
    pub swap_at: Option<Timestamp>,
    /// The refresh that the frame is held back for.
    pub held_for: Option<Timestamp>,
}

/// A frame that has begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct Launch {
    pub plan: Plan,
    pub prediction: Prediction,
    /// The refresh that it is drawn for, and the one that it should have had.
    pub refresh: Option<Timestamp>,
    pub intended: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub(super) struct Planner {
    pub timeline: Timeline,
    pub work: Work,
    pub margin: Margin,
    pub usual: UsualStep,
    deadlines: Option<Deadlines>,
    previous_prediction: Option<Timestamp>,
}

/// When the previous frame began and ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Previous {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Planner {
    pub fn new() -> Self {
        Self {
            timeline: Timeline::new(),
            work: Work::default(),
            margin: Margin::WIDEST,
            usual: UsualStep::default(),
            deadlines: None,
            previous_prediction: None,
        }
    }

    pub fn restart(&mut self) {
        self.timeline.restart();
        self.margin = Margin::WIDEST;
        self.deadlines = None;
    }

    /// The deadlines for the frame after `previous`.
    pub fn plan(&self, rules: &Rules, previous: Previous) -> Plan {
        let holding = self.timeline.grid_for_holding();
        match (rules.strategy, holding, self.timeline.last()) {
            (Strategy::Swap(interval), Some(grid), Some(last))
                if rules.settings.latency == Latency::Low =>
            {
                self.hold(rules, grid, grid.step(last, interval.get().into()))
            }
            (Strategy::Uncapped | Strategy::Swap(_), ..) => Plan::default(),
            (Strategy::Held { rate, .. }, Some(grid), last) => {
                let due = grid.after(self.deadlines(rate, previous.start).next);
                let refresh = match (last, rules.held_every(grid)) {
                    (Some(last), Some(every)) => grid.step(last, every),
                    (Some(last), None) => due.max(grid.step(last, 1.0)),
                    (None, _) => due,
                };
                self.hold(rules, grid, refresh)
            }
            (Strategy::Deadlines(rate) | Strategy::Held { rate, .. }, ..) => {
                let due = match rules.settings.limiter {
                    Limiter::SleepMs => classic_wake_up(previous.start, previous.end, rate),
                    _ => self.deadlines(rate, previous.start).next,
                };
                match rules.settings.wait {
                    Wait::BeforeFrame => Plan { start_at: Some(due), ..Plan::default() },
                    Wait::BeforeSwap => Plan {
                        start_at: Some(due.shifted_ns(-LONGEST_HOLD_NS - self.work.peak_ns)),
                        swap_at: Some(due),
                        held_for: None,
                    },
                }
            }
        }
    }

    /// Begins the frame after `previous`, which was planned as `plan`. `period_ns` is 0 if unknown.
    pub fn launch(
        &mut self,
        rules: &Rules,
        plan: Plan,
        previous: Previous,
        now: Timestamp,
        period_ns: f64,
    ) -> Launch {
        let launch = match (self.timeline.grid(), plan.held_for, rules.swap_paced()) {
            (Some(grid), Some(intended), _) => {
                let refresh = intended.max(grid.after(now.shifted_ns(self.work.typical_ns)));
                let shown = grid.step(refresh, self.timeline.pipeline());
                Launch {
                    plan: self.hold(rules, grid, refresh),
                    prediction: self.on_grid(grid, shown),
                    refresh: Some(refresh),
                    intended: Some(intended),
                }
            }
            (Some(grid), None, Some(spacing)) => {
                let refresh = self.timeline.predict(grid, now, spacing, self.work.typical_ns);
                Launch {
                    plan,
                    prediction: self.on_grid(grid, refresh),
                    refresh: Some(refresh),
                    intended: self.timeline.last().map(|last| grid.step(last, spacing)),
                }
            }
            _ => Launch {
                plan,
                prediction: self.off_grid(rules, plan, now, period_ns),
                refresh: None,
                intended: None,
            },
        };
        self.previous_prediction = Some(launch.prediction.at);
        if let Some(rate) = rules.strategy.rate() {
            self.advance_deadlines(rules, rate, &launch, previous, now);
        }
        launch
    }

    fn deadlines(&self, rate: Rate, previous_start: Timestamp) -> Deadlines {
        self.deadlines.unwrap_or_else(|| Deadlines::after(previous_start, rate))
    }

    fn advance_deadlines(
        &mut self,
        rules: &Rules,
        rate: Rate,
        launch: &Launch,
        previous: Previous,
        now: Timestamp,
    ) {
        let mut deadlines = self.deadlines(rate, previous.start);
        match (launch.plan.held_for, self.timeline.grid()) {
            (Some(refresh), Some(grid)) => {
                let due = grid.step(refresh, -1.0);
                if rules.held_every(grid).is_some() {
                    deadlines = Deadlines::after(due, rate);
                } else {
                    // Vsync rules out a burst, so more lateness can be made up.
                    deadlines.advance(due, 3.0);
                }
            }
            _ if launch.plan.swap_at.is_some() => deadlines.advance(launch.prediction.at, 1.0),
            _ => {
                if previous.end < deadlines.next {
                    deadlines.note_wait(now.ns_since(deadlines.next));
                }
                deadlines.advance(now, 1.0);
            }
        }
        self.deadlines = Some(deadlines);
    }

    /// A plan that lands a frame on `refresh`.
    fn hold(&self, rules: &Rules, grid: Grid, refresh: Timestamp) -> Plan {
        // A swap before the preceding refresh would be shown by that one. Swapping just after it
        // leaves the most time for the GPU and the compositor, however long the work took.
        let swap_at = refresh.shifted_ns(-0.9 * grid.period_ns);
        let work_ends = match rules.settings.latency {
            Latency::Normal => swap_at,
            // Swap timing places the grid late by the mean wake-up delay, about twice the scatter.
            Latency::Low => {
                refresh.shifted_ns(-self.margin.ns(grid.period_ns) - 2.0 * grid.scatter_ns)
            }
        };
        Plan {
            start_at: Some(work_ends.shifted_ns(-self.work.peak_ns)),
            swap_at: matches!(rules.strategy, Strategy::Held { .. }).then_some(swap_at),
            held_for: Some(refresh),
        }
    }

    fn on_grid(&self, grid: Grid, at: Timestamp) -> Prediction {
        let refreshes = grid.refreshes_between(self.previous_prediction.unwrap_or(at), at);
        Prediction {
            at,
            step_ns: refreshes * grid.period_ns,
            noise_ns: 2.0 * grid.scatter_ns + 100e3,
        }
    }

    fn off_grid(&self, rules: &Rules, plan: Plan, now: Timestamp, period_ns: f64) -> Prediction {
        let exactly = |due: Timestamp, ready: Timestamp| {
            let at = if ready.ns_since(due) > ON_TIME_NS { ready } else { due };
            Prediction { at, step_ns: 0.0, noise_ns: 0.0 }
        };
        let usual = |lead_ns| Prediction {
            at: now.shifted_ns(lead_ns),
            step_ns: self.usual.mean_ns,
            noise_ns: self.usual.noise_ns(),
        };
        match (rules.swap_paced(), plan.swap_at, plan.start_at) {
            // The frame is shown when the next one is let go, about one period from now.
            (Some(_), ..) => usual(period_ns),
            (None, Some(due), _) => exactly(due, now.shifted_ns(self.work.typical_ns)),
            (None, None, Some(due)) => exactly(due, now),
            (None, None, None) => usual(0.0),
        }
    }
}
