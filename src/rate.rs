use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::span::Span;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// An exact frequency from 1 to 10,000 Hz.
///
/// It is kept as a fraction, so the time of frame `n` carries no rounding from the frames before.
///
/// ```
/// use std::time::Duration;
/// use steadyframe::Rate;
///
/// let ntsc: Rate = "60000/1001".parse()?;
/// assert_eq!(ntsc.time_of(60_000), Duration::from_secs(1001));
/// # Ok::<(), steadyframe::RateError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    // In lowest terms, so that equal rates compare equal.
    cycles: u64,
    seconds: u64,
}

/// Why a value is not a [`Rate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RateError {
    /// The text is not a number or a fraction.
    #[error("expected a rate from 1 to 10000 Hz, written like 60, 59.94, 60Hz or 60000/1001")]
    Malformed,
    /// The number is below 1, above 10,000 or not finite.
    #[error("the rate must be from 1 to 10000 Hz")]
    OutOfRange,
}

impl Rate {
    /// The lowest rate, 1 Hz.
    pub const MIN: Self = Self::whole(1);
    /// The highest rate, 10,000 Hz.
    pub const MAX: Self = Self::whole(10_000);
    /// 60 Hz, the default target.
    pub const HZ_60: Self = Self::whole(60);

    const fn whole(cycles: u64) -> Self {
        Self { cycles, seconds: 1 }
    }

    /// A rate in hertz, kept to the microhertz.
    pub fn from_hz(hz: f64) -> Result<Self, RateError> {
        if (Self::MIN.hz()..=Self::MAX.hz()).contains(&hz) {
            Ok(Self::clamped(hz))
        } else {
            Err(RateError::OutOfRange)
        }
    }

    /// Exactly `cycles` in `seconds`, such as 60,000 in 1,001.
    pub fn from_ratio(cycles: u32, seconds: u32) -> Result<Self, RateError> {
        Self::from_hz(f64::from(cycles) / f64::from(seconds))?;
        Ok(Self::reduced(cycles.into(), seconds.into()))
    }

    /// A rate in millihertz, which is how window systems report it.
    pub fn from_millihertz(millihertz: u32) -> Result<Self, RateError> {
        Self::from_ratio(millihertz, 1000)
    }

    /// The rate in hertz.
    pub fn hz(self) -> f64 {
        self.cycles.cast_signed() as f64 / self.seconds.cast_signed() as f64
    }

    /// One period, rounded down to the nanosecond. Use [`time_of`](Self::time_of) for several.
    pub fn period(self) -> Duration {
        self.time_of(1)
    }

    /// The time that `periods` periods take, rounded once.
    pub fn time_of(self, periods: u64) -> Duration {
        let nanos = u128::from(periods).saturating_mul(u128::from(self.seconds) * NANOS_PER_SECOND)
            / u128::from(self.cycles);
        Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX))
    }

    pub(crate) fn clamped(hz: f64) -> Self {
        let microhertz = (hz * 1e6).round() as u64;
        Self::reduced(microhertz.clamp(1_000_000, 10_000_000_000), 1_000_000)
    }

    /// One period, unrounded.
    pub(crate) fn span(self) -> Span {
        Span::from_nanos(1e9 * self.seconds.cast_signed() as f64 / self.cycles.cast_signed() as f64)
    }

    pub(crate) fn is_whole_hertz(self) -> bool {
        self.seconds == 1
    }

    fn reduced(cycles: u64, seconds: u64) -> Self {
        let (mut common, mut rest) = (cycles, seconds);
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        Self { cycles: cycles / common, seconds: seconds / common }
    }
}

impl FromStr for Rate {
    type Err = RateError;

    fn from_str(text: &str) -> Result<Self, RateError> {
        let text = text.trim().to_ascii_lowercase();
        let number = text.strip_suffix("hz").unwrap_or(&text).trim_end();
        match number.split_once('/') {
            Some((cycles, seconds)) => {
                let whole = |part: &str| part.trim().parse().map_err(|_| RateError::Malformed);
                Self::from_ratio(whole(cycles)?, whole(seconds)?)
            }
            None => Self::from_hz(number.parse().map_err(|_| RateError::Malformed)?),
        }
    }
}

/// Writes the rate with up to three decimals, as in `59.94 Hz`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} Hz", (self.hz() * 1e3).round() / 1e3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_written_form() {
        for text in ["60", "60Hz", " 60 hz ", "60.0", "120/2", "6e1"] {
            assert_eq!(text.parse(), Ok(Rate::HZ_60), "{text}");
        }
        assert_eq!("59.94".parse(), Rate::from_millihertz(59_940));
        assert_eq!("60000/1001".parse(), Rate::from_ratio(60_000, 1001));
    }

    #[test]
    fn refuses_rates_outside_the_range() {
        for text in ["0", "-1", "NaN", "inf", "1e-300", "0.99", "10000.1", "60/0", "0/0"] {
            assert_eq!(text.parse::<Rate>(), Err(RateError::OutOfRange), "{text}");
        }
        for text in ["", "Hz", "fast", "59,94", "60/", "1/2/3", "60HzHz"] {
            assert_eq!(text.parse::<Rate>(), Err(RateError::Malformed), "{text}");
        }
    }

    #[test]
    fn a_year_of_periods_carries_no_rounding() {
        let year = 365 * 24 * 3600;
        assert_eq!(Rate::HZ_60.time_of(60 * year), Duration::from_secs(year));
    }
}
