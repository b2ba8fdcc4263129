use super::palette::{DIM, PANEL, YELLOW};
use super::{Canvas, Rect, Style};

pub const KEY_LINE_HEIGHT: f32 = 22.0;

/// A strip of keys and what they will do. Those that do not fit are left out, from the end.
pub fn key_line<'a>(
    canvas: &mut Canvas,
    strip: Rect,
    keys: impl IntoIterator<Item = (&'a str, &'a str)>,
) {
    canvas.fill(strip, PANEL);
    let (mut line, key_style, style) =
        (strip.narrowed(8.0), Style::strong(YELLOW), Style::body(DIM));
    for (key, action) in keys {
        if canvas.width_of(key_style, key) + canvas.width_of(style, action) + 5.0 > line.width {
            break;
        }
        line = canvas.text(line, key_style, key);
        line = canvas.text(line, style, format_args!(" {action}    "));
    }
}
