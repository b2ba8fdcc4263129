//! The names that flags give to the library's choices, and their help.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use steadyframe::sim::{Blocking, Driver};
use steadyframe::{Limiter, Mode, Motion, Wait};

type Names<T> = &'static [(T, &'static str, &'static str)];

pub const MODES: Names<Mode> = &[
    (
        Mode::Auto,
        "auto",
        "Vsync when the refresh rate is the target or just below it, otherwise the limiter at the target",
    ),
    (Mode::Vsync, "vsync", "The swap waits for the monitor"),
    (Mode::Limiter, "limiter", "A timer at the target, with vsync off, so frames can tear"),
    (Mode::Uncapped, "uncapped", "No waiting"),
];

pub const WAITS: Names<Wait> = &[
    (Wait::BeforeFrame, "before-frame", "Before input is read, so that input is fresh"),
    (
        Wait::BeforeSwap,
        "before-swap",
        "Between drawing and the swap, so that presents are even under uneven work",
    ),
];

pub const LIMITERS: Names<Limiter> = &[
    (Limiter::Precise, "precise", "Exact deadlines: a sleep, then a short spin"),
    (
        Limiter::SleepMs,
        "sleep-ms",
        "Sleep for the rest of the frame in whole milliseconds, which runs 60 as about 62",
    ),
    (Limiter::Spin, "spin", "Exact deadlines by busy-waiting, which takes a whole core"),
];

pub const MOTIONS: Names<Motion> = &[
    (Motion::Delta, "delta", "The predicted step between display times"),
    (Motion::RawDelta, "raw-delta", "The step on the CPU's clock, noise and all"),
    (
        Motion::PerFrame,
        "per-frame",
        "A sixtieth of a second in every frame, so that speed follows the frame rate",
    ),
];

pub const DRIVERS: Names<Driver> = &[
    (Driver::Honours, "honours", "It does as asked"),
    (Driver::Ignores, "ignores", "It accepts any interval and never waits"),
    (Driver::Forces, "forces", "It always waits for one refresh"),
    (Driver::Caps, "caps", "It treats intervals above 1 as 1"),
    (Driver::Refuses, "refuses", "It never waits, and setting an interval fails"),
    (Driver::Doubles, "doubles", "It lets two swaps through in each refresh, as on macOS"),
];

pub const BLOCKINGS: Names<Blocking> = &[
    (Blocking::Swap, "swap", "In the swap"),
    (Blocking::Draw, "draw", "In the next frame's first draw call"),
    (Blocking::Callback, "callback", "Between frames, for a frame callback, as on Wayland"),
];

/// A flag's parser, which also gives clap the names for help and completion.
pub fn one_of<T: Copy + Send + Sync>(names: Names<T>) -> impl TypedValueParser<Value = T> {
    let values = names.iter().map(|&(_, name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(values).try_map(|text| find(names, &text))
}

pub fn find<T: Copy>(names: Names<T>, text: &str) -> Result<T, String> {
    names.iter().find(|(_, name, _)| *name == text).map(|&(value, ..)| value).ok_or_else(|| {
        let all: Vec<_> = names.iter().map(|&(_, name, _)| name).collect();
        format!("expected one of {}", all.join(", "))
    })
}
