//! A whole winit and wgpu program: `steadyframe-wgpu SECONDS LOG.csv`.
//!
//! The lines that name `pacer` are all the pacing there is. Those that name `recorder` log the
//! frames and judge them, which a game can do without.

mod canvas;

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use canvas::Canvas;
use steadyframe::analysis::{Stream, Verdict};
use steadyframe::log::{Existing, Recorder};
use steadyframe::{Settings, WinitPacer};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Game {
    pacer: WinitPacer,
    canvas: Canvas,
    hue_turns: f64,
}

impl Game {
    fn new(event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let attributes = Window::default_attributes()
            .with_title("steadyframe with wgpu")
            .with_inner_size(PhysicalSize::new(160, 120));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let canvas = Canvas::new(window.clone())?;
        Ok(Self { pacer: WinitPacer::new(Settings::default(), window), canvas, hue_turns: 0.0 })
    }

    fn redraw(&mut self) -> Outcome {
        let Some(time) = self.pacer.begin_frame() else { return Ok(()) };
        self.hue_turns += time.delta().as_secs_f64() / 8.0;
        if let Some(mode) = self.pacer.new_present_mode() {
            self.canvas.set_present_mode(mode);
        }
        if let Some(image) = self.pacer.acquire(|| self.canvas.next_image())? {
            self.canvas.clear(&image, self.hue_turns);
            self.pacer.present(|| self.canvas.present(image));
        }
        Ok(())
    }
}

struct App {
    game: Option<Game>,
    recorder: Recorder,
    length: Duration,
    started: Instant,
    outcome: Outcome,
}

impl App {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }

    fn report(&mut self, game: &Game) -> Outcome {
        let schedule = game.pacer.schedule();
        let recording = std::mem::take(&mut self.recorder).finish(schedule)?;
        println!("{}; {} missed refreshes", schedule.status(), recording.counts.missed_refreshes);
        Verdict::of(&Stream::from(&recording)).findings.iter().for_each(|it| println!("{it}"));
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = Game::new(event_loop).map(|game| self.game = Some(game));
        self.started = Instant::now();
        self.stop_on_error(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.game else { return };
        game.pacer.window_event(&event);
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) => game.canvas.resize(size),
            WindowEvent::RedrawRequested => {
                let outcome = game
                    .redraw()
                    .and_then(|()| Ok(self.recorder.collect(game.pacer.schedule())?));
                self.stop_on_error(event_loop, outcome);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(game) = &mut self.game {
            game.pacer.about_to_wait(event_loop);
        }
        // Here and not in a frame, since a hidden window has none.
        if self.started.elapsed() >= self.length {
            event_loop.exit();
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.game.take().map_or(Ok(()), |game| self.report(&game));
        self.stop_on_error(event_loop, outcome);
    }
}

fn run() -> Outcome {
    let usage = "usage: steadyframe-wgpu SECONDS LOG.csv";
    let [_, seconds, log] = &std::env::args_os().collect::<Vec<_>>()[..] else { Err(usage)? };
    let length = Duration::try_from_secs_f64(seconds.to_string_lossy().parse().or(Err(usage))?)?;
    let recorder = Recorder::with_log(log, Existing::Replace)?;
    let mut app = App { game: None, recorder, length, started: Instant::now(), outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
