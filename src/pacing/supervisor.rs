//! Checks what the system says against what frames do, and picks the way of pacing.
//!
//! The choice changes only at an event: new settings, a new report, the end of a probe, or the
//! first exact measurement after one. Noise between events therefore cannot make it flap.

use std::collections::VecDeque;
use std::mem::discriminant;

use super::choice::{Choice, Strategy, Vsync, choose, decisive_belief, fallback_rate};
use super::intervals::{Intervals, Sample};
use super::probe::{Probe, QUEUE_GAIN, Verdict};
use super::refresh::{Measured, Refresh, TOO_FAST};
use super::{Mode, Notice, Pacing, Settings, Throttle};
use crate::Rate;

/// Frames are judged in runs of about this long.
const RUN_NS: f64 = 200e6;
const SHORTEST_RUN: usize = 6;
/// Slow frames must last this long before a driver or a report is blamed, since a compositor's
/// bad spell looks the same.
const SLOW_PATIENCE_NS: f64 = 1.2e9;

#[derive(Clone, Debug)]
pub(super) struct Supervisor {
    pub settings: Settings,
    pub refresh: Refresh,
    pub choice: Choice,
    /// The driver holds frames to the refresh rate although vsync is off.
    pub forced: bool,
    throttle: Throttle,
    vsync: Vsync,
    probe: Option<Probe>,
    /// The probe was started because a swap interval above 1 gave the wrong rate.
    interval_in_doubt: bool,
    /// The refresh period that the choice rests on.
    expected_period_ns: f64,
    chose_on_exact_rate: bool,
    run: Intervals,
    previous_run_hz: Option<f64>,
    too_fast_ns: f64,
    too_slow_ns: f64,
    misreported_ns: f64,
    forced_runs: u32,
    /// How far frames have got ahead of the monitor with vsync off.
    gained_ns: f64,
    notices: Notices,
}

impl Supervisor {
    pub fn new(settings: Settings) -> Self {
        let refresh = Refresh::default();
        let mut supervisor = Self {
            settings,
            refresh,
            choice: choose(&settings, &refresh, Vsync::Probing),
            forced: false,
            throttle: Throttle::Swap,
            vsync: Vsync::Probing,
            probe: None,
            interval_in_doubt: false,
            expected_period_ns: 0.0,
            chose_on_exact_rate: false,
            run: Intervals::EMPTY,
            previous_run_hz: None,
            too_fast_ns: 0.0,
            too_slow_ns: 0.0,
            misreported_ns: 0.0,
            forced_runs: 0,
            gained_ns: 0.0,
            notices: Notices::new(),
        };
        supervisor.start_probe();
        supervisor
    }

    pub fn set_settings(&mut self, settings: Settings) {
        let mode_changed = settings.mode != self.settings.mode;
        self.settings = settings;
        if mode_changed || self.probe.is_some() { self.start_probe() } else { self.choose() }
    }

    pub fn set_throttle(&mut self, throttle: Throttle) {
        self.throttle = throttle;
        self.choose();
    }

    pub fn throttle(&self) -> Throttle {
        self.throttle
    }

    /// Returns whether the report is news.
    pub fn set_reported(&mut self, reported: Option<Rate>) -> bool {
        let reported = Refresh::plausible(reported);
        let changed = reported != self.refresh.reported;
        if changed {
            self.refresh = Refresh { reported, measured: None };
            self.start_probe();
        }
        changed
    }

    /// Probes again, unless the swap is pacing the frames and so is watched all the time.
    pub fn recheck(&mut self) {
        if !matches!(self.choice.strategy, Strategy::Swap(_)) {
            self.start_probe();
        }
    }

    pub fn swap_interval_failed(&mut self) {
        if self.choice.strategy.swap_interval() > 1 {
            self.vsync = Vsync::WorksSingly;
        } else {
            self.vsync = Vsync::Unavailable;
            self.notices.give(Notice::VsyncUnavailable);
        }
        self.probe = None;
        self.choose();
    }

    pub fn nudge_ns(&self) -> Option<f64> {
        self.probe.as_ref().and_then(Probe::nudge_ns)
    }

    pub fn take_notice(&mut self) -> Option<Notice> {
        self.notices.unread.pop_front()
    }

    /// Takes one frame, and the rate of the refresh grid if that is known exactly.
    pub fn observe(&mut self, sample: Sample, exact_hz: Option<f64>) {
        if let Some(probe) = &mut self.probe {
            if let Some(verdict) = probe.add(sample) {
                self.conclude(verdict);
            }
            return;
        }
        if let Some(hz) = exact_hz {
            self.refresh.measured = Some(Measured::Exact(hz));
            if !self.chose_on_exact_rate {
                self.chose_on_exact_rate = true;
                self.choose();
            }
        }
        self.run.push(sample);
        if self.run.is_full() || self.run.total_ns() >= RUN_NS && self.run.len() >= SHORTEST_RUN {
            let run = std::mem::replace(&mut self.run, Intervals::EMPTY);
            match self.choice.strategy {
                Strategy::Swap(interval) => self.watch_vsync(&run, interval.get(), exact_hz),
                Strategy::Uncapped | Strategy::Deadlines(_) => self.watch_for_forcing(&run),
                Strategy::Held { .. } => {}
            }
            self.tell_if_misreported(&run);
        }
    }

    fn start_probe(&mut self) {
        self.vsync = Vsync::Probing;
        self.interval_in_doubt = false;
        self.chose_on_exact_rate = false;
        self.probe = matches!(self.settings.mode, Mode::Auto | Mode::Vsync).then(|| {
            let believed = self.believed_period_ns();
            let reported = self.refresh.reported.map(Rate::period_ns);
            let shortest = believed.into_iter().chain(reported).reduce(f64::min);
            Probe::new(believed, shortest.unwrap_or(self.assumed_period_ns()))
        });
        self.choose();
    }

    fn conclude(&mut self, verdict: Verdict) {
        self.probe = None;
        self.vsync = Vsync::Works;
        match verdict {
            Verdict::AsBelieved if self.interval_in_doubt => self.vsync = Vsync::WorksSingly,
            Verdict::AsBelieved => {}
            Verdict::Refreshes { hz } => self.refresh.measured = Some(Measured::Rough(hz)),
            Verdict::Ignored { fps } => {
                self.vsync = Vsync::Ignored;
                let fallback = fallback_rate(&self.settings, &self.refresh);
                self.notices.give(Notice::VsyncIgnored { observed_fps: fps, fallback });
            }
        }
        self.choose();
    }

    fn choose(&mut self) {
        let vsync = match (self.vsync, self.throttle) {
            (Vsync::Works, Throttle::FrameCallback) => Vsync::WorksSingly,
            (vsync, _) => vsync,
        };
        let choice = choose(&self.settings, &self.refresh, vsync);
        if choice != self.choice {
            self.choice = choice;
            self.run = Intervals::EMPTY;
            (self.too_fast_ns, self.too_slow_ns) = (0.0, 0.0);
            (self.forced, self.forced_runs) = (false, 0);
            self.previous_run_hz = None;
        }
        let basis = match (self.settings.mode, choice.pacing) {
            (Mode::Vsync, Pacing::Vsync) => self.refresh.as_reported().or(self.refresh.believed()),
            _ => decisive_belief(self.settings.target, &self.refresh),
        };
        self.expected_period_ns = basis.map_or(self.assumed_period_ns(), |basis| 1e9 / basis.hz);
    }

    fn believed_period_ns(&self) -> Option<f64> {
        self.refresh.believed().map(|belief| 1e9 / belief.hz)
    }

    /// What "too fast" is measured from while nothing is known about the monitor.
    fn assumed_period_ns(&self) -> f64 {
        let rate =
            if self.settings.mode == Mode::Auto { self.settings.target } else { Rate::HZ_60 };
        rate.period_ns()
    }

    fn watch_vsync(&mut self, run: &Intervals, interval: u32, exact_hz: Option<f64>) {
        let frame_ns = self.expected_period_ns * f64::from(interval);
        let too_fast = run.is_faster_than(frame_ns);
        // A variable-refresh monitor stretches the refreshes that a long interval waits through.
        let too_slow = interval > 1
            && run.typical_ns() > frame_ns * 1.2
            && run.mean_work_ns() < frame_ns / 2.0;
        self.too_fast_ns = if too_fast { self.too_fast_ns + run.total_ns() } else { 0.0 };
        self.too_slow_ns = if too_slow { self.too_slow_ns + run.total_ns() } else { 0.0 };

        if self.too_fast_ns >= RUN_NS || self.too_slow_ns >= SLOW_PATIENCE_NS {
            let too_fast_ns = self.too_fast_ns;
            self.start_probe();
            self.interval_in_doubt = interval > 1;
            if let Some(probe) = &mut self.probe {
                probe.backdate(too_fast_ns);
            }
        } else if interval == 1 && exact_hz.is_none() && !too_fast {
            self.measure_roughly(run);
        }
    }

    /// For a compositor that throttles frames but keeps no exact grid.
    fn measure_roughly(&mut self, run: &Intervals) {
        let agree = |a: f64, b: f64| a.max(b) <= a.min(b) * TOO_FAST;
        let current = run.refresh_hz(self.believed_period_ns());
        let previous = std::mem::replace(&mut self.previous_run_hz, current);
        let Some((hz, previous)) = current.zip(previous).filter(|&(a, b)| agree(a, b)) else {
            return;
        };
        let hz = match self.refresh.measured {
            Some(Measured::Exact(known)) if agree(known, hz) => return,
            Some(Measured::Rough(known)) if agree(known, hz) => known + (hz - known) / 8.0,
            _ => hz.midpoint(previous),
        };
        self.refresh.measured = Some(Measured::Rough(hz));
    }

    fn watch_for_forcing(&mut self, run: &Intervals) {
        let (Some(refresh_hz), Throttle::Swap) = (self.refresh.best_hz(), self.throttle) else {
            return;
        };
        let refresh_ns = 1e9 / refresh_hz;
        let own_ns = self.choice.strategy.rate().map_or(0.0, Rate::period_ns);
        let waits = run.mean_blocked_ns() > refresh_ns / 4.0 && run.is_blocked();
        let held_back = run.keeps_to(refresh_ns) && run.typical_ns() > own_ns * 1.01;
        // Under a slower limiter the mean rate holds, but intervals come in whole refreshes.
        let quantised = (run.mean_ns() / own_ns - 1.0).abs() < 0.1
            && run.all_ns().iter().all(|&ns| {
                let off_grid = (ns - (ns / refresh_ns).round() * refresh_ns).abs();
                off_grid < refresh_ns / 4.0 && 2.0 * off_grid < (ns - own_ns).abs()
            });

        self.forced_runs = if waits && (held_back || quantised) { self.forced_runs + 1 } else { 0 };
        if self.forced_runs >= 3 {
            self.forced = held_back;
            self.notices.give(Notice::VsyncForced { refresh_hz });
        }
        let gain_ns = run.len() as f64 * refresh_ns - run.total_ns();
        self.gained_ns =
            if run.is_faster_than(refresh_ns) { self.gained_ns + gain_ns } else { 0.0 };
        if self.gained_ns > QUEUE_GAIN * refresh_ns {
            self.forced = false;
        }
    }

    fn tell_if_misreported(&mut self, run: &Intervals) {
        let misreported = self.refresh.is_misreported();
        self.misreported_ns = if misreported { self.misreported_ns + run.total_ns() } else { 0.0 };
        if let (Some(reported), Some(measured)) = (self.refresh.reported, self.refresh.measured)
            && self.misreported_ns >= SLOW_PATIENCE_NS
        {
            self.notices.give(Notice::RefreshMisreported { reported, measured_hz: measured.hz() });
        }
    }
}

#[derive(Clone, Debug)]
struct Notices {
    given: Vec<Notice>,
    unread: VecDeque<Notice>,
}

impl Notices {
    fn new() -> Self {
        Self { given: Vec::with_capacity(4), unread: VecDeque::with_capacity(4) }
    }

    fn give(&mut self, notice: Notice) {
        if self.given.iter().all(|given| discriminant(given) != discriminant(&notice)) {
            self.given.push(notice);
            self.unread.push_back(notice);
        }
    }
}
