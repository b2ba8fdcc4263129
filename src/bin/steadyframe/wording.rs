//! Phrases that several reports share.

pub const DRIVER_OVERRIDES: &str =
    "the graphics driver's control panel, and the variables vblank_mode and __GL_SYNC_TO_VBLANK";

/// A number with its unit, or `unknown`.
pub fn figure(value: Option<f64>, decimals: usize, unit: &str) -> String {
    value.map_or("unknown".into(), |value| format!("{value:.decimals$}{unit}"))
}
