//! What is a frame's delta? The step between predicted display times, on a leash to the clock.

use super::display::Grid;
use crate::Timestamp;
use crate::span::Span;

/// The share of a small error that each frame corrects.
const SLEW: f64 = 1.0 / 32.0;
/// How far animation time may get behind and ahead of the clock. The 50 ms between the two are room
/// for a queue to fill and drain, and all that a wrong belief about the monitor can cost.
const MOST_BEHIND: Span = Span::from_millis(20.0);
const MOST_AHEAD: Span = Span::from_millis(30.0);
const SLACK: Span = Span::from_millis(2.0);

/// The moment that a frame is drawn for, give or take an offset that its neighbours share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    /// A refresh of this grid.
    Refresh(Timestamp, Grid),
    /// A deadline of ours.
    Deadline(Timestamp),
    /// Nothing tells more than the clock does.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Animation {
    previous: Option<Aim>,
    usual: UsualStep,
    /// Time that has passed and is being paid out a little in each frame.
    owed: Span,
    /// Animation time less the clock's.
    lead: Span,
    is_running: bool,
}

impl Animation {
    /// Drops the time between the previous frame and the next one.
    pub fn skip(&mut self) {
        *self = Self { usual: self.usual, ..Self::default() };
    }

    /// The raw delta that frames have lately had.
    pub fn usual_step(&self) -> Option<Span> {
        self.usual.mean()
    }

    /// Our prediction of the step to a frame that began `raw` after the previous one. The pacing
    /// aims for `period`.
    pub fn predict(&mut self, aim: Aim, raw: Span, period: Option<Span>) -> Span {
        let usual = period.or(self.usual.mean()).map_or(raw, |usual| usual.min(raw));
        let Some(previous) = self.previous.replace(aim) else { return usual };
        self.usual.add(raw);
        // What has passed, the same without its noise, and how much noise there can be.
        let (passed, even, noise) = match (previous, aim) {
            (Aim::Refresh(before, _), Aim::Refresh(at, grid)) => {
                let even = grid.period() * grid.between(before, at);
                (at.minus(before), even, grid.scatter() * 2.0 + Span::from_millis(0.1))
            }
            (Aim::Deadline(before), Aim::Deadline(at)) => {
                (at.minus(before), at.minus(before), Span::ZERO)
            }
            _ => (raw, self.usual.mean, self.usual.noise()),
        };
        self.owed += passed - even;
        let share = if self.owed.abs() > noise { 1.0 } else { SLEW };
        // An animation that has got ahead slows down, and does not stop.
        let delta = (even + self.owed * share).max(usual / 8.0);
        let delta = delta.rounded();
        self.owed += even - delta;
        delta
    }

    /// The delta of a frame that should move by `step`, and began `raw` after the previous one.
    pub fn advance(&mut self, step: Span, raw: Span) -> Span {
        if !std::mem::replace(&mut self.is_running, true) {
            return step;
        }
        let lead = self.lead + step - raw;
        // Left at the very end of the leash, it would be pulled again by every jitter.
        let slack = SLACK.min(raw / 2.0);
        let lead = match lead {
            _ if lead > MOST_AHEAD => MOST_AHEAD - slack,
            _ if lead < -MOST_BEHIND => slack - MOST_BEHIND,
            _ => lead,
        };
        raw + lead - std::mem::replace(&mut self.lead, lead)
    }
}

/// Our predictions against the clock's own steps, judged by what the screen did.
///
/// Under a load that is noisy enough, a guess at the refresh only adds to the error.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contest {
    /// By how much the predictions have been closer, with a fading memory.
    advantage: Span,
    is_clock_closer: bool,
}

impl Contest {
    const MEMORY: Span = Span::from_millis(1000.0);
    /// The clock has to win by this share of the time, and keeps its place until it wins by a tenth
    /// of that.
    const MARGIN: f64 = 0.01;

    /// Takes a frame that lasted `raw`, and whose prediction was closer than the clock by
    /// `advantage`.
    pub fn add(&mut self, advantage: Span, raw: Span) {
        // A run of good predictions is little credit against bad ones later.
        let most = Self::MEMORY * Self::MARGIN * 3.0;
        self.advantage = (self.advantage.towards(Span::ZERO, (raw / Self::MEMORY).min(1.0))
            + advantage)
            .min(most)
            .max(-most);
        let margin = if self.is_clock_closer { Self::MARGIN / 10.0 } else { Self::MARGIN };
        self.is_clock_closer = self.advantage < -Self::MEMORY * margin;
    }

    pub fn is_clock_closer(&self) -> bool {
        self.is_clock_closer
    }
}

/// The usual raw delta, for frames that have neither a deadline nor a refresh grid.
#[derive(Clone, Copy, Debug, Default)]
struct UsualStep {
    mean: Span,
    deviation: Span,
    samples: u32,
    outliers_in_a_row: u32,
}

impl UsualStep {
    fn add(&mut self, raw: Span) {
        let (error, noise) = (raw - self.mean, self.noise());
        self.deviation = self.deviation.towards(error.abs().min(noise), 1.0 / 8.0);
        if error.abs() <= noise {
            self.samples = (self.samples + 1).min(32);
            self.mean += error / f64::from(self.samples);
            self.outliers_in_a_row = 0;
        } else if self.samples > 0 && self.outliers_in_a_row < 2 {
            self.outliers_in_a_row += 1;
        } else {
            // The rate has changed.
            (self.mean, self.samples, self.outliers_in_a_row) = (raw, 1, 0);
        }
    }

    fn mean(&self) -> Option<Span> {
        (self.samples > 0).then_some(self.mean)
    }

    fn noise(&self) -> Span {
        (self.deviation * 5.0 + self.mean / 32.0).min(self.mean / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::display::every_10_ms;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    /// The deltas of frames that are each an aim and a raw delta in milliseconds.
    fn deltas(frames: impl IntoIterator<Item = (Aim, f64)>) -> Vec<Span> {
        let mut animation = Animation::default();
        let delta = |(aim, raw)| {
            let step = animation.predict(aim, ms(raw), None);
            animation.advance(step, ms(raw))
        };
        frames.into_iter().map(delta).skip(1).collect()
    }

    fn refresh(at: f64) -> Aim {
        Aim::Refresh(at_ms(at), every_10_ms())
    }

    #[test]
    fn delta_is_the_step_between_refreshes_whatever_the_clock_says() {
        let frames = [(0.0, 0.0), (10.0, 12.0), (20.0, 8.0), (50.0, 27.0)];
        assert_eq!(deltas(frames.map(|(at, raw)| (refresh(at), raw))), [10.0, 10.0, 30.0].map(ms));
    }

    #[test]
    fn no_prediction_takes_the_animation_far_from_the_clock() {
        for predicted_step in [0.0, 1000.0] {
            let frames = (0..=100).map(|frame| (refresh(f64::from(frame) * predicted_step), 10.0));
            let deltas = deltas(frames);
            assert!((ms(980.0)..=ms(1030.0)).contains(&deltas.iter().copied().sum()));
            assert!(deltas[99].is_near(ms(10.0), 0.2));
        }
    }

    #[test]
    fn another_kind_of_aim_is_no_jump() {
        let frames =
            [Aim::Deadline(at_ms(0.0)), Aim::Deadline(at_ms(10.0)), refresh(60.0), refresh(70.0)];
        assert_eq!(deltas(frames.map(|aim| (aim, 10.0))), [ms(10.0); 3]);
    }

    #[test]
    fn with_no_aim_the_noise_is_smoothed_and_a_hitch_is_not() {
        let jitter = (0..200).map(|frame| if frame % 2 == 0 { 10.2 } else { 9.8 });
        let deltas = deltas(jitter.chain([50.0]).map(|raw| (Aim::Unknown, raw)));
        assert!(deltas[150..199].iter().all(|delta| delta.is_near(ms(10.0), 0.003)));
        assert!(deltas[199].is_near(ms(50.0), 0.01));
    }
}
