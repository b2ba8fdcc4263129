//! Text on a [`Canvas`]. It is set on whole pixels, so that it stays sharp.

use std::fmt::{Display, Write};
use std::ops::Range;

use super::font::Glyph;
use super::{Canvas, Colour, Font, Rect, Shape};

#[derive(Clone, Copy, Debug)]
enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    font: Font,
    colour: Colour,
    align: Align,
}

impl Font {
    pub const fn in_colour(self, colour: Colour) -> Style {
        Style { font: self, colour, align: Align::Left }
    }
}

impl Style {
    pub const fn centred(self) -> Self {
        Self { align: Align::Centre, ..self }
    }

    pub const fn right(self) -> Self {
        Self { align: Align::Right, ..self }
    }
}

impl Canvas {
    pub fn width_of(&mut self, font: Font, text: impl Display) -> f32 {
        let range = self.format(text);
        let width = self.atlas.width_points(font, &self.text[range.clone()]);
        self.text.truncate(range.start);
        width
    }

    /// Writes one line, centred in the height of `line`, and returns the rest of the line. What
    /// does not fit gives way to an ellipsis.
    pub fn text(&mut self, line: Rect, style: Style, text: impl Display) -> Rect {
        let range = self.format(text);
        self.last_line(line, style, range.start)
    }

    /// The same on two lines, if it needs them and `area` has room.
    pub fn paragraph(&mut self, mut area: Rect, style: Style, text: impl Display) {
        let mut start = self.format(text).start;
        let (pitch, all) = (style.font.line_points(), &self.text[start..]);
        let fits = |part: &str| self.atlas.width_points(style.font, part) <= area.width;
        let spaces = all.rmatch_indices(' ').map(|it| it.0).filter(|&at| fits(&all[..at]));
        let after_sentence =
            spaces.clone().find(|&at| all[..at].ends_with('.') && fits(&all[at..]));
        if area.height >= 2.0 * pitch
            && !fits(all)
            && let Some(length) = after_sentence.or(spaces.clone().next())
        {
            self.set(area.take_top(pitch), style, start..start + length);
            start += length + 1;
        }
        self.last_line(area.take_top(pitch), style, start);
    }

    fn format(&mut self, text: impl Display) -> Range<usize> {
        let start = self.text.len();
        let _ = write!(self.text, "{text}");
        start..self.text.len()
    }

    fn last_line(&mut self, line: Rect, style: Style, start: usize) -> Rect {
        let width = |text: &str| self.atlas.width_points(style.font, text.trim_end());
        if width(&self.text[start..]) > line.width + 0.01 {
            let room = line.width - width("…");
            while self.text.len() > start && width(&self.text[start..]) > room {
                self.text.pop();
            }
            self.text.push('…');
        }
        self.set(line, style, start..self.text.len())
    }

    fn set(&mut self, line: Rect, style: Style, range: Range<usize>) -> Rect {
        let (mut rest, width) =
            (line, self.atlas.width_points(style.font, &self.text[range.clone()]));
        let used = match style.align {
            Align::Left => rest.take_left(width),
            Align::Centre => line.narrowed((line.width - width) / 2.0),
            Align::Right => rest.take_right(width),
        };
        let (scale, capitals) = (self.atlas.pixels_per_point, style.font.capital_points());
        let baseline = ((line.y + (line.height + capitals) / 2.0) * scale).round();
        let (text, mut pen) = (std::mem::take(&mut self.text), used.x * scale);
        for character in text[range.clone()].chars() {
            let (Glyph { texels, corner }, x) = self.atlas.glyph(style.font, character, pen);
            let pixels = Rect { x: x + corner[0], y: baseline + corner[1], ..texels };
            self.push(Shape::Glyph, pixels, texels, [style.colour; 2]);
            pen += self.atlas.advance_points(style.font, character) * scale;
        }
        self.text = text;
        #[cfg(test)]
        self.written
            .push((Rect { y: baseline / scale - capitals, height: 1.3 * capitals, ..used }, range));
        rest
    }
}

#[cfg(test)]
impl Canvas {
    /// Every text of the picture, one to a line.
    pub fn words(&self) -> String {
        Vec::from_iter(self.written.iter().map(|it| &self.text[it.1.clone()])).join("\n")
    }

    /// Fails if `draw`'s text is cut short, leaves the window or overlaps other text, in windows on
    /// both sides of each change of layout.
    pub fn assert_tidy(&mut self, smallest: [u32; 2], what: &str, draw: impl Fn(&mut Self)) {
        let overlaps = |a: Rect, b: Rect| a.within(b).width > 0.01 && a.within(b).height > 0.01;
        for pixels in [
            smallest,
            [400, 900],
            [640, 360],
            [700, 480],
            [939, 479],
            [940, 300],
            [940, 480],
            [960, 540],
        ] {
            self.compose(pixels, 1.0, smallest, &draw);
            for (index, (rect, range)) in self.written.iter().enumerate() {
                let (text, inside) = (&self.text[range.clone()], rect.within(self.bounds()));
                let is_whole =
                    inside.width > rect.width - 0.01 && inside.height > rect.height - 0.01;
                let is_apart = self.written[..index].iter().all(|it| !overlaps(it.0, *rect));
                assert!(
                    !text.contains('…') && is_whole && is_apart,
                    "{what} at {pixels:?}: {text:?} in {rect:?}"
                );
            }
        }
    }
}
