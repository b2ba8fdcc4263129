//! The library's notices and reasons, in words.

use steadyframe::{Notice, Reason};

pub const DRIVER_OVERRIDES: &str =
    "the graphics driver's control panel, and the variables vblank_mode and __GL_SYNC_TO_VBLANK";

pub fn notice(notice: Notice) -> String {
    match notice {
        Notice::VsyncIgnored { observed_fps, fallback } => format!(
            "vsync is ignored: with it on, frames came at {observed_fps:.0} fps, so the limiter \
             holds {fallback} instead. Virtual and remote displays have no vsync; on a real one, \
             check {DRIVER_OVERRIDES}."
        ),
        Notice::VsyncUnavailable => {
            "the swap interval cannot be set, so vsync is up to the driver \
             and any waiting is done in software. A newer graphics driver may allow it."
                .into()
        }
        Notice::VsyncForced { refresh_hz } => format!(
            "vsync is forced: it is switched off, yet frames keep to the {refresh_hz:.2} Hz \
             refresh. Check {DRIVER_OVERRIDES}, or try --fullscreen."
        ),
        Notice::RefreshMisreported { reported, measured_hz } => format!(
            "the display is reported as {reported} but takes frames at {measured_hz:.2} Hz. Check \
             its mode in the display settings. With several monitors the window may be synced \
             to another one, and a compositor that is short of time can be slower than any."
        ),
    }
}

/// Short enough for one line of the HUD.
pub fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Requested => "as asked",
        Reason::Probing => "trying vsync for a few frames",
        Reason::RefreshIsTarget => "the monitor refreshes at the target",
        Reason::RefreshUnknown => "the refresh rate is not known yet",
        Reason::RefreshBelowTarget => "the monitor is slower than the target",
        Reason::RefreshAboveTarget => "the monitor is faster, so vsync stays on",
        Reason::RefreshIsMultiple => "the monitor is a multiple of the target",
        Reason::VsyncIgnored => "vsync is ignored here",
        Reason::VsyncUnavailable => "vsync cannot be switched on",
        Reason::VsyncForced => "the driver forces vsync",
    }
}

/// A number with its unit, or `unknown`.
pub fn figure(value: Option<f64>, decimals: usize, unit: &str) -> String {
    value.map_or("unknown".into(), |value| format!("{value:.decimals$}{unit}"))
}
