use std::num::NonZeroU32;
use std::time::Duration;

use proptest::prelude::*;
use steadyframe::sim::{Feedback, Hitch, Load, Model, SimFrame, Simulation};
use steadyframe::{FixedStep, Mode, Rate, Schedule, Steps, TimeScale};

use crate::{assert_near, auto, between, frames, hz, mode, monitor, ms, secs, settled};

#[test]
fn equal_rates_give_one_step_a_frame_despite_jitter() {
    let mut simulation =
        settled(mode(Mode::Vsync, 60.0), Model { swap_jitter: ms(3.0), ..monitor(60.0) });
    let mut fixed = FixedStep::new(Rate::HZ_60);
    // Each odd delta moves the accumulator, and some leave it right on the edge of a step.
    for shift in 0..40 {
        for frame in frames(&mut simulation, 300) {
            assert_eq!(fixed.advance(frame.time.raw_delta()).count, 1);
        }
        fixed.advance(ms(40.0 + 0.37 * f64::from(shift)));
    }
}

#[test]
fn content_locked_to_a_nearby_refresh_gets_one_step_a_frame() {
    let model = Model { swap_jitter: ms(2.0), ..monitor(59.94) };
    let mut simulation = settled(mode(Mode::Auto, 60.0988), model);
    let mut fixed = FixedStep::new(hz(60.0988));
    for _ in 0..216_000 {
        let delta = simulation.frame().time.delta().mul_f64(simulation.schedule().speed_ratio());
        assert_eq!(fixed.advance(delta).count, 1);
    }
}

#[test]
fn a_console_gets_one_step_a_frame_and_a_smooth_speed_on_any_monitor() {
    let monitors_hz: [f64; 9] = [50.0, 59.94, 60.0, 61.0, 75.0, 100.0, 120.0, 144.0, 165.0];
    for (console_hz, refresh_hz) in
        [50.0, 59.7275, 60.0988].into_iter().flat_map(|it| monitors_hz.map(|hz| (it, hz)))
    {
        for (queue, feedback) in
            [(1, Feedback::Absent), (2, Feedback::Absent), (2, Feedback::After(ms(1.0)))]
        {
            let (queue, reported) = (queue.try_into().unwrap(), Some(hz(refresh_hz.floor())));
            let model =
                Model { queue, feedback, reported, swap_jitter: ms(1.0), ..monitor(refresh_hz) };
            let mut simulation = Simulation::new(mode(Mode::Auto, console_hz), model);
            let (mut fixed, mut speed) = (FixedStep::new(hz(console_hz)), 1.0);
            for frame in 0..3600 {
                if frame == 1800 {
                    simulation.schedule_mut().recheck_vsync();
                }
                let time = simulation.frame().time;
                let steps = simulation.schedule().console_steps(&mut fixed);
                assert!(steps == 1 || time.total() < secs(1.0), "{console_hz} {model:?} {time:?}");
                let before = std::mem::replace(&mut speed, simulation.schedule().speed_ratio());
                assert_near(speed, before, 0.0005);
            }
            assert_near(simulation.run(secs(60.0)).fps() / console_hz, speed, 0.001);
        }
    }
}

#[test]
fn a_console_keeps_its_speed_when_frames_are_slow_faster_paused_or_scaled() {
    let steps_in_10_s = |asked, work_ms, change: fn(&mut Schedule)| {
        let model = Model { load: Load::steady(ms(work_ms)), ..monitor(120.0) };
        let (mut simulation, mut fixed) =
            (settled(mode(asked, 60.0), model), FixedStep::new(Rate::HZ_60));
        change(simulation.schedule_mut());
        let (end, mut steps) = (simulation.now() + secs(10.0), 0);
        while simulation.frame().start < end {
            steps += simulation.schedule().console_steps(&mut fixed);
        }
        f64::from(steps)
    };
    assert_near(steps_in_10_s(Mode::Auto, 30.0, |_| ()), 600.0, 4.0);
    assert_near(steps_in_10_s(Mode::Vsync, 1.0, |_| ()), 600.0, 1.0);
    assert_near(steps_in_10_s(Mode::Auto, 1.0, |it| it.set_paused(true)), 0.0, 0.0);
    assert_near(
        steps_in_10_s(Mode::Auto, 1.0, |it| it.set_time_scale(TimeScale::new(3.0).unwrap())),
        1800.0,
        3.0,
    );
}

#[test]
fn the_fraction_makes_motion_even_at_unequal_rates() {
    for frame_hz in [50.0, 59.94, 75.0, 144.0] {
        let (mut fixed, mut steps, mut position) = (FixedStep::new(Rate::HZ_60), 0, 0.5);
        for _ in 0..5000 {
            let due = fixed.advance(hz(frame_hz).period());
            steps += due.count;
            let next = f64::from(steps) + due.fraction;
            assert_near(next - position, 60.0 / frame_hz, 0.003);
            position = next;
        }
    }
}

/// Checks in each frame that interpolated time is the sum of the deltas, and returns the steps.
fn interpolate(simulation: &mut Simulation, step_hz: f64, count: usize) -> Vec<Steps> {
    let (mut fixed, mut position) = (FixedStep::new(hz(step_hz)), 0.0);
    let origin = simulation.schedule().time().animation();
    let steps = frames(simulation, count).into_iter().map(|SimFrame { time, .. }| {
        let steps = fixed.advance_frame(time);
        position += f64::from(steps.count);
        let sum = (time.animation() - origin).as_secs_f64() * step_hz;
        assert_near(position + steps.fraction - 0.5, sum, 1e-6);
        steps
    });
    steps.collect()
}

#[test]
fn interpolated_time_is_the_sum_of_the_deltas_under_any_cadence() {
    for refresh_hz in [59.94, 75.0, 100.0, 144.0, 165.0] {
        for step_hz in [20.0, 30.0, 50.0, 64.0, 100.0, 128.0] {
            let steps = interpolate(&mut auto(monitor(refresh_hz)), step_hz, 3000);
            assert!(steps[64..].iter().all(|it| (0.0..=1.0).contains(&it.fraction)));
        }
        let hitch = Some(Hitch { length: ms(47.0), every: secs(1.7) });
        let model = Model { load: Load { hitch, ..between(2.0, 14.0) }, ..monitor(refresh_hz) };
        for step_hz in [50.0, 59.94, 60.0, 61.0, 120.0] {
            interpolate(&mut auto(model), step_hz, 3000);
        }
    }
}

#[test]
fn an_uneven_cadence_at_the_step_rate_gets_one_step_a_frame() {
    for (refresh_hz, seed) in [75.0, 100.0, 144.0, 165.0].into_iter().zip(0..) {
        let steps = interpolate(&mut auto(Model { seed, ..monitor(refresh_hz) }), 60.0, 3000);
        assert!(steps[64..].iter().all(|it| it.count == 1), "{refresh_hz} Hz");
    }
}

#[test]
fn that_holds_for_a_delta_of_the_callers_own_with_a_limit_and_after_a_long_first_frame() {
    for refresh_hz in [75.0, 144.0] {
        let mut fixed = FixedStep::new(Rate::HZ_60).with_max_steps(NonZeroU32::MIN);
        assert_eq!(fixed.advance(secs(5.0)).count, 1);
        let frames = frames(&mut auto(monitor(refresh_hz)), 1000);
        let counts: Vec<_> = frames.iter().map(|it| fixed.advance(it.time.delta()).count).collect();
        assert!(counts[64..].iter().all(|&it| it == 1), "{refresh_hz} Hz");
    }
}

#[test]
fn physics_keeps_up_with_a_high_time_scale() {
    let mut simulation = auto(monitor(60.0));
    simulation.schedule_mut().set_time_scale(TimeScale::new(20.0).unwrap());
    assert!(interpolate(&mut simulation, 60.0, 100).iter().all(|it| it.count == 20));
}

#[test]
fn catch_up_is_bounded_and_the_rest_is_dropped() {
    assert_eq!(FixedStep::new(Rate::HZ_60).advance(Duration::MAX).count, 15);
    let mut fixed = FixedStep::new(Rate::HZ_60).with_max_steps(NonZeroU32::new(4).unwrap());
    assert_eq!(fixed.advance(secs(60.0)).count, 4);
    assert_eq!(fixed.advance(fixed.step()).count, 1);
    assert_eq!(fixed.advance(Duration::ZERO).count, 0);
}

proptest! {
    #![proptest_config(crate::properties::seeded(256))]

    #[test]
    fn steps_keep_up_with_time(deltas_us in prop::collection::vec(0..40_000_u64, 1..500)) {
        let (mut fixed, mut steps, mut total) = (FixedStep::new(Rate::HZ_60), 0, Duration::ZERO);
        for delta in deltas_us.into_iter().map(Duration::from_micros) {
            let due = fixed.advance(delta);
            (steps, total) = (steps + due.count, total + delta);
            prop_assert!((0.0..=1.0).contains(&due.fraction));
            prop_assert!((f64::from(steps) - total.as_secs_f64() * 60.0).abs() <= 1.001);
            prop_assert!((f64::from(steps) + due.fraction - 0.5 - total.as_secs_f64() * 60.0).abs() < 1e-6);
        }
    }
}
