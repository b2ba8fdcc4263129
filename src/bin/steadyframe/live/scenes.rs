use std::f32::consts::TAU;
use std::time::Duration;

use clap::ValueEnum;
use steadyframe::{Mode, Settings};

use crate::draw::palette::{BACKDROP, NAVY, WHITE, YELLOW};
use crate::draw::{Canvas, Colour, Rect};

/// There and back, at 0.25 a second.
const COLOUR_CYCLE: Duration = Duration::from_secs(8);
const SWEEP: Duration = Duration::from_secs(2);
/// 60 degrees a second.
const ORBIT: Duration = Duration::from_secs(6);
const DISCS: u8 = 49;
const GRID: [u8; 2] = [10, 6];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Scene {
    /// Hard vertical edges, which show tears and judder
    #[default]
    Bars,
    /// Our delta beside models of common loops, at real speed
    Lanes,
    /// 49 discs that circle at 60° a second
    Ring,
    /// One cell lit per frame, so that a photograph shows dropped frames
    Grid,
    /// The clear colour alone
    Clear,
}

impl Scene {
    /// The lanes change at different refreshes, so they need a frame in each.
    pub fn pacing(self, asked: Settings) -> Settings {
        match (self, asked.mode) {
            (Self::Lanes, Mode::Auto) => Settings { mode: Mode::Vsync, ..asked },
            _ => asked,
        }
    }
}

pub fn clear_colour(animation: Duration) -> Colour {
    let p = 1.0 - (2.0 * phase(animation, COLOUR_CYCLE) - 1.0).abs();
    [(1.0 - p) as f32, p as f32, 1.0]
}

/// How far through its cycle the animation is. It is wrapped in integers, so it stays as fine
/// after a month as in the first second.
pub fn phase(animation: Duration, cycle: Duration) -> f64 {
    (animation.as_nanos() % cycle.as_nanos()) as f64 / cycle.as_nanos() as f64
}

pub fn bars(canvas: &mut Canvas, animation: Duration) {
    let (bounds, phase) = (canvas.bounds(), phase(animation, SWEEP));
    // Each bar's lag behind the white one and its width, as shares of the window.
    let bars = [(0.0, 0.05, WHITE), (0.025, 0.025, NAVY), (0.5, 0.05, NAVY)];
    for (lag, width, colour) in bars {
        let left = (phase as f32 - lag).rem_euclid(1.0);
        for left in [left, left - 1.0] {
            let bar = Rect { x: left * bounds.width, width: width * bounds.width, ..bounds };
            canvas.fill(bar.within(bounds), colour);
        }
    }
}

pub fn ring(canvas: &mut Canvas, stage: Rect, animation: Duration) {
    let phase = phase(animation, ORBIT);
    let radius = 0.42 * stage.width.min(stage.height);
    let [x, y] = [stage.x + stage.width / 2.0, stage.y + stage.height / 2.0];
    for disc in 0..DISCS {
        let (sine, cosine) = (TAU * (phase as f32 + f32::from(disc) / f32::from(DISCS))).sin_cos();
        let centre = [x + radius * sine, y - radius * cosine];
        canvas.disc(centre, radius * 0.056, BACKDROP);
        if disc % 7 == 0 {
            canvas.disc(centre, radius * 0.04, if disc == 0 { YELLOW } else { WHITE });
        }
    }
}

pub fn grid(canvas: &mut Canvas, stage: Rect, frame: u64) {
    let [columns, rows] = GRID;
    let [across, down] = GRID.map(f32::from);
    let side = ((stage.width - 20.0) / across).min((stage.height - 20.0) / down).floor();
    let left = stage.x + ((stage.width - across * side) / 2.0).floor();
    let top = stage.y + ((stage.height - down * side) / 2.0).floor();
    for cell in 0..columns * rows {
        let (x, y) = (f32::from(cell % columns) * side, f32::from(cell / columns) * side);
        let lit = frame % u64::from(columns * rows) == u64::from(cell);
        let rect = Rect::new(left + x, top + y, side, side);
        canvas.fill(rect.inset(2.0), if lit { WHITE } else { NAVY });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colour_ping_pongs_at_a_quarter_per_second() {
        let green = |seconds| clear_colour(Duration::from_secs(seconds))[1];
        assert_eq!([0, 1, 4, 5, 8].map(green), [0.0, 0.25, 1.0, 0.75, 0.0]);
        assert_eq!(clear_colour(Duration::from_secs(1)), [0.75, 0.25, 1.0]);
    }

    #[test]
    fn the_colour_is_as_fine_after_thirty_days() {
        let (month, frame) = (Duration::from_secs(30 * 86_400), Duration::from_micros(16_667));
        assert_eq!(clear_colour(month + frame), clear_colour(frame));
    }
}
