//! The pacing, as the title and the window name it.

use std::fmt::{self, Display};

use steadyframe::{Pacing, Rate, Reason, Status};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Vsync,
    /// Auto's limiter on a faster monitor.
    LimiterWithVsync,
    Limiter,
    Uncapped,
}

impl Pace {
    pub fn of(status: Status) -> Self {
        let has_vsync = status.swap_interval > 0 && status.reason != Reason::VsyncIgnored;
        match status.pacing {
            Pacing::Vsync => Self::Vsync,
            Pacing::Limiter if has_vsync => Self::LimiterWithVsync,
            Pacing::Limiter => Self::Limiter,
            Pacing::Uncapped => Self::Uncapped,
        }
    }

    pub fn waits_for_monitor(self) -> bool {
        matches!(self, Self::Vsync | Self::LimiterWithVsync)
    }
}

impl Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vsync => "vsync",
            Self::LimiterWithVsync => "limiter + vsync",
            Self::Limiter => "limiter",
            Self::Uncapped => "uncapped",
        })
    }
}

/// The status to tell of. A probe under vsync is left out, so that no words flash.
pub fn settled(before: Status, now: Status) -> Status {
    if now.reason == Reason::Probing && before.swap_interval > 0 { before } else { now }
}

pub fn known_refresh_hz(status: Status) -> Option<f64> {
    status.measured_refresh_hz.or(status.reported_refresh.map(Rate::hz))
}

/// The refresh rate for a model, which has to have one.
pub fn refresh_hz(status: Status) -> f64 {
    known_refresh_hz(status).unwrap_or(Rate::HZ_60.hz())
}

/// The time from one new picture to the next that the pacing asks for. Uncapped asks for each refresh.
pub fn step_ms(status: Status) -> f64 {
    1e3 / status.frame_hz.unwrap_or(refresh_hz(status))
}
