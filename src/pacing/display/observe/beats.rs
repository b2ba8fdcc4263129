//! The pace that frames keep: whether vsync holds them, and to what rate.

use super::waits::Release;
use crate::pacing::display::doubt::Doubt;
use crate::pacing::display::headroom::{Headroom, Overrun};
use crate::pacing::display::refresh::{ROUGHLY, RateRange};
use crate::pacing::display::run::Beat;
use crate::pacing::display::scan::Kind;
use crate::pacing::display::trial::{Prior, Verdict};
use crate::pacing::display::watch::Reading;
use crate::pacing::display::{Display, RETRY_SHARE, Vsync};
use crate::pacing::handover::{Gait, Goal, Handover};
use crate::span::{Refreshes, Span};

impl Display {
    pub(super) fn count_headroom(&mut self, frame: &Handover, beat: Beat, release: Release) {
        let gait = frame.sent.gait;
        let Some(spacing) = gait.spacing().filter(|_| gait.is_throttled()) else {
            self.headroom = Headroom::default();
            return;
        };
        let shortest =
            self.refresh.range().map_or(frame.goal.assumed_period(), RateRange::shortest_period);
        // What counts is the time that an overdrawn frame would have taken.
        let interval = if frame.is_overdrawn { beat.cpu + beat.wait } else { beat.interval };
        self.headroom.add(interval, beat.wait, shortest * spacing);
        if release.fits {
            self.headroom.queue_was_full();
        }
    }

    pub(super) fn read_beat(&mut self, frame: &Handover, beat: Beat, release: Release) {
        let gait = frame.sent.gait;
        if gait == Gait::Probing {
            return self.read_probing(frame, beat, release.at.is_some());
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
        if let Some(overrun) = self.headroom.overrun() {
            self.explain(overrun, gait, release);
        }
    }

    /// Takes frames that have got further ahead than a queue explains.
    fn explain(&mut self, overrun: Overrun, gait: Gait, release: Release) {
        if self.vsync == Vsync::Forced {
            self.vsync = Vsync::Trusted;
        } else if gait.spacing() > Some(Refreshes::ONE) {
            self.longest_interval = Some(1);
            // Frames that are still on the grid clear the monitor of it.
            if !release.fits || !self.tracker.is_steady() {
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
                // Neither waits for that GPU nor their absence is a sign that the driver has
                // relented.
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
            overruled: self.refresh.overruled_report(),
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
}
