//! The one measure of stutter: each frame's step against the step that was expected of it.
//!
//! Our own frames are expected to keep to our plan, and to last as long as they were animated for. Another
//! program's are expected to be like their neighbours. A frame that comes early jerks as a late one does,
//! and is counted among them.

use std::ops::Range;

use serde::Serialize;

use super::episodes::EPISODE_GAP_S;
use super::excerpt::{Basis, Excerpt};
use super::finding::Kind;
use super::limits::Bound;
use super::neighbours::{Block, around};
use super::statistics::mean;
use super::stream::Setup;
use crate::Fate;
use crate::Reason::SteppedDown;
use crate::decimals::rounded;

/// A step may be off by this share. 60 fps on 144 Hz, the mildest common judder, is off by 25%.
const TOLERANCE: f64 = 0.22;
/// It may also be off by this share, within these bounds. The least is under a refresh at 500 Hz.
const NOISE: f64 = 0.8;
const NOISE_MS: (f64, f64) = (1.5, 4.0);
/// A screen that is known to keep a refresh or a plan has less noise than presents have.
const SCREEN_NOISE_MS: f64 = 2.5;
/// With this many presents to a step, about as many are dropped in each, and the leaps are even.
const EVEN_LEAPS: f64 = 1.8;
/// Animation that is this share off real time has been slowed or sped up on purpose.
const OTHER_SPEED: f64 = 0.1;
/// Steps that stay this much longer than planned have no tolerance.
const SHORTFALL: f64 = 1.02;
/// Film is the slowest rate that passes for motion. Unless it was planned, no slower one is expected.
const FILM_MS: f64 = 1e3 / 23.5;
/// A hitch is this much longer than five in six of its neighbours: one more refresh at half the rate.
const HITCH: f64 = 1.45;
/// Frames that wait in a queue were paced by the plan of this many frames ago.
pub(super) const QUEUE: usize = 4;
/// A run may lose its first or last frames. Over a longer time, the screen stood still.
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
    lasting_ms: f64,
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
        let has_one_plan = run.setup(rows.start) == run.setup(rows.end - 1);
        Self {
            run,
            usual_ms: [least_ms.min(steps.usual_ms), most_ms],
            interval_ms: intervals.usual_ms,
            lasting_ms: if has_one_plan { lasting_ms } else { 0.0 },
            is_real_time: mean(errors_ms).is_some_and(|ms| ms.abs() < OTHER_SPEED * steps.mean_ms),
        }
    }

    fn is_off(&self, step_ms: f64, expected_ms: f64) -> bool {
        let is_own_screen = self.run.stream.is_own_log() && self.run.basis == Basis::Display;
        let is_exact = is_own_screen || self.run.refresh_ms.is_some();
        let most_ms = if is_exact { SCREEN_NOISE_MS } else { NOISE_MS.1 };
        let noise_ms = (NOISE * expected_ms).clamp(NOISE_MS.0, most_ms);
        (step_ms - expected_ms).abs() > noise_ms.max(TOLERANCE * expected_ms)
    }

    /// The step that was expected if `step_ms` is too far from it, and the cause that this alone suggests.
    fn expected(&self, row: usize, step_ms: f64, dropped: usize) -> Option<(f64, Kind)> {
        let (setup, [least_ms, most_ms]) = (self.run.setup(row), self.usual_ms);
        let is_asked = setup.is_some_and(|it| it.step_ms().is_some() && it.reason != SteppedDown);
        if !is_asked && most_ms.min(step_ms) > FILM_MS {
            return Some((FILM_MS, Kind::LowRate));
        }
        if let Some(setup) = setup {
            return self.planned(row, step_ms, setup);
        }
        // The picture leaps over a dropped frame.
        let leaps = dropped > 0 && most_ms < EVEN_LEAPS * self.interval_ms;
        let leap_ms = leaps.then_some((dropped + 1) as f64 * self.interval_ms);
        let expected = [Some(step_ms.clamp(least_ms, most_ms)), leap_ms.filter(|&ms| ms > step_ms)];
        Some((
            expected.into_iter().flatten().find(|&ms| self.is_off(step_ms, ms))?,
            Kind::Irregular,
        ))
    }

    /// The same for a frame of our own.
    fn planned(&self, row: usize, step_ms: f64, setup: &Setup) -> Option<(f64, Kind)> {
        let (run, refresh_ms) = (self.run, setup.refresh_ms().unwrap_or(0.0));
        let allowed = [row, row.saturating_sub(QUEUE)].map(|row| run.setup(row)?.longest_step_ms());
        let [now_ms, queued_ms] = allowed.map(|ms| ms.unwrap_or(self.usual_ms[1].max(refresh_ms)));
        let (frame, longest_ms) = (&run.frames[row], now_ms.max(queued_ms));
        // The last frame may yet have been replaced by a newer one.
        let is_final = self.is_real_time && row + 1 < run.frames.len();
        let error_ms = frame.animation_error.get().filter(|_| is_final);
        let missed_ms = f64::from(frame.missed_refreshes) * refresh_ms;
        // A step that the cadence allows, and that was animated for, is seen as no miss.
        let shows = |ms: f64| ms.abs().max(step_ms - longest_ms) > refresh_ms / 2.0;
        let falls_short = |ms: &f64| self.lasting_ms.min(step_ms) > ms * SHORTFALL;
        if missed_ms > 0.0 && error_ms.is_none_or(shows) {
            let due_ms = (step_ms - missed_ms).max(refresh_ms.min(step_ms / 2.0));
            Some((due_ms.min(longest_ms), Kind::Irregular))
        } else if step_ms > longest_ms && self.is_off(step_ms, longest_ms) {
            Some((longest_ms, Kind::Irregular))
        } else if let Some(ms) = error_ms.filter(|ms| self.is_off(step_ms, step_ms + ms)) {
            Some((step_ms + ms, Kind::AnimationError))
        } else {
            Some((setup.step_ms().filter(falls_short)?, Kind::Irregular))
        }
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
            let is_dropped = frame.fate == Fate::Dropped && row + 1 < run.frames.len();
            let step_ms = run.step_ms(row);
            if step_ms.is_none() && is_dropped {
                (dropped, dropped_ms) = (dropped + 1, dropped_ms + interval_ms);
                continue;
            }
            // A file's first step began before its first row.
            if let Some(step_ms) = step_ms.or((dropped_ms > CLOSING_MS).then_some(dropped_ms))
                && run.first + row > 0
                && let Some((expected_ms, cause)) = neighbours.expected(row, step_ms, dropped)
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
                    cause,
                    bound: None,
                }));
            }
            (dropped, dropped_ms, longest_ms) = (0, 0.0, 0.0);
        }
    }
    late
}
