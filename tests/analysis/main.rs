//! The log, the capture readers and the findings, on files and runs of our own making.

mod files;
mod games;
mod own_runs;
mod planted;
mod recorder;

use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::prelude::prop::test_runner::{RngAlgorithm, TestRng};
use steadyframe::Rate;
use steadyframe::analysis::{Stream, Verdict};
use steadyframe::capture;
use steadyframe::log::Recorder;
use steadyframe::sim::Simulation;

fn stream(text: impl AsRef<[u8]>) -> Stream {
    capture::read(text.as_ref(), "file").unwrap().streams.remove(0)
}

fn verdict(text: impl AsRef<[u8]>) -> Verdict {
    Verdict::of(&stream(text))
}

/// Twenty seconds, judged from the rows that a window would log: the display times in them are the
/// pacer's own, and the simulator's truth is never looked at.
fn verdict_on(mut simulation: Simulation) -> Verdict {
    let mut recorder = Recorder::new();
    while simulation.frame().time.total() < Duration::from_secs(20) {
        recorder.collect(simulation.schedule()).unwrap();
    }
    Verdict::of(&Stream::from(&recorder.finish(simulation.schedule()).unwrap()))
}

fn kinds(verdict: &Verdict) -> Vec<&'static str> {
    verdict.findings.iter().map(|finding| finding.kind.name()).collect()
}

/// `FIRST_SEED` picks another sample.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let first = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    first..first + count
}

struct Dice(TestRng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    fn ms(&mut self, least: f64, most: f64) -> Duration {
        Duration::from_secs_f64(self.0.random_range(least..most) / 1e3)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.random_range(0..options.len())]
    }

    fn rate(&mut self, options_hz: &[f64]) -> Rate {
        Rate::from_hz(self.pick(options_hz)).unwrap()
    }
}
