//! Which pacing is chosen, and how it follows what really happens.

use std::num::{NonZeroU8, NonZeroU32};

use steadyframe::sim::{
    Blocking, Driver, Feedback, Hitch, Load, Model, SimClock, Simulation, Timers, Workload,
};
use steadyframe::{Clock, Mode, Notice, Pacer, Pacing, Rate, Reason, Settings, Timestamp};

use crate::{assert_near, display_steps_ms, frames, hz, mode, monitor, ms, notices, secs, settled};

fn auto() -> Settings {
    Settings::default()
}

fn vsync(interval: u32) -> Settings {
    Settings { swap_interval: NonZeroU32::new(interval).unwrap(), ..mode(Mode::Vsync, 60.0) }
}

fn reporting(true_hz: f64, reported_hz: Option<f64>) -> Model {
    Model { reported: reported_hz.map(hz), swap_jitter: ms(1.0), ..monitor(true_hz) }
}

#[track_caller]
fn assert_runs(simulation: &mut Simulation, pacing: Pacing, fps: f64) {
    assert_near(simulation.run(secs(20.0)).fps(), fps, 0.05);
    assert_eq!(simulation.schedule().status().pacing, pacing);
}

#[test]
fn auto_is_vsync_when_the_report_is_the_target_or_its_truncation() {
    for (true_hz, reported) in
        [(59.94, 59.0), (59.94, 59.94), (58.9, 58.9), (60.05, 60.05), (60.0, 60.0)]
    {
        let mut simulation = settled(auto(), reporting(true_hz, Some(reported)));
        assert_runs(&mut simulation, Pacing::Vsync, true_hz);
        assert_near(simulation.schedule().status().measured_refresh_hz.unwrap(), true_hz, 0.005);
        assert_eq!(notices(&mut simulation), []);
    }
}

#[test]
fn auto_is_the_limiter_at_any_other_rate() {
    for (refresh, target) in [(50.0, 60.0), (75.0, 60.0), (144.0, 60.0), (60.0, 59.0), (58.5, 60.0)]
    {
        let mut simulation = settled(mode(Mode::Auto, target), reporting(refresh, Some(refresh)));
        assert_runs(&mut simulation, Pacing::Limiter, target);
        assert_eq!(notices(&mut simulation), []);
    }
}

#[test]
fn an_unknown_rate_is_measured() {
    assert!(Rate::from_millihertz(0).is_err(), "a report of 0 cannot even be expressed");
    for reported in [None, Some(1.0)] {
        for (refresh, pacing, fps) in [
            (59.94, Pacing::Vsync, 59.94),
            (50.0, Pacing::Vsync, 50.0),
            (62.0, Pacing::Limiter, 60.0),
            (144.0, Pacing::Limiter, 60.0),
        ] {
            let mut simulation = settled(auto(), reporting(refresh, reported));
            assert_runs(&mut simulation, pacing, fps);
            let status = simulation.schedule().status();
            assert_eq!(status.reported_refresh, None);
            assert_near(status.measured_refresh_hz.unwrap(), refresh, 0.2);
            assert_eq!(notices(&mut simulation), []);
        }
        assert_runs(&mut settled(vsync(1), reporting(240.0, reported)), Pacing::Vsync, 240.0);
    }
}

#[test]
fn a_slow_swap_is_not_taken_for_a_fast_monitor() {
    // The time is spent inside the swap, where nothing can tell it from a wait.
    let clock = SimClock::new(Timers::default(), 0);
    let mut pacer = Pacer::with_clock(vsync(1), clock.clone());
    for _ in 0..100 {
        pacer.begin_frame();
        pacer.present(|| clock.advance(ms(4.0)));
    }
    let status = pacer.schedule().status();
    assert_eq!((status.reason, status.measured_refresh_hz), (Reason::VsyncIgnored, None));
}

#[test]
fn a_busy_server_is_not_taken_for_a_fast_monitor() {
    // It takes 4 to 7 ms over each frame while the next is drawn, and a swap waits for it.
    let fooled = (0..200).filter(|&seed| {
        let clock = SimClock::new(Timers::default(), 0);
        let mut service =
            Workload::new(Load { least: ms(4.0), spread: ms(3.0), hitch: None }, seed);
        let (mut pacer, mut free_at) = (Pacer::with_clock(auto(), clock.clone()), Timestamp::ZERO);
        for _ in 0..100 {
            let total = pacer.begin_frame().total();
            pacer.present(|| clock.advance(free_at.since(clock.now())));
            free_at = clock.now() + service.next_frame(total);
        }
        pacer.schedule().status().reason != Reason::VsyncIgnored
    });
    assert_eq!(Vec::from_iter(fooled), [0_u64; 0]);
}

#[test]
fn ignored_vsync_gives_way_to_the_limiter_within_a_second() {
    let cases = [
        (auto(), Some(60.0), 60.0),
        (vsync(1), Some(75.0), 75.0),
        (vsync(2), Some(60.0), 30.0),
        (vsync(1), None, 60.0),
    ];
    for (settings, reported, fallback) in cases {
        for (honest_secs, work_ms) in [(0.0, 0.5), (5.0, 0.5), (0.0, 12.0), (5.0, 12.0)] {
            let model = reporting(reported.unwrap_or(60.0), reported);
            let mut simulation =
                Simulation::new(settings, Model { load: Load::steady(ms(work_ms)), ..model });
            simulation.run(secs(honest_secs));
            simulation.change_model(|model| model.driver = Driver::Ignores);
            simulation.run(secs(1.0));
            assert_eq!(simulation.schedule().status().reason, Reason::VsyncIgnored);
            assert_runs(&mut simulation, Pacing::Limiter, fallback);
            assert!(matches!(notices(&mut simulation)[..], [Notice::VsyncIgnored { .. }]));
        }
    }
}

#[test]
fn frames_only_just_too_fast_are_caught_too() {
    let mut simulation = settled(auto(), Model { load: Load::steady(ms(15.7)), ..monitor(60.0) });
    simulation.change_model(|model| model.driver = Driver::Ignores);
    simulation.run(secs(1.0));
    assert_eq!(simulation.schedule().status().reason, Reason::VsyncIgnored);
}

#[test]
fn a_swap_interval_that_cannot_be_set_gives_the_limiter_and_a_notice() {
    let mut simulation = settled(auto(), Model { driver: Driver::Refuses, ..monitor(60.0) });
    assert_runs(&mut simulation, Pacing::Limiter, 60.0);
    assert_eq!(notices(&mut simulation), [Notice::VsyncUnavailable]);
}

#[test]
fn vsync_is_tried_again_on_an_event_and_never_on_a_timer() {
    // A queue that is never filled hides that the driver has relented.
    let model =
        Model { driver: Driver::Ignores, queue: NonZeroU8::new(2).unwrap(), ..monitor(60.0) };
    let mut simulation = settled(auto(), model);
    simulation.schedule_mut().recheck_vsync();
    simulation.run(secs(1.0));
    simulation.change_model(|model| model.driver = Driver::Honours);
    for _ in 0..36_000 {
        simulation.frame();
        assert_eq!(simulation.schedule().status().reason, Reason::VsyncIgnored);
    }
    simulation.schedule_mut().recheck_vsync();
    assert_runs(&mut simulation, Pacing::Vsync, 60.0);
    assert_eq!(notices(&mut simulation).len(), 1, "two failed probes make one notice");
}

#[test]
fn forced_vsync_gets_a_notice_and_builds_up_no_debt() {
    for paced_by in [Mode::Auto, Mode::Limiter, Mode::Uncapped] {
        let model = Model { driver: Driver::Forces, ..reporting(60.0, Some(60.0)) };
        let mut simulation = settled(mode(paced_by, 144.0), model);
        assert_runs(&mut simulation, Pacing::Vsync, 60.0);
        assert!(simulation.run(secs(5.0)).mean_animation_error() < ms(0.01));
        assert!(matches!(notices(&mut simulation)[..], [Notice::VsyncForced { .. }]));

        simulation.change_model(|model| model.driver = Driver::Honours);
        let burst = simulation.run(secs(1.0)).frames();
        assert!(paced_by == Mode::Uncapped || burst <= 146, "{burst} frames in a second");
        assert_ne!(simulation.schedule().status().pacing, Pacing::Vsync);
    }
}

#[test]
fn forced_vsync_under_a_slower_limiter_gets_a_notice() {
    let model = Model { driver: Driver::Forces, ..monitor(144.0) };
    let mut simulation = settled(mode(Mode::Limiter, 60.0), model);
    assert_runs(&mut simulation, Pacing::Limiter, 60.0);
    assert!(matches!(notices(&mut simulation)[..], [Notice::VsyncForced { .. }]));
}

#[test]
fn slow_frames_are_missed_refreshes_and_not_a_slow_monitor() {
    for (cpu_ms, gpu_ms, queue, fps) in
        [(25.0, 0.0, 1, 30.0), (25.0, 0.0, 2, 40.0), (1.0, 24.0, 1, 30.0)]
    {
        let model = Model {
            load: Load::steady(ms(cpu_ms)),
            gpu: ms(gpu_ms),
            queue: NonZeroU8::new(queue).unwrap(),
            ..monitor(60.0)
        };
        let mut simulation = settled(auto(), model);
        let missed_before = simulation.schedule().missed_refreshes();
        assert_runs(&mut simulation, Pacing::Vsync, fps);
        let missed = simulation.schedule().missed_refreshes() - missed_before;
        assert_near(missed as f64, (60.0 - fps) * 20.0, 5.0);
        assert_near(simulation.schedule().status().measured_refresh_hz.unwrap_or(60.0), 60.0, 0.01);
        assert_eq!(notices(&mut simulation), []);
    }
}

#[test]
fn a_slower_monitor_than_reported_stays_in_vsync_with_a_notice() {
    for true_hz in [38.6, 30.0] {
        let mut simulation = settled(auto(), reporting(true_hz, Some(60.0)));
        assert_runs(&mut simulation, Pacing::Vsync, true_hz);
        assert_near(simulation.schedule().status().measured_refresh_hz.unwrap(), true_hz, 0.01);
        assert!(matches!(notices(&mut simulation)[..], [Notice::RefreshMisreported { .. }]));
    }
}

#[test]
fn a_faster_monitor_than_reported_gets_a_notice() {
    for (settings, pacing, fps) in
        [(auto(), Pacing::Limiter, 60.0), (vsync(1), Pacing::Vsync, 144.0)]
    {
        let mut simulation = settled(settings, reporting(144.0, Some(60.0)));
        assert_runs(&mut simulation, pacing, fps);
        assert_eq!(simulation.run(secs(1.0)).tears(), 0);
        assert!(matches!(notices(&mut simulation)[..], [Notice::RefreshMisreported { .. }]));
    }
}

#[test]
fn noise_and_hitches_never_make_it_leave_vsync() {
    let hitch = Some(Hitch { length: ms(90.0), every: ms(700.0) });
    for queue in [1, 2, 3] {
        let model = Model {
            swap_jitter: ms(9.0),
            queue: NonZeroU8::new(queue).unwrap(),
            load: Load { least: ms(1.0), spread: ms(18.0), hitch },
            ..monitor(60.0)
        };
        let mut simulation = Simulation::new(auto(), model);
        for _ in 0..20_000 {
            simulation.frame();
            let status = simulation.schedule().status();
            assert_eq!(status.pacing, Pacing::Vsync, "{status:?}");
        }
        assert_eq!(notices(&mut simulation), []);
    }
}

#[test]
fn a_changed_or_unplugged_monitor_is_followed_within_two_seconds() {
    let mut simulation = settled(auto(), monitor(60.0));
    for (refresh, reported, pacing) in [
        (144.0, Some(144.0), Pacing::Limiter),
        (60.0, None, Pacing::Vsync),
        (75.0, None, Pacing::Limiter),
        (60.0, Some(60.0), Pacing::Vsync),
    ] {
        simulation.change_model(|model| {
            (model.refresh, model.reported) = (hz(refresh), reported.map(hz));
        });
        simulation.run(secs(2.0));
        assert_eq!(simulation.schedule().status().pacing, pacing);
        assert_near(simulation.schedule().status().measured_refresh_hz.unwrap(), refresh, 0.01);
        assert_runs(&mut simulation, pacing, 60.0);
    }
}

#[test]
fn a_swap_interval_is_kept_where_the_platform_treats_it_as_1() {
    let capping = Model { driver: Driver::Caps, ..monitor(60.0) };
    let wayland = Model {
        blocking: Blocking::Callback,
        compositor: Some(ms(4.0)),
        feedback: Feedback::After(ms(1.0)),
        ..monitor(60.0)
    };
    for model in [monitor(60.0), capping, wayland] {
        for interval in [2, 3, 6] {
            let mut simulation = settled(vsync(interval), model);
            simulation.run(secs(2.0));
            for step in display_steps_ms(&frames(&mut simulation, 200)) {
                assert_near(step, f64::from(interval) * 1e3 / 60.0, 1e-3);
            }
            assert_eq!(simulation.schedule().status().pacing, Pacing::Vsync);
            assert_eq!(notices(&mut simulation), []);
        }
    }
}

#[test]
fn a_wait_in_the_draw_call_is_not_work() {
    let simulation = settled(auto(), Model { blocking: Blocking::Draw, ..monitor(60.0) });
    assert!(simulation.schedule().recent_frames().all(|frame| frame.work < ms(1.1)));
}

#[test]
fn switching_modes_does_not_jump_the_animation() {
    let mut simulation = settled(auto(), monitor(144.0));
    let modes =
        [Mode::Vsync, Mode::Uncapped, Mode::Auto, Mode::Limiter, Mode::Vsync, Mode::Limiter];
    for next in modes.into_iter().cycle().take(120) {
        simulation.schedule_mut().set_settings(mode(next, 60.0));
        for frame in frames(&mut simulation, 50) {
            assert!(!frame.time.delta().is_zero() && frame.time.delta() < ms(30.0), "{frame:?}");
        }
    }
    let time = simulation.schedule().time();
    assert_near(time.animation().as_secs_f64(), time.total().as_secs_f64(), 0.02);
}
