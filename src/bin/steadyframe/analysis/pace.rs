//! Findings about the frame rate: what sets it, and why it is not the one asked for.

use steadyframe::{Pacing, Reason};

use super::evidence::Evidence;
use super::finding::{Finding, Kind};
use super::statistics::{Sorted, mean, share};
use crate::wording::DRIVER_OVERRIDES;

pub(super) fn vsync_ignored(run: &Evidence) -> Option<Finding> {
    let fps = run.fps;
    let finding = match run.setup {
        Some(setup) if matches!(setup.reason, Reason::VsyncIgnored | Reason::VsyncUnavailable) => {
            let message = format!(
                "Vsync was asked for and did not hold frames back, so the limiter paced them, at {fps:.2} fps."
            );
            let advice = format!(
                "Virtual and remote displays have no vsync; on a real one, check {DRIVER_OVERRIDES}."
            );
            Finding::new(Kind::VsyncIgnored, message).advice(advice)
        }
        Some(_) => return None,
        None => {
            let paced_hz = run.paced_hz.filter(|&hz| fps > hz * 1.05)?;
            let message = format!(
                "Vsync is on, which allows {paced_hz:.2} fps, yet frames come at {fps:.2}. The rest are never shown."
            );
            Finding::new(Kind::VsyncIgnored, message).evidence("expected_fps", paced_hz).advice(
                "Let the application decide on vsync in the graphics driver's control panel.",
            )
        }
    };
    Some(finding.evidence("fps", fps))
}

pub(super) fn vsync_forced(run: &Evidence) -> Option<Finding> {
    let (setup, refresh_hz) = run.setup.zip(run.refresh_hz)?;
    let refresh_ms = 1e3 / refresh_hz;
    let swap_ms = mean(run.frames.iter().filter_map(|frame| Some(frame.swap_ms?.into())))?;
    // Under a limiter that is slower than the monitor, the rate holds and only the swaps tell.
    let lands_on_refreshes = || {
        let budget_ms = run.budget_ms().unwrap_or(0.0);
        share(run.shown().map(|shown| {
            let step_ms = f64::from(shown.step_ms);
            let off_ms = (step_ms - (step_ms / refresh_ms).round() * refresh_ms).abs();
            off_ms < refresh_ms / 4.0 && 2.0 * off_ms < (step_ms - budget_ms).abs()
        })) > 0.8
    };
    let forced = setup.reason == Reason::VsyncForced
        || run.is_software_paced()
            && run.paced_hz.is_some_and(|hz| run.fps > 0.95 * hz)
            && swap_ms > refresh_ms / 4.0
            && lands_on_refreshes();
    forced.then(|| {
        let message = format!(
            "Vsync is off, yet each swap waits {swap_ms:.1} ms for the {refresh_hz:.2} Hz refresh, and frames come at {:.2} fps.",
            run.fps
        );
        Finding::new(Kind::VsyncForced, message)
            .evidence("fps", run.fps)
            .evidence("refresh_hz", refresh_hz)
            .evidence("swap_ms", swap_ms)
            .advice(format!("Check {DRIVER_OVERRIDES}."))
    })
}

pub(super) fn over_budget(run: &Evidence) -> Option<Finding> {
    let (paced_hz, budget_ms) = run.paced_hz.zip(run.budget_ms())?;
    // With vsync off, time in the swap is the driver working and not waiting.
    let swap_is_work = run.is_software_paced();
    let work_ms = || {
        run.frames.iter().filter_map(move |frame| {
            let swap_ms = frame.swap_ms.filter(|_| swap_is_work).unwrap_or(0.0);
            Some(f64::from(frame.work_ms?.max(swap_ms)))
        })
    };
    let over = share(work_ms().map(|ms| ms > 0.95 * budget_ms));
    let typical_ms = Sorted::new(work_ms()).at(0.5)?;
    let shortfall = 1.0 - run.fps / paced_hz;
    let mostly_slow = run.frame_ms.at(0.6)? > 1.1 * budget_ms && typical_ms > budget_ms / 2.0;
    let is_over = match run.setup {
        Some(_) => {
            over >= 0.08 && (shortfall > 0.02 || swap_is_work) || shortfall > 0.05 && mostly_slow
        }
        // Another program's busy time includes its own limiter and idling, so ask for more.
        None => mostly_slow && typical_ms > 0.95 * budget_ms,
    };
    is_over.then(|| {
        let message = if over >= 0.08 {
            format!(
                "Work does not fit: {:.0}% of frames need more than their {budget_ms:.1} ms, the median being {typical_ms:.1} ms.",
                over * 100.0
            )
        } else {
            format!("Work of {typical_ms:.1} ms leaves too little of each {budget_ms:.1} ms to reach the screen in time.")
        };
        Finding::new(Kind::OverBudget, format!("{message} That gives {:.1} fps in place of {paced_hz:.2}.", run.fps))
            .evidence("budget_ms", budget_ms)
            .evidence("median_work_ms", typical_ms)
            .evidence("share_over_budget", over)
            .evidence("fps", run.fps)
            .advice(run.advice(
                "Lower --load or --size, or aim lower with --hz or --swap-interval 2.",
                "Lower the graphics settings or the resolution, or cap the frame rate at one that the machine can hold.",
            ))
    })
}

pub(super) fn off_target(run: &Evidence) -> Option<Finding> {
    let target_hz =
        run.paced_hz.filter(|_| run.setup.is_some_and(|setup| setup.pacing == Pacing::Limiter))?;
    // Stalls slow the mean as well. A limiter that is itself slow is slow in most parts of the run.
    let parts = run.frames.chunks(run.frames.len().div_ceil(8));
    let part_fps =
        parts.filter_map(|part| Some(1e3 / mean(part.iter().map(|frame| frame.frame_ms.into()))?));
    let slow = run.is_software_paced() && Sorted::new(part_fps).at(0.75)? < target_hz * 0.99;
    let slack_hz = 1.5 / run.seconds;
    (run.fps > target_hz * 1.005 + slack_hz || slow && run.fps < target_hz - slack_hz).then(|| {
        let percent = (run.fps / target_hz - 1.0) * 100.0;
        let message = format!("The limiter aims for {target_hz:.2} fps and gets {:.2}, {percent:+.1}%.", run.fps);
        Finding::new(Kind::OffTarget, message).evidence("target_hz", target_hz).evidence("fps", run.fps).advice(
            "Sleeps that are rounded, or that start from the previous frame, do this. Try --limiter precise.",
        )
    })
}

pub(super) fn coarse_timer(run: &Evidence) -> Option<Finding> {
    let budget_ms = run.budget_ms().filter(|_| run.is_software_paced())?;
    let errors_ms =
        Sorted::new(run.frames.iter().map(|frame| (f64::from(frame.frame_ms) - budget_ms).abs()));
    // Time in the swap moves the next start when the limiter waits before the swap.
    let swaps_ms = Sorted::new(run.frames.iter().filter_map(|frame| Some(frame.swap_ms?.into())));
    let swap_spread_ms = swaps_ms.at(0.9)? - swaps_ms.at(0.1)?;
    let error_ms = errors_ms.at(0.7).filter(|&ms| ms > 0.3 + swap_spread_ms)?;
    let message = format!(
        "The limiter keeps its mean rate but wakes unevenly: 30% of frames are {error_ms:.1} ms or more off their {budget_ms:.1} ms."
    );
    Some(Finding::new(Kind::CoarseTimer, message).evidence("interval_error_ms", error_ms).evidence("budget_ms", budget_ms).advice(
        "The system's timer is coarse, or the machine is busy. Try --mode vsync, or switch off power saving.",
    ))
}
