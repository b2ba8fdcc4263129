//! The six cards, with their words and figures.

use std::fmt::{self, Display};

use super::pane::{Figures, Loop, Pane};
use super::{Compare, Setup, screen};
use crate::action::Action;
use crate::draw::keys::{self, Hint};
use crate::draw::palette::{DIM, ORANGE, SKY, WHITE};
use crate::draw::{Canvas, Font, Rect};
use crate::steps::load_in_words;

/// An animation error that the eye begins to notice.
const VISIBLE_MS: f64 = 1.0;
const LINE: f32 = 15.0;

const HELP: &[Hint] = &[
    (&[Action::Compare], &"Go back to the scene"),
    keys::PAUSE,
    (&[Action::Step], &"Step to the end of the next refresh"),
    (Action::SPEED, &"Play slower or faster"),
    (Action::REFRESH, &"Lower or raise the monitors' refresh rate"),
    keys::TARGET,
    keys::LOAD,
    keys::FULLSCREEN,
    keys::BACK,
];

pub fn draw(canvas: &mut Canvas, compare: &Compare, is_paused: bool) {
    let window = canvas.bounds();
    // Only then is there room for captions and timelines.
    let is_roomy = canvas.is_wide() && canvas.is_tall();
    let gap = if is_roomy { 9.0 } else { 4.0 };
    let mut rest = if is_roomy { window.inset(12.0).narrowed(4.0) } else { window.inset(5.0) };
    key_strip(canvas, rest.take_bottom(keys::STRIP_HEIGHT), compare, is_paused);
    heading(canvas, rest.take_top(18.0), compare, is_paused);
    rest.take_top(gap);
    rest.take_bottom(gap);
    if compare.is_help_shown {
        return keys::help(canvas, rest, &HELP[usize::from(!compare.is_in_window)..]);
    }

    let (width, height) = ((rest.width - 2.0 * gap) / 3.0, (rest.height - gap) / 2.0);
    for panes in compare.panes.chunks(3) {
        let mut row = rest.take_top(height.floor());
        rest.take_top(gap);
        for pane in panes {
            card(canvas, row.take_left(width.floor()), pane, is_roomy);
            row.take_left(gap);
        }
    }
}

fn heading(canvas: &mut Canvas, line: Rect, compare: &Compare, is_paused: bool) {
    let (font, lesson) = match canvas.is_wide() {
        true => (
            Font::Body,
            "The white beam redraws each screen from the top. Under vsync, dashes show where the tower belongs.",
        ),
        false => (Font::Small, "The white line is the beam."),
    };
    let speed = fmt::from_fn(|f| match (10.0 / compare.speed).round() / 10.0 {
        _ if is_paused => f.write_str("paused"),
        1.0 => f.write_str("at full speed"),
        times => write!(f, "{times}× slower"),
    });
    let words = format_args!("Simulated {}, {speed}", compare.setup.refresh);
    let line = canvas.text(line, font.in_colour(DIM).right(), words);
    canvas.text(line, font.in_colour(WHITE), lesson);
}

fn key_strip(canvas: &mut Canvas, line: Rect, compare: &Compare, is_paused: bool) {
    let Setup { target, load, .. } = compare.setup;
    let hints: [Hint; 7] = [
        (&[Action::Compare], &"back"),
        (&[Action::Pause], &if is_paused { "go on" } else { "pause" }),
        (&[Action::Step], &"step"),
        (Action::TARGET, &format_args!("target {target}")),
        (Action::LOAD, &load_in_words(load)),
        (Action::SPEED, &"speed"),
        (Action::REFRESH, &"monitor"),
    ];
    keys::strip(canvas, line, &hints[usize::from(!compare.is_in_window)..], compare.is_help_shown);
}

fn card(canvas: &mut Canvas, area: Rect, pane: &Pane, is_roomy: bool) {
    canvas.panel(area);
    let mut rest =
        if is_roomy { area.inset(7.0).narrowed(2.0) } else { area.inset(2.0).narrowed(3.0) };
    let Figures { fps, error_ms, tears_per_s, latency_ms } = pane.figures();
    let (dim, warning) = (Font::Small.in_colour(DIM), Font::Small.in_colour(ORANGE));
    let error_style = if error_ms >= VISIBLE_MS { warning } else { dim };

    let mut title = rest.take_top(if is_roomy { 22.0 } else { 19.0 });
    title.take_bottom(2.0);
    title = canvas.text(title, Font::Strong.in_colour(SKY), pane.kind.name());
    let (error, latency) =
        (format_args!("{error_ms:.2} ms"), format_args!("latency {latency_ms:.1} ms"));
    if is_roomy {
        title = canvas.text(title, dim.right(), format_args!("   {fps:.1} fps"));
        if tears_per_s > 0.0 {
            canvas.text(title, warning.right(), format_args!("{tears_per_s:.0} tears/s"));
        }
        let line = canvas.text(
            rest.take_bottom(LINE),
            error_style,
            format_args!("animation error {error}"),
        );
        canvas.text(line, dim.right(), latency);
        let words = rest.take_bottom(2.0 * Font::Small.line_points() + 2.0);
        canvas.paragraph(words, Font::Small.in_colour(WHITE), caption(pane));
        rest.take_bottom(4.0);
        screen::timeline(canvas, rest.take_bottom(26.0), pane);
        rest.take_bottom(4.0);
    } else {
        canvas.text(rest.take_bottom(LINE), dim, latency);
        canvas.text(rest.take_bottom(LINE), error_style, format_args!("error {error}"));
        let line = canvas.text(rest.take_bottom(LINE + 2.0), dim, format_args!("{fps:.1} fps"));
        if tears_per_s > 0.0 {
            canvas.text(line, warning, "  tears");
        }
    }
    screen::draw(canvas, rest, pane);
}

/// Each tells how the loop works, which holds at every moment and under any load.
fn caption(pane: &Pane) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str(match (pane.kind, pane.model.variable_down_to) {
            (_, Some(slowest)) => {
                let (from, to) = (slowest.hz(), pane.model.refresh.hz());
                return write!(f, "The same cap on a monitor that holds its beam until a frame is ready, from {from:.0} to {to:.0} Hz.");
            }
            (Loop::Vsync, _) => "Each frame waits until the beam starts again at the top, so none tears.",
            (Loop::Limiter, _) => "A timer sends each frame, wherever the beam is. If that is part-way down, the tower breaks there.",
            (Loop::Uncapped, _) => "No frame waits. The faster they come, the more tears there are, and the smaller each one.",
            (Loop::Auto, _) if pane.has_vsync() => "Each frame waits for the beam, and is drawn for the refresh that is expected to show it.",
            (Loop::Auto, _) => "The monitor is slower than the target, so auto chose the limiter, which can tear.",
            (Loop::PlainCap | Loop::Variable, _) => "A timer, then a wait for the beam. If the waits are uneven, the tower misses its dashes.",
        })
    })
}
