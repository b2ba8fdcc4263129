//! `steadyframe compare`: six loops on simulated monitors, in slow motion.

mod layout;
mod pane;
mod screen;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use steadyframe::sim::{Load, Model};
use steadyframe::{Mode, Rate, Schedule, Settings, Time};

use crate::action::Action;
use crate::draw::{Canvas, Colour, palette};
use crate::limits::Limits;
use crate::output;
use crate::steps::{next_load, next_rate, next_speed};
use crate::window::{self, View};
use pane::{Loop, Pane};

/// As a share of real time. The beam then crosses a 144 Hz screen slowly enough to follow.
pub const USUAL_SPEED: f64 = 0.01;
pub const SPEEDS: RangeInclusive<f64> = 0.001..=1.0;
const SLOWEST_MONITOR_HZ: f64 = 10.0;
/// No real frame is free, and a pane of 100,000 frames a second would show nothing.
const LEAST_WORK: Duration = Duration::from_micros(200);

pub struct Options {
    pub setup: Setup,
    pub speed: f64,
    pub duration: Option<Duration>,
    pub window: window::Options,
}

pub fn run(options: &Options) -> Result<()> {
    output::check_outputs(&[options.window.screenshot.as_deref()], &[])?;
    let limits = Limits::new(options.duration, None, None)?;
    let mut compare = Compare::new(options.setup, options.speed);
    window::show(&mut compare, pacing(), &options.window, &limits)?.result?;
    output::print(compare.table())
}

/// For the real window that plays the simulations.
pub fn pacing() -> Settings {
    Settings::new(Mode::Vsync, Rate::HZ_60)
}

#[derive(Clone, Copy, PartialEq)]
pub struct Setup {
    pub refresh: Rate,
    pub target: Rate,
    pub load: Load,
}

impl Default for Setup {
    /// A monitor that is no multiple of the target, so that every pane differs.
    fn default() -> Self {
        let (least, spread) = (Duration::from_millis(3), Duration::from_millis(1));
        let refresh = Rate::from_hz(144.0).unwrap_or(Rate::HZ_60);
        Self { refresh, target: Rate::HZ_60, load: Load { least, spread, hitch: None } }
    }
}

impl Setup {
    fn panes(self) -> [Pane; 6] {
        let load = Load { least: self.load.least.max(LEAST_WORK), ..self.load };
        let model = Model { load, ..Model::new(self.refresh) };
        Loop::ALL.map(|kind| Pane::new(kind, self.target, model))
    }
}

pub struct Compare {
    setup: Setup,
    panes: [Pane; 6],
    speed: f64,
    is_help_shown: bool,
    /// Whether it was opened from the main window, to which a key then leads back.
    is_in_window: bool,
}

impl Compare {
    fn new(setup: Setup, speed: f64) -> Self {
        Self { setup, panes: setup.panes(), speed, is_help_shown: false, is_in_window: false }
    }

    pub fn in_window(setup: Setup) -> Self {
        Self { is_in_window: true, ..Self::new(setup, USUAL_SPEED) }
    }

    fn play(&mut self, span: Duration) {
        self.panes.iter_mut().for_each(|pane| pane.play(span));
    }

    fn table(&self) -> String {
        let heading = format!("Simulated on a {} monitor:", self.setup.refresh);
        self.panes.iter().fold(heading, |table, pane| {
            let figures = pane.figures();
            format!(
                "{table}\n  {:16} {:8.2} fps, animation error {:.2} ms, {:.0} tears a second, latency {:.1} ms",
                pane.kind.name(), figures.fps, figures.error_ms, figures.tears_per_s, figures.latency_ms
            )
        })
    }
}

impl View for Compare {
    const TITLE: &str = "steadyframe — compare";

    fn clear_colour(&self, _: Time) -> Colour {
        palette::BACKDROP
    }

    fn update(&mut self, schedule: &Schedule) {
        self.play(schedule.time().delta().mul_f64(self.speed));
    }

    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas) {
        layout::draw(canvas, self, schedule.is_paused());
    }

    fn way_back(&self) -> Option<Action> {
        self.is_help_shown.then_some(Action::Help)
    }

    fn act(&mut self, action: Action, schedule: &mut Schedule) {
        let mut setup = self.setup;
        match action {
            Action::Refresh(direction) => setup.refresh = next_rate(setup.refresh, direction),
            Action::Target(direction) => setup.target = next_rate(setup.target, direction),
            Action::Load(direction) => setup.load = next_load(setup.load, direction),
            Action::Speed(direction) => self.speed = next_speed(self.speed, direction, SPEEDS),
            Action::Pause => schedule.set_paused(!schedule.is_paused()),
            Action::Step => {
                schedule.set_paused(true);
                self.play(self.panes[0].until_next_picture());
            }
            Action::Help => self.is_help_shown = !self.is_help_shown,
            _ => {}
        }
        if setup != self.setup && setup.refresh.hz() >= SLOWEST_MONITOR_HZ {
            (self.setup, self.panes) = (setup, setup.panes());
            schedule.excuse_next_frame();
        }
    }
}
