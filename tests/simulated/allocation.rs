//! A frame must not allocate: the allocator can take a lock, and a lock can take a frame.

use steadyframe::Mode;
use steadyframe::sim::{Feedback, Model};

use crate::counting::allocations;
use crate::{mode, monitor, ms, secs, settled};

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
