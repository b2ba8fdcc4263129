//! The window and its event loop, around whichever [`View`] is shown.

mod desktop;
mod failure;
mod frame;
mod fullscreen;
mod gl_window;
mod modes;
mod painter;
mod screenshot;
mod view;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use steadyframe::{Schedule, Settings, WindowPacer};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::{CursorIcon, Fullscreen, Window, WindowId};

use crate::action::Action;
use crate::draw::Canvas;
use crate::limits::Limits;
use crate::output;
pub use desktop::Desktop;
use frame::Stage;
use gl_window::GlWindow;
use painter::Painter;
pub use view::View;

#[derive(Default)]
pub struct Options {
    pub size: Option<LogicalSize<u32>>,
    pub fullscreen: bool,
    pub screenshot: Option<PathBuf>,
}

/// How a window's run ended. The schedule is there even after a failure, for what can be saved.
pub struct Ending {
    pub schedule: Schedule,
    pub elapsed: Duration,
    pub desktop: Desktop,
    pub result: Result<()>,
}

/// Shows `view` until it is closed or reaches a limit. Fails if no window could be opened.
pub fn show(
    view: &mut impl View,
    settings: Settings,
    options: &Options,
    limits: &Limits,
) -> Result<Ending> {
    let event_loop = failure::explaining_missing_libraries(EventLoop::new)
        .map_err(|error| failure::no_display(&error))?;
    let mut shell =
        Shell { view, settings, options, limits, open: None, failure: None, ending: None };
    let outcome = event_loop.run_app(&mut shell);
    let result = match shell.failure {
        Some(error) => Err(error),
        None => outcome.map_err(|_| anyhow!(failure::CONNECTION_LOST)),
    };
    match shell.ending {
        Some(ending) => Ok(Ending { result, ..ending }),
        None => Err(result.err().unwrap_or(anyhow!(failure::CONNECTION_LOST))),
    }
}

struct Shell<'a, V> {
    view: &'a mut V,
    settings: Settings,
    options: &'a Options,
    limits: &'a Limits,
    open: Option<Open>,
    failure: Option<anyhow::Error>,
    ending: Option<Ending>,
}

struct Open {
    stage: Stage,
    desktop: Desktop,
    modifiers: ModifiersState,
    /// In pixels.
    pointer: [f32; 2],
    cursor: CursorIcon,
    opened_at: Instant,
}

impl<V: View> Shell<'_, V> {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<Open> {
        let attributes = Window::default_attributes()
            .with_title(V::TITLE)
            .with_inner_size(self.options.size.unwrap_or(V::DEFAULT_SIZE))
            .with_fullscreen(self.options.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window =
            failure::explaining_missing_libraries(|| GlWindow::new(event_loop, attributes))
                .map_err(failure::no_gl)?;
        if self.options.fullscreen {
            fullscreen::bypass_compositor(&window.window, true);
        }
        let painter = Painter::new(&window).map_err(failure::no_gl)?;
        let pacer = WindowPacer::new(self.settings, window.window.clone(), &window.surface);
        let desktop = Desktop::new(&window.window, painter.driver());
        let stage = Stage { painter, pacer, window, canvas: Canvas::default() };
        let (modifiers, pointer, cursor) = Default::default();
        Ok(Open { stage, desktop, modifiers, pointer, cursor, opened_at: Instant::now() })
    }

    fn stop_on(&mut self, result: Result<()>, event_loop: &ActiveEventLoop) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl Open {
    fn has_reached(&self, limits: &Limits) -> bool {
        limits.reached(self.opened_at.elapsed(), self.stage.pacer.schedule().time().frame_count())
    }

    fn action_of(&self, event: &KeyEvent) -> Option<Action> {
        // Those chords are the desktop's.
        let is_chord = !(self.modifiers - ModifiersState::SHIFT).is_empty();
        Action::of(&event.logical_key).filter(|it| !is_chord && (!event.repeat || it.repeats()))
    }

    fn point_at(&mut self, pointer: [f32; 2]) {
        let icon = self
            .stage
            .canvas
            .action_at(pointer)
            .map_or(CursorIcon::Default, |_| CursorIcon::Pointer);
        if std::mem::replace(&mut self.cursor, icon) != icon {
            self.stage.window.window.set_cursor(icon);
        }
        self.pointer = pointer;
    }

    fn act(&mut self, action: Option<Action>, view: &mut impl View, event_loop: &ActiveEventLoop) {
        let window = &self.stage.window.window;
        match action {
            None => return,
            Some(Action::Back) => match view.way_back() {
                Some(action) => view.act(action, self.stage.pacer.schedule_mut()),
                None => event_loop.exit(),
            },
            Some(Action::Fullscreen) => fullscreen::toggle(window),
            Some(action) => view.act(action, self.stage.pacer.schedule_mut()),
        }
        window.request_redraw();
    }
}

impl<V: View> ApplicationHandler for Shell<'_, V> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.open(event_loop).map(|open| self.open = Some(open));
        self.stop_on(opened, event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        open.stage.pacer.window_event(&event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(size) => open.stage.window.resize(size),
            WindowEvent::ModifiersChanged(modifiers) => open.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state == ElementState::Pressed =>
            {
                open.act(open.action_of(&event), self.view, event_loop);
            }
            WindowEvent::CursorMoved { position, .. } => open.point_at(position.into()),
            WindowEvent::MouseInput {
                state: ElementState::Pressed,
                button: MouseButton::Left,
                ..
            } => {
                open.act(open.stage.canvas.action_at(open.pointer), self.view, event_loop);
            }
            WindowEvent::RedrawRequested if open.has_reached(self.limits) => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                // While the window is dragged on Windows, there is no `about_to_wait`.
                let drawn = open
                    .stage
                    .redraw(self.view)
                    .and_then(|()| self.view.idle(open.stage.pacer.schedule_mut()));
                self.stop_on(drawn, event_loop);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if open.has_reached(self.limits) {
            return event_loop.exit();
        }
        let idled = self.view.idle(open.stage.pacer.schedule_mut());

        open.stage.pacer.about_to_wait(event_loop);
        if let (ControlFlow::WaitUntil(wake_at), Some(duration)) =
            (event_loop.control_flow(), self.limits.duration)
        {
            event_loop
                .set_control_flow(ControlFlow::WaitUntil(wake_at.min(open.opened_at + duration)));
        }
        self.stop_on(idled, event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        let Some(mut open) = self.open.take() else { return };
        let (schedule, elapsed) = (open.stage.pacer.schedule().clone(), open.opened_at.elapsed());
        if self.failure.is_none() {
            open.desktop.find_monitor(&open.stage.window.window);
        }
        self.ending = Some(Ending { schedule, elapsed, desktop: open.desktop, result: Ok(()) });
        if let (Some(path), None) = (&self.options.screenshot, &self.failure) {
            let saved = open.stage.save(self.view, path).map_err(|error| {
                error.context(format!("cannot save {}", output::plain_path(path)))
            });
            self.stop_on(saved, event_loop);
        }
    }
}
