use std::fmt::{Display, Write};
use std::ops::Range;

use super::font::Glyph;
use super::{Atlas, Colour, Font, Rect};

/// The height of a line of body text.
pub const LINE: f32 = 17.0;
/// A point grows with a window beyond this size, even on a desktop that does not scale.
const ROOMY: [u32; 2] = [960, 540];
/// In pixels for a point. Steps keep a resize from baking the font in each frame.
const SCALE_STEP: f32 = 0.25;

/// Pixel position, texture position and colour.
pub type Vertex = [f32; 7];

/// Which shader fills a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Solid,
    Disc,
    Glyph,
}

#[derive(Clone, Copy, Debug)]
enum Align {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    font: Font,
    colour: Colour,
    align: Align,
}

impl Style {
    pub const fn body(colour: Colour) -> Self {
        Self { font: Font::Body, colour, align: Align::Left }
    }

    pub const fn heading(colour: Colour) -> Self {
        Self { font: Font::Heading, ..Self::body(colour) }
    }

    pub const fn strong(colour: Colour) -> Self {
        Self { font: Font::Strong, ..Self::body(colour) }
    }

    pub const fn right(self) -> Self {
        Self { align: Align::Right, ..self }
    }
}

/// One frame's quads. Positions are in points, and text is set on whole pixels so that it stays
/// sharp. Its buffers are reused, so a steady frame allocates nothing.
#[derive(Debug, Default)]
pub struct Canvas {
    pixels: [u32; 2],
    atlas: Atlas,
    vertices: Vec<Vertex>,
    batches: Vec<(Shape, Range<usize>)>,
    /// Text goes on top of everything else, in one batch: switching shaders is slow.
    glyphs: Vec<Vertex>,
    text: String,
    #[cfg(test)]
    written: Vec<(Rect, bool)>,
}

impl Canvas {
    /// Replaces the picture with what `draw` draws. It gets at least `smallest` points, if there are
    /// as many pixels.
    pub fn compose(
        &mut self,
        pixels: [u32; 2],
        scale_factor: f64,
        smallest: [u32; 2],
        draw: impl FnOnce(&mut Self),
    ) {
        let times = |size: [u32; 2]| {
            f32::min(pixels[0] as f32 / size[0] as f32, pixels[1] as f32 / size[1] as f32)
        };
        let wanted = (scale_factor as f32).max(times(ROOMY)).min(times(smallest));
        let pixels_per_point = ((wanted / SCALE_STEP).floor() * SCALE_STEP).max(1.0);
        if pixels_per_point != self.atlas.pixels_per_point {
            self.atlas = Atlas::bake(pixels_per_point);
        }
        self.pixels = pixels;
        self.vertices.clear();
        self.batches.clear();
        #[cfg(test)]
        self.written.clear();
        draw(self);
        let start = self.vertices.len();
        self.vertices.append(&mut self.glyphs);
        self.batches.push((Shape::Glyph, start..self.vertices.len()));
    }

    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    pub fn pixels(&self) -> [u32; 2] {
        self.pixels
    }

    pub fn bounds(&self) -> Rect {
        let [width, height] = self.pixels.map(|side| side as f32 / self.atlas.pixels_per_point);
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

    /// Fills `rect` over a plain `ground`, and shades the pixels that its left and right edges cut.
    /// Its place then shows to a fraction of a pixel.
    pub fn fill_between_pixels(&mut self, rect: Rect, colour: Colour, ground: Colour) {
        if rect.width <= 0.0 {
            return;
        }
        let scale = self.atlas.pixels_per_point;
        let (left, right) = (rect.x * scale, rect.right() * scale);
        let edges = [left.floor(), left.ceil(), right.floor().max(left.ceil()), right.ceil()];
        for (&from, &to) in edges.iter().zip(&edges[1..]) {
            let share = ((to.min(right) - from.max(left)) / (to - from)).clamp(0.0, 1.0);
            let mixed = std::array::from_fn(|it| ground[it] + share * (colour[it] - ground[it]));
            self.fill(Rect { x: from / scale, width: (to - from) / scale, ..rect }, mixed);
        }
    }

    pub fn disc(&mut self, [x, y]: [f32; 2], radius: f32, colour: Colour) {
        let rect = Rect::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius);
        self.push(Shape::Disc, rect, Rect::new(-1.0, -1.0, 2.0, 2.0), colour);
    }

    pub fn width_of(&self, style: Style, text: &str) -> f32 {
        text.chars().map(|it| self.atlas.advance_points(style.font, it)).sum()
    }

    /// Writes one line, centred in the height of `line`, and returns the rest of the line. What
    /// does not fit gives way to an ellipsis.
    pub fn text(&mut self, line: Rect, style: Style, text: impl Display) -> Rect {
        self.text.clear();
        let _ = write!(self.text, "{text}");
        let is_cut = self.width_of(style, self.text.trim_end()) > line.width;
        if is_cut {
            let room = line.width - self.width_of(style, "…");
            while self.width_of(style, &self.text) > room && self.text.pop().is_some() {}
            self.text.extend((room > 0.0).then_some('…'));
        }
        let mut rest = line;
        let width = self.width_of(style, &self.text);
        let used = match style.align {
            Align::Left => {
                (rest.x, rest.width) = (line.x + width, line.width - width);
                Rect { width, ..line }
            }
            Align::Right => rest.take_right(width),
        };

        let scale = self.atlas.pixels_per_point;
        let capitals = style.font.capital_points();
        let baseline = ((line.y + (line.height + capitals) / 2.0) * scale).round();
        let mut pen = used.x * scale;
        for character in self.text.chars() {
            let (Glyph { texels, corner }, x) = self.atlas.glyph(style.font, character, pen);
            if texels.width > 0.0 {
                let pixels = Rect { x: x + corner[0], y: baseline + corner[1], ..texels };
                self.glyphs.extend(corners(pixels, texels, style.colour));
            }
            pen += self.atlas.advance_points(style.font, character) * scale;
        }
        #[cfg(test)]
        self.written.push((
            Rect { y: baseline / scale - capitals, height: 1.3 * capitals, ..used },
            is_cut,
        ));
        rest
    }

    fn push(&mut self, shape: Shape, rect: Rect, texture: Rect, colour: Colour) {
        let (start, scale) = (self.vertices.len(), self.atlas.pixels_per_point);
        let pixels =
            Rect::new(rect.x * scale, rect.y * scale, rect.width * scale, rect.height * scale);
        self.vertices.extend(corners(pixels, texture, colour));
        match self.batches.last_mut() {
            Some((last, vertices)) if *last == shape => vertices.end = self.vertices.len(),
            _ => self.batches.push((shape, start..self.vertices.len())),
        }
    }
}

fn corners(pixels: Rect, texture: Rect, [red, green, blue]: Colour) -> [Vertex; 6] {
    [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)].map(
        |(across, down)| {
            let [[x, y], [u, v]] =
                [pixels, texture].map(|it| [it.x + across * it.width, it.y + down * it.height]);
            [x, y, u, v, red, green, blue]
        },
    )
}

#[cfg(test)]
impl Canvas {
    /// Fails if `draw`'s text is cut short, leaves the window or overlaps other text, in any of
    /// these windows.
    pub fn assert_tidy(&mut self, smallest: [u32; 2], what: &str, draw: impl Fn(&mut Self)) {
        let overlaps = |a: Rect, b: Rect| a.within(b).width > 0.01 && a.within(b).height > 0.01;
        for (pixels, scale) in
            [(smallest, 1.0), ([800, 450], 1.0), ([700, 1000], 1.0), ([959, 539], 1.0)]
        {
            self.compose(pixels, scale, smallest, &draw);
            for (index, &(rect, is_cut)) in self.written.iter().enumerate() {
                let inside = rect.within(self.bounds());
                let is_whole =
                    inside.width > rect.width - 0.01 && inside.height > rect.height - 0.01;
                let is_apart = self.written[..index].iter().all(|it| !overlaps(it.0, rect));
                assert!(
                    !is_cut && is_whole && is_apart,
                    "{what} at {pixels:?}: {rect:?}, cut: {is_cut}"
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_follows_the_desktop_and_the_window_and_always_leaves_room() {
        for (pixels, scale_factor, pixels_per_point) in [
            ([640, 360], 1.0, 1.0),
            ([640, 360], 2.0, 1.0),
            ([1200, 675], 1.5, 1.5),
            ([1280, 720], 2.0, 2.0),
            ([1920, 1080], 1.0, 2.0),
            ([3840, 2160], 2.0, 4.0),
        ] {
            let mut canvas = Canvas::default();
            canvas.compose(pixels, scale_factor, [640, 360], |_| ());
            assert_eq!(canvas.atlas.pixels_per_point, pixels_per_point);
        }
    }
}
