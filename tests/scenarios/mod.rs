//! Simulated machines and what happens to them, with our loop and a plain one to run there. The
//! tests in `simulated/` and the benchmark share this.

pub mod board;
pub mod loops;
pub mod scenario;

use std::time::Duration;

use steadyframe::sim::{Load, Model};
use steadyframe::{Mode, Rate, Settings};

pub fn hz(hz: f64) -> Rate {
    Rate::from_hz(hz).unwrap()
}

pub fn ms(ms: f64) -> Duration {
    Duration::from_secs_f64(ms / 1e3)
}

pub fn secs(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

pub fn monitor(refresh_hz: f64) -> Model {
    Model::new(hz(refresh_hz))
}

pub fn mode(mode: Mode, target_hz: f64) -> Settings {
    Settings::new(mode, hz(target_hz))
}

pub fn between(least_ms: f64, most_ms: f64) -> Load {
    Load { least: ms(least_ms), spread: ms(most_ms - least_ms), hitch: None }
}
