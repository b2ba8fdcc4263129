//! What a window was shown on.

use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use serde::Serialize;
use winit::window::Window;

#[derive(Serialize)]
pub struct Desktop {
    pub window_system: &'static str,
    pub gl: Driver,
    pub monitor: Option<Monitor>,
}

#[derive(Serialize)]
pub struct Driver {
    pub vendor: String,
    pub renderer: String,
    pub version: String,
}

#[derive(Serialize)]
pub struct Monitor {
    pub name: Option<String>,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    /// The refresh rates of its modes at this size, rising.
    pub modes_hz: Option<Vec<f64>>,
}

impl Desktop {
    pub(super) fn new(window: &Window, gl: Driver) -> Self {
        let window_system = match window.window_handle().map(|handle| handle.as_raw()) {
            Ok(RawWindowHandle::Wayland(_)) => "Wayland",
            Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)) => "X11",
            Ok(RawWindowHandle::Win32(_)) => "Win32",
            Ok(RawWindowHandle::AppKit(_)) => "AppKit",
            _ => "unknown",
        };
        Self { window_system, gl, monitor: None }
    }

    /// Wayland names the monitor only once a frame has been shown.
    pub(super) fn find_monitor(&mut self, window: &Window) {
        self.monitor = window.current_monitor().map(|monitor| {
            let (width, height) = monitor.size().into();
            let modes_hz = super::modes::rates_hz(&monitor);
            Monitor { name: monitor.name(), width, height, scale: window.scale_factor(), modes_hz }
        });
    }
}
