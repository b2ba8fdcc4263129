//! The ways of pacing that are tried in turn, and what is kept of them.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::Result;
use steadyframe::log::{Recorder, Row, Wanted};
use steadyframe::{FrameRecord, Mode, Notice, Rate, Schedule, Settings, Timestamp};

/// A stall of this many refreshes empties any driver's queue.
pub const STALL_REFRESHES: f64 = 5.0;
/// Stalls differ by up to this many, or a variable monitor that repeats its picture meanwhile would
/// shift its phase alike in each.
const STALL_SPREAD: f64 = 3.0;
/// This many frames fill the queue again.
pub const FRAMES_PER_STALL: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    Vsync,
    Stalls,
    EverySecondRefresh,
    Uncapped,
    Limiter,
}

/// Each with the second at which it ends. A compositor may take 2 s to show a first frame.
const PLAN: [(Trial, f64); 5] = [
    (Trial::Vsync, 5.0),
    (Trial::Stalls, 8.5),
    (Trial::EverySecondRefresh, 10.5),
    (Trial::Uncapped, 12.0),
    (Trial::Limiter, 14.0),
];
pub const LENGTH: Duration = Duration::from_secs(14);

impl Trial {
    pub fn at(total: Duration) -> Self {
        let running = PLAN.iter().find(|(_, end_s)| total.as_secs_f64() < *end_s);
        running.map_or(Self::Limiter, |(trial, _)| *trial)
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Vsync => "Measuring the refresh rate, with vsync",
            Self::Stalls => "Stalling, to find the queue and variable refresh",
            Self::EverySecondRefresh => "Trying a swap interval of 2",
            Self::Uncapped => "Trying vsync off",
            Self::Limiter => "Measuring the timer, with the limiter",
        }
    }

    pub fn settings(self, refresh_hz: f64) -> Settings {
        let vsync = Settings::new(Mode::Vsync, Rate::HZ_60);
        match self {
            Self::Vsync | Self::Stalls => vsync,
            Self::EverySecondRefresh => {
                Settings { swap_interval: NonZeroU32::MIN.saturating_add(1), ..vsync }
            }
            Self::Uncapped => Settings { mode: Mode::Uncapped, ..vsync },
            // Slow enough that not even a forced vsync holds a frame past the next one's start.
            Self::Limiter => Settings::new(
                Mode::Limiter,
                Rate::from_hz(0.45 * refresh_hz).unwrap_or(Rate::HZ_60),
            ),
        }
    }
}

/// Takes a schedule through the trials.
pub struct Trials {
    recorder: Recorder,
    frames: Vec<FrameRecord>,
    pub notices: Vec<Notice>,
    refresh_hz: f64,
}

impl Trials {
    pub fn new() -> Self {
        // Growing would stall a frame, which only the uncapped trial can afford.
        let frames = Vec::with_capacity(1 << 14);
        Self { recorder: Recorder::new(), frames, notices: Vec::new(), refresh_hz: 60.0 }
    }

    /// How long the frame that has begun is to stall. The stalls end at all phases of a refresh.
    pub fn stall(&self, schedule: &Schedule) -> Duration {
        let (time, golden) = (schedule.time(), (5.0_f64.sqrt() - 1.0) / 2.0);
        if Trial::at(time.total()) != Trial::Stalls || time.frame_count() % FRAMES_PER_STALL > 0 {
            return Duration::ZERO;
        }
        let phase = (golden * (time.frame_count() / FRAMES_PER_STALL) as f64).fract();
        Duration::from_secs_f64((STALL_REFRESHES + STALL_SPREAD * phase) / self.refresh_hz)
    }

    /// Call it between frames.
    pub fn advance(&mut self, schedule: &mut Schedule, now: Timestamp) -> Result<()> {
        let (trial, status) = (Trial::at(schedule.time().total()), schedule.status());
        if trial == Trial::Vsync {
            let reported = status.reported_refresh.unwrap_or(Rate::HZ_60);
            self.refresh_hz = status.measured_refresh_hz.unwrap_or(reported.hz());
        }
        schedule.set_settings(trial.settings(self.refresh_hz));
        self.notices.extend(std::iter::from_fn(|| schedule.take_notice()));
        self.collect(schedule, Wanted::Settled(now))
    }

    pub fn collect(&mut self, schedule: &Schedule, wanted: Wanted) -> Result<()> {
        Ok(self.recorder.collect_as(schedule, wanted, |record| {
            self.frames.push(*record);
            Row::new(record)
        })?)
    }

    /// The frames that were paced as `trial` asks.
    pub fn frames_of(&self, trial: Trial) -> Vec<FrameRecord> {
        let settings = trial.settings(self.refresh_hz);
        let is_of =
            |it: &&FrameRecord| Trial::at(it.time.total()) == trial && it.settings == settings;
        self.frames.iter().filter(is_of).copied().collect()
    }
}
