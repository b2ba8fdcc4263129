//! Finds the period of hitches that recur.

use super::lateness::{Late, QUEUE};
use super::statistics::{mean, median, rank};

/// The share of the gaps that have to keep the period, and of its beats that need a hitch.
const MOST: f64 = 0.7;
/// This many repeats are proof even if they stop half-way through the run.
const PLENTY: f64 = 12.0;

/// The period in seconds, and the least time that one of its hitches loses. Small hitches from
/// elsewhere can bury the pattern of large ones, so those are also tried alone.
pub(super) fn find(late: &[Late], seconds: f64, fewest_repeats: f64) -> Option<(f64, f32)> {
    let hitches = || late.iter().filter(|it| it.is_hitch);
    let large_ms = MOST * rank(hitches().map(|it| it.lost_ms.into()), 0.8)?;
    [0.0, large_ms as f32].into_iter().find_map(|least_ms| {
        let mut events = Vec::from_iter(hitches().filter(|it| it.lost_ms >= least_ms));
        let least_ms = events.iter().map(|it| it.lost_ms).reduce(f32::min)?;
        // Hitches that follow each other closely are one.
        let mut latest = None;
        events.retain(|it| {
            latest
                .replace(it.row())
                .is_none_or(|row| it.row() > row + QUEUE + usize::from(it.dropped))
        });
        let gaps_s = || events.windows(2).map(|pair| f64::from(pair[1].at_s - pair[0].at_s));
        let (usual_s, frame_s) = (median(gaps_s())?, f64::from(events[0].expected_ms) / 1e3);
        // With any more room, hitches at random would keep it.
        let tolerance_s = (0.01 * usual_s + 2.0 * frame_s).min(0.1 * usual_s);
        let kept_s = gaps_s().filter(|gap_s| (gap_s - usual_s).abs() <= tolerance_s);
        let all_along = (MOST * (seconds / usual_s - 2.0)).clamp(fewest_repeats, PLENTY);
        let recurs = kept_s.clone().count() as f64 >= all_along.max(MOST * gaps_s().len() as f64);
        (recurs && usual_s > 6.0 * frame_s).then_some((mean(kept_s)?, least_ms))
    })
}
