use serde::{Deserialize, Serialize};

use crate::decimals::{ms, rounded};
use crate::{Fate, FrameRecord, Mode, Pacing, Rate, Reason, TimingSource};

/// The format that is written.
pub(crate) const VERSION: u32 = 1;

/// One frame. Its fields are the log's columns, for writing and for reading.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "docs/log-format.md defines each")]
pub struct Row {
    pub frame: u64,
    pub start_ms: f64,
    pub work_ms: f64,
    pub gpu_ms: Option<f64>,
    pub wait_ms: f64,
    pub swap_ms: f64,
    pub raw_delta_ms: f64,
    pub delta_ms: f64,
    pub display_ms: Option<f64>,
    pub display_source: DisplaySource,
    pub missed_refreshes: u32,
    pub after_hidden: u8,
    pub mode: Mode,
    pub pacing: Pacing,
    pub reason: Reason,
    pub swap_interval: u32,
    pub target_hz: f64,
    pub paced_hz: Option<f64>,
    pub reported_refresh_hz: Option<f64>,
    pub measured_refresh_hz: Option<f64>,
    pub torn: Option<u8>,
    /// Last and never empty, so a row that has it was not cut short.
    pub steadyframe_log_version: u32,
}

/// Where a row's display time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[serde(rename_all = "kebab-case")]
pub enum DisplaySource {
    /// Measured by a Wayland compositor.
    PresentationTime,
    /// Measured by an X server.
    Present,
    /// Measured through GLX.
    SyncControl,
    /// The pacer's own estimate.
    Estimated,
    /// The simulator's own truth.
    Simulated,
}

/// A time is called measured only if it is the screen's.
impl From<TimingSource> for DisplaySource {
    fn from(source: TimingSource) -> Self {
        match source {
            TimingSource::PresentationTime => Self::PresentationTime,
            TimingSource::Present => Self::Present,
            TimingSource::SyncControl => Self::SyncControl,
            _ => Self::Estimated,
        }
    }
}

impl Row {
    /// The row for `record`.
    pub fn new(record: &FrameRecord) -> Self {
        let (time, status) = (record.time, record.status);
        Self {
            frame: time.frame_count(),
            start_ms: ms(time.total()),
            work_ms: ms(record.work),
            gpu_ms: record.gpu.map(ms),
            wait_ms: ms(record.wait),
            swap_ms: ms(record.swap),
            raw_delta_ms: ms(time.raw_delta()),
            delta_ms: ms(time.delta()),
            display_ms: (record.fate != Fate::Dropped)
                .then(|| ms(time.total() + record.display.since(record.start))),
            display_source: record.display_source.into(),
            missed_refreshes: record.missed_refreshes,
            after_hidden: record.after_hidden.into(),
            mode: record.settings.mode,
            pacing: status.pacing,
            reason: status.reason,
            swap_interval: status.swap_interval,
            target_hz: rounded(record.settings.target.hz()),
            paced_hz: status.frame_hz.map(rounded),
            reported_refresh_hz: status.reported_refresh.map(Rate::hz).map(rounded),
            measured_refresh_hz: status.measured_refresh_hz.map(rounded),
            torn: record.is_torn.then_some(1),
            steadyframe_log_version: VERSION,
        }
    }
}
