//! Findings about animation time against display time.

use super::evidence::Evidence;
use super::{Advice, Finding, Kind};
use crate::analysis::measure::{mean, median, rank, share};

/// A mean error above this is seen as stutter, whatever its cause.
const VISIBLE_ERROR_MS: f64 = 1.0;

/// Each frame's step on the screen and its step in animation time. Our own estimates count here:
/// they cannot prove our delta right, but do show another to be wrong.
fn steps_ms<'a>(run: &'a Evidence) -> impl Iterator<Item = [f64; 2]> + Clone + 'a {
    run.frames.iter().filter_map(|frame| {
        let shown = frame.display_step.get()?;
        Some([shown, shown + frame.animation_error.get()?])
    })
}

/// Animation error in ordinary frames, and which of the two steps is to blame.
pub(super) fn against_display(run: &Evidence) -> Option<Finding> {
    let usual_ms = median(steps_ms(run).map(|[shown, _]| shown))?;
    wrong_speed(run, usual_ms).or_else(|| unsteady(run, usual_ms))
}

/// Only for our own runs. A capture's animation time is a guess from when frames began.
fn wrong_speed(run: &Evidence, usual_ms: f64) -> Option<Finding> {
    let total = |index: usize| mean(steps_ms(run).map(|steps| steps[index]));
    let speed = total(1)? / total(0).filter(|_| run.setup.is_some())?;
    // Time in stalls may be left out of the animation on purpose.
    let stalls =
        steps_ms(run).map(|[shown, _]| shown).filter(|&ms| ms > 250.0_f64.max(2.0 * usual_ms));
    ((speed - 1.0).abs() > 0.02 + (0.1 + stalls.sum::<f64>() / 1e3) / run.seconds).then(|| {
        let message = format!(
            "Animation runs at {:.0}% of real time: its step does not follow the frame rate.",
            speed * 100.0
        );
        Finding::new(Kind::WrongSpeed, message, Advice::StepByDelta).evidence("speed", speed)
    })
}

fn unsteady(run: &Evidence, usual_ms: f64) -> Option<Finding> {
    let error_ms = rank(steps_ms(run).map(|[shown, animated]| (animated - shown).abs()), 0.6)?;
    // Our own delta could be exact, so far less is worth telling of it than of a game's.
    let least_ms = if run.setup.is_some() { (0.006 * usual_ms).max(0.1) } else { VISIBLE_ERROR_MS };
    if error_ms <= least_ms {
        return None;
    }
    let roughness = |index: usize| {
        rank(
            steps_ms(run).zip(steps_ms(run).skip(1)).map(|(a, b)| (b[index] - a[index]).abs()),
            0.6,
        )
    };
    let work_ms = |share| rank(run.frames.iter().filter_map(|frame| frame.work_ms()), share);
    let finding = if roughness(1)? > 2.0 * roughness(0)? {
        let message = format!(
            "Frames reach the screen evenly, but the delta that animates them is typically {error_ms:.2} ms off their {usual_ms:.1} ms."
        );
        let is_raw = share(run.frames.iter().filter_map(|frame| {
            let delta_ms = frame.display_step.get()? + frame.animation_error.get()?;
            Some((delta_ms - frame.interval.get()?).abs() < 0.001)
        })) > 0.9;
        let advice = match run.setup.map(|setup| setup.swap_interval) {
            Some(0) => Advice::VsyncForEachRefresh,
            Some(_) if is_raw => Advice::DisplayTrueDelta,
            None if run.fps > run.seen_fps() * 1.05 => Advice::CapAtTheDisplayedRate,
            _ => Advice::SteadierClock,
        };
        Finding::new(Kind::NoisyDelta, message, advice)
    } else if run.is_software_paced()
        && work_ms(0.9)? - work_ms(0.1)? > error_ms
        && error_ms > (0.1 * usual_ms).max(VISIBLE_ERROR_MS)
    {
        let message = format!(
            "Frames start evenly, but uneven work puts them on the screen typically {error_ms:.1} ms off their step."
        );
        Finding::new(Kind::UnevenWork, message, Advice::WaitBeforeSwap)
    } else {
        return None;
    };
    Some(finding.evidence("typical_animation_error_ms", error_ms))
}

/// Visible error that no other finding accounts for.
pub(super) fn unexplained_error(run: &Evidence) -> Option<Finding> {
    let error_ms = run.figures.animation_error_ms.filter(|&ms| ms > VISIBLE_ERROR_MS)?;
    let message = format!(
        "Motion is uneven: frames are shown a mean {error_ms:.1} ms off the step that they were animated by. Nothing that was recorded tells why."
    );
    let finding = Finding::new(Kind::AnimationError, message, Advice::VsyncForEachRefresh);
    Some(finding.evidence("animation_error_ms", error_ms))
}
