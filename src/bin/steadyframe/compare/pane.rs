//! One pacer on the simulator, and what the monitor scans out of its frames.

use std::collections::VecDeque;
use std::time::Duration;

use steadyframe::sim::{Driver, Model, Score, SimFrame, Simulation};
use steadyframe::{Mode, Motion, Rate, Settings, Timestamp};

/// The pacer learns the monitor before anything is shown, and figures are there from the start.
const SETTLING: Duration = Duration::from_secs(2);
const SCORING: Duration = Duration::from_secs(2);
/// Refreshes that are remembered, for the timeline and the trail.
pub const HISTORY: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loop {
    Vsync,
    Limiter,
    Uncapped,
    /// What most games do for 60 fps: a timer, vsync on, and the raw delta.
    PlainCap,
    Auto,
}

impl Loop {
    pub fn name(self) -> &'static str {
        if self == Self::PlainCap { "cap + vsync" } else { self.mode().name() }
    }

    fn mode(self) -> Mode {
        match self {
            Self::Vsync => Mode::Vsync,
            Self::Limiter | Self::PlainCap => Mode::Limiter,
            Self::Uncapped => Mode::Uncapped,
            Self::Auto => Mode::Auto,
        }
    }
}

pub struct Pane {
    pub kind: Loop,
    simulation: Simulation,
    score: Score,
    /// Frames from the start of the history to just beyond the refresh on show.
    frames: VecDeque<Drawn>,
    /// The start of the refresh on show.
    pub refresh: Timestamp,
    pub period: Duration,
    /// The usual lead of display time over animation time. The eye does not see a constant one.
    offset_ns: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    pub frame: SimFrame,
    pub work: Duration,
}

/// Rows of one refresh that show the same frame.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    /// Its first row, from 0 to 1. It lasts until the next band's.
    pub top: f64,
    /// How far its picture is ahead of the refresh's start, in seconds.
    pub ahead_s: f64,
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
        if kind == Loop::PlainCap {
            // The limiter switches vsync off, so here the driver keeps it on.
            (settings.motion, model.driver) = (Motion::RawDelta, Driver::Forces);
        }
        let mut simulation = Simulation::new(settings, model);
        simulation.run(SETTLING);
        let mut pane = Self {
            kind,
            refresh: simulation
                .machine()
                .refresh_at_or_before(Timestamp::ZERO + SETTLING + SCORING),
            simulation,
            score: Score::default(),
            frames: VecDeque::new(),
            period: model.refresh.period(),
            offset_ns: 0.0,
        };
        pane.run_ahead();
        let leads =
            pane.frames.iter().map(|drawn| drawn.frame.shown.at.ns_since(animation_time(drawn)));
        pane.offset_ns = leads.sum::<f64>() / pane.frames.len() as f64;
        pane
    }

    pub fn status(&self) -> steadyframe::Status {
        self.simulation.schedule().status()
    }

    pub fn frames(&self) -> &VecDeque<Drawn> {
        &self.frames
    }

    pub fn next_refresh(&mut self) {
        self.refresh =
            self.simulation.machine().refresh_at_or_before(self.refresh + self.period * 3 / 2);
        self.run_ahead();
        self.forget_old_frames();
    }

    /// What the refresh on show holds, from the top down.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        let (start, end) = (self.refresh, self.refresh + self.period);
        let at_top = self.frames.iter().rfind(|drawn| drawn.frame.shown.at <= start);
        let during = self
            .frames
            .iter()
            .filter(move |drawn| start < drawn.frame.shown.at && drawn.frame.shown.at < end);
        let torn = during.filter_map(|drawn| Some((drawn, drawn.frame.shown.tear?)));
        let bands = at_top.map(|drawn| (drawn, 0.0)).into_iter().chain(torn);
        bands.map(|(drawn, top)| Band { top, ahead_s: self.ahead_s(drawn) })
    }

    /// How far a frame's picture is ahead of the start of the refresh on show.
    pub fn ahead_s(&self, drawn: &Drawn) -> f64 {
        (animation_time(drawn).ns_since(self.refresh) + self.offset_ns) / 1e9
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

    fn run_ahead(&mut self) {
        let needed = self.refresh + 2 * self.period;
        while self.frames.back().is_none_or(|drawn| drawn.frame.shown.at <= needed) {
            let frame = self.simulation.frame();
            let record = self.simulation.schedule().recent_frames().next_back();
            self.frames.push_back(Drawn {
                frame,
                work: record.map_or(Duration::ZERO, |record| record.work),
            });
            self.score.add(frame);
        }
    }

    fn forget_old_frames(&mut self) {
        let oldest = self.refresh - self.period * HISTORY;
        while self.frames.get(1).is_some_and(|next| next.frame.shown.at < oldest) {
            self.frames.pop_front();
        }
    }
}

fn animation_time(drawn: &Drawn) -> Timestamp {
    Timestamp::ZERO + drawn.frame.time.animation()
}
