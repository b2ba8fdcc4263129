//! For a loop that something else calls: on what beat do the calls come, and which of them get a frame?

use std::collections::VecDeque;

use super::animation::Aim;
use super::display::{GAP_ERROR, Grid, usual_gap};
use super::tally::Tally;
use crate::Timestamp;
use crate::span::Span;

/// A beat is looked for among this many calls.
const CALLS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Beat {
    pub grid: Option<Grid>,
    calls: VecDeque<Timestamp>,
    /// Which calls came off the beat.
    misfits: Tally,
    /// The latest call, with its jitter taken out if it was on the beat.
    pub aim: Aim,
    /// The time since the latest frame belonged, at the rate that skipping holds.
    waited: Span,
}

impl Beat {
    pub fn new() -> Self {
        Self {
            grid: None,
            calls: VecDeque::with_capacity(CALLS),
            misfits: Tally::default(),
            aim: Aim::Start(Timestamp::ZERO),
            waited: Span::ZERO,
        }
    }

    /// The time between calls, as far as it is known: zero until there have been two.
    pub fn period(&self) -> Span {
        self.grid.map_or_else(|| usual_gap(self.calls.iter().copied()), |grid| grid.period)
    }

    /// Takes a call, and returns the time since the one before.
    pub fn follow(&mut self, at: Timestamp) -> Span {
        let gap = self.calls.back().map(|&before| at.minus(before));
        if gap == Some(Span::ZERO) {
            return Span::ZERO;
        }
        if self.calls.len() == CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back(at);
        let fits = self.grid.as_mut().is_some_and(|grid| grid.observe(at));
        self.misfits.push(!fits);
        if (self.grid.is_none() || self.misfits.count(8) >= 4) && self.calls.len() == CALLS {
            let times = self.calls.iter().copied();
            let period = Some(usual_gap(times.clone())).filter(|&it| it > Span::ZERO);
            self.grid = period.and_then(|period| Grid::fit(times, period, GAP_ERROR));
            self.misfits = Tally::default();
        }
        let on_beat = self.grid.filter(|_| fits).map(|it| Aim::Refresh(it.nearest(at), it.period));
        let before = std::mem::replace(&mut self.aim, on_beat.unwrap_or(Aim::Start(at)));
        self.waited += self.aim.moment().minus(before.moment()).max(Span::ZERO);
        gap.unwrap_or_default()
    }

    /// Gives the latest call a frame if it is the nearest to when one is due, at `step` apart. Returns
    /// whether it did.
    pub fn take_frame(&mut self, step: Span) -> bool {
        let half = self.period() / 2.0;
        if self.calls.len() > 1 && self.waited < step - half {
            return false;
        }
        // Whole beats need no remainder, which would only gather noise.
        let is_whole = self.grid.is_some_and(|it| step.out_of_step(it.period) < step / 2000.0);
        let rest = self.waited - step;
        self.waited = if is_whole || rest.abs() > half { Span::ZERO } else { rest };
        true
    }
}
