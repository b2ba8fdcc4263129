//! Time for a loop that hides its swap.

use std::time::Duration;

use super::animation::{Aim, Animation};
use super::beat::Beat;
use super::choice::frame_step;
use super::deadlines::{Deadlines, ON_TIME};
use super::work::Work;
use crate::span::Span;
use crate::time::{Step, Timekeeper, longest_delta};
use crate::{Clock, Mode, Motion, PreciseWait, Rate, Settings, SystemClock, Time, Timestamp};

/// The cap sets the pace once it has held back this many frames in a row. Fewer may be jitter.
const HELD_FRAMES: u32 = 8;
/// A slower beat is a timer's, such as a blinking cursor's, and says nothing of how long a frame is.
const SLOWEST_REFRESH: Span = Span::from_millis(50.0);

/// A clean delta, and a cap if one is asked for, in a loop that you do not own: macroquad, raylib,
/// SDL's callbacks, eframe or a web page.
///
/// Call [`tick`](Self::tick) once, at the top of each frame. Where frames come on a steady beat, as
/// they do under vsync, their deltas are whole beats and carry none of its jitter. It does not see
/// the swap, so it knows nothing of vsync, the monitor or missed refreshes, and gives no notice.
///
/// A gap of over 250 ms is taken for a rest, as in a hidden tab or an app that redraws on demand. The
/// delta after it is one frame's.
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
    beat: Beat,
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
            beat: Beat::new(),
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
    ///
    /// A browser cannot wait, so there only [`try_tick`](Self::try_tick) keeps a cap.
    pub fn tick(&mut self) -> Time {
        let arrived = self.arrive();
        if self.clock.animation_frame().is_some() {
            return self.begin(self.beat.aim, arrived);
        }
        let held = self.keep_cap(arrived).map(Aim::Start);
        self.held_frames = held.map_or(0, |_| self.held_frames.saturating_add(1));
        let now = self.clock.now();
        let on_beat = Some(self.beat.aim).filter(|aim| matches!(aim, Aim::Refresh(..)));
        let aim = if self.held_frames >= HELD_FRAMES { held } else { on_beat.or(held) };
        self.begin(aim.unwrap_or(Aim::Start(now)), now)
    }

    /// Keeps the cap by skipping frames, and never waits. After `None`, leave the picture as it is
    /// until the next call.
    ///
    /// Call it at each refresh, as from `requestAnimationFrame`. Every delta then matches the screen,
    /// even at 60 fps on 144 Hz.
    pub fn try_tick(&mut self) -> Option<Time> {
        let arrived = self.arrive();
        let step = self.cap.map_or(Span::ZERO, |cap| match self.beat.grid {
            Some(grid) => frame_step(&Settings::new(Mode::Auto, cap), grid.period),
            None => cap.span(),
        });
        self.beat.take_frame(step).then(|| self.begin(self.beat.aim, arrived))
    }

    /// Tells that the app has been at rest, however briefly. The next delta is one frame's.
    pub fn resume(&mut self) {
        self.animation = Animation::default();
    }

    fn arrive(&mut self) -> Timestamp {
        let arrived = self.clock.animation_frame().unwrap_or_else(|| self.clock.now());
        if self.beat.follow(arrived) > longest_delta(self.cap_period()).into() {
            self.resume();
        }
        arrived
    }

    fn begin(&mut self, aim: Aim, now: Timestamp) -> Time {
        let raw =
            self.previous_start.replace(now).map_or(Duration::ZERO, |before| now.since(before));
        let refresh = self.beat.grid.map(|it| it.period).filter(|&it| it <= SLOWEST_REFRESH);
        let paced = refresh.map(|it| it.max(self.cap_period().into()));
        let usual = paced.unwrap_or(self.cap.unwrap_or(Rate::HZ_60).span());
        let on_screen = self.animation.delta(aim, &Work::default(), raw.into(), usual).duration();
        self.keeper.tick(Step { raw, on_screen, period: self.cap_period() }, Motion::Delta)
    }

    fn cap_period(&self) -> Duration {
        self.cap.map_or(Duration::ZERO, Rate::period)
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
