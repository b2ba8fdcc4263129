//! Fullscreen, with the compositor out of the way where it can be asked to step aside.

use winit::window::{Fullscreen, Window};

pub fn toggle(window: &Window) {
    let is_on = window.fullscreen().is_none();
    bypass_compositor(window, is_on);
    window.set_fullscreen(is_on.then_some(Fullscreen::Borderless(None)));
}

/// An X11 compositor shows only whole frames, and so would hide the limiter's tears.
#[cfg_attr(not(free_unix), expect(unused_variables))]
pub fn bypass_compositor(window: &Window, is_on: bool) {
    // It is only a request, and the window works without it.
    #[cfg(free_unix)]
    let _ = set_x11_hint(window, is_on);
}

#[cfg(free_unix)]
fn set_x11_hint(window: &Window, is_on: bool) -> anyhow::Result<()> {
    use raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, PropMode};
    use x11rb::wrapper::ConnectionExt as _;

    let RawWindowHandle::Xlib(handle) = window.window_handle()?.as_raw() else { return Ok(()) };
    let (id, (server, _)) = (u32::try_from(handle.window)?, x11rb::connect(None)?);
    let hint = server.intern_atom(false, b"_NET_WM_BYPASS_COMPOSITOR")?.reply()?.atom;
    // 1 asks for it, and 0 leaves it to the compositor.
    let value = [u32::from(is_on)];
    server.change_property32(PropMode::REPLACE, id, hint, AtomEnum::CARDINAL, &value)?.check()?;
    Ok(())
}
