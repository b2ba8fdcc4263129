//! How a run went, in numbers.

use serde::Serialize;

use super::excerpt::{Basis, Excerpt, intervals_ms, seconds_of};
use super::limits::{Bound, bound};
use super::statistics::{commonest, fps, mean, median, rank};
use super::stream::{Frame, PresentPath, SyncMode};
use crate::Fate;
use crate::decimals::rounded;

/// A stream's figures. `None` is what its file cannot tell. docs/reports.md defines each.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual has the table")]
pub struct Figures {
    /// The length and the counts of all that was asked for. The rest leaves out our own start-up.
    #[serde(flatten)]
    pub whole: Part,
    pub start_up: Option<Part>,
    pub judged: Part,
    pub judged_by: Basis,
    pub sampled: bool,
    pub fps: Option<f64>,
    pub frame_time_ms: Option<Percentiles>,
    pub low_1_percent_fps: Option<f64>,
    pub low_0_1_percent_fps: Option<f64>,
    pub displayed_fps: Option<f64>,
    pub displayed_low_1_percent_fps: Option<f64>,
    pub displayed_low_0_1_percent_fps: Option<f64>,
    pub generated_frames: u64,
    pub lost_frames: Option<u64>,
    pub animation_error_ms: Option<f64>,
    pub latency_ms: Option<f64>,
    pub pc_latency_ms: Option<f64>,
    pub bound: Option<Bound>,
    pub present_mode: Option<PresentPath>,
    pub sync: Option<SyncMode>,
}

/// Some consecutive frames. docs/reports.md defines each figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual has the table")]
pub struct Part {
    pub frames: u64,
    pub seconds: Option<f64>,
    pub from_seconds: f64,
    pub to_seconds: f64,
    pub missed_refreshes: Option<u64>,
    pub dropped_frames: Option<u64>,
}

/// By nearest rank.
#[derive(Clone, Copy, Debug, Serialize)]
#[expect(missing_docs, reason = "each is named for its rank")]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl Figures {
    pub(super) fn of(run: &Excerpt) -> Self {
        let sampled = run.is_sampled();
        let frame_times_ms = || intervals_ms(run.frames).filter(|_| !sampled);
        let steps_ms = || run.shown().filter_map(|frame| frame.display_step.get());
        let at = |share| rank(frame_times_ms(), share).map(rounded);
        let percentiles =
            || Some(Percentiles { p50: at(0.5)?, p95: at(0.95)?, p99: at(0.99)?, max: at(1.0)? });
        let (counted, generated) =
            (frame_times_ms().count(), run.frames.iter().filter(|it| it.is_generated).count());
        let rate = if sampled {
            sampled_fps(run)
        } else {
            Some((counted + generated) as f64 / run.seconds)
        };
        let shown_mean =
            |of: fn(&Frame) -> Option<f64>| mean(run.shown().filter_map(of)).map(rounded);
        let start_up = &run.chosen[..run.chosen.len() - run.frames.len()];
        let lost = run.spells().filter_map(|(setup, rows)| {
            let frames = &run.frames[rows];
            Some(seconds_of(frames) * 1e3 / setup.step_ms()? - intervals_ms(frames).count() as f64)
        });
        let longest = run.spells().max_by_key(|(_, rows)| rows.len());
        let (setup, rows) = longest.map_or((None, 0..run.frames.len()), |it| (Some(it.0), it.1));
        Self {
            whole: Part::of(run.chosen, run),
            start_up: (!start_up.is_empty()).then(|| Part::of(start_up, run)),
            judged: Part::of(run.frames, run),
            judged_by: run.basis,
            sampled,
            fps: rate.filter(|fps| fps.is_finite()).map(rounded),
            frame_time_ms: percentiles(),
            low_1_percent_fps: low(frame_times_ms(), 100),
            low_0_1_percent_fps: low(frame_times_ms(), 1000),
            displayed_fps: fps(steps_ms()).map(rounded),
            displayed_low_1_percent_fps: low(steps_ms(), 100),
            displayed_low_0_1_percent_fps: low(steps_ms(), 1000),
            generated_frames: generated as u64,
            // A frame or so depends on where in the cadence the count begins.
            lost_frames: lost.reduce(|a, b| a + b).map(|frames| (frames + 0.25) as u64),
            animation_error_ms: shown_mean(|frame| frame.animation_error.get().map(f64::abs)),
            latency_ms: shown_mean(|frame| frame.latency.get()),
            pc_latency_ms: median(run.frames.iter().filter_map(|it| it.pc_latency.get()))
                .map(rounded),
            bound: bound(&run.frames[rows], setup),
            present_mode: commonest(run.frames.iter().filter_map(|frame| frame.present_mode)),
            sync: commonest(run.frames.iter().filter_map(|frame| frame.sync)),
        }
    }
}

impl Part {
    fn of(frames: &[Frame], run: &Excerpt) -> Self {
        let at_s = |frame: Option<&Frame>| rounded(frame.map_or(0.0, |frame| frame.at_s));
        let dropped = frames.iter().filter(|frame| frame.fate == Fate::Dropped).count() as u64;
        let counted = || frames.iter().map(|frame| u64::from(frame.missed_refreshes)).sum();
        let missed_refreshes = match run.stream.is_own_log() {
            // With vsync off there was no refresh to miss.
            true => frames.iter().any(|it| it.sync == Some(SyncMode::Vsync)).then(counted),
            false => run.refresh_ms.and_then(|refresh_ms| missed_refreshes(frames, refresh_ms)),
        };
        Self {
            frames: frames.len() as u64,
            seconds: (!run.is_sampled()).then(|| rounded(seconds_of(frames))),
            from_seconds: at_s(frames.first()),
            to_seconds: at_s(frames.last()),
            missed_refreshes,
            dropped_frames: (run.basis == Basis::Display || dropped > 0).then_some(dropped),
        }
    }
}

/// The refreshes by which frames outstayed the most that their usual rate calls for.
fn missed_refreshes(frames: &[Frame], refresh_ms: f64) -> Option<u64> {
    let steps_ms = || frames.iter().filter_map(|frame| frame.display_step.get());
    let usual_ms = median(intervals_ms(frames))?.min(rank(steps_ms(), 0.75)?);
    // Presents scatter about the refresh that they keep to.
    let allowed = (usual_ms / refresh_ms - 0.1).ceil().max(1.0);
    Some(steps_ms().map(|ms| ((ms / refresh_ms).round() - allowed) as u64).sum())
}

/// The rate of the slowest one in so many.
fn low(intervals_ms: impl Iterator<Item = f64>, one_in: usize) -> Option<f64> {
    let mut intervals: Vec<f32> = intervals_ms.map(|ms| ms as f32).collect();
    let last = (intervals.len() / one_in).checked_sub(1)?;
    intervals.select_nth_unstable_by(last, |a, b| b.total_cmp(a));
    fps(intervals[..=last].iter().copied().map(f64::from)).map(rounded)
}

/// Samples are even in time, so the mean of their rates is frames over time. That holds only if
/// each stands for the frames around it, and so is much like the next.
fn sampled_fps(run: &Excerpt) -> Option<f64> {
    let pairs = || intervals_ms(run.frames).zip(intervals_ms(run.frames).skip(1));
    let singly = mean(pairs().map(|(a, b)| (1e3 / a).midpoint(1e3 / b)))?;
    let together = mean(pairs().map(|(a, b)| 1e3 / a.midpoint(b)))?;
    mean(intervals_ms(run.frames).map(|ms| 1e3 / ms)).filter(|_| singly <= together * 1.03)
}
