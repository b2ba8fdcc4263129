//! What is the monitor doing? One [`Belief`], from every kind of observation.
//!
//! | Part | Tells |
//! |---|---|
//! | `refresh`, `search` | The rate, from the report and from measurement |
//! | `tracker`, `fit`, `grid` | When the refreshes are |
//! | `scan` | Whether they are fixed or variable |
//! | `latch` | How early a frame has to be for one |
//! | `probe`, `trial`, `allowance` | Whether vsync holds frames, by letting a few run ahead |
//! | `headroom`, `doubt`, `watch`, `forcing` | That the belief no longer fits what frames do |
//!
//! A probe starts from nothing but the rate, so what it finds does not depend on the past. An event
//! or a contradiction starts one, and nothing else does.

mod allowance;
mod belief;
mod doubt;
mod fit;
mod forcing;
mod grid;
mod headroom;
mod latch;
mod observe;
mod probe;
mod refresh;
mod run;
mod scan;
mod search;
mod tracker;
mod trial;
mod watch;

pub(super) use belief::{Belief, Evidence, Footing, Geometry};
pub(super) use fit::Fit;
pub(super) use grid::Grid;
#[cfg(test)]
pub(super) use grid::every_10_ms;
pub(super) use refresh::RateRange;

use super::TimingSource;
use super::handover::Goal;
use crate::span::Span;
use crate::{Rate, Timestamp};
use doubt::Doubt;
use headroom::Headroom;
use latch::Latch;
use probe::{Probe, Swap};
use refresh::Refresh;
use scan::{Kind, Scan};
use search::Search;
use tracker::{Feed, Sight, Tracker};
use trial::Verdict;
use watch::Watch;

/// A frame is drawn for a refresh of a grid that it does not aim at only while the grid is this
/// new.
const FRESH: Span = Span::from_millis(500.0);
/// Frames that were too slow for a probe get another once they take this share of the time.
const RETRY_SHARE: f64 = 0.5;
/// Frames quicker than this would have shown any monitor.
const NEVER_BUSY: Span = Span::from_millis(4.0);

/// What the driver does with vsync.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Vsync {
    Trusted,
    /// With it on, frames came this far apart.
    Ignored(Span),
    Forced,
}

/// Something about the monitor that its owner would want to know.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Oddity {
    Ignored { fps: f64 },
    Forced { refresh_hz: f64 },
    Misreported { reported: Rate, measured_hz: f64 },
}

#[derive(Clone, Debug)]
pub(super) struct Display {
    refresh: Refresh,
    search: Search,
    tracker: Tracker,
    scan: Scan,
    latch: Latch,
    probe: Probe,
    vsync: Vsync,
    /// The longest swap interval that may work, once one has failed.
    longest_interval: Option<u32>,
    /// The frame time under which a probe would see more than the last one did.
    retry_below: Option<Span>,
    headroom: Headroom,
    watch: Watch,
    wait_doubt: Doubt,
    feedback_doubt: Doubt,
    /// A frame has been shown without a delay. Under a compositor none is, vsync or not.
    shows_at_once: bool,
    /// When the previous frame's wait for the platform ended.
    released: Option<Timestamp>,
    /// Its CPU and GPU work.
    work: [Span; 2],
}

impl Display {
    pub fn new() -> Self {
        Self {
            refresh: Refresh::default(),
            search: Search::default(),
            tracker: Tracker::default(),
            scan: Scan::default(),
            latch: Latch::default(),
            probe: Probe::new(),
            vsync: Vsync::Trusted,
            longest_interval: None,
            retry_below: None,
            headroom: Headroom::default(),
            watch: Watch::default(),
            wait_doubt: Doubt::default(),
            feedback_doubt: Doubt::default(),
            shows_at_once: false,
            released: None,
            work: [Span::ZERO; 2],
        }
    }

    /// Takes the system's report, and returns whether it is news. Another rate is another monitor.
    pub fn report(&mut self, reported: Option<Rate>) -> bool {
        let is_news = self.refresh.report(reported);
        if is_news {
            self.forget_monitor();
            self.start_over();
        }
        is_news
    }

    /// Takes an event after which anything may be different.
    pub fn start_over(&mut self) {
        (self.longest_interval, self.retry_below) = (None, None);
        (self.wait_doubt, self.feedback_doubt) = Default::default();
        self.probe.request();
        self.begin_probe_if_due();
    }

    /// The same, unless a change would show by itself: in frames with `vsync` on that are
    /// `throttled`, or seen to land.
    pub fn recheck(&mut self, throttled: bool, vsync: bool) {
        let is_seen =
            self.tracker.sight() == Sight::Clear && matches!(self.belief(), Belief::Fixed(_));
        if !(vsync && (throttled || is_seen || self.probe.is_judging())) {
            self.start_over();
        }
    }

    pub fn interval_failed(&mut self, interval: u32) {
        self.longest_interval = Some(u32::from(interval > 1));
    }

    /// Makes the next frame the first of a run, which has no interval.
    pub fn break_off(&mut self) {
        self.released = None;
        self.headroom = Headroom::default();
    }

    /// Takes that the clock is another, so that no moment from before means anything.
    pub fn forget_time(&mut self) {
        (self.tracker, self.search, self.scan) = Default::default();
        self.break_off();
        self.start_over();
    }

    pub fn evidence(&self) -> Evidence {
        Evidence {
            belief: self.belief(),
            wants_probe: self.probe.is_running(),
            reported: self.refresh.reported(),
            range: self.refresh.range(),
            longest_interval: self.longest_interval.unwrap_or(u32::MAX),
        }
    }

    pub fn period(&self) -> Option<Span> {
        self.refresh.period()
    }

    pub fn reported(&self) -> Option<Rate> {
        self.refresh.reported()
    }

    pub fn measured_hz(&self) -> Option<f64> {
        self.refresh.measured_hz()
    }

    pub fn timing_source(&self) -> TimingSource {
        match self.tracker.feed() {
            Some(Feed::Feedback(source)) => source,
            Some(Feed::Ticks) | None => TimingSource::Estimated,
        }
    }

    /// `None` where frames with vsync on do not land on refreshes of a known period.
    pub fn geometry(&self) -> Option<Geometry> {
        let period = self.period().filter(|_| !matches!(self.vsync, Vsync::Ignored(_)))?;
        let (grid, is_fitted) = (self.tracker.grid(period), self.tracker.is_locked());
        Some(Geometry { grid, is_fitted, latch: self.latch.lead() })
    }

    /// Whether the grid's phase can be relied on `now`. A variable monitor loses it at any pause.
    pub fn is_phase_fresh(&self, now: Timestamp) -> bool {
        let limit = match self.scan.kind() {
            Some(Kind::Variable) => self.period().unwrap_or_default() * 1.5,
            _ => FRESH,
        };
        self.tracker.confirmed_at().is_some_and(|at| now.minus(at) <= limit)
    }

    /// Whether frames have got so far ahead that the next has to wait its full time.
    pub fn is_overdrawn(&self) -> bool {
        self.probe.is_overdrawn()
    }

    /// When a probe wants the frame swapped whose CPU work ends `now`.
    pub fn probe_deadline(&self, now: Timestamp, gpu: Span, goal: Goal) -> Option<Timestamp> {
        let wake = |delay: Span, period| {
            self.scan.out_of_step(now.shifted(gpu + delay), period).shifted(-gpu)
        };
        match (self.probe.next_swap()?, self.period()) {
            (Swap::Delayed(nudge), _) => Some(now.shifted(nudge)),
            // At the monitor's own rate it does not matter whether that can vary.
            (Swap::First, Some(period)) if goal.frame_period(Some(period)) > period * 1.02 => {
                Some(wake(Span::ZERO, period)).filter(|at| at.minus(now) <= period * 2.0)
            }
            // Feedback comes late, so the frames still queued are not known.
            (Swap::OutOfStep, Some(period)) if self.timing_source() != TimingSource::Estimated => {
                Some(wake(period * scan::DEEPEST_QUEUE, period))
            }
            (Swap::OutOfStep, Some(period)) => Some(wake(Span::ZERO, period)),
            _ => None,
        }
    }

    /// What is odd about the monitor as of `now`. The same thing may be returned in every frame.
    pub fn oddities(&mut self, now: Timestamp) -> [Option<Oddity>; 2] {
        let vsync = match self.vsync {
            Vsync::Trusted => None,
            Vsync::Ignored(interval) => {
                Some(Oddity::Ignored { fps: interval.max(Span::from_nanos(1.0)).hz() })
            }
            Vsync::Forced => self.period().map(|period| Oddity::Forced { refresh_hz: period.hz() }),
        };
        // A variable monitor is meant to run below its report.
        let is_variable = self.scan.kind() == Some(Kind::Variable);
        let misreport =
            self.refresh.misreport(now).filter(|&(it, hz)| !is_variable || hz > it.hz());
        [
            vsync,
            misreport.map(|(reported, measured_hz)| Oddity::Misreported { reported, measured_hz }),
        ]
    }

    pub fn belief(&self) -> Belief {
        let footing = match (self.tracker.is_rigid(), self.tracker.sight()) {
            (true, Sight::Blind) => Some(Footing::Remembered),
            (true, _) => Some(Footing::Seen),
            // Refreshes that are seen and make no grid speak against the believed period.
            (false, Sight::Clear) => None,
            (false, _) => Some(Footing::Assumed),
        };
        // A fit can outlive the rate that it was made for, and is no grid without one.
        let footing = self.period().and(footing);
        match (self.vsync, self.scan.kind(), footing) {
            (Vsync::Ignored(_), ..) => Belief::NotHolding,
            (Vsync::Forced, ..) => Belief::Forcing,
            (_, Some(Kind::Variable), _) => Belief::Variable,
            (_, Some(Kind::Fixed), Some(footing)) => Belief::Fixed(footing),
            (_, None, Some(footing @ (Footing::Seen | Footing::Remembered))) => {
                Belief::Regular(footing)
            }
            _ => Belief::Unknown,
        }
    }

    fn look_again(&mut self) {
        self.probe.request_again();
        self.begin_probe_if_due();
    }

    fn begin_probe_if_due(&mut self) {
        if self.probe.begin_if_due() {
            self.forget_monitor();
        }
    }

    fn forget_monitor(&mut self) {
        self.tracker.forget_monitor();
        self.scan.forget_votes();
        (self.latch, self.vsync) = (Latch::default(), Vsync::Trusted);
    }

    /// Takes the end of a burst.
    fn conclude(&mut self, verdict: Verdict) {
        let before = self.period();
        let mut busy = None;
        match verdict {
            Verdict::AsBelieved => {}
            Verdict::Refreshes(period) => self.refresh.measure_roughly(period),
            Verdict::Busy(interval) => {
                if before.is_some_and(|period| interval * (1.0 + refresh::ROUGHLY) < period) {
                    self.refresh.forget_measurement();
                }
                busy = Some(interval);
            }
            Verdict::Ignored(interval) => {
                (self.vsync, busy) = (Vsync::Ignored(interval), Some(interval))
            }
        }
        let retry_below = busy.filter(|&it| it > NEVER_BUSY).map(|it| it * RETRY_SHARE);
        self.retry_below = retry_below.map(|new| self.retry_below.map_or(new, |old| old.min(new)));

        let is_same = match (before, self.period()) {
            (Some(before), Some(now)) => before.is_near(now, refresh::ROUGHLY),
            (before, now) => before == now,
        };
        if !is_same || matches!(verdict, Verdict::Ignored(_)) {
            // That explains whatever an interval was blamed for.
            self.longest_interval = None;
        }
        if !is_same {
            (self.latch, self.wait_doubt, self.feedback_doubt) = Default::default();
        }
    }
}
