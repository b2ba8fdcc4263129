use std::time::Duration;

use super::{Settings, Status};
use crate::{Time, Timestamp};

/// Everything known about one frame.
///
/// [`gpu`](Self::gpu) and what it says of the screen are filled in when the platform tells, a few
/// frames later.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameRecord {
    /// The frame's time. Its [`frame_count`](Time::frame_count) identifies the frame.
    pub time: Time,
    /// When it began.
    pub start: Timestamp,
    /// CPU time from its start to its swap, less any waiting.
    pub work: Duration,
    /// GPU time, where it is measured.
    pub gpu: Option<Duration>,
    /// Time between the previous frame's swap and this frame's start, plus any held before its
    /// own swap.
    pub wait: Duration,
    /// Time in the swap, plus any spent waiting for a buffer to draw into.
    pub swap: Duration,
    /// The part of [`swap`](Self::swap) that was spent waiting for a buffer.
    pub buffer_wait: Duration,
    /// When it reached the screen.
    pub display: Timestamp,
    /// Whether [`display`](Self::display) is a measurement or an estimate.
    pub display_source: TimingSource,
    /// Whether it reached the screen at all.
    pub fate: Fate,
    /// Whether the platform has said that it [tore](Scanout::Torn). Most never say.
    pub is_torn: bool,
    /// How long after the previous frame it was meant to be shown. `None` where no refresh was
    /// meant for it: with vsync off or ignored, on a variable monitor, and while the reason is
    /// `Probing`.
    pub planned_step: Option<Duration>,
    /// Refreshes that were meant to show a new frame and showed the old one, before this one came.
    pub missed_refreshes: u32,
    /// Whether the window was hidden between the previous frame and this one, or was being
    /// [dragged or resized](super::Schedule::excuse_next_frame). Its interval is then no fault.
    pub after_hidden: bool,
    /// What was asked for.
    pub settings: Settings,
    /// The pacing that it began under.
    pub status: Status,
}

impl FrameRecord {
    pub(super) fn begun(start: Timestamp, settings: Settings, status: Status) -> Self {
        Self {
            time: Time::default(),
            start,
            work: Duration::ZERO,
            gpu: None,
            wait: Duration::ZERO,
            swap: Duration::ZERO,
            buffer_wait: Duration::ZERO,
            display: start,
            display_source: TimingSource::Estimated,
            fate: Fate::Unseen,
            is_torn: false,
            planned_step: None,
            missed_refreshes: 0,
            after_hidden: false,
            settings,
            status,
        }
    }
}

/// What became of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It was shown: feedback said so, or the platform made the loop wait for it.
    Shown,
    /// It was presented and never shown.
    Dropped,
    /// Nothing has told.
    #[default]
    Unseen,
}

/// Where a display time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimingSource {
    /// Measured: Wayland's presentation-time protocol, or another per-frame report from a
    /// compositor.
    PresentationTime,
    /// Measured: X11's Present extension.
    Present,
    /// Measured: `GLX_OML_sync_control`, in a loop of your own.
    SyncControl,
    /// When a compositor was handed the frame, as X11 tells under one. It paces
    /// as well as a measurement, but the screen has the frame some time later.
    HandOver,
    /// Inferred from when swaps return.
    Estimated,
}

impl TimingSource {
    /// `presentation-time`, `present`, `sync-control`, `hand-over` or `estimated`.
    pub fn name(self) -> &'static str {
        match self {
            Self::PresentationTime => "presentation-time",
            Self::Present => "present",
            Self::SyncControl => "sync-control",
            Self::HandOver => "hand-over",
            Self::Estimated => "estimated",
        }
    }
}

/// The platform's report that a frame reached the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presentation {
    /// That frame's [`Time::frame_count`].
    pub frame: u64,
    /// When it appeared, on the pacer's clock.
    pub at: Timestamp,
    /// Whether that was on a refresh.
    pub scanout: Scanout,
    /// Who says so.
    pub source: TimingSource,
}

/// Whether a presentation time marks a refresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scanout {
    /// It does, so it tells the monitor's period and phase.
    OnRefresh,
    /// It does not, as on an output with no fixed refresh.
    Unsynced,
    /// It does not, and the platform says that the frame took over in mid-scan.
    Torn,
}
