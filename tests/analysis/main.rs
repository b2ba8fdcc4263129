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
use steadyframe::sim::{Score, Simulation};

fn stream(text: impl AsRef<[u8]>) -> Stream {
    capture::read(text.as_ref(), "file").unwrap().streams.remove(0)
}

fn verdict(text: impl AsRef<[u8]>) -> Verdict {
    Verdict::of(&stream(text))
}

fn verdict_on(simulation: Simulation) -> Verdict {
    verdict_and_truth(simulation).0
}

/// Twenty seconds, judged from the rows that a window would log, whose display times are the pacer's own.
/// Beside that, what the simulated screen did in the judged part: its score, and its missed refreshes.
fn verdict_and_truth(mut simulation: Simulation) -> (Verdict, Score, u64) {
    let (mut recorder, mut frames) = (Recorder::new(), Vec::new());
    while simulation.schedule().time().total() < Duration::from_secs(20) {
        frames.push((simulation.missed_refreshes(), simulation.frame()));
        recorder.collect(simulation.schedule()).unwrap();
    }
    let verdict = Verdict::of(&Stream::from(&recorder.finish(simulation.schedule()).unwrap()));
    let first = frames.len() - verdict.figures.judged.frames as usize;
    let mut score = Score::default();
    frames[first - 1..].iter().for_each(|&(_, frame)| score.add(frame));
    (verdict, score, simulation.missed_refreshes() - frames[first].0)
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
