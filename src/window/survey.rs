//! What each platform tells in the same form.

use winit::monitor::MonitorHandle;

use crate::Rate;

/// What has to be asked for, because no event tells it.
pub(super) struct Survey {
    pub monitor: Option<MonitorHandle>,
    pub refresh: Option<Rate>,
    pub is_refresh_a_hint: bool,
    pub put_away: bool,
    /// False wherever frames might go straight to the screen.
    pub is_composited: bool,
}

#[cfg(not(windows))]
impl Survey {
    pub fn by_winit(window: &winit::window::Window) -> Self {
        let monitor = window.current_monitor();
        Self {
            refresh: monitor.as_ref().and_then(reported_rate),
            is_refresh_a_hint: false,
            // iOS cannot say, and logs a warning each time that it is asked.
            put_away: !cfg!(target_os = "ios") && window.is_minimized() == Some(true),
            is_composited: cfg!(target_os = "macos") && window.fullscreen().is_none(),
            monitor,
        }
    }
}

pub(super) fn reported_rate(monitor: &MonitorHandle) -> Option<Rate> {
    Rate::from_millihertz(monitor.refresh_rate_millihertz()?).ok()
}

/// Whether the user is dragging or resizing the window, where that takes over the event loop.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(windows), expect(dead_code, reason = "only Windows does that"))]
pub(super) enum Grip {
    Free,
    Held,
    /// It has been held since the last time of asking.
    LetGo,
}
