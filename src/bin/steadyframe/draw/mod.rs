//! A picture as a list of quads, with no OpenGL in it.

mod canvas;
mod font;
mod keys;
pub mod palette;

pub use canvas::{Align, Canvas, Rect, Shape, Style, Vertex};
pub use font::{Atlas, Font};
pub use keys::{KEY_LINE_HEIGHT, key_line};

/// Red, green and blue from 0 to 1.
pub type Colour = [f32; 3];
