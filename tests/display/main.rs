//! The real program on real display servers, which each test starts and stops.
//!
//! These are ignored by plain `cargo test`; `scripts/test` installs the servers and runs them. The
//! clock is real here, so bounds are loose, and the exact ones are in `tests/simulated`.
#![cfg(target_os = "linux")]

mod check;
mod endurance;
mod examples;
mod failures;
mod pixels;
mod program;
mod rig;
mod server;
mod wayland;
mod x11;
mod x_window;

use std::time::{Duration, Instant};

fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

fn pause(seconds: f64) {
    std::thread::sleep(secs(seconds));
}

/// Polls until `probe` gives something.
#[track_caller]
fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(started.elapsed() < secs(20.0), "gave up waiting for {what}");
        pause(0.02);
    }
}

#[track_caller]
fn assert_within(actual: f64, expected: f64, share: f64) {
    assert!(
        (actual / expected - 1.0).abs() <= share,
        "{actual} is not within {share} of {expected}"
    );
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A number from the environment, with which a test can be made longer.
fn setting(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}
