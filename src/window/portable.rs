//! Windows and macOS: winit tells all that can be known, and display times are estimated.

use glutin::surface::{Surface, WindowSurface};
use winit::window::Window;

use super::Survey;
use crate::{Schedule, Throttle};

pub(super) struct Platform;

impl Platform {
    pub fn new(_: &Window, _: &Surface<WindowSurface>) -> Self {
        Self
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

    pub fn before_swap(&mut self, _frame: u64) {}

    pub fn swapped(&mut self, _synced_frame: Option<u64>) {}

    pub fn collect_events(&mut self, _: &mut Schedule) {}

    pub fn collect_swaps(&mut self, _: &Surface<WindowSurface>, _: &mut Schedule) {}
}
