//! Lengths of time, for the library's own arithmetic.

use std::fmt;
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

    /// The nearest whole numbers of `period`s below and above. They are one if this all but is.
    pub fn whole_periods(self, period: Self) -> [Self; 2] {
        [period * (self / period + 0.001).floor(), period * (self / period - 0.001).ceil()]
    }

    /// The distance from the nearest whole number of `period`s.
    pub fn out_of_step(self, period: Self) -> Self {
        (self - period * (self / period).round()).abs()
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

/// The span that this `share` of the first 64 `spans` do not exceed; zero if there are none.
pub(crate) fn quantile(spans: impl Iterator<Item = Span>, share: f64) -> Span {
    let [span] = quantiles(spans, [share]);
    span
}

/// Several [`quantile`]s for the cost of one.
pub(crate) fn quantiles<const N: usize>(
    spans: impl Iterator<Item = Span>,
    shares: [f64; N],
) -> [Span; N] {
    let mut room = [Span::ZERO; 64];
    let count = room.iter_mut().zip(spans).map(|(place, span)| *place = span).count();
    room[..count].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    shares.map(|share| room[(share * count.saturating_sub(1) as f64).round() as usize])
}

/// In milliseconds, as in `16.67 ms`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} ms", self.0 / 1e6)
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
