use super::Schedule;
use crate::pacing::animation::Animation;
use crate::{Capabilities, Notice, Rate, Settings, Throttle, TimeScale};

/// What the application and the platform tell the schedule. The setters can be called in every
/// frame: the same value changes nothing, and a frame that has begun keeps its pacing.
impl Schedule {
    /// Changes the settings from the next frame on, without a jump in animation time.
    pub fn set_settings(&mut self, settings: Settings) {
        // Frames without vsync have told nothing of it.
        if settings.mode != self.settings.mode
            && settings.uses_vsync()
            && (!self.settings.uses_vsync() || self.swap_interval() == 0)
        {
            self.start_over("vsync was switched on");
        }
        self.settings = settings;
        self.choose();
    }

    /// Tells what the platform cannot do, which saves finding that out.
    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        self.capabilities = capabilities;
        self.display.set_display_link(capabilities.has_display_link());
        self.choose();
    }

    /// Tells how the platform waits for the monitor. The default is [`Throttle::Swap`].
    pub fn set_throttle(&mut self, throttle: Throttle) {
        if std::mem::replace(&mut self.throttle, throttle) != throttle {
            self.start_over("the platform waits in another way");
            self.choose();
        }
    }

    /// Tells whether every frame is sure to go through a compositor, which shows only whole ones.
    /// It changes [`can_tear`](Self::can_tear), and no pacing.
    pub fn set_composited(&mut self, is_composited: bool) {
        self.is_composited = is_composited;
    }

    /// Tells the refresh rate that the system reports. A new rate starts a probe. Rates below 10 Hz
    /// are placeholders and count as unknown.
    pub fn set_reported_refresh(&mut self, reported: Option<Rate>) {
        self.report(reported, false);
    }

    /// The same for a rate that may be rough, wrong or out of date, as Xwayland's is. Measurement
    /// replaces it without a notice, and auto never turns vsync off for it. Each of the two replaces
    /// what the other has told, so call only one.
    pub fn set_refresh_hint(&mut self, hint: Option<Rate>) {
        self.report(hint, true);
    }

    /// Checks the monitor and vsync with a few frames, unless a change would show by itself. Call it
    /// when the window's monitor or focus changes.
    pub fn recheck_vsync(&mut self) {
        if self.longest_accepted.is_some() {
            self.start_over("the swap interval may be taken now");
        } else if self.swap_interval() > 0 {
            self.display.recheck();
        }
        self.choose();
    }

    /// Tells that the window is drawn again after being hidden. The hidden time is left out of
    /// the animation, and vsync is checked again.
    pub fn resume(&mut self) {
        self.animation = Animation::default();
        self.recheck_vsync();
    }

    /// Tells that the user is dragging or resizing the window. The next frame is paced as usual,
    /// but misses no refresh and says nothing about the monitor.
    pub fn excuse_next_frame(&mut self) {
        self.is_excused = true;
    }

    /// Tells that [`swap_interval`](Self::swap_interval) could not be set, so software has to wait.
    pub fn swap_interval_failed(&mut self) {
        let interval = self.swap_interval();
        if interval <= 1 {
            self.notices.give(Notice::VsyncUnavailable);
        }
        self.longest_accepted = Some(u32::from(interval > 1));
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

    fn report(&mut self, rate: Option<Rate>, is_hint: bool) {
        if self.display.report(rate, is_hint) {
            self.choose();
        }
    }

    fn start_over(&mut self, cause: &'static str) {
        self.longest_accepted = None;
        self.display.start_over(cause);
    }
}
