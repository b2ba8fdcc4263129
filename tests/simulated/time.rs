use std::time::Duration;

use steadyframe::sim::{Load, Simulation};
use steadyframe::{Mode, Schedule, Time, TimeScale, Timestamp};

use crate::{assert_near, frames, mode, monitor, ms, secs, settled};

/// The time of each frame of an unpaced loop that begins them at these milliseconds.
fn times_at(starts_ms: impl IntoIterator<Item = i64>) -> Vec<Time> {
    let mut schedule = Schedule::new(mode(Mode::Uncapped, 60.0));
    let begin = |at_ms| schedule.begin_frame(Timestamp::from_nanos(at_ms * 1_000_000));
    starts_ms.into_iter().map(begin).collect()
}

#[test]
fn set_up_before_the_first_frame_is_no_delta() {
    let times = times_at([1000, 1010]);
    assert_eq!(times[0].frame_count(), 1);
    assert_eq!([times[0].delta(), times[0].raw_delta(), times[0].total()], [Duration::ZERO; 3]);
    assert_eq!([times[1].delta(), times[1].raw_delta(), times[1].total()], [ms(10.0); 3]);
}

#[test]
fn fps_is_frames_over_time_and_not_a_mean_of_rates() {
    let times = times_at((0..=200).map(|frame| frame / 2 * 5 + frame % 2));
    assert_near(times[200].fps(), 400.0, 1e-9);
}

#[test]
fn fps_of_a_young_run_counts_only_its_frames() {
    assert_near(times_at((0..10).map(|frame| frame * 20))[9].fps(), 50.0, 1e-9);
}

#[test]
fn fps_covers_exactly_the_last_60_intervals() {
    let times = times_at([0].into_iter().chain((0..=60).map(|frame| 410 + frame * 10)));
    assert_near(times[60].fps(), 60.0, 1e-9);
    assert_near(times[61].fps(), 100.0, 1e-9);
}

#[test]
fn a_clock_that_stands_still_or_steps_back_gives_finite_time() {
    let times = times_at([500; 70].into_iter().chain([510, 100, 110, 120]));
    assert_near(times[69].fps(), 0.0, 0.0);
    assert!(times.iter().all(|time| time.fps().is_finite()));
    assert_eq!(times[71].delta(), Duration::ZERO);
    assert_eq!(times[73].total(), ms(30.0));
    assert_eq!(times[73].delta(), ms(10.0), "the animation goes on at full speed");
}

#[test]
fn a_stall_is_clamped_in_delta_only() {
    for paced_by in [Mode::Auto, Mode::Limiter, Mode::Uncapped] {
        let mut simulation = settled(mode(paced_by, 60.0), monitor(60.0));
        let before = simulation.frame().time;
        simulation.machine().clock().advance(secs(60.0));
        let after = simulation.frame().time;
        assert_eq!(after.delta(), ms(250.0));
        assert_near(after.raw_delta().as_secs_f64(), 60.0, 0.02);
        assert_eq!(after.total() - before.total(), after.raw_delta());
        assert!(simulation.frame().time.delta() < ms(34.0), "the rest is never repaid");
    }
}

#[test]
fn the_clamp_does_not_slow_a_low_target() {
    let mut simulation = settled(mode(Mode::Limiter, 2.0), monitor(60.0));
    assert_eq!(simulation.frame().time.delta(), ms(500.0));
    simulation.machine().clock().advance(secs(60.0));
    assert_eq!(simulation.frame().time.delta(), ms(1000.0));
}

#[test]
fn thirty_days_in_is_as_smooth_as_the_first_minute() {
    let mut simulation = settled(mode(Mode::Auto, 60.0), monitor(59.94));
    simulation.machine().clock().advance(secs(30.0 * 86_400.0));
    simulation.run(secs(2.0));
    assert!(simulation.run(secs(60.0)).worst_animation_error() < ms(0.001));
    assert!(simulation.schedule().time().total() > secs(30.0 * 86_400.0));
}

#[test]
fn pause_and_scale_change_only_animation_time() {
    let mut simulation = settled(mode(Mode::Limiter, 50.0), monitor(60.0));
    simulation.schedule_mut().set_paused(true);
    for frame in frames(&mut simulation, 10) {
        assert_eq!((frame.time.delta(), frame.time.raw_delta()), (Duration::ZERO, ms(20.0)));
    }
    simulation.schedule_mut().set_paused(false);
    assert_eq!(simulation.frame().time.delta(), ms(20.0), "paused time is not repaid");
    simulation.schedule_mut().set_time_scale(TimeScale::new(0.25).unwrap());
    assert_eq!(simulation.frame().time.delta(), ms(5.0));
    assert!([-1.0, f64::NAN, 1e9].into_iter().all(|factor| TimeScale::new(factor).is_err()));
}

#[test]
fn hidden_time_is_left_out_of_the_animation() {
    let mut simulation = settled(mode(Mode::Limiter, 50.0), monitor(60.0));
    simulation.machine().clock().advance(secs(10.0));
    simulation.schedule_mut().resume();
    let times = frames(&mut simulation, 3);
    assert!(times.iter().all(|frame| frame.time.delta() == ms(20.0)));
    assert!(times[0].time.raw_delta() > secs(10.0));
}

#[test]
fn animation_speed_is_the_same_at_every_frame_rate() {
    for (paced_by, target) in
        [(Mode::Limiter, 30.0), (Mode::Auto, 60.0), (Mode::Auto, 240.0), (Mode::Uncapped, 60.0)]
    {
        let load = Load { least: ms(0.5), spread: ms(3.0), hitch: None };
        let model = steadyframe::sim::Model { load, ..monitor(60.0) };
        let mut simulation = Simulation::new(mode(paced_by, target), model);
        simulation.run(secs(20.0));
        let time = simulation.schedule().time();
        assert_near(time.animation().as_secs_f64(), time.total().as_secs_f64(), 0.02);
    }
}

#[test]
fn timestamps_and_instants_convert_both_ways() {
    use std::time::Instant;
    use steadyframe::{Clock, SystemClock, Timestamp};

    let (earlier, now) = (SystemClock.now(), Instant::now());
    assert!((earlier..=SystemClock.now()).contains(&now.into()));
    for at in [Timestamp::ZERO + secs(5.0), Timestamp::ZERO - ms(1.0)] {
        assert_eq!(Timestamp::from(Instant::from(at)), at);
    }
}
