//! What holds always, on random machines and through random events.
//!
//! `PROPTEST_CASES` raises the number of scenarios, and `FIRST_SEED` picks others.

use steadyframe::sim::{Driver, Simulation};
use steadyframe::{Capabilities, Mode, Reason, Timestamp};

use crate::ms;
use crate::scenarios::loops::{Frame, Phase, may_tear, play, target};
use crate::scenarios::scenario::{Scenario, World};

fn seeds() -> std::ops::Range<u64> {
    let setting = |name| Some(std::env::var(name).ok()?.parse().unwrap());
    let first = setting("FIRST_SEED").unwrap_or(0);
    first..first + setting("PROPTEST_CASES").unwrap_or(1000)
}

#[track_caller]
fn assert_always(check: impl Fn(&Scenario) -> Result<(), String>) {
    for seed in seeds() {
        let scenario = Scenario::new(seed);
        assert_eq!(check(&scenario), Ok(()), "seed {seed}: {scenario}");
    }
}

/// `Ok` if the rule `holds`.
fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

/// The first fault that `check` finds with a frame of ours.
fn each_frame(
    scenario: &Scenario,
    mut check: impl FnMut(&mut Simulation, &World, Frame, Phase) -> Result<(), String>,
) -> Result<(), String> {
    let mut result = Ok(());
    play(scenario, |simulation, world, frame, phase| {
        if result.is_ok() {
            let at = frame.start.since(Timestamp::ZERO);
            result = check(simulation, world, frame, phase)
                .map_err(|fault| format!("at {at:.2?}, {fault}"));
        }
    });
    result
}

#[test]
fn animation_keeps_real_time() {
    assert_always(|scenario| {
        // How far the animation may have been ahead of the screen, at the least and at the most.
        let (mut animated, mut least_ms, mut most_ms) = (Timestamp::ZERO, f64::MIN, f64::MAX);
        each_frame(scenario, |simulation, _, frame, _| {
            let record = simulation.schedule().recent_frames().next_back().unwrap();
            if record.after_hidden || frame.delta >= ms(250.0) {
                (least_ms, most_ms) = (f64::MIN, f64::MAX);
            }
            animated = animated + frame.delta;
            let ahead_ms = animated.ns_since(frame.shown.at) / 1e6;
            let late_ms = frame.shown.at.ns_since(frame.start) / 1e6;
            (least_ms, most_ms) = (least_ms.max(ahead_ms), most_ms.min(ahead_ms + late_ms));
            ensure(least_ms - most_ms <= 50.001, || format!("{:.1} ms apart", least_ms - most_ms))?;
            ensure(!frame.delta.is_zero() || record.time.frame_count() == 1, || "no delta".into())
        })
    });
}

#[test]
fn no_measurement_turns_vsync_off() {
    assert_always(|scenario| {
        let mut was_refused = false;
        each_frame(scenario, |simulation, world, _, _| {
            was_refused |= world.model.driver == Driver::Refuses;
            let status = simulation.schedule().recent_frames().next_back().unwrap().status;
            ensure(status.swap_interval > 0 || may_tear(world) || was_refused, || {
                format!("{status:?}")
            })
        })
    });
}

#[test]
fn no_probe_or_lapse_is_a_burst() {
    assert_always(|scenario| {
        let (mut extra, mut previous) = (0.0, Timestamp::ZERO);
        let mut probed_at = Timestamp::ZERO;
        each_frame(scenario, |simulation, world, frame, phase| {
            let is_probing = simulation.schedule().status().reason == Reason::Probing;
            let is_new_probe = is_probing && frame.start.since(probed_at) > ms(700.0);
            if is_new_probe || phase == (Phase::Changing { is_first: true }) {
                extra = 0.0;
            }
            probed_at = if is_probing { frame.start } else { probed_at };
            // Vsync mode asks for the rate of the monitor that it believes in.
            let status = simulation.schedule().status();
            let believed_hz =
                [status.measured_refresh_hz, status.reported_refresh.map(|it| it.hz())];
            let refresh_hz = believed_hz
                .into_iter()
                .flatten()
                .fold(world.model.refresh.hz().max(60.0), f64::max);
            let allowed_hz = match world.settings.mode {
                Mode::Vsync => refresh_hz / f64::from(world.settings.swap_interval.get()),
                _ => target(world).map_or(f64::MAX, |rate| rate.hz()),
            };
            let interval = frame.start.since(std::mem::replace(&mut previous, frame.start));
            extra = f64::max(0.0, extra + 1.0 - interval.as_secs_f64() * allowed_hz * 1.02);
            ensure(extra <= 18.0, || "over 18 extra frames".into())
        })
    });
}

#[test]
fn setting_the_same_again_changes_nothing() {
    assert_always(|scenario| {
        let mut left_alone = Vec::new();
        play::<Simulation>(scenario, |_, _, frame, _| {
            left_alone.push((frame.start, frame.delta, frame.shown))
        });
        let mut left_alone = left_alone.into_iter();
        each_frame(scenario, |simulation, world, frame, _| {
            let schedule = simulation.schedule_mut();
            schedule.set_settings(world.settings);
            schedule.set_throttle(schedule.throttle());
            schedule.set_capabilities(Capabilities::default());
            schedule.set_reported_refresh(world.model.reported);
            ensure(left_alone.next() == Some((frame.start, frame.delta, frame.shown)), || {
                "another frame".into()
            })
        })
    });
}
