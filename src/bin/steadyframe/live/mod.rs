//! The main window: a scene paced for real, with its HUD and keys.

mod caption;
mod controls;
mod graph;
mod help;
mod hud;
mod judge;
mod lanes;
mod pace;
mod readings;
mod scenes;
#[cfg(test)]
mod tests;
mod title;

use std::time::{Duration, Instant};

use anyhow::Result;
use steadyframe::log::{Row, Wanted};
use steadyframe::sim::{Load, Workload};
use steadyframe::{Clock, Mode, Schedule, Settings, SystemClock, Time};
use winit::dpi::LogicalSize;
use winit::keyboard::Key;

use crate::draw::palette::{PANEL, WHITE};
use crate::draw::{Canvas, Colour, KEY_LINE_HEIGHT, LINE, Rect, Style};
use crate::journal::{Journal, LogFile};
use crate::limits::Limits;
use crate::output::{self, Format};
use crate::summary::Summary;
use crate::window::{self, Ending, View};
use caption::Caption;
use hud::{Circumstances, Hud};
use judge::Judge;
use lanes::Lanes;
pub use scenes::Scene;
use title::Title;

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
    live.hud_shown = options.hud_shown;
    let settings = options.scene.pacing(options.settings);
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
    scene: Scene,
    lanes: Lanes,
    judge: Judge,
    title: Title,
    /// When the title changed, so that the summary can tell which stalls followed.
    new_titles_s: Vec<f64>,
    hud: Hud,
    hud_shown: bool,
    help_shown: bool,
    workload: Workload,
    /// Extra work for the next frame only.
    one_hitch: Duration,
    /// The mode that Space goes back to.
    waiting_mode: Mode,
    /// Frames drawn while not paused.
    moving_frames: u64,
    journal: Journal,
}

impl Live {
    fn new(asked: Settings, scene: Scene, load: Load, journal: Journal) -> Self {
        Self {
            asked,
            scene,
            lanes: Lanes::new(),
            judge: Judge::start(),
            title: Title::new(),
            new_titles_s: Vec::new(),
            hud: Hud::new(),
            hud_shown: true,
            help_shown: false,
            workload: Workload::new(load, 0),
            one_hitch: Duration::ZERO,
            waiting_mode: Mode::Auto,
            moving_frames: 0,
            journal,
        }
    }
}

impl View for Live {
    const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(800, 450);

    fn clear_colour(&self, time: Time) -> Colour {
        scenes::clear_colour(time.animation())
    }

    fn update(&mut self, schedule: &Schedule) {
        let work =
            self.workload.next_frame(schedule.time().total()) + std::mem::take(&mut self.one_hitch);
        let done_at = Instant::now() + work;
        while Instant::now() < done_at {
            std::hint::spin_loop();
        }
        self.moving_frames += u64::from(!schedule.is_paused());
        self.lanes.update(schedule);
        self.hud.update(schedule);
    }

    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas) {
        let (load, animation) = (self.workload.load, schedule.time().animation());
        let mut stage = canvas.bounds();
        let hud_areas = self.hud_shown.then(|| {
            let (hints, caption) =
                (stage.take_bottom(KEY_LINE_HEIGHT), stage.take_bottom(LINE + 4.0));
            (self.hud.take_area(&mut stage, schedule, load), caption, hints)
        });
        match self.scene {
            Scene::Bars => scenes::bars(canvas, animation),
            // Their labels would show through it.
            Scene::Lanes if self.help_shown => {}
            Scene::Lanes => self.lanes.draw(canvas, stage, animation, self.hud.readings.screen),
            Scene::Ring => scenes::ring(canvas, stage, animation),
            Scene::Grid => scenes::grid(canvas, stage, self.moving_frames),
            Scene::Clear => {}
        }
        if self.help_shown {
            help::draw(canvas, stage);
        }
        if let Some((panel, caption, hints)) = hud_areas {
            let now = Circumstances { asked: self.asked.mode, load, verdict: self.judge.verdict() };
            self.hud.draw(canvas, panel, schedule, now);
            canvas.fill(caption, PANEL);
            let text = Caption { scene: self.scene, schedule, lanes: &self.lanes };
            canvas.text(
                Rect { y: caption.y + 2.0, ..caption.narrowed(8.0) },
                Style::body(WHITE),
                text,
            );
            self.draw_hints(canvas, hints, schedule);
        }
    }

    fn new_title(&mut self, schedule: &Schedule) -> Option<String> {
        let title = self.title.next(schedule)?;
        self.new_titles_s.push(schedule.time().total().as_secs_f64());
        Some(title)
    }

    fn key(&mut self, key: Key<&str>, schedule: &mut Schedule) {
        self.press(&key, schedule);
    }

    fn idle(&mut self, schedule: &mut Schedule) -> Result<()> {
        let can_tear = schedule.can_tear();
        self.journal.collect(schedule, Wanted::Settled(SystemClock.now()), |record| {
            let row = Row::new(record);
            if self.hud_shown {
                self.judge.hear(row, can_tear);
            }
            row
        })
    }
}
