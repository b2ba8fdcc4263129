//! Single things that happen to a running pacer, each with its right result.

use std::num::{NonZeroU8, NonZeroU32};
use std::time::Duration;

use steadyframe::sim::{Blocking, Driver, Feedback, Load, Model, Score, Simulation};
use steadyframe::{Capabilities, Mode, Motion, Notice, Pacing, Reason, Settings, Timestamp};

use crate::{
    PROMPT, assert_near, auto, between, display_steps_ms, frames, hz, mode, monitor, ms, notices,
    secs, settled,
};

const DEEP: NonZeroU8 = NonZeroU8::new(2).unwrap();

/// Checks the ten seconds that begin three seconds from now.
#[track_caller]
fn assert_recovers(simulation: &mut Simulation, fps: f64) {
    simulation.run(secs(3.0));
    let score = simulation.run(secs(10.0));
    assert_near(score.fps(), fps, 0.1);
    assert_eq!(score.tears(), 0);
    assert!(
        score.mean_animation_error() < ms(0.01),
        "{:?} {:?}",
        score.mean_animation_error(),
        simulation.machine().model()
    );
    assert!(score.drift() < ms(1.0));
}

#[test]
fn a_lapse_of_vsync_is_capped_and_vsync_comes_back() {
    for (refresh, seed) in
        [60.0, 59.94].into_iter().flat_map(|hz| (0..=10).map(move |seed| (hz, seed)))
    {
        let swap_jitter = ms(if seed < 10 { 1.0 } else { 0.0 });
        let mut simulation = auto(Model { swap_jitter, seed, ..monitor(refresh) });
        simulation.machine_mut().lapse_for(secs(0.7));
        let lapse = simulation.run(secs(0.7));
        assert!(lapse.frames() <= 42 + 5 && lapse.drift() < ms(50.0), "{lapse:?}");
        assert_recovers(&mut simulation, refresh);
        assert_eq!(simulation.schedule().status().pacing, Pacing::Vsync);
    }
}

#[test]
fn vsync_comes_back_after_a_compositor_has_hurried_the_first_frames() {
    for (refresh, feedback) in
        [60.0, 75.0].into_iter().flat_map(|hz| [(hz, PROMPT), (hz, Feedback::Absent)])
    {
        let model = Model {
            blocking: Blocking::Callback,
            compositor: Some(ms(2.0)),
            feedback,
            ..monitor(refresh)
        };
        let mut simulation = Simulation::new(Settings::default(), model);
        simulation.machine_mut().lapse_for(secs(0.3));
        assert_recovers(&mut simulation, 60.0);
        assert_ne!(simulation.schedule().status().reason, Reason::VsyncIgnored);
    }
}

#[test]
fn a_blank_screen_leaves_no_trace() {
    for (refresh, fps, blank_s) in
        [(119.88, 59.94, 30.0), (60.0, 60.0, 120.0), (144.0, 60.0, 100.0)]
    {
        for model in [monitor(refresh), Model { queue: DEEP, feedback: PROMPT, ..monitor(refresh) }]
        {
            let mut simulation = auto(model);
            simulation.machine_mut().blank_for(secs(blank_s));
            simulation.run(secs(blank_s));
            assert_recovers(&mut simulation, fps);
            assert_near(simulation.schedule().status().measured_refresh_hz.unwrap(), refresh, 0.01);
            assert_eq!(notices(&mut simulation), []);
        }
    }
}

#[test]
fn a_driver_that_caps_the_interval_still_shows_each_frame_twice() {
    for seed in 0..20 {
        let model = Model {
            reported: Some(hz(119.0)),
            driver: Driver::Caps,
            queue: DEEP,
            swap_jitter: ms(1.0),
            seed,
            ..monitor(119.88)
        };
        let mut simulation = Simulation::new(Settings::default(), model);
        assert!(simulation.run(secs(2.0)).frames() <= 120 + 18);
        let steps = display_steps_ms(&frames(&mut simulation, 1000));
        assert_near(1e3 * steps.len() as f64 / steps.iter().sum::<f64>(), 59.94, 0.1);
        assert!(steps.iter().filter(|&&step| (step - 2e3 / 119.88).abs() > 0.1).count() <= 3);
    }
}

#[test]
fn a_platform_that_states_its_longest_interval_is_never_asked_for_more() {
    let mut simulation =
        Simulation::new(Settings::default(), Model { driver: Driver::Caps, ..monitor(120.0) });
    simulation
        .schedule_mut()
        .set_capabilities(Capabilities::default().with_longest_swap_interval(1));
    for _ in 0..100 {
        simulation.frame();
        assert_eq!(simulation.schedule().swap_interval(), 1);
    }
    assert_recovers(&mut simulation, 60.0);
    simulation
        .schedule_mut()
        .set_capabilities(Capabilities::default().with_longest_swap_interval(0));
    assert_eq!(simulation.schedule().status().reason, Reason::VsyncUnavailable);
}

#[test]
fn a_slow_gpu_with_no_timer_never_costs_vsync() {
    for (gpu_ms, queue) in
        [(18.0, NonZeroU8::MIN), (18.0, DEEP), (31.0, NonZeroU8::MIN), (31.0, DEEP)]
    {
        let mut simulation = Simulation::new(
            Settings::default(),
            Model { gpu: ms(gpu_ms), queue, ..monitor(144.0) },
        );
        simulation.machine_mut().set_gpu_timer(false);
        assert_eq!(simulation.run(secs(2.0)).tears(), 0);
        simulation.change_model(|model| model.gpu = Duration::ZERO);
        assert_recovers(&mut simulation, 60.0);
    }
}

#[test]
fn a_move_to_a_monitor_of_the_same_rate_is_followed_untold() {
    for seed in 0..20 {
        let mut simulation = auto(Model { queue: DEEP, feedback: PROMPT, seed, ..monitor(144.0) });
        for _ in 0..3 {
            simulation.machine_mut().move_to_another_monitor();
            assert_recovers(&mut simulation, 60.0);
        }
    }
}

#[test]
fn a_new_rate_is_measured_although_the_report_stays() {
    for (before, after) in
        [(144.0, 165.0), (144.0, 100.0), (144.0, 72.0), (60.0, 144.0), (120.0, 75.0)]
    {
        for model in [monitor(before), Model { queue: DEEP, feedback: PROMPT, ..monitor(before) }] {
            let mut simulation = auto(model);
            simulation.change_model(|model| model.refresh = hz(after));
            assert_recovers(&mut simulation, 60.0);
            assert_near(simulation.schedule().status().measured_refresh_hz.unwrap(), after, 0.01);
        }
    }
}

#[test]
fn lost_feedback_is_done_without() {
    let mut simulation = auto(Model { queue: DEEP, feedback: PROMPT, ..monitor(144.0) });
    simulation.change_model(|model| model.feedback = Feedback::Absent);
    assert_recovers(&mut simulation, 60.0);
}

#[test]
fn vsync_mode_follows_a_monitor_that_is_faster_than_reported() {
    for has_timer in [true, false] {
        let model = Model { reported: Some(hz(60.0)), swap_jitter: ms(0.5), ..monitor(120.0) };
        let mut simulation = Simulation::new(mode(Mode::Vsync, 60.0), model);
        simulation.machine_mut().set_gpu_timer(has_timer);
        assert_recovers(&mut simulation, 120.0);
        assert!(matches!(notices(&mut simulation)[..], [Notice::RefreshMisreported { .. }]));
    }
}

#[test]
fn vsync_mode_does_not_follow_a_steady_gpu() {
    let model = Model { driver: Driver::Ignores, gpu: ms(5.0), ..monitor(60.0) };
    let mut simulation = Simulation::new(mode(Mode::Vsync, 60.0), model);
    simulation.machine_mut().set_gpu_timer(false);
    simulation.run(secs(1.0));
    assert_near(simulation.run(secs(10.0)).fps(), 60.0, 0.05);
    assert!(matches!(notices(&mut simulation)[..], [Notice::VsyncIgnored { .. }]));
}

#[test]
fn settings_can_be_set_in_every_frame() {
    for (settings, model) in [
        (Settings::default(), monitor(144.0)),
        (Settings::default(), Model { driver: Driver::Ignores, ..monitor(60.0) }),
        (mode(Mode::Limiter, 60.0), monitor(144.0)),
    ] {
        let (mut set, mut left) =
            (Simulation::new(settings, model), Simulation::new(settings, model));
        for _ in 0..600 {
            set.schedule_mut().set_settings(settings);
            assert_eq!(set.frame(), left.frame());
        }
    }
}

#[test]
fn a_setting_changed_in_mid_frame_waits_for_the_next() {
    let mut schedule = settled(Settings::default(), monitor(60.0)).schedule().clone();
    let now = Timestamp::ZERO + secs(2.1);
    schedule.begin_frame(now);
    schedule.set_settings(mode(Mode::Uncapped, 60.0));
    assert_eq!(schedule.swap_interval(), 1);
    schedule.end_frame(now..now);
    assert_eq!(schedule.swap_interval(), 0);
    assert_eq!(schedule.recent_frames().next_back().unwrap().settings, Settings::default());
}

#[test]
fn a_target_that_moves_in_every_frame_is_followed() {
    for (paced_by, queue) in
        [(Mode::Auto, NonZeroU8::MIN), (Mode::Auto, DEEP), (Mode::Limiter, DEEP)]
    {
        let mut simulation = settled(mode(paced_by, 60.0), Model { queue, ..monitor(144.0) });
        let (mut score, mut seconds) = (Score::default(), 0.0);
        for frame in 0..1000 {
            let target_hz = 60.0 + 0.01 * f64::from(frame);
            simulation.schedule_mut().set_settings(mode(paced_by, target_hz));
            score.add(simulation.frame());
            seconds += 1.0 / target_hz;
        }
        assert_near(score.fps(), 1000.0 / seconds, 0.05);
        assert!(score.worst_animation_error() < ms(0.01), "{paced_by:?} {queue}");
    }
}

#[test]
fn the_interval_after_a_new_target_is_the_new_one() {
    for (paced_by, refresh) in
        [(Mode::Auto, 60.0), (Mode::Auto, 120.0), (Mode::Auto, 144.0), (Mode::Limiter, 60.0)]
    {
        let mut simulation = settled(mode(paced_by, 60.0), monitor(refresh));
        let before = simulation.frame();
        simulation.schedule_mut().set_settings(mode(paced_by, 30.0));
        let after = frames(&mut simulation, 30);
        // On 144 Hz a frame lasts 4 or 5 refreshes.
        let tolerance_ms = if refresh == 144.0 { 5.6 } else { 0.001 };
        for step in display_steps_ms(&[&[before][..], &after].concat()) {
            assert_near(step, 1e3 / 30.0, tolerance_ms);
        }
    }
}

#[test]
fn a_monitor_a_little_below_the_target_gets_vsync() {
    let mut simulation = auto(monitor(59.39));
    assert_recovers(&mut simulation, 59.39);
    assert_eq!(simulation.schedule().status().reason, Reason::RefreshIsTarget);
    assert_near(simulation.schedule().speed_ratio(), 59.39 / 60.0, 1e-6);
}

#[test]
fn cpu_and_gpu_work_overlap_in_a_queue() {
    let load = Load::steady(ms(10.0));
    assert_recovers(
        &mut auto(Model { load, gpu: ms(12.0), queue: DEEP, feedback: PROMPT, ..monitor(144.0) }),
        60.0,
    );
}

#[test]
fn variable_refresh_with_feedback_gets_no_false_grid() {
    for seed in 0..20 {
        let model = Model {
            variable_down_to: Some(hz(48.0)),
            queue: DEEP,
            feedback: PROMPT,
            load: between(1.0, 2.0),
            swap_jitter: ms(0.3),
            seed,
            ..monitor(144.0)
        };
        let mut simulation = auto(model);
        assert_recovers(&mut simulation, 60.0);
        for step in display_steps_ms(&frames(&mut simulation, 100)) {
            assert_near(step, 1e3 / 60.0, 0.01);
        }
    }
}

#[test]
fn a_variable_monitor_is_not_blamed_for_following_the_work() {
    for seed in 0..20 {
        let (variable_down_to, load) = (Some(hz(48.0)), between(3.0, 9.0));
        let mut simulation = auto(Model { variable_down_to, load, seed, ..monitor(144.0) });
        simulation.run(secs(10.0));
        assert_eq!(notices(&mut simulation), [], "seed {seed}");
    }
}

#[test]
fn a_spell_of_slow_swaps_in_a_queue_is_no_reason_to_probe() {
    let mut simulation = auto(Model { queue: NonZeroU8::new(3).unwrap(), ..monitor(144.0) });
    simulation.machine_mut().set_swap_cost(between(1.0, 1.5));
    simulation.run(secs(5.0));
    simulation.machine_mut().set_swap_cost(between(1.5, 3.0));
    for _ in 0..600 {
        simulation.frame();
        assert_eq!(simulation.schedule().status().reason, Reason::RefreshAboveTarget);
    }
}

#[test]
fn a_noisy_load_on_a_deep_queue_gets_one_choice() {
    for seed in 0..20 {
        let model = Model {
            queue: NonZeroU8::new(3).unwrap(),
            load: between(5.0, 25.0),
            seed,
            ..monitor(60.0)
        };
        let mut simulation = auto(model);
        for _ in 0..3600 {
            simulation.frame();
            assert_eq!(simulation.schedule().status().reason, Reason::RefreshIsTarget);
        }
    }
}

#[test]
fn refreshes_that_a_slow_loop_misses_are_all_counted() {
    let mut simulation = auto(Model { load: Load::steady(ms(15.0)), ..monitor(144.0) });
    let counts = |it: &Simulation| [it.schedule().missed_refreshes(), it.missed_refreshes()];
    let before = counts(&simulation);
    assert_near(simulation.run(secs(20.0)).fps(), 48.0, 0.01);
    // Each frame lasts 3 refreshes and was meant for 2.4.
    for (after, before) in counts(&simulation).into_iter().zip(before) {
        assert_near((after - before) as f64, 20.0 * 48.0 * 0.6, 2.0);
    }
}

#[test]
fn dropped_frames_are_counted_where_feedback_tells_and_unseen_where_not() {
    let composited = Model { compositor: Some(ms(2.0)), ..monitor(50.0) };
    let mut told =
        Simulation::new(mode(Mode::Limiter, 60.0), Model { feedback: PROMPT, ..composited });
    let dropped = told.run(secs(10.0)).dropped_frames();
    assert_near(dropped as f64, 100.0, 1.0);
    assert_near(told.schedule().dropped_frames() as f64, dropped as f64, 1.0);
    assert!(told.schedule().unseen_frames() <= 1);

    let mut untold = Simulation::new(mode(Mode::Limiter, 60.0), composited);
    let frames = untold.run(secs(10.0)).frames();
    assert_eq!(
        (untold.schedule().dropped_frames(), untold.schedule().unseen_frames()),
        (0, frames - 1)
    );
}

#[test]
fn a_step_in_the_load_costs_no_more_than_in_a_plain_loop() {
    // With the clock's delta, our loop at the monitor's rate is the plain one.
    let error = |motion, model: Model, heavy_ms| {
        let (mut simulation, mut score) =
            (settled(Settings { motion, ..Settings::default() }, model), Score::default());
        for work_ms in [1.0, heavy_ms].into_iter().cycle().take(10) {
            simulation.change_model(|model| model.load = Load::steady(ms(work_ms)));
            frames(&mut simulation, 120).into_iter().for_each(|frame| score.add(frame));
        }
        score.mean_animation_error()
    };
    for (queue, feedback) in
        [2, 3].into_iter().flat_map(|queue| [(queue, Feedback::Absent), (queue, PROMPT)])
    {
        for heavy_ms in [12.0, 18.0, 20.0, 25.0, 33.0, 40.0] {
            let model = Model { queue: NonZeroU8::new(queue).unwrap(), feedback, ..monitor(60.0) };
            let (ours, plain) =
                (error(Motion::Delta, model, heavy_ms), error(Motion::RawDelta, model, heavy_ms));
            assert!(ours <= plain + ms(0.1), "{queue} {feedback:?} {heavy_ms}: {ours:?} {plain:?}");
        }
    }
}

#[test]
fn a_longer_interval_comes_back_after_a_lapse() {
    let settings =
        Settings { swap_interval: NonZeroU32::new(2).unwrap(), ..mode(Mode::Vsync, 60.0) };
    let mut simulation = settled(settings, monitor(60.0));
    simulation.machine_mut().lapse_for(secs(2.0));
    assert!(simulation.run(secs(2.0)).frames() <= 60 + 18);
    assert_recovers(&mut simulation, 30.0);
    assert_eq!(simulation.schedule().swap_interval(), 2);
}

#[test]
fn a_compositors_slow_spell_is_over_within_a_few_frames() {
    let (blocking, feedback) = (Blocking::Callback, Feedback::After(ms(0.5)));
    let model = Model { blocking, feedback, compositor: Some(ms(1.0)), ..monitor(99.91) };
    let mut simulation = auto(model);
    simulation.change_model(|model| model.compositor = Some(ms(9.0)));
    simulation.run(secs(0.1));
    simulation.change_model(|model| model.compositor = Some(ms(1.0)));
    frames(&mut simulation, 5);
    assert!(simulation.run(secs(2.0)).worst_animation_error() < ms(0.001));
}

#[test]
fn a_dragged_window_is_paced_and_its_slow_frames_are_no_fault() {
    for (refresh_hz, queue) in [(60.0, 1), (144.0, 1), (144.0, 2)] {
        let queue = queue.try_into().unwrap();
        let mut simulation = auto(Model { queue, ..monitor(refresh_hz) });
        let (before, missed) = (simulation.now(), simulation.schedule().missed_refreshes());
        for frame in 0..400 {
            let resizing = if (100..300).contains(&frame) { 20.0 } else { 0.0 };
            simulation.machine_mut().set_swap_cost(Load::steady(ms(resizing)));
            simulation.schedule_mut().excuse_next_frame();
            simulation.frame();
        }
        assert!(simulation.now().since(before) >= secs(400.0 / 60.0));
        assert!(simulation.schedule().recent_frames().all(|frame| frame.after_hidden));
        let score = simulation.run(secs(2.0));
        assert_near(score.fps(), 60.0, 0.2);
        assert!(score.worst_animation_error() < ms(0.2), "{refresh_hz} {score:?}");
        assert_eq!(simulation.schedule().missed_refreshes(), missed);
        assert_eq!(notices(&mut simulation), []);
    }
}

#[test]
fn a_classic_limiter_that_ran_fast_leaves_auto_its_search() {
    let classic = Settings { limiter: steadyframe::Limiter::SleepMs, ..mode(Mode::Limiter, 60.0) };
    let mut simulation = Simulation::new(classic, monitor(144.0));
    simulation.run(secs(60.0));
    simulation.schedule_mut().set_settings(Settings::default());
    assert_recovers(&mut simulation, 60.0);
}

#[test]
fn a_lapse_is_noticed_after_vsync_was_forced() {
    let forcing = Model { driver: Driver::Forces, ..monitor(60.0) };
    let mut simulation = settled(mode(Mode::Uncapped, 60.0), forcing);
    simulation.schedule_mut().set_settings(Settings::default());
    simulation.run(secs(3.0));
    simulation.change_model(|model| model.driver = Driver::Ignores);
    simulation.run(secs(1.0));
    assert_eq!(simulation.schedule().status().reason, Reason::VsyncIgnored);
}
