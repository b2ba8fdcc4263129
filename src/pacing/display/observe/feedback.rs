//! What the platform tells: when a frame was shown, or when the monitor refreshed.

use super::STALL;
use crate::Timestamp;
use crate::pacing::display::tracker::Feed;
use crate::pacing::display::{Belief, Display};
use crate::pacing::handover::{Gait, Landing, Sent};
use crate::pacing::{Presentation, Scanout};
use crate::span::Refreshes;

impl Display {
    /// Takes feedback for a frame.
    pub fn presented(&mut self, shown: Presentation, frame: Sent) -> Option<Landing> {
        self.tracker.hear(Feed::Feedback(shown.source), shown.at);
        if frame.follows != self.search.latest() {
            self.search.skip();
        }
        self.search(Some(shown.at).filter(|_| shown.scanout == Scanout::OnRefresh), frame.ready);
        let (period, delay) = (self.period()?, shown.at.minus(frame.ready));
        let scan = period * frame.gait.spacing().unwrap_or(Refreshes::ONE);
        self.shows_at_once |= shown.scanout == Scanout::Unsynced || delay < period / 64.0;
        if shown.scanout == Scanout::Unsynced || delay > STALL + scan * 4.0 {
            return None;
        }
        let usual_delay = self.scan.delay();
        self.scan.frame(frame.ready, period, frame.gait.spacing());
        let fits = self.refreshed(shown.at, frame.gait, |_| true);
        let landing = self.landed(frame, shown.at).filter(|_| fits);

        if let Gait::Paced { aimed } = frame.gait
            && self.is_punctual(frame, aimed)
        {
            let is_surprise = match self.belief() {
                Belief::NotHolding => self.shows_at_once && delay > period / 8.0,
                Belief::Variable => usual_delay.is_some_and(|it| (delay - it).abs() > period / 8.0),
                _ => !fits || aimed.is_some_and(|at| shown.at.minus(at).abs() > period / 2.0),
            };
            if self.is_settled() && self.feedback_doubt.add(is_surprise, shown.at) {
                self.look_again();
            }
        }
        landing
    }

    /// Takes that a frame reached the screen without waiting for a refresh, at an unknown time.
    pub fn was_not_held(&mut self) {
        self.shows_at_once = true;
    }

    /// Takes a refresh that belongs to no frame, after the `latest` was sent.
    pub fn ticked(&mut self, at: Timestamp, latest: Sent) {
        let gait = latest.gait;
        if self.tracker.hear(Feed::Ticks, at) {
            self.search(Some(at), latest.ready);
            let is_surprise = !self.refreshed(at, gait, |_| true);
            let is_on_grid = matches!(self.belief(), Belief::Fixed(_) | Belief::Unknown);
            let is_paced = matches!(gait, Gait::Paced { .. });
            if is_paced
                && is_on_grid
                && self.is_settled()
                && self.feedback_doubt.add(is_surprise, at)
            {
                self.look_again();
            }
        }
    }
}
