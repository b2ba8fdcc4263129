//! A compositor that works ahead of the screen, as KWin and mutter do, and now and then misses a
//! refresh through no fault of the frame.

use std::collections::VecDeque;

use steadyframe::sim::{Blocking, Load, Model, Workload};
use steadyframe::{
    Mode, Presentation, Reason, Scanout, Schedule, Settings, Throttle, Timestamp, TimingSource,
};

use crate::{hz, mode, monitor, ms, settled};

const PERIOD_MS: f64 = 1e3 / 60.0;
/// How long before a refresh it takes a frame, and asks for the next.
const DEADLINE_MS: f64 = 4.8;

/// The deltas of frames with this `load`. Each frame that `is_late` is shown a refresh late, in the
/// place of the next one. That is told as dropped a refresh later still.
fn deltas_ms(load: Load, is_late: fn(u32) -> bool) -> Vec<f64> {
    let refresh = |number: u32| Timestamp::ZERO + ms(f64::from(number) * PERIOD_MS);
    let (mut schedule, mut work) = (Schedule::new(Settings::default()), Workload::new(load, 0));
    schedule.set_throttle(Throttle::FrameCallback);
    schedule.set_reported_refresh(Some(hz(60.0)));
    let mut untold = VecDeque::new();
    let run_frame = |number: u32| {
        let now = refresh(number) - ms(DEADLINE_MS);
        while let Some((told, at)) = untold.pop_front_if(|&mut (_, at)| at < now) {
            let (frame, scanout) = (u64::from(told), Scanout::OnRefresh);
            let shown = Presentation { frame, at, scanout, source: TimingSource::PresentationTime };
            if is_late(told - 1) {
                schedule.discarded(frame)
            } else {
                schedule.presented(shown, now)
            }
        }
        let time = schedule.begin_frame(now);
        let swap = now + work.next_frame(time.total());
        schedule.end_frame(swap..swap);
        untold.push_back((
            number,
            refresh(number + 1 + u32::from(is_late(number) || is_late(number - 1))),
        ));
        time.delta_secs() * 1e3
    };
    (1..1000).map(run_frame).collect()
}

#[test]
fn its_hiccups_leave_the_delta_even() {
    let uneven = Load { least: ms(2.0), spread: ms(6.0), hitch: None };
    for load in [uneven, Load::steady(ms(1.0))] {
        for is_late in [|frame| frame % 50 == 49, |frame| frame > 50 && frame % 9 == 0] {
            let deltas = deltas_ms(load, is_late).into_iter().enumerate().skip(30);
            let uneven = Vec::from_iter(deltas.filter(|(_, it)| (it - PERIOD_MS).abs() > 0.01));
            assert_eq!(uneven, [], "{load:?}");
        }
    }
}

#[test]
fn frames_can_tear_under_it_only_while_it_says_that_they_do() {
    let model = Model { blocking: Blocking::Callback, compositor: Some(ms(2.0)), ..monitor(60.0) };
    let mut simulation = settled(mode(Mode::Limiter, 90.0), model);
    for (scanout, can_tear) in
        [(Scanout::Unsynced, false), (Scanout::Torn, true), (Scanout::OnRefresh, false)]
    {
        for _ in 0..70 {
            let (frame, at) = (simulation.frame().time.frame_count(), simulation.now());
            let source = TimingSource::PresentationTime;
            simulation.schedule_mut().presented(Presentation { frame, at, scanout, source }, at);
        }
        assert_eq!(simulation.schedule().can_tear(), can_tear, "{scanout:?}");
    }
}

#[test]
fn calling_for_frames_earlier_is_no_lapse_of_vsync() {
    let mut schedule = Schedule::new(Settings::default());
    schedule.set_throttle(Throttle::FrameCallback);
    schedule.set_reported_refresh(Some(hz(60.0)));
    for number in 1..200_u32 {
        // As mutter does when it goes from two buffers to three.
        let earlier_ms = f64::from(number.saturating_sub(100).min(4)) * 7.0;
        let now = Timestamp::ZERO + ms(f64::from(number) * PERIOD_MS - earlier_ms);
        if let Some(frame) = number.checked_sub(3) {
            let at = Timestamp::ZERO + ms(f64::from(frame + 1) * PERIOD_MS);
            let (scanout, source) = (Scanout::OnRefresh, TimingSource::PresentationTime);
            schedule.presented(Presentation { frame: frame.into(), at, scanout, source }, now);
        }
        schedule.begin_frame(now);
        schedule.end_frame(now + ms(2.0)..now + ms(2.0));
        assert!(number < 20 || schedule.status().reason == Reason::RefreshIsTarget, "{number}");
    }
}
