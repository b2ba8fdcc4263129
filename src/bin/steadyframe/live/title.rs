//! The title: `Time::fps()` and the pacing.
//!
//! On Wayland a new title repaints the decorations, which can cost frames and so lower the FPS. The
//! rule is therefore to set it once it has been wrong for a moment. If the FPS moved just after the last
//! title, only later frames can show it to be wrong.

use std::time::Duration;

use steadyframe::{Rate, Schedule, Status};

use super::pace::Pace;

/// `Time::fps()` is a mean over this many.
const FRAMES: usize = 60;
/// At a low rate, this long is enough to judge by.
const ENOUGH: Duration = Duration::from_secs(2);
/// Less than one missed refresh in those frames, and more than a cadence makes their mean wander.
const TOLERANCE: f64 = 0.015;
/// Longer than a title keeps a compositor busy.
const MOMENT: Duration = Duration::from_millis(250);

/// Times are [`steadyframe::Time::total`].
#[derive(Default)]
pub struct Title {
    fps: f64,
    pacing: Option<(Pace, Rate)>,
    set_at: Duration,
    /// By a title, or by the window opening or coming back. Frames are calm from a moment later.
    disturbed_at: Duration,
    /// When it was last right, or could not be judged.
    right_at: Duration,
}

impl Title {
    /// The new title, if one is due. Ask after each frame.
    pub fn next(&mut self, schedule: &Schedule, status: Status) -> Option<String> {
        let (time, pace) = (schedule.time(), Pace::of(status));
        let (now, fps, titled_fps) = (time.total(), time.fps(), self.fps);
        let is_off = |fps: f64| (fps / titled_fps - 1.0).abs() > TOLERANCE;
        if schedule.recent_frames().next_back()?.after_hidden {
            self.disturbed_at = now;
        } else if is_off(fps) && now < self.set_at + MOMENT + time.raw_delta() {
            self.disturbed_at = self.set_at;
        }

        let pacing = (pace, schedule.settings().target);
        let is_wrong = self.pacing.is_some_and(|titled| titled != pacing)
            || (is_off(fps) && self.calm_fps(schedule, status).is_some_and(is_off));
        if !is_wrong {
            self.right_at = now;
        }
        (now >= self.right_at + MOMENT).then(|| {
            *self = Self { fps, pacing: Some(pacing), set_at: now, right_at: now, ..*self };
            let rate = status.frame_hz.map(|hz| format!(" {hz:.2} Hz")).unwrap_or_default();
            format!("steadyframe — {fps:.2} fps — {pace}{rate}")
        })
    }

    /// The rate of the calm frames among those that the FPS covers, once there are enough.
    fn calm_fps(&self, schedule: &Schedule, status: Status) -> Option<f64> {
        let times = schedule.recent_frames().rev().take(FRAMES).map(|frame| frame.time);
        let calm = times.take_while(|it| it.total() >= self.disturbed_at + MOMENT + it.raw_delta());
        let (count, span) =
            calm.fold((0, Duration::ZERO), |(count, span), it| (count + 1, span + it.raw_delta()));
        // Frames that make up for a cost can run ahead of their pacing for seconds.
        let most = status.frame_hz.unwrap_or(f64::INFINITY);
        (count == FRAMES || span >= ENOUGH).then(|| (count as f64 / span.as_secs_f64()).min(most))
    }
}

#[cfg(test)]
mod tests {
    use steadyframe::sim::{Feedback, Hitch, Load, Model, Simulation};
    use steadyframe::{Mode, Settings};

    use super::*;
    use crate::live::pace::settled;

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    fn hz(hz: f64) -> Rate {
        Rate::from_hz(hz).unwrap()
    }

    struct Run {
        simulation: Simulation,
        title: Title,
        status: Status,
        /// The stall that each title causes.
        cost: Duration,
    }

    impl Run {
        fn new(refresh_hz: f64, cost: Duration) -> Self {
            let model = Model { feedback: Feedback::After(ms(1)), ..Model::new(hz(refresh_hz)) };
            let simulation = Simulation::new(Settings::default(), model);
            Self {
                status: simulation.schedule().status(),
                simulation,
                title: Title::default(),
                cost,
            }
        }

        /// The titles of the next `span`, less the program's name.
        fn titles(&mut self, span: Duration) -> Vec<String> {
            let (end, mut titles) = (self.simulation.now() + span, Vec::new());
            while self.simulation.now() < end {
                let fps = self.simulation.frame().time.fps();
                self.status = settled(self.status, self.simulation.schedule().status());
                if let Some(title) = self.title.next(self.simulation.schedule(), self.status) {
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
        for refresh_hz in [
            50.0, 59.39, 59.94, 61.0, 62.0, 65.0, 74.77, 74.97, 75.0, 99.91, 119.3, 143.86, 165.0,
            240.0,
        ] {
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
    fn a_slow_run_settles_too() {
        for target_hz in [1.0, 5.0, 15.0, 24.0] {
            let mut run = Run::new(60.0, ms(700));
            run.titles(ms(4000));
            run.simulation.schedule_mut().set_settings(Settings::new(Mode::Auto, hz(target_hz)));
            run.titles(ms(200_000));
            assert!((run.title.fps / target_hz - 1.0).abs() <= TOLERANCE, "{}", run.title.fps);
            assert_eq!(run.titles(ms(200_000)), [""; 0]);
        }
    }

    #[test]
    fn time_out_of_sight_does_not_change_it() {
        let mut run = Run::new(60.0, ms(30));
        run.titles(ms(4000));
        run.simulation.hide_for(ms(1500));
        assert_eq!(run.titles(ms(10_000)), [""; 0]);
    }

    #[test]
    fn it_goes_down_with_each_hitch_and_up_again() {
        let mut run = Run::new(60.0, ms(0));
        let hitch = Some(Hitch { length: ms(100), every: ms(2000) });
        run.simulation.change_model(|it| it.load = Load { hitch, ..it.load });
        run.titles(ms(2000));
        for _ in 0..5 {
            assert_eq!(run.titles(ms(500)), ["54.55 fps — vsync 60.00 Hz"]);
            assert_eq!(run.titles(ms(1000)), ["60.00 fps — vsync 60.00 Hz"]);
            assert_eq!(run.titles(ms(490)), [""; 0]);
        }
    }

    #[test]
    fn it_names_new_pacing_within_a_moment() {
        let mut run = Run::new(120.0, ms(0));
        assert_eq!(run.titles(ms(4000)), ["60.00 fps — limiter + vsync 60.00 Hz"]);
        run.simulation.schedule_mut().set_settings(Settings::new(Mode::Limiter, Rate::HZ_60));
        assert!(run.titles(ms(300))[0].ends_with("fps — limiter 60.00 Hz"));
        run.simulation.schedule_mut().set_settings(Settings::new(Mode::Uncapped, Rate::HZ_60));
        assert!(run.titles(ms(300))[0].ends_with("fps — uncapped"));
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
