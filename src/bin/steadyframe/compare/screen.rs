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
/// How much is left of the previous picture below the beam. Any more would pass for a tear.
const AFTERGLOW: f32 = 0.16;

pub fn draw(canvas: &mut Canvas, area: Rect, pane: &Pane) {
    let mut scans = pane.scans();
    let Some(scan) = scans.next() else { return };
    let mut below = area;
    let above = below.take_top((pane.row_at(scan, pane.now).min(1.0) as f32 * area.height).round());
    let screen = Screen { area, pane };
    canvas.clipped(above, |canvas| screen.picture(canvas, scan, 1.0));
    canvas.clipped(below, |canvas| {
        screen.picture(canvas, scans.next().unwrap_or(scan), AFTERGLOW);
        canvas.fill(Rect { height: 2.0, ..below }, WHITE);
    });
    for y in pane.bands(scan).skip(1).map(|band| screen.y_of(&band)).filter(|&y| y <= below.y) {
        mark_tear(canvas, area, y);
    }
}

#[derive(Clone, Copy)]
struct Screen<'a> {
    area: Rect,
    pane: &'a Pane,
}

impl Screen<'_> {
    fn picture(self, canvas: &mut Canvas, scan: Timestamp, glow: f32) {
        let (area, shade) = (self.area, |colour| mix(WELL, colour, glow));
        canvas.fill(area, shade(VIOLET));
        let mut bands = self.pane.bands(scan).peekable();
        while let Some(band) = bands.next() {
            let (y, bottom) =
                (self.y_of(&band), bands.peek().map_or(area.bottom(), |next| self.y_of(next)));
            canvas.clipped(Rect { y, height: bottom - y, ..area }, |canvas| {
                for place in self.places(band.drawn_for_s) {
                    tower(canvas, place, shade(BACKDROP), shade(LAMP));
                }
                if glow == 1.0 && self.pane.has_vsync() {
                    self.places(band.shown_s).into_iter().for_each(|place| outline(canvas, place));
                }
            });
        }
    }

    fn y_of(self, band: &Band) -> f32 {
        (self.area.y + band.top as f32 * self.area.height).round()
    }

    /// Where the tower is at that moment. It comes in at the left as it leaves at the right.
    fn places(self, moment_s: f64) -> [Rect; 2] {
        let (area, phase) = (self.area, (FIRST_PLACE + moment_s * CROSSINGS_PER_S).fract() as f32);
        let width = (TOWER_SHARE * area.width).round();
        [phase, phase - 1.0].map(|it| Rect { x: (area.x + it * area.width).round(), width, ..area })
    }
}

fn tower(canvas: &mut Canvas, place: Rect, wall: Colour, lamp: Colour) {
    canvas.fill(place, wall);
    let side = (place.width / 7.0).round().max(2.0);
    for floor in 0..(place.height / (2.5 * side)) as u32 {
        for x in [place.x + 1.5 * side, place.right() - 2.5 * side] {
            canvas
                .fill(Rect::new(x, place.y + side * (1.0 + 2.5 * floor as f32), side, side), lamp);
        }
    }
}

/// Dashes on both sides of where the tower belongs.
fn outline(canvas: &mut Canvas, place: Rect) {
    for dash in 0..(place.height / 10.0).ceil() as u32 {
        for x in [place.x - 2.0, place.right()] {
            canvas.fill(Rect::new(x, place.y + 10.0 * dash as f32, 2.0, 6.0), WHITE);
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
