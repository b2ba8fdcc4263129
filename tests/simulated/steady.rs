//! `Overload::Steady`, and the share of a frame that is spare.

use steadyframe::sim::{Blocking, Driver, Hitch, Load, Model, Simulation, Spikes};
use steadyframe::{Overload, Reason, Settings};

use crate::{
    PROMPT, assert_near, auto, between, display_steps_ms, frames, hz, monitor, ms, queued, secs,
    settled,
};

fn steady(model: Model) -> Simulation {
    settled(Settings { overload: Overload::Steady, ..Settings::default() }, model)
}

/// How often the rate changes in this many seconds.
fn changes(simulation: &mut Simulation, seconds: f64) -> usize {
    let (end, mut rates) = (simulation.now() + secs(seconds), Vec::new());
    while simulation.frame().start < end {
        rates.push(simulation.schedule().status().frame_hz.map(f64::round));
    }
    rates.dedup();
    rates.len() - 1
}

#[test]
fn work_that_does_not_fit_gets_the_highest_even_rate_that_it_can_hold() {
    for (refresh, load, fps) in [
        (60.0, between(12.0, 26.0), 30.0),
        (120.0, between(4.0, 22.0), 40.0),
        (144.0, between(4.0, 19.0), 48.0),
        (144.0, between(4.0, 25.0), 36.0),
        (165.0, between(14.0, 20.0), 41.25),
        (60.0, between(30.0, 45.0), 20.0),
    ] {
        let base = Model { load, swap_jitter: ms(0.3), ..monitor(refresh) };
        let wayland = Model {
            blocking: Blocking::Callback,
            compositor: Some(ms(1.0)),
            feedback: PROMPT,
            ..base
        };
        for model in [base, queued(2, base), queued(3, Model { feedback: PROMPT, ..base }), wayland]
        {
            let mut simulation = steady(model);
            let score = simulation.run(secs(60.0));
            assert!((score.fps() - fps).abs() < 0.2, "{} {model:?}", score.fps());
            assert!(
                score.mean_animation_error() < ms(0.3),
                "{:?} {model:?}",
                score.mean_animation_error()
            );
            // Behind a queue, a check of the phase runs a few frames ahead.
            let steps = display_steps_ms(&frames(&mut simulation, 1000));
            assert!(
                steps.iter().filter(|&&step| (step - 1e3 / fps).abs() > 0.1).count() <= 10,
                "{model:?}"
            );
            assert_eq!(simulation.schedule().status().reason, Reason::SteppedDown);
        }
    }
}

#[test]
fn it_steps_down_for_the_gpu_and_with_no_refreshes_to_keep_to() {
    let variable = Model { variable_down_to: Some(hz(30.0)), ..monitor(144.0) };
    for (model, fps) in [
        (Model { gpu: ms(18.0), ..queued(2, monitor(144.0)) }, 48.0),
        (Model { gpu: ms(9.0), load: between(8.0, 11.0), ..monitor(120.0) }, 40.0),
        (Model { load: between(4.0, 19.0), ..variable }, 48.0),
        (
            Model {
                load: between(4.0, 22.0),
                driver: Driver::Ignores,
                reported: None,
                ..monitor(60.0)
            },
            40.0,
        ),
    ] {
        let mut simulation = steady(model);
        simulation.run(secs(2.0));
        let score = simulation.run(secs(30.0));
        assert!((score.fps() - fps).abs() < 0.2, "{} {model:?}", score.fps());
        assert!(score.mean_animation_error() < ms(0.1), "{model:?}");
    }
}

#[test]
fn it_is_off_by_default_and_spikes_or_work_that_fits_leave_it_alone() {
    let mut unsteady = auto(Model { load: between(4.0, 22.0), ..monitor(60.0) });
    assert!(unsteady.run(secs(10.0)).fps() > 44.0);

    let hitch = Some(Hitch { length: ms(60.0), every: secs(2.0) });
    for model in [
        Model { load: Load { hitch, ..between(2.0, 12.0) }, ..monitor(60.0) },
        Model { load: between(8.0, 11.0), gpu: ms(10.0), ..queued(2, monitor(144.0)) },
    ] {
        let mut simulation = steady(model);
        simulation.machine_mut().set_spikes(Some(Spikes { length: ms(25.0), share: 0.005 }));
        assert_eq!(changes(&mut simulation, 120.0), 0);
    }
}

#[test]
fn it_steps_back_up_when_there_is_room() {
    for model in [monitor(60.0), monitor(144.0), queued(3, monitor(120.0))] {
        let mut simulation = steady(Model { load: between(20.0, 30.0), ..model });
        assert_eq!(simulation.schedule().status().reason, Reason::SteppedDown);
        simulation.change_model(|model| model.load = between(2.0, 6.0));
        simulation.run(secs(4.0));
        assert_near(simulation.run(secs(10.0)).fps(), 60.0, 0.3);
    }
}

#[test]
fn it_does_not_flap_at_the_edge_or_under_a_load_that_comes_and_goes() {
    for most_ms in [15.5, 16.0, 16.5, 17.0, 17.5, 18.0, 24.5, 25.0, 25.5] {
        let mut simulation = steady(Model { load: between(4.0, most_ms), ..monitor(120.0) });
        let count = changes(&mut simulation, 300.0);
        assert!(count <= 2, "{count} changes at up to {most_ms} ms");
    }
    let mut simulation = steady(monitor(60.0));
    let counts = Vec::from_iter([2.0, 20.0].into_iter().cycle().take(30).map(|work_ms| {
        simulation.change_model(|model| model.load = Load::steady(ms(work_ms)));
        changes(&mut simulation, 4.0)
    }));
    assert!(counts.iter().sum::<usize>() <= 5, "{counts:?}");
}

#[test]
fn a_game_can_ask_how_much_of_its_frame_is_spare() {
    for (queue, cpu_ms, gpu_ms, needed_ms) in
        [(1, 4.0, 6.0, 10.0), (2, 4.0, 6.0, 6.0), (2, 12.0, 6.0, 12.0), (2, 4.0, 20.0, 20.0)]
    {
        for refresh in [60.0, 120.0] {
            let model =
                Model { load: Load::steady(ms(cpu_ms)), gpu: ms(gpu_ms), ..monitor(refresh) };
            for simulation in [auto(queued(queue, model)), steady(queued(queue, model))] {
                assert_near(simulation.schedule().spare_share(), 1.0 - needed_ms * 0.06, 0.02);
            }
        }
    }
}

#[test]
fn it_keeps_the_target_only_while_a_queue_makes_up_for_slow_frames() {
    for (queue, fps) in [(1, 30.0), (2, 60.0), (3, 60.0)] {
        let mut simulation =
            steady(queued(queue, Model { load: between(4.0, 22.0), ..monitor(60.0) }));
        let score = simulation.run(secs(60.0));
        assert!((score.fps() - fps).abs() < 0.2, "{queue}: {}", score.fps());
        assert!(score.mean_animation_error() < ms(0.3), "{queue}");
    }
}

#[test]
fn on_a_slower_monitor_it_steps_down_only_under_load_and_then_with_vsync() {
    for (work_ms, fps) in [(3.0, 60.0), (25.0, 25.0)] {
        let mut simulation = steady(Model { load: between(2.0, work_ms), ..monitor(50.0) });
        let score = simulation.run(secs(20.0));
        assert!((score.fps() - fps).abs() < 0.1, "{work_ms}: {}", score.fps());
        assert_eq!(score.tears() == 0, fps < 50.0);
    }
}

#[test]
fn it_steps_down_under_frame_callbacks_on_a_variable_monitor_which_misses_no_refresh() {
    for seed in 0..10 {
        let (blocking, variable_down_to) = (Blocking::Callback, Some(hz(20.0)));
        let model =
            Model { blocking, variable_down_to, load: between(4.0, 22.0), seed, ..monitor(60.0) };
        assert_eq!(steady(model).schedule().status().reason, Reason::SteppedDown, "seed {seed}");
    }
}
