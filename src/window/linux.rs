//! What Wayland and X11 tell beyond winit: presentation times, the monitor, and whether the
//! window is hidden.

use std::time::Duration;

use glutin::surface::{Surface, WindowSurface};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::x11::X11Window;
use super::{Grip, Survey};
use crate::feedback::glx::SyncControl;
use crate::feedback::wayland::Compositor;
use crate::{
    Capabilities, Clock, Presentation, Scanout, Schedule, SystemClock, Throttle, TimingSource,
};

/// Longer than any refresh, and than a compositor's ordinary hitch.
const HIDDEN_AFTER: Duration = Duration::from_millis(400);

pub(super) struct Platform {
    compositor: Option<Compositor>,
    sync_control: Option<SyncControl>,
    x11: Option<X11Window>,
}

impl Platform {
    pub fn new(window: &Window, surface: &Surface<WindowSurface>) -> Self {
        let x11 = match (
            window.display_handle().map(|handle| handle.as_raw()),
            window.window_handle().map(|handle| handle.as_raw()),
        ) {
            (Ok(RawDisplayHandle::Xlib(display)), Ok(RawWindowHandle::Xlib(handle))) => {
                u32::try_from(handle.window).ok().map(|id| (display.screen, id))
            }
            _ => None,
        };
        Self {
            #[allow(unsafe_code)]
            // SAFETY: `WindowPacer` holds the window, and drops it after this.
            compositor: unsafe { Compositor::new(window) },
            sync_control: x11.and_then(|(screen, _)| SyncControl::new(surface, screen)),
            x11: x11.and_then(|(screen, id)| X11Window::new(screen, id).ok()),
        }
    }

    pub fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    pub fn throttle(&self) -> Throttle {
        if self.compositor.is_some() { Throttle::FrameCallback } else { Throttle::Swap }
    }

    pub fn survey(&mut self, window: &Window) -> Survey {
        let Some(x11) = &mut self.x11 else {
            let survey = Survey::by_winit(window);
            let refresh = self.compositor.as_ref().and_then(Compositor::refresh);
            return Survey { refresh: refresh.or(survey.refresh), ..survey };
        };
        x11.update();
        // A minimised window is unmapped too.
        Survey {
            monitor: window.current_monitor(),
            refresh: x11.refresh,
            put_away: x11.is_unmapped,
        }
    }

    pub fn is_unseen(&self) -> bool {
        let silence = self.compositor.as_ref().map(|it| it.silence(SystemClock.now()));
        silence.is_some_and(|silence| silence > HIDDEN_AFTER)
    }

    pub fn grip(&mut self) -> Grip {
        Grip::Free
    }

    pub fn before_swap(&mut self, frame: u64) {
        if let Some(compositor) = &mut self.compositor {
            compositor.before_swap(frame, SystemClock.now());
        }
    }

    /// Takes any swap, and its frame if it waits for a refresh.
    pub fn swapped(&mut self, synced_frame: Option<u64>) {
        if let Some(sync_control) = &mut self.sync_control {
            sync_control.swapped(synced_frame);
        }
    }

    pub fn collect_events(&mut self, schedule: &mut Schedule) {
        if let Some(compositor) = &mut self.compositor {
            compositor.poll(schedule);
        }
    }

    pub fn collect_swaps(&mut self, surface: &Surface<WindowSurface>, schedule: &mut Schedule) {
        if let Some((frame, at)) = self.sync_control.as_mut().and_then(|it| it.poll(surface)) {
            let source = match self.x11.as_ref().is_some_and(|x11| !x11.is_composited) {
                true => TimingSource::SyncControl,
                false => TimingSource::HandOver,
            };
            let shown = Presentation { frame, at, scanout: Scanout::OnRefresh, source };
            schedule.presented(shown, SystemClock.now());
        }
    }
}
