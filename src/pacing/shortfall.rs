//! The definition of a missed refresh.

use crate::span::{Refreshes, Span};

/// Even deadlines that are no multiple of the period put the screen up to a refresh behind, and
/// jitter a little more, with no frame being late.
const UNAIMED_SLACK: f64 = 0.25;

/// How far the screen is behind the pacing's plan, short of the refreshes that have been counted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shortfall {
    refreshes: f64,
}

impl Shortfall {
    /// Takes a frame that was shown `step` after the one before it, and was meant to be after
    /// `planned`. Returns the refreshes that should have had a new frame and showed the old one.
    pub fn missed(&mut self, step: Span, planned: Span, period: Span) -> u32 {
        if step < planned + period / 4.0 && self.refreshes == 0.0 {
            return 0;
        }
        if planned.out_of_step(period) < period / 50.0 {
            self.refreshes = 0.0;
            return (step - planned).in_refreshes(period).count();
        }
        let behind =
            (self.refreshes + step.in_refreshes(period).as_f64() - planned / period).max(0.0);
        let missed = Refreshes::floor(behind - UNAIMED_SLACK).count();
        self.refreshes = behind - f64::from(missed);
        missed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    fn missed(steps_ms: &[f64], planned_ms: f64) -> u32 {
        let mut shortfall = Shortfall::default();
        steps_ms
            .iter()
            .cycle()
            .take(100)
            .map(|&step| shortfall.missed(ms(step), ms(planned_ms), ms(10.0)))
            .sum()
    }

    #[test]
    fn a_late_frame_counts_and_an_early_one_makes_up_for_nothing() {
        assert_eq!(
            [missed(&[20.0], 20.0), missed(&[40.0], 20.0), missed(&[30.0, 10.0], 20.0)],
            [0, 200, 50]
        );
    }

    #[test]
    fn a_step_between_two_refreshes_may_take_either_as_long_as_the_mean_holds() {
        assert_eq!([missed(&[20.0, 20.0, 30.0, 20.0, 30.0], 24.0), missed(&[30.0], 24.0)], [0, 59]);
    }
}
