//! The tabs, the FPS and `Time`'s other values.

use std::fmt::{self, Display};

use steadyframe::{Mode, Schedule};

use super::pace;
use super::readings::Readings;
use crate::action::Action;
use crate::draw::palette::{BACKDROP, DIM, PANEL, SKY, WHITE, mix};
use crate::draw::{Canvas, Colour, Font, Rect};

const TABS: [(Mode, &str); 4] = [
    (Mode::Auto, "Auto"),
    (Mode::Vsync, "Vsync"),
    (Mode::Limiter, "Limiter"),
    (Mode::Uncapped, "Uncapped"),
];

pub fn tabs(canvas: &mut Canvas, area: Rect, chosen: Mode) {
    canvas.panel(area);
    let mut rest = area.inset(if canvas.is_tall() { 4.0 } else { 2.0 });
    let widths = TABS.map(|(_, name)| canvas.width_of(Font::Strong, format_args!("0 {name}")));
    let padding = (rest.width - widths.iter().sum::<f32>()) / TABS.len() as f32;
    for ((mode, name), width) in TABS.into_iter().zip(widths) {
        let (tab, action) = (rest.take_left(width + padding), Action::Mode(mode));
        let (font, ink, ground) =
            if mode == chosen { (Font::Strong, BACKDROP, SKY) } else { (Font::Body, WHITE, PANEL) };
        if mode == chosen {
            canvas.fill_rounded(tab, 5.0, ground, PANEL);
        }
        let key = format_args!("{} ", action.key_cap());
        let line = canvas.text(
            tab.narrowed(padding / 2.0),
            Font::Body.in_colour(mix(ground, ink, 0.65)),
            key,
        );
        canvas.text(line, font.in_colour(ink), name);
        canvas.button(tab, action);
    }
}

pub fn status(canvas: &mut Canvas, mut line: Rect, colour: Colour, words: impl Display) {
    let dot = line.take_left(16.0).of_height(0.0);
    canvas.disc([dot.x + 5.0, dot.y + 1.0], 4.0, colour, BACKDROP);
    canvas.text(line, Font::Body.in_colour(colour), words);
}

pub fn fps(canvas: &mut Canvas, area: Rect, fps: f64) {
    let font = if canvas.is_wide() && canvas.is_tall() { Font::Figure } else { Font::Heading };
    // The unit stands on the figure's baseline.
    let drop = (font.capital_points() - Font::Body.capital_points()) / 2.0;
    let rest =
        canvas.text(Rect { y: area.y + drop, ..area }, Font::Body.in_colour(DIM).right(), " fps");
    let decimals = if fps < 999.0 { 2 } else { 0 };
    canvas.text(
        Rect { y: area.y, ..rest },
        font.in_colour(WHITE).right(),
        format_args!("{fps:.decimals$}"),
    );
}

pub fn values(canvas: &mut Canvas, mut area: Rect, schedule: &Schedule, readings: &Readings) {
    let (time, delta_ms) = (schedule.time(), readings.time.delta_secs() * 1e3);
    let total_s = time.total().as_secs_f64();
    let monitor = fmt::from_fn(|f| match pace::known_refresh_hz(schedule.status()) {
        Some(hz) => write!(f, "{hz:.2} Hz"),
        None => f.write_str("unknown"),
    });
    let decimals = if total_s < 1000.0 { 2 } else { 0 };
    let values: [(&str, &dyn Display); 4] = [
        ("frame", &time.frame_count()),
        ("total time", &format_args!("{total_s:.decimals$} s")),
        ("delta time", &format_args!("{delta_ms:.2} ms")),
        ("monitor", &monitor),
    ];
    // The monitor's is no value of `Time`, so it is the one to go.
    let count: u8 = if area.width < 600.0 { 3 } else { 4 };
    let (is_tall, gap) = (canvas.is_tall(), if canvas.is_tall() { 9.0 } else { 3.0 });
    let width = (area.width + gap) / f32::from(count) - gap;
    for (name, value) in &values[..count.into()] {
        let card = area.take_left(width);
        canvas.fill(area.take_left(gap), BACKDROP);
        canvas.panel(card);
        if is_tall {
            let mut inside = card.inset(5.0).narrowed(if count == 4 { 7.0 } else { 2.0 });
            canvas.text(inside.take_top(16.0), Font::Small.in_colour(DIM), name);
            canvas.text(inside, Font::Heading.in_colour(WHITE), value);
        } else {
            let rest = canvas.text(card.narrowed(4.0), Font::Small.in_colour(DIM), name);
            canvas.text(rest, Font::Small.in_colour(WHITE), format_args!(" {value}"));
        }
    }
}
