//! Presentation times from `GLX_OML_sync_control`.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::mem::transmute;
use std::time::Duration;

use glutin::display::{AsRawDisplay, GetGlDisplay, GlDisplay, RawDisplay};
use glutin::surface::{AsRawSurface, RawSurface, Surface, WindowSurface};
use rustix::time::ClockId;

use super::from_kernel_clock;
use crate::{Presentation, Scanout, TimingSource};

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
    scanout: Scanout,
}

#[derive(Debug)]
pub(crate) struct SyncControl {
    get_sync_values: GetSyncValues,
    wait_for_swap: WaitForSwap,
    swaps_made: i64,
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
                unreported: VecDeque::with_capacity(REMEMBERED_SWAPS),
            }
        };
        this.swaps_made = this.swaps_completed(surface)?;
        Some(this)
    }

    /// Counts a swap, which showed `frame` or else only repainted.
    pub fn swapped(&mut self, frame: Option<u64>, scanout: Scanout) {
        self.swaps_made += 1;
        if let Some(frame) = frame {
            if self.unreported.len() == REMEMBERED_SWAPS {
                self.unreported.pop_front();
            }
            self.unreported.push_back(Swap { count: self.swaps_made, frame, scanout });
        }
    }

    /// The latest frame to have reached the screen, if it is a new one.
    pub fn poll(&mut self, surface: &Surface<WindowSurface>) -> Option<Presentation> {
        let oldest = self.unreported.front()?.count;
        let completed = self.swaps_completed(surface).filter(|&count| count >= oldest)?;
        let (display, drawable) = handles(surface)?;
        let (mut micros, mut refreshes, mut count) = (0, 0, 0);
        // SAFETY: the handles are those of a live surface. The swap asked for is complete, so the
        // call returns at once.
        let answered = unsafe {
            (self.wait_for_swap)(
                display,
                drawable,
                completed,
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
        let at = from_kernel_clock(ClockId::Monotonic, reading)?;
        let Swap { frame, scanout, .. } = shown?;
        Some(Presentation { frame, at, scanout, source: TimingSource::SyncControl })
    }

    fn swaps_completed(&self, surface: &Surface<WindowSurface>) -> Option<i64> {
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
