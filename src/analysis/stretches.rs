//! Parts a run where its rate changes, as it does for a heavy scene or a loading screen.
//!
//! Its blocks are joined, the most alike first, until all that are left differ.

use serde::Serialize;

use super::excerpt::Excerpt;
use super::finding::{Evidence, Finding, Kind};
use super::neighbours::Block;
use crate::decimals::rounded;

/// A longer run begins with several blocks in each part, which bounds the cost.
const MOST_PARTS: usize = 2000;
/// Rates that differ by this factor for so long are two rates. A briefer one has to differ more.
const OTHER_RATE: f64 = 1.35;
const LASTING_S: f64 = 2.0;
const SHORTEST_S: f64 = 0.75;
/// A stretch at under this share of the usual rate is felt as a slowdown.
const SLOWDOWN: f64 = 0.75;

/// A part of a run with a rate of its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stretch {
    /// From the file's first row.
    pub from_seconds: f64,
    /// The same.
    pub to_seconds: f64,
    /// Frames over time.
    pub fps: f64,
}

impl Stretch {
    fn new(from_s: f64, to_s: f64, fps: f64) -> Self {
        Self { from_seconds: rounded(from_s), to_seconds: rounded(to_s), fps: rounded(fps) }
    }

    pub(super) fn seconds(&self) -> f64 {
        self.to_seconds - self.from_seconds
    }
}

/// The frames of some blocks, and the seconds that they would take without their hitches.
fn tally(blocks: &[Block]) -> [f64; 2] {
    let add = |[frames, seconds]: [f64; 2], Block { steps, .. }: &Block| {
        [frames + steps.count, seconds + steps.count * steps.usual_ms / 1e3]
    };
    blocks.iter().fold([0.0; 2], add)
}

/// What joining two parts would blur, unless they are to stay apart.
fn cost_to_join([frames_a, a_s]: [f64; 2], [frames_b, b_s]: [f64; 2]) -> Option<f64> {
    let (distance, shorter_s) = ((frames_a / a_s * b_s / frames_b).ln().abs(), a_s.min(b_s));
    let differ =
        shorter_s >= SHORTEST_S && distance * (shorter_s / LASTING_S).min(1.0) >= OTHER_RATE.ln();
    (!differ).then(|| distance * distance * a_s * b_s / (a_s + b_s))
}

pub(super) fn find(run: &Excerpt, blocks: &[Block]) -> Vec<Stretch> {
    let chunks = blocks.chunks(blocks.len() / MOST_PARTS + 1);
    // Each has a number of blocks, and their tally.
    let mut parts = Vec::from_iter(chunks.map(|chunk| (chunk.len(), tally(chunk))));
    let cheapest = |parts: &[(usize, [f64; 2])]| {
        let costs = (1..parts.len())
            .filter_map(|at| Some((at, cost_to_join(parts[at - 1].1, parts[at].1)?)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1))
    };
    while let Some((at, _)) = cheapest(&parts) {
        let ((count, later), earlier) = (parts.remove(at), &mut parts[at - 1]);
        *earlier = (earlier.0 + count, [0, 1].map(|it| earlier.1[it] + later[it]));
    }
    let mut rest = blocks;
    let stretches = parts.into_iter().filter_map(|(count, [frames, _])| {
        let part = rest.split_off(..count)?;
        let total_ms: f64 = part.iter().map(|it| it.steps.count * it.steps.mean_ms).sum();
        let [first, last] = [part[0].frames.start.max(1), part[count - 1].frames.end];
        Some(Stretch::new(
            run.frames[first - 1].at_s,
            run.frames[last - 1].at_s,
            frames * 1e3 / total_ms,
        ))
    });
    stretches.filter(|stretch| stretch.fps.is_finite()).collect()
}

pub(super) fn targets(run: &Excerpt) -> Vec<Stretch> {
    let targets = run.spells().filter_map(|(setup, rows)| {
        let [from_s, to_s] = [rows.start, rows.end - 1].map(|row| run.frames[row].at_s);
        Some(Stretch::new(from_s, to_s, 1e3 / setup.step_ms()?))
    });
    targets.collect()
}

/// The stretch that falls furthest behind the rate that half of the time is no faster than. Where our
/// own run has a plan, its late frames tell that.
pub(super) fn slowdown(run: &Excerpt, all: &[Stretch]) -> Option<Finding> {
    let time_s = |fps| all.iter().filter(|it| it.fps <= fps).map(Stretch::seconds).sum::<f64>();
    let upper_half = all.iter().map(|it| it.fps).filter(|&it| 2.0 * time_s(it) >= time_s(f64::MAX));
    let usual_fps = upper_half.reduce(f64::min).filter(|_| targets(run).is_empty());
    let lost_ms =
        |it: &Stretch| usual_fps.map_or(0.0, |fps| (1.0 - it.fps / fps) * it.seconds() * 1e3);
    let slow = Vec::from_iter(all.iter().copied().filter(|it| Some(it.fps / SLOWDOWN) < usual_fps));
    let worst = slow.iter().max_by(|a, b| lost_ms(a).total_cmp(&lost_ms(b)))?;
    let row = |at_s| run.frames.partition_point(|it| it.at_s < at_s);
    let of_rows = Evidence::of(run, row(worst.from_seconds)..row(worst.to_seconds), &[]);
    let lost_ms = rounded(slow.iter().map(lost_ms).sum());
    let evidence = Evidence { usual_fps, lost_ms, stretches: slow, ..of_rows };
    Some(Finding::new(Kind::SlowStretch, evidence, run))
}
