/// How fast animation time runs against real time: 0.5 is slow motion, 2 is fast-forward.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct TimeScale(f64);

/// The number given to [`TimeScale::new`] is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the time scale must be from 0 to 1000")]
pub struct TimeScaleError;

impl TimeScale {
    /// Real time.
    pub const NORMAL: Self = Self(1.0);

    /// A scale from 0 to 1000.
    pub fn new(factor: f64) -> Result<Self, TimeScaleError> {
        (0.0..=1000.0).contains(&factor).then_some(Self(factor)).ok_or(TimeScaleError)
    }

    /// The factor that delta is multiplied by.
    pub fn factor(self) -> f64 {
        self.0
    }
}

impl Default for TimeScale {
    fn default() -> Self {
        Self::NORMAL
    }
}
