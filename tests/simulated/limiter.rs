use std::time::Duration;

use steadyframe::sim::{Load, Model, SimClock, Simulation, Timers};
use steadyframe::{Clock, Limiter, Mode, Pacer, PreciseWait, Settings, Timestamp, Wait};

use crate::{assert_near, display_steps_ms, frames, mode, monitor, ms, secs, settled};

fn limiter(target_hz: f64) -> Settings {
    mode(Mode::Limiter, target_hz)
}

fn with_timers(jitter_ms: f64, tick_ms: f64) -> Model {
    Model { timers: Timers { jitter: ms(jitter_ms), tick: ms(tick_ms) }, ..monitor(60.0) }
}

#[test]
fn an_hour_at_60_hz_is_216000_frames() {
    let mut simulation = Simulation::new(limiter(60.0), with_timers(0.3, 0.0));
    assert_near(simulation.run(secs(3600.0)).frames() as f64, 216_000.0, 1.0);
}

#[test]
fn time_spent_outside_the_frame_does_not_slow_the_rate() {
    let clock = SimClock::new(Timers::default(), 0);
    let mut pacer = Pacer::with_clock(limiter(250.0), clock.clone());
    for _ in 0..=250 {
        pacer.begin_frame();
        pacer.present(|| ());
        clock.advance(ms(0.55));
    }
    assert_eq!(pacer.schedule().time().total(), secs(1.0));
}

#[test]
fn a_loop_that_never_presents_is_still_paced() {
    for wait in [Wait::BeforeFrame, Wait::BeforeSwap] {
        let clock = SimClock::new(Timers::default(), 0);
        let mut pacer = Pacer::with_clock(Settings { wait, ..limiter(100.0) }, clock);
        let fps = (0..100).map(|_| pacer.begin_frame().fps()).last().unwrap();
        assert_near(fps, 100.0, 1e-6);
    }
}

#[test]
fn frames_over_budget_do_not_wait_and_are_drawn_for_their_real_time() {
    let model = Model { load: Load::steady(ms(20.0)), ..monitor(60.0) };
    let mut simulation = settled(limiter(60.0), model);
    assert!(simulation.run(secs(2.0)).worst_animation_error() < ms(0.001));
    assert!(simulation.schedule().recent_frames().all(|frame| frame.wait.is_zero()));
}

#[test]
fn one_late_frame_leaves_later_deadlines_in_place() {
    let mut simulation = settled(limiter(50.0), monitor(60.0));
    let start = simulation.frame().start;
    simulation.machine().clock().advance(ms(30.0));
    assert_eq!(frames(&mut simulation, 2)[1].start, start + ms(40.0));
}

#[test]
fn there_is_no_burst_after_a_stall() {
    for (target, stall) in [(50.0, secs(60.0)), (1000.0, ms(12.0))] {
        let model = Model { load: Load::steady(ms(0.1)), ..monitor(60.0) };
        let mut simulation = settled(limiter(target), model);
        simulation.machine().clock().advance(stall);
        for frame in &frames(&mut simulation, 20)[1..] {
            assert_eq!(frame.time.raw_delta(), secs(1.0 / target));
        }
    }
}

#[test]
fn the_mean_rate_holds_on_a_coarse_timer_without_spinning() {
    for target in [30.0, 60.0, 144.0, 240.0] {
        let mut simulation = settled(limiter(target), with_timers(0.1, 15.625));
        assert_near(simulation.run(secs(60.0)).fps(), target, 0.1);
        assert!(simulation.machine().clock().spun() < secs(62.0 * 0.05));
    }
}

#[test]
fn the_margin_covers_this_machines_wake_ups() {
    for jitter_ms in [0.05, 1.0] {
        let mut simulation = settled(limiter(50.0), with_timers(jitter_ms, 0.0));
        let spun = simulation.machine().clock().spun();
        let frames = frames(&mut simulation, 5000);
        let exact = frames.iter().filter(|frame| frame.time.raw_delta() == ms(20.0)).count();
        assert!(exact >= 4800, "{exact} of 5000 intervals were exact");
        assert!((simulation.machine().clock().spun() - spun) / 5000 < ms(jitter_ms));
    }
}

#[test]
fn the_margin_is_bounded_and_decays() {
    let mut clock = SimClock::new(Timers::default(), 0);
    let mut wait = PreciseWait::default();
    let mut margin_after = |waits: u32, jitter_ms: f64| {
        clock.set_timers(Timers { jitter: ms(jitter_ms), tick: Duration::ZERO });
        for _ in 0..waits {
            let deadline = clock.now() + ms(16.0);
            wait.until(&mut clock, deadline);
            assert!(clock.now() >= deadline);
        }
        wait.margin()
    };
    assert!(margin_after(600, 0.05) < ms(0.08));
    assert!(margin_after(1, 50.0) < ms(0.1), "one oversleep changes little");
    assert!((ms(1.5)..=ms(2.0)).contains(&margin_after(600, 2.0)));
    assert!(margin_after(600, 0.05) < ms(0.1));
}

/// A core on which a sleep of over 2 ms has to queue.
struct Contested {
    clock: SimClock,
    queueing: Duration,
    sleeps: u32,
}

impl Clock for Contested {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn sleep(&mut self, span: Duration) {
        self.sleeps += 1;
        self.clock.advance(if span > ms(2.0) { span + self.queueing } else { span });
    }

    fn spin_until(&mut self, deadline: Timestamp) {
        self.clock.spin_until(deadline);
    }
}

#[test]
fn a_contested_core_is_approached_in_steps_until_it_is_free() {
    let mut core =
        Contested { clock: SimClock::new(Timers::default(), 0), queueing: ms(6.0), sleeps: 0 };
    let mut wait = PreciseWait::default();
    let mut late_waits = |core: &mut Contested, waits| {
        (0..waits)
            .filter(|_| {
                let deadline = core.now() + ms(16.0);
                wait.until(core, deadline);
                core.now() > deadline
            })
            .count()
    };
    assert_eq!(late_waits(&mut core, 3000), 2);
    assert!(core.clock.spun() / 3000 < ms(0.1));
    core.queueing = Duration::ZERO;
    late_waits(&mut core, 1100);
    core.sleeps = 0;
    assert_eq!((late_waits(&mut core, 100), core.sleeps), (0, 200));
}

#[test]
fn waiting_before_the_swap_evens_out_uneven_work() {
    let model =
        Model { load: Load { least: ms(1.0), spread: ms(9.0), hitch: None }, ..monitor(60.0) };
    let run = |wait| frames(&mut settled(Settings { wait, ..limiter(50.0) }, model), 200);
    let latency = |frames: &[steadyframe::sim::SimFrame]| {
        frames.iter().map(|frame| frame.shown.at.since(frame.start)).sum::<Duration>()
    };
    let (fresh, even) = (run(Wait::BeforeFrame), run(Wait::BeforeSwap));
    assert!(display_steps_ms(&even).iter().all(|&step| step == 20.0));
    assert!(even.iter().all(|frame| frame.time.delta() == ms(20.0)));
    assert!(display_steps_ms(&fresh).iter().any(|&step| step > 25.0));
    assert!(latency(&fresh) < latency(&even) / 2);
}

#[test]
fn a_slow_rate_never_holds_a_frame_for_long() {
    let settings = Settings { wait: Wait::BeforeSwap, ..limiter(1.0) };
    let frame = settled(settings, monitor(60.0)).frame();
    assert!(frame.shown.at.since(frame.start) < ms(60.0));
    assert_eq!(frame.time.delta(), secs(1.0));
}

#[test]
fn the_classic_sleep_runs_60_as_about_62() {
    for work_ms in [0.3, 1.6, 7.9] {
        let model = Model { load: Load::steady(ms(work_ms)), ..with_timers(0.2, 0.0) };
        let settings = Settings { limiter: Limiter::SleepMs, ..limiter(60.0) };
        assert_near(settled(settings, model).run(secs(20.0)).fps(), 62.1, 0.3);
    }
}

#[test]
fn the_classic_spin_is_exact_and_never_sleeps() {
    let settings = Settings { limiter: Limiter::Spin, ..limiter(50.0) };
    let mut simulation = settled(settings, with_timers(5.0, 15.625));
    assert_eq!(simulation.frame().time.raw_delta(), ms(20.0));
    assert!(
        simulation.machine().clock().spun() > simulation.now().since(Timestamp::ZERO).mul_f64(0.9)
    );
}

#[test]
fn coalesced_timers_cost_neither_precision_nor_spinning() {
    for (target, has_event_loop) in
        [2.0, 30.0, 60.0, 144.0, 240.0, 1000.0].into_iter().flat_map(|hz| [(hz, false), (hz, true)])
    {
        let mut clock = SimClock::new(Timers { jitter: ms(0.03), tick: Duration::ZERO }, 0);
        clock.set_coalescing(true);
        let mut pacer = Pacer::with_clock(limiter(target), clock.clone());
        let mut frame = || {
            while let Some(until) = pacer.idle_until().filter(|_| has_event_loop) {
                clock.sleep(until.since(clock.now()));
            }
            let interval = pacer.begin_frame().raw_delta();
            pacer.present(|| ());
            (interval.abs_diff(secs(1.0 / target)), clock.spun())
        };
        let frames: Vec<_> = (0..2100).map(|_| frame()).skip(100).collect();
        let exact = frames.iter().filter(|(error, _)| *error < ms(0.001)).count();
        let worst = frames.iter().map(|(error, _)| *error).max().unwrap();
        // After an event loop, the last sleep is too short to show that it is coalesced.
        let spun = (frames[1999].1 - frames[0].1) / 2000;
        assert!(
            (exact >= 1900 || has_event_loop) && worst < ms(0.25) && spun < ms(0.25),
            "{target} Hz, {has_event_loop}: {exact} exact, {worst:?} off, {spun:?} spun"
        );
    }
}
