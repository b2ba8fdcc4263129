//! Noto Sans, rasterised into one texture at the window's scale. Its digits are all of one width.

use ab_glyph::{Font as _, FontRef, Outline, OutlineCurve, OutlinedGlyph, ScaleFont, point};

use super::Rect;

const BEYOND_ASCII: [char; 7] = ['×', '–', '…', '→', '↑', '←', '↓'];
const ASCII: usize = 95;
const CHARACTERS: usize = ASCII + BEYOND_ASCII.len();
/// Each glyph is kept at this many offsets within a pixel, so that letters are evenly spaced and
/// no texel is ever stretched.
const OFFSETS: usize = 3;
const WIDTH: usize = 2048;
/// The height of Noto Sans's capitals, in ems.
const CAPITALS: f32 = 0.714;
/// Blending in sRGB makes light text on a dark panel look thin, and this makes up for it.
const COVERAGE_POWER: f32 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Small,
    Body,
    Strong,
    Heading,
    /// Only for numbers.
    Figure,
}

impl Font {
    const ALL: [Self; 5] = [Self::Small, Self::Body, Self::Strong, Self::Heading, Self::Figure];

    fn em_points(self) -> f32 {
        match self {
            Self::Small => 12.0,
            Self::Body | Self::Strong => 14.0,
            Self::Heading => 19.0,
            Self::Figure => 34.0,
        }
    }

    pub fn line_points(self) -> f32 {
        (1.3 * self.em_points()).round()
    }

    pub fn capital_points(self) -> f32 {
        CAPITALS * self.em_points()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Glyph {
    pub texels: Rect,
    /// From the pen's pixel to its top left corner.
    pub corner: [f32; 2],
}

#[derive(Debug, Default)]
pub struct Atlas {
    pub pixels_per_point: f32,
    pub texels: Vec<u8>,
    /// By font, and then by character.
    characters: Vec<Character>,
}

#[derive(Debug)]
struct Character {
    advance_points: f32,
    glyphs: [Glyph; OFFSETS],
}

impl Atlas {
    pub fn bake(pixels_per_point: f32) -> Self {
        let mut atlas = Self { pixels_per_point, ..Self::default() };
        let mut pen = [0, 0];
        for font in Font::ALL {
            let is_bold = !matches!(font, Font::Small | Font::Body);
            let file = if is_bold { ttf_noto_sans::BOLD } else { ttf_noto_sans::REGULAR };
            let face = FontRef::try_from_slice(file).expect("the font is built in");
            let ems = face.height_unscaled() / face.units_per_em().expect("the font is built in");
            let face = face.as_scaled(font.em_points() * pixels_per_point * ems);
            for character in (' '..='~').chain(BEYOND_ASCII) {
                let arrow = arrow(character, face.font().units_per_em().unwrap_or_default());
                let id = face.glyph_id(if arrow.is_some() { 'M' } else { character });
                let is_needed = font != Font::Figure || matches!(character, '.' | '0'..='9');
                let outline = arrow.or_else(|| face.font().outline(id)).filter(|_| is_needed);
                let glyphs = std::array::from_fn(|offset| {
                    let at = point(offset as f32 / OFFSETS as f32, 0.0);
                    let glyph = id.with_scale_and_position(face.scale(), at);
                    let placed = outline
                        .clone()
                        .map(|it| OutlinedGlyph::new(glyph, it, face.scale_factor()));
                    placed.map(|it| atlas.add(&it, &mut pen)).unwrap_or_default()
                });
                let advance_points = face.h_advance(id) / pixels_per_point;
                atlas.characters.push(Character { advance_points, glyphs });
            }
        }
        atlas
    }

    pub fn size(&self) -> [usize; 2] {
        [WIDTH, self.texels.len() / WIDTH]
    }

    pub fn advance_points(&self, font: Font, character: char) -> f32 {
        self.character(font, character).advance_points
    }

    pub fn width_points(&self, font: Font, text: &str) -> f32 {
        text.chars().map(|it| self.advance_points(font, it)).sum()
    }

    /// The glyph for a pen at `x` pixels, and the pen's pixel.
    pub fn glyph(&self, font: Font, character: char, x: f32) -> (Glyph, f32) {
        let (steps, offsets) = ((x * OFFSETS as f32).round(), OFFSETS as f32);
        let glyph = self.character(font, character).glyphs[steps.rem_euclid(offsets) as usize];
        (glyph, steps.div_euclid(offsets))
    }

    fn character(&self, font: Font, character: char) -> &Character {
        let in_ascii = |character| character as usize - ' ' as usize;
        let index = match character {
            ' '..='~' => in_ascii(character),
            _ => (BEYOND_ASCII.iter().position(|&it| it == character))
                .map_or(in_ascii('?'), |index| ASCII + index),
        };
        &self.characters[font as usize * CHARACTERS + index]
    }

    /// Glyphs go side by side on shelves, and `pen` is the next free corner.
    fn add(&mut self, outline: &OutlinedGlyph, pen: &mut [usize; 2]) -> Glyph {
        let bounds = outline.px_bounds();
        let (width, height) = (bounds.width() as usize, bounds.height() as usize);
        if pen[0] + width > WIDTH {
            *pen = [0, self.size()[1]];
        }
        let [left, top] = *pen;
        pen[0] += width;
        self.texels.resize(self.texels.len().max((top + height) * WIDTH), 0);
        outline.draw(|x, y, coverage| {
            self.texels[(top + y as usize) * WIDTH + left + x as usize] =
                (255.0 * coverage.powf(COVERAGE_POWER)) as u8;
        });
        Glyph {
            texels: Rect::new(left as f32, top as f32, bounds.width(), bounds.height()),
            corner: [bounds.min.x, bounds.min.y],
        }
    }
}

/// The font has no arrows, so they are triangles, as wide as its M.
fn arrow(character: char, units_per_em: f32) -> Option<Outline> {
    let quarter_turns = "→↑←↓".chars().position(|it| it == character)?;
    let in_ems = |x: f32, y: f32| point((0.45 + x) * units_per_em, (0.36 + y) * units_per_em);
    let [tip, left, right] = [(0.3, 0.0), (-0.26, 0.32), (-0.26, -0.32)].map(|corner| {
        let (x, y) = (0..quarter_turns).fold(corner, |(x, y): (f32, f32), _| (-y, x));
        in_ems(x, y)
    });
    let curves =
        [(tip, left), (left, right), (right, tip)].map(|(from, to)| OutlineCurve::Line(from, to));
    let bounds = ab_glyph::Rect { min: in_ems(-0.32, 0.32), max: in_ems(0.32, -0.32) };
    Some(Outline { bounds, curves: curves.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_of_one_width_so_that_figures_stand_still() {
        let atlas = Atlas::bake(1.25);
        for font in Font::ALL {
            let zero = atlas.advance_points(font, '0');
            assert!(zero > 5.0 && ('1'..='9').all(|it| atlas.advance_points(font, it) == zero));
        }
    }
}
