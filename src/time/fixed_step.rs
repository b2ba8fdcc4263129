use std::num::NonZeroU32;
use std::time::Duration;

use super::Time;
use super::console::{Console, ConsoleFrame};
use super::keeper::longest_delta;
use crate::Rate;
use crate::span::Span;

/// The mean delta is over about this many frames, and counts once there have been half as many.
const MEAN_OF: f64 = 64.0;
/// Frames come at the step rate if that mean is this near to whole steps. One hitch moves it less.
const IN_STEP: f64 = 1.5 / MEAN_OF;
/// A delta that is further than this from the usual steps is a hitch. 60 fps on 75 Hz is 0.6 off.
const MOST_JITTER: f64 = 0.75;

/// Turns frame deltas into a whole number of equal steps, for physics or an emulated machine.
///
/// The steps and the [`fraction`](Steps::fraction) add up to the sum of the deltas, less any time that
/// a limit drops. Once 32 frames have come at the step rate, each gets exactly one step. A plain
/// accumulator gives runs of zero and two there, whenever jitter carries it back and forth over a step.
///
/// ```
/// use steadyframe::{FixedStep, Pacer, Rate};
///
/// let mut pacer = Pacer::limited(Rate::from_hz(240.0)?);
/// let mut physics = FixedStep::new(Rate::from_hz(100.0)?);
/// let (mut previous, mut latest) = (0.0, 0.0);
/// while latest < 10.0 {
///     let steps = physics.advance_frame(pacer.begin_frame());
///     for _ in 0..steps.count {
///         (previous, latest) = (latest, latest + 100.0 * physics.step().as_secs_f64());
///     }
///     let drawn = previous + (latest - previous) * steps.fraction;
/// }
/// # Ok::<(), steadyframe::RateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct FixedStep {
    rate: Rate,
    most_steps: NonZeroU32,
    /// The most that [`Self::advance`] takes of a delta.
    longest_delta: Duration,
    frames: f64,
    /// Among about the last `MEAN_OF` frames.
    hitches: f64,
    console: Console,
    // The rest are counted in steps.
    owed: f64,
    mean_delta: f64,
    jitter: f64,
}

/// What one frame owes a [`FixedStep`] simulation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    /// How many steps to run now.
    pub count: u32,
    /// How far to interpolate from the state before the latest step to the one after it.
    ///
    /// It is from 0 to 1, except while frames come at about the step rate. To give each of those one
    /// step, it may pass either end by twice their unevenness, and at most by half. Do not clamp it,
    /// or they will judder.
    pub fraction: f64,
}

impl FixedStep {
    /// Steps at `rate`.
    pub fn new(rate: Rate) -> Self {
        Self {
            rate,
            most_steps: NonZeroU32::MAX,
            longest_delta: longest_delta(rate.period()),
            frames: 0.0,
            hitches: 0.0,
            console: Console::default(),
            // Half way is as far from a step as jitter can start.
            owed: 0.5,
            mean_delta: 0.0,
            jitter: 0.0,
        }
    }

    /// Runs at most `steps` in one frame and drops the time beyond them, so that a machine too
    /// slow for the simulation slows down instead of falling ever further behind.
    pub fn with_max_steps(self, steps: NonZeroU32) -> Self {
        let longest_delta = self.longest_delta.max(self.rate.time_of(steps.get().into()));
        Self { most_steps: steps, longest_delta, ..self }
    }

    /// The length of one step.
    pub fn step(&self) -> Duration {
        self.rate.period()
    }

    /// Adds a frame's [`delta`](Time::delta) and returns the steps that are due.
    pub fn advance_frame(&mut self, time: Time) -> Steps {
        self.add(time.delta())
    }

    /// The same for a delta of your own. As in a [`Time`], a stall counts as at most 250 ms or two
    /// steps, unless [`with_max_steps`](Self::with_max_steps) allows more.
    pub fn advance(&mut self, delta: Duration) -> Steps {
        self.add(delta.min(self.longest_delta))
    }

    pub(crate) fn advance_console(&mut self, frame: ConsoleFrame) -> u32 {
        self.console.advance(frame, self.rate.span(), |due| due.min(self.most_steps.get().into()))
    }

    fn add(&mut self, delta: Duration) -> Steps {
        let delta = Span::from(delta) / self.rate.span();
        self.owed += delta;
        let due = self.usual_steps(delta).unwrap_or(self.owed.floor().max(0.0));
        self.owed -= due;
        Steps { count: (due as u32).min(self.most_steps.get()), fraction: self.owed }
    }

    /// The steps that each frame lasts, if that is a whole number and this one is no exception.
    fn usual_steps(&mut self, delta: f64) -> Option<f64> {
        // The first frame and paused ones say nothing of the rate.
        if delta == 0.0 {
            return Some(0.0);
        }
        // So many hitches mean that the rate has changed, or that the first delta was a stall.
        if self.hitches > 8.0 {
            (self.frames, self.hitches) = (0.0, 0.0);
        }
        self.frames = (self.frames + 1.0).min(MEAN_OF);
        let change = delta - self.mean_delta;
        self.mean_delta +=
            if self.frames == 1.0 { change } else { change.clamp(-1.0, 1.0) / self.frames };

        let usual = self.mean_delta.round();
        let off = (delta - usual).abs();
        self.hitches *= 1.0 - 1.0 / MEAN_OF;
        if off >= MOST_JITTER {
            self.hitches += 1.0;
            return None;
        }
        self.jitter = off.max(self.jitter * (1.0 - 1.0 / 256.0));
        // The leeway follows the jitter, so that even frames are interpolated and not extrapolated.
        let leeway = (2.0 * self.jitter).clamp(0.002, 0.5);
        let is_in_step = usual >= 1.0
            && self.frames >= MEAN_OF / 2.0
            && self.hitches < 1.5
            && (self.mean_delta - usual).abs() < IN_STEP;
        (is_in_step && (-leeway..1.0 + leeway).contains(&(self.owed - usual))).then_some(usual)
    }
}
