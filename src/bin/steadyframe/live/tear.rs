//! The tears that a bare monitor would show, for a desktop that hides them.
//!
//! The stage stands for the whole screen. A beam scans it at the monitor's rate, and each frame takes
//! over from the row that the beam has reached.

use steadyframe::{Schedule, Settings};

use super::pace::{self, Pace};
use crate::draw::palette::{BACKDROP, ORANGE, RULE};
use crate::draw::{Canvas, Font, Rect, mark_tear};

/// Nothing tells where a bare monitor's beam would be, so it is here as the first frames begin. Their
/// tears are then plain to see.
const FIRST_ROW: f64 = 0.58;
/// This many count as the first, since frames are uneven after a change of pacing.
const SETTLING_FRAMES: u64 = 8;
/// In points. Closer tears would differ by under a pixel, and slow the frames that they show.
const CLOSEST: f32 = 10.0;

/// Rows go from 0 at the top to 1.
#[derive(Clone, Copy)]
pub struct Tears {
    settings: Settings,
    /// Under those settings.
    frames: u64,
    /// Where the latest frame took over.
    row: f64,
    /// How far the beam goes from one frame to the next.
    rows_per_frame: f64,
    delta_s: f64,
}

/// Rows that show one frame.
struct Band {
    top: f64,
    bottom: f64,
    /// How far its picture is ahead of the latest frame's.
    ahead_s: f64,
}

impl Tears {
    /// Those of this frame. There are none under vsync, or where real ones can appear.
    pub fn after(before: Option<Self>, schedule: &Schedule) -> Option<Self> {
        let status = schedule.status();
        if schedule.can_tear() || Pace::of(status).waits_for_monitor() {
            return None;
        }
        let settings = schedule.settings();
        let before = before.filter(|it| it.settings == settings);
        if schedule.is_paused() && before.is_some_and(|it| it.frames > SETTLING_FRAMES) {
            return before;
        }
        // From one swap to the next, so that uneven work scatters the tears as it does real ones.
        let last = schedule.recent_frames().next_back()?;
        let step_s = (last.wait + last.work + last.swap).as_secs_f64();
        let rows_per_frame = step_s * pace::refresh_hz(status);
        let frames = before.map_or(0, |it| it.frames + 1);
        let settled = before.filter(|_| frames > SETTLING_FRAMES);
        let first_row =
            FIRST_ROW + (last.work + last.swap).as_secs_f64() * pace::refresh_hz(status);
        let row = settled.map_or(first_row, |it| it.row + rows_per_frame).fract();
        // A paused picture shows the tear that it would have in motion.
        let delta_s = if schedule.is_paused() { step_s } else { schedule.time().delta_secs() };
        Some(Self { settings, frames, row, rows_per_frame, delta_s })
    }

    /// The whole of the refresh in which the latest frame took over, if frames go on at its pace.
    fn bands(self, fewest_rows: f64) -> impl Iterator<Item = Band> {
        let rows = self.rows_per_frame.max(fewest_rows);
        let step_s = self.delta_s * rows / self.rows_per_frame.max(f64::EPSILON);
        let frames = (-self.row / rows).floor() as i32..((1.0 - self.row) / rows).ceil() as i32;
        frames.map(f64::from).map(move |frame| Band {
            top: (self.row + frame * rows).max(0.0),
            bottom: (self.row + (frame + 1.0) * rows).min(1.0),
            ahead_s: frame * step_s,
        })
    }

    /// `picture` draws the stage as it is so many seconds ahead.
    pub fn draw(self, canvas: &mut Canvas, stage: Rect, picture: impl Fn(&mut Canvas, f64)) {
        let y_of = |row: f64| stage.y + row as f32 * stage.height;
        let bands = || self.bands((CLOSEST / stage.height).into());
        for Band { top, bottom, ahead_s } in bands() {
            let rows = Rect { y: y_of(top), height: y_of(bottom) - y_of(top), ..stage };
            canvas.clipped(rows, |canvas| picture(canvas, ahead_s));
        }
        for band in bands().skip(1) {
            mark_tear(canvas, stage, y_of(band.top));
        }

        // It stays in a corner, since tears can move too fast for a label to be read.
        let words = if self.rows_per_frame < 0.5 { "modelled tears" } else { "modelled tear" };
        let width = canvas.width_of(Font::Small, words) + 38.0;
        let mut label = Rect::new(stage.right() - 24.0 - width, stage.y + 6.0, width, 20.0);
        canvas.fill(label.inset(-1.0), RULE);
        canvas.fill(label, BACKDROP);
        canvas.fill(label.take_left(30.0).narrowed(7.0).of_height(2.0), ORANGE);
        canvas.text(label, Font::Small.in_colour(ORANGE), words);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use steadyframe::sim::{Load, Model, Simulation};
    use steadyframe::{Mode, Rate};

    use super::*;

    #[test]
    fn tears_move_down_as_a_simulated_monitors_do() {
        for (refresh_hz, fps) in [(60.0, 70.0), (59.94, 60.0), (144.0, 60.0), (60.0, 400.0)] {
            let [refresh, target] = [refresh_hz, fps].map(|hz| Rate::from_hz(hz).unwrap());
            let load = Load { spread: Duration::from_millis(1), ..Load::default() };
            let model = Model { load, ..Model::new(refresh) };
            let mut simulation = Simulation::new(Settings::new(Mode::Limiter, target), model);
            simulation.run(Duration::from_secs(1));
            simulation.schedule_mut().set_composited(true);
            let (mut tears, mut first_lead) = (None, None);
            for frame in 0..500 {
                let at = simulation.frame().shown.at;
                tears = Tears::after(tears, simulation.schedule());
                if frame < SETTLING_FRAMES {
                    continue;
                }
                let scan = simulation.machine().refresh_at_or_before(at);
                let lead = tears.unwrap().row - at.since(scan).as_secs_f64() * refresh_hz;
                let drift = lead - *first_lead.get_or_insert(lead);
                assert!((drift - drift.round()).abs() < 0.001, "{fps} on {refresh_hz}: {drift}");
            }
        }
    }

    #[test]
    fn a_paused_picture_has_a_tear_that_stands_still() {
        let settings = Settings::new(Mode::Limiter, Rate::from_hz(50.0).unwrap());
        let (mut simulation, mut tears) =
            (Simulation::new(settings, Model::new(Rate::HZ_60)), None);
        simulation.schedule_mut().set_composited(true);
        simulation.schedule_mut().set_paused(true);
        let mut later = || {
            for _ in 0..21 {
                simulation.frame();
                tears = Tears::after(tears, simulation.schedule());
            }
            tears.unwrap()
        };
        let (first, second) = (later(), later());
        assert!(first.row == second.row && (second.delta_s - 0.02).abs() < 1e-4);
    }

    #[test]
    fn bands_fill_the_stage_and_each_is_a_frame_ahead_of_the_one_above() {
        let bands = |rows_per_frame| {
            let tears = Tears {
                settings: Settings::default(),
                frames: 0,
                row: 0.5,
                rows_per_frame,
                delta_s: 1.0,
            };
            Vec::from_iter(tears.bands(0.05).map(|it| (it.top, it.bottom, it.ahead_s)))
        };
        assert_eq!(bands(2.4), [(0.0, 0.5, -1.0), (0.5, 1.0, 0.0)]);
        let thirds = [(0.0, 0.125, -2.0), (0.125, 0.5, -1.0), (0.5, 0.875, 0.0), (0.875, 1.0, 1.0)];
        assert_eq!(bands(0.375), thirds);
        assert_eq!(bands(0.0001).len(), 20);
    }
}
