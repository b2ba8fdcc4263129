//! Runs the limiters in turn, in rounds short enough that all meet the same machine.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use serde::Serialize;
use steadyframe::Rate;

use crate::limiters::{Limiter, Sdl};

const ROUND_FRAMES: u32 = 50;
/// Frames at the start of a round that still feel the previous limiter's turn.
const LEAD_IN_FRAMES: u32 = 2;

#[derive(Serialize)]
pub struct Row {
    pub limiter: &'static str,
    pub hz: f64,
    pub loaded: bool,
    pub frames: usize,
    pub rate_error_ppm: f64,
    pub p50_us: f64,
    pub p95_us: f64,
    pub p99_us: f64,
    pub cpu_percent: f64,
}

#[derive(Default)]
struct Tally {
    intervals: Vec<Duration>,
    cpu: Duration,
}

pub fn measure(sdl: &Sdl, rate: Rate, frames: u32, loaded: bool) -> Vec<Row> {
    let mut entrants = Limiter::all(sdl, rate).map(|limiter| (limiter, Tally::default()));
    for round in 0..frames.div_ceil(ROUND_FRAMES) as usize {
        for turn in 0..entrants.len() {
            let (limiter, tally) = &mut entrants[(round + turn) % entrants.len()];
            run_round(limiter, rate, tally);
        }
    }
    entrants.into_iter().map(|(limiter, tally)| row(&limiter, rate, loaded, &tally)).collect()
}

fn run_round(limiter: &mut Limiter, rate: Rate, tally: &mut Tally) {
    let origin = Instant::now();
    let mut deadlines = (0..).map(|frame| origin + rate.time_of(frame));
    let mut next_frame = || {
        limiter.wait(deadlines.next().expect("the range has no end"));
        Instant::now()
    };
    for _ in 1..LEAD_IN_FRAMES {
        next_frame();
    }
    tally.intervals.reserve(ROUND_FRAMES as usize);
    let (mut previous, cpu_before) = (next_frame(), cpu_time());
    for _ in 0..ROUND_FRAMES {
        let now = next_frame();
        tally.intervals.push(now - previous);
        previous = now;
    }
    tally.cpu += cpu_time() - cpu_before;
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("CPU time is not negative")
}

fn row(limiter: &Limiter, rate: Rate, loaded: bool, tally: &Tally) -> Row {
    let error_us = |interval: &Duration| interval.abs_diff(rate.period()).as_secs_f64() * 1e6;
    let mut errors_us: Vec<f64> = tally.intervals.iter().map(error_us).collect();
    errors_us.sort_by(f64::total_cmp);
    let frames = errors_us.len();
    let seconds = tally.intervals.iter().sum::<Duration>().as_secs_f64();
    Row {
        limiter: limiter.name(),
        hz: rate.hz(),
        loaded,
        frames,
        rate_error_ppm: (frames as f64 / seconds / rate.hz() - 1.0) * 1e6,
        p50_us: errors_us[frames / 2],
        p95_us: errors_us[frames * 95 / 100],
        p99_us: errors_us[frames * 99 / 100],
        cpu_percent: 100.0 * tally.cpu.as_secs_f64() / seconds,
    }
}
