use std::fmt;
use std::time::Duration;

use winit::event::WindowEvent;
use winit::monitor::MonitorHandle;
use winit::window::Window;

use super::platform::Platform;
use super::survey::{Grip, Survey};
use super::visibility::Visibility;
use crate::{Clock, Schedule, SystemClock, Timestamp};

/// winit sends no event when a monitor's mode changes, so it is looked for this often.
pub(super) const SURVEY_EVERY: Duration = Duration::from_millis(100);

/// Tells a [`Schedule`] what the system knows about a winit window: its monitor's rate, whether it
/// is hidden or being dragged, and when its frames were shown.
///
/// It neither waits nor asks for redraws, so it suits an engine that owns the event loop. If you
/// own it, use [`WinitPacer`](super::WinitPacer). The schedule must be on the [`SystemClock`].
/// [`before_present`](Self::before_present) may be called on a render thread, and the rest belongs
/// on the event loop's.
pub struct WindowWatch {
    pub(super) platform: Platform,
    monitor: Option<MonitorHandle>,
    next_survey: Timestamp,
    is_focused: bool,
    visibility: Visibility,
}

impl fmt::Debug for WindowWatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WindowWatch");
        fields
            .field("monitor", &self.monitor)
            .field("visibility", &self.visibility)
            .finish_non_exhaustive()
    }
}

impl WindowWatch {
    /// A watch on `window`, which every later call has to be given too.
    ///
    /// # Safety
    ///
    /// The window must outlive the watch, which shares its connection to a Wayland compositor.
    #[allow(unsafe_code)]
    pub unsafe fn new(window: &Window, schedule: &mut Schedule) -> Self {
        let mut this = Self {
            // SAFETY: the caller keeps the window.
            platform: unsafe { Platform::new(window) },
            monitor: None,
            next_survey: Timestamp::ZERO,
            is_focused: false,
            visibility: Visibility::default(),
        };
        this.survey(window, schedule);
        this
    }

    /// Takes note of focus, size and visibility. Pass it every event for the window.
    pub fn window_event(&mut self, event: &WindowEvent, schedule: &mut Schedule) {
        self.visibility.take_event(event);
        if let WindowEvent::Focused(focused) = *event
            && std::mem::replace(&mut self.is_focused, focused) != focused
        {
            schedule.recheck_vsync();
        }
    }

    /// Takes winit's `suspended` and `resumed`, which are no window events. On Android they are the
    /// only sign that the window is out of sight.
    pub fn set_suspended(&mut self, is_suspended: bool) {
        self.visibility.suspended = is_suspended;
    }

    /// Asks for the monitor and its rate, if that is due. It can take a while, so call it when the
    /// next frame is furthest off.
    pub fn survey(&mut self, window: &Window, schedule: &mut Schedule) {
        let now = SystemClock.now();
        // Wayland names the monitor only once the first frame is shown.
        if now < self.next_survey && self.monitor.is_some() && !self.is_hidden() {
            return;
        }
        self.next_survey = now + SURVEY_EVERY;
        let Survey { monitor, refresh, is_refresh_a_hint, put_away, is_composited } =
            self.platform.survey(window);
        self.visibility.put_away = put_away;
        schedule.set_composited(is_composited);
        // A hidden Wayland window is on no monitor, which says nothing about the rate.
        if monitor.is_some() || !self.is_hidden() {
            match is_refresh_a_hint {
                true => schedule.set_refresh_hint(refresh),
                false => schedule.set_reported_refresh(refresh),
            }
        }
        if monitor != self.monitor {
            schedule.recheck_vsync();
            self.monitor = monitor;
        }
    }

    /// Passes on what has been heard since the last call. Call it before each frame, once the
    /// event loop has read its events.
    pub fn update(&mut self, schedule: &mut Schedule) {
        self.platform.collect(schedule);
        if self.platform.grip() != Grip::Free {
            schedule.excuse_next_frame();
        }
        if self.visibility.update(self.platform.is_unseen()) {
            schedule.resume();
        }
    }

    /// Asks to be told when the frame with this [`Time::frame_count`](crate::Time::frame_count) is
    /// shown. It has to be the next one that is presented.
    pub fn before_present(&mut self, frame: u64) {
        self.platform.before_swap(Some(frame));
    }

    /// Whether the window was out of sight at the latest [`update`](Self::update).
    pub fn is_hidden(&self) -> bool {
        self.visibility.is_hidden()
    }
}

/// An engine keeps it among data that its threads share.
const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<WindowWatch>();
};
