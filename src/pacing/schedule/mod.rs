//! The course of one frame. `controls` and `state` hold the rest of [`Schedule`].

mod controls;
mod state;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::animation::AnimationClock;
use super::choice::Strategy;
use super::intervals::Sample;
use super::planner::{Launch, Plan, Planner, Previous, Rules};
use super::supervisor::Supervisor;
use super::timeline::{HISTORY, Release, Submitted};
use super::{FrameRecord, Presentation, Reason, Settings, Status, Throttle, TimingSource};
use super::{from_ns, to_ns};
use crate::time::{Step, Timekeeper};
use crate::{Time, Timestamp};

/// The pacer without the waiting: timestamps go in, deadlines and decisions come out.
///
/// Use it in a loop that does its own waiting. [`Pacer`](crate::Pacer) wraps one for a loop that
/// can block.
///
/// ```
/// use std::time::Duration;
/// use steadyframe::{Mode, Rate, Schedule, Settings, Timestamp};
///
/// let mut schedule = Schedule::new(Settings::new(Mode::Limiter, Rate::from_hz(50.0)?));
/// let mut now = Timestamp::ZERO;
/// for _ in 0..3 {
///     now = schedule.start_deadline().unwrap_or(now); // wait until then, in your own way
///     schedule.begin_frame(now);
///     now = now + Duration::from_millis(3); // update and draw
///     now = schedule.end_work(now).unwrap_or(now); // wait again, if asked to
///     schedule.end_frame(now..now); // when the swap began and returned
/// }
/// assert_eq!(schedule.time().total(), Duration::from_millis(40));
/// # Ok::<(), steadyframe::RateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schedule {
    supervisor: Supervisor,
    planner: Planner,
    rules: Rules,
    animation: AnimationClock,
    keeper: Timekeeper,
    records: VecDeque<FrameRecord>,
    previous: Option<Previous>,
    released_at: Option<Timestamp>,
    open: Option<OpenFrame>,
    gpu_ns: Option<f64>,
    /// Missed refreshes that no record holds yet. It is a fraction where there is no grid.
    missed: f64,
    missed_total: u64,
    resumed: bool,
}

/// The frame between `begin_frame` and `end_frame`.
#[derive(Clone, Debug)]
struct OpenFrame {
    start: Timestamp,
    launch: Launch,
    status: Status,
    /// From the previous swap's return to this frame's start.
    gap: Duration,
    buffer_wait: Range<Timestamp>,
    work_end: Option<Timestamp>,
}

/// A frame that lacks only its start time.
pub(super) struct Prepared {
    previous: Previous,
    step: Step,
}

impl Schedule {
    /// A schedule that has seen no frame yet.
    pub fn new(settings: Settings) -> Self {
        let supervisor = Supervisor::new(settings);
        Self {
            rules: Rules { settings, strategy: supervisor.choice.strategy, forced: false },
            supervisor,
            planner: Planner::new(),
            animation: AnimationClock::default(),
            keeper: Timekeeper::new(),
            records: VecDeque::with_capacity(HISTORY),
            previous: None,
            released_at: None,
            open: None,
            gpu_ns: None,
            missed: 0.0,
            missed_total: 0,
            resumed: false,
        }
    }

    /// When the next frame should begin. `None` means as soon as the platform allows.
    pub fn start_deadline(&self) -> Option<Timestamp> {
        self.plan().start_at
    }

    /// The start deadline, after ending a frame that was never presented.
    pub(super) fn next_start(&mut self, now: Timestamp) -> Option<Timestamp> {
        let unswapped = self.end_work(now);
        self.end_frame(now..now);
        self.start_deadline().max(unswapped)
    }

    /// Begins a frame. A frame that was begun and not ended is taken to end now, without a swap.
    pub fn begin_frame(&mut self, now: Timestamp) -> Time {
        let prepared = self.prepare_frame(now);
        self.start_frame(prepared, now)
    }

    /// The bulk of `begin_frame`, for a frame that will start at about `now`. It runs slowly and
    /// unevenly on the cold caches after a sleep, so a blocking pacer does it before its last spin.
    pub(super) fn prepare_frame(&mut self, now: Timestamp) -> Prepared {
        self.end_frame(now..now);
        if self.previous.take_if(|previous| now < previous.start).is_some() {
            // The clock stepped back, so nothing that was planned by it holds.
            self.break_off();
        }
        let previous = self.previous.unwrap_or(Previous { start: now, end: now });
        let gap = now.since(previous.end);
        let plan = self.plan();
        if self.supervisor.throttle() == Throttle::FrameCallback && plan.start_at.is_none() {
            self.release(Release { at: now, blocked_ns: to_ns(gap), free_at: now });
        }

        let raw_delta = now.since(previous.start);
        if self.previous.is_some() {
            self.planner.usual.add(to_ns(raw_delta));
        }
        let status = self.status();
        let period_ns = status.frame_hz.map_or(0.0, |hz| 1e9 / hz);
        let launch = self.planner.launch(&self.rules, plan, previous, now, period_ns);
        if self.previous.is_none() {
            // The first frame is the origin of the deadlines, not one of them.
            self.planner.restart();
        }
        let usual_ns = if period_ns > 0.0 { period_ns } else { self.planner.usual.mean_ns };
        let step_ns = usual_ns.min(to_ns(raw_delta));
        let delta_ns = self.animation.advance(launch.prediction, step_ns / 8.0).unwrap_or(step_ns);

        let open =
            OpenFrame { start: now, launch, status, gap, buffer_wait: now..now, work_end: None };
        self.open = Some(open);
        Prepared {
            previous,
            step: Step { raw: raw_delta, on_screen: from_ns(delta_ns), period: from_ns(period_ns) },
        }
    }

    /// The rest of `begin_frame`: all that depends on the true start.
    pub(super) fn start_frame(&mut self, prepared: Prepared, now: Timestamp) -> Time {
        if let Some(open) = &mut self.open {
            (open.start, open.gap) = (now, now.since(prepared.previous.end));
        }
        self.keeper.tick(
            Step { raw: now.since(prepared.previous.start), ..prepared.step },
            self.rules.settings.motion,
        )
    }

    /// Tells how long the frame's first draw call took. Some drivers wait for the monitor there
    /// and not in the swap, and that wait is no work.
    pub fn waited_for_buffer(&mut self, wait: Range<Timestamp>) {
        if let Some(open) = &mut self.open {
            open.buffer_wait = wait;
        }
    }

    /// Marks the end of drawing, and returns the time before which the frame should not be swapped.
    pub fn end_work(&mut self, now: Timestamp) -> Option<Timestamp> {
        let open = self.open.as_mut()?;
        open.work_end = Some(now);
        open.launch.plan.swap_at.filter(|&at| at > now)
    }

    /// Ends the frame, given when its swap began and returned.
    pub fn end_frame(&mut self, swap: Range<Timestamp>) {
        let Some(open) = self.open.take() else { return };
        let work_end = open.work_end.unwrap_or(swap.start);
        let for_buffer = open.buffer_wait.end.since(open.buffer_wait.start);
        let in_swap = swap.end.since(swap.start);
        let work = work_end.since(open.start).saturating_sub(for_buffer);
        let work_ns = to_ns(work) + self.gpu_ns.unwrap_or(0.0);
        self.planner.work.add(work_ns, open.status.frame_hz.map_or(f64::MAX, |hz| 1e9 / hz));

        self.submit(&open, swap.start);
        let mut release = Release {
            at: if for_buffer > in_swap { open.buffer_wait.end } else { swap.end },
            blocked_ns: to_ns(for_buffer + in_swap),
            free_at: swap.end,
        };
        match self.supervisor.throttle() {
            Throttle::Swap => self.release(release),
            // The callback that ends this frame's wait is still to come, so the last one stands in.
            Throttle::FrameCallback => {
                release.at = open.start;
                release.blocked_ns = if self.is_swap_paced() { to_ns(open.gap) } else { 0.0 };
            }
        }

        let record = FrameRecord {
            time: self.keeper.time,
            start: open.start,
            work,
            gpu: None,
            wait: open.gap + swap.start.since(work_end),
            swap: for_buffer + in_swap,
            display: self.estimate_display(&open, swap.end),
            display_source: TimingSource::Estimated,
            missed_refreshes: self.count_missed(&open, work_ns),
            settings: self.rules.settings,
            status: open.status,
            after_hidden: std::mem::take(&mut self.resumed),
        };
        if self.records.len() == HISTORY {
            self.records.pop_front();
        }
        self.records.push_back(record);

        self.previous = Some(Previous { start: open.start, end: swap.end });
        if let Some(previous) = self.released_at.replace(release.at) {
            let sample = Sample {
                interval_ns: to_ns(release.at.since(previous)),
                blocked_ns: release.blocked_ns,
                cpu_ns: to_ns(work),
                gpu_ns: self.gpu_ns,
            };
            self.supervisor.observe(sample, self.planner.timeline.exact_hz());
        }
        self.adopt_rules();
    }

    /// Takes the platform's report that a frame was shown. One that makes no sense is dropped.
    pub fn presented(&mut self, presentation: Presentation, now: Timestamp) {
        let (before, seed_ns) = (self.planner.timeline.last(), self.refresh_period_ns());
        if !self.planner.timeline.presented(presentation, now, seed_ns) {
            return;
        }
        self.note_slip(before);
        if let Some(record) = self.record_mut(presentation.frame) {
            record.display = presentation.at;
            record.display_source = presentation.source;
        }
    }

    /// Takes the GPU time of the frame with this [`Time::frame_count`]. It tells a slow GPU from
    /// a slow monitor, and counts as work in [`Latency::Low`](crate::Latency::Low).
    pub fn gpu_finished(&mut self, frame: u64, gpu: Duration) {
        self.gpu_ns = Some(to_ns(gpu));
        if let Some(record) = self.record_mut(frame) {
            record.gpu = Some(gpu);
        }
    }

    fn plan(&self) -> Plan {
        let Some(previous) = self.previous else { return Plan::default() };
        match self.supervisor.nudge_ns() {
            Some(ns) => Plan { start_at: Some(previous.end.shifted_ns(ns)), ..Plan::default() },
            None if self.supervisor.choice.reason == Reason::Probing => Plan::default(),
            None => self.planner.plan(&self.rules, previous),
        }
    }

    fn break_off(&mut self) {
        self.released_at = None;
        self.animation.skip();
        self.planner.restart();
        self.planner.timeline.break_off();
    }

    fn adopt_rules(&mut self) {
        let Supervisor { settings, choice, forced, .. } = self.supervisor;
        let rules = Rules { settings, strategy: choice.strategy, forced };
        if rules != self.rules {
            self.rules = rules;
            self.planner.restart();
        }
    }

    fn refresh_period_ns(&self) -> Option<f64> {
        self.supervisor.refresh.best_hz().map(|hz| 1e9 / hz)
    }

    fn submit(&mut self, open: &OpenFrame, swap_start: Timestamp) {
        let frame = Submitted {
            frame: self.keeper.time.frame_count(),
            start: open.start,
            swap_start,
            held_for: open.launch.plan.held_for,
            spacing: self.rules.swap_paced().unwrap_or(1.0),
        };
        self.planner.timeline.submit(frame, open.launch.refresh);
        if let Some(grid) = self.planner.timeline.grid() {
            let landed = self.planner.timeline.last().zip(open.launch.intended);
            self.missed += landed.map_or(0.0, |(last, due)| grid.refreshes_between(due, last));
            if frame.held_for.is_some() {
                self.planner.margin.close_in(grid.period_ns);
            }
        }
    }

    fn release(&mut self, release: Release) {
        if let (true, Some(seed_ns)) = (self.is_synced(), self.refresh_period_ns()) {
            let before = self.planner.timeline.last();
            let held = matches!(self.rules.strategy, Strategy::Held { .. });
            self.planner.timeline.release(release, seed_ns, held);
            self.note_slip(before);
        }
    }

    /// Counts the refreshes by which the latest frame has turned out later than `expected`.
    fn note_slip(&mut self, expected: Option<Timestamp>) {
        let Planner { timeline, margin, .. } = &mut self.planner;
        let Some(grid) = timeline.grid() else { return };
        if let (Some(expected), Some(last)) = (expected, timeline.last()) {
            self.missed += grid.refreshes_between(expected, last);
        }
        if let Some(lead_ns) = timeline.take_missed_lead_ns() {
            margin.back_off(lead_ns - self.gpu_ns.unwrap_or(0.0), grid.period_ns);
        }
    }

    fn count_missed(&mut self, open: &OpenFrame, work_ns: f64) -> u32 {
        // With no grid, only work that cannot have fitted is known to have missed.
        let overrun = match (open.launch.refresh, self.rules.swap_paced(), self.refresh_period_ns())
        {
            (None, Some(spacing), Some(period_ns)) if self.previous.is_some() => {
                (work_ns / period_ns - spacing).max(0.0)
            }
            _ => 0.0,
        };
        let whole = (self.missed + overrun).ceil().max(0.0);
        // A refresh that was counted for one slow frame also covers part of the next.
        self.missed = if overrun > 0.0 { self.missed + overrun - whole } else { 0.0 };
        self.missed_total += whole as u64;
        whole as u32
    }

    fn estimate_display(&self, open: &OpenFrame, swap_end: Timestamp) -> Timestamp {
        let timeline = &self.planner.timeline;
        match (timeline.grid().zip(timeline.last()), timeline.latency_ns()) {
            (Some((grid, last)), _) => grid.step(last, timeline.pipeline()),
            (None, Some(latency_ns)) => open.start.shifted_ns(latency_ns).max(swap_end),
            (None, None) => swap_end,
        }
    }

    fn record_mut(&mut self, frame: u64) -> Option<&mut FrameRecord> {
        self.records.iter_mut().rev().find(|record| record.time.frame_count() == frame)
    }
}
