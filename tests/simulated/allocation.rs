//! A frame must not allocate: the allocator can take a lock, and a lock can take a frame.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use steadyframe::Mode;
use steadyframe::sim::{Feedback, Model};

use crate::{mode, monitor, ms, secs, settled};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's guarantees are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's guarantees are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn frames_allocate_nothing() {
    for paced_by in [Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped] {
        let model = Model { feedback: Feedback::After(ms(5.0)), ..monitor(144.0) };
        let mut simulation = settled(mode(paced_by, 60.0), model);
        let before = ALLOCATIONS.get();
        assert!(before > 0, "the counter is in place");
        simulation.run(secs(30.0));
        assert_eq!(ALLOCATIONS.get(), before);
    }
}
