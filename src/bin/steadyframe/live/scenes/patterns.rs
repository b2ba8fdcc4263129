//! Plain test patterns.

use std::f32::consts::TAU;

use crate::draw::palette::{BACKDROP, LAMP, PANEL, WHITE};
use crate::draw::{Canvas, Colour, Rect};

const SWEEP_S: f64 = 2.0;
/// 60 degrees a second.
const ORBIT_S: f64 = 6.0;
const DISCS: u8 = 49;
const GRID: [u8; 2] = [10, 6];

pub fn grid(canvas: &mut Canvas, stage: Rect, frame: u64) {
    let [columns, rows] = GRID;
    let (width, height) = (stage.width / f32::from(columns), stage.height / f32::from(rows));
    for cell in 0..columns * rows {
        let (x, y) = (f32::from(cell % columns) * width, f32::from(cell / columns) * height);
        let is_lit = frame % u64::from(columns * rows) == u64::from(cell);
        let rect = Rect::new(stage.x + x, stage.y + y, width, height);
        canvas.fill(rect.inset(0.5), if is_lit { WHITE } else { PANEL });
    }
}

pub fn bars(canvas: &mut Canvas, stage: Rect, travel_s: f64) {
    // Each bar's lag behind the white one and its width, as shares of the stage.
    for (lag, width, colour) in [(0.0, 0.05, WHITE), (0.025, 0.025, PANEL), (0.5, 0.05, PANEL)] {
        let left = (travel_s / SWEEP_S - lag).rem_euclid(1.0) as f32;
        for x in [left, left - 1.0].map(|left| stage.x + left * stage.width) {
            canvas.fill(Rect { x, width: width * stage.width, ..stage }, colour);
        }
    }
}

pub fn ring(canvas: &mut Canvas, stage: Rect, travel_s: f64, sky: Colour) {
    let (phase, radius) =
        ((travel_s / ORBIT_S).fract() as f32, 0.44 * stage.width.min(stage.height));
    let [x, y] = [stage.x + stage.width / 2.0, stage.y + stage.height / 2.0];
    for disc in 0..DISCS {
        let (sine, cosine) = (TAU * (phase + f32::from(disc) / f32::from(DISCS))).sin_cos();
        let colour = if disc == 0 { LAMP } else { BACKDROP };
        canvas.disc([x + radius * sine, y - radius * cosine], radius * 0.045, colour, sky);
    }
}
