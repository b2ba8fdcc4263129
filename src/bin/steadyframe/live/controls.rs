//! What the keys do. `help` lists them.

use std::time::Duration;

use clap::ValueEnum;
use steadyframe::{Mode, Schedule};
use winit::keyboard::{Key, NamedKey};

use super::{Live, Scene};
use crate::names::{LIMITERS, MOTIONS};
use crate::steps::{Direction, next_load, next_rate};

const HITCH: Duration = Duration::from_millis(50);

impl Live {
    pub(super) fn press(&mut self, key: &Key<&str>, schedule: &mut Schedule) {
        let mut settings = self.asked;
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
                (settings.mode, settings.limiter) =
                    (Mode::Limiter, next(settings.limiter, LIMITERS.iter().map(|it| it.0)))
            }
            Key::Character("m") => {
                settings.motion = next(settings.motion, MOTIONS.iter().map(|it| it.0))
            }
            Key::Character("s") => self.scene = next_scene(self.scene),
            Key::Character("p") => schedule.set_paused(!schedule.is_paused()),
            Key::Character("d") => self.hud.has_details = !self.hud.has_details,
            Key::Named(NamedKey::Tab) => self.hud_shown = !self.hud_shown,
            Key::Character("h" | "?") | Key::Named(NamedKey::F1) => {
                self.help_shown = !self.help_shown
            }
            _ => {}
        }
        let before = self.asked;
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
        self.asked = settings;
        schedule.set_settings(self.scene.pacing(settings));
    }
}

pub fn next_scene(scene: Scene) -> Scene {
    next(scene, Scene::value_variants().iter().copied())
}

fn next<T: Copy + PartialEq>(value: T, all: impl Iterator<Item = T> + Clone) -> T {
    all.cycle().skip_while(|&other| other != value).nth(1).unwrap_or(value)
}
