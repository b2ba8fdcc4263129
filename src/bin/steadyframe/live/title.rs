//! The title: `Time::fps()` and the pacing.
//!
//! On Wayland a new title repaints the decorations, which can cost frames and so lower the FPS. The
//! rule is therefore to set it once it has been wrong for a moment, and not to call it wrong while
//! the last title's own cost could be the reason.

use steadyframe::{Rate, Schedule};

use super::pace::Pace;

/// `Time::fps()` is a mean over this many.
const FRAMES: f64 = 60.0;
const TOLERANCE: f64 = 0.01;
/// Longer than a probe, a cadence, or the time for which a title keeps a compositor busy.
const MOMENT_S: f64 = 0.25;
/// No title makes those frames last this much longer. At a low rate, they would be a long wait.
const WORST_COST_S: f64 = 1.0;

/// Times are [`steadyframe::Time::total`].
pub struct Title {
    fps: f64,
    pacing: Option<(Pace, Rate)>,
    set_at_s: f64,
    /// When it was last right, or could not be called wrong.
    right_at_s: f64,
}

impl Title {
    /// Opening the window costs frames as a title does.
    pub fn new() -> Self {
        Self { fps: Rate::HZ_60.hz(), pacing: None, set_at_s: 0.0, right_at_s: 0.0 }
    }

    /// The new title, if one is due. Ask after each frame.
    pub fn next(&mut self, schedule: &Schedule) -> Option<String> {
        let (time, status) = (schedule.time(), schedule.status());
        let (now_s, fps, pace) = (time.total().as_secs_f64(), time.fps(), Pace::of(status));
        let pacing = Some((pace, schedule.settings().target));

        let is_off = |fps: f64| (fps / self.fps - 1.0).abs() > TOLERANCE;
        // Frames that make up for a cost can run ahead of their pacing for seconds.
        let paced_fps = status.frame_hz.map_or(fps, |hz| fps.min(hz));
        let differs = pacing != self.pacing || (is_off(fps) && is_off(paced_fps));
        let could_be_cost = now_s - FRAMES / fps < self.set_at_s + MOMENT_S
            && (FRAMES / fps - FRAMES / self.fps).abs() < WORST_COST_S;
        if !differs || could_be_cost {
            self.right_at_s = now_s;
        }
        (now_s - self.right_at_s >= MOMENT_S).then(|| {
            *self = Self { fps, pacing, set_at_s: now_s, right_at_s: now_s };
            let rate = status.frame_hz.map(|hz| format!(" {hz:.2} Hz")).unwrap_or_default();
            format!("steadyframe — {fps:.2} fps — {pace}{rate}")
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use steadyframe::sim::{Feedback, Hitch, Load, Model, Simulation};
    use steadyframe::{Mode, Settings};

    use super::*;

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    fn hz(hz: f64) -> Rate {
        Rate::from_hz(hz).unwrap()
    }

    struct Run {
        simulation: Simulation,
        title: Title,
        /// The stall that each title causes.
        cost: Duration,
    }

    impl Run {
        fn new(refresh_hz: f64, cost: Duration) -> Self {
            let model = Model { feedback: Feedback::After(ms(1)), ..Model::new(hz(refresh_hz)) };
            Self {
                simulation: Simulation::new(Settings::default(), model),
                title: Title::new(),
                cost,
            }
        }

        /// The titles of the next `span`, less the program's name.
        fn titles(&mut self, span: Duration) -> Vec<String> {
            let (end, mut titles) = (self.simulation.now() + span, Vec::new());
            while self.simulation.now() < end {
                let fps = self.simulation.frame().time.fps();
                if let Some(title) = self.title.next(self.simulation.schedule()) {
                    assert!(title.starts_with(&format!("steadyframe — {fps:.2} fps — ")));
                    titles.push(title.replace("steadyframe — ", ""));
                    self.simulation.machine().clock().advance(self.cost);
                }
            }
            titles
        }
    }

    #[test]
    fn a_steady_run_gets_one_title_whatever_that_costs() {
        for refresh_hz in
            [50.0, 59.39, 59.94, 61.0, 62.0, 65.0, 74.77, 75.0, 99.91, 119.3, 143.86, 165.0, 240.0]
        {
            for cost in [0, 30, 200, 700].map(ms) {
                let mut run = Run::new(refresh_hz, cost);
                run.simulation.change_model(|it| it.load = Load { spread: ms(4), ..it.load });
                let (first, later) = (run.titles(ms(2000)), run.titles(ms(60_000)));
                assert!(
                    first.len() == 1 && later.is_empty(),
                    "{refresh_hz} {cost:?} {first:?} {later:?}"
                );
            }
        }
    }

    #[test]
    fn it_goes_down_with_a_hitch_and_up_again() {
        let mut run = Run::new(60.0, ms(0));
        let hitch = Some(Hitch { length: ms(100), every: ms(4000) });
        run.simulation.change_model(|it| it.load = Load { hitch, ..it.load });
        let [whole, hit] = ["60.00 fps — vsync 60.00 Hz", "54.55 fps — vsync 60.00 Hz"];
        assert_eq!(run.titles(ms(11_000)), [whole, hit, whole, hit, whole]);
    }

    #[test]
    fn it_names_new_pacing_within_a_moment() {
        let mut run = Run::new(120.0, ms(0));
        assert_eq!(run.titles(ms(4000)), ["60.00 fps — limiter + vsync 60.00 Hz"]);
        run.simulation.schedule_mut().set_settings(Settings::new(Mode::Limiter, Rate::HZ_60));
        assert!(run.titles(ms(300))[0].ends_with("fps — limiter 60.00 Hz"));
    }

    #[test]
    fn it_follows_a_fall_to_a_low_rate_without_waiting_for_60_frames() {
        let mut run = Run::new(60.0, ms(30));
        run.titles(ms(4000));
        run.simulation.schedule_mut().set_settings(Settings::new(Mode::Limiter, hz(2.0)));
        for _ in 0..20 {
            run.titles(ms(2000));
            assert!(run.title.fps < 2.5 * run.simulation.schedule().time().fps());
        }
        run.titles(ms(40_000));
        assert!((run.title.fps - 2.0).abs() < 0.02);
    }
}
