use std::time::Duration;

use super::random::Random;

/// CPU work per frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    /// The least that a frame takes.
    pub least: Duration,
    /// Each frame takes up to this much more, at random.
    pub spread: Duration,
    /// A recurring spike on top.
    pub hitch: Option<Hitch>,
}

impl Load {
    /// The same work in every frame.
    pub fn steady(work: Duration) -> Self {
        Self { least: work, ..Self::default() }
    }
}

/// A recurring spike of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hitch {
    /// How long it takes.
    pub length: Duration,
    /// The time from one to the next.
    pub every: Duration,
}

/// Rare frames that take longer, at random.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spikes {
    /// How much longer they take.
    pub length: Duration,
    /// The share of frames that do, from 0 to 1.
    pub share: f64,
}

/// Draws each frame's work from a [`Load`].
#[derive(Clone, Debug)]
pub struct Workload {
    /// What is drawn from. It can be changed between frames.
    pub load: Load,
    random: Random,
    hitches: u128,
}

impl Workload {
    /// The same seed gives the same work.
    pub fn new(load: Load, seed: u64) -> Self {
        Self { load, random: Random(seed), hitches: 0 }
    }

    /// The work of a frame that starts `elapsed` into the run.
    pub fn next_frame(&mut self, elapsed: Duration) -> Duration {
        let mut work = self.load.least + self.random.up_to(self.load.spread);
        if let Some(Hitch { length, every }) = self.load.hitch {
            let due = elapsed.as_nanos() / every.as_nanos().max(1);
            if std::mem::replace(&mut self.hitches, due) < due {
                work += length;
            }
        }
        work
    }
}
