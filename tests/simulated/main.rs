//! The library on a simulated clock, where every result is exact and repeatable.

mod allocation;
mod any_input;
mod browser;
mod changes;
mod compositor;
mod counting;
mod display_time;
mod emulator;
mod fixed_step;
mod hints;
mod invariants;
mod limiter;
mod modes;
mod properties;
mod refresh_times;
mod render_thread;
#[allow(dead_code, reason = "the benchmark uses the rest")]
#[path = "../scenarios/mod.rs"]
mod scenarios;
mod scoreboard;
mod steady;
mod ticker;
mod time;
mod under_load;

use std::time::Duration;

use scenarios::{between, hz, mode, monitor, ms, secs};
use steadyframe::sim::{Feedback, Model, SimFrame, Simulation};
use steadyframe::{Notice, Settings};

const PROMPT: Feedback = Feedback::After(Duration::ZERO);

fn queued(queue: u8, model: Model) -> Model {
    Model { queue: queue.try_into().unwrap(), ..model }
}

fn auto(model: Model) -> Simulation {
    settled(Settings::default(), model)
}

/// A simulation that has had two seconds to learn its machine.
fn settled(settings: Settings, model: Model) -> Simulation {
    let mut simulation = Simulation::new(settings, model);
    simulation.run(secs(2.0));
    simulation
}

fn frames(simulation: &mut Simulation, count: usize) -> Vec<SimFrame> {
    (0..count).map(|_| simulation.frame()).collect()
}

fn notices(simulation: &mut Simulation) -> Vec<Notice> {
    std::iter::from_fn(|| simulation.schedule_mut().take_notice()).collect()
}

/// The time on screen of each frame but the last, in milliseconds.
fn display_steps_ms(frames: &[SimFrame]) -> Vec<f64> {
    frames.windows(2).map(|pair| pair[1].shown.at.ns_since(pair[0].shown.at) / 1e6).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}
