//! Findings about single frames that take far longer than the rest.

use super::evidence::Evidence;
use super::finding::{Finding, Kind};
use super::statistics::Sorted;

/// Periods are tried from the gaps among this many spikes, which keeps the cost linear.
const CANDIDATE_SPIKES: usize = 24;
/// And they are checked against this many.
const JUDGED_SPIKES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The frame's own work was long.
    Work,
    Unknown,
}

#[derive(Clone, Copy)]
struct Spike {
    at_s: f64,
    length_ms: f64,
}

/// The frame time that nine in ten frames stay within, which allows for an uneven cadence.
fn ordinary_ms(run: &Evidence) -> f64 {
    run.frame_ms.at(0.9).unwrap_or(0.0)
}

fn spikes(run: &Evidence, cause: Cause) -> Vec<Spike> {
    let least_ms = match cause {
        Cause::Work => {
            let budget_ms = run.budget_ms().unwrap_or(ordinary_ms(run));
            (1.5 * run.work_ms.at(0.9).unwrap_or(0.0)).max(0.95 * budget_ms).max(4.0)
        }
        Cause::Unknown => (1.4 * ordinary_ms(run)).max(ordinary_ms(run) + 4.0),
    };
    let mut at_s = 0.0;
    let spikes = run.frames.iter().filter_map(|frame| {
        let start_s = at_s;
        at_s += f64::from(frame.frame_ms) / 1e3;
        let length_ms =
            f64::from(if cause == Cause::Work { frame.work_ms? } else { frame.frame_ms });
        (length_ms > least_ms).then_some(Spike { at_s: start_s, length_ms })
    });
    spikes.collect()
}

pub(super) fn recurring(run: &Evidence, cause: Cause) -> Option<Finding> {
    let all = spikes(run, cause);
    let lengths_ms = Sorted::new(all.iter().map(|spike| spike.length_ms));
    // Small spikes from elsewhere can bury the pattern of large ones, so they are peeled away.
    let (period_s, spikes) = [0.0, 0.5, 0.75].into_iter().find_map(|share| {
        let least_ms = if share > 0.0 { 0.8 * lengths_ms.at(share)? } else { 0.0 };
        let large: Vec<Spike> =
            all.iter().copied().filter(|spike| spike.length_ms >= least_ms).collect();
        Some((period_of(run, &large)?, large))
    })?;
    let length_ms = Sorted::new(spikes.iter().map(|spike| spike.length_ms)).at(0.5)?;
    let (count, usual_ms) = (spikes.len(), run.frame_ms.at(0.5)?);
    let what = if cause == Cause::Work { "one frame's work takes" } else { "one frame takes" };
    let message = format!(
        "A hitch comes every {period_s:.2} s: {what} {length_ms:.0} ms, where a frame usually lasts {usual_ms:.1}. It came {count} times."
    );
    let advice = match cause {
        Cause::Work => run.advice(
            "If --hitch is on, this is it. Otherwise look for something that runs at that period.",
            "Look for something that runs at that period: autosave, garbage collection, asset streaming or an overlay.",
        ),
        Cause::Unknown => "Look for something that runs at that period, in the program or beside it: a monitoring tool, an overlay or a background task.",
    };
    let finding = Finding::new(Kind::RecurringHitch, message).evidence("period_s", period_s);
    Some(finding.evidence("hitch_ms", length_ms).evidence("hitches", count as f64).advice(advice))
}

/// The shortest period that most spikes keep, and that has a spike nearly every time.
fn period_of(run: &Evidence, spikes: &[Spike]) -> Option<f64> {
    let seconds = spikes.get(JUDGED_SPIKES).map_or(run.seconds, |spike| spike.at_s);
    let spikes = &spikes[..spikes.len().min(JUDGED_SPIKES)];
    let first = &spikes[..spikes.len().min(CANDIDATE_SPIKES)];
    let mut candidates: Vec<f64> = (1..=2)
        .flat_map(|apart| first.iter().zip(first.iter().skip(apart)).map(|(a, b)| b.at_s - a.at_s))
        .collect();
    candidates.sort_by(f64::total_cmp);
    let frame_s = ordinary_ms(run) / 1e3;
    candidates.into_iter().filter(|&period_s| period_s > 6.0 * frame_s).find_map(|period_s| {
        let tolerance_s = 0.02 * period_s + 2.0 * frame_s;
        let gaps = spikes.iter().filter_map(|spike| {
            let next =
                spikes.partition_point(|next| next.at_s < spike.at_s + period_s - tolerance_s);
            Some(spikes.get(next)?.at_s - spike.at_s)
                .filter(|gap_s| *gap_s <= period_s + tolerance_s)
        });
        let (total_s, repeats) =
            gaps.fold((0.0, 0.0), |(total, count), gap| (total + gap, count + 1.0));
        let needed =
            (0.6 * (spikes.len() - 1) as f64).max(0.7 * (seconds / period_s - 2.0)).max(2.0);
        (repeats >= needed).then(|| total_s / repeats)
    })
}

/// Long frames with no period, when they cost more than the odd one on any desktop does.
pub(super) fn irregular(run: &Evidence) -> Option<Finding> {
    let usual_ms = run.frame_ms.at(0.5)?;
    // A paced frame can last its share of time rounded up to whole refreshes, and no longer.
    let allowed_ms = match (run.budget_ms(), run.refresh_hz.filter(|_| !run.is_software_paced())) {
        (Some(budget_ms), Some(hz)) => {
            ((budget_ms * hz / 1e3 - 0.02).ceil().max(1.0) + 0.6) * 1e3 / hz
        }
        (Some(budget_ms), None) => 1.4 * budget_ms,
        (None, _) => 2.2 * usual_ms,
    };
    let long = || {
        run.frames
            .iter()
            .map(|frame| f64::from(frame.frame_ms))
            .filter(|&ms| ms > allowed_ms.max(usual_ms + 4.0))
    };
    let (count, worst_ms) = (long().count(), long().reduce(f64::max)?);
    let lost_share = long().map(|ms| ms - usual_ms).sum::<f64>() / (run.seconds * 1e3);
    (lost_share > 0.015 && count >= 3 || worst_ms > usual_ms + 100.0).then(|| {
        let message = format!(
            "{count} of {} frames take far longer than the usual {usual_ms:.1} ms, up to {worst_ms:.0} ms, with no period. They cost {:.1}% of the time.",
            run.frames.len(),
            lost_share * 100.0
        );
        Finding::new(Kind::Irregular, message)
            .evidence("long_frames", count as f64)
            .evidence("worst_ms", worst_ms)
            .evidence("share_of_time_lost", lost_share)
            .advice(run.advice(
                "Close other busy programs, and check power saving.",
                "Shader compilation, asset loading and other busy programs do this; so does a program that draws only when something changes. Capture the same scene again to see whether they recur.",
            ))
    })
}
