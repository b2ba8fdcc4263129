//! How long frames have been taking, on the CPU and on the GPU.

use crate::span::Span;

/// The typical work follows a change over about this long.
const MEMORY: Span = Span::from_millis(300.0);
/// A GPU timer that has been silent for this many frames has stopped.
const GPU_PATIENCE: u32 = 32;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    pub typical: Span,
    /// Jumps up at once and decays slowly.
    peak: Span,
    /// The mean distance from the typical work.
    deviation: Span,
    /// How far the previous frame's work was from the typical, if that was out of the ordinary.
    outlier: Option<Span>,
}

impl Load {
    /// Takes the work of a frame that had `period` for it.
    fn add(&mut self, work: Span, period: Span) {
        // A hitch says little about the next frame, and starting earlier would not have saved it.
        let share = (period.max(self.typical) / MEMORY).min(0.25);
        let reach = self.deviation * 6.0 + period / 16.0;
        let outlier = Some(work - self.typical).filter(|it| it.abs() > reach);
        if let (Some(this), Some(before)) = (outlier, std::mem::replace(&mut self.outlier, outlier))
            && (this - before).abs() <= before.abs() / 2.0
        {
            // Two alike are another load.
            self.typical = work;
        }
        let surprise = (work - self.typical).min(reach).max(-reach);
        self.typical += surprise * share;
        self.deviation = self.deviation.towards(surprise.abs(), share);
        let is_hitch = work > period.max(self.typical + reach);
        let work = if is_hitch { self.typical } else { work };
        self.peak = self.peak.towards(work, share / 4.0).max(work);
    }

    /// What a frame is given, so that few take longer.
    pub fn budget(&self) -> Span {
        self.peak + self.deviation / 2.0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    cpu: Load,
    gpu: Load,
    /// The latest GPU time, and the frames since it came.
    timer: Option<(Span, u32)>,
}

impl Work {
    pub fn gpu_finished(&mut self, gpu: Span) {
        self.timer = Some((gpu, 0));
    }

    pub fn add(&mut self, cpu: Span, period: Span) {
        self.timer =
            self.timer.filter(|&(_, age)| age < GPU_PATIENCE).map(|(gpu, age)| (gpu, age + 1));
        self.cpu.add(cpu, period);
        match self.latest_gpu() {
            Some(gpu) => self.gpu.add(gpu, period),
            None => self.gpu = Load::default(),
        }
    }

    pub fn cpu(&self) -> Load {
        self.cpu
    }

    pub fn gpu(&self) -> Load {
        self.gpu
    }

    pub fn latest_gpu(&self) -> Option<Span> {
        self.timer.map(|(gpu, _)| gpu)
    }

    /// The GPU draws one frame while the CPU prepares the next, so the slower one sets the rate.
    pub fn bottleneck(&self) -> Span {
        self.cpu.typical.max(self.gpu.typical)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    fn after(frames: u32, cpu_ms: f64, work: &mut Work) -> Load {
        (0..frames).for_each(|_| work.add(ms(cpu_ms), ms(16.0)));
        work.cpu()
    }

    #[test]
    fn a_slow_frame_lifts_the_budget_for_a_while_and_a_hitch_hardly_does() {
        let mut work = Work::default();
        after(300, 2.0, &mut work);
        assert!(after(1, 500.0, &mut work).budget() < ms(2.2));
        let slow = after(1, 9.0, &mut work);
        assert!(slow.budget() >= ms(9.0) && slow.typical < ms(2.2));
        assert!(after(300, 2.0, &mut work).budget() < ms(2.2));
    }

    #[test]
    fn a_gpu_time_counts_beside_the_cpus_until_the_timer_stops() {
        let mut work = Work::default();
        for _ in 0..200 {
            work.gpu_finished(ms(12.0));
            work.add(ms(10.0), ms(16.0));
        }
        assert!(work.bottleneck().is_near(ms(12.0), 0.001));
        after(GPU_PATIENCE, 10.0, &mut work);
        assert_eq!(work.latest_gpu(), None);
    }
}
