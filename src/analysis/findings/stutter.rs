//! Findings about hitches: those that keep a period, those that something explains, and the rest.

use super::evidence::Evidence;
use super::{Advice, Finding, Kind};
use crate::analysis::LongFrame;
use crate::analysis::hitches::FREEZE_MS;
use crate::analysis::measure::{median, rank};

/// Hitches with less than this between them are felt as one.
const SAME_EVENT_S: f64 = 0.1;
/// Periods are tried from the gaps among this many events, which keeps the cost linear.
const CANDIDATE_EVENTS: usize = 24;
/// And they are checked against this many.
const JUDGED_EVENTS: usize = 2000;
/// Three events have two gaps, which agree by chance too often. Spikes of our own measured work
/// have no other cause, so three of those will do.
const FEWEST_REPEATS: f64 = 3.0;
const FEWEST_REPEATS_OF_WORK: f64 = 2.0;
/// A change of present mode is logged within this long of the hitch that it causes.
const NEAR_CHANGE_S: f64 = 0.25;
/// Any desktop misses one refresh, even at 50 Hz, about this often.
const ODD_MISS_MS: f64 = 21.0;
const ODD_MISS_EVERY_S: f64 = 20.0;

#[derive(Clone, Copy)]
struct Event {
    at_s: f64,
    length_ms: f64,
}

/// Our own frames' work has spikes that keep a period.
pub(super) fn recurring_work(run: &Evidence) -> Option<Finding> {
    run.setup?;
    let work_ms = || run.frames.iter().filter_map(|frame| frame.work_ms());
    let budget_ms = run.budget_ms().unwrap_or(run.usual_ms);
    let least_ms = (1.5 * rank(work_ms(), 0.9)?).max(0.95 * budget_ms).max(4.0);
    let spikes = run.frames.iter().filter_map(|frame| {
        Some(Event { at_s: frame.at_s, length_ms: frame.work_ms().filter(|&ms| ms > least_ms)? })
    });
    let (period_s, events) =
        period_among(run, &spikes.collect::<Vec<_>>(), FEWEST_REPEATS_OF_WORK)?;
    recurring(run, period_s, &events, "one frame's work takes", Advice::LookInTheProgram)
}

/// Where the cadence `slips`, steps of one refresh more are its doing.
pub(super) fn explain(run: &Evidence, slips: bool) -> Vec<Finding> {
    let slip_ms = run.refresh_hz.filter(|_| slips).map_or(0.0, |hz| 1.2e3 / hz);
    let mut rest: Vec<LongFrame> =
        run.hitches.iter().copied().filter(|it| it.lost_ms() > slip_ms).collect();
    let are_odd_misses = rest.iter().all(|hitch| hitch.lost_ms() <= ODD_MISS_MS)
        && rest.len() as f64 <= (run.seconds / ODD_MISS_EVERY_S).ceil();
    if are_odd_misses {
        return Vec::new();
    }
    let mut findings = Vec::from_iter(at_mode_changes(run, &mut rest));
    if let Some((period_s, events)) = period_among(run, &events(&rest), FEWEST_REPEATS) {
        findings.extend(recurring(run, period_s, &events, "one frame takes", Advice::LookAnywhere));
        let least_ms = events.iter().map(|it| it.length_ms).fold(f64::INFINITY, f64::min);
        rest.retain(|hitch| hitch.duration_ms < least_ms);
    }
    findings.extend(irregular(run, &rest));
    findings
}

/// Whether a finding of [`explain`]'s matters more than a slow or slipping rate.
pub(super) fn is_grave(finding: &Finding) -> bool {
    let exceeds = |name, limit| finding.evidence.get(name).is_some_and(|&value| value > limit);
    finding.kind == Kind::RecurringHitch
        || exceeds("worst_ms", FREEZE_MS)
        || exceeds("share_of_time_lost", 0.015)
}

fn events(hitches: &[LongFrame]) -> Vec<Event> {
    let together = hitches.chunk_by(|a, b| b.at_seconds - a.end_s() < SAME_EVENT_S);
    together
        .filter_map(|group| {
            Some(Event { at_s: group[0].at_seconds, length_ms: worst(group)?.duration_ms })
        })
        .collect()
}

fn worst(hitches: &[LongFrame]) -> Option<LongFrame> {
    hitches.iter().copied().rev().max_by(|a, b| a.duration_ms.total_cmp(&b.duration_ms))
}

fn recurring(
    run: &Evidence,
    period_s: f64,
    events: &[Event],
    what: &str,
    advice: Advice,
) -> Option<Finding> {
    let (length_ms, count) = (median(events.iter().map(|it| it.length_ms))?, events.len());
    let message = format!(
        "A hitch comes every {period_s:.2} s: {what} {length_ms:.0} ms, where a frame usually lasts {:.1}. It came {count} times.",
        run.usual_ms
    );
    let finding =
        Finding::new(Kind::RecurringHitch, message, advice).evidence("period_s", period_s);
    Some(finding.evidence("hitch_ms", length_ms).evidence("hitches", count as f64))
}

/// Small events from elsewhere can bury the pattern of large ones, so those are also tried alone.
fn period_among(run: &Evidence, all: &[Event], fewest_repeats: f64) -> Option<(f64, Vec<Event>)> {
    let large_ms = 0.7 * rank(all.iter().map(|it| it.length_ms), 0.8)?;
    [0.0, large_ms].into_iter().find_map(|least_ms| {
        let events: Vec<Event> =
            all.iter().copied().filter(|it| it.length_ms >= least_ms).collect();
        Some((period_of(run, &events, fewest_repeats)?, events))
    })
}

/// The shortest period that most events keep, and that has an event nearly every time.
fn period_of(run: &Evidence, events: &[Event], fewest_repeats: f64) -> Option<f64> {
    let from_s = run.figures.judged.from_seconds;
    let seconds = events.get(JUDGED_EVENTS).map_or(run.seconds, |event| event.at_s - from_s);
    let events = &events[..events.len().min(JUDGED_EVENTS)];
    let first = &events[..events.len().min(CANDIDATE_EVENTS)];
    let mut candidates: Vec<f64> = (1..=2)
        .flat_map(|apart| first.iter().zip(first.iter().skip(apart)).map(|(a, b)| b.at_s - a.at_s))
        .collect();
    candidates.sort_by(f64::total_cmp);
    let frame_s = run.usual_ms / 1e3;
    candidates.into_iter().filter(|&period_s| period_s > 6.0 * frame_s).find_map(|period_s| {
        // With any more room, events at random would keep it.
        let tolerance_s = (0.01 * period_s + 2.0 * frame_s).min(0.08 * period_s);
        let gaps = events.iter().filter_map(|event| {
            let next =
                events.partition_point(|next| next.at_s < event.at_s + period_s - tolerance_s);
            Some(events.get(next)?.at_s - event.at_s)
                .filter(|gap_s| *gap_s <= period_s + tolerance_s)
        });
        let (total_s, repeats) =
            gaps.fold((0.0, 0.0), |(total, count), gap| (total + gap, count + 1.0));
        // A dozen repeats are proof even if they stop half-way through the run.
        let all_along = (0.7 * (seconds / period_s - 2.0)).min(12.0);
        let needed = (0.7 * (events.len() - 1) as f64).max(all_along).max(fewest_repeats);
        (repeats >= needed).then(|| total_s / repeats)
    })
}

/// Takes out of `hitches` those that came as Windows switched how it shows the window.
fn at_mode_changes(run: &Evidence, hitches: &mut Vec<LongFrame>) -> Option<Finding> {
    let pairs = run.frames.windows(2);
    let changes_s: Vec<f64> = pairs
        .filter(|pair| pair[0].present_mode.zip(pair[1].present_mode).is_some_and(|(a, b)| a != b))
        .map(|pair| pair[1].at_s)
        .collect();
    let is_near = |hitch: &mut LongFrame| {
        let next = changes_s.partition_point(|&at_s| at_s < hitch.at_seconds - NEAR_CHANGE_S);
        changes_s.get(next).is_some_and(|&at_s| at_s <= hitch.end_s() + NEAR_CHANGE_S)
    };
    // Where either is frequent, the two meet by chance.
    let is_rare = |count: usize| count as f64 * 2.0 * NEAR_CHANGE_S < 0.2 * run.seconds.max(10.0);
    if !is_rare(changes_s.len()) || !is_rare(events(hitches).len()) {
        return None;
    }
    let near: Vec<LongFrame> = hitches.extract_if(.., is_near).collect();
    let (times, worst_ms) = (events(&near), worst(&near)?.duration_ms);
    let when: Vec<String> = times.iter().take(4).map(|it| format!("{:.1}", it.at_s)).collect();
    let message = format!(
        "Windows changed the present mode at {} s, and a frame stayed for up to {worst_ms:.0} ms.",
        when.join(" and ")
    );
    let finding = Finding::new(Kind::PresentModeChange, message, Advice::CloseOverlays);
    Some(finding.evidence("hitches", times.len() as f64).evidence("worst_ms", worst_ms))
}

/// Hitches that nothing explains.
fn irregular(run: &Evidence, hitches: &[LongFrame]) -> Option<Finding> {
    let (count, LongFrame { at_seconds, duration_ms, usual_ms, .. }) =
        (hitches.len(), worst(hitches)?);
    let freezes = hitches.iter().filter(|hitch| hitch.duration_ms > FREEZE_MS).count();
    let lost_share = hitches.iter().map(LongFrame::lost_ms).sum::<f64>() / (run.seconds * 1e3);
    let what = match (count, freezes) {
        (1, _) => "One frame stays".into(),
        (_, 0..=1) => format!(
            "{count} frames stay far longer than their neighbours, with no period. The worst stays"
        ),
        _ => format!(
            "The picture freezes for over {FREEZE_MS} ms {freezes} times, with no period. The worst frame stays"
        ),
    };
    let message = format!(
        "{what} for {duration_ms:.0} ms at {at_seconds:.1} s, among frames of {usual_ms:.1} ms. Nothing that was recorded tells why."
    );
    Some(
        Finding::new(Kind::Irregular, message, Advice::CaptureAgain)
            .evidence("long_frames", count as f64)
            .evidence("freezes", freezes as f64)
            .evidence("worst_ms", duration_ms)
            .evidence("share_of_time_lost", lost_share),
    )
}

/// Our own frames are often late, each by too little to be a hitch.
pub(super) fn lost_frames(run: &Evidence) -> Option<Finding> {
    let (lost, missed) =
        (run.figures.lost_frames?, run.figures.judged.missed_refreshes.unwrap_or(0));
    let count = lost.max(missed);
    (count >= 3 && count as f64 > 0.015 * run.frames.len() as f64).then(|| {
        let message = format!(
            "Frames are often late: {missed} refreshes were missed, and {lost} fewer frames came than were aimed for. Nothing that was recorded tells why."
        );
        Finding::new(Kind::Irregular, message, Advice::CaptureAgain)
            .evidence("missed_refreshes", missed as f64)
            .evidence("lost_frames", lost as f64)
    })
}
