//! Time for a loop that hides its swap.

use std::collections::VecDeque;
use std::time::Duration;

use super::animation::{Aim, Animation};
use super::deadlines::{Deadlines, ON_TIME};
use super::display::{GAP_ERROR, Grid, usual_gap};
use super::tally::Tally;
use super::work::Work;
use crate::span::Span;
use crate::time::{Step, Timekeeper};
use crate::{Clock, Motion, PreciseWait, Rate, SystemClock, Time, Timestamp};

/// The cap sets the pace once it has held back this many frames in a row. Fewer may be jitter.
const HELD_FRAMES: u32 = 8;
/// A beat is looked for among this many frames.
const ARRIVALS: usize = 16;

/// A clean delta, and a cap if one is asked for, in a loop that you do not own: macroquad, raylib,
/// SDL's callbacks or eframe.
///
/// Call [`tick`](Self::tick) once, at the top of each frame. Where frames come on a steady beat, as
/// they do under vsync, their deltas are whole beats and carry none of its jitter. It does not see
/// the swap, so it knows nothing of vsync, the monitor or missed refreshes, and gives no notice.
///
/// ```
/// use steadyframe::{Rate, Ticker};
///
/// let mut ticker = Ticker::capped(Rate::from_hz(240.0)?);
/// let mut x = 0.0;
/// while x < 10.0 {
///     x += 100.0 * ticker.tick().delta_secs();
///     // Draw, and return to the framework.
/// }
/// # Ok::<(), steadyframe::RateError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ticker<C = SystemClock> {
    clock: C,
    wait: PreciseWait,
    cap: Option<Rate>,
    deadlines: Option<Deadlines>,
    held_frames: u32,
    /// The beat on which the framework hands over frames.
    beat: Option<Grid>,
    arrivals: VecDeque<Timestamp>,
    /// Which frames came off the beat.
    misfits: Tally,
    animation: Animation,
    keeper: Timekeeper,
    previous_start: Option<Timestamp>,
}

impl Default for Ticker {
    fn default() -> Self {
        Self::new()
    }
}

impl Ticker {
    /// A ticker that never waits.
    pub fn new() -> Self {
        Self::with_clock(SystemClock)
    }

    /// One that waits as needed to keep frames to `rate`.
    pub fn capped(rate: Rate) -> Self {
        Self { cap: Some(rate), ..Self::new() }
    }
}

impl<C: Clock> Ticker<C> {
    /// A ticker on another clock, such as a simulated one.
    pub fn with_clock(clock: C) -> Self {
        Self {
            clock,
            wait: PreciseWait::default(),
            cap: None,
            deadlines: None,
            held_frames: 0,
            beat: None,
            arrivals: VecDeque::with_capacity(ARRIVALS),
            misfits: Tally::default(),
            animation: Animation::default(),
            keeper: Timekeeper::new(),
            previous_start: None,
        }
    }

    /// Sets or lifts the cap. It can be called in every frame.
    pub fn set_cap(&mut self, cap: Option<Rate>) {
        self.cap = cap;
    }

    /// Waits for the cap, if there is one, and begins a frame.
    pub fn tick(&mut self) -> Time {
        let arrived = self.clock.now();
        let on_beat = self.follow_beat(arrived);
        let held = self.keep_cap(arrived).map(Aim::Start);
        self.held_frames = held.map_or(0, |_| self.held_frames.saturating_add(1));
        let aim = if self.held_frames >= HELD_FRAMES { held } else { on_beat.or(held) };

        let now = self.clock.now();
        let raw =
            self.previous_start.replace(now).map_or(Duration::ZERO, |before| now.since(before));
        let aim = aim.unwrap_or(Aim::Start(now));
        let on_screen =
            self.animation.delta(aim, &Work::default(), raw.into(), raw.into()).duration();
        let period = self.cap.map_or(Duration::ZERO, Rate::period);
        self.keeper.tick(Step { raw, on_screen, period }, Motion::Delta)
    }

    fn follow_beat(&mut self, arrived: Timestamp) -> Option<Aim> {
        if self.arrivals.len() == ARRIVALS {
            self.arrivals.pop_front();
        }
        self.arrivals.push_back(arrived);
        let fits = self.beat.as_mut().is_some_and(|beat| beat.observe(arrived));
        self.misfits.push(!fits);
        if (self.beat.is_none() || self.misfits.count(8) >= 4) && self.arrivals.len() == ARRIVALS {
            let times = self.arrivals.iter().copied();
            let period = Some(usual_gap(times.clone())).filter(|&it| it > Span::ZERO);
            self.beat = period.and_then(|period| Grid::fit(times, period, GAP_ERROR));
            self.misfits = Tally::default();
        }
        let beat = self.beat.filter(|_| fits)?;
        Some(Aim::Refresh(beat.nearest(arrived), beat.period))
    }

    /// Returns the deadline, if the frame had to wait for it and then began on time.
    fn keep_cap(&mut self, arrived: Timestamp) -> Option<Timestamp> {
        let (before, step) = (self.deadlines.take(), self.cap?.span());
        let mut deadlines = before.unwrap_or(Deadlines::after(self.previous_start?));
        let due = deadlines.next(step);
        if arrived < due {
            self.wait.until(&mut self.clock, due.min(arrived.shifted(step * 2.0)));
            deadlines.woke(self.clock.now().minus(due));
        }
        let now = self.clock.now();
        deadlines.advance(step, now);
        self.deadlines = Some(deadlines);
        (arrived < due && now.minus(due) <= ON_TIME).then_some(due)
    }
}
