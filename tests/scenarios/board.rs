//! The scoreboard: auto at 60 fps beside a plain loop, on every mix of 6 platforms, 9 monitors and 7
//! loads.

use std::time::Duration;

use steadyframe::Settings;
use steadyframe::sim::{Blocking, Feedback, Model, Simulation, Spikes};

use super::loops::{Outcome, Plain, play};
use super::scenario::{Scenario, World};
use super::{between, hz, monitor, ms};

/// A name, and what it does to a world.
type Part = (&'static str, fn(&mut World));

pub const PLATFORMS: [Part; 6] = [
    ("queue 1", |_| ()),
    ("queue 2, feedback", |it| {
        queue(it, 2);
        it.model.feedback = Feedback::After(Duration::ZERO);
    }),
    ("queue 2", |it| queue(it, 2)),
    ("queue 3", |it| queue(it, 3)),
    ("queue 3, refresh times", |it| {
        queue(it, 3);
        it.refresh_ticks = true;
    }),
    ("Wayland", |World { model, .. }| {
        (model.blocking, model.compositor) = (Blocking::Callback, Some(ms(2.0)));
        model.feedback = Feedback::After(Duration::ZERO);
    }),
];

/// Reports are a little off, as a monitor's crystal is.
pub const MONITORS: [Part; 9] = [
    ("60 Hz", |it| fixed(it, 59.951, 59.95)),
    ("75 Hz", |it| fixed(it, 74.973, 74.97)),
    ("120 Hz", |it| fixed(it, 119.88, 119.0)),
    ("144 Hz", |it| fixed(it, 143.86, 143.856)),
    ("165 Hz", |it| fixed(it, 164.83, 164.835)),
    ("240 Hz", |it| fixed(it, 239.76, 239.757)),
    ("48 to 75 Hz", |it| variable(it, 75.0)),
    ("48 to 144 Hz", |it| variable(it, 144.0)),
    ("48 to 165 Hz", |it| variable(it, 165.0)),
];

pub const LOADS: [Part; 7] = [
    ("CPU 2..3, GPU 1..2", |it| work(it, [2.0, 3.0], [1.0, 2.0])),
    ("CPU 3..7, GPU 4..6", |it| work(it, [3.0, 7.0], [4.0, 6.0])),
    ("CPU 8..11, GPU 9..11", |it| work(it, [8.0, 11.0], [9.0, 11.0])),
    ("CPU 13..19, GPU 3..4", |it| work(it, [13.0, 19.0], [3.0, 4.0])),
    ("CPU 4..6, GPU 19..22", |it| work(it, [4.0, 6.0], [19.0, 22.0])),
    ("CPU 3..5, GPU 2..3, spikes", |it| {
        work(it, [3.0, 5.0], [2.0, 3.0]);
        it.spikes = Some(Spikes { length: ms(25.0), share: 0.01 });
    }),
    ("CPU 1..2, swap 2..3", |it| {
        work(it, [1.0, 2.0], [0.0, 0.0]);
        it.swap_cost = between(2.0, 3.0);
    }),
];

fn queue(world: &mut World, depth: u8) {
    world.model.queue = depth.try_into().unwrap();
}

fn fixed(world: &mut World, true_hz: f64, reported_hz: f64) {
    (world.model.refresh, world.model.reported) = (hz(true_hz), Some(hz(reported_hz)));
}

fn variable(world: &mut World, highest_hz: f64) {
    fixed(world, highest_hz, highest_hz);
    world.model.variable_down_to = Some(hz(48.0));
}

fn work(world: &mut World, cpu_ms: [f64; 2], gpu_ms: [f64; 2]) {
    world.model.load = between(cpu_ms[0], cpu_ms[1]);
    (world.model.gpu, world.gpu_spread) = (ms(gpu_ms[0]), ms(gpu_ms[1] - gpu_ms[0]));
}

pub struct Row {
    /// The platform, the monitor and the load.
    pub names: [&'static str; 3],
    pub ours: Outcome,
    pub plain: Outcome,
}

impl Row {
    /// Whether ours is worse than the plain loop in rate, error or tears. Where that misses the
    /// target too, up to 8% of its frames may be given up for half of its error.
    pub fn is_worse(&self) -> bool {
        let Self { ours, plain, .. } = self;
        let off = |it: &Outcome| (it.fps / 60.0 - 1.0).abs();
        let is_fair_trade = off(plain) > 0.02
            && ours.error_ms < plain.error_ms / 2.0
            && ours.fps > plain.fps * 0.92;
        off(ours) > off(plain) + 0.02 && !is_fair_trade
            || ours.error_ms > plain.error_ms * 1.2 + 0.1
            || ours.torn > plain.torn * 2.0
    }

    /// Whether ours has over 10 ms more latency.
    pub fn lags(&self) -> bool {
        self.ours.latency_ms > self.plain.latency_ms + 10.0
    }
}

pub fn rows(settings: Settings, seed: u64) -> Vec<Row> {
    let mut rows = Vec::new();
    for platform in PLATFORMS {
        for display in MONITORS {
            for load in LOADS {
                let seed = seed * 1000 + rows.len() as u64;
                let mut model = Model { swap_jitter: ms(0.3), seed, ..monitor(60.0) };
                model.timers.jitter = ms(0.1);
                let mut first = World::new(settings, model);
                let names = [platform, display, load].map(|(name, apply)| {
                    apply(&mut first);
                    name
                });
                let scenario = Scenario { first, steps: Vec::new() };
                let ours = play::<Simulation>(&scenario, |_, _, _, _| ());
                rows.push(Row { names, ours, plain: play::<Plain>(&scenario, |_, _, _, _| ()) });
            }
        }
    }
    rows
}

pub fn mean(rows: &[&Row], figure: impl Fn(&Row) -> f64) -> f64 {
    rows.iter().map(|row| figure(row)).sum::<f64>() / rows.len() as f64
}
