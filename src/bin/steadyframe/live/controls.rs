//! What the keys do, and how they are listed.

use std::ops::RangeInclusive;
use std::time::Duration;

use steadyframe::sim::Load;
use steadyframe::{Mode, Schedule};

use super::Live;
use super::scenes::Race;
use crate::action::Action;
use crate::compare::{Compare, Setup};
use crate::draw::keys::{self, Hint};
use crate::draw::{Canvas, Rect};
use crate::steps::{load_in_words, next_load, next_rate, next_speed};
use crate::window::View;

const HITCH: Duration = Duration::from_millis(50);
const SPEEDS: RangeInclusive<f64> = 0.125..=4.0;

pub const HELP: &[Hint] = &[
    (&[Action::Mode(Mode::Auto)], &"Auto: vsync or the limiter, as fits the monitor"),
    (&[Action::Mode(Mode::Vsync)], &"Vsync: each frame waits for the monitor"),
    (&[Action::Mode(Mode::Limiter)], &"Limiter: each frame waits for a timer"),
    (&[Action::Mode(Mode::Uncapped)], &"Uncapped: no frame waits"),
    keys::TARGET,
    keys::LOAD,
    (&[Action::Hitch], &"Add a hitch: one frame of 50 ms"),
    (&[Action::NextScene], &"Next scene: city, race, lanes, grid"),
    (&[Action::Compare], &"Compare six ways of pacing, in slow motion"),
    (Action::SPEED, &"Scroll slower or faster"),
    keys::PAUSE,
    keys::FULLSCREEN,
    (&[Action::Hud], &"Show the scene alone, or all of this"),
    keys::BACK,
];

impl Live {
    pub(super) fn obey(&mut self, action: Action, schedule: &mut Schedule) {
        match (&mut self.compare, action) {
            (_, Action::Compare) => self.toggle_compare(schedule),
            (Some(compare), _) => compare.act(action, schedule),
            (None, Action::Mode(mode)) => self.set_mode(mode),
            (None, Action::Target(direction)) => {
                self.asked.target = next_rate(self.asked.target, direction);
                // Only auto and the limiter have a target, and a key must not seem dead.
                if self.asked.mode != Mode::Auto {
                    self.set_mode(Mode::Limiter);
                }
            }
            (None, Action::Load(direction)) => {
                self.workload.load = next_load(self.workload.load, direction)
            }
            (None, Action::Speed(direction)) => {
                self.speed = next_speed(self.speed, direction, SPEEDS)
            }
            (None, Action::Hitch) => self.one_hitch = HITCH,
            (None, Action::NextScene) => {
                (self.scene, self.race) = (self.scene.next(), Race::default())
            }
            (None, Action::Pause) => schedule.set_paused(!schedule.is_paused()),
            (None, Action::Hud) => self.is_hud_shown = !self.is_hud_shown,
            (None, Action::Help) => self.is_help_shown = !self.is_help_shown,
            (None, Action::Refresh(_) | Action::Step | Action::Fullscreen | Action::Back) => {}
        }
        schedule.set_settings(self.pacing());
    }

    fn set_mode(&mut self, mode: Mode) {
        self.asked.mode = mode;
        // A classic limiter is for comparing in its own mode, and must not spoil the others.
        if mode != Mode::Limiter {
            (self.asked.limiter, self.asked.wait) = Default::default();
        }
    }

    fn toggle_compare(&mut self, schedule: &mut Schedule) {
        if self.compare.take().is_none() {
            let (usual, load) = (Setup::default(), Load { hitch: None, ..self.workload.load });
            let load = if load == Load::default() { usual.load } else { load };
            self.compare =
                Some(Compare::in_window(Setup { target: self.asked.target, load, ..usual }));
        }
        schedule.set_paused(false);
        // Setting up its simulations takes a while, which is no stutter of the desktop's.
        schedule.excuse_next_frame();
    }

    pub(super) fn draw_key_strip(&self, canvas: &mut Canvas, line: Rect) {
        let hints: [Hint; 6] = [
            (&[Action::NextScene], &"next scene"),
            (&[Action::Compare], &"compare"),
            (&[Action::Hitch], &"hitch"),
            (Action::TARGET, &format_args!("target {}", self.asked.target)),
            (Action::LOAD, &load_in_words(self.workload.load)),
            (Action::SPEED, &format_args!("speed {}×", self.speed)),
        ];
        let count = hints.len() - usize::from(!self.scene.has_speed());
        keys::strip(canvas, line, &hints[..count], self.is_help_shown);
    }
}
