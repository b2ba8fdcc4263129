use super::Schedule;
use crate::{Capabilities, Mode, Notice, Rate, Settings, Throttle, TimeScale};

/// What the application and the platform tell the schedule. The setters can be called in every
/// frame: the same value changes nothing, and a frame that has begun keeps its pacing.
impl Schedule {
    /// Changes the settings from the next frame on, without a jump in animation time.
    pub fn set_settings(&mut self, settings: Settings) {
        let uses_vsync = |settings: &Settings| matches!(settings.mode, Mode::Auto | Mode::Vsync);
        // Frames without vsync have told nothing of it.
        if settings.mode != self.settings.mode
            && uses_vsync(&settings)
            && (!uses_vsync(&self.settings) || self.swap_interval() == 0)
        {
            self.display.start_over();
        }
        self.settings = settings;
        self.choose();
    }

    /// Tells what the platform cannot do, which saves finding that out.
    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.capabilities = capabilities;
        self.choose();
    }

    /// Tells how the platform waits for the monitor. The default is [`Throttle::Swap`].
    pub fn set_throttle(&mut self, throttle: Throttle) {
        if std::mem::replace(&mut self.throttle, throttle) != throttle {
            self.display.start_over();
            self.choose();
        }
    }

    /// Tells the refresh rate that the system reports. A new rate starts a probe. Rates below 10 Hz
    /// are placeholders and count as unknown.
    pub fn set_reported_refresh(&mut self, reported: Option<Rate>) {
        if self.display.report(reported) {
            self.choose();
        }
    }

    /// Tries vsync again with a brief probe, if it cannot be seen working now. Call it when the
    /// window's monitor or focus changes.
    pub fn recheck_vsync(&mut self) {
        self.display.recheck(self.choice.strategy.is_throttled(), self.swap_interval() > 0);
        self.choose();
    }

    /// Tells that the window is drawn again after being hidden. The hidden time is left out of
    /// the animation, and vsync is checked again.
    pub fn resume(&mut self) {
        self.resumed = true;
        self.break_off();
        self.recheck_vsync();
    }

    /// Tells that the user is dragging or resizing the window. The next frame is paced as usual,
    /// but misses no refresh and says nothing about the monitor.
    pub fn excuse_next_frame(&mut self) {
        self.excused = true;
    }

    /// Tells that [`swap_interval`](Self::swap_interval) could not be set, so software has to wait.
    pub fn swap_interval_failed(&mut self) {
        let interval = self.swap_interval();
        if interval <= 1 {
            self.notices.give(Notice::VsyncUnavailable);
        }
        self.display.interval_failed(interval);
        self.choose();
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
