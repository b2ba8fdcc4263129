//! The one measure of stutter: each frame's step against the step that was expected of it.
//!
//! Our own frames are expected to keep to our plan, and to last as long as they were animated for. Another
//! program's are expected to be like their neighbours. A frame that comes early jerks as a late one does,
//! and is counted among them.

use std::ops::Range;

use serde::Serialize;

use super::episodes::EPISODE_GAP_S;
use super::excerpt::Excerpt;
use super::finding::Kind;
use super::limits::Bound;
use super::neighbours::{Block, around};
use super::statistics::mean;
use super::stream::Setup;
use crate::Fate;
use crate::decimals::rounded;

/// A step may be off by this share. 60 fps on 144 Hz, the mildest common judder, is off by 25%.
const TOLERANCE: f64 = 0.22;
/// It may also be off by most of itself, within these bounds. The first is under a refresh at 500 Hz.
const NOISE_MS: (f64, f64) = (1.5, 4.0);
/// Steps that stay this much longer than planned have no tolerance.
const SHORTFALL: f64 = 1.02;
/// Film is the slowest rate that passes for motion. Unless it was planned, no slower one is expected.
const FILM_MS: f64 = 1e3 / 23.5;
/// A hitch is this much longer than five in six of its neighbours: one more refresh at half the rate.
const HITCH: f64 = 1.45;
/// Frames that wait in a queue were paced by the plan of this many frames ago.
pub(super) const QUEUE: usize = 4;
/// A window that closes may lose its last frames. Over a longer time, the screen stood still.
const CLOSING_MS: f64 = 250.0;

/// A frame that stayed far longer than its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LongFrame {
    /// When it began, from the file's first row.
    pub at_seconds: f64,
    /// How long it lasted.
    pub duration_ms: f64,
    /// How long it was expected to.
    pub usual_ms: f64,
}

/// A step that was not as expected. Every frame of a long run can have one, so it is kept small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Late {
    pub at_s: f32,
    /// Of the frame that ended the step.
    pub index: u32,
    pub step_ms: f32,
    pub expected_ms: f32,
    pub lost_ms: f32,
    /// The usual time between presents around it.
    pub interval_ms: f32,
    /// How many frames before that one were dropped.
    pub dropped: u8,
    pub is_hitch: bool,
    pub cause: Kind,
    /// The processor whose work explains it.
    pub bound: Option<Bound>,
}

impl Late {
    pub fn hitch(&self) -> Option<LongFrame> {
        let [at_seconds, duration_ms, usual_ms] =
            [self.at_s, self.step_ms, self.expected_ms].map(|it| rounded(it.into()));
        self.is_hitch.then_some(LongFrame { at_seconds, duration_ms, usual_ms })
    }

    pub fn row(&self) -> usize {
        self.index as usize
    }

    /// Those of its step. A queue parts cause and effect by up to `reach` more.
    pub fn rows(&self, run: &Excerpt, reach: usize) -> Range<usize> {
        let first = self.row().saturating_sub(usize::from(self.dropped) + reach);
        first..run.frames.len().min(self.row() + reach)
    }

    pub fn end_s(&self) -> f64 {
        f64::from(self.at_s + self.step_ms / 1e3)
    }

    pub fn is_near(&self, at_s: f64, reach_s: f64) -> bool {
        (f64::from(self.at_s) - reach_s..self.end_s() + reach_s).contains(&at_s)
    }
}

/// What a block's frames are held against.
struct Neighbours<'a> {
    run: &'a Excerpt<'a>,
    usual_ms: [f64; 2],
    /// The usual time between presents, and the time that they keep up for longer under one plan.
    interval_ms: f64,
    lasting_ms: Option<f64>,
    /// Whether the animation keeps real time here, and is not slowed or sped up on purpose.
    is_real_time: bool,
}

impl<'a> Neighbours<'a> {
    fn of(run: &'a Excerpt, blocks: &[Block], at: usize) -> Self {
        let Block { frames: rows, steps, intervals } = &blocks[at];
        let [least_ms, most_ms] = around(blocks, at, |it| it.steps.usual_ms);
        let errors_ms = run.frames[rows.clone()].iter().filter_map(|it| it.animation_error.get());
        let lasting_ms = |it: &Block| it.intervals.mean_ms.min(it.intervals.usual_ms);
        let lasting_ms = around(blocks, at, lasting_ms)[1].min(lasting_ms(&blocks[at]));
        Self {
            run,
            usual_ms: [least_ms.min(steps.usual_ms), most_ms],
            interval_ms: intervals.usual_ms,
            lasting_ms: (run.setup(rows.start) == run.setup(rows.end - 1)).then_some(lasting_ms),
            is_real_time: mean(errors_ms).is_some_and(|ms| ms.abs() < 0.1 * steps.mean_ms),
        }
    }

    /// The step that was expected, if `step_ms` is too far from it.
    fn expected_ms(&self, row: usize, step_ms: f64, dropped: usize) -> Option<f64> {
        let tolerance_ms = |ms: f64| (0.8 * ms).clamp(NOISE_MS.0, NOISE_MS.1).max(TOLERANCE * ms);
        let is_off = |ms: &f64| (step_ms - ms).abs() > tolerance_ms(*ms);
        let (run, frame, [least_ms, most_ms]) = (self.run, &self.run.frames[row], self.usual_ms);
        let planned_ms = run.setup(row).and_then(Setup::step_ms);
        if planned_ms.is_none() && most_ms.min(step_ms) > FILM_MS {
            return Some(FILM_MS);
        }
        let Some(setup) = run.setup(row) else {
            // Where most frames are shown, the picture leaps over one that is dropped.
            let leaps = dropped > 0 && step_ms < 1.3 * self.interval_ms;
            let leap_ms = leaps.then_some(step_ms + dropped as f64 * self.interval_ms);
            return Some(step_ms.clamp(least_ms, most_ms)).filter(is_off).or(leap_ms);
        };
        let refresh_ms = setup.refresh_ms().unwrap_or(0.0);
        let planned = |row| run.setup(row)?.longest_step_ms();
        let longest_ms = |row| planned(row).unwrap_or(most_ms.max(refresh_ms));
        let longest_ms = longest_ms(row).max(longest_ms(row.saturating_sub(QUEUE)));
        let error_ms = frame.animation_error.get().filter(|_| self.is_real_time);
        // A step that the cadence allows, and that was animated for, is seen as no miss.
        let is_seen =
            error_ms.is_none_or(|ms| ms.abs().max(step_ms - longest_ms) > refresh_ms / 2.0);
        let missed_ms = f64::from(frame.missed_refreshes) * refresh_ms;
        let due_ms = (step_ms - missed_ms).max(refresh_ms.min(step_ms / 2.0)).min(longest_ms);
        let overdue_ms = Some(longest_ms).filter(|ms| step_ms > *ms && is_off(ms));
        let falls_short =
            |ms: &f64| self.lasting_ms.is_some_and(|it| it.min(step_ms) > ms * SHORTFALL);
        (missed_ms > 0.0 && is_seen)
            .then_some(due_ms)
            .or(overdue_ms)
            .or(error_ms.map(|ms| step_ms + ms).filter(is_off))
            .or(planned_ms.filter(falls_short))
    }
}

pub(super) fn find(run: &Excerpt, blocks: &[Block]) -> Vec<Late> {
    // How far the screen has fallen behind in this episode, and when it last did.
    let (mut late, mut lag_ms, mut lag_at_s) = (Vec::new(), 0.0, 0.0);
    // Since the latest step: the frames that were dropped, their time, and the longest interval.
    let (mut dropped, mut dropped_ms, mut longest_ms) = (0, 0.0, 0.0_f64);
    for (at, block) in blocks.iter().enumerate() {
        let neighbours = Neighbours::of(run, blocks, at);
        let long_step_ms = HITCH * around(blocks, at, |it| it.steps.long_ms)[1];
        let long_interval_ms = HITCH * around(blocks, at, |it| it.intervals.long_ms)[1];
        for row in block.frames.clone() {
            let (frame, interval_ms) = (&run.frames[row], run.interval_ms(row).unwrap_or(0.0));
            longest_ms = longest_ms.max(interval_ms);
            let ends_unshown = row + 1 == run.frames.len() && dropped_ms > CLOSING_MS;
            let step_ms = run.step_ms(row).or(ends_unshown.then_some(dropped_ms));
            if step_ms.is_none() && frame.fate == Fate::Dropped {
                (dropped, dropped_ms) = (dropped + 1, dropped_ms + interval_ms);
                continue;
            }
            // A capture's first step began before its first row.
            if let Some(step_ms) = step_ms.filter(|_| row > 0 || run.stream.is_own_log())
                && let Some(expected_ms) = neighbours.expected_ms(row, step_ms, dropped)
            {
                let before = &run.frames[row.saturating_sub(dropped + 1)];
                let (at_s, off_ms) =
                    (before.at_s.max(frame.at_s - step_ms / 1e3), step_ms - expected_ms);
                // An early frame that makes up for a late one is part of the same jerk. Our own
                // guess can put a frame a refresh early, and so the next one late.
                let is_guess =
                    frame.fate == Fate::Unseen && run.setup(row).is_some_and(Setup::is_synced);
                let sum_ms = off_ms + if at_s - lag_at_s > EPISODE_GAP_S { 0.0 } else { lag_ms };
                let early_ms = if is_guess || -sum_ms < NOISE_MS.0 { 0.0 } else { -sum_ms };
                let lost_ms = if off_ms > 0.0 { off_ms.min(sum_ms) } else { early_ms };
                (lag_ms, lag_at_s) = (if is_guess { sum_ms } else { sum_ms.max(0.0) }, frame.at_s);
                let stands_out = step_ms > long_step_ms || longest_ms > long_interval_ms;
                late.extend((lost_ms > 0.1).then_some(Late {
                    at_s: at_s as f32,
                    index: row as u32,
                    step_ms: step_ms as f32,
                    expected_ms: expected_ms as f32,
                    lost_ms: lost_ms as f32,
                    interval_ms: neighbours.interval_ms as f32,
                    dropped: u8::try_from(dropped).unwrap_or(u8::MAX),
                    is_hitch: stands_out && off_ms > 0.0,
                    cause: if expected_ms == FILM_MS { Kind::LowRate } else { Kind::Irregular },
                    bound: None,
                }));
            }
            (dropped, dropped_ms, longest_ms) = (0, 0.0, 0.0);
        }
    }
    late
}
