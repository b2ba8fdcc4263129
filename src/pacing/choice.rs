//! The table from settings and monitor to a way of pacing.

use std::num::NonZeroU32;

use super::refresh::{Belief, Refresh};
use super::{Mode, Pacing, Reason, Settings};
use crate::Rate;

/// Longer intervals are held in software, so that no swap blocks the event loop for long.
const LONGEST_SWAP_INTERVAL: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// Vsync off, no deadlines.
    Uncapped,
    /// Vsync off, deadlines at this rate.
    Deadlines(Rate),
    /// The swap waits this many refreshes.
    Swap(NonZeroU32),
    /// Vsync on at interval 1, and each frame held back for its refresh: one in `every`, or else
    /// whichever keeps the mean at `rate`.
    Held { rate: Rate, every: Option<NonZeroU32> },
}

impl Strategy {
    pub fn swap_interval(self) -> u32 {
        match self {
            Self::Uncapped | Self::Deadlines(_) => 0,
            Self::Swap(interval) => interval.get(),
            Self::Held { .. } => 1,
        }
    }

    /// The rate of its software deadlines.
    pub fn rate(self) -> Option<Rate> {
        match self {
            Self::Uncapped | Self::Swap(_) => None,
            Self::Deadlines(rate) | Self::Held { rate, .. } => Some(rate),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub strategy: Strategy,
    pub pacing: Pacing,
    pub reason: Reason,
}

/// What is known about vsync on this surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vsync {
    Probing,
    Works,
    /// It works, but intervals above 1 do not.
    WorksSingly,
    Ignored,
    Unavailable,
}

pub(super) fn choose(settings: &Settings, refresh: &Refresh, vsync: Vsync) -> Choice {
    let limiter = |rate, reason| Choice {
        strategy: Strategy::Deadlines(rate),
        pacing: Pacing::Limiter,
        reason,
    };
    let cap = fallback_rate(settings, refresh);
    match (settings.mode, vsync) {
        (Mode::Uncapped, _) => Choice {
            strategy: Strategy::Uncapped,
            pacing: Pacing::Uncapped,
            reason: Reason::Requested,
        },
        (Mode::Limiter, _) => limiter(settings.target, Reason::Requested),
        (_, Vsync::Ignored) => limiter(cap, Reason::VsyncIgnored),
        (_, Vsync::Unavailable) => limiter(cap, Reason::VsyncUnavailable),
        (_, Vsync::Probing) => every_refresh(Reason::Probing),
        (Mode::Vsync, _) if !refresh.outruns_report() => {
            let interval = settings.swap_interval;
            let rate = refresh.best_hz().map_or(cap, |hz| Rate::clamped(hz).divided_by(interval));
            Choice {
                strategy: every_nth(interval, rate, vsync),
                pacing: Pacing::Vsync,
                reason: Reason::Requested,
            }
        }
        _ => match decisive_belief(cap, refresh) {
            None => every_refresh(Reason::RefreshUnknown),
            Some(belief) if belief.multiple_of(cap).is_none() && belief.hz < cap.hz() => {
                limiter(cap, Reason::RefreshBelowTarget)
            }
            Some(belief) => synced(cap, belief.multiple_of(cap), vsync),
        },
    }
}

/// The rate to limit to when vsync cannot set the pace.
pub(super) fn fallback_rate(settings: &Settings, refresh: &Refresh) -> Rate {
    match settings.mode {
        Mode::Vsync => refresh.reported.unwrap_or(Rate::HZ_60).divided_by(settings.swap_interval),
        _ => settings.target,
    }
}

/// A report that matches the target stands unless frames outrun it: slow frames have too many
/// other causes to be a reason for leaving vsync.
pub(super) fn decisive_belief(target: Rate, refresh: &Refresh) -> Option<Belief> {
    let matches_target = |report: &Belief| report.multiple_of(target) == Some(NonZeroU32::MIN);
    match refresh.as_reported().filter(matches_target) {
        Some(report) if !refresh.outruns_report() => Some(report),
        _ => refresh.believed(),
    }
}

fn synced(rate: Rate, multiple: Option<NonZeroU32>, vsync: Vsync) -> Choice {
    let (strategy, reason) = match multiple {
        Some(NonZeroU32::MIN) => return every_refresh(Reason::RefreshIsTarget),
        Some(multiple) => (every_nth(multiple, rate, vsync), Reason::RefreshIsMultiple),
        None => (Strategy::Held { rate, every: None }, Reason::RefreshAboveTarget),
    };
    Choice { strategy, pacing: Pacing::Limiter, reason }
}

fn every_refresh(reason: Reason) -> Choice {
    Choice { strategy: Strategy::Swap(NonZeroU32::MIN), pacing: Pacing::Vsync, reason }
}

/// The driver's own interval is preferred: it keeps the cadence even where we cannot see the phase.
fn every_nth(interval: NonZeroU32, rate: Rate, vsync: Vsync) -> Strategy {
    let longest = if vsync == Vsync::WorksSingly { 1 } else { LONGEST_SWAP_INTERVAL };
    if interval.get() <= longest {
        Strategy::Swap(interval)
    } else {
        Strategy::Held { rate, every: Some(interval) }
    }
}
