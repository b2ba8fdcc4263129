use super::Schedule;
use crate::pacing::supervisor::Supervisor;
use crate::{FrameRecord, Mode, Notice, Pacing, Rate, Reason, Settings, Status, Throttle, Time};

/// What the schedule knows.
impl Schedule {
    /// The settings in use.
    pub fn settings(&self) -> Settings {
        self.rules.settings
    }

    /// How the platform waits for the monitor.
    pub fn throttle(&self) -> Throttle {
        self.supervisor.throttle()
    }

    /// The latest frame's time.
    pub fn time(&self) -> Time {
        self.keeper.time
    }

    /// Whether animation time is paused.
    pub fn is_paused(&self) -> bool {
        self.keeper.paused
    }

    /// The swap interval to present the next frame with: 0 for no vsync.
    pub fn swap_interval(&self) -> u32 {
        self.rules.strategy.swap_interval()
    }

    /// What is pacing the frames, and why.
    pub fn status(&self) -> Status {
        let Supervisor { choice, refresh, forced, .. } = &self.supervisor;
        let (pacing, reason) = match forced {
            true => (Pacing::Vsync, Reason::VsyncForced),
            false => (choice.pacing, choice.reason),
        };
        Status {
            pacing,
            reason,
            frame_hz: self.locked_hz().or(choice.strategy.rate().map(Rate::hz)),
            swap_interval: self.swap_interval(),
            reported_refresh: refresh.reported,
            measured_refresh_hz: refresh.measured.map(|measured| measured.hz()),
            timing_source: self.planner.timeline.source(),
        }
    }

    /// How fast content made for the target rate runs at one step a frame, when [`Mode::Auto`]
    /// has locked it to a nearby refresh rate; otherwise 1.
    ///
    /// It is 0.99736 for a 60.0988 Hz console on a 59.94 Hz monitor. An emulator multiplies its
    /// delta and its audio's source rate by this.
    pub fn speed_ratio(&self) -> f64 {
        let Settings { mode, target, .. } = self.rules.settings;
        let ratio = self.locked_hz().map_or(1.0, |hz| hz / target.hz());
        // A truncated report can be this far off; beyond it, frames are not at the target at all.
        if mode == Mode::Auto && (ratio - 1.0).abs() < 0.02 { ratio } else { 1.0 }
    }

    /// The next notice that has not been taken yet.
    pub fn take_notice(&mut self) -> Option<Notice> {
        self.supervisor.take_notice()
    }

    /// The last 64 frames, oldest first.
    pub fn recent_frames(
        &self,
    ) -> impl DoubleEndedIterator<Item = &FrameRecord> + ExactSizeIterator {
        self.records.iter()
    }

    /// Refreshes missed so far, as far as they could be seen.
    pub fn missed_refreshes(&self) -> u64 {
        self.missed_total
    }

    /// Whether frames wait for the platform and have no deadline of ours to keep a rate. Under
    /// [`Throttle::FrameCallback`], wait for the callback exactly when this is so.
    pub fn is_swap_paced(&self) -> bool {
        self.rules.swap_paced().is_some()
    }

    pub(crate) fn is_synced(&self) -> bool {
        self.swap_interval() > 0 || self.rules.forced
    }

    /// The frame rate, if the monitor sets it.
    fn locked_hz(&self) -> Option<f64> {
        let held_every = || self.rules.held_every(self.planner.timeline.grid_for_holding()?);
        let refreshes = self.rules.swap_paced().or_else(held_every)?;
        Some(self.supervisor.refresh.best_hz()? / refreshes)
    }
}
