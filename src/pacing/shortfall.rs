//! The definition of a missed refresh.

use super::deadlines::MOST_FRAMES_AHEAD;
use crate::span::Span;

/// How far the screen is behind the pacing's plan, short of the refreshes that have been counted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shortfall {
    refreshes: f64,
}

/// Noise may put the screen this share of a refresh behind or ahead.
const NOISE: f64 = 0.25;

impl Shortfall {
    /// Takes a frame that was shown `step` after the one before it, and was meant to be after
    /// `planned`. Returns the refreshes that should have had a new frame and showed the old one.
    pub fn missed(&mut self, step: Span, planned: Span, period: Span) -> u32 {
        let (lasted, meant) = (step / period, planned / period);
        let behind = self.refreshes + lasted - meant;
        let (missed, least) = if (meant - meant.round()).abs() < meant / 1000.0 {
            ((behind + 2.0 * NOISE - 1e-6).floor(), -NOISE)
        } else {
            // Either of the two nearest steps is right, as long as the mean holds. That puts the
            // screen up to a refresh behind, or some way ahead, with no frame being late.
            (
                (behind - NOISE).floor().max(lasted.round() - meant.ceil()),
                -meant * MOST_FRAMES_AHEAD,
            )
        };
        self.refreshes = (behind - missed.max(0.0)).max(least);
        missed as u32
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
