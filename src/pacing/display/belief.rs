//! All that the rest of the core knows about the monitor. docs/pacing.md draws the states.

use super::grid::Grid;
use super::refresh::RateRange;
use crate::Rate;
use crate::span::Span;

/// The share of a period by which a frame is ready before it has to be. Any more than a whole one
/// and the refresh before would take it; frames are more often late than early.
pub(super) const IN_HAND: f64 = 0.75;

/// What the monitor is doing with our frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Belief {
    /// It may hold them, but keeps to no grid that we know.
    Unknown,
    /// Frames that are given to it without a pause keep to a grid. It may still be variable.
    Regular(Footing),
    /// It refreshes on one grid, whenever frames come.
    Fixed(Footing),
    /// It refreshes when a frame comes.
    Variable,
    /// Vsync is on and does not hold them.
    NotHolding,
    /// Vsync is off and holds them all the same.
    Forcing,
}

/// What a grid rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Footing {
    /// Frames are seen to land on it.
    Seen,
    /// A probe measured it, and nothing has been seen since. Its phase drifts.
    Remembered,
    /// It has the reported period and any phase.
    Assumed,
}

/// What a way of pacing is chosen by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub belief: Belief,
    pub wants_probe: bool,
    pub reported: Option<Rate>,
    pub range: Option<RateRange>,
    /// The longest swap interval that has not failed; 0 if none can be set.
    pub longest_interval: u32,
}

/// What a frame's refresh is worked out from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry {
    pub grid: Grid,
    /// Whether the grid was fitted, and is not just the believed period.
    pub is_fitted: bool,
    /// How long before a refresh a frame has to be ready.
    pub latch: Span,
}

impl Geometry {
    /// How long before its refresh a held frame is ready, if its work allows.
    pub fn widest_lead(self) -> Span {
        self.latch + self.grid.period() * IN_HAND
    }
}
