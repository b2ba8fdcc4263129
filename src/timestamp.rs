use std::ops::{Add, Sub};
use std::time::Duration;

use crate::span::Span;

/// A moment on a [`Clock`](crate::Clock), in whole nanoseconds from that clock's origin.
///
/// Unlike [`std::time::Instant`] it can be made from a number, so a simulation or a test can
/// supply the time. On the system's clock, `into` converts between the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The clock's origin.
    pub const ZERO: Self = Self(0);

    /// The moment `nanos` after the origin.
    pub const fn from_nanos(nanos: i64) -> Self {
        Self(nanos)
    }

    /// Nanoseconds from the origin.
    pub const fn as_nanos(self) -> i64 {
        self.0
    }

    /// The time from `earlier` to this moment, or zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }

    /// Signed nanoseconds from `other` to this moment.
    pub fn ns_since(self, other: Self) -> f64 {
        self.0.saturating_sub(other.0) as f64
    }

    /// The signed time from `other` to this moment, which must be within 292 years of it.
    pub(crate) fn minus(self, other: Self) -> Span {
        Span::from_nanos(self.0.wrapping_sub(other.0) as f64)
    }

    /// This moment moved by a signed span, to the nearest nanosecond.
    pub(crate) fn shifted(self, span: Span) -> Self {
        let nanos = span.as_nanos();
        Self(self.0.wrapping_add((nanos + 0.5_f64.copysign(nanos)) as i64))
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(whole_nanos(span)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(whole_nanos(span)))
    }
}

fn whole_nanos(span: Duration) -> i64 {
    i64::try_from(span.as_nanos()).unwrap_or(i64::MAX)
}

/// For tests: the moment this many milliseconds after the origin.
#[cfg(test)]
pub(crate) fn at_ms(millis: f64) -> Timestamp {
    Timestamp::ZERO.shifted(Span::from_millis(millis))
}
