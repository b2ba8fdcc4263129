use std::collections::VecDeque;
use std::time::Duration;

use super::random::Random;
use super::{Blocking, Driver, Feedback, Model, SimClock, Workload};
use crate::span::Span;
use crate::{Clock, Presentation, Scanout, Schedule, Throttle, Timestamp, TimingSource};

/// The share of a refresh that scans visible rows: 1080 of 1125 in the usual timing.
const ACTIVE_SHARE: f64 = 0.96;

/// How a frame reached the simulated screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    /// When scan-out switched to it. If the next frame has the same time, this one was never seen.
    pub at: Timestamp,
    /// How far down the screen that was, from 0 to 1. `None` for a whole frame.
    pub tear: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
struct InFlight {
    frame: u64,
    rendered_at: Timestamp,
    shown_at: Timestamp,
    scanout: Scanout,
}

/// A simulated clock, driver and monitor, for a loop of your own to run on.
///
/// ```
/// use steadyframe::sim::{Machine, Model};
/// use steadyframe::{Pacer, Rate, Settings};
///
/// let mut machine = Machine::new(Model::new(Rate::HZ_60));
/// let mut pacer = Pacer::with_clock(Settings::default(), machine.clock());
/// for _ in 0..100 {
///     machine.inform(pacer.schedule_mut());
///     let time = pacer.begin_frame();
///     machine.work(); // or advance the clock by what your own update costs
///     pacer.acquire(|| machine.acquire());
///     let interval = pacer.schedule().swap_interval();
///     let shown = pacer.present(|| machine.swap(time.frame_count(), interval));
///     assert_eq!(shown.tear, None);
/// }
/// ```
#[derive(Debug)]
pub struct Machine {
    model: Model,
    clock: SimClock,
    random: Random,
    workload: Workload,
    /// The start of some refresh; with variable refresh, of the latest.
    refresh_origin: Timestamp,
    queue: VecDeque<InFlight>,
    untimed: VecDeque<InFlight>,
    unreported: VecDeque<InFlight>,
    buffer_free_at: Timestamp,
}

impl Machine {
    /// A machine at [`Timestamp::ZERO`], some way into a refresh.
    pub fn new(model: Model) -> Self {
        let mut random = Random(model.seed);
        Self {
            model,
            clock: SimClock::new(model.timers, random.fork().0),
            workload: Workload::new(model.load, random.fork().0),
            refresh_origin: Timestamp::ZERO - random.up_to(model.refresh.period()),
            random,
            queue: VecDeque::new(),
            untimed: VecDeque::new(),
            unreported: VecDeque::new(),
            buffer_free_at: Timestamp::ZERO,
        }
    }

    /// The machine's clock.
    pub fn clock(&self) -> SimClock {
        self.clock.clone()
    }

    /// The machine as it is now.
    pub fn model(&self) -> Model {
        self.model
    }

    /// Changes the machine in mid-run: another monitor, driver or load.
    pub fn set_model(&mut self, model: Model) {
        self.refresh_origin = self.refresh_at_or_before(self.clock.now());
        self.clock.set_timers(model.timers);
        self.workload.load = model.load;
        self.model = model;
    }

    /// The start of the refresh that a fixed-rate monitor is scanning at `at`.
    pub fn refresh_at_or_before(&self, at: Timestamp) -> Timestamp {
        self.refresh(self.position(at).floor())
    }

    /// Tells `schedule` what a real platform would have by now: the reported rate, a refused swap
    /// interval, GPU times and feedback. Call it before each frame.
    pub fn inform(&mut self, schedule: &mut Schedule) {
        if self.model.blocking == Blocking::Callback {
            schedule.set_throttle(Throttle::FrameCallback);
            if schedule.is_swap_paced() {
                self.await_buffer();
            }
        }
        schedule.set_reported_refresh(self.model.reported);
        if self.model.driver == Driver::Refuses && schedule.swap_interval() > 0 {
            schedule.swap_interval_failed();
        }
        let now = self.clock.now();
        while let Some(done) = self.untimed.pop_front_if(|frame| frame.rendered_at <= now) {
            schedule.gpu_finished(done.frame, self.model.gpu);
        }
        let Feedback::After(delay) = self.model.feedback else { return };
        while let Some(done) = self.unreported.pop_front_if(|frame| frame.shown_at + delay <= now) {
            let InFlight { frame, shown_at: at, scanout, .. } = done;
            let source = TimingSource::PresentationTime;
            schedule.presented(Presentation { frame, at, scanout, source }, now);
        }
    }

    /// Spends one frame's CPU work.
    pub fn work(&mut self) {
        self.clock.advance(self.workload.next_frame(self.clock.now().since(Timestamp::ZERO)));
    }

    /// The frame's first draw call.
    pub fn acquire(&mut self) {
        if self.model.blocking == Blocking::Draw {
            self.await_buffer();
        }
    }

    /// Swaps the frame with this [`Time::frame_count`](crate::Time::frame_count).
    pub fn swap(&mut self, frame: u64, swap_interval: u32) -> Shown {
        let interval = match self.model.driver {
            Driver::Honours => swap_interval,
            Driver::Ignores | Driver::Refuses => 0,
            Driver::Forces => 1,
            Driver::Caps => swap_interval.min(1),
        };
        let now = self.clock.now();
        let previous = self.queue.back().copied();
        let rendered_at = previous.map_or(now, |p| p.rendered_at.max(now)) + self.model.gpu;
        // On Wayland a newer frame replaces a waiting one, whatever the interval.
        let spacing = if self.model.blocking == Blocking::Callback { 0 } else { interval };
        let whole = interval > 0 || self.model.compositor.is_some();
        let shown = self.scan_out(rendered_at, previous.map(|p| p.shown_at), whole, spacing);

        let scanout = if whole { Scanout::OnRefresh } else { Scanout::Unsynced };
        self.enqueue(InFlight { frame, rendered_at, shown_at: shown.at, scanout }, interval);
        if self.model.blocking == Blocking::Swap {
            self.await_buffer();
        }
        shown
    }

    fn enqueue(&mut self, frame: InFlight, interval: u32) {
        let depth = usize::from(self.model.queue.get());
        self.queue.push_back(frame);
        while self.queue.len() > depth + 1 {
            self.queue.pop_front();
        }
        let back = |count: usize| self.queue.len().checked_sub(count).map(|at| self.queue[at]);
        let free_at = match (interval, self.model.blocking) {
            (0, _) => None,
            (_, Blocking::Callback) => Some(frame.shown_at),
            _ => back(depth).map(|frame| frame.shown_at),
        };
        self.buffer_free_at = free_at.unwrap_or_default();
        // With or without vsync, the loop cannot run away from the GPU.
        self.clock.advance_to(back(depth + 1).map(|frame| frame.rendered_at).unwrap_or_default());

        self.untimed.push_back(frame);
        if self.model.feedback != Feedback::Absent {
            self.unreported.pop_back_if(|replaced| replaced.shown_at == frame.shown_at);
            self.unreported.push_back(frame);
        }
    }

    fn await_buffer(&mut self) {
        if self.buffer_free_at > self.clock.now() {
            self.clock.advance_to(self.buffer_free_at + self.random.up_to(self.model.swap_jitter));
        }
    }

    fn scan_out(
        &mut self,
        rendered_at: Timestamp,
        previous: Option<Timestamp>,
        whole: bool,
        spacing: u32,
    ) -> Shown {
        let ready_at = rendered_at + self.model.compositor.unwrap_or_default();
        let period = self.model.refresh.span();
        let torn = |share: f64| Shown {
            at: ready_at,
            tear: Some(share / ACTIVE_SHARE).filter(|&down| 0.0 < down && down < 1.0),
        };

        let Some(slowest) = self.model.variable_down_to else {
            if !whole {
                return torn(self.position(ready_at).fract());
            }
            let after_previous = previous.map_or(f64::MIN, |at| self.position(at).round());
            let next = self.position(ready_at).floor() + 1.0;
            let at = self.refresh(next.max(after_previous + f64::from(spacing)));
            return Shown { at, tear: None };
        };

        // A variable-refresh monitor that is left waiting too long scans the old frame again.
        let repeats = (ready_at.minus(self.refresh_origin) / slowest.span()).floor();
        let scanning = self.refresh_origin.shifted(slowest.span() * repeats.max(0.0));
        let scanned = ready_at.minus(scanning) / period;
        if !whole && scanned < 1.0 {
            self.refresh_origin = scanning;
            return torn(scanned);
        }
        let spaced = self.refresh_origin.shifted(period * f64::from(spacing));
        let scan_ends = if scanned < 0.0 { scanning } else { scanning.shifted(period) };
        self.refresh_origin = ready_at.max(spaced).max(scan_ends);
        Shown { at: self.refresh_origin, tear: None }
    }

    fn position(&self, at: Timestamp) -> f64 {
        // Half a nanosecond keeps a refresh's own rounded time from falling just before it.
        (at.minus(self.refresh_origin) + Span::from_nanos(0.5)) / self.model.refresh.span()
    }

    fn refresh(&self, index: f64) -> Timestamp {
        self.refresh_origin.shifted(self.model.refresh.span() * index)
    }

    pub(super) fn overhead(&self) {
        // No loop is free, and a frame of no length would never let time pass.
        self.clock.advance(Duration::from_micros(10));
    }
}
