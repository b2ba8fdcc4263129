//! What the schedule costs per frame, with the waiting taken out.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use steadyframe::{Mode, Rate, Schedule, Settings, Timestamp};

const FRAMES: u32 = 200_000;
const REPEATS: usize = 9;

pub fn print() -> Result<()> {
    println!("| Pacing | ns per frame |\n|---|--:|");
    for (name, mode, refresh_hz) in [
        ("limiter", Mode::Limiter, 60.0),
        ("vsync", Mode::Auto, 60.0),
        ("60 on 144 Hz", Mode::Auto, 144.0),
    ] {
        let refresh = Rate::from_hz(refresh_hz)?;
        let mut runs: Vec<_> = (0..REPEATS).map(|_| time_frames(mode, refresh)).collect();
        runs.sort();
        println!("| {name} | {} |", (runs[REPEATS / 2] / FRAMES).as_nanos());
    }
    Ok(())
}

fn time_frames(mode: Mode, refresh: Rate) -> Duration {
    let mut schedule = Schedule::new(Settings::new(mode, Rate::HZ_60));
    schedule.set_reported_refresh(Some(refresh));
    let period_ns = refresh.period().as_nanos() as i64;
    let (started, mut now) = (Instant::now(), Timestamp::ZERO);
    for _ in 0..FRAMES {
        now = schedule.start_deadline().map_or(now, |deadline| deadline.max(now));
        black_box(schedule.begin_frame(now));
        now = now + Duration::from_millis(1);
        let swap_start = schedule.end_work(now).unwrap_or(now);
        now = match schedule.swap_interval() {
            0 => swap_start,
            _ => Timestamp::from_nanos((swap_start.as_nanos() / period_ns + 1) * period_ns),
        };
        schedule.end_frame(swap_start..now);
    }
    started.elapsed()
}
