use super::Schedule;
use crate::pacing::choice::SLOWER_BY;
use crate::span::Span;
use crate::{FrameRecord, Mode, Notice, Settings, Status, Throttle, Time};

/// What the schedule knows.
impl Schedule {
    /// The settings in use.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// How the platform waits for the monitor.
    pub fn throttle(&self) -> Throttle {
        self.throttle
    }

    /// Whether frames can tear here at all. They cannot under [`Throttle::FrameCallback`], since a
    /// Wayland compositor shows only whole ones.
    pub fn can_tear(&self) -> bool {
        self.throttle != Throttle::FrameCallback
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
        self.choice.strategy.swap_interval()
    }

    /// What is pacing the frames, and why.
    pub fn status(&self) -> Status {
        Status {
            pacing: self.choice.pacing,
            reason: self.choice.reason,
            frame_hz: self.choice.strategy.frame_period(self.display.period()).map(Span::hz),
            swap_interval: self.swap_interval(),
            reported_refresh: self.display.reported(),
            measured_refresh_hz: self.display.measured_hz(),
            timing_source: self.display.timing_source(),
        }
    }

    /// How fast content made for the target rate runs at one step a frame, when [`Mode::Auto`]
    /// has locked it to a nearby refresh rate; otherwise 1.
    ///
    /// It is 0.99736 for a 60.0988 Hz console on a 59.94 Hz monitor. An emulator multiplies its
    /// delta and its audio's source rate by this.
    pub fn speed_ratio(&self) -> f64 {
        let Settings { mode, target, .. } = self.settings;
        let locked = self.choice.strategy.refreshes().zip(self.display.period());
        let ratio = locked.map_or(1.0, |(count, period)| target.span() / (period * count));
        // Beyond this, frames are not at the target at all.
        if mode == Mode::Auto && (ratio - 1.0).abs() <= SLOWER_BY { ratio } else { 1.0 }
    }

    /// The next notice that has not been taken yet.
    pub fn take_notice(&mut self) -> Option<Notice> {
        self.notices.take()
    }

    /// The last 64 frames, oldest first.
    pub fn recent_frames(
        &self,
    ) -> impl DoubleEndedIterator<Item = &FrameRecord> + ExactSizeIterator {
        self.history.records()
    }

    /// Refreshes so far that the pacing meant to give a new frame, and that showed the old one.
    ///
    /// For [unseen frames](Self::unseen_frames), only those count that a late swap gives away.
    pub fn missed_refreshes(&self) -> u64 {
        self.history.missed_refreshes()
    }

    /// Frames so far that were presented and that the platform [`discarded`](Self::discarded).
    pub fn dropped_frames(&self) -> u64 {
        self.history.dropped_frames()
    }

    /// Frames so far of which nothing told whether they were shown. Any of them may have missed
    /// refreshes, or been dropped, without being counted.
    pub fn unseen_frames(&self) -> u64 {
        self.history.unseen_frames()
    }

    /// Whether frames wait for the platform and have no deadline of ours to keep a rate. Under
    /// [`Throttle::FrameCallback`], wait for the callback exactly when this is so.
    pub fn is_swap_paced(&self) -> bool {
        self.choice.strategy.is_throttled()
    }

    /// Whether swaps wait for the monitor, as far as is known.
    #[cfg(feature = "glutin")]
    pub(crate) fn is_synced(&self) -> bool {
        self.swap_interval() > 0 || self.is_swap_paced()
    }
}
