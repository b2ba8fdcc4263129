//! Routes each observation to the parts of [`Display`] that can learn from it.

use super::doubt::Doubt;
use super::probe::Want;
use super::refresh::{ROUGHLY, RateRange};
use super::run::Beat;
use super::scan::Kind;
use super::tracker::{Feed, Sight};
use super::trial::{Prior, Verdict};
use super::watch::Reading;
use super::{Belief, Display, Footing, Grid, Headroom, RETRY_SHARE, Vsync};
use crate::Timestamp;
use crate::pacing::handover::{Gait, Goal, Handover, Landing, Sent};
use crate::pacing::{Presentation, Scanout};
use crate::span::{Refreshes, Span};

/// No monitor keeps a frame waiting this much longer than a queue explains. The screen is off, or
/// the system has stalled, and neither says anything about refreshes.
const STALL: Span = Span::from_millis(150.0);
/// A frame that is ready this long before it has to be will be seen waiting, where any is.
const PUNCTUAL: Span = Span::from_millis(3.0);

/// What a frame's wait has shown.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Release {
    /// Whether it was a wait for the platform at all.
    pub waited: bool,
    /// When it ended, if that stands for a refresh.
    pub at: Option<Timestamp>,
    pub landing: Option<Landing>,
}

impl Display {
    /// Takes a frame that has been swapped.
    pub fn handed_over(&mut self, frame: &Handover) -> Release {
        let (gait, now) = (frame.sent.gait, frame.blocked.until);
        let period = self.period().unwrap_or(frame.goal.assumed_period());
        let scan = period * gait.spacing().unwrap_or(Refreshes::ONE);
        self.work = [frame.cpu, frame.gpu.unwrap_or_default()];
        let is_stalled = frame.blocked.longest > STALL + scan;
        let interval =
            self.released.replace(now).map(|previous| now.minus(previous).max(Span::ZERO));
        let waited = self.tracker.is_wait(frame, interval, period) && !is_stalled
 // The first swap of all sets up its buffers.
 && interval.is_some();
        self.probe.count(gait, frame.raw_delta, frame.goal.frame_period(self.period()));
        if self.tracker.lose_patience(now) {
            self.tracker.forget_monitor();
            self.look_again();
        }

        // A wait before the swap ended before this frame reached the monitor.
        let in_swap = frame.blocked.in_swap;
        let tells_scan = !matches!(self.tracker.feed(), Some(Feed::Feedback(_)));
        // A swap that did not wait handed its frame over at its end.
        let handed = frame.sent.ready.shifted(if in_swap && !waited {
            frame.blocked.longest
        } else {
            Span::ZERO
        });
        if tells_scan && in_swap {
            self.scan.frame(handed, period, gait.spacing());
        }
        if self.tracker.feed().is_none() {
            self.search(Some(now).filter(|_| waited && gait.spacing().is_some()), frame.sent.ready);
        }
        let (release, fits) = self.read_wait(frame, waited);
        if tells_scan && !in_swap {
            self.scan.frame(frame.sent.ready, period, gait.spacing());
        }

        if let Some(interval) = interval {
            match gait.spacing().filter(|_| gait.is_throttled()) {
                Some(spacing) => {
                    let shortest = self.refresh.range().map_or(period, RateRange::shortest_period);
                    self.headroom.add(interval, frame.blocked.total, shortest * spacing);
                    if fits {
                        self.headroom.queue_was_full();
                    }
                }
                None => self.headroom = Headroom::default(),
            }
            if !is_stalled {
                let beat =
                    Beat { interval, wait: frame.blocked.total, cpu: frame.cpu, gpu: frame.gpu };
                self.read_beat(frame, beat, release.at.is_some());
            }
        }
        if let Gait::Paced { aimed } = gait
            && !is_stalled
        {
            self.read_paced(frame, aimed, release, fits);
        }
        if self.scan.kind() == Some(Kind::Variable) {
            // Such a monitor stretches the refreshes that a long interval waits through.
            self.longest_interval.get_or_insert(1);
        }
        self.begin_probe_if_due();
        release
    }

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

    /// Takes the next frame's refresh, if it was seen.
    fn search(&mut self, at: Option<Timestamp>, ready: Timestamp) {
        let Some(at) = at.filter(|_| !self.tracker.is_steady() && !self.scan.is_variable()) else {
            return self.search.skip();
        };
        let found = self.search.add(at, ready);
        if let Some(period) =
            found.filter(|it| !self.period().is_some_and(|old| it.is_near(old, ROUGHLY)))
        {
            let is_too_fast = matches!(self.vsync, Vsync::Ignored(interval) if interval * (1.0 + ROUGHLY) < period);
            let vsync = if is_too_fast { self.vsync } else { Vsync::Trusted };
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
        // A variable monitor gives back the beat of our own deadlines or work, which is not its rate.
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
        self.latch.landed(made, was_free.then(|| made - grid.period()));
        let Gait::Paced { aimed: Some(aimed) } = frame.gait else { return None };
        let is_late = number > grid.number_nearest(aimed);
        Some(Landing { aimed, ready: frame.ready, is_late })
    }

    /// Reads the end of a wait as a refresh, where there is no better source. Also returns whether
    /// it lies on a locked grid.
    fn read_wait(&mut self, frame: &Handover, waited: bool) -> (Release, bool) {
        let (gait, at) = (frame.sent.gait, frame.blocked.until);
        let nothing = (Release { waited, ..Release::default() }, false);
        let Some(period) = self.period() else { return nothing };
        if !waited || gait.spacing().is_none() || self.tracker.feed().is_some() {
            return nothing;
        }
        let is_queued = gait.is_throttled()
            && !(gait == Gait::Probing && self.scan.is_woken_by(frame.sent.ready));
        let is_slow_swap =
            |grid: Grid| grid.number_by(at) < grid.number_after(at.shifted(-frame.blocked.longest));
        if !is_queued && self.tracker.is_locked() && is_slow_swap(self.tracker.grid(period)) {
            return nothing;
        }
        if gait == Gait::Probing && frame.gpu.is_some() && !self.scan.is_woken_by(frame.sent.ready)
        {
            self.scan.first_sign(at, period);
        }
        // Under our deadlines a slow swap always takes as long, as a variable monitor would.
        let fits = self.refreshed(at, gait, |kind| kind == Kind::Fixed || gait.is_throttled());
        // A queue lets a frame go when an earlier one is shown.
        let is_own =
            |sent: &Sent| sent.follows.is_none_or(|before| at.minus(before) > period / 2.0);
        let landing =
            frame.awaited.filter(|it| fits && is_own(it)).and_then(|it| self.landed(it, at));
        (Release { waited, at: Some(at), landing }, fits)
    }

    fn read_beat(&mut self, frame: &Handover, beat: Beat, saw_refresh: bool) {
        let gait = frame.sent.gait;
        if gait == Gait::Probing {
            return self.read_probing(frame, beat, saw_refresh);
        }
        match self.watch.add(beat, gait, self.period(), self.refresh.overruled_report()) {
            Some(Reading::Period(period)) => self.refresh.measure_roughly(period),
            Some(Reading::IntervalStretched) => {
                self.longest_interval = Some(1);
                self.look_again();
            }
            Some(Reading::Forced(true)) => self.vsync = Vsync::Forced,
            Some(Reading::Forced(false)) if self.vsync == Vsync::Forced => {
                self.vsync = Vsync::Trusted
            }
            Some(Reading::Occupancy(time))
                if self.retry_below.is_some_and(|limit| time < limit) =>
            {
                self.retry_below = Some(time * RETRY_SHARE);
                self.look_again();
            }
            _ => {}
        }
        self.rule_out_gpu(frame, beat);
        let Some(overrun) = self.headroom.overrun() else { return };
        if self.vsync == Vsync::Forced {
            self.vsync = Vsync::Trusted;
        } else if gait.spacing() > Some(Refreshes::ONE) {
            self.longest_interval = Some(1);
            // Frames that are still on the grid clear the monitor of it.
            if !saw_refresh || !self.tracker.is_steady() {
                self.look_again();
            }
        } else if overrun.is_blocked || self.refresh.is_contradicted() {
            self.probe.begin_overrun();
            self.forget_monitor();
        } else {
            self.conclude(Verdict::Ignored(overrun.interval));
        }
    }

    /// With no timer, a steady GPU passes for a monitor. So a rate above the expected one is then
    /// believed only of a fixed grid.
    fn rule_out_gpu(&mut self, frame: &Handover, beat: Beat) {
        let expected =
            self.refresh.reported().map_or(frame.goal.assumed_period(), |rate| rate.span());
        let period = self.period().filter(|&period| period * (1.0 + ROUGHLY) < expected);
        let (Some(period), None, Vsync::Trusted) = (period, beat.gpu, self.vsync) else { return };
        let is_followed =
            frame.sent.gait.is_throttled() && matches!(frame.goal, Goal::Refreshes(_));
        if is_followed {
            self.scan.conclude();
        }
        match self.scan.kind() {
            Some(Kind::Variable) if is_followed || self.refresh.reported().is_some() => {
                self.refresh.forget_measurement();
                self.conclude(Verdict::Ignored(period));
                // Neither waits for that GPU nor their absence is a sign that the driver has relented.
                (self.wait_doubt, self.retry_below) = (Doubt::disarmed(), None);
            }
            None if is_followed => self.probe.question(),
            _ => {}
        }
    }

    fn read_probing(&mut self, frame: &Handover, beat: Beat, saw_refresh: bool) {
        let (reported, believed) = (self.refresh.reported().map(|rate| rate.span()), self.period());
        let known = reported.into_iter().chain(believed).reduce(Span::min);
        let prior = Prior {
            believed,
            shortest: known.unwrap_or(frame.goal.assumed_period()),
            has_grid: self.tracker.is_locked(),
            is_out_of_headroom: self.headroom.overrun().is_some(),
        };
        let Some((verdict, run)) = self.probe.ran(beat, saw_refresh, prior) else {
            return;
        };
        self.conclude(verdict);
        if prior.is_out_of_headroom {
            self.headroom.forgive();
        }
        // The burst's refreshes were tried against a wrong period, or none.
        if let (Verdict::Refreshes(_), Some(period)) = (verdict, self.period())
            && !believed.is_some_and(|it| it.is_near(period, ROUGHLY))
        {
            self.tracker.forget_monitor();
            self.scan.start_busy(frame.blocked.until, period);
            let mut at = frame.blocked.until.shifted(-run.total());
            let uses_waits = self.tracker.feed().is_none();
            for interval in run.intervals().filter(|_| uses_waits) {
                at = at.shifted(interval);
                self.refreshed(at, Gait::Probing, |_| false);
            }
        }
    }

    fn read_paced(
        &mut self,
        frame: &Handover,
        aimed: Option<Timestamp>,
        release: Release,
        fits: bool,
    ) {
        let (belief, now) = (self.belief(), frame.blocked.until);
        let can_fill_queue = self.period().is_some_and(|period| frame.bottleneck < period);
        let wanted = match belief {
            _ if !self.probe.may_sound() => None,
            _ if !can_fill_queue || self.vsync != Vsync::Trusted => None,
            _ if !self.scan.has_sign() => Some(Want::Anything),
            _ if self.scan.is_variable() => None,
            _ => (!self.scan.is_decided() || !self.refresh.is_close()).then_some(Want::More),
        };
        self.probe.paced(wanted);
        if self.probe.is_over() {
            self.scan.conclude();
        }
        if !self.is_punctual(frame.sent, aimed) {
            return;
        }
        let is_seen = release.at.is_some() && frame.blocked.in_swap;
        let has_gone_blind = self.tracker.note_sight(is_seen) && self.tracker.feed().is_none();
        let is_off_grid = release.waited && !fits && self.tracker.feed().is_none();
        let is_surprise = match belief {
            Belief::NotHolding | Belief::Variable => Some(release.waited),
            Belief::Fixed(Footing::Seen) if aimed.is_some() && self.tracker.feed().is_none() => {
                let is_near = |(at, aimed): (Timestamp, Timestamp)| {
                    Some(at.minus(aimed).abs() * 2.0) < self.period()
                };
                (self.tracker.sight() == Sight::Clear)
                    .then(|| !fits || !release.at.zip(aimed).is_some_and(is_near))
            }
            _ => Some(is_off_grid || release.landing.is_some_and(|it| it.is_late)),
        };
        let is_doubted =
            self.is_settled() && is_surprise.is_some_and(|it| self.wait_doubt.add(it, now));
        if is_doubted || has_gone_blind && self.vsync == Vsync::Trusted {
            self.look_again();
        }
    }

    /// Whether a paced frame was in good time. One that was not says more of the load than of the monitor.
    fn is_punctual(&self, frame: Sent, aimed: Option<Timestamp>) -> bool {
        let needed = self.period().map_or(PUNCTUAL, |period| PUNCTUAL.min(period / 2.0));
        aimed.is_none_or(|aimed| aimed.minus(frame.ready) >= self.latch.lead() + needed)
    }

    /// Whether there is a belief to be doubted.
    fn is_settled(&self) -> bool {
        self.probe.may_repeat() && (self.vsync != Vsync::Trusted || !self.tracker.is_learning())
    }
}
