//! The main window: a scene paced for real, with its HUD and keys.

mod controls;
mod graph;
mod help;
mod hud;
mod scenes;
mod title;

use std::time::{Duration, Instant};

use anyhow::Result;
use steadyframe::log::{Row, Wanted};
use steadyframe::sim::{Load, Workload};
use steadyframe::{Clock, Mode, Schedule, Settings, SystemClock, Time};
use winit::dpi::LogicalSize;
use winit::keyboard::Key;

use crate::draw::{Canvas, Colour};
use crate::journal::{Journal, LogFile};
use crate::limits::Limits;
use crate::output::{self, Format};
use crate::summary::Summary;
use crate::window::{self, Ending, View};
use hud::Hud;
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
    output::check_outputs(&[log.map(|it| &*it.path), options.window.screenshot.as_deref()], &[])?;
    let limits = Limits::new(options.duration, options.frames)?;
    let mut live = Live {
        scene: options.scene,
        title: Title::default(),
        hud: Hud::new(),
        hud_shown: options.hud_shown,
        help_shown: false,
        workload: Workload::new(options.load, 0),
        one_hitch: Duration::ZERO,
        waiting_mode: Mode::Auto,
        moving_frames: 0,
        journal: Journal::new(log)?,
    };
    let Ending { mut schedule, elapsed, result } =
        window::show(&mut live, options.settings, &options.window, &limits)?;

    let finished = live.journal.finish(&mut schedule, Row::new);
    result?;
    let (recording, notices) = finished?;
    options.format.print(&Summary::new(&schedule, elapsed, &recording, notices))
}

struct Live {
    scene: Scene,
    title: Title,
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
        self.hud.update(schedule);
    }

    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas) {
        let stage = if self.hud_shown { hud::free_area(canvas.bounds()) } else { canvas.bounds() };
        self.scene.draw(canvas, stage, schedule.time().animation(), self.moving_frames);
        if self.help_shown {
            help::draw(canvas, schedule.can_tear());
        } else if self.hud_shown {
            self.hud.draw(canvas, schedule, self.workload.load);
        }
    }

    fn new_title(&mut self, schedule: &Schedule) -> Option<String> {
        self.title.news(schedule)
    }

    fn key(&mut self, key: Key<&str>, schedule: &mut Schedule) {
        self.press(&key, schedule);
    }

    fn idle(&mut self, schedule: &mut Schedule) -> Result<()> {
        self.journal.collect(schedule, Wanted::Settled(SystemClock.now()), Row::new)
    }
}
