//! A pane's monitor with its beam, and the timeline under it.

use steadyframe::Timestamp;

use super::pane::{Band, HISTORY, Pane};
use crate::draw::palette::{
    BACKDROP, BLUE, DIM, LAMP, ORANGE, PANEL, RULE, SKY, VIOLET, WELL, WHITE, mix,
};
use crate::draw::{Canvas, Colour, Font, Rect, mark_tear};

/// The tower crosses its screen this often in a simulated second, so one frame's step is plain.
const CROSSINGS_PER_S: f64 = 6.0;
/// The first picture has it in the open.
const FIRST_PLACE: f64 = 0.3;
const TOWER_SHARE: f32 = 0.16;
/// The brightness of the rows that the beam has yet to send.
const UNSENT: f32 = 0.4;

/// Above the beam is what it has sent. Below it is the rest of the frame that it is reading.
pub fn draw(canvas: &mut Canvas, area: Rect, pane: &Pane) {
    let Some(scan) = pane.scans().next() else { return };
    let y_of = |row: f64| (area.y + row.min(1.0) as f32 * area.height).round();
    let rows = |from: f64, to: f64| Rect { y: y_of(from), height: y_of(to) - y_of(from), ..area };
    let beam = pane.row_at(scan, pane.now);
    let mut bands = pane.bands(scan).take_while(|band| band.top <= beam).peekable();
    while let Some(band) = bands.next() {
        let sent = rows(band.top, bands.peek().map_or(beam, |next| next.top));
        canvas.clipped(sent, |canvas| picture(canvas, area, pane, band, 1.0));
        if bands.peek().is_none() {
            canvas.clipped(rows(beam, 1.0), |canvas| picture(canvas, area, pane, band, UNSENT));
        }
        if band.top > 0.0 {
            mark_tear(canvas, area, sent.y);
        }
    }
    canvas.fill(Rect { y: y_of(beam).min(area.bottom() - 2.0), height: 2.0, ..area }, WHITE);
}

fn picture(canvas: &mut Canvas, area: Rect, pane: &Pane, band: Band, brightness: f32) {
    let shade = |colour| mix(BACKDROP, colour, brightness);
    canvas.fill(area, shade(VIOLET));
    for place in places(area, band.drawn_for_s) {
        tower(canvas, place, shade(LAMP));
    }
    for place in places(area, band.shown_s).into_iter().filter(|_| pane.has_vsync()) {
        outline(canvas, place, shade(WHITE));
    }
}

/// Where the tower is at that moment. It comes in at the left as it leaves at the right.
fn places(area: Rect, moment_s: f64) -> [Rect; 2] {
    let phase = (FIRST_PLACE + moment_s * CROSSINGS_PER_S).fract() as f32;
    let width = (TOWER_SHARE * area.width).round();
    [phase, phase - 1.0].map(|it| Rect { x: (area.x + it * area.width).round(), width, ..area })
}

fn tower(canvas: &mut Canvas, place: Rect, lamp: Colour) {
    canvas.fill(place, BACKDROP);
    let side = (place.width / 7.0).round().max(2.0);
    for floor in 0..(place.height / (2.5 * side)) as u32 {
        for x in [place.x + 1.5 * side, place.right() - 2.5 * side] {
            canvas
                .fill(Rect::new(x, place.y + side * (1.0 + 2.5 * floor as f32), side, side), lamp);
        }
    }
}

/// Dashes on both sides of where the tower belongs.
fn outline(canvas: &mut Canvas, place: Rect, colour: Colour) {
    for dash in 0..(place.height / 10.0).ceil() as u32 {
        for x in [place.x - 2.0, place.right()] {
            canvas.fill(Rect::new(x, place.y + 10.0 * dash as f32, 2.0, 6.0), colour);
        }
    }
}

/// When frames were drawn and shown, against the start of each scan. The present is at the right.
pub fn timeline(canvas: &mut Canvas, mut area: Rect, pane: &Pane) {
    let mut names = area.take_left(42.0);
    let height = area.height / 2.0;
    let x_of = |at: Timestamp| {
        let scans_ago = pane.now.ns_since(at) / pane.period().as_nanos() as f64;
        (area.right() - scans_ago as f32 / HISTORY as f32 * area.width).round()
    };
    let span = |from, to, y: f32| {
        Rect::new(x_of(from), y + 3.0, (x_of(to) - x_of(from) - 1.0).max(1.0), height - 6.0)
    };
    for name in ["drawn", "shown"] {
        canvas.text(names.take_top(height), Font::Small.in_colour(DIM), name);
    }
    canvas.clipped(area, |canvas| {
        canvas.fill(area, mix(PANEL, WELL, 0.7));
        for scan in pane.scans() {
            canvas.fill(Rect { x: x_of(scan) - 1.0, width: 1.0, ..area }, RULE);
        }
        for (drawn, next) in pane.frames.iter().zip(pane.frames.iter().skip(1)) {
            let (frame, lower) = (drawn.frame, area.y + height);
            // One frame has one colour in both rows.
            let colour = if frame.time.frame_count() % 2 == 0 { SKY } else { BLUE };
            canvas.fill(span(frame.start, frame.start + drawn.work, area.y), colour);
            canvas.fill(span(frame.shown.at, next.frame.shown.at, lower), colour);
            if frame.shown.tear.is_some() {
                canvas.fill(Rect::new(x_of(frame.shown.at) - 1.0, lower, 2.0, height), ORANGE);
            }
        }
    });
}
