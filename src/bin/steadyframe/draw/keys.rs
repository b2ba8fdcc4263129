use super::palette::{DIM, PANEL, YELLOW};
use super::{Canvas, Font, Rect, Style};

pub const KEY_LINE_HEIGHT: f32 = 21.0;

/// A strip of keys and what they do. Those that do not fit are left out, from the end.
pub fn key_line(canvas: &mut Canvas, strip: Rect, keys: &[(&str, &str)]) {
    canvas.fill(strip, PANEL);
    let mut line = Rect { x: strip.x + 12.0, width: strip.width - 12.0, ..strip };
    for (key, action) in keys {
        if (key.len() + 1 + action.len()) as f32 * Font::Body.size()[0] > line.width {
            break;
        }
        line = canvas.text(line, Style::body(YELLOW), key);
        line = canvas.text(line, Style::body(DIM), format_args!(" {action}  "));
    }
}
