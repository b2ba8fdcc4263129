//! What sets the rate of some frames, as far as their rows prove that.

use serde::Serialize;

use super::FEWEST_FRAMES;
use super::excerpt::intervals_ms;
use super::statistics::{fps, mean, median, rank, share};
use super::stream::{Frame, PresentPath, Setup, SyncMode};
use crate::Fate;

/// A processor that is busy for this share of the time has none to spare.
pub(super) const BUSY: f64 = 0.85;
/// No monitor is faster than about 500 Hz and still told apart from its timestamps' noise.
const SHORTEST_REFRESH_MS: f64 = 1.9;
/// A limiter holds each second's rate this close. Even a still scene does not.
const CAPPED_WITHIN: f64 = 0.0025;

/// The processor that limits the frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    /// The CPU.
    Cpu,
    /// The GPU.
    Gpu,
}

pub(super) fn bound(frames: &[Frame], setup: Option<&Setup>) -> Option<Bound> {
    let mean_ms = mean(intervals_ms(frames)).filter(|_| frames.len() >= FEWEST_FRAMES)?;
    let busy = |bound| Some(mean(frames.iter().filter_map(|it| it.busy_ms(bound)))? / mean_ms);
    let load = || Some(mean(frames.iter().filter_map(|it| it.gpu_percent.map(f64::from)))? / 100.0);
    let (cpu, gpu) = (busy(Bound::Cpu), busy(Bound::Gpu).or_else(load));
    if let Some(setup) = setup {
        // With vsync, work that is a little too long leaves much of the time idle.
        let budget_ms = setup.step_ms().map_or(BUSY * mean_ms, |ms| 0.95 * ms);
        let is_limit = mean(frames.iter().filter_map(Frame::work_ms))? >= budget_ms;
        return is_limit.then_some(if gpu > cpu { Bound::Gpu } else { Bound::Cpu });
    }
    // A program's own limiter, its waits for the GPU and its idling all count as CPU time.
    let waits_for_vsync = share(frames.iter().map(|it| it.sync == Some(SyncMode::Vsync))) > 0.5;
    match (cpu, gpu?) {
        _ if is_capped(frames, mean_ms) && gpu < Some(0.97) => None,
        (_, BUSY..) => Some(Bound::Gpu),
        (Some(BUSY..), _) if !waits_for_vsync => Some(Bound::Cpu),
        _ => None,
    }
}

/// Whether the rate is even enough to come from a limiter or from vsync.
fn is_capped(frames: &[Frame], mean_ms: f64) -> bool {
    let seconds = frames.chunks_exact(((1e3 / mean_ms) as usize).max(8));
    let rates = Vec::from_iter(seconds.filter_map(|it| fps(intervals_ms(it))));
    let usual = median(rates.iter().copied()).filter(|_| rates.len() >= 4);
    usual.is_some_and(|usual| {
        share(rates.iter().map(|it| (it / usual - 1.0).abs() <= CAPPED_WITHIN)) >= 0.8
    })
}

/// The period of a fixed refresh: the longest time of which nearly every display step is a multiple.
/// It is a multiple of the true one if all frames last equally long.
pub(super) fn refresh_ms(frames: &[Frame]) -> Option<f64> {
    let steps = || frames.iter().filter_map(|frame| frame.display_step.get());
    let shortest_ms = rank(steps(), 0.05)?;
    // Only short steps can be counted in refreshes from a rough guess.
    let short = || steps().filter(|&step| step < 4.5 * shortest_ms);
    let fits =
        |step: f64, ms: f64| (step - (step / ms).round() * ms).abs() < (0.03 * ms).clamp(0.15, 0.4);
    let guesses = (1..=4).map(|parts| shortest_ms / f64::from(parts));
    let refresh_ms = guesses.filter(|&ms| ms >= SHORTEST_REFRESH_MS).find_map(|guess_ms| {
        let ms = short().sum::<f64>() / short().map(|step| (step / guess_ms).round()).sum::<f64>();
        (share(short().map(|step| fits(step, ms))) >= 0.9).then_some(ms)
    })?;

    // A variable monitor shows even presents evenly too. A fixed one holds its rate while theirs moves, so
    // that frames slip a whole refresh or are dropped, and the odd steps keep to it as the usual ones do.
    let usual_ms = median(steps())?;
    let odd = || short().filter(|step| (step - usual_ms).abs() > refresh_ms / 4.0);
    let slips = odd().count() + frames.iter().filter(|it| it.fate == Fate::Dropped).count();
    let is_held = |frame: &Frame| {
        frame.sync == Some(SyncMode::Vsync)
            || frame.present_mode.is_some_and(PresentPath::is_composed)
    };
    let holds = share(odd().map(|step| !fits(step, refresh_ms))) <= 0.2;
    let may_tear = share(frames.iter().map(|it| it.sync == Some(SyncMode::Tearing))) > 0.5;
    (holds && (share(frames.iter().map(is_held)) > 0.5 || !may_tear && slips >= 3))
        .then_some(refresh_ms)
}
