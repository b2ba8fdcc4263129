//! Findings about the frame rate: what sets it, and why it is not the one asked for.

use super::evidence::Evidence;
use super::{Advice, Finding, Kind};
use crate::analysis::measure::{fps, mean, median, rank, share};
use crate::analysis::{Bound, Stretch};
use crate::{Pacing, Reason};

/// Film is the slowest rate that passes for motion.
const SLOWEST_FPS: f64 = 23.5;
/// A stretch at under this share of the usual rate is felt as a slowdown.
const SLOWDOWN: f64 = 0.7;

pub(super) fn vsync_ignored(run: &Evidence) -> Option<Finding> {
    let fps = run.fps;
    let finding = match run.setup {
        Some(setup) if matches!(setup.reason, Reason::VsyncIgnored | Reason::VsyncUnavailable) => {
            let message = format!(
                "Vsync was asked for and did not hold frames back, so the limiter paced them, at {fps:.2} fps."
            );
            Finding::new(Kind::VsyncIgnored, message, Advice::CheckForMissingVsync)
        }
        Some(_) => return None,
        None => {
            let paced_hz =
                run.paced_hz.filter(|&hz| fps > hz * 1.05 && run.figures.generated_frames == 0)?;
            let message = format!(
                "Vsync is on, which allows {paced_hz:.2} fps, yet frames come at {fps:.2}. The rest are never shown."
            );
            Finding::new(Kind::VsyncIgnored, message, Advice::CheckDriverOverrides)
                .evidence("expected_fps", paced_hz)
        }
    };
    Some(finding.evidence("fps", fps))
}

pub(super) fn vsync_forced(run: &Evidence) -> Option<Finding> {
    let (setup, refresh_hz) = run.setup.zip(run.refresh_hz)?;
    let refresh_ms = 1e3 / refresh_hz;
    let swap_ms = mean(run.frames.iter().filter_map(|frame| frame.swap.get()))?;
    // Under a limiter that is slower than the monitor, the rate holds and only the swaps tell.
    let lands_on_refreshes = || {
        let budget_ms = run.budget_ms().unwrap_or(0.0);
        share(run.frames.iter().filter_map(|frame| frame.display_step.get()).map(|step_ms| {
            let off_ms = (step_ms - (step_ms / refresh_ms).round() * refresh_ms).abs();
            off_ms < refresh_ms / 4.0 && 2.0 * off_ms < (step_ms - budget_ms).abs()
        })) > 0.8
    };
    let forced = setup.reason == Reason::VsyncForced
        || run.is_software_paced()
            && run.shortfall().is_some_and(|share| share < 0.05)
            && swap_ms > refresh_ms / 4.0
            && lands_on_refreshes();
    forced.then(|| {
        let message = format!(
            "Vsync is off, yet each swap waits {swap_ms:.1} ms for the {refresh_hz:.2} Hz refresh, and frames come at {:.2} fps.",
            run.fps
        );
        Finding::new(Kind::VsyncForced, message, Advice::CheckDriverOverrides)
            .evidence("fps", run.fps)
            .evidence("refresh_hz", refresh_hz)
            .evidence("swap_ms", swap_ms)
    })
}

/// Auto keeps vsync on a monitor that is slower than the system says.
pub(super) fn slow_monitor(run: &Evidence) -> Option<Finding> {
    let setup = run
        .setup
        .filter(|it| (it.pacing, it.reason) == (Pacing::Vsync, Reason::RefreshBelowTarget))?;
    let (refresh_hz, target_hz) = (run.refresh_hz?, setup.target_hz);
    let message = format!(
        "The monitor runs at only {refresh_hz:.2} Hz, and holds frames under the target of {target_hz:.2} fps."
    );
    let finding = Finding::new(Kind::SlowMonitor, message, Advice::CheckMonitorMode);
    Some(finding.evidence("refresh_hz", refresh_hz).evidence("target_hz", target_hz))
}

pub(super) fn over_budget(run: &Evidence) -> Option<Finding> {
    let (paced_hz, budget_ms, shortfall) = (run.paced_hz?, run.budget_ms()?, run.shortfall()?);
    // With vsync off, time in the swap is the driver working and not waiting.
    let swap_is_work = run.is_software_paced();
    let work_ms = || {
        run.frames.iter().filter_map(move |frame| {
            // A capture's CPU time includes waiting for the GPU, and any idling.
            let (cpu_ms, gpu_ms) = (frame.cpu.get().unwrap_or(0.0), frame.gpu.get());
            let swap_ms = frame.swap.get().filter(|_| swap_is_work).unwrap_or(0.0);
            if run.setup.is_none() {
                gpu_ms
            } else {
                Some((cpu_ms + gpu_ms.unwrap_or(0.0)).max(swap_ms))
            }
        })
    };
    let (over, typical_ms) = (share(work_ms().map(|ms| ms > 0.95 * budget_ms)), median(work_ms())?);
    let is_mostly_slow = || {
        typical_ms > budget_ms / 2.0
            && rank(run.excerpt.intervals_ms(), 0.6) > Some(1.1 * budget_ms)
    };
    // The limiter makes up for a late frame, so its mean rate can hold while frames are late.
    let are_made_up = || swap_is_work && share(work_ms().map(|ms| ms > 1.1 * budget_ms)) >= 0.08;
    let is_over = over >= 0.08 && shortfall > 0.02
        || run.setup.is_some() && (shortfall > 0.05 && is_mostly_slow() || are_made_up());
    is_over.then(|| {
        let cause = if over >= 0.08 {
            format!(
                "Work does not fit: {:.0}% of frames need more than their {budget_ms:.1} ms, the median being {typical_ms:.1} ms.",
                over * 100.0
            )
        } else {
            format!("Work of {typical_ms:.1} ms leaves too little of each {budget_ms:.1} ms to reach the screen in time.")
        };
        let effect = match shortfall > 0.005 {
            true => format!("That gives {:.2} fps in place of {paced_hz:.2}.", run.fps),
            false => "Quicker frames keep up the mean rate, but not an even one.".into(),
        };
        Finding::new(Kind::OverBudget, format!("{cause} {effect}"), Advice::LessWork)
            .evidence("budget_ms", budget_ms)
            .evidence("median_work_ms", typical_ms)
            .evidence("share_over_budget", over)
            .evidence("fps", run.fps)
    })
}

pub(super) fn off_target(run: &Evidence) -> Option<Finding> {
    let target_hz =
        run.paced_hz.filter(|_| run.setup.is_some_and(|setup| setup.pacing == Pacing::Limiter))?;
    // Stalls slow the mean as well. A limiter that is itself slow is slow in most parts of the run.
    let parts = run.frames.chunks(run.frames.len().div_ceil(8));
    let part_fps =
        parts.filter_map(|part| fps(part.iter().filter_map(|frame| frame.interval.get())));
    let (slowest, fastest) = (rank(part_fps.clone(), 0.25)?, rank(part_fps, 0.75)?);
    let slack_hz = 1.5 / run.seconds;
    let is_slow =
        run.is_software_paced() && fastest < target_hz * 0.99 && run.fps < target_hz - slack_hz;
    let is_fast = slowest > target_hz * 1.003 && run.fps > target_hz * 1.005 + slack_hz;
    (is_slow || is_fast).then(|| {
        let percent = (run.fps / target_hz - 1.0) * 100.0;
        let message = format!(
            "The limiter aims for {target_hz:.2} fps and gets {:.2}, {percent:+.1}%.",
            run.fps
        );
        Finding::new(Kind::OffTarget, message, Advice::PreciseLimiter)
            .evidence("target_hz", target_hz)
            .evidence("fps", run.fps)
    })
}

pub(super) fn coarse_timer(run: &Evidence) -> Option<Finding> {
    let budget_ms = run.budget_ms().filter(|_| run.is_software_paced())?;
    // Time in the swap moves the next start when the limiter waits before the swap.
    let swaps_ms = || run.frames.iter().filter_map(|frame| frame.swap.get());
    let swap_spread_ms = rank(swaps_ms(), 0.9)? - rank(swaps_ms(), 0.1)?;
    let errors_ms = run.excerpt.intervals_ms().map(|ms| (ms - budget_ms).abs());
    let error_ms = rank(errors_ms, 0.7).filter(|&ms| ms > 0.3 + swap_spread_ms)?;
    let message = format!(
        "The limiter keeps its mean rate but wakes unevenly: 30% of frames are {error_ms:.1} ms or more off their {budget_ms:.1} ms."
    );
    let finding = Finding::new(Kind::CoarseTimer, message, Advice::AvoidTheTimer);
    Some(finding.evidence("interval_error_ms", error_ms).evidence("budget_ms", budget_ms))
}

/// Too slow to pass for motion, unless that is the rate that our own run was asked for.
pub(super) fn low_rate(run: &Evidence) -> Option<Finding> {
    let is_asked_for = run.setup.is_some() && run.shortfall().is_some_and(|share| share < 0.1);
    let fps =
        usual_stretch(run).map(|it| it.fps).filter(|&fps| fps < SLOWEST_FPS && !is_asked_for)?;
    let limit = match run.figures.bound {
        Some(Bound::Cpu) => " The CPU is the limit.",
        Some(Bound::Gpu) => " The GPU is the limit.",
        None => "",
    };
    let message = format!("At {fps:.1} fps the eye sees single pictures, and not motion.{limit}");
    Some(Finding::new(Kind::LowRate, message, Advice::LessWork).evidence("fps", fps))
}

pub(super) fn slow_stretch(run: &Evidence) -> Option<Finding> {
    let usual_fps = usual_stretch(run)?.fps;
    let slow = || run.stretches.iter().filter(|it| it.fps < usual_fps * SLOWDOWN);
    let lost_frames = |it: &Stretch| (usual_fps - it.fps) * it.seconds();
    let worst = slow().max_by(|a, b| lost_frames(a).total_cmp(&lost_frames(b)))?;
    let Stretch { from_seconds, to_seconds, fps } = *worst;
    let others = match slow().count() - 1 {
        0 => String::new(),
        1 => " There is one more such stretch.".into(),
        count => format!(" There are {count} more such stretches."),
    };
    let message = format!(
        "From {from_seconds:.1} to {to_seconds:.1} s it runs at {fps:.0} fps, where it usually has {usual_fps:.0}.{others}"
    );
    Some(
        Finding::new(Kind::SlowStretch, message, Advice::LookAtTheStretch)
            .evidence("from_seconds", from_seconds)
            .evidence("to_seconds", to_seconds)
            .evidence("fps", fps)
            .evidence("usual_fps", usual_fps),
    )
}

/// The stretch whose rate half of the time is no faster than.
fn usual_stretch(run: &Evidence) -> Option<Stretch> {
    let mut by_rate = run.stretches.to_vec();
    by_rate.sort_by(|a, b| a.fps.total_cmp(&b.fps));
    let mut left_s = by_rate.iter().map(Stretch::seconds).sum::<f64>() / 2.0;
    by_rate.into_iter().find(|stretch| {
        left_s -= stretch.seconds();
        left_s <= 0.0
    })
}
