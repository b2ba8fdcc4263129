//! What sets the rate of another program's frames, as far as its capture proves that.

use serde::Serialize;

use super::FEWEST_FRAMES;
use super::excerpt::Excerpt;
use super::measure::{fps, mean, median, rank, share};
use super::stream::{Frame, PresentPath, SyncMode};
use crate::Fate;

/// A processor that is busy for this share of the time has none to spare.
const BUSY: f64 = 0.85;
/// No monitor is faster than about 500 Hz and still told apart from its timestamps' noise.
const SHORTEST_REFRESH_MS: f64 = 1.9;
/// A limiter holds each second's rate this close. Even a still scene does not.
const CAPPED_WITHIN: f64 = 0.0025;

/// The processor that limits the frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    /// The CPU.
    Cpu,
    /// The GPU.
    Gpu,
}

/// The share of the time for which `busy` says that a processor was.
pub(super) fn busy_share(run: &Excerpt, busy: fn(&Frame) -> Option<f64>) -> Option<f64> {
    let pairs = || run.frames.iter().filter_map(|frame| busy(frame).zip(frame.interval.get()));
    let busy_ms = mean(pairs().map(|(busy_ms, _)| busy_ms))?;
    Some(busy_ms / mean(pairs().map(|(_, interval_ms)| interval_ms))?).filter(|it| it.is_finite())
}

pub(super) fn bound(run: &Excerpt) -> Option<Bound> {
    run.frames.get(FEWEST_FRAMES - 1)?;
    let (cpu, gpu) = (busy_share(run, |it| it.cpu.get()), busy_share(run, |it| it.gpu.get()));
    if let Some(setup) = run.setup {
        // With vsync, work that is a little too long leaves much of the time idle.
        let budget_ms =
            setup.paced_hz.map_or(BUSY * 1e3 / fps(run.intervals_ms())?, |hz| 0.95e3 / hz);
        let is_limit = mean(run.frames.iter().filter_map(Frame::work_ms))? >= budget_ms;
        return is_limit.then_some(if gpu > cpu { Bound::Gpu } else { Bound::Cpu });
    }
    // A program's own limiter, its waits for the GPU and its idling all count as CPU time.
    let waits_for_vsync = share(run.frames.iter().map(|it| it.sync == Some(SyncMode::Vsync))) > 0.5;
    match (cpu, gpu?) {
        (_, BUSY..) => Some(Bound::Gpu),
        (Some(BUSY..), _) if !waits_for_vsync && cap_hz(run).is_none() => Some(Bound::Cpu),
        _ => None,
    }
}

/// The rate of the presents, if it is even enough to come from a limiter or from vsync.
pub(super) fn cap_hz(run: &Excerpt) -> Option<f64> {
    let a_second = (fps(run.intervals_ms())? as usize).max(8);
    let seconds = run.frames.chunks_exact(a_second);
    let rates: Vec<f64> =
        seconds.filter_map(|it| fps(it.iter().filter_map(|frame| frame.interval.get()))).collect();
    let usual = median(rates.iter().copied())?;
    let held = rates.iter().copied().filter(|rate| (rate / usual - 1.0).abs() <= CAPPED_WITHIN);
    let is_capped = rates.len() >= 4 && held.clone().count() as f64 >= 0.8 * rates.len() as f64;
    mean(held).filter(|_| is_capped)
}

/// The period of a fixed refresh: the longest time of which nearly every display step is a multiple.
/// It is a multiple of the true one if all frames last equally long.
pub(super) fn refresh_ms(run: &Excerpt) -> Option<f64> {
    let steps = || run.shown().filter_map(|frame| frame.display_step.get());
    let shortest_ms = rank(steps(), 0.05)?;
    // Only short steps can be counted in refreshes from a rough guess.
    let short = || steps().filter(|&step| step < 4.5 * shortest_ms);
    let fits = |step: f64, ms: f64| (step - (step / ms).round() * ms).abs() < (0.03 * ms).max(0.15);
    let guesses = (1..=4).map(|parts| shortest_ms / f64::from(parts));
    let refresh_ms = guesses.filter(|&ms| ms >= SHORTEST_REFRESH_MS).find_map(|guess_ms| {
        let ms = short().sum::<f64>() / short().map(|step| (step / guess_ms).round()).sum::<f64>();
        (share(short().map(|step| fits(step, ms))) >= 0.9).then_some(ms)
    })?;

    // A variable monitor shows even presents evenly too. A fixed one also makes frames wait for it.
    let is_held = |frame: &Frame| {
        frame.sync == Some(SyncMode::Vsync)
            || frame.present_mode.is_some_and(PresentPath::is_composed)
    };
    let slipped = run.frames.iter().filter(|frame| {
        match frame.display_step.get().zip(frame.interval.get()) {
            Some((step, interval)) => {
                fits(step, refresh_ms) && (step - interval).abs() > refresh_ms / 4.0
            }
            None => frame.fate == Fate::Dropped,
        }
    });
    let may_tear = share(run.frames.iter().map(|it| it.sync == Some(SyncMode::Tearing))) > 0.5;
    let is_fixed = share(run.frames.iter().map(is_held)) > 0.5 || !may_tear && slipped.count() >= 3;
    is_fixed.then_some(refresh_ms)
}

/// Whether presents come in bunches, as they do where a driver adds frames of its own between the
/// program's: nearly every long interval is followed at once by another present.
pub(super) fn are_bunched(run: &Excerpt) -> bool {
    let Some(mean_ms) = mean(run.intervals_ms()).filter(|_| run.setup.is_none()) else {
        return false;
    };
    let pairs = run.intervals_ms().zip(run.intervals_ms().skip(1));
    let after_long =
        pairs.filter(|&(first, _)| first > mean_ms).map(|(first, second)| second < first / 6.0);
    share(after_long) >= 0.9 && share(run.intervals_ms().map(|ms| ms < mean_ms / 3.0)) >= 0.4
}
