//! What is believed about the refresh rate: the system's report, checked against measurement.

use std::num::NonZeroU32;

use crate::Rate;

/// How far a refresh rate may be from the target and still count as the target.
const SAME_RATE: f64 = 0.005;
/// Frames this much faster than expected are not being held by the monitor that we think.
pub(super) const TOO_FAST: f64 = 1.05;
/// Windows reports 0 and 1 for "hardware default". No monitor is this slow.
const SLOWEST_MONITOR_HZ: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measured {
    /// From a few dozen frame intervals.
    Rough(f64),
    /// From a long run of refreshes on one grid.
    Exact(f64),
}

impl Measured {
    pub fn hz(self) -> f64 {
        match self {
            Self::Rough(hz) | Self::Exact(hz) => hz,
        }
    }
}

/// A refresh rate, with the range that the true one lies in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Belief {
    pub hz: f64,
    lowest_hz: f64,
    highest_hz: f64,
}

impl Belief {
    fn reported(rate: Rate) -> Self {
        // A whole number may have been truncated: Windows gives 59 for 59.94.
        let truncation = if rate.is_whole_hertz() { 1.0 } else { 0.0 };
        Self { hz: rate.hz(), lowest_hz: rate.hz(), highest_hz: rate.hz() + truncation }
    }

    fn measured(measured: Measured) -> Self {
        let hz = measured.hz();
        let doubt = if matches!(measured, Measured::Rough(_)) { hz * SAME_RATE } else { 0.0 };
        Self { hz, lowest_hz: hz - doubt, highest_hz: hz + doubt }
    }

    fn covers(self, hz: f64, tolerance: f64) -> bool {
        self.lowest_hz <= hz * (1.0 + tolerance) && hz * (1.0 - tolerance) <= self.highest_hz
    }

    /// How many refreshes make one frame at `target`, if that is a whole number.
    pub fn multiple_of(self, target: Rate) -> Option<NonZeroU32> {
        let multiple = (self.hz / target.hz()).round();
        NonZeroU32::new(multiple as u32).filter(|_| self.covers(multiple * target.hz(), SAME_RATE))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Refresh {
    pub reported: Option<Rate>,
    pub measured: Option<Measured>,
}

impl Refresh {
    pub fn plausible(reported: Option<Rate>) -> Option<Rate> {
        reported.filter(|rate| rate.hz() >= SLOWEST_MONITOR_HZ)
    }

    pub fn as_reported(&self) -> Option<Belief> {
        self.reported.map(Belief::reported)
    }

    /// The report, unless it is missing or measurement contradicts it.
    pub fn believed(&self) -> Option<Belief> {
        match self.as_reported() {
            Some(report) if !self.is_misreported() => Some(report),
            _ => self.measured.map(Belief::measured),
        }
    }

    /// The closest figure that there is.
    pub fn best_hz(&self) -> Option<f64> {
        match self.measured {
            Some(Measured::Exact(hz)) => Some(hz),
            _ => self.believed().map(|belief| belief.hz),
        }
    }

    pub fn is_misreported(&self) -> bool {
        match (self.as_reported(), self.measured) {
            (Some(report), Some(Measured::Exact(hz))) => !report.covers(hz, 2.0 * SAME_RATE),
            (Some(report), Some(Measured::Rough(hz))) => {
                !(report.hz / TOO_FAST..=report.hz * TOO_FAST).contains(&hz)
            }
            _ => false,
        }
    }

    pub fn outruns_report(&self) -> bool {
        self.reported
            .zip(self.measured)
            .is_some_and(|(reported, measured)| measured.hz() > reported.hz() * TOO_FAST)
    }
}
