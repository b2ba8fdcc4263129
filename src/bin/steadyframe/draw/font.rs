//! Bitmap fonts, baked into one texture.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, ascii};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};

const CELL_HEIGHT: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    Body,
    Heading,
}

impl Font {
    fn bitmap(self) -> &'static MonoFont<'static> {
        match self {
            Self::Body => &ascii::FONT_7X13,
            Self::Heading => &ascii::FONT_10X20,
        }
    }

    /// The width and height of every glyph.
    pub fn size(self) -> [f32; 2] {
        let Size { width, height } = self.bitmap().character_size;
        [width as f32, height as f32]
    }

    /// The top left texel of a glyph in the atlas, which has one row of ASCII for each font.
    pub fn texel(self, character: char) -> [f32; 2] {
        let shown = if character.is_ascii_graphic() { character } else { '?' };
        [(shown as u32 - ' ' as u32) as f32 * self.size()[0], (self as u32 * CELL_HEIGHT) as f32]
    }
}

pub struct Atlas {
    pub texels: Vec<u8>,
}

impl Atlas {
    pub const SIZE: [u32; 2] = [960, 2 * CELL_HEIGHT];

    pub fn bake() -> Self {
        let mut atlas = Self { texels: vec![0; (Self::SIZE[0] * Self::SIZE[1]) as usize] };
        let glyphs: String = (' '..='~').collect();
        for font in [Font::Body, Font::Heading] {
            let style = MonoTextStyle::new(font.bitmap(), BinaryColor::On);
            let origin = Point::new(0, font.texel('!')[1] as i32);
            let Ok(_) = Text::with_baseline(&glyphs, origin, style, Baseline::Top).draw(&mut atlas);
        }
        atlas
    }
}

impl OriginDimensions for Atlas {
    fn size(&self) -> Size {
        Self::SIZE.into()
    }
}

impl DrawTarget for Atlas {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, _) in pixels {
            self.texels[(at.y * Self::SIZE[0] as i32 + at.x) as usize] = u8::MAX;
        }
        Ok(())
    }
}
