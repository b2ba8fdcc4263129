//! Frames that have been swapped, and the waits for the platform in them.

use super::STALL;
use crate::Timestamp;
use crate::pacing::display::probe::Want;
use crate::pacing::display::run::Beat;
use crate::pacing::display::scan::Kind;
use crate::pacing::display::tracker::{Feed, Sight};
use crate::pacing::display::{Belief, Display, Footing, Grid, Vsync};
use crate::pacing::handover::{Blocked, Gait, Handover, Landing, Sent};
use crate::span::{Refreshes, Span};

/// What a frame's wait has shown.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Release {
    /// Whether it was a wait for the platform at all.
    pub waited: bool,
    /// When it ended, if that stands for a refresh.
    pub at: Option<Timestamp>,
    /// Whether that lies on a locked grid.
    pub fits: bool,
    pub landing: Option<Landing>,
}

impl Display {
    /// Takes a frame that has been swapped.
    pub fn handed_over(&mut self, frame: &Handover) -> Release {
        let (Sent { gait, ready, .. }, Blocked { longest, until: now, in_swap, .. }) =
            (frame.sent, frame.blocked);
        let period = self.period().unwrap_or(frame.goal.assumed_period());
        self.work = [frame.cpu, frame.gpu.unwrap_or_default()];
        self.probe.count(gait, frame.raw_delta, frame.goal.frame_period(self.period()));
        if self.tracker.lose_patience(now) {
            self.tracker.forget_monitor();
            // Frames that are not held get a true time from GLX only now and then, by chance.
            if self.belief() != Belief::NotHolding {
                self.look_again();
            }
        }

        let interval =
            self.released.replace(now).map(|previous| now.minus(previous).max(Span::ZERO));
        let is_stalled =
            frame.is_excused || longest > STALL + period * gait.spacing().unwrap_or(Refreshes::ONE);
        // The first swap of a run may be setting up its buffers.
        let waited =
            self.tracker.is_wait(frame, interval, period) && !is_stalled && interval.is_some();

        // A wait before the swap ended before this frame reached the monitor, and a swap that did
        // not wait handed the frame over at its end.
        let has_feedback = matches!(self.tracker.feed(), Some(Feed::Feedback(_)));
        if !has_feedback && in_swap {
            self.scan.frame(
                if waited { ready } else { ready.shifted(longest) },
                period,
                gait.spacing(),
            );
        }
        let release = self.read_wait(frame, waited);
        if !has_feedback && !in_swap {
            self.scan.frame(ready, period, gait.spacing());
        }

        if let Some(interval) = interval {
            let beat = Beat { interval, wait: frame.blocked.total, cpu: frame.cpu, gpu: frame.gpu };
            self.count_headroom(frame, beat, release);
            if !is_stalled {
                self.read_beat(frame, beat, release);
            }
        }
        if let (Gait::Paced { aimed }, false) = (gait, is_stalled) {
            self.sound_if_wanted(frame);
            self.doubt_wait(frame, aimed, release);
        }
        if self.scan.kind() == Some(Kind::Variable) {
            // Such a monitor stretches the refreshes that a long interval waits through.
            self.longest_interval.get_or_insert(1);
        }
        self.begin_probe_if_due();
        release
    }

    /// Reads the end of a wait as a refresh, where there is no better source.
    fn read_wait(&mut self, frame: &Handover, waited: bool) -> Release {
        let (Sent { gait, ready, .. }, at) = (frame.sent, frame.blocked.until);
        let nothing = Release { waited, ..Release::default() };
        if self.tracker.feed().is_some() {
            return nothing;
        }
        let seen = Some(at).filter(|_| waited && gait.spacing().is_some());
        self.search(seen, ready);
        let (Some(period), Some(_)) = (self.period(), seen) else { return nothing };

        // A frame that came to an idle monitor, and was let go before a refresh, only had a slow
        // swap.
        let is_queued =
            gait.is_throttled() && !(gait == Gait::Probing && self.scan.is_woken_by(ready));
        let is_early =
            |grid: Grid| grid.number_by(at) < grid.number_after(at.shifted(-frame.blocked.longest));
        if !is_queued && self.tracker.is_locked() && is_early(self.tracker.grid(period)) {
            return nothing;
        }
        if is_queued && gait == Gait::Probing && frame.gpu.is_some() {
            self.scan.first_sign(at, period);
        }
        // Under our deadlines a slow swap always takes as long, as a variable monitor would.
        let fits = self.refreshed(at, gait, |kind| kind == Kind::Fixed || gait.is_throttled());
        // A queue lets a frame go when an earlier one is shown.
        let is_own =
            |sent: &Sent| sent.follows.is_none_or(|before| at.minus(before) > period / 2.0);
        let landing =
            frame.awaited.filter(|it| fits && is_own(it)).and_then(|it| self.landed(it, at));
        Release { waited, at: Some(at), fits, landing }
    }

    fn sound_if_wanted(&mut self, frame: &Handover) {
        let can_fill_queue = self.period().is_some_and(|period| frame.bottleneck < period);
        let wanted = if !self.probe.may_sound() || !can_fill_queue || self.vsync != Vsync::Trusted {
            None
        } else if !self.scan.has_sign() {
            Some(Want::Anything)
        } else {
            let is_enough =
                self.scan.is_variable() || self.scan.is_decided() && self.refresh.is_close();
            (!is_enough).then_some(Want::More)
        };
        self.probe.paced(wanted);
        if self.probe.is_over() {
            self.scan.conclude();
        }
    }

    /// Holds a paced frame's wait against what the belief expects of it.
    fn doubt_wait(&mut self, frame: &Handover, aimed: Option<Timestamp>, release: Release) {
        if !self.is_punctual(frame.sent, aimed) {
            return;
        }
        let (belief, uses_waits) = (self.belief(), self.tracker.feed().is_none());
        let has_gone_blind = self.tracker.note_sight(release.at.is_some() && frame.blocked.in_swap);
        let is_surprise = match (belief, aimed) {
            (Belief::NotHolding | Belief::Variable, _) => release.waited,
            _ if !uses_waits => false,
            (Belief::Fixed(Footing::Seen), Some(aimed)) if self.tracker.sight() == Sight::Clear => {
                let is_on_aim = |at: Timestamp| Some(at.minus(aimed).abs() * 2.0) < self.period();
                !release.fits || !release.at.is_some_and(is_on_aim)
            }
            _ => release.waited && !release.fits || release.landing.is_some_and(|it| it.is_late),
        };
        let is_doubted = self.is_settled() && self.wait_doubt.add(is_surprise, frame.blocked.until);
        if is_doubted || has_gone_blind && uses_waits && self.vsync == Vsync::Trusted {
            self.look_again();
        }
    }
}
