//! What the platform can tell about frames after their swap. Nothing here blocks a frame.

#[cfg(all(feature = "winit", target_os = "macos"))]
pub(crate) mod display_link;
#[cfg(feature = "glow")]
mod gpu_timer;
#[cfg(all(feature = "winit", free_unix))]
pub(crate) mod present;
#[cfg(all(feature = "winit", free_unix))]
pub(crate) mod wayland;

#[cfg(feature = "glow")]
pub use gpu_timer::GpuTimer;

/// The pacer's time for a reading of one of the kernel's clocks, by way of its age.
#[cfg(all(feature = "winit", free_unix))]
fn from_kernel_clock(
    clock: rustix::time::ClockId,
    reading: std::time::Duration,
) -> Option<crate::Timestamp> {
    use crate::{Clock, SystemClock};

    let kernel_now = std::time::Duration::try_from(rustix::time::clock_gettime(clock)).ok()?;
    let now = SystemClock.now();
    Some(match kernel_now.checked_sub(reading) {
        Some(age) => now - age,
        None => now + (reading - kernel_now),
    })
}
