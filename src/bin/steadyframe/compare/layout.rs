//! How the comparison is drawn.

use std::fmt::Display;

use steadyframe::{Mode, Pacing, Timestamp};

use super::pane::{HISTORY, Pane};
use super::{Compare, Setup};
use crate::draw::palette::{BLUE, DIM, ORANGE, PANEL, RULE, SKY, WELL, WHITE, YELLOW};
use crate::draw::{Align, Canvas, Colour, Font, KEY_LINE_HEIGHT, Rect, Style, key_line};

const LINE: f32 = 15.0;
/// The bar crosses its screen in a quarter of a simulated second, so one frame's step is plain.
const SWEEPS_PER_S: f64 = 4.0;
const BAR_SHARE: f32 = 0.12;
/// Where the bar starts, so that the first picture has it in the open.
const FIRST_PHASE: f64 = 0.3;
const KEYS: [(&str, &str); 7] = [
    ("Space", "pause"),
    (".", "step"),
    ("-/+", "speed"),
    ("E/R", "refresh"),
    ("Up/Down", "target"),
    ("Left/Right", "load"),
    ("F", "fullscreen"),
];

pub fn draw(canvas: &mut Canvas, compare: &Compare, paused: bool) {
    let mut rest = canvas.bounds();
    key_line(canvas, rest.take_bottom(KEY_LINE_HEIGHT), &KEYS);
    let gap = if rest.width < 900.0 { 6.0 } else { 12.0 };
    rest = Rect { x: gap, width: rest.width - 2.0 * gap, ..rest };
    header(canvas, rest.take_top(18.0 + 2.0 * gap), compare, paused);
    legend(canvas, rest.take_bottom(12.0 + 2.0 * gap));

    let width = ((rest.width - 3.0 * gap) / 4.0).floor();
    for (index, pane) in compare.panes.iter().enumerate() {
        let card = Rect { x: rest.x + index as f32 * (width + gap), width, ..rest };
        canvas.fill(card, PANEL);
        let mut inside = card.inset(gap);
        canvas.text(inside.take_top(20.0), Style::heading(SKY), pane.name());
        canvas.text(inside.take_top(LINE), Style::body(DIM), subtitle(pane));
        inside.take_top(gap);
        figures(canvas, inside.take_bottom(4.0 * LINE), pane);
        inside.take_bottom(gap);
        timeline(canvas, inside.take_bottom(16.0 + 3.0 * gap), pane, compare.progress);
        inside.take_bottom(gap);
        let trail_area = inside.take_bottom(4.0 + gap);
        let track = Track { area: inside, played_s: compare.played_s };
        screen(canvas, track, pane);
        trail(canvas, Track { area: trail_area, ..track }, pane);
    }
}

fn header(canvas: &mut Canvas, line: Rect, compare: &Compare, paused: bool) {
    let Setup { refresh, target, load } = compare.setup;
    let [least, most] =
        [load.least, load.least + load.spread].map(|work| work.as_micros() as f32 / 1e3);
    let mut rest = line;
    let mut item = |name: &str, value: &dyn Display| {
        rest = canvas.text(rest, Style::body(DIM), name);
        rest = canvas.text(rest, Style::body(WHITE), format_args!(" {value}  "));
    };
    item("simulated monitor", &refresh);
    item("target", &target);
    match load.spread.is_zero() {
        true => item("load", &format_args!("{least} ms")),
        false => item("load", &format_args!("{least}..{most} ms")),
    }
    let style = Style::body(YELLOW).aligned(Align::Right);
    match paused {
        true => canvas.text(line, style, "paused"),
        false => canvas.text(
            line,
            style,
            format_args!("{}x slower", (10.0 / compare.speed).round() / 10.0),
        ),
    };
}

fn legend(canvas: &mut Canvas, line: Rect) {
    let items: [(Colour, &str, &str); 6] = [
        (WHITE, "the object as scanned out", "object"),
        (YELLOW, "where it ought to be", "ought to be"),
        (ORANGE, "tear", "tear"),
        (DIM, "frame being drawn", "being drawn"),
        (SKY, "frame on screen", "on screen"),
        (RULE, "refresh", "refresh"),
    ];
    let mut rest = line;
    for (colour, long, short) in items {
        canvas
            .fill(Rect::new(rest.x, (line.y + line.height / 2.0 - 4.0).round(), 8.0, 8.0), colour);
        let label = if line.width < 120.0 * Font::Body.size()[0] { short } else { long };
        rest = canvas.text(rest, Style::body(DIM), format_args!("  {label}  "));
    }
}

fn subtitle(pane: &Pane) -> &'static str {
    let status = pane.status();
    match (pane.settings().mode, status.pacing) {
        (Mode::Vsync, _) => "waits for a refresh",
        (Mode::Limiter, _) => "waits for a timer",
        (Mode::Uncapped, _) => "never waits",
        (Mode::Auto, Pacing::Vsync) => "chose vsync",
        (Mode::Auto, _) if status.swap_interval > 0 => "limiter with vsync",
        (Mode::Auto, _) => "chose the limiter",
    }
}

/// The path that the object moves along, and wraps around.
#[derive(Clone, Copy)]
struct Track {
    area: Rect,
    played_s: f64,
}

impl Track {
    /// Fills a column that is centred on where the object is `ahead_s` from the refresh on show.
    fn mark(self, canvas: &mut Canvas, ahead_s: f64, width: f32, rows: Rect, colour: Colour) {
        let phase = (FIRST_PHASE + (self.played_s + ahead_s) * SWEEPS_PER_S).rem_euclid(1.0) as f32;
        for lap in [-1.0, 0.0, 1.0] {
            let x = (self.area.x + (phase + lap) * self.area.width - width / 2.0).round();
            canvas.fill(Rect { x, width, ..rows }.within(self.area), colour);
        }
    }
}

fn screen(canvas: &mut Canvas, track: Track, pane: &Pane) {
    let area = track.area;
    canvas.fill(area, WELL);
    let row = |share: f64| (area.y + share as f32 * area.height).round();
    let mut bands = pane.bands().peekable();
    while let Some(band) = bands.next() {
        let (top, bottom) = (row(band.top), row(bands.peek().map_or(1.0, |next| next.top)));
        let rows = Rect { y: top, height: bottom - top, ..area };
        track.mark(canvas, band.ahead_s, (BAR_SHARE * area.width / 2.0).round() * 2.0, rows, WHITE);
        if band.top > 0.0 {
            canvas.fill(Rect { height: 1.0, ..rows }.within(area), ORANGE);
        }
    }
    // A dashed line with a dark edge shows on the white bar as well as beside it.
    for dash in 0..(area.height / 12.0).ceil() as u32 {
        let rows = Rect { y: area.y + 12.0 * dash as f32, height: 8.0, ..area };
        track.mark(canvas, 0.0, 4.0, rows, WELL);
        track.mark(canvas, 0.0, 2.0, rows, YELLOW);
    }
}

/// A tick for each place that the object has been drawn in, so that a still picture shows its
/// steps.
fn trail(canvas: &mut Canvas, track: Track, pane: &Pane) {
    let rows = Rect { y: track.area.y + 3.0, ..track.area };
    let shown = pane.frames().iter().filter(|drawn| drawn.frame.shown.at <= pane.refresh);
    for ahead_s in
        shown.map(|drawn| pane.ahead_s(drawn)).filter(|ahead_s| ahead_s * SWEEPS_PER_S > -0.4)
    {
        track.mark(canvas, ahead_s, 1.0, rows, WHITE);
    }
}

fn timeline(canvas: &mut Canvas, area: Rect, pane: &Pane, progress: f64) {
    canvas.fill(area, WELL);
    let refreshes = if area.width < 200.0 { HISTORY / 2 } else { HISTORY - 2 };
    let refresh_width = area.width / refreshes as f32;
    let period_ns = pane.period.as_nanos() as f64;
    let x_of = |at: Timestamp| {
        let from_edge = at.ns_since(pane.refresh) / period_ns - 1.0 - progress;
        (area.right() + from_edge as f32 * refresh_width).round()
    };
    let lane_height = (area.height * 0.3).round();
    let span = |from: Timestamp, to: Timestamp, y: f32| {
        Rect::new(x_of(from), y, (x_of(to) - x_of(from) - 1.0).max(1.0), lane_height).within(area)
    };
    let (drawing_y, showing_y) =
        (area.y + (area.height * 0.12).round(), area.y + (area.height * 0.54).round());

    for back in 0..=refreshes {
        let x = x_of(pane.refresh + pane.period - pane.period * back);
        canvas.fill(Rect { x, width: 1.0, ..area }.within(area), RULE);
    }
    for (drawn, next) in pane.frames().iter().zip(pane.frames().iter().skip(1)) {
        let frame = drawn.frame;
        canvas.fill(span(frame.start, frame.start + drawn.work, drawing_y), DIM);
        let colour = if frame.time.frame_count() % 2 == 0 { SKY } else { BLUE };
        canvas.fill(span(frame.shown.at, next.frame.shown.at, showing_y), colour);
        if frame.shown.tear.is_some() {
            let mark = Rect::new(x_of(frame.shown.at) - 1.0, showing_y - 2.0, 2.0, area.height);
            canvas.fill(mark.within(area), ORANGE);
        }
    }
}

fn figures(canvas: &mut Canvas, mut area: Rect, pane: &Pane) {
    let figures = pane.figures();
    let error = if area.width < 190.0 { "error" } else { "animation error" };
    let rows = [
        ("fps", format_args!("{:.1}", figures.fps), WHITE),
        (
            error,
            format_args!("{:.2} ms", figures.error_ms),
            if figures.error_ms >= 1.0 { ORANGE } else { WHITE },
        ),
        (
            "tears",
            format_args!("{:.0} /s", figures.tears_per_s),
            if figures.tears_per_s > 0.0 { ORANGE } else { WHITE },
        ),
        ("latency", format_args!("{:.1} ms", figures.latency_ms), WHITE),
    ];
    for (name, value, colour) in rows {
        let line = area.take_top(LINE);
        canvas.text(line, Style::body(DIM), name);
        canvas.text(line, Style::body(colour).aligned(Align::Right), value);
    }
}
