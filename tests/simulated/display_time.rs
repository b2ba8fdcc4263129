//! Delta against what the screen really did.

use steadyframe::sim::{Blocking, Feedback, Hitch, Load, Model, Simulation};
use steadyframe::{
    Latency, Mode, Pacing, Presentation, Scanout, Settings, Timestamp, TimingSource,
};

use crate::{
    PROMPT, assert_near, auto, display_steps_ms, frames, hz, mode, monitor, ms, queued, secs,
    settled,
};

fn low_latency(model: Model) -> Simulation {
    settled(Settings { latency: Latency::Low, ..Settings::default() }, model)
}

#[test]
fn swap_jitter_stays_out_of_delta() {
    let jittery = Model { reported: Some(hz(59.0)), swap_jitter: ms(2.0), ..monitor(59.94) };
    let in_draw = Model { blocking: Blocking::Draw, ..jittery };
    for model in [jittery, queued(2, jittery), queued(3, jittery), in_draw] {
        for (feedback, limit_ms) in [(Feedback::Absent, 0.005), (PROMPT, 0.0005)] {
            for seed in 0..20 {
                let score = auto(Model { feedback, seed, ..model }).run(secs(8.0));
                assert_near(score.fps(), 59.94, 0.02);
                assert!(score.mean_animation_error() < ms(limit_ms), "{model:?} {score:?}");
                assert!(score.drift() < ms(1.0));
            }
        }
    }
}

#[test]
fn the_next_delta_makes_up_for_a_missed_refresh() {
    for feedback in [Feedback::Absent, PROMPT] {
        for (queue, hitch_ms, missed) in [(1, 20.0, 1), (1, 40.0, 2), (2, 20.0, 0), (2, 40.0, 1)] {
            let mut simulation = auto(queued(queue, Model { feedback, ..monitor(60.0) }));
            let before = simulation.frame();
            simulation.change_model(|model| model.load = Load::steady(ms(hitch_ms)));
            simulation.frame();
            simulation.change_model(|model| model.load = Load::steady(ms(1.0)));
            for after in frames(&mut simulation, 10) {
                let animated = after.time.animation() - before.time.animation();
                let shown = after.shown.at.since(before.shown.at);
                assert!(animated.abs_diff(shown) < ms(0.01), "{feedback:?} {queue} {hitch_ms}");
            }
            assert_eq!(simulation.schedule().missed_refreshes(), missed);
        }
    }
}

#[test]
fn a_whole_multiple_shows_every_frame_equally_long() {
    for refresh in [120.0, 119.88, 240.0, 360.0] {
        for model in [monitor(refresh), queued(2, Model { feedback: PROMPT, ..monitor(refresh) })] {
            let mut simulation = auto(Model { swap_jitter: ms(0.5), ..model });
            let multiple = (refresh / 60.0_f64).round();
            for step in display_steps_ms(&frames(&mut simulation, 2000)) {
                assert_near(step, multiple * 1e3 / refresh, 1e-3);
            }
            assert_eq!(simulation.schedule().status().pacing, Pacing::Limiter);
        }
    }
}

#[test]
fn learning_the_monitor_misses_no_refresh_and_cuts_no_delta_short() {
    for refresh in [60.0, 120.0, 240.0] {
        let mut simulation = Simulation::new(Settings::default(), monitor(refresh));
        for frame in &frames(&mut simulation, 120)[12..] {
            assert_near(frame.time.delta_secs() * 1e3, 1e3 / 60.0, 1.0);
        }
        assert_eq!(simulation.schedule().missed_refreshes(), 0);
    }
}

#[test]
fn on_a_faster_monitor_each_frame_is_drawn_for_its_refresh() {
    let uneven = Load { least: ms(0.5), spread: ms(3.0), hitch: None };
    for refresh in [75.0, 90.0, 144.0, 165.0] {
        let plain = Model { load: uneven, swap_jitter: ms(0.5), ..monitor(refresh) };
        let late_feedback = Model { feedback: Feedback::After(ms(30.0)), ..plain };
        let wayland =
            Model { blocking: Blocking::Callback, compositor: Some(ms(3.0)), ..late_feedback };
        for model in [plain, queued(2, late_feedback), wayland] {
            let score = auto(model).run(secs(20.0));
            assert_near(score.fps(), 60.0, 0.05);
            assert_eq!(score.tears(), 0);
            assert!(score.mean_animation_error() < ms(0.01), "{model:?} {score:?}");
        }
    }
}

#[test]
fn work_longer_than_a_refresh_still_lands_on_its_own() {
    let load = Load { least: ms(5.0), spread: ms(4.0), hitch: None };
    let score = auto(Model { load, ..monitor(144.0) }).run(secs(20.0));
    assert_near(score.fps(), 60.0, 0.05);
    assert!(score.mean_animation_error() < ms(0.05), "{score:?}");
}

#[test]
fn a_grid_needs_no_phase() {
    let uneven = Load { least: ms(2.0), spread: ms(6.0), hitch: None };
    for (target, refresh, reported, load) in [
        (60.0, 144.0, 144.0, monitor(60.0).load),
        (60.0, 165.0, 165.0, monitor(60.0).load),
        (60.0, 143.856, 143.0, monitor(60.0).load),
        (60.0, 75.0, 75.0, uneven),
        (60.0, 144.0, 144.0, uneven),
        (30.0, 500.0, 500.0, monitor(60.0).load),
    ] {
        for (queue, seed) in
            [2, 3].into_iter().flat_map(|queue| (0..20).map(move |seed| (queue, seed)))
        {
            let model = Model {
                reported: Some(hz(reported)),
                load,
                swap_jitter: ms(0.3),
                seed,
                ..monitor(refresh)
            };
            let mut simulation = settled(mode(Mode::Auto, target), queued(queue, model));
            let score = simulation.run(secs(20.0));
            assert_near(score.fps(), target, 0.1);
            assert!(
                score.tears() == 0 && score.mean_animation_error() < ms(0.1),
                "{refresh} {queue} {load:?} {seed}: {:?}",
                score.mean_animation_error()
            );
            assert_eq!(simulation.schedule().status().timing_source, TimingSource::Estimated);
        }
    }
}

#[test]
fn variable_refresh_gets_even_intervals_under_uneven_work() {
    let load = Load { least: ms(3.0), spread: ms(6.0), hitch: None };
    for seed in 0..20 {
        let mut simulation =
            auto(Model { variable_down_to: Some(hz(48.0)), load, seed, ..monitor(144.0) });
        for step in display_steps_ms(&frames(&mut simulation, 600)) {
            assert_near(step, 1e3 / 60.0, 0.5);
        }
        assert!(simulation.run(secs(10.0)).mean_animation_error() < ms(0.01));
    }
}

#[test]
fn variable_refresh_gets_even_intervals() {
    for refresh in [120.0, 144.0, 165.0] {
        for feedback in [Feedback::Absent, PROMPT] {
            let model = Model { variable_down_to: Some(hz(48.0)), feedback, ..monitor(refresh) };
            let mut simulation = auto(model);
            for step in display_steps_ms(&frames(&mut simulation, 600)) {
                assert_near(step, 1e3 / 60.0, 1e-3);
            }
            assert!(simulation.run(secs(5.0)).mean_animation_error() < ms(0.001));
        }
    }
}

#[test]
fn the_limiter_mode_stays_pure_software_pacing() {
    let model = Model { feedback: PROMPT, ..monitor(144.0) };
    let mut simulation = settled(mode(Mode::Limiter, 60.0), model);
    assert!(simulation.run(secs(1.0)).tears() >= 45);
    assert_near(simulation.frame().time.delta_secs(), 1.0 / 60.0, 2e-9);
}

#[test]
fn low_latency_starts_late_and_keeps_the_cadence() {
    assert!(auto(monitor(60.0)).run(secs(5.0)).mean_latency() > ms(16.0));
    let gpu_heavy = Model { gpu: ms(6.0), ..monitor(60.0) };
    let deep = queued(2, Model { feedback: PROMPT, ..monitor(60.0) });
    for (model, limit_ms) in
        [(monitor(60.0), 5.0), (deep, 5.0), (gpu_heavy, 11.0), (monitor(144.0), 5.0)]
    {
        let mut simulation = low_latency(model);
        let score = simulation.run(secs(20.0));
        assert!(score.mean_latency() < ms(limit_ms), "{model:?} {score:?}");
        assert!(score.worst_animation_error() < ms(0.01), "{model:?} {score:?}");
    }
}

#[test]
fn low_latency_backs_off_to_a_compositors_deadline() {
    let model = Model {
        blocking: Blocking::Callback,
        compositor: Some(ms(7.0)),
        feedback: Feedback::After(ms(1.0)),
        ..monitor(60.0)
    };
    let mut simulation = low_latency(model);
    let steps = display_steps_ms(&frames(&mut simulation, 6000));
    let broken = steps.iter().filter(|&&step| (step - 1e3 / 60.0).abs() > 1.0).count();
    assert!(broken <= 30, "{broken} of 6000");
    assert!(simulation.run(secs(20.0)).mean_latency() < ms(10.0));
}

#[test]
fn low_latency_recovers_from_hitches() {
    let hitch = Some(Hitch { length: ms(30.0), every: secs(4.0) });
    let model = Model { load: Load { hitch, ..monitor(60.0).load }, ..monitor(60.0) };
    let mut simulation = low_latency(model);
    simulation.run(secs(60.0));
    assert!(simulation.run(secs(20.0)).mean_latency() < ms(9.0));
}

#[test]
fn senseless_feedback_is_dropped() {
    let mut simulation = auto(monitor(60.0));
    for round in 0..200 {
        let (frame, now) = (simulation.frame().time.frame_count(), simulation.now());
        let (frame, at) = [
            (frame, Timestamp::ZERO),
            (frame, now + secs(3600.0)),
            (frame + 5, now),
            (0, now),
            (u64::MAX, Timestamp::from_nanos(i64::MIN)),
        ][round % 5];
        let (scanout, source) = (Scanout::OnRefresh, TimingSource::SyncControl);
        simulation.schedule_mut().presented(Presentation { frame, at, scanout, source }, now);
        assert_eq!(simulation.schedule().status().timing_source, TimingSource::Estimated);
    }
    assert!(simulation.run(secs(1.0)).worst_animation_error() < ms(0.001));
}

#[test]
fn records_are_called_measured_only_while_feedback_arrives() {
    let mut simulation = auto(Model { feedback: PROMPT, ..monitor(60.0) });
    let shown = frames(&mut simulation, 2)[0];
    let sources = |simulation: &Simulation| -> Vec<_> {
        simulation
            .schedule()
            .recent_frames()
            .rev()
            .map(|it| (it.display_source, it.display))
            .collect()
    };
    assert_eq!(sources(&simulation)[0].0, TimingSource::Estimated);
    assert_eq!(sources(&simulation)[1], (TimingSource::PresentationTime, shown.shown.at));

    simulation.change_model(|model| model.feedback = Feedback::Absent);
    simulation.run(secs(3.0));
    assert_eq!(simulation.schedule().status().timing_source, TimingSource::Estimated);
    assert!(sources(&simulation).iter().all(|(source, _)| *source == TimingSource::Estimated));
    assert!(simulation.run(secs(1.0)).worst_animation_error() < ms(0.001));
}

#[test]
fn the_speed_ratio_follows_the_lock_to_a_nearby_rate() {
    let console = mode(Mode::Auto, 60.0988);
    for (refresh, ratio) in [(59.94, 59.94 / 60.0988), (119.88, 59.94 / 60.0988), (144.0, 1.0)] {
        assert_near(settled(console, monitor(refresh)).schedule().speed_ratio(), ratio, 1e-6);
    }
}

#[test]
fn a_seed_gives_one_run() {
    let run = |seed| frames(&mut auto(Model { swap_jitter: ms(2.0), seed, ..monitor(60.0) }), 50);
    assert_eq!(run(7), run(7));
    assert_ne!(run(7), run(8));
}

#[test]
fn a_frames_waits_add_up_and_one_from_another_clock_is_left_out() {
    let mut schedule = steadyframe::Schedule::new(Settings::default());
    let at = |millis| Timestamp::ZERO + ms(millis);
    let mut work_and_swap = |start: f64, waits: &[(f64, f64)]| {
        schedule.begin_frame(at(start));
        waits.iter().for_each(|&(from, to)| schedule.waited_for_buffer(at(from)..at(to)));
        schedule.end_frame(at(start + 12.0)..at(start + 16.0));
        let frame = schedule.recent_frames().next_back().unwrap();
        (frame.work, frame.swap)
    };
    assert_eq!(work_and_swap(100.0, &[(101.0, 103.0), (104.0, 111.0)]), (ms(3.0), ms(13.0)));
    assert_eq!(work_and_swap(200.0, &[(1.0, 9.0)]), (ms(12.0), ms(4.0)));
    assert_eq!(work_and_swap(300.0, &[(901.0, 909.0)]), (ms(12.0), ms(4.0)));
}

#[test]
fn a_refresh_between_a_frames_start_and_its_swap_is_not_its_display_time() {
    let model = Model { load: Load::steady(ms(10.0)), ..monitor(60.0) };
    let mut simulation = settled(mode(Mode::Limiter, 70.0), model);
    for _ in 0..200 {
        let (frame, now) = (simulation.frame().time.frame_count(), simulation.now());
        let at = simulation.machine().refresh_at_or_before(now);
        let (scanout, source) = (Scanout::Unsynced, TimingSource::SyncControl);
        simulation.schedule_mut().presented(Presentation { frame, at, scanout, source }, now);
        assert_eq!(simulation.schedule().status().timing_source, TimingSource::Estimated);
    }
}

#[test]
fn a_frame_knows_when_it_will_be_shown() {
    let composited = Model {
        blocking: Blocking::Callback,
        compositor: Some(ms(7.0)),
        feedback: PROMPT,
        ..monitor(60.0)
    };
    for (settings, model) in [
        (Settings::default(), monitor(59.94)),
        (Settings::default(), queued(2, monitor(60.0))),
        (Settings::default(), queued(3, Model { feedback: PROMPT, ..monitor(60.0) })),
        (Settings::default(), Model { blocking: Blocking::Draw, ..monitor(60.0) }),
        (Settings::default(), composited),
        (
            Settings::default(),
            Model { refresh: hz(144.0), reported: Some(hz(144.0)), ..composited },
        ),
        (Settings::default(), monitor(144.0)),
        (Settings::default(), Model { variable_down_to: Some(hz(48.0)), ..monitor(144.0) }),
        (mode(Mode::Limiter, 90.0), Model { gpu: ms(3.0), ..monitor(60.0) }),
    ] {
        let mut machine = steadyframe::sim::Machine::new(model);
        let mut pacer = steadyframe::Pacer::with_clock(settings, machine.clock());
        for frame in 1..600 {
            machine.inform(pacer.schedule_mut());
            pacer.begin_frame();
            let (expected, interval) =
                (pacer.schedule().display_time(), pacer.schedule().swap_interval());
            machine.work();
            pacer.acquire(|| machine.acquire());
            let off_ms =
                pacer.present(|| machine.swap(frame, interval)).at.ns_since(expected) / 1e6;
            assert!(frame < 200 || off_ms.abs() < 0.1, "{off_ms} ms in frame {frame} of {model:?}");
        }
    }
}

#[test]
fn a_status_is_put_in_words() {
    let status = auto(monitor(59.94)).schedule().status();
    assert_eq!(status.to_string(), "vsync 59.94 Hz (the monitor refreshes at the target)");
}
