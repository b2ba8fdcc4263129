//! Colours that stay apart in the common kinds of colour blindness: blue against orange, from
//! Okabe and Ito's palette, and otherwise lightness.

use super::Colour;

pub const BACKDROP: Colour = rgb(0x0b0e14);
pub const PANEL: Colour = rgb(0x161b26);
pub const WELL: Colour = rgb(0x232a3a);
pub const KEY_CAP: Colour = rgb(0x2c3446);
pub const RULE: Colour = rgb(0x5a6580);
pub const DIM: Colour = rgb(0xa6b0c4);
pub const WHITE: Colour = rgb(0xffffff);
pub const SKY: Colour = rgb(0x56b4e9);
pub const BLUE: Colour = rgb(0x0072b2);
pub const ORANGE: Colour = rgb(0xe69f00);
pub const YELLOW: Colour = rgb(0xf0e442);
pub const LAMP: Colour = rgb(0xffd98a);
pub const GREEN: Colour = rgb(0x4cc38a);
pub const PINK: Colour = rgb(0xcc79a7);
pub const VIOLET: Colour = rgb(0x7489ff);

/// `share` of the way from one colour to another.
pub fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|it| from[it] + share * (to[it] - from[it]))
}

const fn rgb(hex: u32) -> Colour {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0]
}
