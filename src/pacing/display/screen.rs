//! The one model of how frames reach the screen.

use super::Grid;
use crate::Timestamp;
use crate::span::Span;

/// Drivers queue up to this many frames.
pub(in crate::pacing) const DEEPEST_QUEUE: f64 = 4.0;

/// What is believed of the monitor, as far as it bears on when a frame is shown.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::pacing) struct Screen {
    /// With variable refresh, the shortest.
    pub period: Option<Span>,
    /// `None` unless the monitor is fixed and its phase has been seen.
    pub grid: Option<Grid>,
    /// How long before a refresh of the grid a frame has to be ready.
    pub latch: Span,
    /// A swap that takes no longer than this has not waited for the monitor.
    pub wait_threshold: Span,
    /// Under a display link a swap may wait for anything, so its length tells nothing.
    pub is_linked: bool,
}

impl Screen {
    /// When a frame that is `ready` then is shown, at least `spacing` refreshes after the
    /// `previous` one. Vsync is off at a spacing of 0.
    pub fn landing(
        &self,
        ready: Timestamp,
        previous: Option<Timestamp>,
        spacing: u32,
    ) -> Timestamp {
        let Some(period) = self.period.filter(|_| spacing > 0) else { return ready };
        let first = self.grid.map_or(ready, |grid| grid.after(ready.shifted(self.latch)));
        let in_turn = previous.map_or(first, |at| at.shifted(period * f64::from(spacing)));
        let latest = first.shifted(period * f64::from(spacing) * DEEPEST_QUEUE);
        let at = in_turn.min(latest).max(first);
        self.grid.map_or(at, |grid| grid.nearest(at))
    }
}
