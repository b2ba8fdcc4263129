//! What Wayland and X11 tell beyond winit: presentation times, the monitor, and whether the
//! window is hidden.

use std::time::Duration;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::survey::{Grip, Survey};
use super::x11::X11Window;
use crate::feedback::present::Route;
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
        Survey {
            monitor: window.current_monitor(),
            refresh: x11.refresh,
            // Xwayland makes up its modes' timings, and gamescope changes the rate with no event.
            is_refresh_a_hint: x11.route == Route::Xwayland,
            put_away: x11.is_put_away,
            is_composited: x11.route != Route::Direct && !x11.fills_monitor,
        }
    }

    pub fn is_unseen(&self) -> bool {
        let silence = self.compositor.as_ref().map(|it| it.silence(SystemClock.now()));
        silence.is_some_and(|silence| silence > HIDDEN_AFTER)
    }

    pub fn grip(&mut self) -> Grip {
        Grip::Free
    }

    pub fn offers_tearing(&self) -> bool {
        self.compositor.as_ref().is_some_and(Compositor::offers_tearing)
    }

    #[cfg(feature = "glutin")]
    pub fn ask_for_tearing(&mut self, is_wanted: bool) {
        if let Some(compositor) = &mut self.compositor {
            compositor.ask_for_tearing(is_wanted);
        }
    }

    /// A repaint has no `frame`.
    pub fn before_swap(&mut self, frame: Option<u64>) {
        if let Some(x11) = &mut self.x11 {
            x11.presents.swapped(frame);
        }
        if let Some((compositor, frame)) = self.compositor.as_mut().zip(frame) {
            compositor.before_swap(frame, SystemClock.now());
        }
    }

    pub fn collect(&mut self, schedule: &mut Schedule) {
        if let Some(x11) = &mut self.x11 {
            x11.poll(schedule);
        }
        if let Some(compositor) = &mut self.compositor {
            compositor.poll(schedule);
        }
    }
}
