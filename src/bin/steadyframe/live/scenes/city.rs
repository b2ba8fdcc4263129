//! An endless skyline against the clear colour. Upright edges are where the eye finds a tear.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::draw::palette::{BACKDROP, LAMP, PANEL, RULE, WELL, mix};
use crate::draw::{Canvas, Colour, Rect};

/// Of the nearest towers. At 60 fps every row then moves by whole points.
const POINTS_PER_S: f64 = 720.0;
/// Sizes are given for a stage of this height.
const USUAL_HEIGHT: f32 = 230.0;

/// Towers at one distance.
struct Row {
    /// As a share of the nearest row's.
    speed: f64,
    pitch: f32,
    widths: [f32; 2],
    /// As shares of the stage's.
    heights: [f32; 2],
}

/// The furthest first, each with how much of the sky's colour the haze gives it.
const DISTANT: [(Row, f32); 2] = [
    (Row { speed: 0.25, pitch: 46.0, widths: [30.0, 52.0], heights: [0.42, 0.7] }, 0.42),
    (Row { speed: 0.5, pitch: 74.0, widths: [46.0, 72.0], heights: [0.24, 0.58] }, 0.22),
];
const NEAR: Row = Row { speed: 1.0, pitch: 132.0, widths: [54.0, 84.0], heights: [0.55, 0.93] };

pub fn draw(canvas: &mut Canvas, mut stage: Rect, travel_s: f64, sky: Colour) {
    let size = (stage.height / USUAL_HEIGHT).clamp(0.6, 2.0);
    let street = stage.take_bottom((14.0 * size).round());
    let y_of = |height: f32| stage.bottom() - (height * stage.height).round();
    // The clear colour glows behind the skyline and fades above it, since a field of it would glare.
    canvas.fade(Rect { height: 0.48 * stage.height, ..stage }, [mix(BACKDROP, sky, 0.22), sky]);

    // Below its lowest roof a row is one wall, which hides the rows behind it.
    let hidden_heights = [DISTANT[1].0.heights[0], 0.0];
    for ((row, haze), hidden) in DISTANT.iter().zip(hidden_heights) {
        let (colour, y) = (mix(PANEL, sky, *haze), y_of(row.heights[0]));
        canvas.fill(Rect { y, height: y_of(hidden) - y, ..stage }, colour);
        for (tower, _) in row.towers(canvas.snap(row.scrolled(travel_s)), stage, size) {
            canvas.fill(Rect { height: y - tower.y, ..tower }, colour);
        }
    }

    canvas.fill(street, WELL);
    for (tower, dice) in NEAR.towers(canvas.snap(NEAR.scrolled(travel_s)), stage, size) {
        near_tower(canvas, tower, size, dice);
        canvas
            .fill(Rect { x: tower.x, width: (44.0 * size).round(), ..street.of_height(2.0) }, RULE);
    }
}

impl Row {
    fn scrolled(&self, travel_s: f64) -> f64 {
        travel_s * POINTS_PER_S * self.speed
    }

    /// Those in view.
    fn towers(&self, scrolled: f64, stage: Rect, size: f32) -> impl Iterator<Item = (Rect, Dice)> {
        let pitch = f64::from((self.pitch * size).round());
        let [first, last] = [scrolled - pitch, scrolled + f64::from(stage.width)]
            .map(|x| (x / pitch).floor() as i64);
        (first..=last).map(move |number| {
            let dice = Dice::new((self.pitch.to_bits(), number));
            let width = (dice.between(0, self.widths) * size).round();
            let height = (dice.between(1, self.heights) * stage.height).round();
            let x = stage.x + (number as f64 * pitch - scrolled) as f32;
            (Rect::new(x, stage.bottom() - height, width, height), dice)
        })
    }
}

fn near_tower(canvas: &mut Canvas, mut tower: Rect, size: f32, dice: Dice) {
    let wall = mix(BACKDROP, PANEL, 0.6);
    let [pane, pitch] = [8.0, 20.0].map(|points| (points * size).round());
    let roof = tower.take_top(pane);
    canvas.fill(roof.narrowed((tower.width * dice.between(2, [0.0, 0.4])).round()), wall);
    canvas.fill(tower, wall);

    let [columns, floors] = [tower.width, tower.height].map(|side| ((side - pane) / pitch) as u32);
    let left = tower.x + ((tower.width - columns as f32 * pitch + pitch - pane) / 2.0).round();
    for window in (0..columns * floors).filter(|&window| dice.is_lit(window)) {
        let [column, floor] = [window % columns, window / columns].map(|it| it as f32 * pitch);
        canvas.fill(Rect::new(left + column, tower.y + pitch - pane + floor, pane, pane), LAMP);
    }
}

/// A tower's random bits, which are the same in every frame.
#[derive(Clone, Copy)]
struct Dice(u64);

impl Dice {
    fn new(tower: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        tower.hash(&mut hasher);
        Self(hasher.finish())
    }

    fn between(self, throw: usize, [least, most]: [f32; 2]) -> f32 {
        least + (most - least) * f32::from(self.0.to_be_bytes()[throw]) / 255.0
    }

    fn is_lit(self, window: u32) -> bool {
        self.0.rotate_right(window) & 1 == 1
    }
}
