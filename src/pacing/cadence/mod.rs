//! When does a frame start and swap? One type for each [`Strategy`], holding only its own state.

mod deadlines;
mod held;
mod limited;
mod margin;
mod synced;

use std::num::NonZeroU32;

use super::Settings;
use super::animation::Aim;
use super::display::Geometry;
use super::handover::{Gait, Landing};
use super::work::Work;
use crate::span::{Refreshes, Span};
use crate::{Rate, Timestamp};
pub(super) use deadlines::Deadlines;
use held::Held;
pub(super) use held::Step;
use limited::Limited;
pub(super) use limited::{ON_TIME, Timing};
use synced::Synced;

/// A way of pacing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// Vsync off, no deadlines.
    Free,
    /// Vsync at interval 1 and no deadlines, for a probe.
    Probing,
    /// The platform waits this many refreshes for each frame.
    Synced(NonZeroU32),
    /// The platform waits one refresh for each frame, though vsync is off. Should it stop, frames
    /// come no faster than this.
    Forced(Option<Rate>),
    /// Even deadlines.
    Limited { rate: Rate, timing: Timing, vsync: bool },
    /// Vsync at interval 1, and each frame held back for a refresh of its own.
    Held(Step),
}

impl Strategy {
    pub fn swap_interval(self) -> u32 {
        match self {
            Self::Free | Self::Forced(_) => 0,
            Self::Probing | Self::Held(_) => 1,
            Self::Synced(interval) => interval.get(),
            Self::Limited { vsync, .. } => vsync.into(),
        }
    }

    /// Whether the platform alone sets the pace.
    pub fn is_throttled(self) -> bool {
        matches!(self, Self::Probing | Self::Synced(_) | Self::Forced(_))
    }

    /// The refreshes that each frame lasts, if the monitor sets the rate.
    pub fn refreshes(self) -> Option<Refreshes> {
        match self {
            Self::Probing | Self::Forced(_) => Some(Refreshes::ONE),
            Self::Synced(count) | Self::Held(Step::Every(count)) => Some(count.into()),
            Self::Free | Self::Limited { .. } | Self::Held(Step::Mean(_)) => None,
        }
    }

    /// The time from frame to frame that it aims for, on a monitor with this period.
    pub fn frame_period(self, refresh: Option<Span>) -> Option<Span> {
        match self {
            Self::Limited { rate, .. } | Self::Held(Step::Mean(rate)) => Some(rate.span()),
            _ => Some(refresh? * self.refreshes()?),
        }
    }
}

/// When a frame began, was swapped, and ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    pub start: Timestamp,
    pub swap: Timestamp,
    pub end: Timestamp,
    /// When the GPU had drawn it.
    pub ready: Timestamp,
    /// Whether the platform made it wait.
    pub waited: bool,
}

/// What the next frame is planned from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook<'a> {
    pub settings: &'a Settings,
    pub work: &'a Work,
    pub previous: Option<Course>,
    /// The refresh that the previous frame has.
    pub last: Option<Timestamp>,
    pub geometry: Option<Geometry>,
    /// Whether the monitor scans each frame as it comes, so that none can miss a refresh.
    pub is_variable: bool,
}

impl Outlook<'_> {
    /// The number of the first refresh that a frame of typical work can make, if it starts `now`.
    fn earliest(&self, geometry: Geometry, now: Timestamp) -> Refreshes {
        let swap = now.shifted(self.work.cpu().typical);
        let gpu_free = self.previous.map_or(swap, |previous| previous.ready.max(swap));
        geometry.grid.number_after(gpu_free.shifted(self.work.gpu().typical + geometry.latch))
    }
}

/// A frame that has begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct Launch {
    pub swap_at: Option<Timestamp>,
    pub aim: Aim,
    pub gait: Gait,
    /// How long the frame before it is meant to stay on the screen, where refreshes can be missed.
    pub planned: Option<Span>,
}

/// The state of the strategies. Each starts afresh when a frame has been paced by another.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Cadence {
    #[default]
    Free,
    Synced(Synced),
    Limited(Limited),
    Held(Held),
}

impl Cadence {
    /// When the next frame should begin. `None` means as soon as the platform allows.
    pub fn start_deadline(&self, strategy: Strategy, outlook: &Outlook) -> Option<Timestamp> {
        match (self.adopting(strategy), strategy) {
            (Self::Limited(it), Strategy::Limited { rate, timing, .. }) => {
                it.start_deadline(rate, timing, outlook)
            }
            (Self::Held(it), Strategy::Held(step)) => it.start_deadline(step, outlook),
            (_, Strategy::Forced(rate)) => Some(outlook.previous?.start + rate?.period()),
            _ => None,
        }
    }

    /// Begins the next frame `now`. The grid's phase is known if it `is_fresh`.
    pub fn launch(
        &mut self,
        strategy: Strategy,
        outlook: &Outlook,
        now: Timestamp,
        is_fresh: bool,
    ) -> Launch {
        *self = self.adopting(strategy);
        let launch = match (self, strategy) {
            (Self::Limited(it), Strategy::Limited { rate, timing, vsync }) => {
                Some(it.launch(rate, timing, vsync, outlook, now))
            }
            (Self::Held(it), Strategy::Held(step)) => it.launch(step, outlook, now, is_fresh),
            (Self::Synced(it), _) => Some(it.launch(strategy, outlook, now, is_fresh)),
            _ => None,
        };
        let gait = Gait::Unsynced { own: Span::ZERO };
        launch.unwrap_or(Launch { swap_at: None, aim: Aim::Unknown, gait, planned: None })
    }

    pub fn landed(&mut self, landing: Landing) {
        if let Self::Held(held) = self {
            held.landed(landing);
        }
    }

    fn adopting(&self, strategy: Strategy) -> Self {
        match (self, strategy) {
            (Self::Synced(_), _) if strategy.is_throttled() => *self,
            (Self::Limited(_), Strategy::Limited { .. }) | (Self::Held(_), Strategy::Held(_)) => {
                *self
            }
            (_, Strategy::Free) => Self::Free,
            (_, Strategy::Probing | Strategy::Synced(_) | Strategy::Forced(_)) => {
                Self::Synced(Synced::default())
            }
            (_, Strategy::Limited { .. }) => Self::Limited(Limited::default()),
            (_, Strategy::Held(_)) => Self::Held(Held::default()),
        }
    }
}

/// For tests: frames of 1 ms on a 100 Hz monitor, the latest of which was shown at 10 ms.
#[cfg(test)]
fn with_outlook<T>(settings: Settings, test: impl FnOnce(Outlook) -> T) -> T {
    use crate::timestamp::at_ms;

    let mut work = Work::default();
    (0..5000).for_each(|_| work.add(Span::from_millis(1.0), Span::from_millis(10.0)));
    let grid = super::display::every_10_ms();
    test(Outlook {
        settings: &settings,
        work: &work,
        previous: Some(Course {
            start: at_ms(0.0),
            swap: at_ms(1.0),
            end: at_ms(10.0),
            ready: at_ms(1.0),
            waited: true,
        }),
        last: Some(at_ms(10.0)),
        geometry: Some(Geometry { grid, is_fitted: true, latch: Span::ZERO }),
        is_variable: false,
    })
}
