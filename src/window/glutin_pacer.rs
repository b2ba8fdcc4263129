use std::num::NonZeroU32;
use std::sync::Arc;

use glutin::context::PossiblyCurrentContext;
use glutin::surface::{GlSurface, Surface, SwapInterval, WindowSurface};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::{PresentMode, WinitPacer};
use crate::{Capabilities, Schedule, Settings, Time};

/// A [`WinitPacer`] that also looks after a glutin surface: it sets the swap interval, and swaps.
///
/// Give it the calls below from your `ApplicationHandler`; `examples/window.rs` is a whole program.
///
/// | In | Call |
/// |---|---|
/// | `window_event` | [`window_event`](Self::window_event) |
/// | `RedrawRequested` | [`begin_frame`](Self::begin_frame), draw, [`present`](Self::present) |
/// | `about_to_wait` | [`about_to_wait`](Self::about_to_wait) |
#[derive(Debug)]
pub struct WindowPacer {
    pacer: WinitPacer,
    applied_interval: Option<u32>,
    /// `None` until that matters.
    #[cfg(free_unix)]
    is_on_vulkan: Option<bool>,
}

impl WindowPacer {
    /// A pacer for `window`. From now on every swap of its surface must go through it.
    pub fn new(settings: Settings, window: Arc<Window>, _: &Surface<WindowSurface>) -> Self {
        let mut pacer = WinitPacer::new(settings, window);
        // macOS takes any interval above 1 as 1, and often lets two swaps through in a refresh.
        pacer.schedule_mut().set_capabilities(match cfg!(target_os = "macos") {
            true => Capabilities::default().with_longest_swap_interval(1).with_display_link(),
            false => Capabilities::default(),
        });
        Self {
            pacer,
            applied_interval: None,
            #[cfg(free_unix)]
            is_on_vulkan: None,
        }
    }

    /// Takes note of focus, size and visibility. Pass it every event for the window.
    pub fn window_event(&mut self, event: &WindowEvent) {
        self.pacer.window_event(event);
    }

    /// See [`WinitPacer::set_suspended`].
    pub fn set_suspended(&mut self, is_suspended: bool) {
        self.pacer.set_suspended(is_suspended);
        self.applied_interval.take_if(|_| is_suspended);
    }

    /// Asks for a redraw if a frame is due, and sets how long the event loop may wait.
    pub fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.pacer.about_to_wait(event_loop);
    }

    /// Finishes the wait and begins a frame. `None` means that no frame is due: the window is
    /// hidden, or the system asked for the redraw early.
    pub fn begin_frame(&mut self, _: &Surface<WindowSurface>) -> Option<Time> {
        self.pacer.begin_frame()
    }

    /// See [`Pacer::acquire`](crate::Pacer::acquire). Wrap the frame's `glClear` in it, and any call
    /// that may block.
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
        #[cfg(free_unix)]
        self.ask_for_tearing(surface);
        self.pacer.present(|| surface.swap_buffers(context))
    }

    /// Swaps without a frame, to redraw a resized or exposed window while the next frame is still
    /// far off. See [`is_frame_far_off`](Self::is_frame_far_off).
    pub fn repaint(
        &mut self,
        surface: &Surface<WindowSurface>,
        context: &PossiblyCurrentContext,
    ) -> glutin::error::Result<()> {
        self.pacer.watch.platform.before_swap(None);
        surface.swap_buffers(context)
    }

    /// Whether the window is visible and its next frame is over 100 ms away.
    pub fn is_frame_far_off(&self) -> bool {
        self.pacer.is_frame_far_off()
    }

    /// The status, the notices and the recent frames.
    pub fn schedule(&self) -> &Schedule {
        self.pacer.schedule()
    }

    /// Settings, pause and time scale.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        self.pacer.schedule_mut()
    }

    fn apply_swap_interval(
        &mut self,
        surface: &Surface<WindowSurface>,
        context: &PossiblyCurrentContext,
    ) {
        let wanted = match self.pacer.present_mode() {
            PresentMode::Fifo => self.schedule().swap_interval(),
            PresentMode::Mailbox | PresentMode::Immediate => 0,
        };
        if self.applied_interval.replace(wanted) != Some(wanted) {
            let interval =
                NonZeroU32::new(wanted).map_or(SwapInterval::DontWait, SwapInterval::Wait);
            if surface.set_swap_interval(context, interval).is_err() {
                self.schedule_mut().swap_interval_failed();
            }
        }
    }

    /// On Wayland, EGL never asks for it. Vulkan does, and a second request would end the connection.
    #[cfg(free_unix)]
    fn ask_for_tearing(&mut self, surface: &Surface<WindowSurface>) {
        let is_wanted = self.schedule().swap_interval() == 0
            && self.pacer.watch.platform.offers_tearing()
            && !*self.is_on_vulkan.get_or_insert_with(|| is_on_vulkan(surface));
        self.pacer.watch.platform.ask_for_tearing(is_wanted);
    }
}

/// Whether the current context is one that presents through Vulkan, as Zink's and ANGLE's do.
#[cfg(free_unix)]
#[allow(unsafe_code)]
fn is_on_vulkan(surface: &Surface<WindowSurface>) -> bool {
    use std::ffi::{CStr, c_char, c_void};

    use glutin::display::{GetGlDisplay, GlDisplay};

    type GetString = Option<unsafe extern "C" fn(u32) -> *const c_char>;
    const GL_RENDERER: u32 = 0x1f01;
    let address = surface.display().get_proc_address(c"glGetString");
    // SAFETY: that is the function's type, and it returns null or a static string that ends in a zero.
    unsafe {
        let name =
            std::mem::transmute::<*const c_void, GetString>(address).map(|it| it(GL_RENDERER));
        name.filter(|it| !it.is_null())
            .is_some_and(|it| CStr::from_ptr(it).to_string_lossy().contains("Vulkan"))
    }
}
