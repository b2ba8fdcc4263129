//! Refresh times that belong to no frame, as Windows's compositor and a Mac's display link give.

use steadyframe::sim::{Driver, Load, Machine, Model, Score, SimFrame, Simulation};
use steadyframe::{Capabilities, Clock, Latency, Mode, Pacer, Settings, Timestamp, TimingSource};

use crate::{assert_near, between, display_steps_ms, hz, mode, monitor, ms, notices, queued, secs};

fn ticking(settings: Settings, model: Model) -> Simulation {
    let mut simulation = Simulation::new(settings, model);
    simulation.machine_mut().set_refresh_ticks(true);
    simulation.run(secs(2.0));
    simulation
}

/// Ten seconds of auto, on a system that gives what `tell` makes of the frame's number, the latest
/// refresh and the present.
fn told(model: Model, tell: fn(u32, Timestamp, Timestamp) -> Timestamp) -> Vec<SimFrame> {
    let mut simulation = Simulation::new(Settings::default(), model);
    let run_frame = |count| {
        let (frame, now) = (simulation.frame(), simulation.now());
        let at = tell(count, simulation.machine().refresh_at_or_before(now), now);
        simulation.schedule_mut().refreshed(at, now);
        frame
    };
    (0..780).map(run_frame).skip(180).collect()
}

fn score(frames: Vec<SimFrame>) -> Score {
    let mut score = Score::default();
    frames.into_iter().for_each(|frame| score.add(frame));
    score
}

fn latest_of_each(period_ms: i64, now: Timestamp) -> Timestamp {
    Timestamp::from_nanos(now.as_nanos() - now.as_nanos() % (period_ms * 1_000_000))
}

/// Its frames never fill the queue, so only the system can tell the phase.
fn heavy_on_144() -> Model {
    queued(2, Model { reported: Some(hz(143.0)), load: between(7.0, 10.0), ..monitor(143.856) })
}

fn mac(refresh_hz: f64, load: Load) -> Model {
    let compositor = Some(ms(1.0));
    Model { driver: Driver::Doubles, compositor, swap_jitter: ms(0.5), load, ..monitor(refresh_hz) }
}

#[test]
fn they_give_the_grid_under_any_load() {
    let mut simulation = ticking(Settings::default(), heavy_on_144());
    assert!(simulation.run(secs(60.0)).worst_animation_error() < ms(0.001));
    assert_eq!(simulation.schedule().status().timing_source, TimingSource::Estimated);
}

#[test]
fn they_may_lie_ahead_and_an_outlier_costs_only_itself() {
    let ahead = told(heavy_on_144(), |_, refresh, _| refresh + hz(143.856).period());
    let with_outliers = told(heavy_on_144(), |count, refresh, _| match count % 7 {
        0 => refresh + ms(f64::from(count % 5 + 1)),
        _ => refresh,
    });
    let bad_at_first = told(heavy_on_144(), |count, refresh, _| match count {
        ..100 => refresh - ms(f64::from(count * count % 17)),
        _ => refresh,
    });
    for score in [ahead, with_outliers, bad_at_first].map(score) {
        assert!(score.worst_animation_error() < ms(0.001), "{score:?}");
    }
}

#[test]
fn senseless_ones_change_nothing() {
    let stands_still = |_, _, _| Timestamp::ZERO;
    let on_no_grid = |count, _, now| now - ms(f64::from(count * count % 17));
    let on_50_hz = |_, _, now| latest_of_each(20, now);
    for tell in [stands_still, on_no_grid, on_50_hz] {
        assert!(score(told(queued(2, monitor(143.856)), tell)).worst_animation_error() < ms(0.001));
        assert_near(score(told(mac(60.0, between(1.0, 3.0)), tell)).fps(), 60.0, 0.2);
    }
}

#[test]
fn even_ones_do_not_make_a_variable_monitor_a_fixed_one() {
    for queue in [1, 2, 3] {
        let model = queued(queue, Model { variable_down_to: Some(hz(48.0)), ..monitor(125.0) });
        let steps = display_steps_ms(&told(model, |_, _, now| latest_of_each(8, now)));
        steps.into_iter().for_each(|step| assert_near(step, 1e3 / 60.0, 1e-3));
    }
}

#[test]
fn the_simulated_mac_swaps_twice_in_each_refresh() {
    let mut machine = Machine::new(Model { driver: Driver::Doubles, ..monitor(60.0) });
    let shown = Vec::from_iter((1..=20).map(|frame| machine.swap(frame, 1).at));
    assert_near(shown[19].ns_since(shown[3]) / 1e6, 8.0 * 1e3 / 60.0, 0.001);
}

#[test]
fn a_display_link_paces_a_mac_exactly_and_blames_nobody() {
    let low_latency = Settings { latency: Latency::Low, ..Settings::default() };
    for refresh_hz in [59.94, 60.0, 100.0, 120.0, 144.0] {
        for load in [Load::steady(ms(0.2)), between(2.0, 5.0)] {
            let vsync = (mode(Mode::Vsync, 60.0), refresh_hz);
            let target = f64::min(refresh_hz, 60.0);
            for (settings, fps) in [(Settings::default(), target), (low_latency, target), vsync] {
                for seed in 0..5 {
                    let model = Model { seed, ..mac(refresh_hz, load) };
                    let mut simulation = ticking(settings, model);
                    let score = simulation.run(secs(10.0));
                    assert_near(score.fps(), fps, 0.1);
                    assert!(
                        score.mean_animation_error() < ms(0.001),
                        "{settings:?} {model:?} {score:?}"
                    );
                    assert_eq!(notices(&mut simulation), []);
                }
            }
        }
    }
}

#[test]
fn a_mac_keeps_the_target_while_its_link_is_silent_and_is_exact_again_after() {
    for refresh_hz in [60.0, 120.0] {
        for had_link in [false, true] {
            let mut simulation =
                Simulation::new(Settings::default(), mac(refresh_hz, between(1.0, 3.0)));
            for has_link in [had_link, false, true] {
                simulation.machine_mut().set_refresh_ticks(has_link);
                simulation.run(secs(3.0));
                let before = simulation.schedule().time().frame_count();
                let score = simulation.run(secs(10.0));
                assert_near(
                    (simulation.schedule().time().frame_count() - before) as f64,
                    600.0,
                    3.0,
                );
                assert!(!has_link || score.mean_animation_error() < ms(0.001), "{score:?}");
            }
        }
    }
}

#[test]
fn a_link_is_smooth_from_the_start_whatever_the_driver_does() {
    for driver in [Driver::Doubles, Driver::Honours, Driver::Ignores] {
        for reported in [Some(hz(120.0)), Some(hz(119.88))] {
            let mut machine =
                Machine::new(Model { driver, reported, ..mac(120.0, between(1.0, 3.0)) });
            machine.set_refresh_ticks(true);
            let mut pacer = Pacer::with_clock(Settings::default(), machine.clock());
            pacer.schedule_mut().set_capabilities(Capabilities::default().with_display_link());
            let run_frame = |_| {
                machine.inform(pacer.schedule_mut());
                let (time, start) = (pacer.begin_frame(), machine.clock().now());
                machine.work();
                SimFrame {
                    time,
                    start,
                    shown: pacer.present(|| machine.swap(time.frame_count(), 1)),
                }
            };
            let score = score((0..600).map(run_frame).skip(10).collect());
            assert!((score.fps() - 60.0).abs() < 0.02, "{driver:?} {reported:?} {}", score.fps());
            assert!(score.worst_animation_error() < ms(0.1), "{driver:?} {reported:?} {score:?}");
            assert_eq!(pacer.schedule_mut().take_notice(), None);
        }
    }
}

#[test]
fn ticks_that_follow_the_frames_are_given_up() {
    let variable = |model| Model { variable_down_to: Some(hz(48.0)), ..model };
    let uneven = queued(2, Model { load: between(3.0, 9.0), ..monitor(144.0) });
    for model in [uneven, mac(120.0, Load::steady(ms(1.0)))] {
        for seed in 0..10 {
            let mut simulation = ticking(Settings::default(), Model { seed, ..variable(model) });
            let score = simulation.run(secs(20.0));
            assert_near(score.fps(), 60.0, 0.3);
            assert!(
                score.mean_animation_error() < ms(0.3),
                "{seed} {model:?} {:?}",
                score.mean_animation_error()
            );
        }
    }
}
