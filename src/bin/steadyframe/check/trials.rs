//! The ways of pacing that are tried in turn, and what is kept of them.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::Result;
use steadyframe::log::{DisplaySource, Recorder, Row, Wanted};
use steadyframe::{FrameRecord, Mode, Rate, Reason, Schedule, Settings, Throttle, Time, Timestamp};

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

/// Each with its length in seconds. A compositor may take 2 s to show a first frame.
const PLAN: [(Trial, f64); 5] = [
    (Trial::Vsync, 5.0),
    (Trial::Stalls, 3.5),
    (Trial::EverySecondRefresh, 2.0),
    (Trial::Uncapped, 1.5),
    (Trial::Limiter, 2.0),
];
pub const USUAL_LENGTH: Duration = Duration::from_secs(14);
/// The desktop is still busy with the new window for this long.
const OPENING: Duration = Duration::from_secs(1);
/// A stall that takes this much longer than was asked had another stall inside it.
const OVERSLEPT: Duration = Duration::from_millis(40);

impl Trial {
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
    pub length: Duration,
    recorder: Recorder,
    frames: Vec<FrameRecord>,
    refresh_hz: f64,
}

impl Trials {
    pub fn new(length: Duration) -> Self {
        // Growing would stall a frame, which only the uncapped trial can afford.
        let frames = Vec::with_capacity(500 * (length.as_secs() as usize + 20));
        Self { length, recorder: Recorder::new(), frames, refresh_hz: 60.0 }
    }

    /// A longer check gives all of its extra time to vsync, and a shorter one skips the last trials.
    pub fn at(&self, total: Duration) -> Trial {
        let mut left_s =
            total.saturating_sub(self.length.saturating_sub(USUAL_LENGTH)).as_secs_f64();
        let running = PLAN.iter().find(|(_, seconds)| {
            left_s -= seconds;
            left_s < 0.0
        });
        running.map_or(Trial::Limiter, |(trial, _)| *trial)
    }

    /// How long the frame of this `time` is to stall. The stalls end at all phases of a refresh.
    pub fn stall(&self, time: Time) -> Duration {
        if self.at(time.total()) != Trial::Stalls
            || !time.frame_count().is_multiple_of(FRAMES_PER_STALL)
        {
            return Duration::ZERO;
        }
        let golden = (5.0_f64.sqrt() - 1.0) / 2.0;
        let phase = (golden * (time.frame_count() / FRAMES_PER_STALL) as f64).fract();
        Duration::from_secs_f64((STALL_REFRESHES + STALL_SPREAD * phase) / self.refresh_hz)
    }

    /// Call it between frames.
    pub fn advance(&mut self, schedule: &mut Schedule, now: Timestamp) -> Result<()> {
        let (trial, status) = (self.at(schedule.time().total()), schedule.status());
        if trial == Trial::Vsync {
            let reported = status.reported_refresh.unwrap_or(Rate::HZ_60);
            self.refresh_hz = status.measured_refresh_hz.unwrap_or(reported.hz());
        }
        schedule.set_settings(trial.settings(self.refresh_hz));
        self.collect(schedule, Wanted::Settled(now))
    }

    pub fn collect(&mut self, schedule: &Schedule, wanted: Wanted) -> Result<()> {
        Ok(self.recorder.collect_as(schedule, wanted, |record| {
            self.frames.push(*record);
            Row::new(record)
        })?)
    }

    /// Every frame, without what the later trials do on purpose. They stall, which sets off the pacer's
    /// probes and upsets its estimates, and they switch vsync off, which tears or judders.
    pub fn rows(&self, throttle: Throttle) -> Vec<Row> {
        let row = |(index, frame): (usize, &FrameRecord)| {
            // There is nothing to draw, so time in a frame is time for which the program was stopped.
            let mut row = Row::new(frame);
            (row.work_ms, row.gpu_ms) = (0.0, Some(0.0));
            if self.at(frame.time.total()) == Trial::Vsync {
                row.after_hidden |= u8::from(frame.time.total() < OPENING);
                return row;
            }
            if row.display_source == DisplaySource::Estimated || row.mode != Mode::Vsync {
                (row.display_ms, row.display_source) =
                    (Some(row.start_ms), DisplaySource::Estimated);
            }
            (row.delta_ms, row.missed_refreshes, row.swap_interval) =
                (0.0, 0, row.swap_interval.max(1));
            // A compositor that was left idle asks for a frame at once, which is no lapse of vsync.
            if throttle == Throttle::FrameCallback && row.reason == Reason::VsyncIgnored {
                row.reason = Reason::Requested;
            }
            row.after_hidden |= u8::from(
                self.frames[index.saturating_sub(1)..=index].iter().any(|it| self.is_held_up(it)),
            );
            row
        };
        self.frames.iter().enumerate().map(row).collect()
    }

    /// Whether a frame was slow on purpose, and by no more than that. The pacer pauses for a few
    /// refreshes when it probes, as it does where an interval of 2 is not kept.
    fn is_held_up(&self, frame: &FrameRecord) -> bool {
        let refreshes = |count: f64| Duration::from_secs_f64(count / self.refresh_hz);
        let may_probe = frame.status.reason == Reason::Probing
            || self.at(frame.time.total()) == Trial::EverySecondRefresh;
        let pause =
            if may_probe && frame.wait > refreshes(2.5) { refreshes(4.0) } else { Duration::ZERO };
        let asked = self.stall(frame.time) + pause;
        !asked.is_zero()
            && frame.wait + frame.work + frame.swap < asked + refreshes(1.0) + OVERSLEPT
    }

    /// The frames that were paced as `trial` asks.
    pub fn frames_of(&self, trial: Trial) -> Vec<FrameRecord> {
        let settings = trial.settings(self.refresh_hz);
        let is_of = |it: &&FrameRecord| {
            self.at(it.time.total()) == trial
                && it.settings == settings
                && (trial == Trial::Vsync || it.status.reason != Reason::VsyncIgnored)
        };
        self.frames.iter().filter(is_of).copied().collect()
    }
}
