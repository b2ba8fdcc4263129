//! Means, shares and ranks.

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The share of `tests` that hold, and 0 of none.
pub(super) fn share(tests: impl Iterator<Item = bool>) -> f64 {
    mean(tests.map(f64::from)).unwrap_or(0.0)
}

/// Frames over time, for intervals in milliseconds.
pub(super) fn fps(intervals_ms: impl Iterator<Item = f64>) -> Option<f64> {
    mean(intervals_ms).map(|ms| 1e3 / ms).filter(|fps| fps.is_finite())
}

/// By nearest rank: the least value that `share` of all do not exceed.
pub(super) fn rank(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f32> = values.map(|value| value as f32).collect();
    let index = ((share * values.len() as f64).ceil() as usize).saturating_sub(1);
    (!values.is_empty()).then(|| (*values.select_nth_unstable_by(index, f32::total_cmp).1).into())
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    rank(values, 0.5)
}

/// The value that most of `values` have.
pub(super) fn commonest<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = std::collections::BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_u64) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}
