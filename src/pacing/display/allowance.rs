//! How far frames may get ahead of the pace that was asked for, whatever is believed.

use super::refresh::ROUGHLY;
use crate::span::Span;

/// At this many extra frames, each further one has to wait its full time. One more is under way.
const LIMIT: f64 = 16.0;
/// A probe stops short of that, which leaves room for a queue to fill afterwards.
const PROBE_LIMIT: f64 = 15.0;
/// The allowance is whole again this long after it was last drawn on.
pub(super) const RECOVERY: Span = Span::from_millis(800.0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    extra_frames: f64,
    /// Since a frame last drew on it.
    idle: Span,
}

impl Allowance {
    /// Takes a frame that only the platform held, and that lasted `interval` in place of `goal`.
    pub fn draw(&mut self, interval: Span, goal: Span, is_probing: bool) {
        let gain = 1.0 - interval / goal;
        // A monitor at the target is a little off it, and its frames jitter.
        let drawn = if is_probing { gain } else { gain - ROUGHLY };
        self.rest(interval);
        self.extra_frames = (self.extra_frames + drawn).max(0.0);
        if is_probing || drawn > 0.0 && self.extra_frames > 1.0 {
            self.idle = Span::ZERO;
        }
    }

    /// Takes a frame that a deadline of ours held.
    pub fn rest(&mut self, interval: Span) {
        self.idle += interval;
        if self.is_recovered() {
            self.extra_frames = 0.0;
        }
    }

    pub fn is_recovered(&self) -> bool {
        self.idle >= RECOVERY
    }

    /// Whether a probe can have this many more.
    pub fn covers(&self, frames: f64) -> bool {
        self.extra_frames + frames <= PROBE_LIMIT
    }

    /// Whether frames are running ahead already.
    pub fn is_drawn(&self) -> bool {
        self.extra_frames > 2.0
    }

    pub fn is_overdrawn(&self) -> bool {
        self.extra_frames >= LIMIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    #[test]
    fn free_frames_overdraw_it_and_a_rest_restores_it() {
        let mut allowance = Allowance::default();
        let frames = (1..100).find(|_| {
            allowance.draw(Span::ZERO, ms(10.0), false);
            allowance.is_overdrawn()
        });
        assert_eq!(frames, Some(17));
        allowance.rest(RECOVERY / 2.0);
        assert!(!allowance.covers(1.0));
        allowance.rest(RECOVERY / 2.0);
        assert!(allowance.covers(PROBE_LIMIT));
    }

    #[test]
    fn a_monitor_a_little_above_the_target_never_does() {
        let mut allowance = Allowance::default();
        (0..10_000).for_each(|frame| {
            allowance.draw(ms(if frame % 2 == 0 { 5.0 } else { 14.6 }), ms(10.0), false)
        });
        assert!(allowance.covers(10.0));
    }
}
