//! Finds a refresh period in the steps between frames, where the believed one does not fit.
//!
//! Frames that are too slow to take every refresh still give the period away, if some of them last
//! one refresh longer than others.

use crate::Timestamp;
use crate::span::{Refreshes, Span};

const STEPS: usize = 20;
/// A length of step counts once this many have it.
const COMMON: usize = 3;
const SHORTEST_PERIOD: Span = Span::from_millis(1.5);
/// Longer steps are hitches, and too long to count refreshes in.
const LONGEST_STEP: Span = Span::from_millis(100.0);
/// Even hardware timestamps are this far off.
const RESOLUTION: Span = Span::from_millis(0.02);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Search {
    steps: [Span; STEPS],
    len: usize,
    /// What the previous search found.
    candidate: Option<Span>,
    /// The latest refresh, and when its frame was ready.
    latest: Option<(Timestamp, Timestamp)>,
}

impl Search {
    /// Takes that a frame's refresh went unseen, so that the next step would span two frames.
    pub fn skip(&mut self) {
        self.latest = None;
    }

    pub fn latest(&self) -> Option<Timestamp> {
        self.latest.map(|(at, _)| at)
    }

    /// Takes the refresh that showed the next frame, which was `ready` then. Now and then that
    /// completes a search.
    pub fn add(&mut self, at: Timestamp, ready: Timestamp) -> Option<Span> {
        let (before, ready_before) = self.latest.replace((at, ready))?;
        let step = at.minus(before);
        // A variable monitor gives back our own steps, whatever they are.
        let is_echo = step.is_near(ready.minus(ready_before), 0.02);
        if is_echo || !(SHORTEST_PERIOD..LONGEST_STEP).contains(&step) {
            return None;
        }
        self.steps[self.len] = step;
        self.len = (self.len + 1) % STEPS;
        if self.len > 0 {
            return None;
        }
        self.steps.sort_unstable_by(|a, b| a.as_nanos().total_cmp(&b.as_nanos()));
        let short = self.steps[COMMON / 2];
        let counts =
            (1..).map(Refreshes).take_while(|count| short / count.as_f64() >= SHORTEST_PERIOD);
        let found = counts.into_iter().find_map(|count| self.period_if(short, count));
        let earlier = std::mem::replace(&mut self.candidate, found);
        // Among the many short periods that long steps allow, chance fits one now and then.
        found.filter(|&period| {
            short < period * 3.5 || earlier.is_some_and(|it| it.is_near(period, 0.02))
        })
    }

    /// The period, if steps about as long as `short` are `count` refreshes.
    fn period_if(&self, short: Span, count: Refreshes) -> Option<Span> {
        let reach = short / count.as_f64() / 2.0;
        let (lower, _) = self.cluster(short, reach)?;
        let (upper, noise) = self.cluster(lower + lower / count.as_f64(), reach)?;
        let period = (lower + upper) / (2.0 * count.as_f64() + 1.0);
        // Any two lengths are nearly multiples of something, so only the noise may part them.
        let is_exact = (upper - lower - period).abs() <= noise * 2.0 + RESOLUTION;
        let misfit =
            self.steps.iter().map(|step| step.out_of_step(period)).sum::<Span>() / STEPS as f64;
        (is_exact && misfit < (period / 11.0).min(noise * 3.0 + RESOLUTION)).then_some(period)
    }

    /// The mean and the scatter of the steps within `reach` of `about`, if they are common.
    fn cluster(&self, about: Span, reach: Span) -> Option<(Span, Span)> {
        let near = self.steps.iter().copied().filter(|&step| (step - about).abs() < reach);
        let count = Some(near.clone().count()).filter(|&count| count >= COMMON)? as f64;
        let mean = near.clone().sum::<Span>() / count;
        Some((mean, near.map(|step| (step - mean).abs()).sum::<Span>() / count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    fn found(steps_ms: &[f64]) -> Option<Span> {
        let (mut search, mut now_ms) = (Search::default(), 0.0);
        steps_ms.iter().cycle().take(100).find_map(|step_ms| {
            now_ms += step_ms;
            search.add(at_ms(now_ms), Timestamp::ZERO)
        })
    }

    #[test]
    fn steps_one_refresh_apart_give_the_period() {
        assert_eq!(found(&[14.0, 14.0, 21.0, 14.0, 21.0]), Some(ms(7.0)));
        assert_eq!(found(&[16.0, 18.0, 16.0, 16.0, 40.0]), Some(ms(2.0)));
        assert!(found(&[10.4, 19.5, 9.7, 10.2, 20.3, 9.9]).unwrap().is_near(ms(10.0), 0.01));
    }

    #[test]
    fn even_random_or_unrelated_steps_give_none() {
        assert_eq!(found(&[16.0]), None);
        assert_eq!(found(&[16.0, 23.0]), None);
        assert_eq!(found(&[11.3, 17.9, 13.1, 19.7, 12.2, 15.6, 14.9, 18.4, 16.7, 10.1]), None);
    }
}
