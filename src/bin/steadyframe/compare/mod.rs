//! `steadyframe compare`: five loops on one simulated monitor, in slow motion.

mod layout;
mod pane;

use std::time::Duration;

use anyhow::Result;
use steadyframe::sim::{Load, Model};
use steadyframe::{Mode, Rate, Schedule, Settings, Time};
use winit::dpi::LogicalSize;
use winit::keyboard::{Key, NamedKey};

use crate::draw::{Canvas, Colour, palette};
use crate::limits::Limits;
use crate::output;
use crate::steps::{Direction, next_load, next_rate};
use crate::window::{self, View};
use pane::{Loop, Pane};

const LOOPS: [Loop; 5] = [Loop::Vsync, Loop::Limiter, Loop::Uncapped, Loop::PlainCap, Loop::Auto];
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
    let settings = Settings::new(Mode::Vsync, Rate::HZ_60);
    window::show(&mut compare, settings, &options.window, &limits)?.result?;
    output::print(compare.table())
}

#[derive(Clone, Copy, PartialEq)]
pub struct Setup {
    pub refresh: Rate,
    pub target: Rate,
    pub load: Load,
}

impl Setup {
    fn panes(self) -> [Pane; 5] {
        let load = Load { least: self.load.least.max(LEAST_WORK), ..self.load };
        let model = Model { load, ..Model::new(self.refresh) };
        LOOPS.map(|kind| Pane::new(kind, self.target, model))
    }
}

struct Compare {
    setup: Setup,
    panes: [Pane; 5],
    speed: f64,
    /// Simulated time that has been played, in seconds, up to the refresh on show.
    played_s: f64,
    /// How far playback is towards the next refresh, from 0 to 1.
    progress: f64,
    /// What the title tells.
    titled: Option<(Rate, Rate, f64, bool)>,
}

impl Compare {
    fn new(setup: Setup, speed: f64) -> Self {
        Self { setup, panes: setup.panes(), speed, played_s: 0.0, progress: 0.0, titled: None }
    }

    fn next_refresh(&mut self) {
        self.played_s += 1.0 / self.setup.refresh.hz();
        self.panes.iter_mut().for_each(Pane::next_refresh);
    }

    fn table(&self) -> String {
        let heading = format!("Simulated on a {} monitor:", self.setup.refresh);
        self.panes.iter().fold(heading, |table, pane| {
            let figures = pane.figures();
            format!(
                "{table}\n  {:11} {:8.2} fps, animation error {:.2} ms, {:.0} tears a second, latency {:.1} ms",
                pane.kind.name(), figures.fps, figures.error_ms, figures.tears_per_s, figures.latency_ms
            )
        })
    }
}

impl View for Compare {
    const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(960, 600);

    fn clear_colour(&self, _: Time) -> Colour {
        palette::BACKDROP
    }

    fn update(&mut self, schedule: &Schedule) {
        self.progress += schedule.time().delta_secs() * self.speed * self.setup.refresh.hz();
        while self.progress >= 1.0 {
            self.progress -= 1.0;
            self.next_refresh();
        }
    }

    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas) {
        layout::draw(canvas, self, schedule.is_paused());
    }

    fn new_title(&mut self, schedule: &Schedule) -> Option<String> {
        let Setup { refresh, target, .. } = self.setup;
        let paused = if schedule.is_paused() { " — paused" } else { "" };
        let told = Some((refresh, target, self.speed, schedule.is_paused()));
        (std::mem::replace(&mut self.titled, told) != told).then(|| {
            format!(
                "steadyframe compare — monitor {refresh} — target {target} — speed {}{paused}",
                self.speed
            )
        })
    }

    fn key(&mut self, key: Key<&str>, schedule: &mut Schedule) {
        let mut setup = self.setup;
        match key {
            Key::Character("]" | "r") => setup.refresh = next_rate(setup.refresh, Direction::Up),
            Key::Character("[" | "e") if setup.refresh.hz() > 10.01 => {
                setup.refresh = next_rate(setup.refresh, Direction::Down);
            }
            Key::Named(NamedKey::ArrowUp) => setup.target = next_rate(setup.target, Direction::Up),
            Key::Named(NamedKey::ArrowDown) => {
                setup.target = next_rate(setup.target, Direction::Down)
            }
            Key::Named(NamedKey::ArrowRight) => setup.load = next_load(setup.load, Direction::Up),
            Key::Named(NamedKey::ArrowLeft) => setup.load = next_load(setup.load, Direction::Down),
            Key::Character("+" | "=") => self.speed = (self.speed * 2.0).min(1.0),
            Key::Character("-") => self.speed = (self.speed / 2.0).max(0.001),
            Key::Named(NamedKey::Space) | Key::Character("p") => {
                schedule.set_paused(!schedule.is_paused())
            }
            Key::Character(".") => {
                schedule.set_paused(true);
                self.progress = 0.0;
                self.next_refresh();
            }
            _ => {}
        }
        if setup != self.setup {
            (self.setup, self.panes) = (setup, setup.panes());
        }
    }

    fn idle(&mut self, _: &mut Schedule) -> Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(refresh_hz: f64, load_ms: u64) -> Compare {
        let load = Load::steady(Duration::from_millis(load_ms));
        let refresh = Rate::from_hz(refresh_hz).unwrap();
        Compare::new(Setup { refresh, target: Rate::HZ_60, load }, 0.04)
    }

    #[test]
    fn the_plain_cap_judders_on_144_hz_where_auto_does_not() {
        let [.., plain, auto] = compare(144.0, 3).panes.map(|pane| pane.figures());
        assert!((plain.error_ms - 3.33).abs() < 0.05 && auto.error_ms < 0.01);
        assert!(
            [plain, auto].iter().all(|it| it.tears_per_s == 0.0 && (it.fps - 60.0).abs() < 0.3)
        );
    }

    #[test]
    fn no_text_is_cut_or_overlaps() {
        let mut canvas = Canvas::default();
        for (refresh_hz, load_ms) in [(144.0, 3), (59.94, 0), (50.0, 3), (10.0, 100), (1000.0, 0)] {
            let compare = compare(refresh_hz, load_ms);
            let what = format!("{refresh_hz} Hz");
            canvas.assert_tidy(Compare::SMALLEST, &what, |it| layout::draw(it, &compare, false));
        }
    }
}
