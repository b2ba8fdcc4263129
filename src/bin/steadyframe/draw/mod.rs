//! A picture as a list of quads, with no OpenGL in it.

mod canvas;
mod font;
mod keys;
pub mod palette;
mod rect;

pub use canvas::{Canvas, LINE, Shape, Style, Vertex};
pub use font::Atlas;
use font::Font;
pub use keys::{KEY_LINE_HEIGHT, key_line};
pub use rect::Rect;

/// Red, green and blue from 0 to 1.
pub type Colour = [f32; 3];
