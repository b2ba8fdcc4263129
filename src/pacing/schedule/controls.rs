use super::Schedule;
use crate::pacing::choice::Strategy;
use crate::{Rate, Settings, Throttle, TimeScale};

/// What the application and the platform tell the schedule.
impl Schedule {
    /// Changes the settings from the next frame on, without a jump in animation time.
    pub fn set_settings(&mut self, settings: Settings) {
        self.supervisor.set_settings(settings);
        self.adopt_rules();
    }

    /// Tells how the platform waits for the monitor. The default is [`Throttle::Swap`].
    pub fn set_throttle(&mut self, throttle: Throttle) {
        if throttle != self.supervisor.throttle() {
            self.planner.timeline.throttle = throttle;
            self.supervisor.set_throttle(throttle);
            self.adopt_rules();
        }
    }

    /// Tells the refresh rate that the system reports. A new rate starts a probe; the same one
    /// costs nothing. Rates below 10 Hz are placeholders and count as unknown.
    pub fn set_reported_refresh(&mut self, reported: Option<Rate>) {
        if self.supervisor.set_reported(reported) {
            self.planner.timeline.forget_monitor();
            self.adopt_rules();
        }
    }

    /// Tries vsync again with a brief probe, if it cannot be seen working now. Call it when the
    /// window's monitor or focus changes.
    pub fn recheck_vsync(&mut self) {
        let held = matches!(self.rules.strategy, Strategy::Held { .. });
        if !held || self.planner.timeline.grid_for_holding().is_none() {
            self.supervisor.recheck();
            self.adopt_rules();
        }
    }

    /// Tells that the window is drawn again after being hidden. The hidden time is left out of
    /// the animation, and vsync is checked again.
    pub fn resume(&mut self) {
        self.resumed = true;
        self.break_off();
        self.supervisor.recheck();
        self.adopt_rules();
    }

    /// Tells that [`swap_interval`](Self::swap_interval) could not be set, so software has to wait.
    pub fn swap_interval_failed(&mut self) {
        self.supervisor.swap_interval_failed();
        self.adopt_rules();
    }

    /// While paused, frames go on and [`Time::delta`](crate::Time::delta) is zero.
    pub fn set_paused(&mut self, paused: bool) {
        self.keeper.paused = paused;
    }

    /// Scales [`Time::delta`](crate::Time::delta) from the next frame on.
    pub fn set_time_scale(&mut self, scale: TimeScale) {
        self.keeper.scale = scale;
    }
}
