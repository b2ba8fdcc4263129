use anyhow::Result;
use steadyframe::{Schedule, Time};
use winit::dpi::LogicalSize;
use winit::keyboard::Key;

use crate::draw::{Canvas, Colour};

/// What a window shows.
pub trait View {
    const DEFAULT_SIZE: LogicalSize<u32>;
    /// The fewest points that it is laid out for.
    const SMALLEST: [u32; 2] = [640, 360];

    fn clear_colour(&self, time: Time) -> Colour;
    fn update(&mut self, schedule: &Schedule);
    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas);
    /// Asked after each frame. A title can cost a frame, so `None` keeps the old one.
    fn new_title(&mut self, schedule: &Schedule) -> Option<String>;
    /// Letters arrive in lower case.
    fn key(&mut self, key: Key<&str>, schedule: &mut Schedule);
    /// Runs between frames, and several times a second while there are none.
    fn idle(&mut self, schedule: &mut Schedule) -> Result<()>;
}
