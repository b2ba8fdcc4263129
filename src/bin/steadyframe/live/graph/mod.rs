//! The graph of what reached the screen.

mod history;

use std::fmt::{self, Display};

use super::readings::Screen;
use crate::draw::palette::{DIM, GREEN, KEY_CAP, ORANGE, PANEL, RULE, SKY, WHITE, mix};
use crate::draw::{Canvas, Font, Rect};
use history::{Asked, Bar, SPAN_MS};
pub use history::{History, Timing};

const PITCH: f32 = 4.0;
const LINE: f32 = 15.0;
/// The scale is a frame at 60 fps, doubled or halved.
const USUAL_MS: f64 = 1e3 / 60.0;
/// The height of the plot.
const UNITS: f64 = 2.3;
/// Bars that are too high may last this long in all, so that a few hitches do not shrink the rest.
const MOST_CUT_OFF_MS: f64 = 1500.0;

pub fn draw(canvas: &mut Canvas, area: Rect, history: &History, screen: Screen, step_ms: f64) {
    canvas.panel(area);
    let mut rest = area.inset(if canvas.is_tall() { 8.0 } else { 3.0 }).narrowed(4.0);
    heading(canvas, rest.take_top(LINE), history, screen);
    rest.take_top(if canvas.is_tall() { 3.0 } else { 0.0 });
    let axis = rest.take_left(52.0);
    let labels = rest.take_top(LINE);

    let unit_ms = unit_ms(history, step_ms);
    let end_ms = history.bars.back().map_or(0.0, |bar| bar.at_ms);
    let plot = Plot {
        area: rest,
        pitch: canvas.snap(PITCH.into()) as f32,
        end_ms,
        full_ms: UNITS * unit_ms,
    };
    for ms in [unit_ms, 2.0 * unit_ms] {
        let y = plot.y_of(ms);
        canvas.fill(Rect { y, height: 1.0, ..rest }, KEY_CAP);
        let label = Rect::new(axis.x, y - LINE / 2.0, axis.width - 6.0, LINE);
        let (value, unit) = if ms < 1000.0 { (ms, "ms") } else { (ms / 1e3, "s") };
        let decimals = usize::from(value < 100.0);
        canvas.text(
            label,
            Font::Small.in_colour(DIM).right(),
            format_args!("{value:.decimals$} {unit}"),
        );
    }

    let mut bars = history.bars.iter().copied().peekable();
    while let Some(mut bar) = bars.next() {
        while let Some(later) = bars.next_if(|later| plot.x_of(later.at_ms) == plot.x_of(bar.at_ms))
        {
            bar = bar.merged(later);
        }
        canvas.clipped(rest, |canvas| plot.bar(canvas, bar));
    }
    marks(canvas, labels, plot, history);
}

/// About one step, or more if higher bars take up a good part of the graph.
fn unit_ms(history: &History, step_ms: f64) -> f64 {
    let mut unit_ms = USUAL_MS * (step_ms / USUAL_MS).max(0.25).log2().round().exp2();
    let spans_ms = history.bars.iter().map(|bar| bar.evened_ms);
    while spans_ms.clone().filter(|&ms| ms > UNITS * unit_ms).sum::<f64>() > MOST_CUT_OFF_MS {
        unit_ms *= 2.0;
    }
    unit_ms
}

fn heading(canvas: &mut Canvas, mut line: Rect, history: &History, screen: Screen) {
    let (style, is_wide) = (Font::Small.in_colour(DIM), canvas.is_wide());
    let (missed, late) = (
        history.bars.iter().map(|bar| bar.missed_refreshes as usize).sum(),
        history.count(Timing::Late),
    );
    if late > 0 {
        let warning = Font::Small.in_colour(ORANGE).right();
        if is_wide {
            // Its bar may be cut off.
            let longest_ms = history.bars.iter().map(|bar| bar.lasted_ms).fold(0.0, f64::max);
            line = canvas.text(line, warning, format_args!(", worst {longest_ms:.0} ms"));
        }
        let (count, [one, many]) = match missed {
            0 => (late, ["late frame", "late frames"]),
            _ => (missed, ["missed refresh", "missed refreshes"]),
        };
        line = canvas.text(
            line,
            warning,
            format_args!("   {count} {}", if count == 1 { one } else { many }),
        );
    }
    if is_wide && screen.is_measured {
        let Screen { error_ms, latency_ms, .. } = screen;
        let words = format_args!("animation error {error_ms:.2} ms    latency {latency_ms:.1} ms ");
        line = canvas.text(line, style.right(), words);
    }
    let what =
        if is_wide { "Time between frames on screen, last 10 s" } else { "Frame times, last 10 s" };
    let measured = history.bars.iter().filter(|bar| bar.is_measured).count();
    let basis = match history.bars.back() {
        Some(latest) if !latest.is_measured || 2 * measured < history.bars.len() => " (estimated)",
        _ => "",
    };
    line = canvas.text(line, style, format_args!("{what}{basis}"));
    let notes = [
        (Timing::Judder, ". Uneven bars are judder"),
        (Timing::Cadence, ". Pale tops are planned"),
    ];
    if let Some((_, note)) = notes.into_iter().find(|it| is_wide && history.count(it.0) > 2) {
        canvas.text(line, style, note);
    }
}

/// A dashed line for each change of mode or target, and the names on both sides of it.
fn marks(canvas: &mut Canvas, mut labels: Rect, plot: Plot, history: &History) {
    let pairs = history.bars.iter().zip(history.bars.iter().skip(1));
    let mut changes = pairs.filter(|(before, bar)| before.asked != bar.asked).peekable();
    let mut label = |canvas: &mut Canvas, until: f32, asked: Asked, is_first: bool| {
        let room = labels.take_left(until - labels.x).narrowed(5.0);
        let style = Font::Small.in_colour(WHITE);
        if canvas.width_of(Font::Small, asked) <= room.width {
            canvas.text(room, if is_first { style.right() } else { style }, asked);
        }
    };
    if let Some((before, bar)) = changes.peek() {
        label(canvas, plot.x_of(bar.at_ms), before.asked, true);
    }
    while let Some((_, bar)) = changes.next() {
        let (x, top) = (plot.x_of(bar.at_ms) - 1.0, plot.area.y - LINE + 2.0);
        for dash in 0..((plot.area.bottom() - top) / 5.0) as u32 {
            let dash = Rect::new(x, top + 5.0 * dash as f32, 1.0, 3.0);
            canvas.fill(dash.within(Rect { x: plot.area.x, width: plot.area.width, ..dash }), DIM);
        }
        label(
            canvas,
            changes.peek().map_or(plot.area.right(), |it| plot.x_of(it.1.at_ms)),
            bar.asked,
            false,
        );
    }
}

impl Display for Asked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.mode.name())?;
        self.target_hz.map_or(Ok(()), |hz| write!(f, " {}", (hz * 100.0).round() / 100.0))
    }
}

#[derive(Clone, Copy)]
struct Plot {
    area: Rect,
    pitch: f32,
    end_ms: f64,
    full_ms: f64,
}

impl Plot {
    /// A frame stays in one column as the graph scrolls, so that no bar changes its height.
    fn x_of(self, at_ms: f64) -> f32 {
        let column_ms = SPAN_MS * f64::from(self.pitch / self.area.width);
        let age = (self.end_ms / column_ms).floor() - (at_ms / column_ms).floor();
        self.area.right().floor() - (age as f32 + 1.0) * self.pitch + 1.0
    }

    fn y_of(self, ms: f64) -> f32 {
        self.area.bottom()
            - ((ms / self.full_ms).min(1.0) as f32 * self.area.height).round().max(1.0)
    }

    fn bar(self, canvas: &mut Canvas, bar: Bar) {
        // A long frame is as wide as the columns in which nothing else came.
        let x = self.x_of(bar.at_ms);
        let left = x.min(self.x_of(bar.at_ms - bar.lasted_ms) + self.pitch);
        let span = |ms, bottom: f32| {
            Rect::new(left, self.y_of(ms), x + self.pitch - 1.0 - left, bottom - self.y_of(ms))
        };
        if bar.timing == Timing::Late {
            return canvas.fill(span(bar.lasted_ms, self.area.bottom()), ORANGE);
        }
        let colour = if bar.waits_for_monitor { GREEN } else { SKY };
        canvas.fill(span(bar.evened_ms, self.area.bottom()), colour);
        if bar.timing == Timing::Cadence {
            canvas.fill(span(bar.lasted_ms, self.y_of(bar.evened_ms)), mix(PANEL, RULE, 0.5));
        }
    }
}
