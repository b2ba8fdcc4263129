//! Does vsync hold frames? Setting a swap interval proves nothing, so frames have to show it.

use super::DEEPEST_QUEUE;
use crate::pacing::frame::Frame;
use crate::pacing::work::Work;
use crate::span::{Span, quantiles};

/// A rate that is not measured closely may be this share too low.
const TOLERANCE: f64 = 0.03;
/// Frames may gain this many refreshes by jitter alone.
const JITTER: f64 = 1.5;
/// The room in an empty queue. A loop that never waits has no jitter to allow for.
const EMPTY: f64 = DEEPEST_QUEUE - JITTER;
/// Frames in a row that make a pattern.
const RUN: usize = 12;

/// What the driver does with vsync.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::pacing) enum Vsync {
    #[default]
    Trusted,
    /// With it on, frames came this far apart.
    Ignored(Span),
    /// With it off, frames wait for the monitor.
    Forced,
}

/// How many more frames a queue could take. Frames that go on when it can take none have outrun the
/// monitor that we believe in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room(f64);

impl Default for Room {
    fn default() -> Self {
        Self(EMPTY)
    }
}

impl Room {
    /// Takes a frame that was let go `interval` after the one before, where `step` was the least.
    pub fn count(&mut self, interval: Span, step: Span, is_exact: bool) {
        let tolerance = if is_exact { 0.005 } else { TOLERANCE };
        self.0 = (self.0 + interval / step * (1.0 + tolerance) - 1.0).min(EMPTY);
    }

    /// Takes that a frame had to wait for a refresh.
    pub fn fill(&mut self) {
        self.0 = self.0.min(0.0);
    }

    pub fn is_outrun(self) -> bool {
        self.0 < -JITTER
    }
}

/// The intervals between the latest frames, if at least three quarters of them `waited`.
fn intervals<'a>(
    frames: impl Iterator<Item = &'a Frame> + Clone,
    waited: impl Fn(&Frame) -> bool,
) -> Option<impl Iterator<Item = Span> + Clone> {
    let run = frames.clone().take(RUN).filter(|frame| waited(frame)).count();
    let ends = frames.map(|frame| frame.blocked.end);
    let intervals = ends.clone().zip(ends.skip(1)).take(RUN).map(|(at, before)| at.minus(before));
    (run * 4 >= RUN * 3).then_some(intervals)
}

/// Whether a monitor with this `period` holds the latest `frames`, which have vsync off. Their own
/// deadlines, if they have any, are `step` apart.
pub(super) fn is_forced<'a>(
    frames: impl Iterator<Item = &'a Frame> + Clone,
    period: Span,
    step: Span,
    work: &Work,
    so_far: Vsync,
) -> bool {
    let step =
        if frames.clone().next().is_some_and(Frame::has_deadline) { step } else { Span::ZERO };
    let waited = |frame: &Frame| {
        frame.record.status.swap_interval == 0
            && frame.blocked_for() - work.gpu.typical > period / 8.0
    };
    // A hitch empties the queue, and frames then take a while to wait again.
    if so_far == Vsync::Forced {
        let recent =
            frames.clone().take(RUN).map(|frame| Span::from(frame.record.time.raw_delta()));
        return recent.sum::<Span>() > period * (RUN as f64 - DEEPEST_QUEUE)
            && frames.take(4 * RUN).any(waited);
    }
    intervals(frames, waited).is_some_and(|mut intervals| {
        let typical = intervals.clone().sum::<Span>() / intervals.clone().count() as f64;
        let is_held_back = typical.is_near(period, 0.05) && typical > step * 1.01;
        // Under a slower limiter the mean rate holds, but intervals come in whole refreshes.
        is_held_back
            || step > period
                && intervals.all(|interval| {
                    let off_grid = interval.out_of_step(period);
                    off_grid < period / 4.0 && off_grid * 2.0 < (interval - step).abs()
                })
    })
}

/// The rate at which the platform takes the latest `frames`, if they spend most of their time
/// waiting for it. It need not keep to any grid.
pub(super) fn rough_period<'a>(
    frames: impl Iterator<Item = &'a Frame> + Clone,
    work: Span,
) -> Option<Span> {
    let waited =
        |frame: &Frame| !frame.has_deadline() && frame.spacing == 1 && frame.blocked_for() > work;
    let [short, typical, long] = quantiles(intervals(frames, waited)?, [0.2, 0.5, 0.8]);
    short.is_near(long, 0.2).then_some(typical)
}
