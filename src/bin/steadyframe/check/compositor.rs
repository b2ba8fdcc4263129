//! The name of the program that puts windows on the screen.

/// `None` where it cannot be told.
pub fn name(window_system: &str) -> Option<String> {
    match window_system {
        "Win32" => Some("DWM".into()),
        "AppKit" => Some("WindowServer".into()),
        #[cfg(target_os = "linux")]
        "Wayland" => on_wayland(),
        #[cfg(free_unix)]
        "X11" => on_x11().ok(),
        _ => None,
    }
}

/// The protocol has no name for it, but it is the process at the other end of the socket.
#[cfg(target_os = "linux")]
fn on_wayland() -> Option<String> {
    let folder = std::path::PathBuf::from(std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_default());
    let socket =
        std::os::unix::net::UnixStream::connect(folder.join(std::env::var_os("WAYLAND_DISPLAY")?))
            .ok()?;
    let id = rustix::net::sockopt::socket_peercred(socket).ok()?.pid.as_raw_pid();
    Some(std::fs::read_to_string(format!("/proc/{id}/comm")).ok()?.trim_end().into())
}

/// A compositor owns a selection. Its window has a name, or else it is the window manager.
#[cfg(free_unix)]
fn on_x11() -> anyhow::Result<String> {
    use anyhow::Context;
    use x11rb::connection::Connection;
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

    let (server, screen) = x11rb::connect(None)?;
    let atom = |name: &str| anyhow::Ok(server.intern_atom(false, name.as_bytes())?.reply()?.atom);
    let property = |window, name| {
        anyhow::Ok(server.get_property(false, window, atom(name)?, AtomEnum::ANY, 0, 16)?.reply()?)
    };
    let owner = server.get_selection_owner(atom(&format!("_NET_WM_CM_S{screen}"))?)?.reply()?.owner;
    if owner == x11rb::NONE {
        return Ok("none".into());
    }
    let mut name = property(owner, "_NET_WM_NAME")?.value;
    if name.is_empty() {
        let manager = property(server.setup().roots[screen].root, "_NET_SUPPORTING_WM_CHECK")?;
        let manager =
            manager.value32().and_then(|mut it| it.next()).context("no window manager")?;
        name = property(manager, "_NET_WM_NAME")?.value;
    }
    Ok(String::from_utf8(name)?)
}
