//! Every pacing decision.
//!
//! [`Schedule`] takes timestamps and returns deadlines; it never reads a clock, sleeps or prints.
//! [`Pacer`] adds the waiting. Inside the schedule, `supervisor` decides *how* to pace, `planner`
//! decides *when* each frame starts and is shown, and `animation` turns that into a delta.

mod animation;
mod choice;
mod deadlines;
mod grid;
mod intervals;
mod lead;
mod notice;
mod pacer;
mod planner;
mod probe;
mod record;
mod refresh;
mod schedule;
mod settings;
mod status;
mod supervisor;
mod timeline;

pub use notice::Notice;
pub use pacer::Pacer;
pub use record::{FrameRecord, Presentation, Scanout, TimingSource};
pub use schedule::Schedule;
pub use settings::{Latency, Limiter, Mode, Settings, Throttle, Wait};
pub use status::{Pacing, Reason, Status};

use crate::span::Span;

impl crate::Timestamp {
    fn shifted_ns(self, ns: f64) -> Self {
        self.shifted(Span::from_nanos(ns))
    }
}

impl crate::Rate {
    fn period_ns(self) -> f64 {
        self.span().as_nanos()
    }
}

fn to_ns(duration: std::time::Duration) -> f64 {
    Span::from(duration).as_nanos()
}

fn from_ns(ns: f64) -> std::time::Duration {
    Span::from_nanos(ns).duration()
}
