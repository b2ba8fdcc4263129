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
use steadyframe::{Clock, Mode, Schedule, SystemClock, Time};
use winit::dpi::LogicalSize;
use winit::keyboard::Key;

use crate::cli::LiveArgs;
use crate::draw::{Canvas, Colour};
use crate::output;
use crate::run::{Journal, Limits};
use crate::summary::Summary;
use crate::window::{self, Ending, View};
pub use controls::{Direction, next_load, next_rate};
use hud::Hud;
pub use scenes::Scene;
use title::Title;

pub fn run(arguments: &LiveArgs) -> Result<()> {
    let settings = arguments.pacing.settings()?;
    output::check_outputs(
        &[arguments.run.log.as_deref(), arguments.window.screenshot.as_deref()],
        &[],
    )?;
    let limits = Limits::new(arguments.run.duration, arguments.run.frames)?;
    let mut live = Live {
        scene: arguments.scene,
        title: Title::default(),
        hud: Hud::new(),
        hud_shown: !arguments.no_hud,
        help_shown: false,
        workload: Workload::new(arguments.load.load_or(Load::default()), 0),
        one_hitch: Duration::ZERO,
        waiting_mode: Mode::Auto,
        moving_frames: 0,
        journal: Journal::new(&arguments.run)?,
    };
    let Ending { mut schedule, elapsed, result } =
        window::show(&mut live, settings, &arguments.window, &limits)?;

    let finished = live.journal.finish(&mut schedule, Row::new);
    result?;
    let (recording, notices) = finished?;
    Summary::new(&schedule, elapsed, &recording, notices).print(arguments.run.json)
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
