/// How far from its own speed content may run, so that each of its frames lasts whole refreshes.
/// See [`Settings::speed_tolerance`](super::Settings::speed_tolerance).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpeedTolerance {
    parts_per_million: u32,
}

/// The number given to [`SpeedTolerance::from_percent`] is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the speed tolerance must be from 0 to 25%")]
pub struct SpeedToleranceError;

impl SpeedTolerance {
    /// From 0 to 25% faster or slower. A 50 Hz console runs 20% fast on a 60 Hz monitor.
    pub fn from_percent(percent: f64) -> Result<Self, SpeedToleranceError> {
        let tolerance = Self { parts_per_million: (percent * 1e4).round() as u32 };
        (0.0..=25.0).contains(&percent).then_some(tolerance).ok_or(SpeedToleranceError)
    }

    /// With room for the error of a monitor's crystal, so that 20% does take 50 Hz to 60.
    pub(super) fn share(self) -> f64 {
        f64::from(self.parts_per_million + 200) / 1e6
    }
}
