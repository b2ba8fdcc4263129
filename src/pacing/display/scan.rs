//! Whether the monitor's refresh is fixed or variable.
//!
//! Give a frame to an idle monitor, out of step with an earlier one. A fixed monitor keeps its
//! phase, and the frame's wait changes. A variable one keeps the wait, and its phase changes.

use crate::Timestamp;
use crate::span::{Refreshes, Span};

/// Votes in hand that settle the question. No more are kept, so that a change soon shows.
const DECISIVE: i8 = 2;
/// Across more refreshes than this, a period that is slightly wrong loses the phase.
const LONGEST_GAP: f64 = 128.0;
/// A compositor and a late wake-up together take less than this to pass a frame on.
const LONGEST_START: Span = Span::from_millis(3.5);
/// Drivers queue up to four frames.
pub(super) const DEEPEST_QUEUE: Refreshes = Refreshes(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Fixed,
    Variable,
}

/// A refresh, and how long the frame that woke the monitor before it had waited.
#[derive(Clone, Copy, Debug)]
struct Wakening {
    refresh: Timestamp,
    delay: Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scan {
    /// Until when a variable monitor would be scanning the frames so far.
    busy_until: Option<Timestamp>,
    /// The last two times at which a frame came to an idle monitor, and no refresh is known since.
    woken_at: [Option<Timestamp>; 2],
    earlier: Option<Wakening>,
    /// For fixed, less those for variable.
    votes: i8,
    kind: Option<Kind>,
}

impl Scan {
    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// How long a frame waited that woke the monitor.
    pub fn delay(&self) -> Option<Span> {
        self.earlier.map(|earlier| earlier.delay)
    }

    /// Whether anything speaks for a fixed refresh, or enough against it.
    pub fn has_sign(&self) -> bool {
        self.kind == Some(Kind::Fixed) || self.votes > 0 || self.is_variable()
    }

    pub fn is_variable(&self) -> bool {
        self.votes == -DECISIVE
    }

    /// Whether the frame that was `ready` then came to an idle monitor.
    pub fn is_woken_by(&self, ready: Timestamp) -> bool {
        self.woken_at[0] == Some(ready)
    }

    pub fn is_decided(&self) -> bool {
        self.votes.abs() == DECISIVE
    }

    /// Goes by the votes so far, if there are any.
    pub fn conclude(&mut self) {
        if self.votes != 0 {
            self.kind = Some(if self.votes < 0 { Kind::Variable } else { Kind::Fixed });
        }
    }

    /// Takes a frame that was drawn by `ready`. With vsync off it has no `spacing`, and queues
    /// behind none.
    pub fn frame(&mut self, ready: Timestamp, period: Span, spacing: Option<Refreshes>) {
        let scan = period * spacing.unwrap_or(Refreshes::ONE);
        self.busy_until = spacing.map_or(Some(ready), |_| self.busy_until);
        // A variable monitor that has had no frames may be scanning the old picture again.
        let begins = self.busy_until.map_or(ready.shifted(scan), |until| until.max(ready));
        if begins == ready {
            self.woken_at = [Some(ready), self.woken_at[0]];
        }
        self.busy_until = Some(begins.min(ready.shifted(scan * DEEPEST_QUEUE)).shifted(scan));
    }

    /// Takes that frames were still queued at this refresh.
    pub fn was_busy(&mut self, refresh: Timestamp, period: Span) {
        self.busy_until = self.busy_until.max(Some(refresh.shifted(period)));
    }

    /// Takes a refresh that frames have queued for since one woke the monitor, before there is any
    /// vote. A variable monitor would have begun that frame at once, and so be in step with it.
    pub fn first_sign(&mut self, at: Timestamp, period: Span) {
        let Some(woken_at) = self.woken_at[0].filter(|_| self.votes == 0 && self.kind.is_none())
        else {
            return;
        };
        let waited = at.minus(woken_at);
        let delay = waited - period * Refreshes::floor(waited / period);
        if (LONGEST_START..period * 0.9).contains(&delay) {
            self.votes = 1;
        }
    }

    /// Takes a refresh. It votes for the kind of monitor that alone explains it, if it `may_show`
    /// that.
    pub fn refresh(&mut self, at: Timestamp, period: Span, may_show: impl Fn(Kind) -> bool) {
        let answered = self.woken_at.each_mut().map(|it| it.take_if(|woken_at| *woken_at <= at));
        let Some(woken_at) = answered[0].or(answered[1]) else {
            if let Some(earlier) = &mut self.earlier
                && at.minus(earlier.refresh).out_of_step(period) < period / 5.0
            {
                earlier.refresh = at;
            }
            return;
        };
        let this = Wakening { refresh: at, delay: at.minus(woken_at) };
        let Some(earlier) = self.earlier.filter(|it| at.minus(it.refresh) < period * LONGEST_GAP)
        else {
            self.earlier = Some(this);
            return;
        };
        let phase_moved = at.minus(earlier.refresh).out_of_step(period) / period;
        let delay_moved = (this.delay - earlier.delay).out_of_step(period) / period;
        let (less, more) = (phase_moved.min(delay_moved), phase_moved.max(delay_moved));
        // A small step out tells only where the timing is clean.
        let is_clear = more >= 0.25 && less < more / 2.5 || more >= 0.1 && less < more / 8.0;
        if more < 0.25 && !is_clear {
            // Still in step with the earlier one, which a later frame may get out of step with.
            return;
        }
        self.earlier = Some(this);
        let kind = if phase_moved < delay_moved { Kind::Fixed } else { Kind::Variable };
        if is_clear && may_show(kind) {
            self.votes =
                (self.votes + if kind == Kind::Fixed { 1 } else { -1 }).clamp(-DECISIVE, DECISIVE);
            if self.is_decided() {
                self.kind = Some(kind);
            }
        }
    }

    /// The first moment from `ready` on at which a frame finds the monitor idle, and is half a
    /// period out of step with the earlier one.
    pub fn out_of_step(&self, ready: Timestamp, period: Span) -> Timestamp {
        let idle = self.busy_until.map_or(ready, |until| until.max(ready));
        let Some(earlier) = self.earlier else { return idle };
        let opposite = earlier.refresh.shifted(period / 2.0 - earlier.delay);
        opposite
            .shifted(period * (Refreshes::floor(idle.minus(opposite) / period) + Refreshes::ONE))
    }

    pub fn forget_votes(&mut self) {
        *self = Self { busy_until: self.busy_until, ..Self::default() };
    }

    /// Forgets the votes, and takes that frames may be queued as deep as any driver does from
    /// `now`.
    pub fn start_busy(&mut self, now: Timestamp, period: Span) {
        *self = Self { busy_until: Some(now.shifted(period * DEEPEST_QUEUE)), ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    const PERIOD: Span = ms(10.0);

    fn after_frames(interval_ms: f64, shown_ms: impl Fn(f64) -> f64) -> Scan {
        let mut scan = Scan::default();
        for ready_ms in (0..30).map(|frame| 1.0 + f64::from(frame) * interval_ms) {
            scan.frame(at_ms(ready_ms), PERIOD, Some(Refreshes::ONE));
            scan.refresh(at_ms(shown_ms(ready_ms)), PERIOD, |_| true);
        }
        scan
    }

    fn on_grid(ready_ms: f64) -> f64 {
        (ready_ms / 10.0).ceil() * 10.0
    }

    #[test]
    fn a_fixed_monitor_keeps_its_phase_and_a_variable_one_its_delay() {
        for interval_ms in [12.5, 20.3, 24.0, 83.3] {
            assert_eq!(
                after_frames(interval_ms, on_grid).kind(),
                Some(Kind::Fixed),
                "{interval_ms}"
            );
            assert_eq!(after_frames(interval_ms, |ready| ready + 3.0).kind(), Some(Kind::Variable));
        }
    }

    #[test]
    fn frames_in_step_prove_nothing() {
        let mut scan = after_frames(20.0, |ready| ready + 3.0);
        scan.conclude();
        assert_eq!(scan.kind(), None);
    }

    #[test]
    fn a_sounding_begins_half_a_period_out_of_step_on_an_idle_monitor() {
        let scan = after_frames(20.0, on_grid);
        assert_eq!(scan.out_of_step(at_ms(582.0), PERIOD), at_ms(596.0));
    }
}
