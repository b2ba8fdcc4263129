//! A whole winit and glutin program: `cargo run --example window`. It closes after five seconds.
//!
//! The lines that name `pacer` are all the pacing there is. With rates after it, as in
//! `cargo run --example window 60 20`, it opens a window for each.
#![allow(unsafe_code)]

use std::error::Error;
use std::sync::Arc;

use glow::HasContext;
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use steadyframe::{Mode, Rate, Settings, WindowPacer};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// The window comes last, so that it is dropped last.
struct Game {
    pacer: WindowPacer,
    gl: glow::Context,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    window: Arc<Window>,
}

impl Game {
    fn new(event_loop: &ActiveEventLoop, target: Rate, place: u32) -> Result<Self, Box<dyn Error>> {
        // Side by side, since a covered window is not drawn.
        let attributes = Window::default_attributes()
            .with_inner_size(LogicalSize::new(320, 200))
            .with_position(LogicalPosition::new(80 + 340 * place, 80));
        let (window, config) = DisplayBuilder::new()
            .with_window_attributes(Some(attributes))
            .build(event_loop, ConfigTemplateBuilder::new(), |mut all| {
                all.next().expect("a config")
            })?;
        let (window, display) = (Arc::new(window.ok_or("no window")?), config.display());
        let attributes =
            ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
        // SAFETY: the window outlives the surface and the context, which is made current.
        let (surface, context, gl) = unsafe {
            let size = window.build_surface_attributes(Default::default())?;
            let surface = display.create_window_surface(&config, &size)?;
            let context = display.create_context(&config, &attributes)?.make_current(&surface)?;
            let gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            (surface, context, gl)
        };
        let pacer = WindowPacer::new(Settings::new(Mode::Auto, target), window.clone(), &surface);
        Ok(Self { pacer, gl, surface, context, window })
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) {
        self.context.make_current(&self.surface).expect("the context is usable");
        let Some(time) = self.pacer.begin_frame(&self.surface) else { return };
        let glow = 0.5 + 0.5 * time.animation().as_secs_f64().sin() as f32;
        // SAFETY: the context is current.
        self.pacer.acquire(|| unsafe {
            self.gl.clear_color(0.1, glow, 0.8, 1.0);
            self.gl.clear(glow::COLOR_BUFFER_BIT);
        });
        self.pacer.present(&self.surface, &self.context).expect("the frame is shown");
        if time.total().as_secs() >= 5 {
            event_loop.exit();
        }
    }
}

struct App {
    targets: Vec<Rate>,
    games: Vec<Game>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let open =
            |(&target, place)| Game::new(event_loop, target, place).expect("a window with OpenGL");
        self.games = self.targets.iter().zip(0..).map(open).collect();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(game) = self.games.iter_mut().find(|game| game.window.id() == id) else { return };
        game.pacer.window_event(&event);
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(_) => game.window.resize_surface(&game.surface, &game.context),
            WindowEvent::RedrawRequested => game.redraw(event_loop),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        for game in &mut self.games {
            game.pacer.about_to_wait(event_loop);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        for game in self.games.drain(..) {
            println!("{:.2} fps", game.pacer.schedule().time().fps());
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let rates = std::env::args().skip(1).map(|rate| rate.parse());
    let mut targets = rates.collect::<Result<Vec<Rate>, _>>()?;
    if targets.is_empty() {
        targets.push(Rate::HZ_60);
    }
    Ok(EventLoop::new()?.run_app(&mut App { targets, games: Vec::new() })?)
}
