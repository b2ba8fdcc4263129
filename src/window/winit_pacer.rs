use std::sync::Arc;
use std::time::Duration;

use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::Window;

use super::survey::Grip;
use super::wake_ups::earliest_wake_up;
use super::watch::{SURVEY_EVERY, WindowWatch};
use crate::{Capabilities, Clock, Pacer, Schedule, Settings, SystemClock, Throttle, Time};

/// A window that is being dragged waits no longer than this before it follows the pointer again.
const GRIP_STEP: Duration = Duration::from_millis(4);

/// How a surface is to present, by the names that Vulkan and wgpu use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentMode {
    /// Each frame waits for a refresh. Every surface has this one, so use it as the last resort.
    Fifo,
    /// No frame waits or tears. It is what Wayland gets: there the pacer waits for the compositor
    /// itself, because `Fifo` would block for as long as the window is hidden.
    Mailbox,
    /// No frame waits, and frames may tear. Wayland gets it only where the compositor offers tearing.
    /// Where it is lacking, `Mailbox` is the nearest.
    Immediate,
}

/// A [`Pacer`] that looks after a winit window, for any graphics API.
///
/// It follows the window's monitor and its rate, collects presentation feedback, waits in the event
/// loop so that input stays live, and stops drawing while the window is hidden. Give it the calls
/// below from your `ApplicationHandler`; `integrations/wgpu` is a whole program.
///
/// | In | Call |
/// |---|---|
/// | `window_event` | [`window_event`](Self::window_event) |
/// | `RedrawRequested` | [`begin_frame`](Self::begin_frame), [`new_present_mode`](Self::new_present_mode), [`acquire`](Self::acquire), draw, [`present`](Self::present) |
/// | `about_to_wait` | [`about_to_wait`](Self::about_to_wait) |
///
/// While a window is dragged or resized on Windows, redraws go on and `about_to_wait` is not called.
#[derive(Debug)]
pub struct WinitPacer {
    pacer: Pacer,
    // Before the window, whose connection it borrows, so that it is dropped first.
    pub(super) watch: WindowWatch,
    window: Arc<Window>,
    told_mode: Option<PresentMode>,
    /// A frame has been drawn since the event loop last read events.
    just_presented: bool,
}

impl WinitPacer {
    /// A pacer for `window`. From now on every present to it must go through the pacer.
    pub fn new(settings: Settings, window: Arc<Window>) -> Self {
        let mut pacer = Pacer::new(settings);
        let schedule = pacer.schedule_mut();
        #[allow(unsafe_code)]
        // SAFETY: the window is kept beside the watch, and dropped after it.
        let watch = unsafe { WindowWatch::new(&window, schedule) };
        schedule.set_throttle(watch.platform.throttle());
        // No present mode waits for more than one refresh.
        schedule.set_capabilities(Capabilities::default().with_longest_swap_interval(1));
        Self { pacer, watch, window, told_mode: None, just_presented: false }
    }

    /// Takes note of focus, size and visibility. Pass it every event for the window.
    pub fn window_event(&mut self, event: &WindowEvent) {
        self.watch.window_event(event, self.pacer.schedule_mut());
    }

    /// Call it from `suspended` and `resumed`, on Android and iOS. No frame begins in between, and the
    /// new surface is told its present mode again.
    pub fn set_suspended(&mut self, is_suspended: bool) {
        self.watch.set_suspended(is_suspended);
        self.told_mode.take_if(|_| is_suspended);
    }

    /// Asks for a redraw if a frame is due, and sets how long the event loop may wait.
    ///
    /// With several windows, call it on each one's pacer. The earliest wake-up wins.
    pub fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let just_presented = std::mem::take(&mut self.just_presented);
        if just_presented || self.is_frame_far_off() || self.watch.is_hidden() {
            self.watch.survey(&self.window, self.pacer.schedule_mut());
        }
        // After a long frame the compositor only seems silent, since nobody has listened.
        if !just_presented {
            self.watch.update(self.pacer.schedule_mut());
        }

        let mut wake_at = SystemClock.now() + SURVEY_EVERY;
        match self.pacer.idle_until() {
            _ if self.watch.is_hidden() => {}
            Some(until) => wake_at = wake_at.min(until),
            None => self.window.request_redraw(),
        }
        let earliest = earliest_wake_up(self.window.id(), wake_at, SystemClock.now());
        event_loop.set_control_flow(ControlFlow::WaitUntil(earliest.into()));
    }

    /// Finishes the wait and begins a frame. `None` means that no frame is due: the window is
    /// hidden, the system asked for the redraw early, or a browser's frame is skipped to keep the target.
    pub fn begin_frame(&mut self) -> Option<Time> {
        self.watch.update(self.pacer.schedule_mut());
        if self.watch.platform.grip() == Grip::Held {
            self.stand_in_for_event_loop();
        }
        if self.watch.is_hidden() { None } else { self.pacer.try_begin_frame() }
    }

    /// The mode to present this frame with.
    pub fn present_mode(&self) -> PresentMode {
        match (self.schedule().throttle(), self.schedule().swap_interval()) {
            #[cfg(free_unix)]
            (Throttle::FrameCallback, 0) if self.watch.platform.offers_tearing() => {
                PresentMode::Immediate
            }
            (Throttle::FrameCallback, _) => PresentMode::Mailbox,
            (Throttle::Swap, 0) => PresentMode::Immediate,
            _ => PresentMode::Fifo,
        }
    }

    /// The [`present_mode`](Self::present_mode), in the first frame and whenever it has changed.
    /// Steady frames never change it.
    pub fn new_present_mode(&mut self) -> Option<PresentMode> {
        let mode = self.present_mode();
        (self.told_mode.replace(mode) != Some(mode)).then_some(mode)
    }

    /// See [`Pacer::acquire`]. Wrap the call that gets the frame's image in it.
    pub fn acquire<T>(&mut self, get_image: impl FnOnce() -> T) -> T {
        self.pacer.acquire(get_image)
    }

    /// Waits until the frame may be shown, runs `present` and ends the frame. Do not call
    /// `pre_present_notify` as well.
    pub fn present<T>(&mut self, present: impl FnOnce() -> T) -> T {
        self.watch.before_present(self.schedule().time().frame_count());
        // On Wayland this holds back the next redraw until the compositor asks for a frame. That
        // is vsync there, and it must not cap a limiter.
        if self.schedule().is_swap_paced() {
            self.window.pre_present_notify();
        }
        self.just_presented = true;
        self.pacer.present(present)
    }

    /// Whether the window is visible and its next frame is over 100 ms away.
    pub fn is_frame_far_off(&self) -> bool {
        let soon = SystemClock.now() + SURVEY_EVERY;
        !self.watch.is_hidden() && self.pacer.idle_until().is_some_and(|until| until > soon)
    }

    /// The status, the notices and the recent frames.
    pub fn schedule(&self) -> &Schedule {
        self.pacer.schedule()
    }

    /// Settings, pause and time scale.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        self.pacer.schedule_mut()
    }

    /// While the user holds the window on Windows, only redraws come.
    fn stand_in_for_event_loop(&mut self) {
        self.watch.survey(&self.window, self.pacer.schedule_mut());
        self.window.request_redraw();
        let idle = self.pacer.idle_until().map(|until| until.since(SystemClock.now()));
        let idle = if self.watch.is_hidden() { Some(GRIP_STEP) } else { idle };
        SystemClock.sleep(idle.unwrap_or_default().min(GRIP_STEP));
    }
}
