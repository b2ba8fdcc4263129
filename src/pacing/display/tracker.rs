//! Finds the refresh grid in the best source of refresh times that the platform has.
//!
//! Per-frame feedback comes first, then bare refresh times, then the ends of waits for the
//! platform. Each has its own offset from the screen, so a change of source starts the fit afresh.

use super::fit::Fit;
use super::grid::Grid;
use super::refresh::Estimate;
use crate::Timestamp;
use crate::pacing::TimingSource;
use crate::pacing::handover::{Gait, Handover};
use crate::span::Span;

/// A source that stays away for this long, and for this many frames, has ended.
const PATIENCE: Span = Span::from_millis(500.0);
const PATIENCE_FRAMES: u32 = 12;
/// A swap that waits for nothing takes less than this, even on a software renderer.
const LONGEST_FREE_SWAP: Span = Span::from_millis(2.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feed {
    Ticks,
    Feedback(TimingSource),
}

#[derive(Clone, Copy, Debug)]
struct Heard {
    feed: Feed,
    at: Timestamp,
    frames_since: u32,
}

/// Whether frames that we hold back are seen to reach the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Sight {
    #[default]
    Untried,
    Clear,
    /// A queue takes them without a wait, and no feedback tells of them.
    Blind,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tracker {
    fit: Option<Fit>,
    /// Refresh times since the monitor was last forgotten.
    observed: u32,
    heard: Option<Heard>,
    /// The shortest recent wait, which is what a swap costs where it ever waits for nothing.
    cheapest_wait: Option<Span>,
    was_on_pace: bool,
    sight: Sight,
    /// What the latest paced frames suggest of the sight, and how many in a row.
    streak: (Sight, u32),
}

impl Tracker {
    pub fn forget_monitor(&mut self) {
        *self = Self { heard: self.heard, cheapest_wait: self.cheapest_wait, ..Self::default() };
    }

    pub fn feed(&self) -> Option<Feed> {
        self.heard.map(|heard| heard.feed)
    }

    pub fn sight(&self) -> Sight {
        if matches!(self.feed(), Some(Feed::Feedback(_))) { Sight::Clear } else { self.sight }
    }

    pub fn is_locked(&self) -> bool {
        self.fit.is_some_and(|fit| fit.is_locked())
    }

    /// Whether the grid is locked, and as rigid as this source shows a fixed monitor's to be.
    /// Frames below the range of a variable one can keep loosely to a grid.
    pub fn is_rigid(&self) -> bool {
        let is_close = |fit: &Fit| self.heard.is_none() || fit.is_closer_than(1.0 / 32.0);
        self.fit.as_ref().is_some_and(|fit| fit.is_locked() && is_close(fit))
    }

    /// Whether the last few refreshes all lay on a locked grid.
    pub fn is_steady(&self) -> bool {
        self.fit.is_some_and(|fit| fit.is_steady())
    }

    /// Whether it is too early to expect a grid.
    pub fn is_learning(&self) -> bool {
        !self.is_locked() && (1..12).contains(&self.observed)
    }

    /// The period of a rigid grid. An old fit hardly changes, and gives it only now and then.
    pub fn fresh_estimate(&self) -> Option<Estimate> {
        let is_due = self.observed < 64 || self.observed.is_multiple_of(8);
        self.fit.filter(|_| is_due && self.is_rigid())?.estimate()
    }

    /// A grid of this period, with the best phase there is. That may be none at all.
    pub fn grid(&self, period: Span) -> Grid {
        let (anchor, scatter) = self
            .fit
            .as_ref()
            .map_or((Timestamp::ZERO, Span::ZERO), |fit| (fit.confirmed_at(), fit.scatter()));
        Grid::new(anchor, period, scatter)
    }

    /// When a refresh was last seen on a locked grid.
    pub fn confirmed_at(&self) -> Option<Timestamp> {
        self.fit.filter(Fit::is_locked).map(|fit| fit.confirmed_at())
    }

    /// Takes a refresh time, and returns whether it lies on a locked grid.
    pub fn observe(&mut self, at: Timestamp, period: Span) -> bool {
        self.observed = self.observed.checked_add(1).unwrap_or(64);
        match &mut self.fit {
            Some(fit) => fit.observe(at, period),
            None => self.fit.insert(Fit::new(at, period)).is_locked(),
        }
    }

    /// Takes that `feed` has told of the moment `at`. Returns `false` if that is nothing new, or a
    /// better source is there.
    pub fn hear(&mut self, feed: Feed, at: Timestamp) -> bool {
        match (self.heard, feed) {
            (Some(Heard { feed: Feed::Feedback(_), .. }), Feed::Ticks) => return false,
            (Some(heard), Feed::Ticks) if at.minus(heard.at) < Span::from_millis(0.5) => {
                return false;
            }
            (heard, _) if heard.is_none_or(|heard| heard.feed != feed) => self.fit = None,
            _ => {}
        }
        self.heard = Some(Heard { feed, at, frames_since: 0 });
        true
    }

    /// Counts a frame, and returns whether a source has just been given up.
    pub fn lose_patience(&mut self, now: Timestamp) -> bool {
        let is_gone = |heard: &mut Heard| {
            heard.frames_since = heard.frames_since.saturating_add(1);
            heard.frames_since > PATIENCE_FRAMES && now.minus(heard.at) > PATIENCE
        };
        self.heard.take_if(is_gone).is_some()
    }

    /// Whether the frame's wait was too long to be the mere cost of a swap.
    pub fn is_wait(&mut self, frame: &Handover, interval: Option<Span>, period: Span) -> bool {
        let longest = frame.blocked.longest;
        let cheapest =
            self.cheapest_wait.map_or(longest, |it| it.towards(longest, 1.0 / 64.0).min(longest));
        self.cheapest_wait = Some(cheapest);
        let is_paced = matches!(frame.sent.gait, Gait::Paced { .. });
        // Where every frame may be waiting, the cheapest says little. Blind frames are known not to.
        let most = match (is_paced, self.sight) {
            (true, Sight::Blind) => period * 0.6,
            _ => LONGEST_FREE_SWAP.min(period / 3.0),
        };
        let free = (cheapest * 3.0).max(period / 16.0).min(most);
        // Even a short wait is one if it keeps bringing frames to the monitor's pace.
        let is_on_pace =
            frame.sent.gait.is_throttled() && interval.is_some_and(|it| it.is_near(period, 0.02));
        let stays_on_pace = std::mem::replace(&mut self.was_on_pace, is_on_pace) && is_on_pace;
        let free = if stays_on_pace { period / 32.0 } else { free };
        // A frame that comes to an idle GPU may wait for that alone.
        longest > free + frame.gpu.filter(|_| is_paced && frame.blocked.in_swap).unwrap_or_default()
    }

    /// Takes whether a punctual paced frame waited for a refresh. Returns whether such frames used
    /// to, and have just been found not to any more.
    pub fn note_sight(&mut self, saw: bool) -> bool {
        let (suggested, needed) = if saw { (Sight::Clear, 4) } else { (Sight::Blind, 12) };
        let count = if self.streak.0 == suggested { self.streak.1.saturating_add(1) } else { 1 };
        self.streak = (suggested, count);
        let before = self.sight;
        if count >= needed {
            self.sight = suggested;
        }
        (before, self.sight) == (Sight::Clear, Sight::Blind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    const FEEDBACK: Feed = Feed::Feedback(TimingSource::SyncControl);

    fn locked() -> Tracker {
        let mut tracker = Tracker::default();
        for refresh in 0..10 {
            tracker.observe(at_ms(f64::from(refresh) * 10.0), ms(10.0));
        }
        assert!(tracker.is_locked());
        tracker
    }

    #[test]
    fn a_better_source_starts_the_fit_afresh_and_shuts_out_a_worse_one() {
        let mut tracker = locked();
        assert!(tracker.hear(Feed::Ticks, at_ms(103.0)) && !tracker.is_locked());
        assert!(!tracker.hear(Feed::Ticks, at_ms(103.0)), "the same tick again");
        assert!(tracker.hear(FEEDBACK, at_ms(113.0)) && !tracker.hear(Feed::Ticks, at_ms(123.0)));
    }

    #[test]
    fn a_source_ends_after_both_frames_and_time_without_it() {
        let mut tracker = locked();
        tracker.hear(FEEDBACK, Timestamp::ZERO);
        assert!(!tracker.lose_patience(at_ms(5000.0)), "one long stall");
        assert!(!(0..100).any(|_| tracker.lose_patience(at_ms(100.0))), "many quick frames");
        assert!(tracker.lose_patience(at_ms(600.0)) && tracker.feed().is_none());
    }

    #[test]
    fn only_losing_a_clear_sight_is_news() {
        let mut tracker = locked();
        let mut news = |saw, frames| (0..frames).filter(|_| tracker.note_sight(saw)).count();
        assert_eq!([news(false, 50), news(true, 50), news(false, 11), news(true, 1)], [0; 4]);
        assert_eq!(news(false, 50), 1);
    }
}
