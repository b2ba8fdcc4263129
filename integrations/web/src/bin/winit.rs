//! The loop with winit. Its pacing is the same as on a desktop.

use std::sync::Arc;

use steadyframe::{Mode, Settings, WinitPacer};
use steadyframe_web::Page;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowId};

struct App {
    page: Page,
    pacer: Option<WinitPacer>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.pacer.get_or_insert_with(|| {
            let attributes =
                Window::default_attributes().with_canvas(Some(self.page.canvas.clone()));
            let window = event_loop.create_window(attributes).expect("the canvas is usable");
            WinitPacer::new(Settings::new(Mode::Auto, self.page.target), Arc::new(window))
        });
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(pacer) = &mut self.pacer else { return };
        pacer.window_event(&event);
        if event == WindowEvent::RedrawRequested
            && let Some(time) = pacer.begin_frame()
        {
            self.page.draw(time);
            // The browser shows the canvas by itself.
            pacer.present(|| ());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(pacer) = &mut self.pacer {
            pacer.about_to_wait(event_loop);
        }
    }
}

fn main() {
    let page = Page::new().unwrap_or_else(|error| wasm_bindgen::throw_val(error));
    let event_loop = EventLoop::new().expect("there is no other event loop");
    event_loop.spawn_app(App { page, pacer: None });
}
