use std::time::Duration;

use super::{Limiter, Mode, Schedule, Settings};
use crate::clock::leeway;
use crate::{Clock, PreciseWait, Rate, SystemClock, Time, Timestamp};

/// How late an event loop's own timer may fire, if it is not coalesced.
const EVENT_LOOP_SLACK: Duration = Duration::from_millis(1);
/// Even the busy-waiting limiter lets events be handled this often.
const LONGEST_SPIN: Duration = Duration::from_millis(50);

/// Paces a loop that can block: a [`Schedule`] and a [`Clock`] to wait on.
///
/// Call [`begin_frame`](Self::begin_frame), update and draw, then [`present`](Self::present).
/// It works with any graphics API, or none.
#[derive(Clone, Debug)]
pub struct Pacer<C = SystemClock> {
    schedule: Schedule,
    clock: C,
    wait: PreciseWait,
}

impl Pacer {
    /// A software limiter at `rate`. It needs to be told nothing about the monitor.
    pub fn limited(rate: Rate) -> Self {
        Self::new(Settings::new(Mode::Limiter, rate))
    }

    /// A pacer on the system clock.
    ///
    /// For the modes that use vsync, give it the monitor's rate with
    /// [`Schedule::set_reported_refresh`], and present with [`Schedule::swap_interval`].
    pub fn new(settings: Settings) -> Self {
        Self::with_clock(settings, SystemClock)
    }
}

impl<C: Clock> Pacer<C> {
    /// A pacer on another clock, such as a simulated one.
    pub fn with_clock(settings: Settings, clock: C) -> Self {
        Self { schedule: Schedule::new(settings), clock, wait: PreciseWait::default() }
    }

    /// Waits until the frame is due and begins it. Read input after this.
    ///
    /// A browser cannot wait, so there only [`try_begin_frame`](Self::try_begin_frame) keeps the target.
    pub fn begin_frame(&mut self) -> Time {
        if let Some(at) = self.clock.animation_frame() {
            self.schedule.animation_frame(at);
            return self.begin_animation_frame(at);
        }
        let deadline = self.schedule.next_start(self.clock.now()).unwrap_or(self.clock.now());
        let prepared =
            self.wait_until(deadline, |schedule, now| schedule.prepare_frame(deadline.max(now)));
        self.schedule.start_frame(prepared, self.clock.now())
    }

    /// Begins a frame if one is due or nearly so, for a loop that has events to handle.
    ///
    /// After `None`, wait for events until [`idle_until`](Self::idle_until). In a browser, wait for the
    /// next animation frame, and call this in each.
    pub fn try_begin_frame(&mut self) -> Option<Time> {
        match self.clock.animation_frame() {
            Some(at) => self.schedule.animation_frame(at).then(|| self.begin_animation_frame(at)),
            None => self.idle_until().is_none().then(|| self.begin_frame()),
        }
    }

    /// Runs the frame's first draw call, or whatever else gets the buffer to draw into. Drivers
    /// may wait for the monitor there, and that wait is then not taken for work.
    ///
    /// Wrap any other call that may block in the same way, such as reading a query or a fence. The
    /// waits of a frame add up.
    pub fn acquire<T>(&mut self, first_draw_call: impl FnOnce() -> T) -> T {
        let start = self.clock.now();
        let result = first_draw_call();
        self.schedule.waited_for_buffer(start..self.clock.now());
        result
    }

    /// Waits until the frame may be shown, runs `swap` and ends the frame.
    pub fn present<T>(&mut self, swap: impl FnOnce() -> T) -> T {
        let start = self.hold();
        let result = swap();
        self.schedule.end_frame(start..self.clock.now());
        result
    }

    /// The first half of [`present`](Self::present), for a swap that cannot be wrapped. It waits
    /// until the frame may be shown and returns the time. Swap, and then give
    /// [`Schedule::end_frame`] the span from that time.
    pub fn hold(&mut self) -> Timestamp {
        if let Some(deadline) = self.schedule.end_work(self.clock.now()) {
            self.wait_until(deadline, |_, _| ());
        }
        self.clock.now()
    }

    /// Until when an event loop can wait for events and still call
    /// [`begin_frame`](Self::begin_frame) in time. `None` means not at all.
    ///
    /// It leaves room for a coalesced timer, so on waking there may be time to wait again.
    pub fn idle_until(&self) -> Option<Timestamp> {
        let (deadline, now) = (self.schedule.start_deadline()?, self.clock.now());
        let lead = match self.schedule.settings().limiter {
            Limiter::Spin => LONGEST_SPIN,
            _ => self.wait.margin() + leeway(deadline.since(now)).max(EVENT_LOOP_SLACK),
        };
        Some(deadline - lead).filter(|&until| until > now)
    }

    /// The status, the notices and the recent frames.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Settings, pause, time scale, and what the platform reports.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.schedule
    }

    /// A slow frame ends after the next animation frame's time.
    fn begin_animation_frame(&mut self, at: Timestamp) -> Time {
        let free_at = self.schedule.previous_end();
        self.schedule.begin_frame(free_at.map_or(at, |free_at| at.max(free_at)))
    }

    /// Waits for `deadline`, and runs `prepare` once any sleep is over.
    fn wait_until<T>(
        &mut self,
        deadline: Timestamp,
        prepare: impl FnOnce(&mut Schedule, Timestamp) -> T,
    ) -> T {
        let Self { schedule, clock, wait } = self;
        match schedule.settings().limiter {
            Limiter::Precise => {
                return wait.until_after(clock, deadline, |now| prepare(schedule, now));
            }
            Limiter::SleepMs if deadline > clock.now() => clock.sleep(deadline.since(clock.now())),
            Limiter::SleepMs | Limiter::Spin => clock.spin_until(deadline),
        }
        prepare(schedule, clock.now())
    }
}
