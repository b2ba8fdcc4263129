use std::ops::{Add, Sub};
use std::time::Duration;

/// A moment on a [`Clock`](crate::Clock), in whole nanoseconds from that clock's origin.
///
/// Unlike [`std::time::Instant`] it can be made from a number, so a simulation or a test can
/// supply the time.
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

    /// This moment moved by a signed number of nanoseconds.
    pub(crate) fn shifted(self, ns: f64) -> Self {
        Self(self.0.saturating_add(ns.round() as i64))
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

/// A duration in nanoseconds, for estimates that need a sign or a fraction.
pub(crate) fn to_ns(span: Duration) -> f64 {
    whole_nanos(span) as f64
}

/// The nearest duration; a negative number gives zero.
pub(crate) fn from_ns(ns: f64) -> Duration {
    Duration::from_nanos(ns.round() as u64)
}
