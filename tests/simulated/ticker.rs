//! A loop that hides its swap.

use std::time::Duration;

use steadyframe::sim::{Hitch, Load, Machine, Model, Score, SimFrame};
use steadyframe::{Clock, Rate, Ticker};

use crate::{assert_near, hz, monitor, ms, secs};

/// A minute in a framework that swaps at this interval, after 3 s to settle.
fn score(model: Model, interval: u32, cap: Option<Rate>) -> Score {
    let mut machine = Machine::new(model);
    let (mut ticker, mut score) = (Ticker::with_clock(machine.clock()), Score::default());
    loop {
        ticker.set_cap(cap);
        let (time, start) = (ticker.tick(), machine.clock().now());
        machine.work();
        let shown = machine.swap(time.frame_count(), interval);
        match time.total().as_secs() {
            ..3 => {}
            3..63 => score.add(SimFrame { time, start, shown }),
            63.. => return score,
        }
    }
}

fn jittery(refresh_hz: f64, seed: u64) -> Model {
    Model { swap_jitter: ms(2.0 * 60.0 / refresh_hz.max(60.0)), seed, ..monitor(refresh_hz) }
}

#[test]
fn the_jitter_of_a_hidden_vsync_stays_out_of_delta() {
    for (refresh_hz, seed) in [30.0, 59.94, 75.0, 143.856, 240.0]
        .into_iter()
        .flat_map(|hz| (0..10).map(move |it| (hz, it)))
    {
        let score = score(jittery(refresh_hz, seed), 1, None);
        assert!(
            score.mean_animation_error() < ms(0.005),
            "{refresh_hz} Hz, seed {seed}: {score:?}"
        );
        assert!(score.drift() < secs(0.002), "{score:?}");
    }
}

#[test]
fn a_cap_that_vsync_keeps_below_changes_little() {
    for cap_hz in [60.0, 61.0, 144.0] {
        let score = score(jittery(59.94, 0), 1, Some(hz(cap_hz)));
        assert!(score.mean_animation_error() < ms(0.02), "{cap_hz}: {score:?}");
    }
}

#[test]
fn a_cap_holds_its_rate_with_vsync_or_without() {
    for interval in [0, 1] {
        assert_near(score(jittery(144.0, 0), interval, Some(hz(50.0))).fps(), 50.0, 0.01);
    }
    assert!(
        score(monitor(60.0), 0, Some(hz(50.0))).worst_animation_error() < Duration::from_nanos(5)
    );
}

#[test]
fn lost_time_is_made_up_and_an_uneven_loop_keeps_real_time() {
    let hitch = Some(Hitch { length: ms(40.0), every: secs(2.0) });
    for (load, interval) in [
        (Load { hitch, ..Load::steady(ms(1.0)) }, 1),
        (Load { least: ms(10.0), spread: ms(15.0), hitch }, 1),
        (Load { least: ms(2.0), spread: ms(15.0), hitch }, 0),
    ] {
        let score = score(Model { load, ..jittery(59.94, 0) }, interval, None);
        assert!(score.drift() < secs(0.06), "{load:?}: {score:?}");
    }
}

#[test]
fn it_follows_a_beat_that_doubles() {
    let mut machine = Machine::new(jittery(60.0, 0));
    let mut ticker = Ticker::with_clock(machine.clock());
    for frame in 0..600 {
        let time = ticker.tick();
        machine.work();
        machine.swap(time.frame_count(), if frame < 200 { 2 } else { 1 });
        if frame > 300 {
            assert_near(time.delta_secs() * 1e3, 1e3 / 60.0, 0.1);
        }
    }
}

#[test]
fn the_delta_after_a_rest_is_one_frames() {
    for (refresh_hz, cap, frame_hz) in
        [(60.0, None, 60.0), (144.0, None, 144.0), (60.0, Some(hz(20.0)), 20.0)]
    {
        let mut machine = Machine::new(jittery(refresh_hz, 0));
        let mut ticker = Ticker::with_clock(machine.clock());
        ticker.set_cap(cap);
        for (rest, is_told) in [(secs(5.0), false), (ms(300.0), false), (ms(120.0), true)] {
            for _ in 0..100 {
                machine.swap(ticker.tick().frame_count(), 1);
            }
            machine.clock().advance(rest);
            if is_told {
                ticker.resume();
            }
            let time = ticker.tick();
            assert_near(time.delta_secs() * frame_hz, 1.0, 0.01);
            assert!(time.raw_delta() >= rest);
        }
    }
}

#[test]
fn an_app_that_only_blinks_a_cursor_never_jumps() {
    let clock = Machine::new(monitor(60.0)).clock();
    let mut ticker = Ticker::with_clock(clock.clone());
    for _ in 0..50 {
        clock.advance(ms(500.0));
        assert!(ticker.tick().delta() < ms(16.7));
    }
}
