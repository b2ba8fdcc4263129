use std::num::NonZeroU32;
use std::time::Duration;

use crate::Rate;
use crate::span::Span;

/// A cadence puts frames up to one step behind, and the pacer makes up two more by itself.
const MOST_BEHIND: f64 = 3.0;

/// Turns frame deltas into a whole number of equal steps, for physics or an emulated machine.
///
/// When frames come at the step rate, every frame gets exactly one step. A plain accumulator
/// gives runs of zero and two there, whenever jitter carries it back and forth over a step.
///
/// ```
/// use std::time::Duration;
/// use steadyframe::{FixedStep, Rate};
///
/// let mut physics = FixedStep::new(Rate::from_hz(100.0)?);
/// let steps = physics.advance(Duration::from_millis(32));
/// assert_eq!(steps.count, 3);
/// // Draw `steps.fraction` of the way from the previous state to the latest one.
/// # Ok::<(), steadyframe::RateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct FixedStep {
    rate: Rate,
    catch_up: Duration,
    // The rest are counted in steps.
    owed: f64,
    previous_delta: Option<f64>,
    jitter: f64,
    /// By how much frames at the step rate have fallen behind it.
    behind: f64,
}

/// What one frame owes a [`FixedStep`] simulation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    /// How many steps to run now.
    pub count: u32,
    /// How far to interpolate from the state before the latest step to the one after it, 0 to 1.
    pub fraction: f64,
}

impl FixedStep {
    /// Steps at `rate`. One frame runs at most 250 ms of them, or two if that is more.
    pub fn new(rate: Rate) -> Self {
        Self {
            rate,
            catch_up: Duration::from_millis(250).max(rate.time_of(2)),
            // Half way is as far from a step as jitter can start.
            owed: 0.5,
            previous_delta: None,
            jitter: 0.0,
            behind: 0.0,
        }
    }

    /// Runs at most `steps` in one frame and drops the time beyond them, so that a machine too
    /// slow for the simulation slows down instead of falling ever further behind.
    pub fn with_max_steps(self, steps: NonZeroU32) -> Self {
        Self { catch_up: self.rate.time_of(steps.get().into()), ..self }
    }

    /// The length of one step.
    pub fn step(&self) -> Duration {
        self.rate.period()
    }

    /// Adds one frame's delta and returns the steps that are due.
    pub fn advance(&mut self, delta: Duration) -> Steps {
        let delta = Span::from(delta) / self.rate.span();
        self.owed += delta;

        let usual = delta.round();
        let previous = self.previous_delta.replace(delta).filter(|it| it.round() == usual);
        let leeway = self.leeway(previous.map_or(0.0, |previous| (delta - previous).abs()));
        let keeps_step = usual >= 1.0
            && (previous.is_some() || usual == 1.0)
            && (delta - usual).abs() <= leeway
            && (-leeway..1.0 + leeway).contains(&(self.owed - usual));
        let due = if keeps_step { usual } else { self.owed.floor().max(0.0) };
        self.owed -= due;
        Steps { count: due.min(self.most_steps()) as u32, fraction: self.owed.clamp(0.0, 1.0) }
    }

    /// The steps for a frame that is meant to last one on average, however long this one does.
    pub(crate) fn advance_in_step(&mut self, delta: Duration) -> u32 {
        // Frames that ran ahead, as a probe's do, are not paid for later.
        self.behind = (self.behind + Span::from(delta) / self.rate.span() - 1.0).max(0.0);
        let extra = (self.behind - MOST_BEHIND).ceil().max(0.0);
        self.behind -= extra;
        (1.0 + extra).min(self.most_steps()) as u32
    }

    fn most_steps(&self) -> f64 {
        (Span::from(self.catch_up) / self.rate.span()).round()
    }

    /// How far the accumulator may stray past a step. It follows the jitter in the deltas, since
    /// the fraction stands still while it strays, and clean deltas should not pay for that.
    fn leeway(&mut self, change: f64) -> f64 {
        self.jitter = change.max(self.jitter * (1.0 - 1.0 / 256.0));
        (2.0 * self.jitter).clamp(0.002, 0.5)
    }
}
