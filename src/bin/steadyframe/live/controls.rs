//! What the keys do. `help` lists them.

use std::time::Duration;

use clap::ValueEnum;
use steadyframe::sim::Load;
use steadyframe::{Mode, Rate, Schedule};
use winit::keyboard::{Key, NamedKey};

use super::Live;

const RATES_HZ: [f64; 19] = [
    1.0, 5.0, 10.0, 15.0, 24.0, 30.0, 40.0, 50.0, 59.94, 60.0, 75.0, 90.0, 120.0, 144.0, 165.0,
    240.0, 360.0, 500.0, 1000.0,
];
const LOAD_STEP: Duration = Duration::from_millis(2);
const MOST_LOAD: Duration = Duration::from_millis(100);
const HITCH: Duration = Duration::from_millis(50);

impl Live {
    pub(super) fn press(&mut self, key: &Key<&str>, schedule: &mut Schedule) {
        let mut settings = schedule.settings();
        let load = &mut self.workload.load;
        match key {
            Key::Character("1" | "a") => settings.mode = Mode::Auto,
            Key::Character("2" | "v") => settings.mode = Mode::Vsync,
            Key::Character("3" | "l") => settings.mode = Mode::Limiter,
            Key::Character("4" | "u") => settings.mode = Mode::Uncapped,
            Key::Named(NamedKey::Space) if settings.mode == Mode::Uncapped => {
                settings.mode = self.waiting_mode
            }
            Key::Named(NamedKey::Space) => settings.mode = Mode::Uncapped,
            Key::Named(NamedKey::ArrowUp) => {
                settings.target = next_rate(settings.target, Direction::Up)
            }
            Key::Named(NamedKey::ArrowDown) => {
                settings.target = next_rate(settings.target, Direction::Down)
            }
            Key::Named(NamedKey::ArrowRight) => *load = next_load(*load, Direction::Up),
            Key::Named(NamedKey::ArrowLeft) => *load = next_load(*load, Direction::Down),
            Key::Character("x") => self.one_hitch = HITCH,
            Key::Character("c") => {
                (settings.mode, settings.limiter) = (Mode::Limiter, next(settings.limiter))
            }
            Key::Character("m") => settings.motion = next(settings.motion),
            Key::Character("s") => self.scene = next(self.scene),
            Key::Character("p") => schedule.set_paused(!schedule.is_paused()),
            Key::Named(NamedKey::Tab) => self.hud_shown = !self.hud_shown,
            Key::Character("h" | "?") | Key::Named(NamedKey::F1) => {
                self.help_shown = !self.help_shown
            }
            _ => {}
        }
        let before = schedule.settings();
        // Only auto and the limiter have a target, and a key must not seem dead.
        if settings.target != before.target && settings.mode != Mode::Auto {
            settings.mode = Mode::Limiter;
        }
        if before.mode != Mode::Uncapped {
            self.waiting_mode = before.mode;
        }
        // A classic limiter is for comparing in its own mode, and must not spoil the others.
        if matches!(settings.mode, Mode::Auto | Mode::Vsync) {
            (settings.limiter, settings.wait) = Default::default();
        }
        if settings != before {
            schedule.set_settings(settings);
        }
    }
}

#[derive(Clone, Copy)]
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

fn next<T: ValueEnum + PartialEq>(value: T) -> T {
    let all = T::value_variants();
    all.iter().cycle().skip_while(|&other| *other != value).nth(1).cloned().unwrap_or(value)
}
