//! The whole view, on simulated machines.

use clap::ValueEnum;
use steadyframe::Rate;
use steadyframe::sim::{Blocking, Driver, Feedback, Hitch, Model, Simulation};

use super::*;
use crate::counting::allocations;

fn machines() -> [Model; 3] {
    let fast = Model::new(Rate::from_hz(143.86).unwrap());
    let wayland = Model {
        blocking: Blocking::Callback,
        compositor: Some(Duration::from_millis(2)),
        feedback: Feedback::After(Duration::ZERO),
        ..Model::new(Rate::HZ_60)
    };
    [fast, wayland, Model { driver: Driver::Ignores, reported: None, ..fast }]
}

fn start(scene: Scene, model: Model) -> (Live, Simulation) {
    let live = Live::new(Settings::default(), scene, Load::default(), Journal::new(None).unwrap());
    (live, Simulation::new(scene.pacing(Settings::default()), model))
}

fn run(live: &mut Live, simulation: &mut Simulation, frames: u32) {
    for _ in 0..frames {
        simulation.frame();
        live.lanes.update(simulation.schedule());
        live.hud.update(simulation.schedule());
    }
}

#[test]
fn no_text_is_cut_or_overlaps_whatever_is_shown() {
    let mut canvas = Canvas::default();
    for (&scene, model) in Scene::value_variants().iter().flat_map(|it| machines().map(|m| (it, m)))
    {
        let (mut live, mut simulation) = start(scene, model);
        let hitch = Hitch { length: Duration::from_millis(40), every: Duration::from_secs(2) };
        let ms = Duration::from_millis;
        for key in ["1", "2", "3", "4", "d", "h", "1", "m", "c", "m", "p", "h"] {
            live.press(&Key::Character(key), simulation.schedule_mut());
            if key == "m" {
                live.workload.load = Load { least: ms(12), spread: ms(10), hitch: Some(hitch) };
            }
            run(&mut live, &mut simulation, 400);
            let what = format!("{scene:?} after {key} on {model:?}");
            canvas.assert_tidy(Live::SMALLEST, &what, |it| live.draw(simulation.schedule(), it));
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    for &scene in Scene::value_variants() {
        let ((mut live, mut simulation), mut canvas) =
            (start(scene, machines()[1]), Canvas::default());
        live.hud.has_details = true;
        let mut frames = |count| {
            for _ in 0..count {
                run(&mut live, &mut simulation, 1);
                let schedule = simulation.schedule();
                canvas.compose([800, 450], 1.0, Live::SMALLEST, |it| live.draw(schedule, it));
                live.idle(simulation.schedule_mut()).unwrap();
            }
            allocations()
        };
        let before = frames(200);
        assert!(before > 0 && frames(2000) == before, "{scene:?}");
    }
}

#[test]
fn the_lanes_get_every_refresh_and_give_auto_back() {
    let (mut live, mut simulation) = start(Scene::Bars, machines()[0]);
    for fps in [143.86, 60.0] {
        live.press(&Key::Character("s"), simulation.schedule_mut());
        simulation.run(Duration::from_secs(3));
        assert!((simulation.run(Duration::from_secs(3)).fps() - fps).abs() < 0.2);
    }
}

#[test]
fn only_a_desktop_that_cannot_tear_is_pointed_to_compare() {
    for (model, cannot_tear) in machines().into_iter().zip([false, true, false]) {
        let (mut live, mut simulation) = start(Scene::Bars, model);
        for key in ["1", "3"] {
            live.press(&Key::Character(key), simulation.schedule_mut());
            run(&mut live, &mut simulation, 200);
            let caption =
                Caption { scene: live.scene, schedule: simulation.schedule(), lanes: &live.lanes };
            assert_eq!(caption.to_string().contains("cannot tear; run compare"), cannot_tear);
            assert_eq!(caption.to_string().contains("break in two"), !cannot_tear);
        }
    }
}
