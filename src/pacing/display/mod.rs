//! What is the monitor doing? It has a grid of refreshes that we have seen, or none that we know of.
//!
//! | Part | Job |
//! |---|---|
//! | `observe`, `source` | Turns feedback and the ends of waits into sightings |
//! | `ticks` | Takes the phase from refresh times that the system gives |
//! | `search`, `sightings` | With no grid: looks for one |
//! | `check`, `grid` | With a grid: tests it, follows it and notices when it is lost |
//! | `allowance` | Keeps both to a few extra frames |
//! | `vsync`, `refresh` | Whether vsync holds frames, and at what rate |
//! | `screen`, `latch` | When a frame is shown, given all that |

mod allowance;
mod check;
mod grid;
mod latch;
mod observe;
mod refresh;
mod screen;
mod search;
mod sightings;
mod source;
mod ticks;
mod vsync;

pub(super) use grid::Grid;
pub(super) use screen::{DEEPEST_QUEUE, Screen};
pub(super) use sightings::{GAP_ERROR, usual_gap};
pub(super) use vsync::Vsync;

use super::tally::Tally;
use super::verbose::tell;
use super::{Notice, TimingSource};
use crate::span::Span;
use crate::{Rate, Timestamp};
use allowance::Allowance;
use check::Found;
use latch::Latch;
use refresh::Refresh;
use sightings::Sightings;
use source::{Silence, Source};
use ticks::Ticks;
use vsync::Room;

/// A call that returns sooner has not waited for anything.
const SHORTEST_WAIT: Span = Span::from_millis(0.3);

/// Why a probe is wanted, in words for the log.
pub(super) type Cause = &'static str;

/// A few frames that run ahead of their deadlines, so that the queue fills and they meet a refresh.
#[derive(Clone, Copy, Debug)]
enum Probe {
    /// For a grid. `outran` is the interval of frames that were too fast for the believed rate.
    Search { outran: Option<Span> },
    /// Of the grid's phase, after a frame that was held to test it or for some other cause.
    Check { is_test: bool },
}

/// What finding out about the monitor asks of the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Request {
    /// To run, for a search or a test.
    Run,
    /// To be held for at least this step, for a test or until a search has its feedback.
    Hold(Span),
    /// To run, for a routine check that is not worth a change of status.
    RunQuietly,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Display {
    // What is believed.
    refresh: Refresh,
    found: Option<Found>,
    /// The screen has been seen to follow our frames, and no grid has proved otherwise.
    pub is_variable: bool,
    pub vsync: Vsync,
    /// A swap interval above 1 has been seen not to hold frames that long.
    pub caps_interval: bool,
    latch: Latch,
    /// How long a swap can take without waiting for the monitor.
    wait_threshold: Span,

    // What has been seen.
    source: Source,
    silence: Silence,
    sightings: Sightings,
    ticks: Ticks,
    /// Which frames gave a sighting. With a grid, which have given one that fits it.
    sighted: Tally,
    /// In the driver's queue: if a frame leaves it at each refresh, and at each swap interval.
    room: [Room; 2],
    /// When the latest frame ended.
    now: Timestamp,
    /// The monitor paced that frame at each refresh, so frames are a search already.
    is_vsync_paced: bool,

    // Probes.
    probe: Option<Probe>,
    probe_frames: u32,
    /// When the latest one began or ended.
    probed_at: Timestamp,
    /// How long after that a search has to wait, unless an event asks for it.
    patience: Span,
    /// Why a search is wanted, until it can begin.
    wanted: Option<Cause>,
    /// How long frames took when a search last found nothing.
    work_at_failed_search: Span,
    allowance: Allowance,
}

impl Display {
    pub fn new() -> Self {
        Self { probe: Some(Probe::Search { outran: None }), ..Self::default() }
    }

    /// Takes the system's report, and returns whether it has changed. Another rate is another monitor.
    pub fn report(&mut self, reported: Option<Rate>, is_hint: bool) -> bool {
        let before = (self.refresh.reported, std::mem::replace(&mut self.refresh.is_hint, is_hint));
        if self.refresh.report(reported) {
            match self.refresh.reported {
                Some(rate) => tell!(info, self.now, "the system reports {rate}"),
                None => tell!(info, self.now, "the system reports no refresh rate"),
            }
            (self.is_variable, self.room) = Default::default();
            self.ticks.start_over(self.now);
            self.start_over("the reported rate changed");
        }
        before != (self.refresh.reported, is_hint)
    }

    pub fn reported(&self) -> Option<Rate> {
        self.refresh.standing_report()
    }

    /// The report, unless it is only a hint.
    pub fn firm_report(&self) -> Option<Rate> {
        self.refresh.reported.filter(|_| !self.refresh.is_hint)
    }

    pub fn measured_hz(&self) -> Option<f64> {
        self.refresh.measured.map(Span::hz)
    }

    /// The period to decide by, which seldom changes.
    pub fn believed_period(&self) -> Option<Span> {
        self.refresh.believed
    }

    /// The same as closely as the grid gives it, unless that is still to prove another rate.
    pub fn closest_period(&self) -> Option<Span> {
        let believed = self.refresh.believed?;
        self.period().filter(|period| period.is_near(believed, 0.05)).or(Some(believed))
    }

    /// The period that frames are expected to meet.
    pub fn period(&self) -> Option<Span> {
        self.found.map(|it| it.grid.period).or(self.refresh.believed)
    }

    pub fn set_display_link(&mut self, is_there: bool) {
        self.ticks.set_display_link(is_there);
    }

    pub fn is_linked(&self) -> bool {
        self.ticks.is_linked()
    }

    pub fn timing_source(&self) -> TimingSource {
        self.source.timing()
    }

    pub fn screen(&self) -> Screen {
        // A monitor that was variable is taken to be so still, while a grid is being tested.
        let grid = self.found.filter(|_| !self.is_variable).map(|it| it.grid);
        let (latch, wait_threshold) =
            grid.map(|_| (self.latch.length, self.wait_threshold)).unwrap_or_default();
        Screen {
            period: self.period(),
            grid,
            latch,
            wait_threshold: wait_threshold.max(SHORTEST_WAIT),
            is_linked: self.is_linked(),
        }
    }

    /// `needs_fixed` says that frames are to skip refreshes, for which a grid has to be tested.
    pub fn request(&self, needs_fixed: bool) -> Option<Request> {
        match self.probe {
            _ if self.is_linked() => None,
            Some(Probe::Search { .. }) if !self.allowance.covers_search() => {
                Some(Request::Hold(Span::ZERO))
            }
            Some(Probe::Search { .. } | Probe::Check { is_test: true }) => Some(Request::Run),
            Some(Probe::Check { is_test: false }) => Some(Request::RunQuietly),
            None => {
                let period = self.found.filter(|it| !it.is_tested())?.grid.period;
                (needs_fixed || !self.refresh.is_plausible(period))
                    .then_some(Request::Hold(period * 2.0))
            }
        }
    }

    /// The grid that is being tested, and how long before its refresh the next frame is to be ready.
    pub fn test(&self) -> Option<(Grid, Span)> {
        self.found.and_then(|found| Some((found.grid, found.test_lead()?)))
    }

    /// Whether frames have got so far ahead that the next has to wait its full time.
    pub fn is_allowance_spent(&self) -> bool {
        self.allowance.is_spent()
    }

    /// That the reported rate is wrong, if it has been for a while.
    pub fn misreport(&mut self) -> Option<Notice> {
        let (reported, measured_hz) = self.refresh.misreport(self.now)?;
        Some(Notice::RefreshMisreported { reported, measured_hz })
    }

    fn set_probe(&mut self, probe: Option<Probe>) {
        (self.probe, self.probe_frames, self.probed_at) = (probe, 0, self.now);
    }

    fn believe_vsync(&mut self, vsync: Vsync) {
        match (std::mem::replace(&mut self.vsync, vsync), vsync) {
            (before, _) if before == vsync => {}
            (_, Vsync::Trusted) => tell!(info, self.now, "vsync does as it is asked"),
            (_, Vsync::Ignored(gap)) => {
                tell!(info, self.now, "vsync is ignored: frames came {gap} apart")
            }
            (_, Vsync::Forced) => {
                tell!(info, self.now, "vsync is forced: it is off, and frames wait")
            }
        }
    }

    fn believe_period(&mut self, period: Span, error: Span) {
        let before = self.refresh.believed;
        self.refresh.measure(period, error);
        if self.refresh.believed != before {
            tell!(info, self.now, "the refresh rate is measured as {:.3} Hz", period.hz());
        }
    }
}
