//! The rules that one run can be checked against.

use steadyframe::sim::{Driver, Simulation};
use steadyframe::{Capabilities, Fate, Mode, Reason, Timestamp};

use super::loops::{Frame, Phase, is_beyond_knowing, may_tear, play, target};
use super::scenario::{Scenario, World};
use super::{assert_always, assert_nearly_always, ensure};
use crate::{ms, secs};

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
fn rule_1_animation_keeps_real_time() {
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
fn rule_4_no_measurement_turns_vsync_off() {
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
fn rule_5_no_probe_or_lapse_is_a_burst() {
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
fn rule_5_probing_does_not_repeat() {
    assert_nearly_always(0.005, |scenario| {
        let (mut probes, mut probed_at) = (0, Timestamp::ZERO);
        each_frame(scenario, |simulation, _, frame, phase| {
            if simulation.schedule().status().reason == Reason::Probing {
                let is_new =
                    frame.start.since(std::mem::replace(&mut probed_at, frame.start)) > secs(1.0);
                probes += u32::from(is_new && phase == Phase::Settled);
            }
            // A heavy load can take this long to give one more fact away.
            ensure(probes <= 1, || "a second probe".into())
        })
    });
}

#[test]
fn rule_6_setting_the_same_again_changes_nothing() {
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

#[test]
fn rule_7_counts_agree_with_the_screen() {
    assert_nearly_always(0.005, |scenario| {
        // Per frame: ours and the screen's missed refreshes, and whether each had it dropped.
        let (mut screen, mut ours) = (Vec::new(), Vec::new());
        let (mut missed_before, mut first) = (0, None);
        let world = scenario.last();
        play::<Simulation>(scenario, |simulation, _, frame, phase| {
            let missed = simulation.missed_refreshes();
            let missed = missed - std::mem::replace(&mut missed_before, missed);
            if phase == Phase::Settled {
                let first = *first.get_or_insert(simulation.schedule().time().frame_count());
                screen.push((missed, frame.shown.at));
                let oldest = simulation.schedule().recent_frames().next().unwrap();
                ours.extend(Some(*oldest).filter(|it| it.time.frame_count() >= first));
            }
        });
        let is_dropped = |pair: &[(u64, Timestamp)]| pair[0].1 == pair[1].1;
        let dropped = screen.windows(2).take(ours.len()).filter(|pair| is_dropped(pair)).count();
        let missed: u64 = screen.iter().take(ours.len()).map(|&(missed, _)| missed).sum();
        let counted_missed: u64 = ours.iter().map(|it| u64::from(it.missed_refreshes)).sum();
        let count = |fate| ours.iter().filter(|it| it.fate == fate).count();
        let (counted_dropped, unseen) = (count(Fate::Dropped), count(Fate::Unseen));
        let fault = || {
            format!(
                "{counted_missed} missed for {missed}, {counted_dropped} dropped for {dropped}, {unseen} unseen of {}",
                ours.len()
            )
        };
        ensure((counted_dropped..=counted_dropped + unseen).contains(&dropped), fault)?;
        // The ends of the stretch may fall between a miss and the frame that shows it.
        let is_seen =
            unseen == 0 && world.model.variable_down_to.is_none() && !is_beyond_knowing(&world);
        ensure(!is_seen || counted_missed.abs_diff(missed) <= 2 + missed / 100, fault)
    });
}
