//! Presentation times, visibility and tearing from a Wayland compositor, on winit's own connection.
#![allow(unsafe_code)]

use std::time::Duration;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use rustix::time::ClockId;
use wayland_backend::client::{Backend, ObjectId};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};
use wayland_protocols::wp::presentation_time::client::wp_presentation::{self, WpPresentation};
use wayland_protocols::wp::presentation_time::client::wp_presentation_feedback::{
    self, Kind, WpPresentationFeedback,
};
use wayland_protocols::wp::tearing_control::v1::client::wp_tearing_control_manager_v1::WpTearingControlManagerV1;
use wayland_protocols::wp::tearing_control::v1::client::wp_tearing_control_v1::{
    PresentationHint, WpTearingControlV1,
};
use winit::window::Window;

use super::from_kernel_clock;
use crate::{Clock, Presentation, Rate, Scanout, Schedule, SystemClock, Timestamp, TimingSource};

/// A compositor that never answers must not make requests pile up.
const MOST_PENDING: u32 = 64;
/// A window on two outputs can be shown by either, so a period counts after this many in a row.
const AGREEING_FRAMES: u32 = 16;

pub(crate) struct Compositor {
    queue: EventQueue<Inbox>,
    inbox: Inbox,
    surface: WlSurface,
    presentation: Option<WpPresentation>,
    tearing_manager: Option<WpTearingControlManagerV1>,
    /// It exists while tearing is asked for.
    tearing: Option<WpTearingControlV1>,
}

#[derive(Default)]
struct Inbox {
    clock: Option<ClockId>,
    pending: u32,
    reports: Vec<Report>,
    /// Some compositors call every frame discarded, though they show them.
    has_presented: bool,
    offers_tearing: bool,
    output: PacingOutput,
    callback_requested_at: Option<Timestamp>,
}

enum Report {
    Presented(Presentation),
    Discarded { frame: u64 },
}

/// The output that really paces the window, which need not be the one that winit names.
#[derive(Default)]
struct PacingOutput {
    /// `None` where the compositor gives no period, as version 1 does for a variable one.
    rate: Option<Rate>,
    /// The rate of the latest frames, and how many of them in a row had it.
    streak: (Option<Rate>, u32),
}

impl PacingOutput {
    fn showed_frame(&mut self, period_ns: u32) {
        // To the millihertz, as winit's rates are.
        let rate = Rate::from_hz((1e12 / f64::from(period_ns)).round() / 1e3).ok();
        let count = if rate == self.streak.0 { self.streak.1.saturating_add(1) } else { 1 };
        self.streak = (rate, count);
        if count >= AGREEING_FRAMES {
            self.rate = rate;
        }
    }
}

impl Compositor {
    /// `None` unless the window is a Wayland one.
    ///
    /// # Safety
    ///
    /// The window must outlive the result.
    pub unsafe fn new(window: &Window) -> Option<Self> {
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(handle)) =
            (window.display_handle().ok()?.as_raw(), window.window_handle().ok()?.as_raw())
        else {
            return None;
        };
        // SAFETY: both pointers come from the window, which keeps its surface and its connection
        // alive, and which the caller keeps.
        let (backend, surface) = unsafe {
            (
                Backend::from_foreign_display(display.display.as_ptr().cast()),
                ObjectId::from_ptr(WlSurface::interface(), handle.surface.as_ptr().cast()).ok()?,
            )
        };
        let connection = Connection::from_backend(backend);
        let (globals, queue) = registry_queue_init(&connection).ok()?;
        let tearing_manager = globals.bind(&queue.handle(), 1..=1, ()).ok();
        Some(Self {
            inbox: Inbox { offers_tearing: tearing_manager.is_some(), ..Inbox::default() },
            presentation: globals.bind(&queue.handle(), 1..=2, ()).ok(),
            tearing_manager,
            tearing: None,
            surface: WlSurface::from_id(&connection, surface).ok()?,
            queue,
        })
    }

    pub fn offers_tearing(&self) -> bool {
        self.inbox.offers_tearing
    }

    /// Asks for frames to be shown at once, from the next swap on. The driver must not ask too.
    pub fn ask_for_tearing(&mut self, is_wanted: bool) {
        if let Some(control) = self.tearing.take_if(|_| !is_wanted) {
            control.destroy();
        }
        if let (Some(manager), None, true) = (&self.tearing_manager, &self.tearing, is_wanted) {
            let control = manager.get_tearing_control(&self.surface, &self.queue.handle(), ());
            self.tearing.insert(control).set_presentation_hint(PresentationHint::Async);
        }
    }

    /// Asks about the frame that the next swap commits.
    pub fn before_swap(&mut self, frame: u64, now: Timestamp) {
        let queue = self.queue.handle();
        if let Some(presentation) = &self.presentation
            && self.inbox.pending < MOST_PENDING
        {
            presentation.feedback(&self.surface, &queue, frame);
            self.inbox.pending += 1;
        }
        if self.inbox.callback_requested_at.is_none() {
            self.surface.frame(&queue, ());
            self.inbox.callback_requested_at = Some(now);
        }
    }

    /// Tells `schedule` what has become of frames. winit reads the socket; this only takes our share.
    pub fn poll(&mut self, schedule: &mut Schedule) {
        // A broken connection is winit's too, and ends its event loop.
        let _ = self.queue.dispatch_pending(&mut self.inbox);
        for report in self.inbox.reports.drain(..) {
            match report {
                Report::Presented(shown) => schedule.presented(shown, SystemClock.now()),
                Report::Discarded { frame } => schedule.discarded(frame),
            }
        }
    }

    /// The rate of the output that has been showing the frames.
    pub fn refresh(&self) -> Option<Rate> {
        self.inbox.output.rate
    }

    /// How long the compositor has not asked for a frame. It stops asking for a hidden window.
    pub fn silence(&self, now: Timestamp) -> Duration {
        self.inbox.callback_requested_at.map_or(Duration::ZERO, |at| now.since(at))
    }
}

/// The surface may get another pacer.
impl Drop for Compositor {
    fn drop(&mut self) {
        self.ask_for_tearing(false);
    }
}

/// A compositor with no real screen marks no frame as synced, and yet none tears. mutter even calls
/// such frames completed by the hardware.
fn scanout(flags: Kind, offers_tearing: bool) -> Scanout {
    match flags.contains(Kind::Vsync) {
        true => Scanout::OnRefresh,
        false if offers_tearing && flags.contains(Kind::HwClock | Kind::HwCompletion) => {
            Scanout::Torn
        }
        false => Scanout::Unsynced,
    }
}

delegate_noop!(Inbox: WpTearingControlManagerV1);
delegate_noop!(Inbox: WpTearingControlV1);

impl Dispatch<WpPresentation, ()> for Inbox {
    fn event(
        inbox: &mut Self,
        _: &WpPresentation,
        event: wp_presentation::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wp_presentation::Event::ClockId { clk_id } = event {
            inbox.clock = ClockId::try_from(clk_id.cast_signed()).ok();
        }
    }
}

impl Dispatch<WpPresentationFeedback, u64> for Inbox {
    fn event(
        inbox: &mut Self,
        _: &WpPresentationFeedback,
        event: wp_presentation_feedback::Event,
        &frame: &u64,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        use wp_presentation_feedback::Event;
        match event {
            Event::Presented { tv_sec_hi, tv_sec_lo, tv_nsec, refresh, flags, .. } => {
                inbox.pending -= 1;
                inbox.has_presented = true;
                inbox.output.showed_frame(refresh);
                let reading =
                    Duration::from_secs(u64::from(tv_sec_hi) << 32 | u64::from(tv_sec_lo))
                        .saturating_add(Duration::from_nanos(tv_nsec.into()));
                let scanout = scanout(Kind::from_bits_truncate(flags.into()), inbox.offers_tearing);
                if let Some(at) = inbox.clock.and_then(|clock| from_kernel_clock(clock, reading)) {
                    let source = TimingSource::PresentationTime;
                    inbox.reports.push(Report::Presented(Presentation {
                        frame,
                        at,
                        scanout,
                        source,
                    }));
                }
            }
            Event::Discarded => {
                inbox.pending -= 1;
                inbox.reports.extend(inbox.has_presented.then_some(Report::Discarded { frame }));
            }
            _ => {}
        }
    }
}

impl Dispatch<WlCallback, ()> for Inbox {
    fn event(
        inbox: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        inbox.callback_requested_at = None;
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Inbox {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_flip_that_did_not_wait_is_torn() {
        let flipped = Kind::HwClock | Kind::HwCompletion;
        assert_eq!(scanout(flipped, true), Scanout::Torn);
        assert_eq!(scanout(flipped | Kind::Vsync, true), Scanout::OnRefresh);
        for (flags, is_offered) in
            [(flipped, false), (Kind::HwCompletion, true), (Kind::empty(), true)]
        {
            assert_eq!(scanout(flags, is_offered), Scanout::Unsynced);
        }
    }

    #[test]
    fn the_rate_is_that_of_the_output_that_keeps_showing_frames() {
        let mut output = PacingOutput::default();
        let mut after = |periods_ns: &[u32]| {
            periods_ns.iter().cycle().take(100).for_each(|&period| output.showed_frame(period));
            output.rate.map(Rate::hz)
        };
        assert_eq!(after(&[6_944_444]), Some(144.0));
        assert_eq!(after(&[16_683_350, 16_683_350, 6_944_444]), Some(144.0), "on two outputs");
        assert_eq!(after(&[16_683_350, 16_683_351]), Some(59.94));
        assert_eq!(after(&[0]), None);
    }
}
