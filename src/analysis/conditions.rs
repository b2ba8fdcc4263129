//! What is known of a run beside its late frames, and the order in which all of it is told.

use std::collections::HashSet;
use std::ops::Range;

use super::episodes::Grade;
use super::excerpt::{Basis, Excerpt, intervals_ms, seconds_of};
use super::finding::{Evidence, Finding, Kind};
use super::lateness::Late;
use super::limits::BUSY;
use super::statistics::{fps, median, share};
use super::stream::{Frame, Setup, SyncMode};
use super::stretches::Stretch;
use super::{animation, causes, stretches};
use crate::{Pacing, Reason};

/// Dropped, generated or unsynced frames are worth a word from this share on.
const MANY: f64 = 0.05;
/// A monitor this far under 60 Hz is in a mode for films, or on too slow a cable.
const SLOWEST_HZ: f64 = 48.0;
/// Rates that differ by less are one. A report may be in whole hertz, or a compositor keep a timer.
pub(super) const SAME_RATE: f64 = 0.03;
/// A belief that the pacer gave up within this long was no fact.
const BRIEF_S: f64 = 0.5;
/// A limiter misses its target outside these shares of it. Late wake-ups slow even a good one a little.
const ON_TARGET: (f64, f64) = (0.99, 1.005);

/// A fault in the setup is what to mend first. Causes follow, by the time lost to them.
pub(super) fn findings(
    run: &Excerpt,
    grade: Grade,
    late: &mut [Late],
    all: &[Stretch],
) -> Vec<Finding> {
    let whole = || Evidence::of(run, 0..run.frames.len(), &[]);
    let of_spell = |(setup, rows)| Some((setup_fault(run, setup, &rows)?, rows));
    let mut faults: Vec<(Kind, Range<usize>)> = run.spells().filter_map(of_spell).collect();
    faults.sort_by_key(|(kind, _)| *kind as u8);
    let mut findings = Vec::from_iter(faults.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        let rows = alike[0].1.start..alike[alike.len() - 1].1.end;
        Finding::new(alike[0].0, Evidence::of(run, rows, &[]), run)
    }));

    let mut causes = Vec::from_iter(stretches::slowdown(run, all));
    if grade != Grade::Smooth {
        causes.extend(causes::explain(run, late));
    }
    // A capture tool's own notice is no fault of the game's, so it counts for a quarter.
    let weight_ms =
        |it: &Finding| it.evidence.lost_ms / if it.evidence.is_notice(it.kind) { 4.0 } else { 1.0 };
    causes.sort_by(|a, b| weight_ms(b).total_cmp(&weight_ms(a)));
    let motion = animation::fault(run, whole())
        .filter(|it| it.evidence.speed.is_some() || causes.is_empty());
    findings.extend(causes.into_iter().chain(motion).chain(tearing(run)));

    let Evidence { fps, dropped_frames, has_vsync, .. } = whole();
    let generated = share(run.frames.iter().map(|it| it.is_generated));
    if has_vsync
        && generated == 0.0
        && run.refresh_ms.is_some_and(|ms| fps * ms > (1.0 + SAME_RATE) * 1e3)
    {
        findings.insert(0, Finding::new(Kind::VsyncIgnored, whole(), run));
    }
    if all.len() > 1
        && stretches::targets(run).is_empty()
        && findings.iter().all(|it| it.kind != Kind::SlowStretch)
    {
        let mut stretches = all.to_vec();
        stretches.sort_by(|a, b| b.fps.total_cmp(&a.fps));
        findings.push(Finding::new(Kind::ChangingRate, Evidence { stretches, ..whole() }, run));
    }
    if !findings.iter().any(|it| it.kind.is_fault()) {
        let evidence = Evidence::of(run, 0..run.frames.len(), late);
        findings.insert(0, Finding::new(Kind::Steady, evidence, run));
    }
    if generated >= MANY || !run.bunched.is_empty() {
        findings.push(Finding::new(Kind::FrameGeneration, whole(), run));
    }
    if run.basis == Basis::Display && dropped_frames as f64 >= MANY * run.frames.len() as f64 {
        findings.push(Finding::new(Kind::DroppedFrames, whole(), run));
    }
    let mut given = HashSet::new();
    for finding in findings.iter_mut().filter(|it| !given.insert(it.advice.clone())) {
        finding.advice.clear();
    }
    findings
}

/// What our own pacer knew to be wrong, or a limiter that does not keep its rate.
fn setup_fault(run: &Excerpt, setup: &Setup, rows: &Range<usize>) -> Option<Kind> {
    let (frames, refresh_hz) = (&run.frames[rows.clone()], setup.refresh_hz.unwrap_or(f64::NAN));
    let is_misreported =
        setup.reported_hz.is_some_and(|hz| (refresh_hz / hz - 1.0).abs() > SAME_RATE);
    match (setup.pacing, setup.reason) {
        _ if seconds_of(frames) < BRIEF_S && rows.end < run.frames.len() => None,
        (_, Reason::VsyncIgnored | Reason::VsyncUnavailable) => Some(Kind::VsyncIgnored),
        (_, Reason::VsyncForced) => Some(Kind::VsyncForced),
        // For a moment, a run of late frames can pass for another rate.
        _ if seconds_of(frames) < (run.seconds / 4.0).min(5.0) => None,
        (Pacing::Vsync, Reason::RefreshBelowTarget) => Some(Kind::SlowMonitor),
        (Pacing::Vsync, _) if run.judges_monitor && is_misreported => {
            Some(Kind::RefreshMisreported)
        }
        (Pacing::Vsync, _) if run.judges_monitor && refresh_hz < SLOWEST_HZ => {
            Some(Kind::SlowMonitor)
        }
        (Pacing::Limiter, _) if !setup.is_synced() => {
            // Stalls move only the mean, and a coarse timer only the median. Slow frames never wait.
            let rates = [fps(intervals_ms(frames))?, 1e3 / median(intervals_ms(frames))?];
            let busy_ms =
                median(frames.iter().filter_map(|it| Some(it.work_ms()? + it.swap.get()?)));
            let (hz, waits) = (setup.paced_hz?, busy_ms? < BUSY * setup.step_ms()?);
            let is_slow = waits && rates.iter().all(|&it| it < ON_TARGET.0 * hz);
            (is_slow || rates.iter().all(|&it| it > ON_TARGET.1 * hz)).then_some(Kind::OffTarget)
        }
        _ => None,
    }
}

/// Variable refresh keeps frames whole only while they are no faster than the monitor.
fn tearing(run: &Excerpt) -> Option<Finding> {
    let is_own = run.stream.is_own_log();
    let is_free = |it: &Frame| it.may_tear() || is_own && it.sync == Some(SyncMode::Off);
    let may_tear = |it: &Frame| it.is_torn.unwrap_or(run.stream.can_tear && is_free(it));
    let rows = run.frames.iter().position(may_tear)?..run.frames.iter().rposition(may_tear)? + 1;
    let it = Evidence { has_vsync: false, ..Evidence::of(run, rows, &[]) };
    let kind =
        if it.torn_frames > 0 || it.outruns_monitor() { Kind::Tearing } else { Kind::MayTear };
    let matters = it.torn_frames > 0 || share(run.frames.iter().map(may_tear)) > MANY;
    matters.then(|| Finding::new(kind, it, run))
}
