use anyhow::Result;
use steadyframe::{Schedule, Time};
use winit::dpi::LogicalSize;

use crate::action::Action;
use crate::draw::{Canvas, Colour};

/// What a window shows.
pub trait View {
    /// The title that it opens with.
    const TITLE: &str = "steadyframe";
    const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(960, 540);
    /// The fewest points that it is laid out for.
    const SMALLEST: [u32; 2] = [400, 300];

    fn clear_colour(&self, time: Time) -> Colour;
    fn update(&mut self, schedule: &Schedule);
    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas);

    /// Asked after each frame. A title can cost a frame, so `None` keeps the old one.
    fn new_title(&mut self, _: &Schedule) -> Option<String> {
        None
    }

    fn act(&mut self, _: Action, _: &mut Schedule) {}

    /// What closes the help or whatever else is open, if anything is.
    fn way_back(&self) -> Option<Action> {
        None
    }

    /// Runs between frames, and several times a second while there are none.
    fn idle(&mut self, _: &mut Schedule) -> Result<()> {
        Ok(())
    }
}
