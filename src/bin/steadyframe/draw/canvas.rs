use super::palette::{BACKDROP, PANEL, mix};
use super::{Atlas, Colour, Rect};
use crate::action::Action;

/// A point grows with a window beyond this size, even on a desktop that does not scale.
const USUAL_SIZE: [u32; 2] = [960, 540];
/// In a window of fewer points, views pack their parts more tightly.
const WIDE: f32 = 940.0;
const TALL: f32 = 480.0;
/// In pixels for a point. Steps keep a resize from baking the font in each frame.
const SCALE_STEP: f32 = 0.25;
pub const PANEL_RADIUS: f32 = 7.0;

/// Pixel position, texture position and colour.
pub type Vertex = [f32; 7];

/// Which shader fills a quad. Each kind lies on top of those before it, since switching is slow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Solid,
    Corner,
    Glyph,
}

/// One frame's quads, with positions in points. Its buffers are reused, so a steady frame allocates
/// nothing.
#[derive(Debug, Default)]
pub struct Canvas {
    pixels: [u32; 2],
    pub(super) atlas: Atlas,
    /// By [`Shape`].
    vertices: [Vec<Vertex>; 3],
    /// In pixels.
    clip: Rect,
    buttons: Vec<(Rect, Action)>,
    pub(super) text: String,
    /// Where each text is, and what it says.
    #[cfg(test)]
    pub(super) written: Vec<(Rect, std::ops::Range<usize>)>,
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
        let wanted = (scale_factor as f32).max(times(USUAL_SIZE)).min(times(smallest));
        let pixels_per_point = ((wanted / SCALE_STEP).floor() * SCALE_STEP).max(1.0);
        if pixels_per_point != self.atlas.pixels_per_point {
            self.atlas = Atlas::bake(pixels_per_point);
        }
        self.pixels = pixels;
        self.clip = Rect::new(0.0, 0.0, pixels[0] as f32, pixels[1] as f32);
        // Room for the busiest picture, so that no later one has to grow.
        for vertices in &mut self.vertices {
            vertices.clear();
            vertices.reserve(1 << 14);
        }
        self.buttons.clear();
        self.text.clear();
        self.text.reserve(1 << 12);
        #[cfg(test)]
        self.written.clear();
        draw(self);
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

    pub fn is_wide(&self) -> bool {
        self.bounds().width >= WIDE
    }

    pub fn is_tall(&self) -> bool {
        self.bounds().height >= TALL
    }

    pub fn vertices(&self, shape: Shape) -> &[Vertex] {
        &self.vertices[shape as usize]
    }

    /// The nearest length that is a whole number of pixels.
    pub fn snap(&self, points: f64) -> f64 {
        let scale = f64::from(self.atlas.pixels_per_point);
        (points * scale).round() / scale
    }

    /// Keeps what `draw` draws inside `area`.
    pub fn clipped(&mut self, area: Rect, draw: impl FnOnce(&mut Self)) {
        let outer = self.clip;
        self.clip = self.in_pixels(area).within(outer);
        draw(self);
        self.clip = outer;
    }

    pub fn fill(&mut self, rect: Rect, colour: Colour) {
        self.fade(rect, [colour; 2]);
    }

    /// From one colour at the top to another at the bottom.
    pub fn fade(&mut self, rect: Rect, colours: [Colour; 2]) {
        self.push(Shape::Solid, self.in_pixels(rect), Rect::default(), colours);
    }

    /// Fills `rect` over a plain `ground`, and shades the pixels that its left and right edges cut.
    /// Its place then shows to a fraction of a pixel.
    pub fn fill_between_pixels(&mut self, rect: Rect, colour: Colour, ground: Colour) {
        let scale = self.atlas.pixels_per_point;
        let (left, right) = (rect.x * scale, rect.right() * scale);
        let edges = [left.floor(), left.ceil(), right.floor().max(left.ceil()), right.ceil()];
        for (&from, &to) in edges.iter().zip(&edges[1..]) {
            let share = ((to.min(right) - from.max(left)) / (to - from)).clamp(0.0, 1.0);
            let part = Rect { x: from / scale, width: (to - from) / scale, ..rect };
            self.fill(part, mix(ground, colour, share));
        }
    }

    /// Paints the corners of `rect` with the `ground` that lies around it.
    pub fn round_off(&mut self, rect: Rect, radius: f32, ground: Colour) {
        let rect = self.in_pixels(rect);
        let side = (radius * self.atlas.pixels_per_point).round();
        let side = side.min(rect.width / 2.0).min(rect.height / 2.0);
        for (x, u) in [(rect.x, -1.0), (rect.right() - side, 0.0)] {
            for (y, v) in [(rect.y, -1.0), (rect.bottom() - side, 0.0)] {
                let quarter = Rect::new(u, v, 1.0, 1.0);
                self.push(Shape::Corner, Rect::new(x, y, side, side), quarter, [ground; 2]);
            }
        }
    }

    pub fn fill_rounded(&mut self, rect: Rect, radius: f32, colour: Colour, ground: Colour) {
        self.fill(rect, colour);
        self.round_off(rect, radius, ground);
    }

    pub fn disc(&mut self, [x, y]: [f32; 2], radius: f32, colour: Colour, ground: Colour) {
        let square = Rect::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius);
        self.fill_rounded(square, radius, colour, ground);
    }

    pub fn panel(&mut self, rect: Rect) {
        self.fill_rounded(rect, PANEL_RADIUS, PANEL, BACKDROP);
    }

    /// Covers all but `openings` with the backdrop. They lie one above the other, in order.
    pub fn frame_around(&mut self, openings: impl IntoIterator<Item = Rect>) {
        let mut rest = self.bounds();
        for opening in openings {
            self.fill(rest.take_top(opening.y - rest.y), BACKDROP);
            let mut beside = rest.take_top(opening.height);
            self.fill(beside.take_left(opening.x), BACKDROP);
            self.fill(beside.take_right(beside.right() - opening.right()), BACKDROP);
        }
        self.fill(rest, BACKDROP);
    }

    /// Makes a click in `area` ask for `action`.
    pub fn button(&mut self, area: Rect, action: Action) {
        self.buttons.push((self.in_pixels(area), action));
    }

    pub fn action_at(&self, [x, y]: [f32; 2]) -> Option<Action> {
        let is_hit = |it: Rect| (it.x..it.right()).contains(&x) && (it.y..it.bottom()).contains(&y);
        self.buttons.iter().find(|it| is_hit(it.0)).map(|it| it.1)
    }

    /// Edges fall on whole pixels, so that none blurs. Whole points often fall on half pixels, where
    /// plain rounding would go either way as a shape moves.
    fn in_pixels(&self, rect: Rect) -> Rect {
        let [left, top, right, bottom] = [rect.x, rect.y, rect.right(), rect.bottom()]
            .map(|points| (points * self.atlas.pixels_per_point + 0.55).floor());
        Rect::new(left, top, right - left, bottom - top)
    }

    pub(super) fn push(&mut self, shape: Shape, pixels: Rect, texture: Rect, colours: [Colour; 2]) {
        let seen = pixels.within(self.clip);
        if seen.width <= 0.0 || seen.height <= 0.0 {
            return;
        }
        let vertex = |x: f32, y: f32| {
            let (across, down) = ((x - pixels.x) / pixels.width, (y - pixels.y) / pixels.height);
            let [red, green, blue] = mix(colours[0], colours[1], down);
            [
                x,
                y,
                texture.x + across * texture.width,
                texture.y + down * texture.height,
                red,
                green,
                blue,
            ]
        };
        let [top, bottom] =
            [seen.y, seen.bottom()].map(|y| [vertex(seen.x, y), vertex(seen.right(), y)]);
        self.vertices[shape as usize]
            .extend([top[0], top[1], bottom[0], bottom[0], top[1], bottom[1]]);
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
