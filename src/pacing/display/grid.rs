//! The moments at which a monitor refreshes.

use crate::Timestamp;
use crate::span::{Refreshes, Span};

/// A period and a phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    anchor: Timestamp,
    period: Span,
    scatter: Span,
}

impl Grid {
    /// A grid with a refresh at `anchor`, whose observations lie a mean `scatter` from it.
    pub fn new(anchor: Timestamp, period: Span, scatter: Span) -> Self {
        Self { anchor, period, scatter }
    }

    pub fn with_period(self, period: Span) -> Self {
        Self { period, ..self }
    }

    pub fn period(&self) -> Span {
        self.period
    }

    pub fn scatter(&self) -> Span {
        self.scatter
    }

    /// How far from the grid an observed refresh can be.
    pub fn doubt(&self) -> Span {
        (self.scatter * 4.0 + self.period / 64.0).min(self.period / 3.0)
    }

    /// The first refresh after `at`.
    pub fn after(&self, at: Timestamp) -> Timestamp {
        self.refresh(self.index_before(at) + Refreshes::ONE)
    }

    /// The latest refresh that has happened by `at`, allowing for scatter.
    pub fn latest_by(&self, at: Timestamp) -> Timestamp {
        self.refresh(self.index_before(at.shifted(self.doubt())))
    }

    pub fn nearest(&self, at: Timestamp) -> Timestamp {
        self.step(at, Refreshes::NONE)
    }

    /// The refresh that lies `count` from the one nearest to `from`.
    pub fn step(&self, from: Timestamp, count: Refreshes) -> Timestamp {
        self.refresh(self.between(self.anchor, from) + count)
    }

    pub fn between(&self, earlier: Timestamp, later: Timestamp) -> Refreshes {
        later.minus(earlier).in_refreshes(self.period)
    }

    fn index_before(&self, at: Timestamp) -> Refreshes {
        Refreshes::floor(at.minus(self.anchor) / self.period)
    }

    fn refresh(&self, index: Refreshes) -> Timestamp {
        self.anchor.shifted(self.period * index)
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
        assert_eq!(grid.after(at_ms(45.0)), at_ms(53.0));
        assert_eq!(grid.after(at_ms(113.0)), at_ms(123.0));
        assert_eq!(grid.step(at_ms(129.0), Refreshes(-2)), at_ms(113.0));
    }

    #[test]
    fn a_time_within_the_scatter_of_a_refresh_has_reached_it() {
        let grid = Grid::new(Timestamp::ZERO, ms(10.0), ms(0.25));
        assert_eq!(grid.latest_by(at_ms(19.0)), at_ms(20.0));
        assert_eq!(grid.latest_by(at_ms(18.0)), at_ms(10.0));
    }
}
