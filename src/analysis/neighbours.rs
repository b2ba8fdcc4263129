//! What is usual around a frame. A run is cut into short blocks, and a frame's neighbours are the blocks
//! before its own and those after.

use std::ops::Range;

use super::excerpt::Excerpt;
use super::statistics::{mean, median};

/// A block has at least so many steps, and lasts at least so long.
const BLOCK_STEPS: usize = 24;
const BLOCK_MS: f64 = 250.0;
/// Each side goes by the median of this many blocks, so that a burst of long frames is not usual.
const SIDE_BLOCKS: usize = 3;

pub(super) struct Block {
    pub frames: Range<usize>,
    pub steps: Spread,
    pub intervals: Spread,
}

#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub count: f64,
    pub mean_ms: f64,
    /// The mean of the middle half, which ignores hitches and lies between the two steps of a cadence.
    pub usual_ms: f64,
    /// Five in six are no longer than this.
    pub long_ms: f64,
}

impl Spread {
    fn of(times_ms: impl Iterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(times_ms);
        sorted.sort_unstable_by(f64::total_cmp);
        let count = sorted.len();
        let middle = &sorted[count / 4..count - count / 4];
        Some(Self {
            count: count as f64,
            mean_ms: mean(sorted.iter().copied())?,
            usual_ms: mean(middle.iter().copied())?,
            long_ms: sorted[count - 1 - count / 6],
        })
    }
}

/// Samples are no consecutive frames, and have none.
pub(super) fn blocks(run: &Excerpt) -> Vec<Block> {
    let (mut starts, mut steps, mut total_ms) = (vec![0], 0, 0.0);
    for (index, ms) in (0..run.frames.len()).filter_map(|it| Some((it, run.step_ms(it)?))) {
        (steps, total_ms) = (steps + 1, total_ms + ms);
        if steps >= BLOCK_STEPS && total_ms >= BLOCK_MS {
            starts.push(index + 1);
            (steps, total_ms) = (0, 0.0);
        }
    }
    // The last whole block takes what is left over.
    starts.truncate((starts.len() - 1).max(1));
    starts.push(run.frames.len());
    let block = |frames: Range<usize>| {
        let steps = Spread::of(frames.clone().filter_map(|index| run.step_ms(index)))?;
        let intervals =
            Spread::of(frames.clone().filter_map(|it| run.interval_ms(it))).unwrap_or(steps);
        (!run.is_sampled()).then_some(Block { frames, steps, intervals })
    };
    starts.windows(2).filter_map(|pair| block(pair[0]..pair[1])).collect()
}

/// The lower and the higher of what the two sides of block `at` have. So frames fit either rate where
/// the rate changes.
pub(super) fn around(blocks: &[Block], at: usize, of: fn(&Block) -> f64) -> [f64; 2] {
    let before = &blocks[at.saturating_sub(SIDE_BLOCKS)..at];
    let after = &blocks[at + 1..blocks.len().min(at + 1 + SIDE_BLOCKS)];
    let sides = [before, after].map(|side| median(side.iter().map(of)));
    [f64::min, f64::max]
        .map(|pick| sides.into_iter().flatten().reduce(pick).unwrap_or(of(&blocks[at])))
}
