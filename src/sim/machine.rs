use std::collections::VecDeque;
use std::time::Duration;

use super::monitor::{Flip, Monitor};
use super::random::Random;
use super::{Blocking, Driver, Feedback, Load, Model, Shown, SimClock, Spikes, Workload};
use crate::{
    Capabilities, Clock, Presentation, Scanout, Schedule, Throttle, Timestamp, TimingSource,
};

#[derive(Clone, Copy, Debug)]
struct InFlight {
    frame: u64,
    gpu: Duration,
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
    swap_cost: Workload,
    gpu_spread: Duration,
    spikes: Option<Spikes>,
    /// For those two, so that they leave the rest of a seed's run as it is.
    load_random: Random,
    monitor: Monitor,
    lapse_until: Timestamp,
    has_gpu_timer: bool,
    has_refresh_ticks: bool,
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
            monitor: Monitor::new(&model, Timestamp::ZERO - random.up_to(model.refresh.period())),
            swap_cost: Workload::new(Load::default(), !model.seed),
            gpu_spread: Duration::ZERO,
            spikes: None,
            load_random: Random(!model.seed).fork(),
            lapse_until: Timestamp::ZERO,
            has_gpu_timer: true,
            has_refresh_ticks: false,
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
        self.monitor.set_mode(&model, self.clock.now());
        self.clock.set_timers(model.timers);
        self.workload.load = model.load;
        if model.feedback == Feedback::Absent {
            self.unreported.clear();
        }
        self.model = model;
    }

    /// Moves the window to another monitor of the same model, whose refreshes have another phase.
    pub fn move_to_another_monitor(&mut self) {
        self.monitor.shift_phase(self.random.up_to(self.model.refresh.period()));
    }

    /// Switches the screen off for `span`. As on X11, no event tells of it, and a swap that waits
    /// for the monitor is let go once a second.
    pub fn blank_for(&mut self, span: Duration) {
        self.monitor.blank_until(self.clock.now() + span);
    }

    /// Makes the driver ignore vsync for `span`.
    pub fn lapse_for(&mut self, span: Duration) {
        self.lapse_until = self.clock.now() + span;
    }

    /// Makes each swap take this long before it hands its frame over, as a software renderer's
    /// does.
    pub fn set_swap_cost(&mut self, cost: Load) {
        self.swap_cost.load = cost;
    }

    /// Makes each frame take up to this much longer on the GPU than [`Model::gpu`], at random.
    pub fn set_gpu_spread(&mut self, spread: Duration) {
        self.gpu_spread = spread;
    }

    /// Makes the CPU work of a few frames take longer. `None` ends that.
    pub fn set_spikes(&mut self, spikes: Option<Spikes>) {
        self.spikes = spikes;
    }

    /// Sets whether [`inform`](Self::inform) tells GPU times. At first it does.
    pub fn set_gpu_timer(&mut self, present: bool) {
        self.has_gpu_timer = present;
    }

    /// Sets whether [`inform`](Self::inform) tells the time of the latest refresh. At first it does
    /// not.
    pub fn set_refresh_ticks(&mut self, present: bool) {
        self.has_refresh_ticks = present;
    }

    /// The start of the refresh that a fixed-rate monitor is scanning at `at`.
    pub fn refresh_at_or_before(&self, at: Timestamp) -> Timestamp {
        self.monitor.refresh_at_or_before(at)
    }

    /// Tells `schedule` what a real platform would have by now: the reported rate, a refused swap
    /// interval, GPU times and feedback. Call it before each frame.
    pub fn inform(&mut self, schedule: &mut Schedule) {
        let calls_back = self.model.blocking == Blocking::Callback;
        schedule.set_throttle(if calls_back { Throttle::FrameCallback } else { Throttle::Swap });
        if schedule.is_swap_paced() {
            self.await_callback();
        }
        schedule.set_reported_refresh(self.model.reported);
        if self.model.driver == Driver::Doubles {
            let mac = Capabilities::default().with_longest_swap_interval(1).with_display_link();
            schedule.set_capabilities(mac);
        }
        if self.model.driver == Driver::Refuses && schedule.swap_interval() > 0 {
            schedule.swap_interval_failed();
        }
        let now = self.clock.now();
        while let Some(done) = self.untimed.pop_front_if(|frame| frame.rendered_at <= now) {
            if self.has_gpu_timer {
                schedule.gpu_finished(done.frame, done.gpu);
            }
        }
        if let Some(at) = self.monitor.tick(now).filter(|_| self.has_refresh_ticks) {
            schedule.refreshed(at, now);
        }
        let Feedback::After(delay) = self.model.feedback else { return };
        while let Some(done) = self.unreported.pop_front_if(|frame| frame.shown_at + delay <= now) {
            let InFlight { frame, shown_at: at, scanout, .. } = done;
            let source = TimingSource::PresentationTime;
            match self.unreported.front() {
                Some(next) if next.shown_at == at => schedule.discarded(frame),
                _ => schedule.presented(Presentation { frame, at, scanout, source }, now),
            }
        }
    }

    /// Waits for the frame callback, on a machine that has one. [`inform`](Self::inform) does this
    /// when the pacer asks for it.
    pub fn await_callback(&mut self) {
        if self.model.blocking == Blocking::Callback {
            self.await_buffer();
        }
    }

    /// Spends one frame's CPU work.
    pub fn work(&mut self) {
        self.clock.advance(self.workload.next_frame(self.clock.now().since(Timestamp::ZERO)));
        if let Some(spikes) = self.spikes.filter(|it| self.load_random.chance(it.share)) {
            self.clock.advance(spikes.length);
        }
    }

    /// The frame's first draw call.
    pub fn acquire(&mut self) {
        if self.model.blocking == Blocking::Draw {
            self.await_buffer();
        }
    }

    /// Swaps the frame with this [`Time::frame_count`](crate::Time::frame_count).
    pub fn swap(&mut self, frame: u64, swap_interval: u32) -> Shown {
        self.clock.advance(self.swap_cost.next_frame(self.clock.now().since(Timestamp::ZERO)));
        let now = self.clock.now();
        let gpu = self.model.gpu + self.load_random.up_to(self.gpu_spread);
        let interval = self.interval_in_effect(swap_interval);
        let flip = match (interval, self.model.compositor, self.model.blocking) {
            (0, None, _) => Flip::Immediate,
            // On Wayland a newer frame replaces a waiting one, whatever the interval.
            (.., Blocking::Callback) => Flip::Whole { spacing: 0 },
            _ if self.model.driver == Driver::Doubles => Flip::Whole { spacing: 0 },
            _ => Flip::Whole { spacing: interval },
        };
        let rendered_at = self.queue.back().map_or(now, |last| last.rendered_at.max(now)) + gpu;
        let shown =
            self.monitor.show(rendered_at + self.model.compositor.unwrap_or_default(), flip);

        let scanout = if flip == Flip::Immediate { Scanout::Unsynced } else { Scanout::OnRefresh };
        self.enqueue(InFlight { frame, gpu, rendered_at, shown_at: shown.at, scanout }, interval);
        if self.model.blocking == Blocking::Swap {
            self.await_buffer();
        }
        shown
    }

    /// What the driver makes of a swap interval just now.
    pub(super) fn interval_in_effect(&self, asked: u32) -> u32 {
        match self.model.driver {
            _ if self.clock.now() < self.lapse_until => 0,
            Driver::Honours => asked,
            Driver::Ignores | Driver::Refuses => 0,
            Driver::Forces => 1,
            Driver::Caps | Driver::Doubles => asked.min(1),
        }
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
            _ if self.model.driver == Driver::Doubles => Some(self.next_of_two_releases()),
            _ => back(depth).map(|frame| frame.shown_at),
        };
        self.buffer_free_at = free_at.unwrap_or_default();
        // With or without vsync, the loop cannot run away from the GPU.
        self.clock.advance_to(back(depth + 1).map(|frame| frame.rendered_at).unwrap_or_default());

        self.untimed.push_back(frame);
        if self.model.feedback != Feedback::Absent {
            self.unreported.push_back(frame);
        }
    }

    /// At 60 Hz they come about 3 and 13 ms apart in turn.
    fn next_of_two_releases(&self) -> Timestamp {
        let (now, period) = (self.clock.now(), self.model.refresh.period());
        let refresh = self.refresh_at_or_before(now);
        let (second, next) =
            (refresh + period.mul_f64(0.18), self.refresh_at_or_before(refresh + period * 3 / 2));
        if now < second { second } else { next }
    }

    fn await_buffer(&mut self) {
        if self.buffer_free_at > self.clock.now() {
            self.clock.advance_to(self.buffer_free_at + self.random.up_to(self.model.swap_jitter));
        }
    }

    pub(super) fn overhead(&self) {
        // No loop is free, and a frame of no length would never let time pass.
        self.clock.advance(Duration::from_micros(10));
    }
}
