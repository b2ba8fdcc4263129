use serde::Serialize;

use super::evidence::inferred_refresh_ms;
use super::stream::{Origin, Stream};
use crate::log::rounded;

/// A stream's figures. `None` is what its file cannot tell.
#[derive(Debug, Serialize)]
pub struct Statistics {
    pub frames: u64,
    /// The rows are samples, and not consecutive frames.
    pub sampled: bool,
    pub seconds: Option<f64>,
    pub fps: Option<f64>,
    pub frame_time_ms: Option<Percentiles>,
    pub low_1_percent_fps: Option<f64>,
    pub low_0_1_percent_fps: Option<f64>,
    pub missed_refreshes: Option<u64>,
    /// Mean absolute, from measured display times only.
    pub animation_error_ms: Option<f64>,
    pub latency_ms: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl Statistics {
    pub fn of(stream: &Stream) -> Self {
        let sampled = matches!(stream.origin, Origin::Samples);
        let frame_ms = || stream.frames.iter().map(|frame| f64::from(frame.frame_ms));
        let fps = match sampled {
            // Samples are even in time, so the mean of their rates is frames over time.
            true => mean(frame_ms().filter(|&ms| ms > 0.0).map(|ms| 1e3 / ms)),
            false => mean(frame_ms()).filter(|&ms| ms > 0.0).map(|ms| 1e3 / ms),
        };
        let sorted = Sorted::new(frame_ms().filter(|_| !sampled));
        let low = |one_in: usize| {
            let slowest = sorted.0.iter().rev().take(sorted.0.len() / one_in);
            mean(slowest.map(|&ms| ms.into())).filter(|&ms| ms > 0.0).map(|ms| rounded(1e3 / ms))
        };
        let at = |share| sorted.at(share).map(rounded);
        let percentiles =
            || Some(Percentiles { p50: at(0.5)?, p95: at(0.95)?, p99: at(0.99)?, max: at(1.0)? });
        let measured =
            || stream.frames.iter().filter_map(|frame| frame.shown).filter(|shown| shown.measured);
        Self {
            frames: stream.rows,
            sampled,
            seconds: (!sampled).then(|| rounded(frame_ms().sum::<f64>() / 1e3)),
            fps: fps.map(rounded),
            frame_time_ms: percentiles(),
            low_1_percent_fps: low(100),
            low_0_1_percent_fps: low(1000),
            missed_refreshes: match stream.origin {
                Origin::Log { missed_refreshes, .. } => missed_refreshes,
                _ => {
                    inferred_refresh_ms(stream).zip(sorted.at(0.5)).map(|(refresh_ms, usual_ms)| {
                        let missed =
                            |step_ms: f32| missed_refreshes(step_ms.into(), refresh_ms, usual_ms);
                        measured().map(|shown| u64::from(missed(shown.step_ms))).sum()
                    })
                }
            },
            animation_error_ms: mean(
                measured().filter_map(|shown| Some(shown.error_ms?.abs().into())),
            )
            .map(rounded),
            latency_ms: mean(measured().filter_map(|shown| Some(shown.latency_ms?.into())))
                .map(rounded),
        }
    }
}

/// The refreshes by which a frame outstayed the most that its rate calls for.
fn missed_refreshes(step_ms: f64, refresh_ms: f64, frame_ms: f64) -> u32 {
    let allowed = (frame_ms / refresh_ms - 0.02).ceil().max(1.0);
    ((step_ms / refresh_ms).round() - allowed) as u32
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The share of `tests` that hold, and 0 of none.
pub(super) fn share(tests: impl Iterator<Item = bool>) -> f64 {
    mean(tests.map(f64::from)).unwrap_or(0.0)
}

pub(super) struct Sorted(Vec<f32>);

impl Sorted {
    pub fn new(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<f32> = values.map(|value| value as f32).collect();
        values.sort_unstable_by(f32::total_cmp);
        Self(values)
    }

    /// By nearest rank: the least value that `share` of all do not exceed.
    pub fn at(&self, share: f64) -> Option<f64> {
        let rank = (share * self.0.len() as f64).ceil() as usize;
        self.0.get(rank.saturating_sub(1)).map(|&value| value.into())
    }
}
