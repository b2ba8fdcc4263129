//! The pacing, as the title and the window name it.

use std::fmt::{self, Display};

use steadyframe::{Pacing, Reason, Status};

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
