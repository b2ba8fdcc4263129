//! The whole check, on simulated machines.

use std::time::Duration;

use steadyframe::sim::{Blocking, Driver, Feedback, Hitch, Load, Machine, Model};
use steadyframe::{Pacer, Rate};

use super::facts::{Facts, Vsync};
use super::*;

fn hz(hz: f64) -> Rate {
    Rate::from_hz(hz).unwrap()
}

fn monitor(refresh_hz: f64) -> Model {
    let load = Load::steady(Duration::from_micros(300));
    let swap_jitter = Duration::from_secs_f64(0.06 / refresh_hz);
    Model { load, swap_jitter, ..Model::new(hz(refresh_hz)) }
}

/// `meddle` gets the machine before each frame, and the seconds that have passed.
fn outcome(model: Model, length: Duration, mut meddle: impl FnMut(&mut Machine, f64)) -> Outcome {
    let (mut machine, mut trials) = (Machine::new(model), Trials::new(length));
    let mut pacer = Pacer::with_clock(Trial::Vsync.settings(60.0), machine.clock());
    while pacer.schedule().time().total() < length {
        meddle(&mut machine, pacer.schedule().time().total().as_secs_f64());
        machine.inform(pacer.schedule_mut());
        let time = pacer.begin_frame();
        machine.clock().advance(trials.stall(time));
        machine.work();
        pacer.acquire(|| machine.acquire());
        let interval = pacer.schedule().swap_interval();
        pacer.present(|| machine.swap(time.frame_count(), interval));
        trials.advance(pacer.schedule_mut(), machine.clock().now()).unwrap();
    }
    trials.collect(pacer.schedule(), Wanted::All).unwrap();
    Outcome::new(&trials, pacer.schedule())
}

/// The facts, and the kinds of the faults.
fn check_for(model: Model, length: Duration) -> (Facts, Vec<&'static str>) {
    let Outcome { facts, findings, .. } = outcome(model, length, |_, _| {});
    (facts, findings.iter().filter(|it| it.kind.is_fault()).map(|it| it.kind.name()).collect())
}

fn check(model: Model) -> (Facts, Vec<&'static str>) {
    check_for(model, USUAL_LENGTH)
}

#[test]
fn each_driver_and_queue_is_told_on_any_monitor() {
    for refresh_hz in [50.0, 59.94, 75.0, 144.0, 240.0] {
        for (queue, blocking) in (1..=3).flat_map(|it| [(it, Blocking::Swap), (it, Blocking::Draw)])
        {
            for (driver, vsync, intervals, faults) in [
                (Driver::Honours, Vsync::Works, Some(true), &[][..]),
                (Driver::Caps, Vsync::Works, Some(false), &[]),
                (Driver::Forces, Vsync::Forced, Some(false), &["vsync-forced"]),
                (Driver::Ignores, Vsync::Ignored, None, &["vsync-ignored"]),
            ] {
                let queue = std::num::NonZeroU8::new(queue).unwrap();
                let model = Model { driver, queue, blocking, ..monitor(refresh_hz) };
                let (facts, found) = check(model);
                let holds = driver != Driver::Ignores;
                let what =
                    format!("{refresh_hz} Hz {driver:?} {queue} {blocking:?}: {facts:?} {found:?}");
                assert_eq!((facts.vsync, facts.intervals_above_1), (vsync, intervals), "{what}");
                assert_eq!(facts.queue_depth, holds.then_some(queue.get()), "{what}");
                let is_right = |hz: f64| (hz / refresh_hz - 1.0).abs() < 0.001;
                assert_eq!(
                    facts.measured_refresh_hz.map(is_right),
                    holds.then_some(true),
                    "{what}"
                );
                assert!(
                    facts.variable_refresh == holds.then_some(false) && found == faults,
                    "{what}"
                );
            }
        }
    }
}

#[test]
fn a_wrong_report_or_a_slow_mode_is_a_fault_and_a_rounded_or_missing_one_is_not() {
    for (refresh_hz, reported_hz, faults) in [
        (144.0, 60.0, &["refresh-misreported"][..]),
        (60.0, 144.0, &["refresh-misreported"]),
        (59.94, 59.0, &[]),
        (39.6, 60.0, &["refresh-misreported"]),
        (30.0, 30.0, &["slow-monitor"]),
        (75.0, 0.0, &[]),
    ] {
        let (facts, found) =
            check(Model { reported: Rate::from_hz(reported_hz).ok(), ..monitor(refresh_hz) });
        assert!((facts.measured_refresh_hz.unwrap() - refresh_hz).abs() < 0.05, "{facts:?}");
        assert!((facts.latency_ms.unwrap() - 1e3 / refresh_hz).abs() < 0.05, "{facts:?}");
        assert_eq!((facts.vsync, facts.queue_depth, &found[..]), (Vsync::Works, Some(1), faults));
        assert_eq!(facts.variable_refresh.is_none(), faults == ["refresh-misreported"]);
    }
}

#[test]
fn variable_refresh_is_told_from_fixed() {
    for feedback in [Feedback::Absent, Feedback::After(Duration::ZERO)] {
        for (refresh_hz, lowest) in [60.0, 75.0, 100.0, 144.0, 165.0, 240.0]
            .into_iter()
            .flat_map(|it| [(it, None), (it, Some(hz(48.0)))])
        {
            let (facts, found) =
                check(Model { variable_down_to: lowest, feedback, ..monitor(refresh_hz) });
            assert_eq!(facts.variable_refresh, Some(lowest.is_some()), "{refresh_hz} {feedback:?}");
            assert_eq!((facts.vsync, facts.queue_depth, found), (Vsync::Works, Some(1), vec![]));
        }
    }
}

#[test]
fn a_stutter_is_a_fault() {
    let hitch =
        Some(Hitch { length: Duration::from_millis(50), every: Duration::from_millis(500) });
    let (facts, found) =
        check(Model { load: Load { hitch, ..monitor(60.0).load }, ..monitor(60.0) });
    assert!(facts.missed_refreshes.unwrap() > 5 && found == ["recurring-hitch"], "{found:?}");
}

#[test]
fn a_stop_in_any_trial_is_told_with_its_time() {
    for (length_s, stop_s) in [3.0, 5.5, 6.0, 7.3, 9.5, 11.0, 12.0, 13.5]
        .map(|it| (14, it))
        .into_iter()
        .chain([(60, 40.0)])
    {
        let mut stop = Some(Duration::from_millis(200));
        let Outcome { verdict, episodes, .. } =
            outcome(monitor(60.0), Duration::from_secs(length_s), |machine, at_s| {
                machine.clock().advance(stop.take_if(|_| at_s >= stop_s).unwrap_or_default());
            });
        let is_told = episodes.len() == 1 && (episodes[0].from_seconds - stop_s).abs() < 0.3;
        assert!(verdict.is_fault() && is_told, "{stop_s}: {verdict} {episodes:?}");
    }
}

#[test]
fn a_lapse_of_vsync_is_told_with_its_time() {
    let mut lapse = Some(Duration::from_secs(6));
    let Outcome { findings, .. } = outcome(monitor(60.0), USUAL_LENGTH, |machine, at_s| {
        lapse.take_if(|_| at_s >= 7.0).into_iter().for_each(|span| machine.lapse_for(span));
    });
    assert!(findings[0].message.contains("From 7."), "{findings:?}");
}

#[test]
fn the_shortest_check_still_finds_a_slow_monitor() {
    assert_eq!(check_for(monitor(30.0), Duration::from_secs(5)).1, ["slow-monitor"]);
}

#[test]
fn what_was_not_tried_is_unknown() {
    let (facts, found) = check_for(monitor(60.0), Duration::from_millis(100));
    assert_eq!((facts.vsync, facts.measured_refresh_hz, found), (Vsync::Unknown, None, vec![]));
    let (facts, _) = check_for(monitor(60.0), Duration::from_secs(4));
    assert!(facts.measured_refresh_hz.is_some() && facts.vsync == Vsync::Unknown);
    assert_eq!(
        (facts.queue_depth, facts.intervals_above_1, facts.variable_refresh),
        (None, None, None)
    );
}

#[test]
fn the_progress_fits_its_window() {
    let mut schedule = Schedule::new(Trial::Vsync.settings(60.0));
    for second in 0..=USUAL_LENGTH.as_secs() {
        schedule.begin_frame(steadyframe::Timestamp::ZERO + Duration::from_secs(second));
        let draw = |canvas: &mut Canvas| Check(Trials::new(USUAL_LENGTH)).draw(&schedule, canvas);
        Canvas::default().assert_tidy(Check::SMALLEST, "check", draw);
    }
}
