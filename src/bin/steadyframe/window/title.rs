//! When the title may change.
//!
//! A title that changes in every frame can freeze a desktop. On Wayland even one change repaints
//! the decorations, which can hold up a software compositor for several refreshes. The title must
//! not disturb what it reports, so where changes prove that costly they become rare.

use std::time::{Duration, Instant};

use steadyframe::{Pacing, Rate, Schedule, Throttle};

const SHORTEST_REST: Duration = Duration::from_millis(250);
const LONGEST_REST: Duration = Duration::from_secs(10);
/// A stall beyond the frame's own period that is too long to be noise.
const COSTLY: Duration = Duration::from_millis(20);

pub struct TitlePace {
    changed_at: Instant,
    rest: Duration,
    /// What the title said of the pacing. News of that does not wait for a long rest.
    pacing: Option<(Pacing, Rate, Option<Rate>)>,
}

impl TitlePace {
    pub fn new() -> Self {
        Self { changed_at: Instant::now(), rest: SHORTEST_REST, pacing: None }
    }

    /// Whether to change the title now. Ask after every frame.
    pub fn is_due(&mut self, schedule: &Schedule) -> bool {
        let (status, age) = (schedule.status(), self.changed_at.elapsed());
        if age <= SHORTEST_REST {
            if let (Some(frame), Some(_), Throttle::FrameCallback) =
                (schedule.recent_frames().next_back(), self.pacing, schedule.throttle())
            {
                let period = Duration::from_secs_f64(status.frame_hz.map_or(0.0, f64::recip));
                let stall = (frame.wait + frame.swap).saturating_sub(period);
                if stall > COSTLY {
                    self.rest = self.rest.max(100 * stall).min(LONGEST_REST);
                }
            }
            return false;
        }
        let pacing = Some((status.pacing, schedule.settings().target, status.reported_refresh));
        let due = age > self.rest || pacing != self.pacing;
        if due {
            *self = Self { pacing, ..Self::new() };
        }
        due
    }
}
