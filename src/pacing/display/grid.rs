//! The moments at which a monitor refreshes.

use crate::Timestamp;
use crate::span::{Refreshes, Span};

/// A period and a phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    anchor: Timestamp,
    period: Span,
    scatter: Span,
    /// The reciprocal of the period, since a frame would otherwise divide by it some twenty times.
    per_nanosecond: f64,
}

impl Grid {
    /// A grid with a refresh at `anchor`, whose observations lie a mean `scatter` from it.
    pub fn new(anchor: Timestamp, period: Span, scatter: Span) -> Self {
        Self { anchor, period, scatter, per_nanosecond: period.as_nanos().recip() }
    }

    pub fn period(&self) -> Span {
        self.period
    }

    pub fn scatter(&self) -> Span {
        self.scatter
    }

    /// How far from the grid an observed refresh can be.
    pub fn doubt(&self) -> Span {
        (self.scatter * 4.0 + self.period / 64.0).min(self.period * (1.0 / 3.0))
    }

    /// The number of the first refresh after `at`. Numbers count from any one refresh.
    pub fn number_after(&self, at: Timestamp) -> Refreshes {
        // Half a nanosecond keeps a refresh's own rounded time from falling just before it.
        Refreshes::floor((at.minus(self.anchor).as_nanos() + 0.5) * self.per_nanosecond)
            + Refreshes::ONE
    }

    /// The number of the latest refresh that has happened by `at`, allowing for scatter.
    pub fn number_by(&self, at: Timestamp) -> Refreshes {
        Refreshes::floor((at.minus(self.anchor) + self.doubt()).as_nanos() * self.per_nanosecond)
    }

    pub fn number_nearest(&self, at: Timestamp) -> Refreshes {
        self.between(self.anchor, at)
    }

    /// The number of the refresh that `at` is an observation of, if it is near enough to any.
    pub fn number_at(&self, at: Timestamp) -> Option<Refreshes> {
        let number = self.number_nearest(at);
        ((at.minus(self.anchor) - self.period * number).abs() <= self.doubt()).then_some(number)
    }

    pub fn refresh(&self, number: Refreshes) -> Timestamp {
        self.anchor.shifted(self.period * number)
    }

    pub fn between(&self, earlier: Timestamp, later: Timestamp) -> Refreshes {
        Refreshes::floor(later.minus(earlier).as_nanos() * self.per_nanosecond + 0.5)
    }
}

/// For tests: a refresh every 10 ms from the origin.
#[cfg(test)]
pub(crate) fn every_10_ms() -> Grid {
    Grid::new(Timestamp::ZERO, Span::from_millis(10.0), Span::ZERO)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    #[test]
    fn refreshes_are_found_on_both_sides_of_the_anchor() {
        let grid = Grid::new(at_ms(103.0), ms(10.0), Span::ZERO);
        let after = |at| grid.refresh(grid.number_after(at_ms(at)));
        assert_eq!([after(45.0), after(113.0)], [at_ms(53.0), at_ms(123.0)]);
        assert_eq!(grid.number_nearest(at_ms(79.0)), Refreshes(-2));
    }

    #[test]
    fn a_time_within_the_scatter_of_a_refresh_has_reached_it() {
        let grid = Grid::new(Timestamp::ZERO, ms(10.0), ms(0.25));
        assert_eq!([19.0, 18.0].map(|at| grid.number_by(at_ms(at)).0), [2, 1]);
        assert_eq!([19.0, 18.0].map(|at| grid.number_at(at_ms(at))), [Some(Refreshes(2)), None]);
    }
}
