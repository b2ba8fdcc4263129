//! macOS, the web and any other system: winit tells all that can be known, and display times are estimated.

use winit::window::Window;

use super::survey::{Grip, Survey};
use crate::{Clock, Schedule, SystemClock, Throttle};

pub(super) struct Platform;

impl Platform {
    /// # Safety
    ///
    /// Only Linux asks for any.
    #[allow(unsafe_code)]
    pub unsafe fn new(_: &Window) -> Self {
        Self
    }

    pub fn throttle(&self) -> Throttle {
        SystemClock.animation_frame().map_or(Throttle::Swap, |_| Throttle::AnimationFrame)
    }

    pub fn survey(&mut self, window: &Window) -> Survey {
        Survey::by_winit(window)
    }

    pub fn is_unseen(&self) -> bool {
        false
    }

    pub fn grip(&mut self) -> Grip {
        Grip::Free
    }

    pub fn before_swap(&mut self, _frame: u64) {}

    pub fn collect(&mut self, _: &mut Schedule) {}
}
