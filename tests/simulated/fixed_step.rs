use std::num::NonZeroU32;
use std::time::Duration;

use proptest::prelude::*;
use steadyframe::sim::Model;
use steadyframe::{FixedStep, Mode, Rate};

use crate::{assert_near, frames, hz, mode, monitor, ms, secs, settled};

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
        }
    }
}
