//! A frame must not allocate: the allocator can take a lock, and a lock can take a frame.

use steadyframe::sim::{Feedback, Model};
use steadyframe::{Latency, Mode, Overload, Settings};

use crate::counting::allocations;
use crate::{between, mode, monitor, ms, queued, secs, settled};

#[test]
fn frames_allocate_nothing() {
    for paced_by in [Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped] {
        let model = Model { feedback: Feedback::After(ms(5.0)), ..monitor(144.0) };
        let mut simulation = settled(mode(paced_by, 60.0), model);
        let before = allocations();
        assert!(before > 0, "the counter is in place");
        simulation.run(secs(30.0));
        assert_eq!(allocations(), before);
    }
}

#[test]
fn nor_do_searches_checks_and_steps_down() {
    let settings =
        Settings { latency: Latency::Low, overload: Overload::Steady, ..Settings::default() };
    for (refresh, most_ms) in [(60.0, 5.0), (60.0, 30.0), (144.0, 12.0)] {
        let model = Model { load: between(2.0, most_ms), swap_jitter: ms(0.3), ..monitor(refresh) };
        let mut simulation = settled(settings, queued(2, model));
        let before = allocations();
        simulation.schedule_mut().recheck_vsync();
        simulation.run(secs(30.0));
        assert_eq!(allocations(), before);
    }
}
