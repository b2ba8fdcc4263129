//! The whole view, on simulated machines.

use clap::ValueEnum;
use steadyframe::sim::{Blocking, Driver, Feedback, Hitch, Model, Simulation};
use steadyframe::{Limiter, Motion, Rate};

use super::*;
use crate::counting::allocations;
use crate::steps::Direction::Up;

const MODES: [Mode; 4] = [Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped];

fn bare_monitor() -> Model {
    Model::new(Rate::from_hz(143.86).unwrap())
}

fn wayland() -> Model {
    Model {
        blocking: Blocking::Callback,
        compositor: Some(Duration::from_millis(2)),
        feedback: Feedback::After(Duration::ZERO),
        ..Model::new(Rate::HZ_60)
    }
}

struct Run {
    live: Live,
    simulation: Simulation,
    canvas: Canvas,
}

impl Run {
    fn new(scene: Scene, model: Model) -> Self {
        let live =
            Live::new(Settings::default(), scene, Load::default(), Journal::new(None).unwrap());
        Self { simulation: Simulation::new(live.pacing(), model), live, canvas: Canvas::default() }
    }

    fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.simulation.frame();
            // The simulation does the work, which `update` would do in real time.
            let load = std::mem::take(&mut self.live.workload.load);
            self.live.update(self.simulation.schedule());
            self.live.workload.load = load;
            while self.simulation.schedule_mut().take_notice().is_some() {}
            let now = self.simulation.now();
            self.live.between_frames(self.simulation.schedule_mut(), now).unwrap();
        }
    }

    fn act(&mut self, action: Action) {
        self.live.act(action, self.simulation.schedule_mut());
        self.frames(300);
    }

    fn draw(&mut self) -> &Canvas {
        let draw = |canvas: &mut Canvas| self.live.draw(self.simulation.schedule(), canvas);
        self.canvas.compose([960, 540], 1.0, Live::SMALLEST, draw);
        &self.canvas
    }

    fn assert_tidy(&mut self, what: &str) {
        let draw = |canvas: &mut Canvas| self.live.draw(self.simulation.schedule(), canvas);
        self.canvas.assert_tidy(Live::SMALLEST, what, draw);
    }
}

#[test]
fn no_text_is_cut_or_overlaps_whatever_is_shown() {
    let driven = |driver| Model { driver, reported: None, ..bare_monitor() };
    let slow = Model {
        refresh: Rate::from_hz(50.0).unwrap(),
        reported: Rate::from_hz(50.0).ok(),
        ..wayland()
    };
    for model in [bare_monitor(), wayland(), slow, driven(Driver::Ignores), driven(Driver::Forces)]
    {
        for &scene in Scene::value_variants() {
            let mut run = Run::new(scene, model);
            let others =
                [Action::Target(Up), Action::Speed(Up), Action::Pause, Action::Help, Action::Help];
            for action in MODES.map(Action::Mode).into_iter().chain(others) {
                run.act(action);
                run.assert_tidy(&format!("{scene:?} after {action:?} on {model:?}"));
            }
        }

        let (mut run, ms) = (Run::new(Scene::City, model), Duration::from_millis);
        let hitch = Some(Hitch { length: ms(900), every: ms(2000) });
        run.live.workload.load = Load { least: ms(12), spread: ms(10), hitch };
        run.simulation.change_model(|it| it.load = run.live.workload.load);
        for (motion, mode) in [Motion::PerFrame, Motion::RawDelta]
            .into_iter()
            .flat_map(|it| MODES.map(|mode| (it, mode)))
        {
            (run.live.asked.motion, run.live.asked.limiter) = (motion, Limiter::SleepMs);
            run.act(Action::Mode(mode));
            run.assert_tidy(&format!("{motion:?} in {mode:?} on {model:?}"));
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for (&scene, mode) in Scene::value_variants().iter().flat_map(|it| MODES.map(|mode| (it, mode)))
    {
        let mut run = Run::new(scene, wayland());
        run.act(Action::Mode(mode));
        let mut for_titles = 0;
        let mut frames = |count| {
            for _ in 0..count {
                run.frames(1);
                run.draw();
                let before = allocations();
                if run.live.new_title(run.simulation.schedule()).is_some() {
                    for_titles += allocations() - before;
                }
            }
            allocations() - for_titles
        };
        let before = frames(10);
        assert!(before > 0 && frames(1000) == before, "{scene:?} in {mode:?}");
    }
}

#[test]
fn the_lanes_get_every_refresh_and_give_auto_back() {
    let mut run = Run::new(Scene::Race, bare_monitor());
    for fps in [143.86, 60.0] {
        run.act(Action::NextScene);
        assert!((run.simulation.run(Duration::from_secs(3)).fps() - fps).abs() < 0.2);
    }
}

#[test]
fn a_tear_is_modelled_only_without_vsync_and_where_no_real_one_can_appear() {
    for (model, is_composited, hides_tears) in
        [(wayland(), false, true), (bare_monitor(), true, true), (bare_monitor(), false, false)]
    {
        let mut run = Run::new(Scene::City, model);
        run.simulation.schedule_mut().set_composited(is_composited);
        for (mode, would_tear) in MODES.into_iter().zip([false, false, true, true]) {
            run.act(Action::Mode(mode));
            assert_eq!(
                run.draw().words().contains("modelled tear"),
                would_tear && hides_tears,
                "{mode:?}"
            );
        }
    }
}

#[test]
fn the_graph_names_both_sides_of_a_change_and_says_when_it_estimates() {
    for (model, is_estimated) in [(wayland(), false), (bare_monitor(), true)] {
        let mut run = Run::new(Scene::City, model);
        run.act(Action::Mode(Mode::Vsync));
        run.act(Action::Mode(Mode::Limiter));
        let words = run.draw().words();
        assert!(words.contains("\nvsync\nlimiter 60\n"), "{words}");
        assert_eq!(words.contains("(estimated)"), is_estimated);
    }
}

#[test]
fn escape_closes_one_thing_at_a_time() {
    let mut run = Run::new(Scene::City, wayland());
    [Action::Help, Action::Compare, Action::Help].into_iter().for_each(|action| run.act(action));
    for action in [Action::Help, Action::Compare, Action::Help] {
        assert_eq!(run.live.way_back(), Some(action));
        run.act(action);
    }
    assert_eq!(run.live.way_back(), None);
}

#[test]
fn compare_opens_in_the_window_and_gives_the_pacing_back() {
    let mut run = Run::new(Scene::City, wayland());
    run.act(Action::Mode(Mode::Uncapped));
    for (mode, words) in [(Mode::Vsync, "variable refresh"), (Mode::Uncapped, "delta time")] {
        run.act(Action::Compare);
        assert!(
            run.simulation.schedule().settings().mode == mode && run.draw().words().contains(words)
        );
    }
}
