//! Notices a driver that waits for the monitor although vsync is off.

use super::run::Run;
use crate::span::Span;

/// Whether these frames were held by a monitor with this `period`. Their own deadlines are `own`
/// apart, which is zero if they have none.
pub(super) fn is_forced(run: &Run, period: Span, own: Span) -> bool {
    if run.mean_wait() <= period / 4.0 || !run.is_blocked() {
        return false;
    }
    let held_back = run.keeps_to(period) && run.typical() > own * 1.01;
    // Under a slower limiter the mean rate holds, but intervals come in whole refreshes.
    let quantised = run.mean().is_near(own, 0.1)
        && run.intervals().all(|interval| {
            let off_grid = interval.out_of_step(period);
            off_grid < period / 4.0 && off_grid * 2.0 < (interval - own).abs()
        });
    held_back || quantised
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::display::run::{beat, run_of};
    use crate::span::ms;

    fn forced(intervals_ms: [f64; 5], own_ms: f64) -> bool {
        is_forced(&run_of(intervals_ms.map(|interval| beat(interval, 1.0))), ms(10.0), ms(own_ms))
    }

    #[test]
    fn frames_on_the_monitors_beat_and_off_their_own_are_forced() {
        assert!(forced([10.0; 5], 4.0) && forced([10.0; 5], 0.0));
        assert!(forced([20.0, 30.0, 20.0, 30.0, 20.0], 24.0));
    }

    #[test]
    fn a_slow_swap_under_a_limiter_is_not() {
        assert!(!forced([10.0; 5], 10.0) && !forced([24.0; 5], 24.0));
    }
}
