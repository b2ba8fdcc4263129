//! Lengths of time and counts of refreshes, for the library's own arithmetic.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};
use std::time::Duration;

/// A length of time. Unlike a [`Duration`] it has a sign and fractions of a nanosecond, as errors
/// and estimates do.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct Span(f64);

impl Span {
    pub const ZERO: Self = Self(0.0);

    pub const fn from_nanos(nanos: f64) -> Self {
        Self(nanos)
    }

    pub const fn from_millis(millis: f64) -> Self {
        Self(millis * 1e6)
    }

    /// The period of this frequency.
    pub fn from_hz(hz: f64) -> Self {
        Self(1e9 / hz)
    }

    pub fn as_nanos(self) -> f64 {
        self.0
    }

    /// The frequency that has this period.
    pub fn hz(self) -> f64 {
        1e9 / self.0
    }

    /// The nearest duration; a negative span gives zero.
    pub fn duration(self) -> Duration {
        Duration::from_nanos(((self.0 + 0.5) as i64).max(0).unsigned_abs())
    }

    /// To the nanosecond, as a [`Duration`] would hold it.
    pub fn rounded(self) -> Self {
        Self((self.0 + 0.5) as i64 as f64)
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// This span moved a `share` of the way to `other`: one step of a running mean.
    pub fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// Whether this is within a `share` of `other`.
    pub fn is_near(self, other: Self, share: f64) -> bool {
        (self - other).abs() <= other * share
    }

    /// The nearest whole number of `period`s.
    pub fn in_refreshes(self, period: Self) -> Refreshes {
        Refreshes::floor(self / period + 0.5)
    }

    /// The distance from the nearest whole number of `period`s.
    pub fn out_of_step(self, period: Self) -> Self {
        (self - period * self.in_refreshes(period)).abs()
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Self {
        Self(
            duration.as_secs().min(1 << 62).cast_signed() as f64 * 1e9
                + f64::from(duration.subsec_nanos()),
        )
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Span {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<f64> for Span {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }
}

impl Mul<Refreshes> for Span {
    type Output = Self;

    fn mul(self, count: Refreshes) -> Self {
        self * count.as_f64()
    }
}

impl Div<f64> for Span {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        Self(self.0 / divisor)
    }
}

impl Div for Span {
    type Output = f64;

    fn div(self, other: Self) -> f64 {
        self.0 / other.0
    }
}

impl Sum for Span {
    fn sum<I: Iterator<Item = Self>>(spans: I) -> Self {
        spans.fold(Self::ZERO, Add::add)
    }
}

/// A signed count of refreshes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Refreshes(pub i64);

impl Refreshes {
    pub const ONE: Self = Self(1);

    /// Rounds down. `f64::floor` is a library call on most targets, and a frame needs a dozen.
    pub fn floor(count: f64) -> Self {
        let whole = count as i64;
        Self(whole.wrapping_sub(i64::from(whole as f64 > count)))
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64
    }

    /// For a counter: a negative count gives zero.
    pub fn count(self) -> u32 {
        u32::try_from(self.0.max(0)).unwrap_or(u32::MAX)
    }
}

impl From<std::num::NonZeroU32> for Refreshes {
    fn from(count: std::num::NonZeroU32) -> Self {
        Self(count.get().into())
    }
}

impl Add for Refreshes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Refreshes {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

/// For tests: a span in milliseconds.
#[cfg(test)]
pub(crate) const fn ms(millis: f64) -> Span {
    Span::from_millis(millis)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_round_the_same_way_on_both_sides_of_zero() {
        let floors = [-1.5, -1.0, -0.1, 0.0, 0.9, 2.0].map(|count| Refreshes::floor(count).0);
        assert_eq!(floors, [-2, -1, -1, 0, 0, 2]);
        let nearest = [-16.0, -14.0, 4.0, 26.0].map(|span| ms(span).in_refreshes(ms(10.0)).0);
        assert_eq!(nearest, [-2, -1, 0, 3]);
    }

    #[test]
    fn a_span_is_at_most_half_a_period_out_of_step() {
        let distances = [-13.0, 20.0, 28.0, 35.0].map(|span| ms(span).out_of_step(ms(10.0)));
        assert_eq!(distances, [3.0, 0.0, 2.0, 5.0].map(ms));
    }

    #[test]
    fn a_negative_span_is_no_duration() {
        assert_eq!(ms(-1.0).duration(), Duration::ZERO);
        assert_eq!(Span::from(Duration::from_micros(1500)).duration().as_nanos(), 1_500_000);
    }
}
