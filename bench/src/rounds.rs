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
    /// From the deadline to the frame's start.
    pub late_p50_us: f64,
    pub late_p95_us: f64,
    pub late_p99_us: f64,
    pub cpu_percent: f64,
}

#[derive(Default)]
struct Tally {
    intervals: Vec<Duration>,
    lateness: Vec<Duration>,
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
        let due = limiter.wait(deadlines.next().expect("the range has no end"));
        (Instant::now(), due)
    };
    for _ in 1..LEAD_IN_FRAMES {
        next_frame();
    }
    tally.intervals.reserve(ROUND_FRAMES as usize);
    tally.lateness.reserve(ROUND_FRAMES as usize);
    let ((mut previous, _), cpu_before) = (next_frame(), cpu_time());
    for _ in 0..ROUND_FRAMES {
        let (now, due) = next_frame();
        tally.lateness.push(now.saturating_duration_since(due));
        tally.intervals.push(now - previous);
        previous = now;
    }
    tally.cpu += cpu_time() - cpu_before;
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("CPU time is not negative")
}

fn row(limiter: &Limiter, rate: Rate, loaded: bool, tally: &Tally) -> Row {
    let [p50_us, p95_us, p99_us] =
        percentiles_us(tally.intervals.iter().map(|it| it.abs_diff(rate.period())));
    let [late_p50_us, late_p95_us, late_p99_us] = percentiles_us(tally.lateness.iter().copied());
    let frames = tally.intervals.len();
    let seconds = tally.intervals.iter().sum::<Duration>().as_secs_f64();
    Row {
        limiter: limiter.name(),
        hz: rate.hz(),
        loaded,
        frames,
        rate_error_ppm: (frames as f64 / seconds / rate.hz() - 1.0) * 1e6,
        p50_us,
        p95_us,
        p99_us,
        late_p50_us,
        late_p95_us,
        late_p99_us,
        cpu_percent: 100.0 * tally.cpu.as_secs_f64() / seconds,
    }
}

/// The 50th, 95th and 99th.
fn percentiles_us(spans: impl Iterator<Item = Duration>) -> [f64; 3] {
    let mut sorted: Vec<_> = spans.collect();
    sorted.sort();
    [50, 95, 99].map(|percent| sorted[sorted.len() * percent / 100].as_secs_f64() * 1e6)
}
