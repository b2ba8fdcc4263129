//! The course of one frame. `controls`, `reports` and `state` hold the rest of [`Schedule`].

mod controls;
mod reports;
mod state;

use std::ops::Range;
use std::time::Duration;

use super::animation::{Aim, Animation};
use super::cadence::{Cadence, Course, Launch, Outlook};
use super::choice::{Choice, cap, choose};
use super::display::{Belief, Display, Evidence, Oddity};
use super::handover::{Blocked, Gait, Goal, Handover, Sent};
use super::history::History;
use super::lockstep::Lockstep;
use super::notice::Notices;
use super::work::Work;
use super::{
    Capabilities, Fate, FrameRecord, Notice, Reason, Settings, Status, Throttle, TimingSource,
};
use crate::span::Span;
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
    settings: Settings,
    capabilities: Capabilities,
    throttle: Throttle,
    display: Display,
    /// It changes only between frames.
    choice: Choice,
    cadence: Cadence,
    work: Work,
    animation: Animation,
    keeper: Timekeeper,
    history: History,
    lockstep: Lockstep,
    notices: Notices,
    previous: Option<Previous>,
    open: Option<OpenFrame>,
    /// The window has been hidden since the previous frame.
    resumed: bool,
    /// The user has been holding it.
    excused: bool,
}

/// The latest frame to have ended.
#[derive(Clone, Copy, Debug)]
struct Previous {
    course: Course,
    /// The loop may have waited for a frame callback after it.
    was_throttled: bool,
}

/// The frame between `begin_frame` and `end_frame`.
#[derive(Clone, Debug)]
struct OpenFrame {
    start: Timestamp,
    launch: Launch,
    /// The step from the previous frame that we expect on the screen.
    predicted: Span,
    /// When we expect it there.
    display: Timestamp,
    settings: Settings,
    status: Status,
    /// Waits for a buffer to draw into.
    blocked: Blocked,
    work_end: Option<Timestamp>,
    after_hidden: bool,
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
            choice: choose(&settings, &display.evidence()),
            display,
            cadence: Cadence::default(),
            work: Work::default(),
            animation: Animation::default(),
            keeper: Timekeeper::new(),
            history: History::new(),
            lockstep: Lockstep::default(),
            notices: Notices::new(),
            previous: None,
            open: None,
            resumed: false,
            excused: false,
        }
    }

    /// When the next frame should begin. `None` means as soon as the platform allows.
    pub fn start_deadline(&self) -> Option<Timestamp> {
        let strategy = self.choice.strategy;
        let overdrawn =
            self.previous.filter(|_| strategy.is_throttled() && self.display.is_overdrawn());
        let full_time = || Goal::of(&self.settings).frame_period(self.display.period());
        let not_before = overdrawn.map(|previous| previous.course.start.shifted(full_time()));
        self.cadence.start_deadline(strategy, &self.outlook()).max(not_before)
    }

    /// The start deadline, after ending a frame that was never presented.
    pub(super) fn next_start(&mut self, now: Timestamp) -> Option<Timestamp> {
        let unswapped = self.end_work(now);
        self.end_frame(now..now);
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
        if self.previous.take_if(|previous| now < previous.course.start).is_some() {
            // The clock stepped back, so nothing that was planned by it holds.
            self.display.forget_time();
            self.break_off();
        }
        let (strategy, is_fresh) = (self.choice.strategy, self.display.is_phase_fresh(now));
        let mut cadence = self.cadence;
        let launch = cadence.launch(strategy, &self.outlook(), now, is_fresh);
        self.cadence = cadence;

        let (raw, period) =
            (self.since_previous_start(now), strategy.frame_period(self.display.period()));
        let predicted = self.animation.predict(launch.aim, raw.into(), period);
        let step =
            if self.history.is_clock_closer() && !self.resumed { raw.into() } else { predicted };
        let on_screen = self.animation.advance(step, raw.into()).duration();
        let status = self.status();
        self.lockstep.follow(&self.settings, &status, raw.into());
        self.open = Some(OpenFrame {
            start: now,
            launch,
            predicted,
            settings: self.settings,
            display: self.expected_display(&launch, now),
            status,
            blocked: Blocked::none(now),
            work_end: None,
            after_hidden: std::mem::take(&mut self.resumed),
            is_excused: std::mem::take(&mut self.excused),
        });
        Step { raw, on_screen, period: period.unwrap_or_default().duration() }
    }

    /// The rest of `begin_frame`: all that depends on the true start.
    pub(super) fn start_frame(&mut self, step: Step, now: Timestamp) -> Time {
        if let Some(open) = &mut self.open {
            open.start = now;
        }
        self.keeper.tick(Step { raw: self.since_previous_start(now), ..step }, self.settings.motion)
    }

    /// Tells of a call in the frame that may have waited for the monitor, such as its first draw
    /// call. Some drivers wait there and not in the swap, and that wait is no work. Several add up.
    /// One that does not lie within the frame is left out.
    pub fn waited_for_buffer(&mut self, wait: Range<Timestamp>) {
        if let Some(open) = self.open.as_mut().filter(|open| open.start <= wait.start) {
            open.blocked.add(wait.start, wait.end, false);
        }
    }

    /// Marks the end of drawing, and returns the time before which the frame should not be swapped.
    pub fn end_work(&mut self, now: Timestamp) -> Option<Timestamp> {
        let open = self.open.as_mut()?;
        open.work_end = Some(now);
        let deadline = match open.launch.gait {
            Gait::Probing => self.display.probe_deadline(
                now,
                self.work.latest_gpu().unwrap_or_default(),
                Goal::of(&open.settings),
            ),
            _ => open.launch.swap_at,
        };
        deadline.filter(|&at| at > now)
    }

    /// Ends the frame, given when its swap began and returned.
    pub fn end_frame(&mut self, swap: Range<Timestamp>) {
        let Some(mut open) = self.open.take() else { return };
        if open.blocked.until > swap.end {
            open.blocked = Blocked::none(open.start);
        }
        let record = self.record(&open, &swap);
        let frame = self.handover(&open, &record, &swap);
        self.work.add(
            record.work.into(),
            open.status.frame_hz.map_or(frame.goal.assumed_period(), Span::from_hz),
        );
        let release = self.display.handed_over(&frame);

        self.history.push(record, swap.start, frame.sent, open.predicted);
        if let Some(at) = release.at {
            self.history.released(at, frame.blocked.in_swap);
        }
        self.history.settle(self.display.geometry(), self.has_feedback());
        if let Some(landing) = release.landing {
            self.cadence.landed(landing);
        }
        let course = Course {
            start: open.start,
            swap: swap.start,
            end: swap.end,
            ready: frame.sent.ready,
            waited: release.waited,
        };
        self.previous = Some(Previous { course, was_throttled: frame.sent.gait.is_throttled() });
        self.choose();
        self.tell_oddities(swap.end);
    }

    fn expected_display(&self, launch: &Launch, now: Timestamp) -> Timestamp {
        if let Aim::Refresh(at, _) = launch.aim {
            return at;
        }
        let swap = now.shifted(self.work.cpu().typical).max(launch.swap_at.unwrap_or(now));
        let measured = if self.has_feedback() { self.history.latency() } else { Span::ZERO };
        swap.shifted(self.work.gpu().typical).max(now.shifted(measured))
    }

    fn record(&self, open: &OpenFrame, swap: &Range<Timestamp>) -> FrameRecord {
        let work_end = open.work_end.unwrap_or(swap.start);
        let for_buffer = open.blocked.total.duration();
        let gap = self.previous.map_or(Duration::ZERO, |it| open.start.since(it.course.end));
        let latency = if self.has_feedback() { self.history.latency() } else { Span::ZERO };
        let planned = open
            .launch
            .planned
            .filter(|_| self.history.last_refresh().is_some() && !open.is_excused);
        FrameRecord {
            time: self.keeper.time,
            start: open.start,
            work: work_end.since(open.start).saturating_sub(for_buffer),
            gpu: None,
            wait: gap + swap.start.since(work_end),
            swap: for_buffer + swap.end.since(swap.start),
            buffer_wait: for_buffer,
            display: open.start.shifted(latency).max(swap.end),
            display_source: TimingSource::Estimated,
            fate: Fate::Unseen,
            planned_step: planned.map(Span::duration),
            missed_refreshes: 0,
            after_hidden: open.after_hidden || open.is_excused,
            settings: open.settings,
            status: open.status,
        }
    }

    fn handover(
        &self,
        open: &OpenFrame,
        record: &FrameRecord,
        swap: &Range<Timestamp>,
    ) -> Handover {
        let (mut blocked, mut cpu) = (open.blocked, Span::from(record.work));
        match self.throttle {
            Throttle::Swap => blocked.add(swap.start, swap.end, true),
            // The swap never waits here, so its time is work. The wait is for the callback.
            Throttle::FrameCallback => {
                cpu += Span::from(record.swap);
                blocked = Blocked::none(open.start);
                let previous = self.previous.filter(|it| it.was_throttled && !open.after_hidden);
                if let Some(previous) = previous.filter(|_| open.launch.gait.is_throttled()) {
                    blocked.add(previous.course.end, open.start, false);
                }
            }
        }
        let (before, gpu) = (self.history.latest(), self.work.latest_gpu());
        // The GPU draws one frame at a time.
        let gpu_free = before.map_or(swap.start, |it| {
            it.ready.clamp(swap.start, swap.start.shifted(gpu.unwrap_or_default() * 4.0))
        });
        let ready = gpu_free.shifted(gpu.unwrap_or_default());
        let sent = Sent { gait: open.launch.gait, ready, follows: self.history.last_refresh() };
        Handover {
            sent,
            blocked,
            awaited: if blocked.in_swap { Some(sent) } else { before },
            raw_delta: record.time.raw_delta().into(),
            is_excused: open.is_excused,
            is_overdrawn: self.display.is_overdrawn(),
            cpu,
            gpu,
            bottleneck: self.work.bottleneck(),
            goal: Goal::of(&open.settings),
        }
    }

    fn outlook(&self) -> Outlook<'_> {
        Outlook {
            settings: &self.settings,
            work: &self.work,
            previous: self.previous.map(|previous| previous.course),
            last: self.history.last_refresh(),
            geometry: self.display.geometry(),
            is_variable: self.display.belief() == Belief::Variable,
        }
    }

    fn evidence(&self) -> Evidence {
        let evidence = self.display.evidence();
        let longest = match self.throttle {
            Throttle::Swap => self.capabilities.longest_swap_interval(),
            Throttle::FrameCallback => self.capabilities.longest_swap_interval().min(1),
        };
        Evidence { longest_interval: evidence.longest_interval.min(longest), ..evidence }
    }

    /// Chooses for the next frame, unless one is open; its end does so then.
    fn choose(&mut self) {
        if self.open.is_none() {
            self.choice = choose(&self.settings, &self.evidence());
        }
    }

    fn tell_oddities(&mut self, now: Timestamp) {
        for oddity in self.display.oddities(now).into_iter().flatten() {
            self.notices.give(match oddity {
                Oddity::Ignored { fps } if self.choice.reason == Reason::VsyncIgnored => {
                    Notice::VsyncIgnored {
                        observed_fps: fps,
                        fallback: cap(&self.settings, &self.evidence()),
                    }
                }
                Oddity::Ignored { .. } => continue,
                Oddity::Forced { refresh_hz } => Notice::VsyncForced { refresh_hz },
                Oddity::Misreported { reported, measured_hz } => {
                    Notice::RefreshMisreported { reported, measured_hz }
                }
            });
        }
    }

    /// Makes the next frame the first of a run: it has no delta to catch up, and misses nothing.
    fn break_off(&mut self) {
        self.display.break_off();
        self.cadence = Cadence::default();
        self.animation.skip();
        self.history.break_off();
        self.choose();
    }

    fn since_previous_start(&self, now: Timestamp) -> Duration {
        self.previous.map_or(Duration::ZERO, |previous| now.since(previous.course.start))
    }

    fn has_feedback(&self) -> bool {
        self.display.timing_source() != TimingSource::Estimated
    }
}
