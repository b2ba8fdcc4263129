//! The times of the refreshes.

use crate::Timestamp;
use crate::span::Span;

/// The noise of a sighting until it has been learnt, in periods.
const FIRST_NOISE: f64 = 1.0 / 16.0;
/// Sightings that scatter by more periods than this mark no refreshes.
const MOST_NOISE: f64 = 0.1;
/// Those that scatter by less than this leave little to chance.
const SHARP: f64 = 0.05;
/// The noise is a mean over this many sightings.
const NOISE_MEMORY: f64 = 32.0;
/// The share by which a crystal's period wanders from one refresh to the next.
const WANDER: f64 = 2e-8;
/// The filter's unit is the nanosecond. No clock is trusted to be finer than this.
const LEAST_NOISE: Span = Span::from_millis(0.001);
/// A sighting this near to its refresh always fits.
const LEAST_GATE: Span = Span::from_millis(0.05);

/// A period and a phase, which a Kalman filter learns from sightings of refreshes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::pacing) struct Grid {
    /// The latest refresh that was seen.
    at: Timestamp,
    /// The guess while the estimate bears it out, since a right report beats any short measurement.
    pub period: Span,
    guess: Span,
    estimate: Span,
    /// The variance of `at`, its covariance with `estimate`, and the variance of that.
    covariance: [f64; 3],
    /// The variance of one sighting.
    noise: f64,
    sightings: f64,
}

impl Grid {
    /// A grid through `at`, with a `guess` at the period that may be off by this share.
    pub fn new(at: Timestamp, guess: Span, error: f64) -> Self {
        let noise = square(guess * FIRST_NOISE);
        let covariance = [noise, 0.0, square(guess * error)];
        Self { at, period: guess, guess, estimate: guess, covariance, noise, sightings: 0.0 }
    }

    /// Such a grid, if nearly all of `times` keep to it.
    pub fn fit(
        mut times: impl Iterator<Item = Timestamp>,
        guess: Span,
        error: f64,
    ) -> Option<Self> {
        let mut grid = Self::new(times.next()?, guess, error);
        let misfits = times.filter(|&at| !grid.observe(at)).count();
        (misfits as f64 * 6.0 <= grid.sightings && grid.noise() < guess * MOST_NOISE)
            .then_some(grid)
    }

    /// Whether `time` lies on the grid. If so, the grid learns from it.
    pub fn observe(&mut self, time: Timestamp) -> bool {
        let (position, [a, b, c]) = (self.position(time).round(), self.covariance_at(time));
        let variance = a + self.noise;
        let gate = (root(variance) * 4.0 + LEAST_GATE).min((self.period / 4.0).max(root(a) * 3.0));
        if self.distance(time) > gate {
            return false;
        }
        let predicted = self.at.shifted(self.estimate * position);
        let (error, kept) = (time.minus(predicted), self.noise / variance);
        self.at = predicted.shifted(error * (a / variance));
        self.estimate += error * (b / variance);
        self.covariance = [a * kept, b * kept, (c - b * b / variance).max(0.0)];
        let bears_out = (self.estimate - self.guess).abs() < self.period_error() * 3.0;
        self.period = if bears_out { self.guess } else { self.estimate };

        self.sightings += 1.0;
        let sample = (square(error) * kept).max(square(LEAST_NOISE));
        self.noise += (sample - self.noise) / (self.sightings + 1.0).min(NOISE_MEMORY);
        true
    }

    /// How far `time` is from the nearest refresh.
    pub fn distance(&self, time: Timestamp) -> Span {
        time.minus(self.nearest(time)).abs()
    }

    pub fn nearest(&self, time: Timestamp) -> Timestamp {
        self.refresh(self.position(time).round())
    }

    /// The first refresh at or after `time`.
    pub fn after(&self, time: Timestamp) -> Timestamp {
        self.refresh(self.position(time).ceil())
    }

    /// The latest refresh by `time`, give or take the noise.
    pub fn by(&self, time: Timestamp) -> Timestamp {
        let leeway = (self.noise() * 3.0 + self.phase_error(time) * 3.0).min(self.period / 4.0);
        self.refresh(self.position(time.shifted(leeway + LEAST_GATE)).floor())
    }

    /// The standard deviation of a sighting.
    pub fn noise(&self) -> Span {
        root(self.noise)
    }

    pub fn is_sharp(&self) -> bool {
        self.noise() < self.period * SHARP
    }

    /// The standard error of the refresh nearest to `time`. It grows while nothing is seen.
    pub fn phase_error(&self, time: Timestamp) -> Span {
        root(self.covariance_at(time)[0])
    }

    /// The standard error of the period.
    pub fn period_error(&self) -> Span {
        root(self.covariance[2])
    }

    fn position(&self, time: Timestamp) -> f64 {
        time.minus(self.at) / self.period
    }

    fn refresh(&self, position: f64) -> Timestamp {
        self.at.shifted(self.period * position)
    }

    fn covariance_at(&self, time: Timestamp) -> [f64; 3] {
        let (n, [a, b, c]) = (self.position(time).round(), self.covariance);
        let wander = square(self.period * WANDER) * n.abs();
        [a + 2.0 * n * b + n * n * (c + wander / 3.0), b + n * (c + wander / 2.0), c + wander]
    }
}

fn square(span: Span) -> f64 {
    span.as_nanos().powi(2)
}

fn root(variance: f64) -> Span {
    Span::from_nanos(variance.max(0.0).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    fn times(step_ms: f64, count: u32) -> impl Iterator<Item = Timestamp> {
        (0..count).map(move |n| Timestamp::ZERO.shifted(ms(step_ms * f64::from(n))))
    }

    #[test]
    fn a_guess_is_corrected_across_skipped_refreshes_and_a_stray_time_is_refused() {
        let mut grid = Grid::fit(times(3.0 * 10.01, 50), ms(10.0), 0.003).unwrap();
        assert!(grid.period.is_near(ms(10.01), 1e-5));
        assert!(!grid.observe(Timestamp::ZERO.shifted(ms(150.0 * 10.01 + 4.0))));
    }

    #[test]
    fn times_of_another_period_make_no_grid() {
        assert_eq!(Grid::fit(times(13.7, 16), ms(10.0), 0.003), None);
    }
}
