//! The values that keys step through.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::time::Duration;

use steadyframe::Rate;
use steadyframe::sim::Load;

const RATES_HZ: [f64; 19] = [
    1.0, 5.0, 10.0, 15.0, 24.0, 30.0, 40.0, 50.0, 59.94, 60.0, 75.0, 90.0, 120.0, 144.0, 165.0,
    240.0, 360.0, 500.0, 1000.0,
];
const LOAD_STEP: Duration = Duration::from_millis(2);
const MOST_LOAD: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Up,
    Down,
}

/// The next common rate, or the same one at the end of the list.
pub fn next_rate(rate: Rate, direction: Direction) -> Rate {
    let mut rates = RATES_HZ.into_iter();
    let next = match direction {
        Direction::Up => rates.find(|&hz| hz > rate.hz() + 0.01),
        Direction::Down => rates.rfind(|&hz| hz < rate.hz() - 0.01),
    };
    next.and_then(|hz| Rate::from_hz(hz).ok()).unwrap_or(rate)
}

pub fn next_load(load: Load, direction: Direction) -> Load {
    match direction {
        Direction::Up if load.least >= MOST_LOAD => load,
        Direction::Up => Load { least: load.least + LOAD_STEP, ..load },
        Direction::Down if load.least.is_zero() => {
            Load { spread: load.spread.saturating_sub(LOAD_STEP), ..load }
        }
        Direction::Down => Load { least: load.least.saturating_sub(LOAD_STEP), ..load },
    }
}

/// Twice or half the speed, within `range`.
pub fn next_speed(speed: f64, direction: Direction, range: RangeInclusive<f64>) -> f64 {
    let next = if direction == Direction::Up { speed * 2.0 } else { speed / 2.0 };
    if range.contains(&next) { next } else { speed }
}

/// As in `load 3–4 ms`.
pub fn load_in_words(load: Load) -> impl Display {
    let [least, most] =
        [load.least, load.least + load.spread].map(|it| it.as_micros() as f32 / 1e3);
    fmt::from_fn(move |f| match load.spread.is_zero() {
        true => write!(f, "load {least} ms"),
        false => write!(f, "load {least}–{most} ms"),
    })
}
