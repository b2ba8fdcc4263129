//! Finds the frames that are long against their neighbours.

use serde::Serialize;

use super::excerpt::{Basis, Excerpt};
use super::measure::median;
use super::stream::Frame;
use crate::Fate;
use crate::decimals::rounded;

/// One more refresh at 30 fps on 60 Hz makes a frame half as long again, give or take noise.
const LONGER_BY: f64 = 1.45;
/// A delay of one refresh at 120 Hz is hard to see.
const VISIBLE_MS: f64 = 9.0;
/// The screen stands still for this long: no longer a stumble in the motion, but a stop.
pub(super) const FREEZE_MS: f64 = 150.0;
/// The neighbours on each side are a second's worth, within these counts.
const NEIGHBOURS: (f64, f64) = (12.0, 64.0);
/// A frame that over this share of either side's neighbours match is part of a rate or a cadence.
const ALIKE: f64 = 0.2;
/// A freeze only has to be far longer than the quicker of its neighbours.
const ALIKE_IN_A_FREEZE: f64 = 0.75;

/// A frame that stayed far longer than its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LongFrame {
    /// When it began, from the file's first row.
    pub at_seconds: f64,
    /// How long it lasted.
    pub duration_ms: f64,
    /// How long its neighbours usually did.
    pub usual_ms: f64,
    /// Of the frame that ended it, among those judged.
    #[serde(skip)]
    pub(super) index: usize,
}

impl LongFrame {
    pub(super) fn lost_ms(&self) -> f64 {
        self.duration_ms - self.usual_ms
    }

    pub(super) fn end_s(&self) -> f64 {
        self.at_seconds + self.duration_ms / 1e3
    }
}

pub(super) fn find(run: &Excerpt) -> Vec<LongFrame> {
    let mut hitches = long_steps(run.frames, |frame| run.step_ms(frame));
    // Our own interval ends at a frame's start, and so is not that frame's step on the screen.
    if run.basis == Basis::Display && run.setup.is_none() {
        // An uneven screen hides among its own steps a long frame that no queue made up for.
        let as_shown = |hitch: LongFrame| {
            let mut later = run.frames.iter().enumerate().skip(hitch.index);
            let (index, shown) = later.find(|(_, frame)| frame.fate != Fate::Dropped)?;
            let step_ms = shown.display_step.get().filter(|&ms| ms >= 0.9 * hitch.duration_ms)?;
            Some(LongFrame { index, duration_ms: rounded(step_ms), ..hitch })
        };
        let presented = long_steps(run.frames, |frame| frame.interval.get());
        hitches.extend(presented.into_iter().filter_map(as_shown));
        hitches.sort_by_key(|hitch| hitch.index);
        hitches.dedup_by_key(|hitch| hitch.index);
    }
    hitches
}

fn long_steps(frames: &[Frame], step_ms: impl Fn(&Frame) -> Option<f64>) -> Vec<LongFrame> {
    let known =
        frames.iter().enumerate().filter_map(|(at, it)| Some((at as u32, step_ms(it)? as f32)));
    let (indices, steps): (Vec<u32>, Vec<f32>) = known.unzip();
    let usual_ms = median(steps.iter().copied().map(f64::from)).unwrap_or(0.0);
    let reach = (1e3 / usual_ms).clamp(NEIGHBOURS.0, NEIGHBOURS.1) as usize;

    let mut hitches = Vec::new();
    // The first step began before the first row.
    for at in 1..steps.len() {
        let ms = f64::from(steps[at]);
        let sides =
            [&steps[at.saturating_sub(reach)..at], &steps[at + 1..steps.len().min(at + 1 + reach)]];
        let shorter_ms = (ms / LONGER_BY).min(ms - VISIBLE_MS) as f32;
        let alike = if ms > FREEZE_MS { ALIKE_IN_A_FREEZE } else { ALIKE };
        let most_alike = (reach as f64 * alike) as usize;
        let stands_out =
            |side: &&[f32]| side.iter().filter(|&&it| it > shorter_ms).nth(most_alike).is_none();
        if sides.iter().all(stands_out) && sides[0].len() + sides[1].len() >= reach {
            let (index, before) = (indices[at] as usize, &frames[indices[at - 1] as usize]);
            let around = sides.into_iter().flatten().filter(|&&it| it <= shorter_ms);
            let Some(usual_ms) = median(around.copied().map(f64::from)) else { continue };
            hitches.push(LongFrame {
                at_seconds: rounded(before.at_s.max(frames[index].at_s - ms / 1e3)),
                duration_ms: rounded(ms),
                usual_ms: rounded(usual_ms),
                index,
            });
        }
    }
    hitches
}
