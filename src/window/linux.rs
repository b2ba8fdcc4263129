//! What Wayland and X11 tell beyond winit: presentation times, the monitor, and whether the
//! window is hidden.

use std::time::Duration;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::survey::{Grip, Survey};
use super::x11::X11Window;
use crate::feedback::wayland::Compositor;
use crate::{Clock, Schedule, SystemClock, Throttle};

/// Longer than any refresh, and than a compositor's ordinary hitch.
const HIDDEN_AFTER: Duration = Duration::from_millis(400);

pub(super) struct Platform {
    compositor: Option<Compositor>,
    x11: Option<X11Window>,
}

impl Platform {
    /// # Safety
    ///
    /// The window must outlive the result.
    #[allow(unsafe_code)]
    pub unsafe fn new(window: &Window) -> Self {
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
            // SAFETY: the caller keeps the window.
            compositor: unsafe { Compositor::new(window) },
            x11: x11.and_then(|(screen, id)| X11Window::new(screen, id).ok()),
        }
    }

    #[cfg(feature = "glutin")]
    pub fn x11(&self) -> Option<&X11Window> {
        self.x11.as_ref()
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
            is_composited: x11.is_composited && !x11.fills_monitor,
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

    pub fn collect(&mut self, schedule: &mut Schedule) {
        if let Some(compositor) = &mut self.compositor {
            compositor.poll(schedule);
        }
    }
}
