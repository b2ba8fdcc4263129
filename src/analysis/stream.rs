//! The frames of one program, in the same form from any source.

use std::time::Duration;

use serde::{Serialize, Serializer};

use super::limits::Bound;
use crate::{Fate, Mode, Pacing, Reason};

/// The frames of one program on one surface.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stream {
    /// The program's name, or else the file's.
    pub name: String,
    /// As the file has it.
    pub process_id: Option<String>,
    /// One for each row, in order.
    pub frames: Vec<Frame>,
    /// It is the desktop around a game, or has few frames beside the file's first stream.
    pub is_minor: bool,
    /// What was left out of it, and why.
    pub notes: Vec<String>,
    /// When its window was given a new title, which can stall a compositor. Only the program itself can
    /// tell, in the seconds of [`Frame::at_s`].
    pub new_titles_s: Vec<f64>,
    pub(crate) origin: Origin,
    /// False where a compositor is known to have kept every frame whole.
    pub(crate) can_tear: bool,
}

impl Stream {
    /// The frames of a game that times them itself. Each time is from one frame's start to the next one's.
    ///
    /// ```
    /// use std::time::Duration;
    /// use steadyframe::analysis::{Stream, Verdict};
    ///
    /// let millis = (0..600).map(|frame| if frame == 300 { 80 } else { 16 });
    /// let stream = Stream::from_frame_times("my game", millis.map(Duration::from_millis));
    /// assert_eq!(Verdict::of(&stream).hitches[0].duration_ms, 80.0);
    /// ```
    pub fn from_frame_times(name: &str, times: impl IntoIterator<Item = Duration>) -> Self {
        let mut stream = Self::new(name.into(), Origin::Capture);
        for seconds in times.into_iter().map(|time| time.as_secs_f64()) {
            let at_s = stream.frames.last().map_or(0.0, |before| before.at_s + seconds);
            // The first frame of a `Time` has a delta of zero, which is no frame time.
            let interval = (seconds > 0.0).then_some(seconds * 1e3).into();
            stream.frames.push(Frame { interval, ..Frame::at(at_s) });
        }
        stream
    }

    pub(crate) fn new(name: String, origin: Origin) -> Self {
        let (process_id, frames, notes, new_titles_s) = Default::default();
        Self {
            name,
            process_id,
            frames,
            is_minor: false,
            notes,
            new_titles_s,
            origin,
            can_tear: true,
        }
    }

    /// Whether it is from our own log, and not from another tool's capture.
    pub fn is_own_log(&self) -> bool {
        matches!(self.origin, Origin::Log { .. })
    }

    /// Whether it is one of Windows's own programs, which draw the desktop around a game.
    pub(crate) fn is_desktop(&self) -> bool {
        const NAMES: [&str; 7] = [
            "dwm.exe",
            "explorer.exe",
            "csrss.exe",
            "searchhost.exe",
            "shellexperiencehost.exe",
            "startmenuexperiencehost.exe",
            "textinputhost.exe",
        ];
        NAMES.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Debug)]
pub(crate) enum Origin {
    /// `started` is the first frame after start-up.
    Log {
        spells: Vec<Spell>,
        started: usize,
    },
    Capture,
    /// Rows that a timer picked from the frames.
    Samples,
}

/// One row. A million of them take 56 MB.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// When it was presented or begun, in seconds from the file's first row.
    pub at_s: f64,
    /// From the frame before.
    pub interval: Millis,
    /// From the frame that was on the screen before it.
    pub display_step: Millis,
    /// The step in animation time minus the step on the screen.
    pub animation_error: Millis,
    pub(crate) latency: Millis,
    pub(crate) pc_latency: Millis,
    pub(crate) cpu: Millis,
    pub(crate) gpu: Millis,
    pub(crate) swap: Millis,
    /// As our own pacer counted them.
    pub(crate) missed_refreshes: u32,
    /// The load on the whole GPU, as sampled about then.
    pub(crate) gpu_percent: Option<u8>,
    pub(crate) fate: Fate,
    pub(crate) is_torn: Option<bool>,
    /// The file says that a driver made it up between two of the program's.
    pub(crate) is_generated: bool,
    pub(crate) present_mode: Option<PresentPath>,
    pub(crate) sync: Option<SyncMode>,
}

impl Frame {
    pub(crate) fn at(at_s: f64) -> Self {
        Self { at_s, ..Self::default() }
    }

    /// The GPU draws one frame while the CPU prepares the next, so the slower one counts.
    pub(crate) fn work_ms(&self) -> Option<f64> {
        self.cpu.get().into_iter().chain(self.gpu.get()).reduce(f64::max)
    }

    pub(super) fn busy_ms(&self, processor: Bound) -> Option<f64> {
        if processor == Bound::Cpu { self.cpu.get() } else { self.gpu.get() }
    }

    /// Whether Windows let it take over part-way down the screen.
    pub(super) fn may_tear(&self) -> bool {
        match (self.sync, self.present_mode) {
            (Some(SyncMode::Tearing), mode) => !mode.is_some_and(PresentPath::is_composed),
            (Some(SyncMode::Off), Some(mode)) => mode.name().contains("Legacy"),
            _ => false,
        }
    }

    pub(crate) fn forget_screen(&mut self) {
        (self.display_step, self.animation_error, self.latency, self.fate) = Default::default();
    }
}

/// Milliseconds that may be unknown, in half the room of an `Option<f32>`.
#[derive(Clone, Copy, Debug)]
pub struct Millis(f32);

/// Unknown.
impl Default for Millis {
    fn default() -> Self {
        Self(f32::NAN)
    }
}

impl Millis {
    /// The milliseconds, if they are known.
    pub fn get(self) -> Option<f64> {
        (!self.0.is_nan()).then_some(self.0.into())
    }
}

impl From<Option<f64>> for Millis {
    fn from(millis: Option<f64>) -> Self {
        Self(millis.unwrap_or(f64::NAN) as f32)
    }
}

/// Whether presents waited for the monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SyncMode {
    /// They asked to.
    Vsync,
    /// They did not.
    Off,
    /// They did not, and were allowed to tear.
    Tearing,
}

/// How Windows took frames to the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PresentPath(u8);

impl PresentPath {
    /// In the order of their numbers, from 1.
    const NAMES: [&str; 8] = [
        "Hardware: Legacy Flip",
        "Hardware: Legacy Copy to front buffer",
        "Hardware: Independent Flip",
        "Composed: Flip",
        "Composed: Copy with GPU GDI",
        "Composed: Copy with CPU GDI",
        "Composed: Composition Atlas",
        "Hardware Composed: Independent Flip",
    ];

    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        let index = Self::NAMES.iter().position(|it| it.as_bytes().eq_ignore_ascii_case(name))?;
        Some(Self(index as u8))
    }

    /// As CapFrameX numbers them.
    pub(crate) fn numbered(number: f64) -> Option<Self> {
        (1.0..=8.0).contains(&number).then(|| Self(number as u8 - 1))
    }

    /// PresentMon's name for it.
    pub fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }

    /// Whether the desktop's compositor drew the frame into its own, which it does at refreshes.
    pub(crate) fn is_composed(self) -> bool {
        self.name().starts_with("Composed")
    }
}

impl Serialize for PresentPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Consecutive frames of our own that were paced in one way, with the probes among them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spell {
    pub first_frame: usize,
    /// As last known.
    pub setup: Setup,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Setup {
    pub mode: Mode,
    pub pacing: Pacing,
    pub reason: Reason,
    /// Whether the swap interval is.
    pub is_on: bool,
    pub target_hz: f64,
    pub paced_hz: Option<f64>,
    pub reported_hz: Option<f64>,
    /// As measured, or else as reported.
    pub refresh_hz: Option<f64>,
}

impl Setup {
    pub fn is_synced(&self) -> bool {
        (self.is_on || self.pacing == Pacing::Vsync) && self.reason != Reason::VsyncIgnored
    }

    /// Whether every frame is meant to last equally many refreshes.
    pub fn is_locked(&self) -> bool {
        self.pacing == Pacing::Vsync || self.reason == Reason::RefreshIsMultiple
    }

    pub fn refresh_ms(&self) -> Option<f64> {
        self.refresh_hz.map(|hz| 1e3 / hz)
    }

    /// The mean step that was planned.
    pub fn step_ms(&self) -> Option<f64> {
        self.paced_hz.or((self.mode == Mode::Auto).then_some(self.target_hz)).map(|hz| 1e3 / hz)
    }

    /// With vsync, a planned cadence has steps of the two nearest whole numbers of refreshes. A step
    /// within 0.6% of one of them is locked to it.
    pub fn longest_step_ms(&self) -> Option<f64> {
        let step_ms = self.step_ms()?;
        Some(match self.refresh_ms() {
            Some(ms) if self.is_synced() => (0.994 * step_ms / ms).ceil() * ms,
            ms => step_ms.max(ms.unwrap_or(0.0)),
        })
    }
}
