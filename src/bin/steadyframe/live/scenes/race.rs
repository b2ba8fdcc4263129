//! Two cars that agree at 60 fps. One moves by delta time and one by a fixed step in each frame,
//! while the real frame rate falls.

use std::num::NonZeroU32;

use steadyframe::{Motion, Rate, Settings};

use super::city;
use crate::draw::palette::{BACKDROP, DIM, GREEN, ORANGE, PANEL, WELL, WHITE, mix};
use crate::draw::{Canvas, Colour, Font, Rect};

/// What the frame rate is divided by in each leg.
const DIVISORS: [u32; 3] = [1, 2, 4];
const LEG_S: f64 = 2.0;
const RACE_S: f64 = LEG_S * DIVISORS.len() as f64;
/// The cars wait at the start, while the pacing settles, and at the finish.
const START_S: f64 = 0.75;
const REST_S: f64 = 1.5;
const FIXED_STEP_S: f64 = 1.0 / 60.0;

#[derive(Default)]
pub struct Race {
    elapsed_s: f64,
    legs: [Leg; DIVISORS.len()],
}

#[derive(Clone, Copy, Default)]
struct Leg {
    frames: f64,
    seconds: f64,
}

struct Car {
    name: &'static str,
    code: &'static str,
    colour: Colour,
    /// How far it gets in a leg, in seconds at the right speed.
    distance: fn(Leg) -> f64,
}

const CARS: [Car; 2] = [
    Car {
        name: "By delta time",
        code: "x += speed * dt",
        colour: GREEN,
        distance: |leg| leg.seconds,
    },
    Car {
        name: "By frame",
        code: "x += step",
        colour: ORANGE,
        distance: |leg| leg.frames * FIXED_STEP_S,
    },
];

impl Race {
    pub fn update(&mut self, delta_s: f64) {
        let (number, is_running) = (self.leg_number(), delta_s > 0.0 && self.elapsed_s >= START_S);
        if let Some(leg) = self.legs.get_mut(number).filter(|_| is_running) {
            *leg = Leg { frames: leg.frames + 1.0, seconds: leg.seconds + delta_s };
        }
        self.elapsed_s += delta_s;
        if self.elapsed_s >= START_S + RACE_S + REST_S {
            *self = Self::default();
        }
    }

    /// What was asked for, slowed down for this leg.
    pub fn pacing(&self, asked: Settings) -> Settings {
        let divisor = DIVISORS.get(self.leg_number()).copied().unwrap_or(1);
        let interval = asked.swap_interval.get().saturating_mul(divisor);
        Settings {
            target: Rate::from_hz(asked.target.hz() / f64::from(divisor)).unwrap_or(Rate::MIN),
            swap_interval: NonZeroU32::new(interval).unwrap_or(NonZeroU32::MIN),
            // The race has its own car for any other motion.
            motion: Motion::Delta,
            ..asked
        }
    }

    fn leg_number(&self) -> usize {
        ((self.elapsed_s - START_S).max(0.0) / LEG_S) as usize
    }

    pub fn draw(&self, canvas: &mut Canvas, mut stage: Rect, sky: Colour) {
        let height = (0.37 * stage.height).clamp(44.0, 110.0).round();
        let mut road = stage.take_bottom(2.0 * height);
        // The road takes the place of the city's own street.
        canvas.clipped(stage, |canvas| {
            city::draw(canvas, Rect { height: stage.height + 9.0, ..stage }, 0.0, sky)
        });
        for car in &CARS {
            let mut lane = road.take_top(height);
            canvas.fill(lane, PANEL);
            let label = lane.take_top((0.34 * height).max(19.0).round()).narrowed(12.0);
            let rest = canvas.text(label, Font::Strong.in_colour(car.colour), car.name);
            canvas.text(rest, Font::Body.in_colour(DIM), format_args!("    {}", car.code));
            lane.take_bottom((0.1 * height).round());
            self.track(canvas, lane.narrowed(12.0), car);
        }
    }

    /// The car leaves a trail for each leg, so that a still picture tells the whole race.
    fn track(&self, canvas: &mut Canvas, mut track: Rect, car: &Car) {
        let unit = (track.height / 10.0).floor().max(2.0);
        canvas.fill(track, WELL);
        let mut finish = track.take_right(2.0 * unit);
        for square in 0..(track.height / unit).ceil() as u32 {
            let mut row =
                finish.take_top(unit).within(Rect { height: track.height, y: track.y, ..finish });
            canvas.fill(
                if square % 2 == 0 { row.take_left(unit) } else { row.take_right(unit) },
                DIM,
            );
        }

        let length = track.width - 20.0 * unit;
        let mut ahead = Rect { width: length, ..track };
        for (leg, shade) in self.legs.into_iter().zip([0.3, 0.2, 0.12]) {
            let width = ((car.distance)(leg) / RACE_S) as f32 * length;
            let trail = ahead.take_left(width.min(ahead.width));
            canvas.fill(trail, mix(WELL, car.colour, shade));
            let fps = format_args!("{:.0} fps", leg.frames / leg.seconds);
            if canvas.width_of(Font::Small, fps) + 2.0 < trail.width {
                canvas.text(trail, Font::Small.in_colour(WHITE).centred(), fps);
            }
        }
        let x = canvas.snap(ahead.x.into()) as f32;
        draw_car(canvas, Rect { x, width: 20.0 * unit, ..track.of_height(8.0 * unit) }, car.colour);
    }
}

/// It fills 20 by 8 units.
fn draw_car(canvas: &mut Canvas, area: Rect, colour: Colour) {
    let unit = area.height / 8.0;
    let parts = [
        ([4.0, 0.0, 9.0, 1.0], colour),
        ([3.0, 1.0, 11.0, 2.0], colour),
        ([0.0, 3.0, 19.0, 1.0], colour),
        ([0.0, 4.0, 20.0, 2.5], colour),
        ([4.0, 1.0, 4.0, 2.0], WELL),
        ([9.0, 1.0, 4.0, 2.0], WELL),
        ([3.0, 5.0, 3.0, 3.0], BACKDROP),
        ([14.0, 5.0, 3.0, 3.0], BACKDROP),
        ([4.0, 6.0, 1.0, 1.0], DIM),
        ([15.0, 6.0, 1.0, 1.0], DIM),
    ];
    for (units, colour) in parts {
        let [x, y, width, height] = units.map(|it| it * unit);
        canvas.fill(Rect::new(area.x + x, area.y + y, width, height), colour);
    }
}

#[cfg(test)]
mod tests {
    use steadyframe::Mode;
    use steadyframe::sim::{Model, Simulation};

    use super::*;

    #[test]
    fn the_car_by_delta_finishes_on_time_at_any_rate_and_the_other_follows_the_rate() {
        // The frames of the three legs, in seconds' worth at 60 fps.
        for (mode, refresh_hz, by_frame_s) in [
            (Mode::Auto, 60.0, 3.5),
            (Mode::Auto, 144.0, 3.5),
            (Mode::Limiter, 75.0, 3.5),
            (Mode::Vsync, 144.0, 8.4),
        ] {
            let asked = Settings::new(mode, Rate::HZ_60);
            let model = Model::new(Rate::from_hz(refresh_hz).unwrap());
            let (mut simulation, mut race) = (Simulation::new(asked, model), Race::default());
            simulation.run(std::time::Duration::from_secs(2));
            while race.elapsed_s < START_S + RACE_S + 1.0 {
                simulation.schedule_mut().set_settings(race.pacing(asked));
                race.update(simulation.frame().time.delta_secs());
            }
            let [by_delta, by_frame] =
                CARS.map(|car| race.legs.map(car.distance).iter().sum::<f64>());
            assert!((by_delta - RACE_S).abs() < 0.07, "{mode:?} on {refresh_hz}: {by_delta}");
            assert!((by_frame - by_frame_s).abs() < 0.1, "{mode:?} on {refresh_hz}: {by_frame}");
        }
    }
}
