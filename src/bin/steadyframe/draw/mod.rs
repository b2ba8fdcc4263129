//! A picture as a list of quads, with no OpenGL in it.

mod canvas;
mod font;
pub mod keys;
mod marks;
pub mod palette;
mod rect;
mod text;

pub use canvas::{Canvas, PANEL_RADIUS, Shape, Vertex};
pub use font::{Atlas, Font};
pub use marks::mark_tear;
pub use rect::Rect;

/// Red, green and blue from 0 to 1.
pub type Colour = [f32; 3];
