//! What must hold on any monitor under any load.

use std::num::NonZeroU8;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use steadyframe::sim::{Blocking, Driver, Feedback, Hitch, Load, Model, Simulation, Timers};
use steadyframe::{Latency, Mode, Notice, Rate, Reason, Settings, Wait};

use crate::{hz, mode, monitor, ms, notices, secs};

/// `PROPTEST_CASES` raises the count.
pub fn seeded(cases: u32) -> ProptestConfig {
    let default = ProptestConfig::default();
    ProptestConfig {
        cases: cases.max(default.cases),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..default
    }
}

prop_compose! {
    fn loads()(
        least_ms in prop_oneof![3 => 0.2..4.0, 1 => 4.0..30.0],
        spread_ms in prop_oneof![Just(0.0), 0.0..8.0],
        hitch in prop::option::of((5.0..120.0, 0.5..5.0)),
    ) -> Load {
        let hitch = hitch.map(|(length, every)| Hitch { length: ms(length), every: secs(every) });
        Load { least: ms(least_ms), spread: ms(spread_ms), hitch }
    }
}

prop_compose! {
    fn models()(
        refresh_hz in prop_oneof![select(&[50.0, 59.94, 60.0, 75.0, 120.0, 144.0, 240.0][..]), 24.0..360.0],
        report in 0..4,
        variable in prop::bool::weighted(0.15),
        driver in select(&[Driver::Honours, Driver::Honours, Driver::Ignores, Driver::Forces, Driver::Caps][..]),
        queue in 1..=3_u8,
        blocking in select(&[Blocking::Swap, Blocking::Draw, Blocking::Callback][..]),
        (swap_jitter_ms, timer_jitter_ms) in (0.0..2.0, 0.0..1.0),
        feedback_ms in prop::option::of(0.0..40.0),
        load in loads(),
        gpu_ms in prop_oneof![Just(0.0), 0.0..10.0],
        seed: u64,
    ) -> Model {
        Model {
            reported: match report {
                0 => None,
                1 => Some(hz(f64::floor(refresh_hz))),
                _ => Some(hz(refresh_hz)),
            },
            variable_down_to: variable.then(|| hz(refresh_hz / 3.0)),
            driver,
            queue: NonZeroU8::new(queue).unwrap(),
            blocking,
            swap_jitter: ms(swap_jitter_ms),
            compositor: (blocking == Blocking::Callback).then(|| ms(2.0)),
            feedback: feedback_ms.map_or(Feedback::Absent, |delay| Feedback::After(ms(delay))),
            timers: Timers { jitter: ms(timer_jitter_ms), ..Timers::default() },
            load,
            gpu: ms(gpu_ms),
            seed,
            ..monitor(refresh_hz)
        }
    }
}

prop_compose! {
    fn settings()(
        paced_by in select(&[Mode::Auto, Mode::Auto, Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped][..]),
        target_hz in prop_oneof![Just(60.0), 20.0..300.0],
        wait in select(&[Wait::BeforeFrame, Wait::BeforeSwap][..]),
        latency in select(&[Latency::Normal, Latency::Normal, Latency::Low][..]),
    ) -> Settings {
        Settings { wait, latency, ..mode(paced_by, target_hz) }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn animation_time_only_goes_forward_and_never_drifts(settings in settings(), model in models()) {
        let mut simulation = Simulation::new(settings, model);
        let mut previous = simulation.frame().time;
        // A frame is drawn for a moment that is at most a full queue ahead.
        let ahead = 5 * (model.refresh.period().max(settings.target.period()) + model.load.least + model.gpu);
        while previous.total() < secs(30.0) {
            let time = simulation.frame().time;
            prop_assert!(time.animation() > previous.animation());
            prop_assert!(time.animation().abs_diff(time.total()) < ahead + ms(20.0), "{time:?}");
            previous = time;
        }
    }

    #[test]
    fn the_pacing_does_not_flap(settings in settings(), model in models()) {
        let mut simulation = Simulation::new(settings, model);
        simulation.run(secs(3.0));
        let state = |it: &Simulation| (it.schedule().status().pacing, it.schedule().swap_interval());
        let (mut current, mut changes) = (state(&simulation), 0);
        while simulation.schedule().time().total() < secs(30.0) {
            simulation.frame();
            if simulation.schedule().status().reason == Reason::Probing {
                continue; // `invariants` bounds the probes.
            }
            changes += u32::from(std::mem::replace(&mut current, state(&simulation)) != current);
        }
        // Under heavy load it can take this long to learn one more fact about the machine.
        prop_assert!(changes <= 2, "{changes} changes");
    }

    #[test]
    fn an_honest_machine_is_never_accused(settings in settings(), model in models()) {
        // With no report, frames that are too fast and too busy to measure do fall back.
        let reported = model.reported.or(Some(model.refresh));
        // A compositor that takes frames half a refresh early does halve the rate on offer.
let compositor = model.compositor.map(|lead| lead.min(model.refresh.period() / 4));
let honest = Model { driver: Driver::Honours, variable_down_to: None, reported, compositor, ..model };
        let mut simulation = Simulation::new(settings, honest);
        simulation.run(secs(15.0));
        let accusations = notices(&mut simulation).into_iter().filter(|it| *it != Notice::LowLatencyUnavailable);
        prop_assert_eq!(Vec::from_iter(accusations), []);
    }

    #[test]
    fn auto_never_runs_over_its_target(model in models(), target_hz in 20.0..200.0) {
        let mut simulation = Simulation::new(mode(Mode::Auto, target_hz), model);
        simulation.run(secs(3.0));
        let (mut frames, mut seconds) = (0.0, 0.0);
        while seconds < 10.0 {
            let is_probing = simulation.schedule().status().reason == Reason::Probing;
            let interval = simulation.frame().time.raw_delta();
            if !is_probing {
                (frames, seconds) = (frames + 1.0, seconds + interval.as_secs_f64());
            }
        }
        let fps = frames / seconds;
        prop_assert!(fps <= target_hz * 1.051, "{fps} fps");
    }

    #[test]
    fn any_text_is_a_rate_in_range_or_an_error(text in "[-+0-9./eEHzinfa ]{0,24}|\\PC{0,12}") {
        if let Ok(rate) = text.parse::<Rate>() {
            prop_assert!((1.0..=10_000.0).contains(&rate.hz()));
            prop_assert!((ms(0.1)..=secs(1.0)).contains(&rate.period()));
        }
    }
}
