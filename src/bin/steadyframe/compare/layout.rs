//! How the comparison is drawn.

use std::fmt::Display;

use steadyframe::{Pacing, Timestamp};

use super::pane::{Figures, HISTORY, Loop, Pane};
use super::{Compare, Setup};
use crate::draw::palette::{BLUE, DIM, ORANGE, PANEL, RULE, SKY, WELL, WHITE, YELLOW};
use crate::draw::{Canvas, Colour, KEY_LINE_HEIGHT, LINE, Rect, Style, key_line};

/// A narrower window gets shorter words.
const WIDE: f32 = 900.0;
const VISIBLE_MS: f64 = 1.0;
/// The bar crosses its screen in a quarter of a simulated second, so one frame's step is plain.
const SWEEPS_PER_S: f64 = 4.0;
const BAR_SHARE: f32 = 0.12;
/// Where the bar starts, so that the first picture has it in the open.
const FIRST_PHASE: f64 = 0.3;

pub fn draw(canvas: &mut Canvas, compare: &Compare, paused: bool) {
    let mut rest = canvas.bounds();
    let keys = [
        ("Space", if paused { "play" } else { "pause" }),
        (".", "step"),
        ("-/+", "change speed"),
        ("E/R", "change monitor"),
        ("Up/Down", "change target"),
        ("Left/Right", "change load"),
        ("F", "fullscreen"),
    ];
    key_line(canvas, rest.take_bottom(KEY_LINE_HEIGHT), keys);
    let (is_wide, gap) = (rest.width >= WIDE, if rest.height < 480.0 { 2.0 } else { 6.0 });
    rest = rest.narrowed(gap);
    header(canvas, rest.take_top(LINE + 2.0 * gap).narrowed(6.0), compare, paused);
    legend(canvas, rest.take_bottom(LINE + gap).narrowed(6.0), is_wide);

    // One above the other, so that the eye can set one bar against the next.
    let height = (rest.height / compare.panes.len() as f32).floor() - gap;
    for pane in &compare.panes {
        let card = rest.take_top(height);
        rest.take_top(gap);
        canvas.fill(card, PANEL);
        let mut inside = card.narrowed(6.0);
        let title = canvas.text(inside.take_top(LINE + gap), Style::strong(SKY), pane.kind.name());
        canvas.text(title, Style::body(DIM), format_args!("   {}", caption(pane)));
        inside.take_bottom(gap);
        figures(canvas, &mut inside, pane, is_wide);
        let history = inside.take_right((0.3 * inside.width).round());
        timeline(canvas, history, pane, compare.progress);
        inside.take_right(8.0);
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
        rest = canvas.text(rest, Style::body(WHITE), format_args!(" {value}     "));
    };
    item("simulated monitor", &refresh);
    item("target", &target);
    match load.spread.is_zero() {
        true => item("load", &format_args!("{least} ms")),
        false => item("load", &format_args!("{least}..{most} ms")),
    }
    let style = Style::body(YELLOW).right();
    match paused {
        true => canvas.text(line, style, "paused"),
        false => canvas.text(
            line,
            style,
            format_args!("{}x slower", (10.0 / compare.speed).round() / 10.0),
        ),
    };
}

fn legend(canvas: &mut Canvas, line: Rect, is_wide: bool) {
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
        let label = if is_wide { long } else { short };
        rest = canvas.text(rest, Style::body(DIM), format_args!("    {label}     "));
    }
}

fn caption(pane: &Pane) -> &'static str {
    let status = pane.status();
    match pane.kind {
        Loop::Vsync => "Waits for each refresh. The bar should be whole, and on the line.",
        Loop::Limiter => "Waits for a timer. Look for the bar breaking at the orange tear.",
        Loop::Uncapped => "Never waits. Look for more tears but smaller ones, and little latency.",
        Loop::PlainCap if pane.figures().error_ms < 0.1 => {
            "A plain cap and the raw delta. On this monitor its bar too lands on the line."
        }
        Loop::PlainCap => {
            "A plain cap and the raw delta. The bar is whole, but lands beside the line."
        }
        Loop::Auto if status.pacing == Pacing::Vsync => {
            "Chose vsync. The bar should be whole, and on the line."
        }
        Loop::Auto if status.swap_interval > 0 => {
            "Draws each frame for its refresh. The bar is whole, and lands on the line."
        }
        Loop::Auto => {
            "Chose the limiter, as the monitor is slower than the target. Look for tears."
        }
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

/// Takes its room off the right of `rest`.
fn figures(canvas: &mut Canvas, rest: &mut Rect, pane: &Pane, is_wide: bool) {
    let Figures { fps, error_ms, tears_per_s, latency_ms } = pane.figures();
    let warning = |is_due| if is_due { ORANGE } else { WHITE };
    let (error, error_width) = if is_wide { ("animation error", 160.0) } else { ("error", 112.0) };
    let columns = [
        (
            error_width,
            [
                (error, format_args!("{error_ms:.2} ms"), warning(error_ms >= VISIBLE_MS)),
                ("latency", format_args!("{latency_ms:.1} ms"), WHITE),
            ],
        ),
        (
            84.0,
            [
                ("fps", format_args!("{fps:.1}"), WHITE),
                ("tears", format_args!("{tears_per_s:.0}/s"), warning(tears_per_s > 0.0)),
            ],
        ),
    ];
    for (width, rows) in columns {
        let mut column = rest.take_right(width);
        rest.take_right(14.0);
        for (name, value, colour) in rows {
            let line = canvas.text(column.take_top(LINE), Style::body(colour).right(), value);
            canvas.text(line, Style::body(DIM), name);
        }
    }
}
