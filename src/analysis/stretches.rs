//! Parts a run where its rate changes, as it does for a heavy scene or a loading screen.
//!
//! Short slices of time are joined, the most alike first, until all that are left differ.

use serde::Serialize;

use super::excerpt::Excerpt;
use super::hitches::LongFrame;
use crate::decimals::rounded;

const SHORTEST_SLICE_S: f64 = 0.25;
/// A longer run gets longer slices, which bounds the cost.
const MOST_SLICES: f64 = 2000.0;
/// Rates that differ by this factor for so long are two rates. A briefer one has to differ more.
const OTHER_RATE: f64 = 1.35;
const LASTING_S: f64 = 2.0;
const SHORTEST_S: f64 = 0.5;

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
    pub(super) fn seconds(&self) -> f64 {
        self.to_seconds - self.from_seconds
    }
}

#[derive(Clone, Copy, Default)]
struct Part {
    from_s: f64,
    to_s: f64,
    all: Tally,
    /// Hitches are no change of rate.
    ordinary: Tally,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    frames: f64,
    seconds: f64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        (self.frames, self.seconds) = (self.frames + other.frames, self.seconds + other.seconds);
    }

    fn fps(self) -> f64 {
        self.frames / self.seconds
    }
}

impl Part {
    fn join(&mut self, later: Self) {
        self.to_s = later.to_s;
        self.all.add(later.all);
        self.ordinary.add(later.ordinary);
    }

    /// What joining the two would blur, unless they are to stay apart.
    fn cost_to_join(&self, later: &Self) -> Option<f64> {
        let (a, b) = (self.ordinary, later.ordinary);
        let (distance, shorter_s) = ((a.fps() / b.fps()).ln().abs(), a.seconds.min(b.seconds));
        let differ = shorter_s >= SHORTEST_S
            && distance * (shorter_s / LASTING_S).min(1.0) >= OTHER_RATE.ln();
        (!differ).then(|| distance * distance * a.seconds * b.seconds / (a.seconds + b.seconds))
    }
}

pub(super) fn find(run: &Excerpt, hitches: &[LongFrame]) -> Vec<Stretch> {
    let mut parts = slices(run, hitches);
    let mut costs: Vec<_> = parts.windows(2).map(|pair| pair[0].cost_to_join(&pair[1])).collect();
    let cheapest = |costs: &[Option<f64>]| {
        let joinable = costs.iter().enumerate().filter_map(|(at, cost)| Some((at, (*cost)?)));
        joinable.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    };
    while let Some(at) = cheapest(&costs) {
        let later = parts.remove(at + 1);
        parts[at].join(later);
        costs.remove(at);
        for pair in at.saturating_sub(1)..(at + 1).min(costs.len()) {
            costs[pair] = parts[pair].cost_to_join(&parts[pair + 1]);
        }
    }
    let stretch = |part: Part| Stretch {
        from_seconds: rounded(part.from_s),
        to_seconds: rounded(part.to_s),
        fps: rounded(part.all.fps()),
    };
    parts.into_iter().filter(|part| part.all.fps().is_finite()).map(stretch).collect()
}

fn slices(run: &Excerpt, hitches: &[LongFrame]) -> Vec<Part> {
    let slice_s = (run.steps_ms().sum::<f64>() / 1e3 / MOST_SLICES).max(SHORTEST_SLICE_S);
    let (mut parts, mut hitches) = (Vec::<Part>::new(), hitches.iter().peekable());
    for (index, frame) in run.frames.iter().enumerate() {
        let is_hitch = hitches.next_if(|hitch| hitch.index == index).is_some();
        let Some(ms) = run.step_ms(frame) else { continue };
        let all = Tally { frames: 1.0, seconds: ms / 1e3 };
        let from_s = parts.last().map_or(run.frames[0].at_s, |part| part.to_s);
        let step = Part {
            from_s,
            to_s: frame.at_s,
            all,
            ordinary: if is_hitch { Tally::default() } else { all },
        };
        match parts.last_mut().filter(|part| part.ordinary.seconds < slice_s) {
            Some(part) => part.join(step),
            None => parts.push(step),
        }
    }
    // The last one may hold nothing but a hitch, and so have no rate.
    if let [.., before, last] = &mut parts[..]
        && last.ordinary.seconds < slice_s
    {
        before.join(*last);
        parts.pop();
    }
    parts
}
