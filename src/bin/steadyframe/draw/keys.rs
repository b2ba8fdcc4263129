//! Key caps, which can be clicked too: a strip of the likeliest, and a list of all.

use std::fmt::Display;

use super::palette::{BACKDROP, DIM, KEY_CAP, PANEL, WHITE};
use super::{Canvas, Colour, Font, Rect};
use crate::action::Action;

pub const STRIP_HEIGHT: f32 = 20.0;
const GAP: f32 = 3.0;

/// Keys, and what they do.
pub type Hint<'a> = (&'a [Action], &'a dyn Display);

/// Lines of the help that every view has.
pub const TARGET: Hint = (Action::TARGET, &"Lower or raise the target frame rate");
pub const LOAD: Hint = (Action::LOAD, &"Take off or add 2 ms of work in each frame");
pub const PAUSE: Hint = (&[Action::Pause], &"Pause or go on");
pub const FULLSCREEN: Hint = (&[Action::Fullscreen], &"Enter or leave fullscreen");
pub const BACK: Hint = (&[Action::Back], &"Close what is open, or quit");

/// The way to the help, and as many of `hints` as fit.
pub fn strip(canvas: &mut Canvas, mut line: Rect, hints: &[Hint], is_help_shown: bool) {
    let help: Hint = (&[Action::Help], &if is_help_shown { "close help" } else { "all keys" });
    let width = width_of(canvas, help);
    hint(canvas, line.take_right(width), help);
    for &one in hints {
        let width = width_of(canvas, one);
        if width + 8.0 > line.width {
            break;
        }
        hint(canvas, line.take_left(width), one);
        line.take_left(16.0);
    }
}

pub fn help(canvas: &mut Canvas, area: Rect, hints: &[Hint]) {
    canvas.panel(area);
    let (columns, font) = if canvas.is_wide() { (2, Font::Body) } else { (1, Font::Small) };
    let rows = hints.len().div_ceil(columns);
    let pitch = ((area.height - 6.0) / rows as f32).min(40.0);
    let mut table = area.narrowed(0.03 * area.width);
    table.take_top(((area.height - pitch * rows as f32) / 2.0).floor());
    let width = table.width / columns as f32;
    for hints in hints.chunks(rows) {
        let mut column = table.take_left(width);
        for &(actions, words) in hints {
            let mut line = column.take_top(pitch);
            let height = (pitch - 2.0).min(STRIP_HEIGHT);
            caps(canvas, line.take_left(60.0).of_height(height), actions, PANEL);
            canvas.text(line, font.in_colour(WHITE), words);
        }
    }
}

fn hint(canvas: &mut Canvas, area: Rect, (actions, words): Hint) {
    caps(canvas, area, actions, BACKDROP);
    canvas.text(area, Font::Small.in_colour(DIM).right(), words);
    if let [only] = *actions {
        canvas.button(area, only);
    }
}

fn width_of(canvas: &mut Canvas, (actions, words): Hint) -> f32 {
    let caps: f32 = actions.iter().map(|&action| cap_width(canvas, action) + GAP).sum();
    caps + GAP + canvas.width_of(Font::Small, words)
}

fn caps(canvas: &mut Canvas, mut line: Rect, actions: &[Action], ground: Colour) {
    for &action in actions {
        let cap = line.take_left(cap_width(canvas, action));
        line.take_left(GAP);
        canvas.fill_rounded(cap, 4.0, KEY_CAP, ground);
        canvas.text(cap, Font::Small.in_colour(WHITE).centred(), action.key_cap());
        canvas.button(cap, action);
    }
}

fn cap_width(canvas: &mut Canvas, action: Action) -> f32 {
    (canvas.width_of(Font::Small, action.key_cap()) + 10.0).max(STRIP_HEIGHT).round()
}
