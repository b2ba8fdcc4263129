//! macOS and any other system: winit tells all that can be known, and display times are estimated.

use glutin::surface::{Surface, WindowSurface};
use winit::window::Window;

use super::{Grip, Survey};
use crate::{Capabilities, Schedule, Throttle};

pub(super) struct Platform;

impl Platform {
    pub fn new(_: &Window, _: &Surface<WindowSurface>) -> Self {
        Self
    }

    /// macOS takes any interval above 1 as 1.
    pub fn capabilities(&self) -> Capabilities {
        Capabilities::default().with_longest_swap_interval(if cfg!(target_os = "macos") {
            1
        } else {
            u32::MAX
        })
    }

    pub fn throttle(&self) -> Throttle {
        Throttle::Swap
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

    pub fn swapped(&mut self, _synced_frame: Option<u64>) {}

    pub fn collect_events(&mut self, _: &mut Schedule) {}

    pub fn collect_swaps(&mut self, _: &Surface<WindowSurface>, _: &mut Schedule) {}
}
