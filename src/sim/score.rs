use std::time::Duration;

use super::SimFrame;
use crate::Timestamp;
use crate::span::Span;

/// What a viewer would have seen of some simulated frames. It takes constant memory.
#[derive(Clone, Debug, Default)]
pub struct Score {
    first: Option<SimFrame>,
    /// Whether this frame is seen is known only when the next one comes.
    latest: Option<SimFrame>,
    latest_seen: Option<SimFrame>,
    /// The start of the latest frame before a break.
    broken_after: Option<Timestamp>,
    frames: u64,
    seen: u64,
    tears: u64,
    error: Span,
    drift: Span,
    worst_error: Span,
    latency: Duration,
}

impl Score {
    /// Adds the next frame.
    pub fn add(&mut self, frame: SimFrame) {
        self.frames += 1;
        self.first.get_or_insert(frame);
        let Some(seen) = self.latest.replace(frame).filter(|old| old.shown.at < frame.shown.at)
        else {
            return;
        };
        self.seen += 1;
        self.tears += u64::from(seen.shown.tear.is_some());
        self.latency += seen.shown.at.since(seen.start);
        let is_unbroken = |before: &SimFrame| {
            self.broken_after.is_none_or(|at| !(before.start..seen.start).contains(&at))
        };
        if let Some(before) = self.latest_seen.replace(seen).filter(is_unbroken) {
            let animated = seen.time.animation().saturating_sub(before.time.animation());
            let error = Span::from(animated) - seen.shown.at.minus(before.shown.at);
            self.drift += error;
            self.error += error.abs();
            self.worst_error = self.worst_error.max(error.abs());
        }
    }

    /// Leaves out the step to the next frame, as over a time in which the window was hidden.
    pub fn break_off(&mut self) {
        self.broken_after = self.latest.map(|frame| frame.start);
    }

    /// Frames drawn.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Frames drawn per second.
    pub fn fps(&self) -> f64 {
        let span = self.first.zip(self.latest).map(|(first, last)| last.start.since(first.start));
        span.filter(|span| !span.is_zero())
            .map_or(0.0, |span| (self.frames - 1) as f64 / span.as_secs_f64())
    }

    /// Frames that were replaced before the screen showed them.
    pub fn dropped_frames(&self) -> u64 {
        self.frames.saturating_sub(self.seen + 1)
    }

    /// Frames that took over part-way down the screen.
    pub fn tears(&self) -> u64 {
        self.tears
    }

    /// The mean size of the step in animation time minus the step in display time, between frames
    /// that were seen.
    pub fn mean_animation_error(&self) -> Duration {
        (self.error / self.seen.saturating_sub(1).max(1) as f64).duration()
    }

    /// The largest animation error.
    pub fn worst_animation_error(&self) -> Duration {
        self.worst_error.duration()
    }

    /// How far animation time and display time have come apart.
    pub fn drift(&self) -> Duration {
        self.drift.abs().duration()
    }

    /// The mean time from a frame's start to the screen.
    pub fn mean_latency(&self) -> Duration {
        self.latency.div_f64(self.seen.max(1) as f64)
    }
}
