//! Which refresh each frame lands on, from presentation feedback or else from swap timing.
//!
//! Without feedback, a frame's refresh is taken to be the one that ends its wait. With a deeper
//! queue it is really shown a fixed number of refreshes later, which leaves every step the same.

use std::collections::VecDeque;

use super::grid::{Grid, GridTracker};
use super::{Presentation, Scanout, Throttle, TimingSource};
use crate::Timestamp;

/// Frames that can still be matched with their feedback.
pub(super) const HISTORY: usize = 64;
/// Feedback that stays away for this long, and for as many frames as the history holds, has ended.
const FEEDBACK_PATIENCE_NS: f64 = 500e6;
/// After this many held frames in a row come out before their refresh, it cannot be observed.
const EARLY_LIMIT: u32 = 4;
/// After this many in a row come out equally late, that is the pipeline's length and not a miss.
const LATE_LIMIT: u32 = 12;

/// A frame that has been handed to the platform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Submitted {
    pub frame: u64,
    pub start: Timestamp,
    pub swap_start: Timestamp,
    /// The refresh that it was held back for.
    pub held_for: Option<Timestamp>,
    /// The fewest refreshes after the previous frame that it can be shown.
    pub spacing: f64,
}

/// The end of a frame's wait for the platform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Release {
    pub at: Timestamp,
    pub blocked_ns: f64,
    /// When the loop was free to begin the next frame.
    pub free_at: Timestamp,
}

#[derive(Clone, Copy, Debug)]
struct Feedback {
    latest: Presentation,
    latency_ns: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    pub throttle: Throttle,
    tracker: GridTracker,
    submitted: VecDeque<Submitted>,
    feedback: Option<Feedback>,
    /// The refresh of the latest frame.
    last: Option<Timestamp>,
    /// Queued frames, beyond the first two, that absorb a hitch.
    spare_frames: f64,
    /// Refreshes from the one that a frame is held for to the one that shows it.
    pipeline: Option<f64>,
    early_in_a_row: u32,
    late_in_a_row: u32,
    missed_lead_ns: Option<f64>,
}

impl Timeline {
    pub fn new() -> Self {
        Self {
            throttle: Throttle::Swap,
            tracker: GridTracker::default(),
            submitted: VecDeque::with_capacity(HISTORY),
            feedback: None,
            last: None,
            spare_frames: 0.0,
            pipeline: None,
            early_in_a_row: 0,
            late_in_a_row: 0,
            missed_lead_ns: None,
        }
    }

    pub fn grid(&self) -> Option<Grid> {
        self.tracker.grid()
    }

    /// The grid, if a frame can be held for one of its refreshes and seen to land there. That
    /// rules out variable refresh, and a deep queue or frame callbacks without feedback.
    pub fn grid_for_holding(&self) -> Option<Grid> {
        let observed = self.feedback.is_some() || self.throttle == Throttle::Swap;
        self.grid().filter(|_| observed && !self.is_blind())
    }

    pub fn exact_hz(&self) -> Option<f64> {
        self.tracker.exact_hz()
    }

    pub fn last(&self) -> Option<Timestamp> {
        self.last
    }

    pub fn source(&self) -> TimingSource {
        self.feedback.map_or(TimingSource::Estimated, |feedback| feedback.latest.source)
    }

    /// The measured time from a frame's start to the screen.
    pub fn latency_ns(&self) -> Option<f64> {
        self.feedback.map(|feedback| feedback.latency_ns)
    }

    pub fn pipeline(&self) -> f64 {
        self.pipeline.unwrap_or(0.0)
    }

    pub fn forget_monitor(&mut self) {
        self.tracker.forget();
        self.last = None;
    }

    /// Makes the next frame the first of a run, which cannot have missed anything.
    pub fn break_off(&mut self) {
        self.last = None;
    }

    /// How long before its refresh a held frame was swapped, if one has just been found to miss it.
    pub fn take_missed_lead_ns(&mut self) -> Option<f64> {
        self.missed_lead_ns.take()
    }

    /// Drops what was learnt about the previous way of pacing.
    pub fn restart(&mut self) {
        self.pipeline = None;
        (self.early_in_a_row, self.late_in_a_row) = (0, 0);
    }

    /// The refresh for a frame that begins `now` and is paced by the swap alone.
    pub fn predict(&self, grid: Grid, now: Timestamp, spacing: f64, work_ns: f64) -> Timestamp {
        let earliest = match self.feedback {
            Some(_) => grid.after(now.shifted_ns(work_ns)),
            None => grid.step(grid.latest_by(now), 1.0 - self.spare_frames * spacing),
        };
        let last = self.last.unwrap_or_else(|| grid.latest_by(now));
        grid.step(last, spacing).max(earliest)
    }

    /// Takes a frame that was drawn for `refresh`.
    pub fn submit(&mut self, frame: Submitted, refresh: Option<Timestamp>) {
        if self.submitted.len() == HISTORY {
            self.submitted.pop_front();
        }
        self.submitted.push_back(frame);
        self.last = refresh;

        if let Some(Feedback { latest, .. }) = self.feedback {
            if let Some(grid) = self.grid() {
                self.last = refresh.map(|refresh| refresh.max(grid.after(frame.swap_start)));
            }
            if frame.frame - latest.frame > HISTORY as u64
                && frame.start.ns_since(latest.at) > FEEDBACK_PATIENCE_NS
            {
                self.feedback = None;
                self.forget_monitor();
            }
        }
    }

    /// Takes the end of the latest frame's wait, with vsync on.
    pub fn release(&mut self, release: Release, seed_ns: f64, under_deadlines: bool) {
        let Some(&frame) = self.submitted.back() else { return };
        if self.feedback.is_some() || under_deadlines && self.is_blind() {
            return;
        }
        let blocked = release.blocked_ns > seed_ns / 16.0;
        if let (Some(grid), Some(expected)) = (self.grid(), self.last) {
            let reached = grid.latest_by(release.free_at);
            if let Some(held_for) = frame.held_for {
                self.last = Some(expected.max(reached));
                if !self.judge_hold(frame, held_for, grid.refreshes_between(held_for, reached)) {
                    return;
                }
            } else if blocked && release.at.ns_since(reached).abs() <= grid.doubt_ns() {
                if grid.refreshes_between(reached, expected) >= 1.0 {
                    self.spare_frames = (self.spare_frames + 1.0).min(2.0);
                }
                self.last = Some(reached);
            } else {
                // Nothing held this frame, so a queue may still be showing earlier ones.
                let absorbed = frame.spacing * (1.0 + self.spare_frames) - 1.0;
                self.last = Some(expected.max(grid.step(reached, -absorbed)));
            }
        }
        if blocked {
            self.tracker.observe(release.at, seed_ns);
        }
    }

    /// Takes feedback, and returns whether it made sense.
    pub fn presented(&mut self, shown: Presentation, now: Timestamp, seed_ns: Option<f64>) -> bool {
        let first = self.submitted.front().map_or(0, |first| first.frame);
        let index = shown.frame.wrapping_sub(first) as usize;
        let Some(&frame) = self.submitted.get(index) else { return false };
        // A compositor may stamp a frame with the refresh that is about to show it.
        let in_its_time = frame.start <= shown.at && shown.at.ns_since(now) <= 50e6;
        let in_order = self.feedback.is_none_or(|Feedback { latest, .. }| {
            latest.frame < shown.frame && latest.at <= shown.at
        });
        if !in_its_time || !in_order || frame.frame != shown.frame {
            return false;
        }

        let latency_ns = shown.at.ns_since(frame.start);
        let usual_ns = self.latency_ns().unwrap_or_else(|| {
            // Swap timing has another phase than the screen.
            self.forget_monitor();
            latency_ns
        });
        let latency_ns = usual_ns + (latency_ns - usual_ns) / 16.0;
        let before =
            self.feedback.replace(Feedback { latest: shown, latency_ns }).map(|it| it.latest.at);

        if let (Scanout::OnRefresh, Some(seed_ns)) = (shown.scanout, seed_ns) {
            self.follow(index, before, shown.at, seed_ns);
        }
        true
    }

    /// Takes the refresh that showed the frame at `index`, and works out where later ones land.
    fn follow(&mut self, index: usize, before: Option<Timestamp>, at: Timestamp, seed_ns: f64) {
        let frame = self.submitted[index];
        if let (Some(grid), Some(held_for)) = (self.grid(), frame.held_for) {
            let late = grid.refreshes_between(held_for, grid.latest_by(at));
            if !self.judge_hold(frame, held_for, late) {
                return;
            }
            if self.pipeline.is_none_or(|known| late < known) || self.late_in_a_row > LATE_LIMIT {
                (self.pipeline, self.late_in_a_row) = (Some(late), 0);
            }
        }
        if !self.is_blind() {
            self.tracker.observe(at, seed_ns);
        }
        let Some(grid) = self.grid() else { return };
        let mut refresh = grid.step(at, frame.held_for.map_or(0.0, |_| -self.pipeline()));
        let interval_kept =
            before.is_none_or(|before| grid.refreshes_between(before, at) >= frame.spacing);
        for frame in self.submitted.range(index + 1..) {
            let earliest = grid.after(frame.swap_start).max(frame.held_for.unwrap_or(refresh));
            refresh =
                grid.step(refresh, if interval_kept { frame.spacing } else { 1.0 }).max(earliest);
        }
        self.last = Some(refresh);
    }

    /// Takes how many refreshes `late` a held frame came out. Returns whether it waited for one.
    fn judge_hold(&mut self, frame: Submitted, held_for: Timestamp, late: f64) -> bool {
        self.early_in_a_row = if late < 0.0 { self.early_in_a_row + 1 } else { 0 };
        if self.is_blind() {
            self.tracker.forget();
        }
        if late > self.pipeline() {
            self.late_in_a_row += 1;
            self.missed_lead_ns = Some(held_for.ns_since(frame.swap_start));
        } else {
            self.late_in_a_row = 0;
        }
        late >= 0.0
    }

    fn is_blind(&self) -> bool {
        self.early_in_a_row >= EARLY_LIMIT
    }
}
