use std::fmt;

use super::TimingSource;
use crate::Rate;

/// What is pacing the frames now, and what is known about the monitor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// What really sets the pace.
    pub pacing: Pacing,
    /// Why.
    pub reason: Reason,
    /// The frame rate that this pacing aims for, if it has one and it is known.
    pub frame_hz: Option<f64>,
    /// The swap interval to present with: 0 for no vsync.
    pub swap_interval: u32,
    /// The refresh rate that the system reports.
    pub reported_refresh: Option<Rate>,
    /// The refresh rate as measured, once it has been.
    pub measured_refresh_hz: Option<f64>,
    /// Where display times come from.
    pub timing_source: TimingSource,
}

/// The pacing, its rate and the reason, as in `vsync 59.94 Hz (the monitor refreshes at the target)`.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.pacing)?;
        if let Some(hz) = self.frame_hz {
            write!(f, " {hz:.2} Hz")?;
        }
        write!(f, " ({})", self.reason)
    }
}

/// What really sets the pace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Pacing {
    /// The monitor.
    Vsync,
    /// The target rate. Vsync may be on underneath: see [`Status::swap_interval`].
    Limiter,
    /// Nothing.
    Uncapped,
}

impl Pacing {
    /// `vsync`, `limiter` or `uncapped`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vsync => "vsync",
            Self::Limiter => "limiter",
            Self::Uncapped => "uncapped",
        }
    }
}

/// Its [`name`](Self::name).
impl fmt::Display for Pacing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why the [`Pacing`] is what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum Reason {
    /// The settings ask for it.
    Requested,
    /// Vsync is being tried for a few frames.
    Probing,
    /// The refresh rate is the target, or up to 2% below it.
    RefreshIsTarget,
    /// The refresh rate is not reported, and frames are too slow to measure it.
    RefreshUnknown,
    /// The monitor is slower than the target. Vsync is off if the system reports that, and stays on
    /// if it was only measured.
    RefreshBelowTarget,
    /// The monitor is faster than the target, so vsync stays on under the limiter.
    RefreshAboveTarget,
    /// The monitor is a whole multiple of the target, so every frame lasts equally long.
    RefreshIsMultiple,
    /// Vsync was asked for and frames did not wait for it. The swap interval stays on.
    VsyncIgnored,
    /// The swap interval could not be set.
    VsyncUnavailable,
    /// The driver waits for the monitor although vsync is off.
    VsyncForced,
    /// Frames take too long for the target, so [`Overload::Steady`](super::Overload::Steady) holds a
    /// lower, even rate.
    SteppedDown,
}

/// A few words in lower case, short enough for one line of a HUD.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Requested => "as asked",
            Self::Probing => "trying vsync for a few frames",
            Self::RefreshIsTarget => "the monitor refreshes at the target",
            Self::RefreshUnknown => "the refresh rate is not known yet",
            Self::RefreshBelowTarget => "the monitor is slower than the target",
            Self::RefreshAboveTarget => "the monitor is faster, so vsync stays on",
            Self::RefreshIsMultiple => "the monitor is a multiple of the target",
            Self::VsyncIgnored => "vsync is ignored here",
            Self::VsyncUnavailable => "vsync cannot be switched on",
            Self::VsyncForced => "the driver forces vsync",
            Self::SteppedDown => "stepped down: the work does not fit",
        })
    }
}
