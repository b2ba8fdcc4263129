//! Pacing for a winit window with a glutin surface.

#[cfg(any(windows, test))]
mod desktop;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "portable.rs")]
mod platform;
mod visibility;
#[cfg(target_os = "linux")]
mod x11;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use glutin::context::PossiblyCurrentContext;
use glutin::surface::{GlSurface, Surface, SwapInterval, WindowSurface};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::monitor::MonitorHandle;
use winit::window::Window;

use crate::{Clock, Pacer, Rate, Schedule, Settings, SystemClock, Throttle, Time, Timestamp};
use platform::Platform;
use visibility::Visibility;

/// winit sends no event when a monitor's mode changes, so it is looked for this often. The event
/// loop never sleeps for longer.
const SURVEY_EVERY: Duration = Duration::from_millis(100);
/// A window that is being dragged waits no longer than this before it follows the pointer again.
const GRIP_STEP: Duration = Duration::from_millis(4);

/// A [`Pacer`] that looks after a winit window and its glutin surface.
///
/// It sets the swap interval, follows the window's monitor and its rate, collects presentation
/// feedback, waits in the event loop so that input stays live, and stops drawing while the window
/// is hidden. Give it the four calls below from your `ApplicationHandler`; `examples/window.rs` is
/// a whole program.
///
/// | In | Call |
/// |---|---|
/// | `window_event` | [`window_event`](Self::window_event) |
/// | `RedrawRequested` | [`begin_frame`](Self::begin_frame), draw, [`present`](Self::present) |
/// | `about_to_wait` | [`about_to_wait`](Self::about_to_wait) |
///
/// While a window is dragged or resized on Windows, redraws go on and `about_to_wait` is not called.
pub struct WindowPacer {
    pacer: Pacer,
    // Before the window, whose connection it borrows, so that it is dropped first.
    platform: Platform,
    window: Arc<Window>,
    monitor: Option<MonitorHandle>,
    next_survey: Timestamp,
    applied_interval: Option<u32>,
    focused: bool,
    /// A frame has been drawn since the event loop last read events.
    just_presented: bool,
    visibility: Visibility,
}

impl WindowPacer {
    /// A pacer for `window`. From now on every swap of `surface` must go through it.
    pub fn new(settings: Settings, window: Arc<Window>, surface: &Surface<WindowSurface>) -> Self {
        let mut this = Self {
            pacer: Pacer::new(settings),
            platform: Platform::new(&window, surface),
            window,
            monitor: None,
            next_survey: Timestamp::ZERO,
            applied_interval: None,
            focused: false,
            just_presented: false,
            visibility: Visibility::default(),
        };
        this.pacer.schedule_mut().set_throttle(this.platform.throttle());
        this.pacer.schedule_mut().set_capabilities(this.platform.capabilities());
        this.survey();
        this
    }

    /// Takes note of focus, size and visibility. Pass it every event for the window.
    pub fn window_event(&mut self, event: &WindowEvent) {
        self.visibility.take_event(event);
        if let WindowEvent::Focused(focused) = *event
            && std::mem::replace(&mut self.focused, focused) != focused
        {
            self.pacer.schedule_mut().recheck_vsync();
        }
    }

    /// Asks for a redraw if a frame is due, and sets how long the event loop may wait.
    pub fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = SystemClock.now();
        let just_presented = std::mem::take(&mut self.just_presented);
        // Wayland names the monitor only once the first frame is shown.
        let is_due = now >= self.next_survey || self.monitor.is_none();
        // Asking can take a while, which a frame that is about to begin does not have.
        if is_due && (just_presented || self.is_frame_far_off()) || self.visibility.is_hidden() {
            self.next_survey = now + SURVEY_EVERY;
            self.survey();
        }
        self.platform.collect_events(self.pacer.schedule_mut());
        // After a long frame the compositor only seems silent, since nobody has listened.
        if !just_presented {
            self.update_visibility();
        }

        let mut wake_at = now + SURVEY_EVERY;
        match self.pacer.idle_until() {
            _ if self.visibility.is_hidden() => {}
            Some(until) => wake_at = wake_at.min(until),
            None => self.window.request_redraw(),
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(SystemClock::instant_at(wake_at)));
    }

    /// Finishes the wait and begins a frame. `None` means that no frame is due: the window is
    /// hidden, or the system asked for the redraw early.
    pub fn begin_frame(&mut self, surface: &Surface<WindowSurface>) -> Option<Time> {
        self.follow_grip();
        self.platform.collect_events(self.pacer.schedule_mut());
        self.update_visibility();
        if self.visibility.is_hidden() || self.pacer.idle_until().is_some() {
            return None;
        }
        self.platform.collect_swaps(surface, self.pacer.schedule_mut());
        Some(self.pacer.begin_frame())
    }

    /// See [`Pacer::acquire`]. Wrap the frame's `glClear` in it, and any call that may block.
    pub fn acquire<T>(&mut self, first_draw_call: impl FnOnce() -> T) -> T {
        self.pacer.acquire(first_draw_call)
    }

    /// Sets the swap interval, swaps and ends the frame. Do not call `pre_present_notify` as well.
    pub fn present(
        &mut self,
        surface: &Surface<WindowSurface>,
        context: &PossiblyCurrentContext,
    ) -> glutin::error::Result<()> {
        self.apply_swap_interval(surface, context);
        let frame = self.schedule().time().frame_count();
        let is_synced = self.schedule().is_synced();
        self.platform.before_swap(frame);
        // On Wayland this holds back the next redraw until the compositor asks for a frame. That
        // is vsync there, and it must not cap a limiter.
        if self.schedule().is_swap_paced() {
            self.window.pre_present_notify();
        }
        let result = self.pacer.present(|| surface.swap_buffers(context));
        self.just_presented = true;
        self.platform.swapped(is_synced.then_some(frame));
        self.platform.collect_swaps(surface, self.pacer.schedule_mut());
        result
    }

    /// Swaps without a frame, to redraw a resized or exposed window while the next frame is still
    /// far off. See [`is_frame_far_off`](Self::is_frame_far_off).
    pub fn repaint(
        &mut self,
        surface: &Surface<WindowSurface>,
        context: &PossiblyCurrentContext,
    ) -> glutin::error::Result<()> {
        self.platform.swapped(None);
        surface.swap_buffers(context)
    }

    /// Whether the window is visible and its next frame is over 100 ms away.
    pub fn is_frame_far_off(&self) -> bool {
        let soon = SystemClock.now() + SURVEY_EVERY;
        !self.visibility.is_hidden() && self.pacer.idle_until().is_some_and(|until| until > soon)
    }

    /// The status, the notices and the recent frames.
    pub fn schedule(&self) -> &Schedule {
        self.pacer.schedule()
    }

    /// Settings, pause and time scale.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        self.pacer.schedule_mut()
    }

    /// While the user holds the window, this stands in for the event loop.
    fn follow_grip(&mut self) {
        let grip = self.platform.grip();
        if grip != Grip::Free {
            self.pacer.schedule_mut().excuse_next_frame();
        }
        if grip == Grip::Held {
            self.survey();
            self.window.request_redraw();
            let idle = self.pacer.idle_until().map(|until| until.since(SystemClock.now()));
            let idle = if self.visibility.is_hidden() { Some(GRIP_STEP) } else { idle };
            SystemClock.sleep(idle.unwrap_or_default().min(GRIP_STEP));
        }
    }

    fn apply_swap_interval(
        &mut self,
        surface: &Surface<WindowSurface>,
        context: &PossiblyCurrentContext,
    ) {
        let wanted = match self.platform.throttle() {
            Throttle::Swap => self.schedule().swap_interval(),
            // A swap that waits would block for as long as the window is hidden.
            Throttle::FrameCallback => 0,
        };
        if self.applied_interval.replace(wanted) != Some(wanted) {
            let interval =
                NonZeroU32::new(wanted).map_or(SwapInterval::DontWait, SwapInterval::Wait);
            if surface.set_swap_interval(context, interval).is_err() {
                self.schedule_mut().swap_interval_failed();
            }
        }
    }

    fn survey(&mut self) {
        let Survey { monitor, refresh, put_away } = self.platform.survey(&self.window);
        self.visibility.put_away = put_away;
        let schedule = self.pacer.schedule_mut();
        // A hidden Wayland window is on no monitor, which says nothing about the rate.
        if monitor.is_some() || !self.visibility.is_hidden() {
            schedule.set_reported_refresh(refresh);
        }
        if monitor != self.monitor {
            schedule.recheck_vsync();
            self.monitor = monitor;
        }
    }

    fn update_visibility(&mut self) {
        if self.visibility.update(self.platform.is_unseen()) {
            self.pacer.schedule_mut().resume();
        }
    }
}

/// What has to be asked for, because no event tells it.
struct Survey {
    monitor: Option<MonitorHandle>,
    refresh: Option<Rate>,
    put_away: bool,
}

#[cfg(not(windows))]
impl Survey {
    fn by_winit(window: &Window) -> Self {
        let monitor = window.current_monitor();
        Self {
            refresh: monitor.as_ref().and_then(reported_rate),
            put_away: window.is_minimized() == Some(true),
            monitor,
        }
    }
}

fn reported_rate(monitor: &MonitorHandle) -> Option<Rate> {
    Rate::from_millihertz(monitor.refresh_rate_millihertz()?).ok()
}

/// Whether the user is dragging or resizing the window, where that takes over the event loop.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(windows), expect(dead_code, reason = "only Windows does that"))]
enum Grip {
    Free,
    Held,
    /// It has been held since the last time of asking.
    LetGo,
}
