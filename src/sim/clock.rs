use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::Hitch;
use super::random::Random;
use crate::span::Span;
use crate::{Clock, Timestamp};

const LONGEST_LEEWAY: Duration = Duration::from_millis(5);

/// How a simulated machine's sleeps go wrong. By default they are perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timers {
    /// Each sleep ends up to this much late.
    pub jitter: Duration,
    /// Sleeps end only on multiples of this, such as 15.6 ms. Zero for a fine timer.
    pub tick: Duration,
}

/// A clock that moves only when something waits on it or works. Its clones share one time.
#[derive(Clone, Debug)]
pub struct SimClock(Rc<RefCell<State>>);

#[derive(Debug)]
struct State {
    now: Timestamp,
    spun: Duration,
    timers: Timers,
    is_coalescing: bool,
    random: Random,
    /// The wake-up that is held up, and when the next one is due.
    long_wake_up: Option<(Hitch, Timestamp)>,
}

impl SimClock {
    /// A clock at [`Timestamp::ZERO`].
    pub fn new(timers: Timers, seed: u64) -> Self {
        let state = State {
            now: Timestamp::ZERO,
            spun: Duration::ZERO,
            timers,
            is_coalescing: false,
            random: Random(seed),
            long_wake_up: None,
        };
        Self(Rc::new(RefCell::new(state)))
    }

    /// Lets `span` pass, as work or a stall would.
    pub fn advance(&self, span: Duration) {
        self.advance_to(self.now() + span);
    }

    /// Changes how later sleeps go wrong.
    pub fn set_timers(&self, timers: Timers) {
        self.0.borrow_mut().timers = timers;
    }

    /// Sets whether timers are coalesced as on macOS: each sleep then ends late by an eighth to a
    /// quarter of its length, and by 5 ms at most.
    pub fn set_coalescing(&self, is_coalescing: bool) {
        self.0.borrow_mut().is_coalescing = is_coalescing;
    }

    /// Holds up one wake-up in every so often, as another program does that has the core. `None`
    /// ends that.
    pub fn set_long_wake_ups(&self, hitch: Option<Hitch>) {
        let state = &mut *self.0.borrow_mut();
        state.long_wake_up = hitch.map(|hitch| (hitch, state.now + hitch.every));
    }

    /// The time spent busy-waiting so far.
    pub fn spun(&self) -> Duration {
        self.0.borrow().spun
    }

    pub(super) fn advance_to(&self, at: Timestamp) {
        let mut state = self.0.borrow_mut();
        state.now = state.now.max(at);
    }
}

impl Clock for SimClock {
    fn now(&self) -> Timestamp {
        self.0.borrow().now
    }

    fn sleep(&mut self, span: Duration) {
        let state = &mut *self.0.borrow_mut();
        let mut wake_at = state.now + span;
        if state.is_coalescing {
            wake_at = wake_at + (span / 8 + state.random.up_to(span / 8)).min(LONGEST_LEEWAY);
        }
        if !state.timers.tick.is_zero() {
            let tick = Span::from(state.timers.tick);
            let ticks = (wake_at.minus(Timestamp::ZERO) / tick).ceil();
            wake_at = Timestamp::ZERO.shifted(tick * ticks);
        }
        state.now = wake_at + state.random.up_to(state.timers.jitter);
        if let Some((hitch, due)) = &mut state.long_wake_up
            && *due <= state.now
        {
            *due = state.now + hitch.every;
            state.now = state.now + hitch.length;
        }
    }

    fn spin_until(&mut self, deadline: Timestamp) {
        let state = &mut *self.0.borrow_mut();
        state.spun += deadline.since(state.now);
        state.now = state.now.max(deadline);
    }
}
