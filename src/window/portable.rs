//! macOS, the web and any other system. Only the Mac tells more than winit does: its refresh times.

use winit::window::Window;

use super::survey::{Grip, Survey};
#[cfg(target_os = "macos")]
use crate::feedback::display_link::DisplayLink;
use crate::{Clock, Schedule, SystemClock, Throttle};

#[derive(Default)]
pub(super) struct Platform {
    #[cfg(target_os = "macos")]
    link: Option<DisplayLink>,
}

impl Platform {
    /// # Safety
    ///
    /// Only Wayland asks for any.
    #[allow(unsafe_code)]
    pub unsafe fn new(_: &Window) -> Self {
        Self::default()
    }

    pub fn throttle(&self) -> Throttle {
        SystemClock.animation_frame().map_or(Throttle::Swap, |_| Throttle::AnimationFrame)
    }

    pub fn survey(&mut self, window: &Window) -> Survey {
        let survey = Survey::by_winit(window);
        #[cfg(target_os = "macos")]
        if let Some(monitor) = &survey.monitor {
            let display = winit::platform::macos::MonitorHandleExtMacOS::native_id(monitor);
            self.link = self.link.take().or_else(|| DisplayLink::new(display));
            self.link.as_ref().inspect(|link| link.follow(display));
        }
        survey
    }

    pub fn is_unseen(&self) -> bool {
        false
    }

    pub fn grip(&mut self) -> Grip {
        Grip::Free
    }

    pub fn before_swap(&mut self, _frame: Option<u64>) {}

    #[cfg_attr(not(target_os = "macos"), expect(unused_variables))]
    pub fn collect(&mut self, schedule: &mut Schedule) {
        #[cfg(target_os = "macos")]
        if let Some(at) = self.link.as_ref().and_then(DisplayLink::take_refresh) {
            schedule.refreshed(at, SystemClock.now());
        }
    }
}
