//! Routes each observation to the parts of [`Display`] that can learn from it.
//!
//! `waits` and `feedback` are the sources of refresh times, and both end up here. `beats` reads the
//! intervals between frames.

mod beats;
mod feedback;
mod waits;

use super::belief::IN_HAND;
use super::refresh::ROUGHLY;
use super::scan::Kind;
use super::trial::Verdict;
use super::{Display, Vsync};
use crate::Timestamp;
use crate::pacing::handover::{Gait, Landing, Sent};
use crate::span::Span;

/// No monitor keeps a frame waiting this much longer than a queue explains. The screen is off, or
/// the system has stalled, and neither says anything about refreshes.
const STALL: Span = Span::from_millis(150.0);
/// A frame that is ready this long before it has to be will be seen waiting, where any is.
const PUNCTUAL: Span = Span::from_millis(3.0);

impl Display {
    /// Takes the next frame's refresh, if it was seen.
    fn search(&mut self, at: Option<Timestamp>, ready: Timestamp) {
        let Some(at) = at.filter(|_| !self.tracker.is_steady() && !self.scan.is_variable()) else {
            return self.search.skip();
        };
        let found = self.search.add(at, ready);
        if let Some(period) =
            found.filter(|it| !self.period().is_some_and(|old| it.is_near(old, ROUGHLY)))
        {
            // Frames that seemed too fast may not be, for this monitor.
            let vsync = match self.vsync {
                Vsync::Ignored(interval) if interval * (1.0 + ROUGHLY) < period => self.vsync,
                _ => Vsync::Trusted,
            };
            self.forget_monitor();
            self.conclude(Verdict::Refreshes(period));
            self.vsync = vsync;
        }
    }

    /// Takes a refresh from the source in use, and returns whether it lies on a locked grid.
    fn refreshed(&mut self, at: Timestamp, gait: Gait, may_show: impl Fn(Kind) -> bool) -> bool {
        let Some(period) = self.period() else { return false };
        self.probe.saw_refresh();
        // Frames that are held for a steady grid keep in step, and so cannot vote.
        if !(matches!(gait, Gait::Paced { aimed: Some(_) })
            && self.scan.is_decided()
            && self.tracker.is_steady())
        {
            self.scan.refresh(at, period, may_show);
        }
        if gait.is_throttled() {
            self.scan.was_busy(at, period);
        }
        let fits = self.tracker.observe(at, period);
        // A variable monitor gives back the beat of our own deadlines or work, which is not its
        // rate.
        let [cpu, gpu] = self.work;
        let is_fixed = self.scan.kind() == Some(Kind::Fixed);
        let is_its_own = |fitted: Span| match gait {
            Gait::Throttled { .. } | Gait::Probing => {
                is_fixed
                    || fitted < period * 1.005
                    || ![cpu + gpu, gpu].iter().any(|work| work.is_near(fitted, ROUGHLY))
            }
            Gait::Paced { .. } => is_fixed,
            Gait::Unsynced { .. } => is_fixed || fitted.is_near(period, 0.02),
        };
        if let Some(estimate) =
            self.tracker.fresh_estimate().filter(|it| fits && is_its_own(it.period))
        {
            self.refresh.measure(estimate);
        }
        fits
    }

    /// Takes the refresh that showed a frame with vsync on.
    fn landed(&mut self, frame: Sent, at: Timestamp) -> Option<Landing> {
        let grid = self.geometry().filter(|it| it.is_fitted)?.grid;
        let (number, spacing) = (grid.number_at(at)?, frame.gait.spacing()?);
        let was_free =
            frame.follows.is_some_and(|before| number - grid.number_nearest(before) > spacing);
        let made = grid.refresh(number).minus(frame.ready);
        // A frame that is shown before its turn disproves the latch. Coming down only as far as it
        // did would leave the next frames early too, so they get just the time that it had.
        let is_early = matches!(frame.gait, Gait::Paced { aimed: Some(at) } if number < grid.number_nearest(at));
        let bound = if is_early { made - grid.period() * IN_HAND } else { made };
        self.latch.landed(bound, was_free.then(|| made - grid.period()));
        let Gait::Paced { aimed: Some(aimed) } = frame.gait else { return None };
        let is_late = number > grid.number_nearest(aimed);
        Some(Landing { aimed, ready: frame.ready, is_late })
    }

    /// Whether a paced frame was in good time. One that was not says more of the load than of the
    /// monitor.
    fn is_punctual(&self, frame: Sent, aimed: Option<Timestamp>) -> bool {
        let needed = self.period().map_or(PUNCTUAL, |period| PUNCTUAL.min(period / 2.0));
        aimed.is_none_or(|aimed| aimed.minus(frame.ready) >= self.latch.lead() + needed)
    }

    /// Whether there is a belief to be doubted.
    fn is_settled(&self) -> bool {
        self.probe.may_repeat() && (self.vsync != Vsync::Trusted || !self.tracker.is_learning())
    }
}
