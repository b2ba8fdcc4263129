//! Listens to the window's messages for what winit does not pass on.
#![allow(unsafe_code)]

use std::cell::Cell;

use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{RDW_INTERNALPAINT, RedrawWindow};
use windows_sys::Win32::UI::Shell::{DefSubclassProc, RemoveWindowSubclass, SetWindowSubclass};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    WM_CONTEXTMENU, WM_DISPLAYCHANGE, WM_NCDESTROY, WM_NCLBUTTONDOWN, WM_NCRBUTTONDOWN,
    WM_SYSCOMMAND,
};
use winit::window::Window;

/// A *grip* is the user dragging or resizing a window, holding one of its buttons or using its
/// menu. Windows runs a loop of its own for that, in place of the whole thread's.
#[derive(Clone, Copy, Default)]
pub(super) struct Heard {
    /// They nest.
    pub open_grips: u32,
    pub grips_ended: u64,
    pub display_changes: u64,
}

thread_local! {
    static HEARD: Cell<Heard> = Cell::default();
}

pub(super) fn heard() -> Heard {
    HEARD.get()
}

/// It lasts as long as the window, and a second call changes nothing.
pub(super) fn listen_to(window: &Window) {
    // winit gives the handle only on the window's own thread, as the call requires.
    if let Ok(RawWindowHandle::Win32(handle)) = window.window_handle().map(|it| it.as_raw()) {
        // SAFETY: the window is alive, and the procedure uses no data but the thread's.
        unsafe { SetWindowSubclass(handle.hwnd.get(), Some(listen), 0, 0) };
    }
}

unsafe extern "system" fn listen(
    window: HWND,
    message: u32,
    first: WPARAM,
    second: LPARAM,
    id: usize,
    _data: usize,
) -> LRESULT {
    // SAFETY: Windows calls this with a live window, and the message is passed on as it came.
    let pass_on = || unsafe { DefSubclassProc(window, message, first, second) };
    match message {
        // Windows returns from these only when the user lets go.
        WM_NCLBUTTONDOWN | WM_NCRBUTTONDOWN | WM_SYSCOMMAND | WM_CONTEXTMENU => {
            HEARD.set(Heard { open_grips: heard().open_grips + 1, ..heard() });
            // Its loop ignores winit's timer but paints, and each redraw will ask for the next.
            // SAFETY: the window is alive, and null stands for all of it.
            unsafe { RedrawWindow(window, std::ptr::null(), 0, RDW_INTERNALPAINT) };
            let result = pass_on();
            let Heard { open_grips, grips_ended, .. } = heard();
            HEARD.set(Heard {
                open_grips: open_grips - 1,
                grips_ended: grips_ended + 1,
                ..heard()
            });
            return result;
        }
        WM_DISPLAYCHANGE => {
            HEARD.set(Heard { display_changes: heard().display_changes + 1, ..heard() });
        }
        // SAFETY: this is the procedure and the id that were installed.
        WM_NCDESTROY => drop(unsafe { RemoveWindowSubclass(window, Some(listen), id) }),
        _ => {}
    }
    pass_on()
}
