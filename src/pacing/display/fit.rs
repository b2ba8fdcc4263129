//! Fits a [`Grid`] to a stream of noisy refresh times.
//!
//! The fit is recursive least squares with a fading memory, so each time costs a few
//! multiplications. Times that do not fit are left out, and too many of those end the fit.

use super::grid::Grid;
use super::refresh::Estimate;
use crate::Timestamp;
use crate::span::{Refreshes, Span};

/// Few enough for one probe to gather, and enough that chance seldom lines them up.
const LOCK_SAMPLES: u32 = 8;
const FADE: f64 = 1.0 + 1.0 / 256.0;
/// How far the fitted period may be from the believed one.
const SEED_TOLERANCE: f64 = 0.06;
/// A stray time with no other this close before it is a slow swap, and no news of the monitor.
const ISOLATED: Span = Span::from_millis(500.0);
/// Four standard deviations, in units of the mean distance from the grid.
const DOUBT_PER_SCATTER: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    anchor: Timestamp,
    period: Span,
    scatter: Span,
    // The covariance of phase and period, in units of one observation's variance.
    phase_variance: f64,
    covariance: f64,
    period_variance: f64,
    samples: u32,
    latest: Timestamp,
    /// One bit for each of the last 16 observations, set if it did not fit.
    misfits: u16,
    locked: bool,
}

impl Fit {
    /// A fit of one refresh, on a monitor that has about `seed` between them.
    pub fn new(anchor: Timestamp, seed: Span) -> Self {
        Self {
            anchor,
            period: seed,
            scatter: Span::ZERO,
            phase_variance: 1.0,
            covariance: 0.0,
            period_variance: 0.1,
            samples: 1,
            latest: anchor,
            misfits: 0,
            locked: false,
        }
    }

    pub fn scatter(&self) -> Span {
        self.scatter
    }

    pub fn is_closer_than(&self, share: f64) -> bool {
        self.scatter < self.period * share
    }

    pub fn grid(&self) -> Grid {
        Grid::new(self.anchor, self.period, self.scatter)
    }

    pub fn is_locked(&self) -> bool {
        self.locked
    }

    pub fn is_steady(&self) -> bool {
        self.locked && self.misfits.trailing_zeros() >= 6
    }

    /// The latest refresh that was seen to be on the grid.
    pub fn confirmed_at(&self) -> Timestamp {
        self.anchor
    }

    pub(super) fn estimate(&self) -> Option<Estimate> {
        let doubt = self.period_doubt();
        // Wide scatter can carry a young fit off, since it takes some times for another refresh.
        let needed = f64::from(LOCK_SAMPLES) + (self.scatter / self.period * 60.0).powi(2);
        (self.locked && f64::from(self.samples + 2) >= needed)
            .then_some(Estimate { period: self.period, doubt })
    }

    /// Takes a time that should be a refresh, and returns whether it lies on a locked grid.
    pub fn observe(&mut self, at: Timestamp, seed: Span) -> bool {
        // Where the fit is too young to count the refreshes in a pause, the believed period does.
        let pause = at.minus(self.latest);
        if self.locked && pause > self.period * f64::from(LOCK_SAMPLES) {
            let doubt = self.period_doubt();
            if doubt * (pause / self.period) > self.period * 0.75
                && (self.period - seed).abs() <= doubt
            {
                self.period = seed;
            }
        }
        let fits = self.take(at);
        if !self.period.is_near(seed, SEED_TOLERANCE) || !self.stands() {
            *self = Self::new(at, seed);
        }
        self.locked |= self.samples >= LOCK_SAMPLES && self.is_closer_than(1.0 / 7.0);
        fits && self.locked
    }

    fn period_doubt(&self) -> Span {
        // A few times can lie close to a line by luck.
        let scatter = self.scatter.max(self.period / (8.0 * f64::from(self.samples)));
        scatter * DOUBT_PER_SCATTER * self.period_variance.sqrt()
    }

    fn stands(&self) -> bool {
        let misfits = self.misfits.count_ones();
        match self.locked {
            true => misfits < 10 && self.is_closer_than(1.0 / 5.0),
            false => misfits < 3 && self.samples < 4 * LOCK_SAMPLES,
        }
    }

    fn take(&mut self, at: Timestamp) -> bool {
        let grid = self.grid();
        let gap = grid.between(self.anchor, at);
        let isolated = at.minus(std::mem::replace(&mut self.latest, at)) > ISOLATED;
        let (phase_variance, covariance) = self.variances_after(gap);
        let widening = (1.0 + phase_variance).sqrt();
        if grid.doubt() * widening > self.period {
            // The refreshes since the last time cannot be counted. The period still stands.
            (self.anchor, self.phase_variance, self.covariance) = (at, 1.0, 0.0);
            return true;
        }
        let error = at.minus(self.anchor) - self.period * gap;
        let widest = self.period / 3.0;
        let gate = if self.locked { (grid.doubt() * widening).min(widest) } else { widest };
        let fits = gap >= Refreshes::ONE && error.abs() <= gate;
        if isolated && !fits && self.locked {
            return false;
        }
        self.misfits = self.misfits << 1 | u16::from(!fits);
        // The memory is short, so that start-up noise is soon forgotten.
        let share = 1.0 / f64::from(self.samples.min(16));
        self.scatter = self.scatter.towards(error.abs().min(gate) / widening, share);
        if fits {
            let weight = (phase_variance + 1.0).recip();
            let (phase_gain, period_gain) = (phase_variance * weight, covariance * weight);
            self.anchor = self.anchor.shifted(self.period * gap + error * phase_gain);
            self.period += error * period_gain;
            self.phase_variance = phase_gain;
            self.covariance = period_gain;
            self.period_variance = self.period_variance * FADE - period_gain * covariance;
            self.samples = self.samples.saturating_add(1);
        }
        fits
    }

    /// The variance of the phase, and its covariance with the period, `gap` refreshes on.
    fn variances_after(&self, gap: Refreshes) -> (f64, f64) {
        let gap = gap.as_f64();
        let covariance = (self.covariance + gap * self.period_variance) * FADE;
        (self.phase_variance * FADE + gap * (self.covariance * FADE + covariance), covariance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    const SEED: Span = ms(10.0);

    /// Refreshes 10.1 ms apart, each seen up to 1 ms late.
    fn fitted(count: u32) -> Fit {
        let mut fit = Fit::new(Timestamp::ZERO, SEED);
        for index in 1..count {
            fit.observe(at_ms(f64::from(index) * 10.1 + f64::from(index * 7 % 11) / 10.0), SEED);
        }
        fit
    }

    #[test]
    fn the_period_is_found_within_its_stated_doubt() {
        assert!(fitted(7).estimate().is_none());
        for (count, most_doubt_ms) in [(12, 0.2), (32, 0.04), (256, 0.002)] {
            let Estimate { period, doubt } = fitted(count).estimate().unwrap();
            assert!((period - ms(10.1)).abs() < doubt && doubt < ms(most_doubt_ms), "{count}");
        }
    }

    #[test]
    fn a_new_phase_ends_the_fit_and_is_then_learnt() {
        let mut fit = fitted(100);
        let fits: Vec<_> = (100..120)
            .map(|index| fit.observe(at_ms(f64::from(index) * 10.1 + 5.5), SEED))
            .collect();
        assert_eq!(fits.iter().position(|&fits| fits), Some(16));
    }

    #[test]
    fn isolated_strays_never_end_it() {
        let mut fit = fitted(300);
        for second in 4..40 {
            assert!(!fit.observe(at_ms(f64::from(second) * 1010.0 + 5.5), SEED));
        }
        assert!(fit.is_locked());
    }

    #[test]
    fn after_a_gap_too_long_to_count_the_period_stands() {
        let mut fit = fitted(32);
        let period = fit.grid().period();
        assert!(fit.observe(at_ms(3_600_003.0), SEED));
        assert_eq!((fit.grid().period(), fit.confirmed_at()), (period, at_ms(3_600_003.0)));
    }
}
