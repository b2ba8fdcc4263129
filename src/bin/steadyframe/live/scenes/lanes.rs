//! One block in four lanes, each moved as another loop would move it.
//!
//! The window shows a frame in every refresh, and a lane changes only in those that its loop would
//! reach. The caps are modelled at their best: vsync on, a perfect timer and no lost frames.

use steadyframe::{Rate, Schedule};

use crate::draw::palette::{DIM, GREEN, ORANGE, PANEL, WELL, WHITE};
use crate::draw::{Canvas, Font, Rect};
use crate::live::pace;

const CROSSING_S: f64 = 1.5;
/// Auto locks to a monitor that is this near a multiple of the target.
const LOCKS_WITHIN: f64 = 0.005;
/// Steps and errors that differ by less than this have the same label.
const ALIKE_S: f64 = 1e-5;
/// A mean error that the eye takes for a constant shiver.
const VISIBLE_S: f64 = 0.001;
/// At lower rates the eye sees each step.
const CHOPPY_STEP_S: f64 = 1.0 / 35.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Loop {
    /// Each frame is drawn for the refresh that shows it.
    Ours,
    PlainCap,
    NearCap,
    HalfRate,
}

impl Loop {
    fn name(self) -> &'static str {
        match self {
            Self::Ours => "steadyframe",
            Self::PlainCap => "plain cap",
            Self::NearCap => "near cap",
            Self::HalfRate => "half rate",
        }
    }

    fn how(self) -> &'static str {
        match self {
            Self::Ours => "each frame drawn for its refresh",
            Self::PlainCap => "a timer, and the usual delta time",
            Self::NearCap => "just under the refresh rate",
            Self::HalfRate => "a plain cap at half the rate",
        }
    }

    /// Under vsync, no loop is faster than the monitor.
    fn step_s(self, refresh_hz: f64, target_hz: f64) -> f64 {
        let multiple = (refresh_hz / target_hz).round();
        let hz = match self {
            Self::Ours if (refresh_hz / target_hz / multiple - 1.0).abs() <= LOCKS_WITHIN => {
                refresh_hz / multiple
            }
            Self::Ours | Self::PlainCap => target_hz,
            Self::NearCap => refresh_hz.round() - 1.0,
            Self::HalfRate => target_hz.min(refresh_hz) / 2.0,
        };
        1.0 / hz.min(refresh_hz)
    }
}

#[derive(Clone, Copy)]
struct Lane {
    kind: Loop,
    step_s: f64,
    /// Since its latest frame was due.
    since_due_s: f64,
    /// How far that frame's picture is behind this refresh.
    behind_s: f64,
}

pub struct Lanes {
    lanes: [Lane; 4],
    period_s: f64,
    /// The part of a refresh that frames without vsync have left over.
    spare_refreshes: f64,
}

impl Lanes {
    pub fn new() -> Self {
        let period_s = 1.0 / Rate::HZ_60.hz();
        let lane = |kind| Lane { kind, step_s: period_s, since_due_s: 0.0, behind_s: 0.0 };
        let lanes = [Loop::Ours, Loop::PlainCap, Loop::NearCap, Loop::HalfRate].map(lane);
        Self { lanes, period_s, spare_refreshes: 0.0 }
    }

    pub fn update(&mut self, schedule: &Schedule) {
        let (refresh_hz, delta_s) =
            (pace::refresh_hz(schedule.status()), schedule.time().delta_secs());
        let is_another_monitor = (self.period_s * refresh_hz - 1.0).abs() > LOCKS_WITHIN;
        self.period_s = 1.0 / refresh_hz;
        let passed_s = self.whole_refreshes(delta_s * refresh_hz) * self.period_s;
        for lane in &mut self.lanes {
            lane.step_s = lane.kind.step_s(refresh_hz, schedule.settings().target.hz());
            lane.since_due_s = if is_another_monitor { 0.0 } else { lane.since_due_s + passed_s };
            lane.behind_s += delta_s;
            // A frame goes to the nearest refresh. The eye does not see a constant delay.
            let frames = ((lane.since_due_s + self.period_s / 2.0) / lane.step_s).floor();
            if frames >= 1.0 {
                lane.since_due_s -= frames * lane.step_s;
                lane.behind_s = if lane.kind == Loop::Ours { 0.0 } else { lane.since_due_s };
            }
        }
    }

    /// The models keep to whole refreshes, so that none of our own noise gets into them.
    fn whole_refreshes(&mut self, refreshes: f64) -> f64 {
        if (refreshes / refreshes.round() - 1.0).abs() < 0.1 {
            return refreshes.round();
        }
        let sum = self.spare_refreshes + refreshes;
        self.spare_refreshes = sum.fract();
        sum.floor()
    }

    /// Two lanes that move in the same way on this monitor.
    pub fn alike(&self) -> Option<[&'static str; 2]> {
        let is_alike = |a: &Lane, b: &Lane| {
            (a.step_s - b.step_s).abs() < ALIKE_S
                && (self.error_s(a) - self.error_s(b)).abs() < ALIKE_S
        };
        self.lanes.iter().enumerate().find_map(|(index, a)| {
            let b = self.lanes[index + 1..].iter().find(|b| is_alike(a, b))?;
            Some([a.kind.name(), b.kind.name()])
        })
    }

    /// The mean. A cap's frames last the whole number of refreshes just below its step or just
    /// above, each as often as makes the mean right, and all of them move by the step.
    fn error_s(&self, lane: &Lane) -> f64 {
        let longer_share = (lane.step_s / self.period_s).fract();
        let error_s = 2.0 * longer_share * (1.0 - longer_share) * self.period_s;
        if lane.kind == Loop::Ours { 0.0 } else { error_s }
    }

    /// What is wrong with a lane to the eye. Its mean error hides a rare jerk, and a low rate.
    fn fault(&self, lane: &Lane) -> Option<&'static str> {
        match self.error_s(lane) {
            _ if lane.step_s > (1.5 * self.lanes[0].step_s).min(CHOPPY_STEP_S) => Some("choppy"),
            VISIBLE_S.. => Some("shivers"),
            ALIKE_S.. => Some("jerks"),
            _ => None,
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, mut stage: Rect, travel_s: f64, speed: f64) {
        // The clear colour keeps a strip at the left.
        stage.take_left(6.0);
        canvas.fill(stage, PANEL);
        let mut rest = stage.narrowed(8.0);
        rest.take_bottom(6.0);
        let pitch = (rest.height / self.lanes.len() as f32).floor();
        for lane in &self.lanes {
            let mut track = rest.take_top(pitch);
            track.take_top((0.08 * pitch).floor());
            self.label(canvas, track.take_top((0.4 * pitch).clamp(16.0, 24.0).round()), lane);
            canvas.fill(track, WELL);

            let phase = ((travel_s - speed * lane.behind_s) / CROSSING_S).rem_euclid(1.0) as f32;
            // Three stripes, since edges are where the eye finds a shiver.
            let (stripe, block) = (8.0, 40.0);
            let left = track.x - block + phase * (track.width + block);
            canvas.clipped(track, |canvas| {
                for x in [left, left + 2.0 * stripe, left + 4.0 * stripe] {
                    canvas.fill_between_pixels(Rect { x, width: stripe, ..track }, WHITE, WELL);
                }
            });
        }
    }

    fn label(&self, canvas: &mut Canvas, mut line: Rect, lane: &Lane) {
        let is_wide = canvas.is_wide();
        let (plain, strong) =
            if is_wide { (Font::Body, Font::Strong) } else { (Font::Small, Font::Small) };
        let (word, colour) = self.fault(lane).map_or(("smooth", GREEN), |word| (word, ORANGE));
        canvas.text(
            line.take_right(if is_wide { 70.0 } else { 52.0 }),
            strong.in_colour(colour).right(),
            word,
        );

        let (fps, error_ms) = ((10.0 / lane.step_s).round() / 10.0, self.error_s(lane) * 1e3);
        let figures = format_args!("{fps} fps, mean error {error_ms:.2} ms");
        line = canvas.text(line, plain.in_colour(DIM).right(), figures);
        line = canvas.text(line, strong.in_colour(WHITE), lane.kind.name());
        if is_wide {
            canvas.text(line, plain.in_colour(DIM), format_args!("    {}", lane.kind.how()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use steadyframe::sim::{Driver, Model, Simulation};
    use steadyframe::{Mode, Motion, Settings};

    use super::*;

    fn hz(hz: f64) -> Rate {
        Rate::from_hz(hz).unwrap()
    }

    /// The lanes after 20 s, and the mean error of each one's steps on the screen.
    fn watch(refresh_hz: f64) -> (Lanes, [f64; 4]) {
        let settings = Settings::new(Mode::Vsync, Rate::HZ_60);
        let mut simulation = Simulation::new(settings, Model::new(hz(refresh_hz)));
        simulation.run(Duration::from_secs(3));
        let (mut lanes, mut steps) = (Lanes::new(), [const { Vec::<[f64; 2]>::new() }; 4]);
        for _ in 0..(20.0 * refresh_hz) as u32 {
            let frame = simulation.frame();
            lanes.update(simulation.schedule());
            for (lane, steps) in lanes.lanes.iter().zip(&mut steps) {
                let place_s = frame.time.animation().as_secs_f64() - lane.behind_s;
                if steps.last().is_none_or(|before| place_s - before[0] > 1e-6) {
                    steps.push([place_s, frame.shown.at.ns_since(Default::default()) / 1e9]);
                }
            }
        }
        let mean_s = |steps: Vec<[f64; 2]>| {
            let errors = steps.windows(2).map(|it| (it[1][0] - it[0][0]) - (it[1][1] - it[0][1]));
            errors.map(f64::abs).sum::<f64>() / steps.len() as f64
        };
        (lanes, steps.map(mean_s))
    }

    #[test]
    fn each_lane_has_the_error_of_its_label_and_of_the_loop_that_it_models() {
        for refresh_hz in [50.0, 59.94, 75.0, 100.0, 120.0, 144.0, 165.0, 240.0] {
            let (lanes, errors_s) = watch(refresh_hz);
            for (lane, error_s) in lanes.lanes.iter().zip(errors_s) {
                assert!(
                    (lanes.error_s(lane) - error_s).abs() < 5e-5,
                    "{refresh_hz} {:?}",
                    lane.kind
                );
                if lane.kind != Loop::Ours {
                    let cap = Settings::new(Mode::Limiter, hz(1.0 / lane.step_s));
                    let model = Model { driver: Driver::Forces, ..Model::new(hz(refresh_hz)) };
                    let mut plain =
                        Simulation::new(Settings { motion: Motion::RawDelta, ..cap }, model);
                    plain.run(Duration::from_secs(3));
                    let real_s =
                        plain.run(Duration::from_secs(20)).mean_animation_error().as_secs_f64();
                    assert!(real_s > error_s - 1e-4, "{refresh_hz} {:?}: {real_s}", lane.kind);
                }
            }
        }
    }

    #[test]
    fn lanes_that_agree_stay_in_line_after_an_uneven_start() {
        let model = Model { swap_jitter: Duration::from_millis(2), ..Model::new(hz(59.94)) };
        let (mut simulation, mut lanes) =
            (Simulation::new(Settings::default(), model), Lanes::new());
        for frame in 0..3000 {
            simulation.frame();
            lanes.update(simulation.schedule());
            assert!(
                frame < 100 || (lanes.lanes[0].behind_s - lanes.lanes[1].behind_s).abs() < 1e-4
            );
        }
    }

    /// The display tests find the same in the pixels.
    #[test]
    fn the_labels_on_144_hz() {
        let lanes = watch(144.0).0;
        let labels = lanes.lanes.map(|lane| format!("{:.2}", lanes.error_s(&lane) * 1e3));
        assert_eq!(labels, ["0.00", "3.33", "0.10", "2.22"]);
    }

    #[test]
    fn a_low_mean_error_does_not_make_a_lane_smooth() {
        let faults = |lanes: Lanes| lanes.lanes.map(|lane| lanes.fault(&lane));
        assert_eq!(faults(watch(60.0).0), [None, None, Some("jerks"), Some("choppy")]);
        assert_eq!(faults(watch(144.0).0), [None, Some("shivers"), Some("jerks"), Some("choppy")]);
    }

    #[test]
    fn a_plain_cap_is_as_good_as_ours_only_on_a_multiple_of_the_target() {
        let agreed = Some(["steadyframe", "plain cap"]);
        assert_eq!([59.94, 120.0, 144.0].map(|hz| watch(hz).0.alike()), [agreed, agreed, None]);
    }
}
