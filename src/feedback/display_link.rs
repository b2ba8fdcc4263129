//! Refresh times from macOS's display link. It judges nothing: the schedule checks them for sense.
#![allow(unsafe_code)]
#![expect(deprecated, reason = "what replaces CVDisplayLink needs macOS 14")]

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};

use objc2_core_video::{
    CVDisplayLink, CVGetCurrentHostTime, CVGetHostClockFrequency, CVOptionFlags, CVReturn,
    CVTimeStamp, kCVReturnSuccess,
};

use crate::span::Span;
use crate::{Clock, SystemClock, Timestamp};

/// Neither part is ever freed, since the link's thread can still use them just after it is stopped.
pub(crate) struct DisplayLink {
    link: &'static CVDisplayLink,
    /// The host time of the coming refresh; zero if it has been taken.
    coming: &'static AtomicU64,
}

// SAFETY: Core Video's calls on a link can be made from any thread.
unsafe impl Send for DisplayLink {}

impl DisplayLink {
    /// A link on the display with this id. [`follow`](Self::follow) starts it.
    pub fn new(display: u32) -> Option<Self> {
        let mut link = null_mut();
        // SAFETY: the pointer stays null unless a link is made. The callback's data lasts for ever.
        unsafe {
            CVDisplayLink::create_with_cg_display(display, NonNull::from(&mut link));
            let this = Self { link: link.as_ref()?, coming: Box::leak(Box::default()) };
            let coming = std::ptr::from_ref(this.coming).cast_mut().cast();
            this.link.set_output_callback(Some(store_time), coming);
            Some(this)
        }
    }

    /// Runs on this display from now on. If that fails, the next call tries again.
    pub fn follow(&self, display: u32) {
        if self.link.current_cg_display() != display {
            self.link.set_current_cg_display(display);
        }
        if !self.link.is_running() {
            self.link.start();
        }
    }

    /// The latest refresh that the link has told of, if it is a new one.
    pub fn take_refresh(&self) -> Option<Timestamp> {
        let coming = Some(self.coming.swap(0, Ordering::Relaxed)).filter(|&it| it != 0)?;
        let ahead = coming.wrapping_sub(CVGetCurrentHostTime()).cast_signed() as f64;
        Some(SystemClock.now().shifted(Span::from_nanos(ahead * 1e9 / CVGetHostClockFrequency())))
    }
}

impl Drop for DisplayLink {
    fn drop(&mut self) {
        self.link.stop();
    }
}

unsafe extern "C-unwind" fn store_time(
    _link: NonNull<CVDisplayLink>,
    _now: NonNull<CVTimeStamp>,
    output: NonNull<CVTimeStamp>,
    _flags: CVOptionFlags,
    _flags_out: NonNull<CVOptionFlags>,
    coming: *mut c_void,
) -> CVReturn {
    // SAFETY: the time lasts for this call, and `coming` is what `new` gave.
    unsafe { (*coming.cast::<AtomicU64>()).store(output.as_ref().hostTime, Ordering::Relaxed) };
    kCVReturnSuccess
}
