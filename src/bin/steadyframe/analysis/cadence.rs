//! Findings about how frames meet the screen, when they come at the intended rate.

use steadyframe::{Mode, Pacing, Reason};

use super::evidence::Evidence;
use super::finding::{Finding, Kind};
use super::statistics::{Sorted, mean, share};
use super::stream::Shown;

/// Rates that are closer than this slip rarely enough to be seen as single jerks.
const NEAR: f64 = 0.035;
/// A slip that is rarer than this is not worth a word.
const RAREST_SLIP_S: f64 = 120.0;

/// A limiter whose rate does not divide the monitor's.
pub(super) fn against_refresh(run: &Evidence) -> Option<Finding> {
    let refresh_hz = run.refresh_hz.filter(|_| !run.vsync)?;
    let fps = match run.setup {
        Some(_) => run.paced_hz.filter(|_| run.is_software_paced())?,
        None => steady_rate(run)?,
    };
    let refreshes = (refresh_hz / fps).round().max(1.0);
    let slips_per_s = (refreshes * fps - refresh_hz).abs();
    let finding = if slips_per_s < NEAR * refresh_hz {
        let period_s = Some(1.0 / slips_per_s).filter(|&seconds| seconds < RAREST_SLIP_S)?;
        // Another program's rates are both estimates, which only slips that were seen can part.
        if run.setup.is_none() && period_s > run.seconds / 2.0 {
            return None;
        }
        let what = match (refreshes * fps > refresh_hz, refreshes > 1.0) {
            (true, false) => "dropped",
            (true, true) => "cut short",
            (false, _) => "repeated",
        };
        let message = format!(
            "A frame is {what} every {period_s:.1} s: the limiter runs at {fps:.2} Hz and the monitor at {refresh_hz:.2}."
        );
        let advice = match refreshes > 1.0 {
            true => run.advice(
                "Try --mode auto.",
                "Switch vsync on at a whole fraction of the refresh rate.",
            ),
            false => run.advice("Try --mode vsync.", "Switch vsync on and the frame limiter off."),
        };
        Finding::new(Kind::Beat, message).evidence("period_s", period_s).advice(advice)
    } else if run.setup.is_some_and(|setup| setup.mode != Mode::Limiter) {
        // Auto was asked for this rate and has no better way to give it; `steady` says so.
        return None;
    } else {
        let ratio = refresh_hz / fps;
        let effect = if ratio > 1.0 {
            format!("frames last {:.0} or {:.0} refreshes in turn", ratio.floor(), ratio.ceil())
        } else {
            format!("each refresh gets {:.1} frames", 1.0 / ratio)
        };
        let or_tears = if run.can_tear { " or tears" } else { "" };
        let message = format!(
            "{fps:.2} fps does not fit a {refresh_hz:.2} Hz monitor: {effect}, so motion judders{or_tears}, unless the monitor has variable refresh."
        );
        Finding::new(Kind::UnevenCadence, message).evidence("refreshes_per_frame", ratio).advice(run.advice(
            "Try --mode vsync, or --mode auto, which draws each frame for the refresh that shows it.",
            "Cap the frame rate at a whole fraction of the refresh rate, or switch variable refresh on.",
        ))
    };
    Some(finding.evidence("fps", fps).evidence("refresh_hz", refresh_hz))
}

/// Another program's frame rate, if it is even enough to come from a limiter.
fn steady_rate(run: &Evidence) -> Option<f64> {
    let usual_ms = run.frame_ms.at(0.5)?;
    let near = |ms: &f64| (ms - usual_ms).abs() < 0.15 * usual_ms;
    let frame_ms = || run.frames.iter().map(|frame| f64::from(frame.frame_ms));
    let even = share(frame_ms().map(|ms| near(&ms))) > 0.8;
    mean(frame_ms().filter(near)).filter(|_| even).map(|ms| 1e3 / ms)
}

/// Animation error in ordinary frames, and which of the two steps is to blame.
pub(super) fn animation(run: &Evidence) -> Option<Finding> {
    let pairs = || {
        run.shown().filter_map(|Shown { step_ms, error_ms, .. }| {
            Some([step_ms, step_ms + error_ms?].map(f64::from))
        })
    };
    let usual_ms = Sorted::new(pairs().map(|[shown, _]| shown)).at(0.5)?;
    let speed =
        mean(pairs().map(|[_, animated]| animated))? / mean(pairs().map(|[shown, _]| shown))?;
    // Time in stalls may be left out of the animation on purpose.
    let stalled_ms: f64 =
        pairs().map(|[shown, _]| shown).filter(|&ms| ms > 250.0_f64.max(2.0 * usual_ms)).sum();
    if (speed - 1.0).abs() > 0.02 + (0.1 + stalled_ms / 1e3) / run.seconds {
        let message = format!(
            "Animation runs at {:.0}% of real time: its step does not follow the frame rate.",
            speed * 100.0
        );
        let advice = run.advice(
            "Try --mode auto with --motion delta.",
            "Run the program at the frame rate that it was made for.",
        );
        return Some(
            Finding::new(Kind::WrongSpeed, message).evidence("speed", speed).advice(advice),
        );
    }

    let error_ms =
        Sorted::new(pairs().map(|[shown, animated]| (animated - shown).abs())).at(0.6)?;
    let roughness = |index: usize| {
        Sorted::new(pairs().zip(pairs().skip(1)).map(|(a, b)| (b[index] - a[index]).abs())).at(0.6)
    };
    let (display_ms, delta_ms) = (roughness(0)?, roughness(1)?);
    let finding = if error_ms > (0.006 * usual_ms).max(0.1) && delta_ms > 2.0 * display_ms {
        let message = format!(
            "Frames reach the screen evenly, but the delta that animates them is typically {error_ms:.2} ms off their {usual_ms:.1} ms."
        );
        let is_raw = share(run.frames.iter().filter_map(|frame| {
            let shown = frame.shown?;
            Some((shown.step_ms + shown.error_ms? - frame.frame_ms).abs() < 0.001)
        })) > 0.9;
        let ours = match is_raw {
            true => "It carries the CPU clock's scheduling noise. Try --motion delta.",
            false => {
                "This display asks for frames too unevenly to predict. Try --mode limiter, or a smaller --size."
            }
        };
        Finding::new(Kind::NoisyDelta, message).advice(run.advice(ours,
            "The program animates by a noisy clock. A frame limiter just under the refresh rate often steadies it.",
        ))
    } else if run.is_software_paced()
        && run.work_ms.at(0.9)? - run.work_ms.at(0.1)? > error_ms
        && error_ms > (0.1 * usual_ms).max(1.0)
    {
        let message = format!(
            "Frames start evenly, but uneven work puts them on the screen typically {error_ms:.1} ms off their step."
        );
        Finding::new(Kind::UnevenWork, message).advice("Try --wait before-swap, or --mode vsync.")
    } else {
        return None;
    };
    Some(finding.evidence("typical_animation_error_ms", error_ms))
}

pub(super) fn steady(run: &Evidence) -> Finding {
    let (fps, slow_ms) = (run.fps, run.frame_ms.at(0.99).unwrap_or(0.0));
    let mut message =
        format!("Frames come at {fps:.2} fps, and 99% of them take {slow_ms:.1} ms or less.");
    let (remark, advice) = match run
        .setup
        .map(|setup| (setup.pacing, setup.reason))
        .zip(run.refresh_hz)
    {
        Some(((_, Reason::RefreshAboveTarget | Reason::RefreshIsMultiple), hz)) => (
            format!(
                " The monitor runs at {hz:.2} Hz, and auto keeps to the target on it with vsync on, which is healthy."
            ),
            "For more frames, try --mode vsync.",
        ),
        Some(((Pacing::Vsync, Reason::RefreshBelowTarget), hz)) => (
            format!(" The monitor runs at only {hz:.2} Hz, and holds them under the target."),
            "Check its mode in the display settings.",
        ),
        Some(((_, Reason::RefreshBelowTarget), hz)) => (
            format!(" The monitor runs at only {hz:.2} Hz, so it cannot show them all."),
            "For one frame in each refresh, try --mode vsync.",
        ),
        Some(((Pacing::Limiter | Pacing::Uncapped, _), _)) if run.can_tear => {
            (" Vsync is off, so they may tear.".into(), "For whole frames, try --mode vsync.")
        }
        Some(((Pacing::Limiter | Pacing::Uncapped, _), _)) => (
            " The compositor shows them whole, but they do not keep step with its refreshes."
                .into(),
            "For one frame in each refresh, try --mode vsync.",
        ),
        _ if run.shown().next().is_none() => (
            " When they reached the screen is not recorded, so judder there cannot be ruled out."
                .into(),
            "Nothing to change.",
        ),
        _ => (String::new(), "Nothing to change."),
    };
    message.push_str(&remark);
    Finding::new(Kind::Steady, message)
        .evidence("fps", fps)
        .evidence("p99_frame_ms", slow_ms)
        .advice(advice)
}
