//! How figures are written. The program compiles this file too, so that it need not be public.

use std::time::Duration;

/// In milliseconds, [`rounded`].
pub fn ms(span: Duration) -> f64 {
    rounded(span.as_secs_f64() * 1e3)
}

/// To four decimals, which is finer than any clock here and keeps rows short.
pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
