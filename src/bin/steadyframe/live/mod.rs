//! The main window: a scene paced for real, with its HUD and keys.

mod caption;
mod controls;
mod graph;
mod hud;
mod judge;
mod layout;
mod pace;
mod readings;
mod scenes;
mod tear;
#[cfg(test)]
mod tests;
mod title;

use std::time::{Duration, Instant};

use anyhow::Result;
use steadyframe::log::{Row, Wanted};
use steadyframe::sim::{Load, Workload};
use steadyframe::{Clock, Mode, Schedule, Settings, Status, SystemClock, Time, Timestamp};

use crate::action::Action;
use crate::compare::{self, Compare};
use crate::draw::palette::{BACKDROP, WHITE};
use crate::draw::{Canvas, Colour, PANEL_RADIUS, Rect, keys};
use crate::journal::{Journal, LogFile};
use crate::limits::Limits;
use crate::output::{self, Format};
use crate::summary::Summary;
use crate::window::{self, Ending, View};
use graph::History;
use judge::Judge;
use layout::Layout;
use readings::Readings;
pub use scenes::Scene;
use scenes::{Lanes, Race, city, patterns};
use tear::Tears;
use title::Title;

/// The first frames wait for shaders and for the new window, which says nothing of the pacing.
const OPENING: Duration = Duration::from_millis(500);

pub struct Options {
    pub settings: Settings,
    pub load: Load,
    pub scene: Scene,
    pub hud_shown: bool,
    pub window: window::Options,
    pub duration: Option<Duration>,
    pub frames: Option<u64>,
    pub log: Option<LogFile>,
    pub format: Format,
}

pub fn run(options: &Options) -> Result<()> {
    let log = options.log.as_ref();
    let log_path = log.map(|it| &*it.path);
    output::check_outputs(&[log_path, options.window.screenshot.as_deref()], &[])?;
    let limits = Limits::new(options.duration, options.frames, log_path)?;
    let mut live = Live::new(options.settings, options.scene, options.load, Journal::new(log)?);
    live.is_hud_shown = options.hud_shown;
    let settings = live.pacing();
    let Ending { mut schedule, elapsed, result, .. } =
        window::show(&mut live, settings, &options.window, &limits)?;

    let finished = live.journal.finish(&mut schedule, Row::new);
    result?;
    let (recording, notices) = finished?;
    options.format.print(&Summary::new(&schedule, elapsed, &recording, notices, live.new_titles_s))
}

struct Live {
    /// By flags and keys. The scene has a say in what the schedule gets.
    asked: Settings,
    workload: Workload,
    /// Extra work for the next frame only.
    one_hitch: Duration,
    /// It takes the window's place while it is open.
    compare: Option<Compare>,

    scene: Scene,
    speed: f64,
    /// How far the scene has moved, in seconds at its usual speed.
    travel_s: f64,
    /// Frames drawn while not paused.
    moving_frames: u64,
    race: Race,
    lanes: Lanes,
    tears: Option<Tears>,

    is_hud_shown: bool,
    is_help_shown: bool,
    status: Status,
    readings: Readings,
    history: History,
    judge: Judge,
    title: Title,
    /// When the title changed, so that the summary can tell which stalls followed.
    new_titles_s: Vec<f64>,
    journal: Journal,
}

impl Live {
    fn new(asked: Settings, scene: Scene, load: Load, journal: Journal) -> Self {
        Self {
            asked,
            workload: Workload::new(load, 0),
            one_hitch: Duration::ZERO,
            compare: None,
            scene,
            speed: 1.0,
            travel_s: 0.0,
            moving_frames: 0,
            race: Race::default(),
            lanes: Lanes::new(),
            tears: None,
            is_hud_shown: true,
            is_help_shown: false,
            status: Schedule::new(asked).status(),
            readings: Readings::default(),
            history: History::new(),
            judge: Judge::start(),
            title: Title::default(),
            new_titles_s: Vec::new(),
            journal,
        }
    }

    fn pacing(&self) -> Settings {
        match (self.scene, self.asked.mode) {
            _ if self.compare.is_some() => compare::pacing(),
            // The lanes change at different refreshes, so they need a frame in each.
            (Scene::Lanes, Mode::Auto) => Settings { mode: Mode::Vsync, ..self.asked },
            (Scene::Race, _) => self.race.pacing(self.asked),
            _ => self.asked,
        }
    }

    fn animate(&mut self, schedule: &Schedule) {
        let dt = schedule.time().delta_secs();
        self.travel_s += self.speed * dt;
        self.moving_frames += u64::from(!schedule.is_paused());
        self.race.update(dt);
        self.lanes.update(schedule);
        self.tears = Tears::after(self.tears, schedule);
        self.readings.update(schedule);
    }

    fn between_frames(&mut self, schedule: &mut Schedule, now: Timestamp) -> Result<()> {
        schedule.set_settings(self.pacing());
        let can_tear = schedule.can_tear();
        self.journal.collect(schedule, Wanted::Settled(now), |record| {
            let row = Row::new(record);
            if record.time.total() >= OPENING {
                self.history.push(record, can_tear);
                if self.is_hud_shown {
                    self.judge.hear(row, can_tear);
                }
            }
            row
        })
    }

    fn draw_scene(&self, canvas: &mut Canvas, stage: Rect, sky: Colour) {
        let picture = |canvas: &mut Canvas, ahead_s: f64| {
            let travel_s = self.travel_s + self.speed * ahead_s;
            match self.scene {
                Scene::City => city::draw(canvas, stage, travel_s, sky),
                Scene::Race => self.race.draw(canvas, stage, sky),
                Scene::Lanes => self.lanes.draw(canvas, stage, travel_s, self.speed),
                Scene::Grid => patterns::grid(canvas, stage, self.moving_frames),
                Scene::Bars => patterns::bars(canvas, stage, travel_s),
                Scene::Ring => patterns::ring(canvas, stage, travel_s, sky),
                Scene::Clear => {}
            }
        };
        canvas.clipped(stage, |canvas| match self.tears.filter(|_| self.scene.scrolls()) {
            Some(tears) => tears.draw(canvas, stage, picture),
            None => picture(canvas, 0.0),
        });
    }
}

impl View for Live {
    fn clear_colour(&self, time: Time) -> Colour {
        match &self.compare {
            Some(compare) => compare.clear_colour(time),
            None => scenes::clear_colour(time.animation()),
        }
    }

    fn update(&mut self, schedule: &Schedule) {
        self.status = pace::settled(self.status, schedule.status());
        if let Some(compare) = &mut self.compare {
            return compare.update(schedule);
        }
        let work =
            self.workload.next_frame(schedule.time().total()) + std::mem::take(&mut self.one_hitch);
        let done_at = Instant::now() + work;
        while Instant::now() < done_at {
            std::hint::spin_loop();
        }
        self.animate(schedule);
    }

    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas) {
        if let Some(compare) = &self.compare {
            return compare.draw(schedule, canvas);
        }
        let (window, sky) = (canvas.bounds(), self.clear_colour(schedule.time()));
        let [least_width, least_height] = Self::SMALLEST.map(|side| side as f32);
        let has_room = window.width >= least_width && window.height >= least_height;
        if !has_room || !(self.is_hud_shown || self.is_help_shown) {
            return self.draw_scene(canvas, window, sky);
        }

        let layout = Layout::new(canvas, self.scene, self.is_help_shown);
        match self.is_help_shown {
            true => keys::help(canvas, layout.stage, controls::HELP),
            false => self.draw_scene(canvas, layout.stage, sky),
        }
        // The backdrop leaves out the panels too, since painting a pixel twice is slow in software.
        canvas.frame_around([layout.stage, layout.values].into_iter().chain(layout.graph));
        canvas.round_off(layout.stage, PANEL_RADIUS, BACKDROP);
        hud::tabs(canvas, layout.tabs, self.asked.mode);
        let (colour, status) = self.status_line(schedule);
        hud::status(canvas, layout.status, colour, status);
        hud::fps(canvas, layout.fps, self.readings.time.fps());
        hud::values(canvas, layout.values, schedule, &self.readings);
        if let Some(area) = layout.graph {
            graph::draw(
                canvas,
                area,
                &self.history,
                self.readings.screen,
                pace::step_ms(self.status),
            );
        }
        if let Some((area, font)) = layout.caption {
            canvas.paragraph(area, font.in_colour(WHITE), self.caption(schedule));
        }
        self.draw_key_strip(canvas, layout.keys);
    }

    fn new_title(&mut self, schedule: &Schedule) -> Option<String> {
        let title = self.title.next(schedule, self.status)?;
        self.new_titles_s.push(schedule.time().total().as_secs_f64());
        Some(title)
    }

    fn act(&mut self, action: Action, schedule: &mut Schedule) {
        self.obey(action, schedule);
    }

    fn way_back(&self) -> Option<Action> {
        match &self.compare {
            Some(compare) => compare.way_back().or(Some(Action::Compare)),
            None => self.is_help_shown.then_some(Action::Help),
        }
    }

    fn idle(&mut self, schedule: &mut Schedule) -> Result<()> {
        self.between_frames(schedule, SystemClock.now())
    }
}
