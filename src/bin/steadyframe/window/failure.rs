//! What to say when the window system or OpenGL lets us down: the cause, then the cure.
#![allow(unsafe_code)]

use std::{env, panic};

use anyhow::{Error, anyhow};

use crate::output;

pub const CONNECTION_LOST: &str =
    "the connection to the display was lost. Check that the display server is still running.";

/// Libraries that the dependencies load at run time, with their Debian packages.
const X11_LIBRARIES: &[(&str, &str)] = &[
    ("libX11.so.6", "libx11-6"),
    ("libX11-xcb.so.1", "libx11-xcb1"),
    ("libxcb.so.1", "libxcb1"),
    ("libXcursor.so.1", "libxcursor1"),
    ("libXi.so.6", "libxi6"),
    ("libXrender.so.1", "libxrender1"),
    ("libxkbcommon.so.0", "libxkbcommon0"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
    ("libGL.so.1", "libgl1"),
];
const WAYLAND_LIBRARIES: &[(&str, &str)] = &[
    ("libwayland-client.so.0", "libwayland-client0"),
    ("libwayland-egl.so.1", "libwayland-egl1"),
    ("libxkbcommon.so.0", "libxkbcommon0"),
    ("libEGL.so.1", "libegl1"),
];

/// winit and glutin panic over a missing library. While they `open` something, that ends the
/// program as any other error does. Every other panic is a bug, and shows as one.
pub fn explaining_missing_libraries<T>(open: impl FnOnce() -> T) -> T {
    let show_as_bug = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match missing_libraries() {
        Some(error) => {
            output::tell(format_args!("error: {error}"));
            std::process::exit(1);
        }
        None => show_as_bug(panic),
    }));
    let opened = open();
    // This puts the standard hook back.
    drop(panic::take_hook());
    opened
}

pub fn no_display(error: &winit::error::EventLoopError) -> Error {
    const WITHOUT: &str = "`steadyframe simulate` needs no display.";
    if !cfg!(free_unix) {
        return anyhow!("cannot reach the display: {error}. {WITHOUT}");
    }
    missing_libraries().unwrap_or_else(|| match chosen_display() {
        Some((variable, value)) => anyhow!(
            "cannot connect to the display {variable}={}. Check that its server is running and \
             lets this user in, or unset {variable}. {WITHOUT}",
            crate::text::plain(&value)
        ),
        None => anyhow!(
            "there is no display: neither WAYLAND_DISPLAY nor DISPLAY is set. Run this from a \
             desktop, or with scripts/run, which starts a headless one. {WITHOUT}"
        ),
    })
}

pub fn no_gl(error: Error) -> Error {
    missing_libraries().unwrap_or_else(|| {
        anyhow!(
            "cannot start OpenGL 3.3 or OpenGL ES 3.0 ({error:#}). Install or update the graphics \
             driver; on Debian and Ubuntu, libgl1-mesa-dri works without a GPU."
        )
    })
}

pub fn swap_failed(error: &glutin::error::Error) -> Error {
    match error.error_kind() {
        glutin::error::ErrorKind::ContextLost => anyhow!(
            "the OpenGL context was lost, as happens when the graphics driver resets. Start \
             steadyframe again."
        ),
        _ => anyhow!(
            "a frame could not be shown ({error}). Check that the display server is still running."
        ),
    }
}

/// The variable that winit goes by, and its value.
fn chosen_display() -> Option<(&'static str, String)> {
    ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"]
        .into_iter()
        .find_map(|name| Some((name, env::var(name).ok().filter(|value| !value.is_empty())?)))
}

fn missing_libraries() -> Option<Error> {
    let (variable, _) = chosen_display().filter(|_| cfg!(target_os = "linux"))?;
    let needed = if variable == "DISPLAY" { X11_LIBRARIES } else { WAYLAND_LIBRARIES };
    let (libraries, packages): (Vec<&str>, Vec<&str>) = needed
        .iter()
        // SAFETY: these are the system's own libraries, which the window loads in any case.
        .filter(|(library, _)| unsafe { libloading::Library::new(library) }.is_err())
        .copied()
        .unzip();
    (!libraries.is_empty()).then(|| {
        anyhow!(
            "a system library is missing: {}. On Debian and Ubuntu: sudo apt install {}",
            libraries.join(", "),
            packages.join(" ")
        )
    })
}
