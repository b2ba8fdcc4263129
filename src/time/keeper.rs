use std::collections::VecDeque;
use std::time::Duration;

use super::{Motion, Time, TimeScale};
use crate::Rate;
use crate::span::Span;

const FPS_WINDOW: usize = 60;

/// The most that a stall counts as, where frames or steps are meant to last `period`.
pub(crate) fn longest_delta(period: Duration) -> Duration {
    Duration::from_millis(250).max(2 * period)
}

/// Builds each frame's [`Time`]: the counts, the rolling FPS, the stall clamp, pause and scale.
#[derive(Clone, Debug)]
pub(crate) struct Timekeeper {
    pub time: Time,
    pub paused: bool,
    pub scale: TimeScale,
    intervals: VecDeque<Duration>,
    interval_sum: Duration,
}

impl Timekeeper {
    pub fn new() -> Self {
        Self {
            time: Time::default(),
            paused: false,
            scale: TimeScale::NORMAL,
            intervals: VecDeque::with_capacity(FPS_WINDOW),
            interval_sum: Duration::ZERO,
        }
    }

    /// Moves on to the next frame.
    pub fn tick(&mut self, step: Step, motion: Motion) -> Time {
        self.time.frame_count += 1;
        if self.time.frame_count == 1 {
            return self.time;
        }
        let delta = match motion {
            Motion::Delta => step.on_screen,
            Motion::RawDelta => step.raw,
            Motion::PerFrame => Rate::HZ_60.period(),
        };
        let clamped = delta.min(longest_delta(step.period));
        self.time.delta = match self.scale {
            _ if self.paused => Duration::ZERO,
            TimeScale::NORMAL => clamped,
            scale => (Span::from(clamped) * scale.factor()).duration(),
        };
        self.time.animation += self.time.delta;
        self.time.raw_delta = step.raw;
        self.time.total += step.raw;
        self.time.fps = self.rolling_fps(step.raw);
        self.time
    }

    fn rolling_fps(&mut self, interval: Duration) -> f64 {
        if self.intervals.len() == FPS_WINDOW {
            self.interval_sum -= self.intervals.pop_front().unwrap_or_default();
        }
        self.intervals.push_back(interval);
        self.interval_sum += interval;
        let seconds = self.interval_sum.as_secs_f64();
        if seconds > 0.0 { self.intervals.len() as f64 / seconds } else { 0.0 }
    }
}

/// From one frame to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub raw: Duration,
    pub on_screen: Duration,
    /// What the pacing aims for; zero if nothing.
    pub period: Duration,
}
