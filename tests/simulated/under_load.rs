//! A game's load on common monitors: no needless latency, and no error of our own making.

use std::time::Duration;

use steadyframe::sim::{
    Blocking, Driver, Feedback, Load, Model, Score, SimClock, Simulation, Timers, Workload,
};
use steadyframe::{
    Clock, Latency, Mode, Motion, Notice, Pacer, Pacing, Reason, Settings, Timestamp,
};

use crate::scenarios::loops::{Plain, play};
use crate::scenarios::scenario::{Scenario, World};
use crate::{
    PROMPT, assert_near, auto, between, display_steps_ms, frames, hz, mode, monitor, ms, notices,
    queued, secs, settled,
};

fn variable(lowest_hz: f64, highest_hz: f64) -> Model {
    Model { variable_down_to: Some(hz(lowest_hz)), ..monitor(highest_hz) }
}

fn each_seed<T: Copy>(
    seeds: u64,
    cases: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = (T, u64)> {
    cases.into_iter().flat_map(move |case| (0..seeds).map(move |seed| (case, seed)))
}

#[test]
fn no_queue_fills_behind_a_cap() {
    for (target, refresh, work_ms) in
        [(60.0, 240.0, 1.0), (60.0, 120.0, 1.0), (30.0, 60.0, 10.0), (45.0, 180.0, 6.0)]
    {
        for queue in 1..=3 {
            let model = Model { load: Load::steady(ms(work_ms)), ..monitor(refresh) };
            let mut simulation = settled(mode(Mode::Auto, target), queued(queue, model));
            let score = simulation.run(secs(60.0));
            assert!(score.mean_latency() <= ms(work_ms + 1.5e3 / refresh), "{refresh} {queue}");
            assert!(score.mean_animation_error() < ms(0.01), "{refresh} {queue}");
            assert_near(score.fps(), target, 0.1);
            assert_eq!(simulation.schedule().swap_interval(), 1);
        }
    }
}

#[test]
fn auto_at_the_monitors_own_rate_is_plain_vsync() {
    let mut simulation = auto(queued(3, Model { load: between(2.0, 14.0), ..monitor(60.0) }));
    for _ in 0..600 {
        simulation.frame();
        assert!(simulation.schedule().recent_frames().all(|frame| frame.wait.is_zero()));
    }
}

#[test]
fn low_latency_needs_no_feedback() {
    let settings = Settings { latency: Latency::Low, ..Settings::default() };
    for (queue, seed) in each_seed(10, [2, 3]) {
        let model = Model { swap_jitter: ms(0.3), seed, ..monitor(60.0) };
        let mut simulation = settled(settings, queued(queue, model));
        let score = simulation.run(secs(60.0));
        assert!(score.mean_latency() < ms(5.0), "{queue} {seed}: {:?}", score.mean_latency());
        assert!(score.mean_animation_error() < ms(0.01), "{queue} {seed}");
        assert_eq!((notices(&mut simulation), simulation.missed_refreshes()), (vec![], 0));
    }
}

#[test]
fn low_latency_says_where_it_cannot_act() {
    for model in [
        Model { driver: Driver::Ignores, ..monitor(60.0) },
        queued(2, Model { load: Load::steady(ms(25.0)), ..monitor(60.0) }),
        monitor(50.0),
    ] {
        let mut simulation =
            settled(Settings { latency: Latency::Low, ..Settings::default() }, model);
        simulation.run(secs(2.0));
        assert!(notices(&mut simulation).contains(&Notice::LowLatencyUnavailable), "{model:?}");
    }
}

#[test]
fn frames_too_slow_to_see_a_refresh_keep_to_the_reported_period() {
    for (refresh, work_ms) in [(144.0, 8.0), (165.0, 10.0), (100.0, 9.9)] {
        let model = Model { load: Load::steady(ms(work_ms)), ..monitor(refresh) };
        let score = auto(queued(2, model)).run(secs(60.0));
        assert!(score.mean_animation_error() < ms(0.3), "{refresh}");
        assert_near(score.fps(), 60.0, 0.1);
    }
}

#[test]
fn a_variable_monitor_behind_a_queue_is_no_worse_than_with_a_plain_cap() {
    for seed in 0..20 {
        let (gpu, swap_jitter, load) = (ms(5.0), ms(0.3), between(0.5, 1.5));
        let model = queued(2, Model { gpu, swap_jitter, load, seed, ..variable(48.0, 144.0) });
        let scenario = Scenario { first: World::new(Settings::default(), model), steps: vec![] };
        let ours = play::<Simulation>(&scenario, |_, _, _, _| ());
        assert!(ours.error_ms <= play::<Plain>(&scenario, |_, _, _, _| ()).error_ms, "seed {seed}");
    }
}

#[test]
fn a_narrow_variable_range_is_never_left() {
    for (queue, seed) in each_seed(10, 1..=3) {
        let mut simulation = auto(queued(queue, Model { seed, ..variable(48.0, 75.0) }));
        for step in display_steps_ms(&frames(&mut simulation, 3600)) {
            assert_near(step, 1e3 / 60.0, 0.001);
        }
    }
}

#[test]
fn a_variable_monitor_below_its_range_is_not_called_misreported() {
    let wayland = Model { blocking: Blocking::Callback, feedback: PROMPT, ..variable(40.0, 60.0) };
    for (target, model) in [(30.0, wayland), (40.0, variable(48.0, 144.0))] {
        let mut simulation = settled(mode(Mode::Auto, target), model);
        assert_near(simulation.run(secs(60.0)).fps(), target, 0.2);
        assert_eq!(notices(&mut simulation), []);
    }
}

#[test]
fn a_spike_on_the_gpu_is_one_freeze() {
    for queue in 1..=3 {
        let mut simulation = auto(queued(queue, monitor(144.0)));
        let mut seen = frames(&mut simulation, 5);
        for (gpu, count) in [(ms(100.0), 1), (Duration::ZERO, 120)] {
            simulation.change_model(|model| model.gpu = gpu);
            seen.extend(frames(&mut simulation, count));
        }
        assert_eq!(display_steps_ms(&seen).iter().filter(|&&step| step > 22.0).count(), 1);
    }
}

#[test]
fn a_gpu_time_that_cannot_be_true_is_left_out() {
    for gpu in [secs(3600.0), Duration::MAX] {
        let mut simulation = auto(monitor(144.0));
        simulation.machine_mut().set_gpu_timer(false);
        let mut score = Score::default();
        for _ in 0..200 {
            let frame = simulation.frame();
            simulation.schedule_mut().gpu_finished(frame.time.frame_count(), gpu);
            score.add(frame);
        }
        assert_near(score.fps(), 60.0, 0.1);
        assert!(score.worst_animation_error() < ms(0.01));
    }
}

#[test]
fn a_slow_swap_never_passes_for_a_monitor() {
    for seed in 0..1000 {
        let (driver, load) = (Driver::Ignores, between(1.0, 3.0));
        let model = Model { driver, load, reported: None, seed, ..monitor(60.0) };
        let mut simulation = Simulation::new(mode(Mode::Vsync, 60.0), model);
        simulation.machine_mut().set_swap_cost(between(1.5, 1.8));
        simulation.run(secs(2.0));
        assert_eq!(simulation.schedule().status().reason, Reason::VsyncIgnored, "seed {seed}");
        assert_near(simulation.run(secs(2.0)).fps(), 60.0, 0.01);
    }
}

#[test]
fn start_up_takes_at_most_18_extra_frames_and_is_smooth() {
    let composited = |model| Model {
        blocking: Blocking::Callback,
        compositor: Some(ms(2.0)),
        feedback: PROMPT,
        ..model
    };
    for refresh in [59.94, 75.0, 100.0, 120.0, 144.0, 165.0, 240.0, 360.0] {
        let load = Load::steady(ms(4.0).min(hz(refresh).period() / 2));
        // A variable monitor gives itself away by showing a test frame early.
        for (base, most_ms) in [(monitor(refresh), 0.15), (variable(48.0, refresh), 0.3)] {
            for (model, seed) in
                each_seed(5, [base, queued(2, base), queued(3, base), composited(base)])
            {
                let model = Model { load, swap_jitter: ms(0.1), seed, ..model };
                let score = Simulation::new(Settings::default(), model).run(secs(2.0));
                assert!(score.frames() <= 120 + 18, "{model:?}");
                assert!(score.mean_animation_error() < ms(most_ms), "{model:?}");
            }
        }
    }
}

#[test]
fn a_change_of_focus_disturbs_nothing() {
    for base in
        [monitor(60.0), monitor(120.0), monitor(144.0), variable(48.0, 144.0), variable(48.0, 75.0)]
    {
        for (queue, feedback) in
            [(1, Feedback::Absent), (2, Feedback::Absent), (3, Feedback::Absent), (2, PROMPT)]
        {
            let model = queued(
                queue,
                Model { feedback, swap_jitter: ms(0.3), load: between(1.0, 3.0), ..base },
            );
            let mut simulation = auto(model);
            let missed = simulation.missed_refreshes();
            let mut seen = Vec::new();
            for _ in 0..10 {
                simulation.schedule_mut().recheck_vsync();
                seen.extend(frames(&mut simulation, 120));
            }
            let mut score = Score::default();
            seen.iter().for_each(|&frame| score.add(frame));
            assert!(
                score.worst_animation_error() < ms(0.5),
                "{:?} {model:?}",
                score.worst_animation_error()
            );
            assert!(display_steps_ms(&seen).iter().all(|&step| step < 21.0), "{model:?}");
            assert_eq!(simulation.missed_refreshes(), missed);
        }
    }
}

#[test]
fn a_consoles_rate_locks_to_a_nearby_monitor_and_a_whole_cap_does_not() {
    for (target, refresh, pacing) in [
        (59.7275, 60.05, Pacing::Vsync),
        (59.0, 60.05, Pacing::Limiter),
        (59.0, 59.39, Pacing::Limiter),
        (239.0, 239.76, Pacing::Limiter),
    ] {
        let mut simulation = settled(mode(Mode::Auto, target), monitor(refresh));
        let fps = if pacing == Pacing::Vsync { refresh } else { target };
        assert_near(simulation.run(secs(60.0)).fps(), fps, 0.02);
        assert_eq!(simulation.schedule().status().pacing, pacing);
    }
}

/// A clock on which one wake-up in 20 is 1 to 30 ms late.
struct Busy(SimClock, Workload);

impl Clock for Busy {
    fn now(&self) -> Timestamp {
        self.0.now()
    }

    fn sleep(&mut self, span: Duration) {
        let mut uniform = || self.1.next_frame(Duration::ZERO).as_secs_f64();
        let late_ms = if uniform() < 0.05 { uniform().powf(-1.0 / 1.5).min(30.0) } else { 0.0 };
        self.0.advance(span + ms(late_ms));
    }

    fn spin_until(&mut self, deadline: Timestamp) {
        self.0.spin_until(deadline);
    }
}

#[test]
fn late_wake_ups_cost_the_limiter_no_frames() {
    let clock = Busy(SimClock::new(Timers::default(), 0), Workload::new(between(0.0, 1000.0), 0));
    let mut pacer = Pacer::with_clock(mode(Mode::Limiter, 60.0), clock);
    let total = (0..=36_000).map(|_| pacer.begin_frame().total()).last().unwrap();
    assert_near(36_000.0 / total.as_secs_f64(), 60.0, 0.01);
}

#[test]
fn held_frames_keep_their_rate_on_a_coarse_timer() {
    for (refresh, queue) in [(120.0, 1), (144.0, 1), (144.0, 2), (240.0, 3)] {
        let timers = Timers { jitter: ms(0.1), tick: ms(15.625) };
        let score = auto(queued(queue, Model { timers, ..monitor(refresh) })).run(secs(60.0));
        assert_near(score.fps(), 60.0, 0.3);
    }
}

#[test]
fn frames_that_are_late_by_chance_get_no_more_error_than_the_clock_gives() {
    for ((least_ms, most_ms), seed) in each_seed(3, [(4.0, 22.0), (10.0, 22.0), (14.0, 24.0)]) {
        let model = Model { load: between(least_ms, most_ms), seed, ..monitor(60.0) };
        let [ours, raw] = [Motion::Delta, Motion::RawDelta].map(|motion| {
            let mut simulation = settled(Settings { motion, ..Settings::default() }, model);
            simulation.run(secs(60.0)).mean_animation_error()
        });
        assert!(ours <= raw + ms(0.1), "{least_ms} {seed}: {ours:?} {raw:?}");
    }
}

#[test]
fn low_latency_lasts_although_the_report_is_a_little_off() {
    let settings = Settings { latency: Latency::Low, ..Settings::default() };
    for seed in 0..3 {
        let model =
            Model { swap_jitter: ms(0.3), reported: Some(hz(60.0)), seed, ..monitor(60.002) };
        let score = settled(settings, queued(2, model)).run(secs(600.0));
        assert!(score.mean_latency() < ms(6.0), "{seed}: {:?}", score.mean_latency());
        assert!(score.mean_animation_error() < ms(0.01), "{seed}");
    }
}

#[test]
fn a_monitor_that_is_faster_than_reported_is_found_behind_a_queue_and_a_slowish_swap() {
    for (queue, seed) in each_seed(10, [2, 3]) {
        let model = queued(queue, Model { reported: Some(hz(60.0)), seed, ..monitor(75.0) });
        let mut simulation = Simulation::new(mode(Mode::Vsync, 60.0), model);
        simulation.machine_mut().set_swap_cost(between(0.5, 1.0));
        simulation.run(secs(2.0));
        assert_near(simulation.run(secs(5.0)).fps(), 75.0, 0.1);
    }
}
