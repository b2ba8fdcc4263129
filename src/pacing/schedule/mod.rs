//! The course of one frame. `controls`, `reports` and `state` hold the rest of [`Schedule`]'s
//! interface, and `decide` what it asks of its parts.

mod controls;
mod decide;
mod reports;
mod state;

use std::ops::Range;
use std::time::Duration;

use super::animation::Animation;
use super::beat::Beat;
use super::caution::Caution;
use super::choice::{Choice, Strategy, choose};
use super::deadlines::Deadlines;
use super::display::Display;
use super::frame::Frame;
use super::history::History;
use super::lockstep::Lockstep;
use super::notice::Notices;
use super::plan::Plan;
use super::steady::{Steady, TOO_MANY};
use super::work::Work;
use super::{Capabilities, FrameRecord, Reason, Settings, Throttle, TimingSource};
use crate::span::Span;
use crate::time::{Step, Timekeeper};
use crate::{Time, Timestamp};

/// No frame is held for longer than this many of its steps, whatever we are told.
const LONGEST_WAIT: f64 = 2.0;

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
    settings: Settings,
    capabilities: Capabilities,
    throttle: Throttle,
    is_composited: bool,
    /// The longest swap interval that can be set, once one could not.
    longest_accepted: Option<u32>,
    display: Display,
    /// Only under `Throttle::AnimationFrame`.
    beat: Beat,
    work: Work,
    steady: Steady,
    caution: Caution,
    /// It changes only between frames.
    choice: Choice,
    deadlines: Deadlines,
    animation: Animation,
    keeper: Timekeeper,
    history: History,
    lockstep: Lockstep,
    notices: Notices,
    /// The frame between `begin_frame` and `end_frame`.
    open: Option<Frame>,
    /// The user has been holding the window since the previous frame.
    is_excused: bool,
}

impl Schedule {
    /// A schedule that has seen no frame yet.
    pub fn new(settings: Settings) -> Self {
        let display = Display::new();
        Self {
            settings,
            capabilities: Capabilities::default(),
            throttle: Throttle::default(),
            is_composited: false,
            longest_accepted: None,
            choice: choose(&settings, &display, u32::MAX, None),
            display,
            beat: Beat::new(),
            work: Work::default(),
            steady: Steady::default(),
            caution: Caution::default(),
            deadlines: Deadlines::default(),
            animation: Animation::default(),
            keeper: Timekeeper::new(),
            history: History::new(),
            lockstep: Lockstep::default(),
            notices: Notices::new(),
            open: None,
            is_excused: false,
        }
    }

    /// When the next frame should begin. `None` means as soon as the platform allows.
    pub fn start_deadline(&self) -> Option<Timestamp> {
        let planner = self.planner()?;
        let is_too_fast = self.choice.swap_interval > 0 && self.display.is_allowance_spent();
        let full_time = is_too_fast.then(|| planner.last.record.start.shifted(self.asked_step()));
        let latest = planner.last.swap.end.shifted(self.longest_wait());
        planner.start_deadline().max(full_time).map(|at| at.min(latest))
    }

    /// The start deadline, after ending a frame that was never presented.
    pub(super) fn next_start(&mut self, now: Timestamp) -> Option<Timestamp> {
        let unswapped = self.end_work(now);
        self.end_frame(now..now);
        self.forget_another_clock(now);
        self.start_deadline().max(unswapped)
    }

    /// Begins a frame. A frame that was begun and not ended is taken to end now, without a swap.
    pub fn begin_frame(&mut self, now: Timestamp) -> Time {
        let step = self.prepare_frame(now);
        self.start_frame(step, now)
    }

    /// The bulk of `begin_frame`, for a frame that will start at about `now`. It runs slowly and
    /// unevenly on the cold caches after a sleep, so a blocking pacer does it before its last spin.
    pub(super) fn prepare_frame(&mut self, now: Timestamp) -> Step {
        self.end_frame(now..now);
        self.forget_another_clock(now);
        let previous_end = self.previous_end().unwrap_or(now);
        let deadline = self.start_deadline().filter(|&at| at > previous_end);
        if let Some(deadline) = deadline {
            self.deadlines.woke(now.minus(deadline));
        }
        let longest_hold =
            self.longest_wait() - deadline.unwrap_or(previous_end).minus(previous_end);
        let plan = match self.planner() {
            Some(planner) => planner.plan(now, longest_hold),
            None if self.throttle == Throttle::AnimationFrame => {
                let planned_step = self.beat.grid.map(|it| self.step_by_skipping().max(it.period));
                Plan { aim: self.beat.aim, planned_step, ..Plan::at_once(now) }
            }
            None => Plan::at_once(now),
        };
        self.deadlines = plan.deadlines;

        let (raw, status, step) = (self.since_previous_start(now), self.status(), self.choice.step);
        let was_hidden = self.history.last().is_some() && !self.animation.has_begun();
        let after_hidden = std::mem::take(&mut self.is_excused) || was_hidden;
        // A browser's frames are the real time, however late the loop gets to them.
        let real = match self.history.last().filter(|_| self.throttle == Throttle::AnimationFrame) {
            Some(last) => plan.aim.moment().minus(last.aim.moment()).max(Span::ZERO),
            None => raw.into(),
        };
        let on_screen =
            self.animation.delta(plan.aim, &self.work, real, step.unwrap_or(self.asked_step()));
        self.lockstep.follow(&self.settings, &status, raw.into());

        let is_planned =
            !after_hidden && !self.display.is_variable && status.reason != Reason::Probing;
        let record = FrameRecord {
            wait: now.since(previous_end),
            // What is drawn in one animation frame is shown in the next.
            display: plan.aim.display(&self.work).shifted(self.beat.period()),
            planned_step: plan.planned_step.filter(|_| is_planned).map(Span::duration),
            after_hidden,
            ..FrameRecord::begun(now, self.settings, status)
        };
        // A loop that waits for a frame callback does so between frames.
        let was_called_back = self.throttle == Throttle::FrameCallback
            && deadline.is_none()
            && self.history.last().is_some_and(|last| last.strategy == Strategy::Vsync);
        self.open = Some(Frame {
            record,
            strategy: self.choice.strategy,
            spacing: self.spacing(),
            aim: plan.aim,
            swap_deadline: plan.swap_deadline,
            longest_hold,
            work_end: None,
            swap: now..now,
            blocked: if was_called_back { previous_end..now } else { now..now },
            was_called_back,
            gpu_free: now,
            ready: now,
            queued_behind: None,
        });
        Step { raw, on_screen: on_screen.duration(), period: step.unwrap_or_default().duration() }
    }

    /// The rest of `begin_frame`: all that depends on the true start.
    pub(super) fn start_frame(&mut self, step: Step, now: Timestamp) -> Time {
        let time = self
            .keeper
            .tick(Step { raw: self.since_previous_start(now), ..step }, self.settings.motion);
        if let Some(Frame { record, .. }) = &mut self.open {
            record.wait += now.since(record.start);
            (record.time, record.start) = (time, now);
        }
        time
    }

    /// Tells of a call in the frame that may have waited for the monitor, such as its first draw
    /// call. Some drivers wait there and not in the swap, and that wait is no work. Several add up.
    /// One that does not lie within the frame is left out.
    pub fn waited_for_buffer(&mut self, wait: Range<Timestamp>) {
        if let Some(open) = self.open.as_mut().filter(|open| open.record.start <= wait.start) {
            open.record.buffer_wait =
                open.record.buffer_wait.saturating_add(wait.end.since(wait.start));
            if self.throttle == Throttle::Swap {
                open.may_have_waited(wait);
            }
        }
    }

    /// Marks the end of drawing, and returns the time before which the frame should not be swapped.
    pub fn end_work(&mut self, now: Timestamp) -> Option<Timestamp> {
        let open = self.open.as_mut()?;
        open.work_end = Some(now);
        Some(open.swap_deadline?.min(now.shifted(open.longest_hold))).filter(|&at| at > now)
    }

    /// Ends the frame, given when its swap began and returned.
    pub fn end_frame(&mut self, swap: Range<Timestamp>) {
        let Some(mut frame) = self.open.take() else { return };
        frame.end(swap, self.throttle);
        if let Some(deadline) = frame.swap_deadline.filter(|&at| Some(at) > frame.work_end) {
            self.deadlines.woke(frame.swap.start.minus(deadline));
        }
        let now = frame.swap.end;
        self.history.push(frame);
        if self.throttle != Throttle::AnimationFrame {
            self.display.frame_ended(&self.history, &self.work, self.asked_step());
        }
        if self.throttle == Throttle::FrameCallback {
            self.display.retry_callbacks();
        }
        let caution = if self.is_steady() { 1.0 } else { self.caution.quantile() };
        self.work = Work::of(self.history.newest_first(), &self.display.screen(), caution, now);
        self.follow_frames(now);
        self.follow_load(now);
        self.choose();
        self.give_notices();
    }

    /// Works out where the latest frames land by what is now known, and learns from those that have.
    fn follow_frames(&mut self, now: Timestamp) {
        let screen = self.display.screen();
        let has_feedback = self.display.timing_source() != TimingSource::Estimated;
        self.history.place(&screen, &self.work, has_feedback, now);
        while let Some(landed) = self.history.count_next(&screen, has_feedback) {
            self.display.landed(landed);
        }
        if let Some(last) =
            self.history.last().filter(|it| self.open.is_none() && it.strategy == Strategy::Vsync)
        {
            self.animation.shown(last.record.display, &self.work);
        }
    }

    /// Works out what can be done about frames that do not fit.
    fn follow_load(&mut self, now: Timestamp) {
        let mut steady = if self.is_steady() { self.steady } else { Steady::default() };
        let mut frames = self.history.newest_first();
        if self.is_steady() {
            // Under plain vsync, a queue can make up for slow frames. Frame callbacks allow none.
            let late = frames.filter(|it| it.record.missed_refreshes > 0).count() as f64;
            if self.choice.strategy != Strategy::Vsync
                || self.throttle == Throttle::FrameCallback
                || late > self.history.frames.len() as f64 * TOO_MANY
            {
                steady.follow(self.needs(), self.target_step(), &self.steady_screen(), now);
            }
        } else if let (Some(frame), Some(before), Some(step)) =
            (frames.next(), frames.next(), self.choice.step)
        {
            self.caution.follow(frame, before, &self.display.screen(), step);
        }
        self.steady = steady;
    }

    /// The longest that a frame may wait for its start and its swap together.
    fn longest_wait(&self) -> Span {
        self.choice.step.unwrap_or_default().max(self.asked_step()) * LONGEST_WAIT
    }

    /// If the clock has stepped back, nothing that was planned by it holds.
    fn forget_another_clock(&mut self, now: Timestamp) {
        if self.history.last().is_some_and(|last| now < last.record.start.max(last.swap.end))
            && self.animation.has_begun()
        {
            self.animation = Animation::default();
            self.display.start_over("the clock stepped back");
            self.choose();
        }
    }

    pub(super) fn previous_end(&self) -> Option<Timestamp> {
        self.history.last().map(|last| last.swap.end)
    }

    fn since_previous_start(&self, now: Timestamp) -> Duration {
        self.history.last().map_or(Duration::ZERO, |last| now.since(last.record.start))
    }
}
