//! The machine, in terms that name no user, host or path.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{compositor, quantile::quantile};
use crate::decimals::ms;
use crate::window::Desktop;

/// Mesa's and NVIDIA's, for vsync, the queue and variable refresh.
const OVERRIDES: [&str; 9] = [
    "vblank_mode",
    "adaptive_sync",
    "mesa_glthread",
    "LIBGL_ALWAYS_SOFTWARE",
    "__GL_SYNC_TO_VBLANK",
    "__GL_MaxFramesAllowed",
    "__GL_THREADED_OPTIMIZATIONS",
    "__GL_GSYNC_ALLOWED",
    "__GL_VRR_ALLOWED",
];
const SLEEP: Duration = Duration::from_millis(1);

#[derive(Serialize)]
pub struct System {
    pub os: String,
    /// Such as `GNOME`.
    pub desktop: Option<String>,
    /// `wayland` with the window system `X11` is Xwayland.
    pub session: Option<String>,
    pub compositor: Option<String>,
    #[serde(flatten)]
    pub shown_on: Desktop,
    pub overrides: BTreeMap<&'static str, String>,
    /// How long a sleep of 1 ms takes: the median.
    pub sleep_ms: Option<f64>,
}

impl System {
    pub fn new(shown_on: Desktop) -> Self {
        let sleep_ms = |_| {
            let start = Instant::now();
            std::thread::sleep(SLEEP);
            ms(start.elapsed())
        };
        let os = os_info::get();
        Self {
            os: format!("{} {}, {}", os.os_type(), os.version(), std::env::consts::ARCH),
            desktop: setting("XDG_CURRENT_DESKTOP"),
            session: setting("XDG_SESSION_TYPE"),
            compositor: compositor::name(shown_on.window_system).map(word),
            shown_on,
            overrides: OVERRIDES.iter().filter_map(|&name| Some((name, setting(name)?))).collect(),
            sleep_ms: quantile((0..15).map(sleep_ms), 0.5),
        }
    }
}

fn setting(name: &str) -> Option<String> {
    Some(word(std::env::var_os(name)?.to_string_lossy().into_owned()))
}

/// A variable or a name can hold anything, so only plain words are passed on.
fn word(value: String) -> String {
    let is_word = value.chars().all(|it| it.is_ascii_alphanumeric() || ":-_ ".contains(it));
    if is_word && (1..=24).contains(&value.len()) { value } else { "(set)".into() }
}
