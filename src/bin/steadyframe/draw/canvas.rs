use std::fmt::{Display, Write};
use std::ops::Range;

use super::{Colour, Font};

/// The smallest canvas that the views are laid out for.
const SMALLEST: [u32; 2] = [640, 360];
/// Text is as many times larger as this fits, even on a desktop that does not scale.
const ROOMY: [u32; 2] = [1100, 640];

/// Pixel position, texture position and colour.
pub type Vertex = [f32; 7];

/// Which shader fills a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Solid,
    Disc,
    Glyph,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn inset(self, by: f32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2.0 * by, self.height - 2.0 * by)
    }

    /// Cuts a strip off the top and returns it.
    pub fn take_top(&mut self, height: f32) -> Self {
        let strip = Self { height, ..*self };
        (self.y, self.height) = (self.y + height, self.height - height);
        strip
    }

    /// Cuts a strip off the bottom and returns it.
    pub fn take_bottom(&mut self, height: f32) -> Self {
        self.height -= height;
        Self { y: self.bottom(), height, ..*self }
    }

    /// The part of this that lies inside `bounds`.
    pub fn within(self, bounds: Self) -> Self {
        let (x, y) = (self.x.max(bounds.x), self.y.max(bounds.y));
        let (right, bottom) =
            (self.right().min(bounds.right()), self.bottom().min(bounds.bottom()));
        Self::new(x, y, right - x, bottom - y)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Align {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub font: Font,
    pub colour: Colour,
    pub align: Align,
}

impl Style {
    pub const fn body(colour: Colour) -> Self {
        Self { font: Font::Body, colour, align: Align::Left }
    }

    pub const fn heading(colour: Colour) -> Self {
        Self { font: Font::Heading, ..Self::body(colour) }
    }

    pub const fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }
}

/// One frame's quads. Positions are in points: whole multiples of a pixel, so text stays sharp.
/// Its buffers are reused, so a steady frame allocates nothing.
#[derive(Debug)]
pub struct Canvas {
    pixels: [u32; 2],
    pixels_per_point: f32,
    vertices: Vec<Vertex>,
    batches: Vec<(Shape, Range<usize>)>,
    /// Text goes on top of everything else, in one batch: switching shaders is slow.
    glyphs: Vec<Vertex>,
    text: String,
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            pixels: [1, 1],
            pixels_per_point: 1.0,
            vertices: Vec::new(),
            batches: Vec::new(),
            glyphs: Vec::new(),
            text: String::new(),
        }
    }

    /// Replaces the picture with what `draw` draws.
    pub fn compose(&mut self, pixels: [u32; 2], scale_factor: f64, draw: impl FnOnce(&mut Self)) {
        let times = |size: [u32; 2]| (pixels[0] / size[0]).min(pixels[1] / size[1]);
        let wanted = (scale_factor.round() as u32).max(times(ROOMY));
        self.pixels_per_point = wanted.min(times(SMALLEST)).max(1) as f32;
        self.pixels = pixels;
        self.vertices.clear();
        self.batches.clear();
        draw(self);
        self.end_layer();
    }

    /// Lets what is drawn next cover the text so far.
    pub fn end_layer(&mut self) {
        let start = self.vertices.len();
        self.vertices.append(&mut self.glyphs);
        self.batches.push((Shape::Glyph, start..self.vertices.len()));
    }

    pub fn pixels(&self) -> [u32; 2] {
        self.pixels
    }

    pub fn bounds(&self) -> Rect {
        let [width, height] = self.pixels.map(|side| side as f32 / self.pixels_per_point);
        Rect::new(0.0, 0.0, width, height)
    }

    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    pub fn batches(&self) -> &[(Shape, Range<usize>)] {
        &self.batches
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        if rect.width > 0.0 && rect.height > 0.0 {
            self.push(Shape::Solid, rect, Rect::new(0.0, 0.0, 0.0, 0.0), colour);
        }
    }

    pub fn disc(&mut self, [x, y]: [f32; 2], radius: f32, colour: Colour) {
        let rect = Rect::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius);
        self.push(Shape::Disc, rect, Rect::new(-1.0, -1.0, 2.0, 2.0), colour);
    }

    /// Writes one line, centred in the height of `line`, and returns the rest of the line.
    pub fn text(&mut self, line: Rect, style: Style, text: impl Display) -> Rect {
        self.text.clear();
        let _ = write!(self.text, "{text}");
        let [width, height] = style.font.size();
        let length = self.text.chars().count() as f32 * width;
        let left = match style.align {
            Align::Left => line.x,

            Align::Right => line.right() - length,
        };
        let top = (line.y + (line.height - height) / 2.0).round();
        for (index, character) in self.text.chars().enumerate().filter(|&(_, c)| c != ' ') {
            let [u, v] = style.font.texel(character);
            let rect = Rect::new(left.round() + index as f32 * width, top, width, height);
            let corners = self.corners(rect, Rect::new(u, v, width, height), style.colour);
            self.glyphs.extend(corners);
        }
        Rect { x: left + length, width: line.right() - left - length, ..line }
    }

    fn push(&mut self, shape: Shape, rect: Rect, texture: Rect, colour: Colour) {
        let start = self.vertices.len();
        self.vertices.extend(self.corners(rect, texture, colour));
        match self.batches.last_mut() {
            Some((last, vertices)) if *last == shape => vertices.end = self.vertices.len(),
            _ => self.batches.push((shape, start..self.vertices.len())),
        }
    }

    fn corners(&self, rect: Rect, texture: Rect, [red, green, blue]: Colour) -> [Vertex; 6] {
        [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)].map(
            |(across, down)| {
                let x = (rect.x + across * rect.width) * self.pixels_per_point;
                let y = (rect.y + down * rect.height) * self.pixels_per_point;
                [
                    x,
                    y,
                    texture.x + across * texture.width,
                    texture.y + down * texture.height,
                    red,
                    green,
                    blue,
                ]
            },
        )
    }
}
