//! Presentation times from `GLX_OML_sync_control`, which only Mesa has.
//!
//! `glXGetSyncValuesOML` is a round trip to the server, so it serves only until one swap is known
//! to be complete. Waiting for that swap then returns at once, and answers for the latest one that
//! Mesa has heard of.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::mem::transmute;
use std::time::Duration;

use glutin::display::{AsRawDisplay, GetGlDisplay, GlDisplay, RawDisplay};
use glutin::surface::{AsRawSurface, RawSurface, Surface, WindowSurface};
use rustix::time::ClockId;

use super::from_kernel_clock;
use crate::Timestamp;

const REMEMBERED_SWAPS: usize = 8;

type QueryExtensions = unsafe extern "C" fn(*const c_void, c_int) -> *const c_char;
type GetSyncValues =
    unsafe extern "C" fn(*const c_void, c_ulong, *mut i64, *mut i64, *mut i64) -> c_int;
type WaitForSwap =
    unsafe extern "C" fn(*const c_void, c_ulong, i64, *mut i64, *mut i64, *mut i64) -> c_int;

#[derive(Clone, Copy, Debug)]
struct Swap {
    count: i64,
    frame: u64,
}

#[derive(Debug)]
pub(crate) struct SyncControl {
    get_sync_values: GetSyncValues,
    wait_for_swap: WaitForSwap,
    swaps_made: i64,
    /// As last asked of the server.
    swaps_completed: i64,
    unreported: VecDeque<Swap>,
}

impl SyncControl {
    /// `None` unless the surface is a GLX one and its screen has the extension.
    pub fn new(surface: &Surface<WindowSurface>, screen: c_int) -> Option<Self> {
        let (display, _) = handles(surface)?;
        let load = |name| Some(surface.display().get_proc_address(name)).filter(|f| !f.is_null());
        // SAFETY: the three signatures are those of the GLX and OML specifications, the display is
        // alive while the surface is, and the extension string is static and ends in a zero.
        let mut this = unsafe {
            // glutin's own list is the client's, which names extensions that the driver lacks.
            let query =
                transmute::<*const c_void, QueryExtensions>(load(c"glXQueryExtensionsString")?);
            let names = Some(query(display, screen)).filter(|names| !names.is_null())?;
            let mut names = CStr::from_ptr(names).to_bytes().split(|&byte| byte == b' ');
            names.find(|&name| name == b"GLX_OML_sync_control")?;
            Self {
                get_sync_values: transmute::<*const c_void, GetSyncValues>(load(
                    c"glXGetSyncValuesOML",
                )?),
                wait_for_swap: transmute::<*const c_void, WaitForSwap>(load(c"glXWaitForSbcOML")?),
                swaps_made: 0,
                swaps_completed: 0,
                unreported: VecDeque::with_capacity(REMEMBERED_SWAPS),
            }
        };
        this.swaps_made = this.ask_swaps_completed(surface)?;
        Some(this)
    }

    /// Counts a swap. It names its `frame` if it waits for a refresh, since any other gets the time
    /// of the refresh before it.
    pub fn swapped(&mut self, frame: Option<u64>) {
        self.swaps_made += 1;
        if let Some(frame) = frame {
            if self.unreported.len() == REMEMBERED_SWAPS {
                self.unreported.pop_front();
            }
            self.unreported.push_back(Swap { count: self.swaps_made, frame });
        }
    }

    /// The latest frame that the server has completed and its time, if it is a new one.
    pub fn poll(&mut self, surface: &Surface<WindowSurface>) -> Option<(u64, Timestamp)> {
        self.unreported.front()?;
        if self.swaps_completed == 0 {
            self.swaps_completed = self.ask_swaps_completed(surface)?;
        }
        // Zero would mean all swaps so far, and block.
        let complete = Some(self.swaps_completed).filter(|&count| count > 0)?;
        let (display, drawable) = handles(surface)?;
        let (mut micros, mut refreshes, mut count) = (0, 0, 0);
        // SAFETY: the handles are those of a live surface.
        let answered = unsafe {
            (self.wait_for_swap)(
                display,
                drawable,
                complete,
                &mut micros,
                &mut refreshes,
                &mut count,
            )
        };
        let mut shown = None;
        while let Some(swap) = self.unreported.pop_front_if(|swap| swap.count <= count) {
            shown = Some(swap).filter(|swap| answered != 0 && swap.count == count);
        }
        // The specification leaves the clock open. If it is not Xorg's, the times will not fit
        // their frames and the schedule drops them.
        let reading = Duration::from_micros(micros.try_into().ok()?);
        Some((shown?.frame, from_kernel_clock(ClockId::Monotonic, reading)?))
    }

    fn ask_swaps_completed(&self, surface: &Surface<WindowSurface>) -> Option<i64> {
        let (display, drawable) = handles(surface)?;
        let (mut micros, mut refreshes, mut count) = (0, 0, 0);
        // SAFETY: the handles are those of a live surface.
        let answered = unsafe {
            (self.get_sync_values)(display, drawable, &mut micros, &mut refreshes, &mut count)
        };
        (answered != 0).then_some(count)
    }
}

fn handles(surface: &Surface<WindowSurface>) -> Option<(*const c_void, c_ulong)> {
    match (surface.display().raw_display(), surface.raw_surface()) {
        (RawDisplay::Glx(display), RawSurface::Glx(drawable)) => {
            Some((display, drawable as c_ulong))
        }
        _ => None,
    }
}
