//! The refresh rates that a monitor offers at its present size.
//!
//! Outside X11 and Wayland, winit's own list panics at a mode that a driver describes in an unusual way.

use std::collections::BTreeSet;

use winit::monitor::MonitorHandle;

/// Rising. `None` where they cannot be listed.
pub fn rates_hz(monitor: &MonitorHandle) -> Option<Vec<f64>> {
    Some(millihertz(monitor)?.range(2000..).map(|&it| f64::from(it) / 1e3).collect())
}

#[cfg(free_unix)]
fn millihertz(monitor: &MonitorHandle) -> Option<BTreeSet<u32>> {
    let modes = monitor.video_modes().filter(|mode| mode.size() == monitor.size());
    Some(modes.map(|mode| mode.refresh_rate_millihertz()).collect())
}

/// Windows gives whole hertz, and 0 or 1 for a default.
#[cfg(windows)]
#[expect(unsafe_code, reason = "it calls the system")]
fn millihertz(monitor: &MonitorHandle) -> Option<BTreeSet<u32>> {
    use windows_sys::Win32::Graphics::Gdi::{DEVMODEW, EnumDisplaySettingsW};

    let name = Vec::from_iter(monitor.name()?.encode_utf16().chain([0]));
    let mode = |number| {
        // SAFETY: the structure is plain numbers, for which zeros are valid.
        let mut mode: DEVMODEW = unsafe { std::mem::zeroed() };
        mode.dmSize = size_of::<DEVMODEW>() as u16;
        // SAFETY: the name ends in a zero, and `dmSize` says how much may be written.
        (unsafe { EnumDisplaySettingsW(name.as_ptr(), number, &mut mode) } != 0).then_some(mode)
    };
    let size: (u32, u32) = monitor.size().into();
    let modes = (0..).map_while(mode).filter(|it| (it.dmPelsWidth, it.dmPelsHeight) == size);
    Some(modes.map(|mode| mode.dmDisplayFrequency.saturating_mul(1000)).collect())
}

#[cfg(not(any(free_unix, windows)))]
fn millihertz(_: &MonitorHandle) -> Option<BTreeSet<u32>> {
    None
}
