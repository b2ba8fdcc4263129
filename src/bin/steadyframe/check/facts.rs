//! What the trials show. Whatever they do not is `None`.

use serde::Serialize;
use steadyframe::log::DisplaySource;
use steadyframe::{Fate, FrameRecord, Pacing, Rate, Reason, Schedule, Status, Throttle};

use super::trials::{Trial, Trials};
use super::{quantile::quantile, stalls};
use crate::decimals::{ms, rounded};

/// A trial with fewer frames than this, as in a hidden window, shows nothing.
const FEWEST_FRAMES: usize = 10;
/// Two rates this near are the same, even on a busy machine.
const SAME_RATE: f64 = 0.1;
/// A report in whole hertz is off by less, as is a compositor that keeps time by a timer.
const MISREPORTED_BY: f64 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Vsync {
    Works,
    Ignored,
    Forced,
    Unknown,
}

#[derive(Debug, Serialize)]
pub struct Facts {
    pub reported_refresh_hz: Option<f64>,
    pub measured_refresh_hz: Option<f64>,
    pub vsync: Vsync,
    pub intervals_above_1: Option<bool>,
    pub queue_depth: Option<u8>,
    pub variable_refresh: Option<bool>,
    pub timing_source: DisplaySource,
    /// The 95th percentile of the error in the limiter's intervals.
    pub limiter_error_ms: Option<f64>,
    /// With vsync, after start-up.
    pub vsync_frames: usize,
    pub missed_refreshes: Option<u64>,
    /// The median. Where display times are not measured, it is what the queue implies.
    pub latency_ms: Option<f64>,
}

impl Facts {
    pub fn new(trials: &Trials, schedule: &Schedule) -> Self {
        let settled = |trial| {
            let mut frames = trials.frames_of(trial);
            frames.drain(..frames.len() / 2);
            frames.retain(|it| it.status.reason != Reason::Probing && !it.after_hidden);
            if frames.len() < FEWEST_FRAMES { Vec::new() } else { frames }
        };
        let (synced, uncapped) = (settled(Trial::Vsync), settled(Trial::Uncapped));
        let status = synced.last().map(|frame| frame.status);
        let vsync = vsync(status, &uncapped);
        let holds = !matches!(vsync, Vsync::Ignored) && status.is_some();
        let measured_hz = status.filter(|_| holds).and_then(|it| it.measured_refresh_hz);
        let stalled = trials.frames_of(Trial::Stalls);
        let queue_depth = match schedule.throttle() {
            // The compositor asks for each frame.
            Throttle::FrameCallback => holds.then_some(1),
            _ => measured_hz.and_then(|hz| stalls::queue_depth(&stalled, hz)),
        };
        let timing_source = status.unwrap_or(schedule.status()).timing_source.into();
        let shown = synced.iter().filter(|it| holds && it.fate != Fate::Dropped);
        let latency_ms = |frame: &FrameRecord| {
            if timing_source != DisplaySource::Estimated {
                return Some(ms(frame.display.since(frame.start)));
            }
            let refreshes = queue_depth? + u8::from(stalls::waits_for_buffer(frame));
            Some(rounded(f64::from(refreshes) * 1e3 / measured_hz?))
        };
        let limited = settled(Trial::Limiter);
        let limiter_errors_ms =
            limited.iter().map(|it| ms(it.time.raw_delta().abs_diff(it.settings.target.period())));
        // A compositor that waits after each frame also shifts its phase, but is slower than it reports.
        let reported_hz = schedule.status().reported_refresh.map(Rate::hz);
        let full_hz =
            measured_hz.filter(|&hz| !reported_hz.is_some_and(|it| is_misreported(it, hz)));
        Self {
            reported_refresh_hz: reported_hz.map(rounded),
            measured_refresh_hz: measured_hz.map(rounded),
            vsync,
            intervals_above_1: measured_hz
                .and_then(|hz| keeps_interval(&settled(Trial::EverySecondRefresh), hz)),
            queue_depth,
            variable_refresh: full_hz.and_then(|hz| stalls::is_variable(&stalled, hz)),
            timing_source,
            limiter_error_ms: quantile(limiter_errors_ms, 0.95),
            vsync_frames: synced.len(),
            missed_refreshes: holds
                .then(|| synced.iter().map(|it| u64::from(it.missed_refreshes)).sum()),
            latency_ms: quantile(shown.filter_map(latency_ms), 0.5),
        }
    }
}

fn is_misreported(reported_hz: f64, measured_hz: f64) -> bool {
    (measured_hz / reported_hz - 1.0).abs() > MISREPORTED_BY
}

fn vsync(on: Option<Status>, off: &[FrameRecord]) -> Vsync {
    let Some(on) = on else { return Vsync::Unknown };
    match (on.reason, off.last().map(|frame| frame.status)) {
        (Reason::VsyncIgnored, _) => Vsync::Ignored,
        (_, Some(Status { reason: Reason::VsyncForced, .. })) => Vsync::Forced,
        // Frames that are no faster with it off have not shown that it was vsync that held them.
        (Reason::Requested, Some(Status { pacing: Pacing::Uncapped, .. }))
            if (fps(off).zip(on.measured_refresh_hz))
                .is_some_and(|(fps, hz)| fps > hz * (1.0 + SAME_RATE)) =>
        {
            Vsync::Works
        }
        _ => Vsync::Unknown,
    }
}

/// Where the driver does not keep the interval, the pacer has gone back to 1 and its own timer.
fn keeps_interval(frames: &[FrameRecord], refresh_hz: f64) -> Option<bool> {
    let is_half_rate = (2.0 * fps(frames)? / refresh_hz - 1.0).abs() < SAME_RATE;
    if frames.last()?.status.swap_interval < 2 { Some(false) } else { is_half_rate.then_some(true) }
}

/// By the median interval.
fn fps(frames: &[FrameRecord]) -> Option<f64> {
    quantile(frames.iter().map(|it| it.time.raw_delta().as_secs_f64()), 0.5).map(f64::recip)
}
