//! How long frames have been taking: plain quantiles of the recent ones.

use super::display::Screen;
use super::frame::{Frame, STALL};
use crate::Timestamp;
use crate::span::{Span, quantile, quantiles};

/// The typical time is the median of this many frames, so it follows a new load in half as many.
const TYPICAL_OF: usize = 15;

/// The time that one part of a frame takes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    pub least: Span,
    pub typical: Span,
    /// What it is nearly sure to fit in. A rare spike does not count.
    pub budget: Span,
    /// What it is allowed for when time is short: the quantile that the caution gives.
    pub allowed: Span,
}

impl Load {
    /// From its latest times, newest first.
    fn of(times: impl Iterator<Item = Span> + Clone, caution: f64) -> Self {
        let typical = quantile(times.clone().take(TYPICAL_OF), 0.5);
        let [least, most, nearly_all, allowed] = quantiles(times, [0.05, 0.9, 0.97, caution]);
        let budget = nearly_all.min(most * 1.15).max(typical);
        Self { least, typical, budget, allowed: allowed.min(budget) }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub cpu: Load,
    /// Time in the swap that is no wait for the monitor.
    pub swap: Load,
    /// Zero without a timer.
    pub gpu: Load,
    pub has_gpu_timer: bool,
}

impl Work {
    /// From the recent `frames`, newest first.
    pub fn of<'a>(
        frames: impl Iterator<Item = &'a Frame> + Clone,
        screen: &Screen,
        caution: f64,
        now: Timestamp,
    ) -> Self {
        let gpu_times = frames.clone().filter_map(move |frame| frame.gpu(now));
        // Waits that were taken for cost while vsync seemed off would hide all later ones.
        let is_synced = frames.clone().next().is_some_and(|it| it.spacing > 0);
        let alike = frames.clone().take_while(move |it| (it.spacing > 0) == is_synced);
        let costs = alike.take(TYPICAL_OF).filter(|frame| !frame.record.after_hidden);
        let costs = costs.filter_map(move |frame| frame.swap_cost(screen).filter(|&it| it < STALL));
        // Where nearly every swap waits, the latch covers its cost.
        let is_known = costs.clone().count() >= TYPICAL_OF / 3;
        Self {
            cpu: Load::of(frames.map(|frame| frame.record.work.into()), caution),
            swap: Load::of(costs.filter(move |_| is_known), caution),
            has_gpu_timer: gpu_times.clone().next().is_some(),
            gpu: Load::of(gpu_times, caution),
        }
    }

    /// From a typical frame's start until it is ready.
    pub fn typical(&self) -> Span {
        self.cpu.typical + self.swap.typical + self.gpu.typical
    }

    /// The same for nearly every frame.
    pub fn budget(&self) -> Span {
        self.cpu.budget + self.swap.typical + self.gpu.budget
    }

    /// The GPU draws one frame while the CPU prepares the next, so the slower one sets the rate.
    pub fn bottleneck(&self) -> Span {
        (self.cpu.typical + self.swap.typical).max(self.gpu.typical)
    }
}
