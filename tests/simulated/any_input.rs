//! No calls, in any order and with any values, cause a panic or a long wait.

use std::num::NonZeroU32;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use steadyframe::{
    Capabilities, FixedStep, Latency, Limiter, Mode, Overload, Presentation, Rate, Scanout,
    Schedule, Settings, Throttle, TimeScale, Timestamp, TimingSource, Wait,
};

use crate::hz;

/// Times are nanoseconds from the present, and frames count back from the latest.
#[derive(Clone, Debug)]
enum Call {
    /// Some frames, each with this much work and a swap that ends on a grid of this period.
    Frames(u8, i64, i64),
    Jump(i64),
    Begin,
    End(i64, i64),
    Waited(i64, i64),
    Presented(u64, i64, Scanout),
    Discarded(u64),
    Refreshed(i64),
    Gpu(u64, Duration),
    Reported(Option<Rate>),
    Set(Settings),
    Other(u8),
}

fn offsets() -> impl Strategy<Value = i64> {
    prop_oneof![6 => -40_000_000..40_000_000_i64, 1 => any::<i64>(), 1 => select(&[0, i64::MIN, i64::MAX][..])]
}

fn rates() -> impl Strategy<Value = Rate> {
    prop_oneof![select(&[1.0, 10.0, 30.0, 60.0, 144.0, 10_000.0][..]), 1.0..500.0].prop_map(hz)
}

prop_compose! {
    fn settings()(
        mode in select(&[Mode::Auto, Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped][..]),
        target in rates(),
        interval in select(&[1, 2, 60, u32::MAX][..]),
        wait in select(&[Wait::BeforeFrame, Wait::BeforeSwap][..]),
        limiter in select(&[Limiter::Precise, Limiter::SleepMs][..]),
        latency in select(&[Latency::Normal, Latency::Low][..]),
        overload in select(&[Overload::BestEffort, Overload::Steady][..]),
    ) -> Settings {
        let swap_interval = NonZeroU32::new(interval).unwrap();
        Settings { swap_interval, wait, limiter, latency, overload, ..Settings::new(mode, target) }
    }
}

fn calls() -> impl Strategy<Value = Call> {
    let frames_back = || prop_oneof![4 => 0..4_u64, 1 => any::<u64>()];
    let gpu = prop_oneof![
        offsets().prop_map(|it| Duration::from_nanos(it.unsigned_abs())),
        Just(Duration::MAX)
    ];
    let scanouts = select(&[Scanout::OnRefresh, Scanout::Unsynced][..]);
    prop_oneof![
        4 => (1..40_u8, 0..30_000_000_i64, 1..20_000_000_i64).prop_map(|(a, b, c)| Call::Frames(a, b, c)),
        1 => offsets().prop_map(Call::Jump),
        1 => Just(Call::Begin),
        1 => (offsets(), offsets()).prop_map(|(a, b)| Call::End(a, b)),
        1 => (offsets(), offsets()).prop_map(|(a, b)| Call::Waited(a, b)),
        2 => (frames_back(), offsets(), scanouts).prop_map(|(a, b, c)| Call::Presented(a, b, c)),
        1 => frames_back().prop_map(Call::Discarded),
        1 => offsets().prop_map(Call::Refreshed),
        2 => (frames_back(), gpu).prop_map(|(a, b)| Call::Gpu(a, b)),
        1 => prop::option::of(rates()).prop_map(Call::Reported),
        1 => settings().prop_map(Call::Set),
        2 => (0..9_u8).prop_map(Call::Other),
    ]
}

/// Runs a frame as a loop would, and checks that its two waits together take at most two periods.
fn frame(schedule: &mut Schedule, now: &mut Timestamp, work_ns: i64, period_ns: i64) {
    schedule.end_frame(*now..*now);
    let (settings, status) = (schedule.settings(), schedule.status());
    let refresh_hz = [status.measured_refresh_hz, status.reported_refresh.map(Rate::hz)];
    let asked_hz = match settings.mode {
        Mode::Vsync => {
            refresh_hz.into_iter().flatten().fold(60.0, f64::min)
                / f64::from(settings.swap_interval.get())
        }
        _ => settings.target.hz(),
    };
    let period_s = 1.0 / status.frame_hz.unwrap_or(asked_hz).min(asked_hz).max(1.0);
    let wait = |deadline: Option<Timestamp>, now: &mut Timestamp| {
        let waited = deadline.map_or(Duration::ZERO, |at| at.since(*now));
        *now = *now + waited;
        waited
    };
    let before_frame = wait(schedule.start_deadline(), now);
    schedule.begin_frame(*now);
    *now = *now + Duration::from_nanos(work_ns.unsigned_abs());
    let held = before_frame + wait(schedule.end_work(*now), now);
    assert!(held.as_secs_f64() <= 2.0 * period_s * 1.05, "{held:?} in {status:?}");
    let released = Timestamp::from_nanos(
        (now.as_nanos() / period_ns).saturating_add(1).saturating_mul(period_ns),
    );
    schedule.end_frame(*now..released);
    *now = released;
}

proptest! {
    #![proptest_config(crate::properties::seeded(1000))]

    #[test]
    fn no_input_panics_or_holds_a_frame_for_over_two_periods(calls in prop::collection::vec(calls(), 1..60)) {
        let (mut schedule, mut now) = (Schedule::new(Settings::default()), Timestamp::ZERO);
        let mut fixed = FixedStep::new(Rate::HZ_60);
        for call in calls {
            let at = move |offset: i64| Timestamp::from_nanos(now.as_nanos().saturating_add(offset));
            let latest = schedule.time().frame_count();
            match call {
                Call::Frames(count, work_ns, period_ns) => {
                    // A loop that does its own waiting learns of a step in its clock at the next frame.
                    schedule.begin_frame(now);
                    (0..count).for_each(|_| frame(&mut schedule, &mut now, work_ns, period_ns));
                }
                Call::Jump(offset) => now = at(offset),
                Call::Begin => drop(schedule.begin_frame(now)),
                Call::End(from, to) => schedule.end_frame(at(from)..at(to)),
                Call::Waited(from, to) => schedule.waited_for_buffer(at(from)..at(to)),
                Call::Presented(back, offset, scanout) => {
                    let (frame, source) = (latest.wrapping_sub(back), TimingSource::PresentationTime);
                    schedule.presented(Presentation { frame, at: at(offset), scanout, source }, now);
                }
                Call::Discarded(back) => schedule.discarded(latest.wrapping_sub(back)),
                Call::Refreshed(offset) => schedule.refreshed(at(offset), now),
                Call::Gpu(back, gpu) => schedule.gpu_finished(latest.wrapping_sub(back), gpu),
                Call::Reported(rate) => schedule.set_reported_refresh(rate),
                Call::Set(settings) => schedule.set_settings(settings),
                Call::Other(0) => schedule.resume(),
                Call::Other(1) => schedule.recheck_vsync(),
                Call::Other(2) => schedule.excuse_next_frame(),
                Call::Other(3) => schedule.swap_interval_failed(),
                Call::Other(4) => schedule.set_throttle(Throttle::FrameCallback),
                Call::Other(5) => schedule.set_throttle(Throttle::Swap),
                Call::Other(6) => schedule.set_capabilities(Capabilities::default().with_longest_swap_interval(0)),
                Call::Other(7) => schedule.set_capabilities(Capabilities::default()),
                Call::Other(_) => schedule.set_time_scale(TimeScale::new(3.0).unwrap()),
            }
            schedule.console_steps(&mut fixed);
            prop_assert!(schedule.spare_share().is_finite() && schedule.speed_ratio().is_finite());
            prop_assert!(schedule.status().frame_hz.is_none_or(|hz| hz.is_finite() && hz > 0.0));
        }
    }
}
