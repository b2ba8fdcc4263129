//! Fits the monitor's period and phase to a stream of noisy refresh times.
//!
//! The fit is recursive least squares with a fading memory, so each frame costs a few
//! multiplications. Times that do not fit are left out, and too many of those end the fit: a grid
//! is never assumed where there is none.

use crate::Timestamp;

const LOCK_SAMPLES: u32 = 16;
const EXACT_SAMPLES: u32 = 64;
const FADE: f64 = 1.0 + 1.0 / 256.0;
/// How far the fitted period may move from the one it started with.
const SEED_TOLERANCE: f64 = 0.06;
/// Across longer gaps, in refreshes, the period is not known well enough to count them.
const LONGEST_GAP_UNLOCKED: f64 = 8.0;
const LONGEST_GAP_LOCKED: f64 = 512.0;

/// The moments at which the monitor refreshes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    anchor: Timestamp,
    pub period_ns: f64,
    /// The mean distance of an observation from the grid.
    pub scatter_ns: f64,
}

impl Grid {
    pub fn after(&self, at: Timestamp) -> Timestamp {
        self.refresh(self.position(at).floor() + 1.0)
    }

    /// The latest refresh that has happened by `at`, allowing for scatter.
    pub fn latest_by(&self, at: Timestamp) -> Timestamp {
        self.refresh(self.position(at.shifted_ns(self.doubt_ns())).floor())
    }

    /// The refresh that lies `count` from the one nearest to `from`.
    pub fn step(&self, from: Timestamp, count: f64) -> Timestamp {
        self.refresh(self.position(from).round() + count)
    }

    pub fn refreshes_between(&self, earlier: Timestamp, later: Timestamp) -> f64 {
        (later.ns_since(earlier) / self.period_ns).round()
    }

    /// How far from the grid an observed refresh can be.
    pub fn doubt_ns(&self) -> f64 {
        (4.0 * self.scatter_ns + self.period_ns / 64.0).min(self.period_ns / 3.0)
    }

    fn position(&self, at: Timestamp) -> f64 {
        at.ns_since(self.anchor) / self.period_ns
    }

    fn refresh(&self, index: f64) -> Timestamp {
        self.anchor.shifted_ns(index * self.period_ns)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GridTracker {
    fit: Option<Fit>,
}

#[derive(Clone, Copy, Debug)]
struct Fit {
    grid: Grid,
    seed_ns: f64,
    // The covariance of phase and period, in units of one observation's variance.
    phase_variance: f64,
    covariance: f64,
    period_variance: f64,
    samples: u32,
    /// One bit for each of the last 16 observations, set if it did not fit.
    misfits: u16,
    locked: bool,
}

impl GridTracker {
    pub fn grid(&self) -> Option<Grid> {
        self.fit.filter(|fit| fit.locked).map(|fit| fit.grid)
    }

    pub fn exact_hz(&self) -> Option<f64> {
        let fit = self.fit.filter(|fit| fit.locked && fit.samples >= EXACT_SAMPLES)?;
        Some(1e9 / fit.grid.period_ns)
    }

    pub fn forget(&mut self) {
        self.fit = None;
    }

    /// Takes a time that should be a refresh of a monitor with about `seed_ns` between them.
    pub fn observe(&mut self, at: Timestamp, seed_ns: f64) {
        let near_seed = |period_ns: f64| (period_ns / seed_ns - 1.0).abs() <= SEED_TOLERANCE;
        let holds = self.fit.as_mut().is_some_and(|fit| {
            near_seed(fit.seed_ns) && fit.observe(at) && near_seed(fit.grid.period_ns)
        });
        if !holds {
            self.fit = Some(Fit::new(at, seed_ns));
        }
    }
}

impl Fit {
    fn new(anchor: Timestamp, seed_ns: f64) -> Self {
        Self {
            grid: Grid { anchor, period_ns: seed_ns, scatter_ns: 0.0 },
            seed_ns,
            phase_variance: 1.0,
            covariance: 0.0,
            period_variance: 0.1,
            samples: 1,
            misfits: 0,
            locked: false,
        }
    }

    /// Returns whether the fit still stands.
    fn observe(&mut self, at: Timestamp) -> bool {
        let grid = self.grid;
        let gap = grid.refreshes_between(grid.anchor, at);
        if gap > if self.locked { LONGEST_GAP_LOCKED } else { LONGEST_GAP_UNLOCKED } {
            return false;
        }
        let error_ns = at.ns_since(grid.refresh(gap));
        let gate_ns = if self.locked { grid.doubt_ns() } else { grid.period_ns / 3.0 };
        let fits = gap >= 1.0 && error_ns.abs() <= gate_ns;
        self.misfits = self.misfits << 1 | u16::from(!fits);
        // The memory is short, so that start-up noise is soon forgotten.
        self.grid.scatter_ns +=
            (error_ns.abs().min(gate_ns) - grid.scatter_ns) / f64::from(self.samples.min(16));
        if fits {
            self.update(gap, error_ns);
        }

        let misfits = self.misfits.count_ones();
        let scatter = self.grid.scatter_ns / grid.period_ns;
        if self.locked {
            return misfits < 10 && scatter < 1.0 / 5.0;
        }
        self.locked = self.samples >= LOCK_SAMPLES && scatter < 1.0 / 7.0;
        misfits < 4 && (self.locked || self.samples < 2 * LOCK_SAMPLES)
    }

    fn update(&mut self, gap: f64, error_ns: f64) {
        let period_variance = self.period_variance * FADE;
        let covariance = self.covariance * FADE + gap * period_variance;
        let phase_variance =
            self.phase_variance * FADE + gap * (self.covariance * FADE + covariance);
        let phase_gain = phase_variance / (phase_variance + 1.0);
        let period_gain = covariance / (phase_variance + 1.0);

        self.grid.anchor = self.grid.refresh(gap).shifted_ns(phase_gain * error_ns);
        self.grid.period_ns += period_gain * error_ns;
        self.phase_variance = phase_gain;
        self.covariance = period_gain;
        self.period_variance = period_variance - period_gain * covariance;
        self.samples = self.samples.saturating_add(1);
    }
}
