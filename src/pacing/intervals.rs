//! A short run of frame intervals, and what can safely be concluded from it.

use super::refresh::TOO_FAST;

const CAPACITY: usize = 64;

/// One frame as the supervisor sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// From the end of the previous frame's wait for the platform to the end of this one's.
    pub interval_ns: f64,
    /// Spent waiting for the platform, not for a deadline of ours.
    pub blocked_ns: f64,
    pub cpu_ns: f64,
    pub gpu_ns: Option<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct Intervals {
    intervals_ns: [f64; CAPACITY],
    len: usize,
    total_ns: f64,
    blocked_ns: f64,
    cpu_ns: f64,
    gpu_ns: Option<f64>,
}

impl Intervals {
    pub const EMPTY: Self = Self {
        intervals_ns: [0.0; CAPACITY],
        len: 0,
        total_ns: 0.0,
        blocked_ns: 0.0,
        cpu_ns: 0.0,
        gpu_ns: None,
    };

    /// The owner must start afresh once [`is_full`](Self::is_full).
    pub fn push(&mut self, sample: Sample) {
        self.intervals_ns[self.len] = sample.interval_ns;
        self.len += 1;
        self.total_ns += sample.interval_ns;
        self.blocked_ns += sample.blocked_ns;
        self.cpu_ns += sample.cpu_ns;
        self.gpu_ns = sample.gpu_ns;
    }

    pub fn all_ns(&self) -> &[f64] {
        &self.intervals_ns[..self.len]
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == CAPACITY
    }

    pub fn total_ns(&self) -> f64 {
        self.total_ns
    }

    pub fn mean_ns(&self) -> f64 {
        self.total_ns / self.len as f64
    }

    pub fn mean_blocked_ns(&self) -> f64 {
        self.blocked_ns / self.len as f64
    }

    pub fn mean_work_ns(&self) -> f64 {
        self.cpu_ns / self.len as f64 + self.gpu_ns.unwrap_or(0.0)
    }

    /// The mean without hitches. A mean and not a median, because a late wake-up lengthens one
    /// interval and shortens the next by as much.
    pub fn typical_ns(&self) -> f64 {
        let middle = median(self.all_ns().iter().copied());
        let near = self.all_ns().iter().filter(|&&ns| (ns - middle).abs() <= middle / 2.0);
        let (sum, count) = near.fold((0.0, 0.0), |(sum, count), ns| (sum + ns, count + 1.0));
        sum / count
    }

    /// Both averages have to agree: a queue refilling after a stall fools the mean, and lopsided
    /// jitter can fool the typical interval.
    pub fn is_faster_than(&self, period_ns: f64) -> bool {
        self.mean_ns() * TOO_FAST < period_ns && self.typical_ns() * TOO_FAST < period_ns
    }

    pub fn keeps_to(&self, period_ns: f64) -> bool {
        !self.is_faster_than(period_ns) && self.typical_ns() <= period_ns * TOO_FAST
    }

    /// Whether the frames' errors cancel instead of adding up. On a grid a late wake-up shortens
    /// the next interval, which correlates neighbours by -0.5; a queue's are not correlated.
    pub fn keeps_a_grid(&self) -> bool {
        let period_ns = self.typical_ns();
        let errors = || self.all_ns().iter().map(|ns| ns / period_ns - (ns / period_ns).round());
        let together: f64 = errors().zip(errors().skip(1)).map(|(a, b)| a * b).sum();
        let apart: f64 = errors().map(|error| error * error).sum();
        let doubt = 2.2 / (self.len as f64).sqrt();
        median(errors().map(f64::abs)) < 0.01 || together / apart < -0.5 + doubt
    }

    /// Whether frames had time to spare, and spent it waiting for the platform.
    pub fn is_blocked(&self) -> bool {
        self.mean_blocked_ns() > self.typical_ns() / 8.0
            && self.mean_work_ns() < self.typical_ns() * 0.9
    }

    /// The refresh rate that these frames show, given that vsync paced them at interval 1. `None`
    /// if they may just be slow frames on a faster monitor.
    pub fn refresh_hz(&self, believed_period_ns: Option<f64>) -> Option<f64> {
        let period_ns = self.typical_ns();
        let multiple = believed_period_ns.map_or(1.0, |believed| period_ns / believed);
        let as_believed = believed_period_ns.is_some() && multiple <= TOO_FAST;
        let light_work = self.mean_work_ns() < period_ns / multiple.max(1.0) / 2.0;
        let may_be_gpu_bound = self.gpu_ns.is_none()
            && multiple > 1.5
            && (multiple / multiple.round() - 1.0).abs() < TOO_FAST - 1.0;
        // A mix of frames on time and frames that missed has a slow mean, but is no slow monitor.
        let on_time = self
            .all_ns()
            .iter()
            .filter(|&&ns| believed_period_ns.is_some_and(|believed| ns <= believed));
        let mixed = on_time.count() > self.len / 8;
        (self.is_blocked() && (as_believed || light_work && !may_be_gpu_bound && !mixed))
            .then(|| 1e9 / period_ns)
    }
}

/// The median of at most 64 values, and at least one.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut buffer = [0.0; CAPACITY];
    let len = buffer.iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
    *buffer[..len].select_nth_unstable_by(len / 2, f64::total_cmp).1
}
