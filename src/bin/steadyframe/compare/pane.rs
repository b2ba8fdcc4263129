//! One loop on the simulator, and what its monitor scans out.

use std::collections::VecDeque;
use std::time::Duration;

use steadyframe::sim::{Driver, Model, Score, SimFrame, Simulation};
use steadyframe::{Mode, Motion, Rate, Settings, Timestamp};

/// The pacer learns the monitor before anything is shown, and figures are there from the start.
const SETTLING: Duration = Duration::from_secs(2);
const SCORING: Duration = Duration::from_secs(2);
/// Refreshes that are remembered, for the timeline.
pub const HISTORY: u32 = 6;
/// A variable monitor's fastest rate over its slowest, as in the common 48 to 144 Hz.
const VARIABLE_RANGE: f64 = 3.0;
/// Just enough to get off a scan's edge, which is rounded to a nanosecond.
const INSTANT: Duration = Duration::from_nanos(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loop {
    Vsync,
    Limiter,
    Uncapped,
    /// What most games do for 60 fps: a timer, vsync on, and the raw delta.
    PlainCap,
    Auto,
    /// The plain cap on a variable-refresh monitor.
    Variable,
}

impl Loop {
    pub const ALL: [Self; 6] =
        [Self::Vsync, Self::Limiter, Self::Uncapped, Self::PlainCap, Self::Auto, Self::Variable];

    pub fn name(self) -> &'static str {
        match self {
            Self::PlainCap => "cap + vsync",
            Self::Variable => "variable refresh",
            _ => self.mode().name(),
        }
    }

    fn mode(self) -> Mode {
        match self {
            Self::Vsync => Mode::Vsync,
            Self::Limiter | Self::PlainCap | Self::Variable => Mode::Limiter,
            Self::Uncapped => Mode::Uncapped,
            Self::Auto => Mode::Auto,
        }
    }
}

pub struct Pane {
    pub kind: Loop,
    pub model: Model,
    /// The moment on show.
    pub now: Timestamp,
    /// From the start of the history to just beyond `now`.
    pub frames: VecDeque<Drawn>,
    simulation: Simulation,
    score: Score,
    /// The usual lead of display time over animation time. The eye does not see a constant one.
    lead_ns: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    pub frame: SimFrame,
    pub work: Duration,
}

/// Rows of one scan that show the same frame.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// Its first row, from 0 to 1. It lasts until the next band's.
    pub top: f64,
    /// The moment that its frame was drawn for, and the one at which that first reached the screen.
    pub drawn_for_s: f64,
    pub shown_s: f64,
}

pub struct Figures {
    pub fps: f64,
    pub error_ms: f64,
    pub tears_per_s: f64,
    pub latency_ms: f64,
}

impl Pane {
    pub fn new(kind: Loop, target: Rate, mut model: Model) -> Self {
        let mut settings = Settings::new(kind.mode(), target);
        if matches!(kind, Loop::PlainCap | Loop::Variable) {
            // The limiter switches vsync off, so here the driver keeps it on.
            (settings.motion, model.driver) = (Motion::RawDelta, Driver::Forces);
        }
        if kind == Loop::Variable {
            model.variable_down_to = Rate::from_hz(model.refresh.hz() / VARIABLE_RANGE).ok();
        }
        let mut simulation = Simulation::new(settings, model);
        simulation.run(SETTLING);
        let (now, (frames, score)) = (Timestamp::ZERO + SETTLING + SCORING, Default::default());
        let mut pane = Self { kind, model, now, frames, simulation, score, lead_ns: 0.0 };
        pane.run_ahead();
        let lead_ns = |drawn: &Drawn| {
            drawn.frame.shown.at.ns_since(Timestamp::ZERO + drawn.frame.time.animation())
        };
        pane.lead_ns = pane.frames.iter().map(lead_ns).sum::<f64>() / pane.frames.len() as f64;
        pane
    }

    pub fn play(&mut self, span: Duration) {
        self.now = self.now + span;
        self.run_ahead();
        let oldest = self.now - self.period() * (HISTORY + 1);
        while self.frames.get(1).is_some_and(|next| next.frame.shown.at < oldest) {
            self.frames.pop_front();
        }
    }

    /// The time that one scan takes.
    pub fn period(&self) -> Duration {
        self.model.refresh.period()
    }

    pub fn has_vsync(&self) -> bool {
        self.model.driver == Driver::Forces || self.simulation.schedule().swap_interval() > 0
    }

    /// When each scan began, from the latest back through the history.
    pub fn scans(&self) -> impl Iterator<Item = Timestamp> {
        let scans =
            std::iter::successors(self.scan_at(self.now), |&scan| self.scan_at(scan - INSTANT));
        scans.take(HISTORY as usize + 1)
    }

    /// Until the beam has just finished the next picture.
    pub fn until_next_picture(&self) -> Duration {
        let scan = self.scan_at(self.now + 2 * INSTANT).unwrap_or(self.now);
        (scan + self.period() - INSTANT).since(self.now)
    }

    /// The row that the scan which began then has reached. It is over 1 while a monitor waits.
    pub fn row_at(&self, scan: Timestamp, at: Timestamp) -> f64 {
        at.since(scan).div_duration_f64(self.period())
    }

    /// What the scan that began then holds, from the top down.
    pub fn bands(&self, scan: Timestamp) -> impl Iterator<Item = Band> {
        let frames = self.frames.iter().map(|drawn| drawn.frame);
        let at_top = frames.clone().rfind(|it| it.shown.at <= scan);
        let tears = frames.filter(move |it| {
            it.shown.tear.is_some() && scan < it.shown.at && it.shown.at < scan + self.period()
        });
        at_top.into_iter().chain(tears).map(move |frame| Band {
            top: self.row_at(scan, frame.shown.at),
            drawn_for_s: frame.time.animation().as_secs_f64() + self.lead_ns / 1e9,
            shown_s: frame.shown.at.since(Timestamp::ZERO).as_secs_f64(),
        })
    }

    pub fn figures(&self) -> Figures {
        let score = &self.score;
        Figures {
            fps: score.fps(),
            error_ms: score.mean_animation_error().as_secs_f64() * 1e3,
            tears_per_s: score.tears() as f64 / (score.frames() - 1).max(1) as f64 * score.fps(),
            latency_ms: score.mean_latency().as_secs_f64() * 1e3,
        }
    }

    fn scan_at(&self, at: Timestamp) -> Option<Timestamp> {
        let Some(slowest) = self.model.variable_down_to else {
            return Some(self.simulation.machine().refresh_at_or_before(at));
        };
        // Each frame starts a scan, and so does a wait as long as the monitor can bear.
        let shown = self.frames.iter().map(|it| it.frame.shown.at).rfind(|&shown| shown <= at)?;
        Some(shown + slowest.period() * at.since(shown).div_duration_f64(slowest.period()) as u32)
    }

    fn run_ahead(&mut self) {
        while self.frames.back().is_none_or(|drawn| drawn.frame.start <= self.now) {
            let frame = self.simulation.frame();
            let record = self.simulation.schedule().recent_frames().next_back();
            let work = record.map_or(Duration::ZERO, |record| record.work);
            self.frames.push_back(Drawn { frame, work });
            self.score.add(frame);
        }
    }
}
