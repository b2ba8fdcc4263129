//! How do we pace? A table from the settings and the evidence, with no state of its own.

use std::num::NonZeroU32;

use super::cadence::{Step, Strategy, Timing};
use super::display::{Belief, Evidence, Footing, RateRange};
use super::{Latency, Mode, Pacing, Reason, Settings, Wait};
use crate::Rate;

/// Longer intervals are held in software, so that no swap blocks the event loop for long.
const LONGEST_SWAP_INTERVAL: u32 = 4;
/// A monitor this much slower than the target is better followed than beaten against.
pub(super) const SLOWER_BY: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub strategy: Strategy,
    pub pacing: Pacing,
    pub reason: Reason,
}

pub(super) fn choose(settings: &Settings, evidence: &Evidence) -> Choice {
    let (strategy, pacing, reason) = match settings.mode {
        Mode::Uncapped => without_vsync(settings, evidence, None, Reason::Requested),
        Mode::Limiter => {
            without_vsync(settings, evidence, Some(settings.target), Reason::Requested)
        }
        _ if evidence.longest_interval == 0 => without_vsync(
            settings,
            evidence,
            Some(cap(settings, evidence)),
            Reason::VsyncUnavailable,
        ),
        _ if evidence.wants_probe => (Strategy::Probing, Pacing::Vsync, Reason::Probing),
        Mode::Auto if is_reported_too_slow(settings.target, evidence) => {
            without_vsync(settings, evidence, Some(settings.target), Reason::RefreshBelowTarget)
        }
        // The interval stays on, so that it is there when the driver relents.
        _ if evidence.belief == Belief::NotHolding => (
            limited(settings, cap(settings, evidence), true),
            Pacing::Limiter,
            Reason::VsyncIgnored,
        ),
        Mode::Vsync => {
            (every(settings.swap_interval, settings, evidence), Pacing::Vsync, Reason::Requested)
        }
        Mode::Auto => auto(settings, evidence),
    };
    Choice { strategy, pacing, reason }
}

/// The rate to limit to when the monitor does not set the pace.
pub(super) fn cap(settings: &Settings, evidence: &Evidence) -> Rate {
    match settings.mode {
        Mode::Vsync => {
            evidence.range.map_or(Rate::HZ_60, RateRange::rate).divided_by(settings.swap_interval)
        }
        _ => settings.target,
    }
}

type Row = (Strategy, Pacing, Reason);

fn auto(settings: &Settings, evidence: &Evidence) -> Row {
    let (target, each) = (settings.target, || every(NonZeroU32::MIN, settings, evidence));
    let Some(range) = evidence.range else {
        return (each(), Pacing::Vsync, Reason::RefreshUnknown);
    };
    match range.multiple_of(target) {
        Some(NonZeroU32::MIN) => (each(), Pacing::Vsync, Reason::RefreshIsTarget),
        Some(multiple) => {
            (every(multiple, settings, evidence), Pacing::Limiter, Reason::RefreshIsMultiple)
        }
        None if range.is_below(target.hz() * (1.0 - SLOWER_BY)) => {
            (each(), Pacing::Vsync, Reason::RefreshBelowTarget)
        }
        None if range.is_below(target.hz()) => (each(), Pacing::Vsync, Reason::RefreshIsTarget),
        None => {
            let is_fixed = matches!(evidence.belief, Belief::Fixed(_));
            let strategy = if is_fixed { Strategy::Held(Step::Mean(target)) } else { even(target) };
            (strategy, Pacing::Limiter, Reason::RefreshAboveTarget)
        }
    }
}

/// A measurement alone never turns vsync off; it can only overrule a report that would.
fn is_reported_too_slow(target: Rate, evidence: &Evidence) -> bool {
    let least_hz = target.hz() * (1.0 - SLOWER_BY);
    evidence.reported.is_some_and(|rate| rate.hz() < least_hz)
        && evidence.range.is_some_and(|range| range.is_below(least_hz))
}

/// Shows each frame for `count` refreshes. The driver's own interval is preferred: it keeps the
/// cadence where we cannot see the grid, and leaves a frame the most time.
fn every(count: NonZeroU32, settings: &Settings, evidence: &Evidence) -> Strategy {
    let footing = match evidence.belief {
        Belief::Fixed(footing) | Belief::Regular(footing) => Some(footing),
        _ => None,
    };
    let longest = evidence.longest_interval.min(LONGEST_SWAP_INTERVAL);
    match footing {
        Some(Footing::Seen) if settings.latency == Latency::Low => {
            Strategy::Held(Step::Every(count))
        }
        _ if count.get() <= longest => Strategy::Synced(count),
        Some(Footing::Seen | Footing::Remembered) => Strategy::Held(Step::Every(count)),
        Some(Footing::Assumed) | None => even(cap(settings, evidence)),
    }
}

/// Even intervals on the screen, as far as a monitor without a known grid allows them.
fn even(rate: Rate) -> Strategy {
    Strategy::Limited { rate, timing: Timing::SwapJustInTime, vsync: true }
}

fn limited(settings: &Settings, rate: Rate, vsync: bool) -> Strategy {
    let timing = match settings.wait {
        Wait::BeforeFrame => Timing::Start,
        Wait::BeforeSwap => Timing::Swap,
    };
    Strategy::Limited { rate, timing, vsync }
}

fn without_vsync(
    settings: &Settings,
    evidence: &Evidence,
    rate: Option<Rate>,
    reason: Reason,
) -> Row {
    let is_outrun = |range: RateRange| rate.is_none_or(|rate| range.is_below(rate.hz()));
    match rate {
        _ if evidence.belief == Belief::Forcing && evidence.range.is_some_and(is_outrun) => {
            (Strategy::Forced(rate), Pacing::Vsync, Reason::VsyncForced)
        }
        Some(rate) => (limited(settings, rate, false), Pacing::Limiter, reason),
        None => (Strategy::Free, Pacing::Uncapped, reason),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIXED: Belief = Belief::Fixed(Footing::Remembered);

    fn evidence(reported_hz: f64, true_hz: f64, belief: Belief) -> Evidence {
        let [reported, truth] = [reported_hz, true_hz].map(|hz| Rate::from_hz(hz).ok());
        let range = truth.map(RateRange::reported);
        Evidence { belief, wants_probe: false, reported, range, longest_interval: u32::MAX }
    }

    fn auto_on(evidence: Evidence) -> Strategy {
        choose(&Settings::default(), &evidence).strategy
    }

    fn synced(interval: u32) -> Strategy {
        Strategy::Synced(NonZeroU32::new(interval).unwrap())
    }

    #[test]
    fn auto_goes_by_how_the_monitor_compares_with_the_target() {
        let held = |step| Strategy::Held(step);
        for (hz, strategy) in [
            (58.7, Strategy::Limited { rate: Rate::HZ_60, timing: Timing::Start, vsync: false }),
            (58.9, synced(1)),
            (60.25, synced(1)),
            (60.5, held(Step::Mean(Rate::HZ_60))),
            (119.88, synced(2)),
            (359.9, held(Step::Every(NonZeroU32::new(6).unwrap()))),
        ] {
            assert_eq!(auto_on(evidence(hz, hz, FIXED)), strategy, "{hz}");
        }
    }

    #[test]
    fn no_belief_or_measurement_turns_vsync_off() {
        for belief in [Belief::Unknown, FIXED, Belief::Variable, Belief::NotHolding] {
            for (reported_hz, true_hz) in
                [(0.0, 0.0), (0.0, 24.5), (60.0, 10.5), (144.0, 48.5), (50.0, 75.5)]
            {
                assert_eq!(auto_on(evidence(reported_hz, true_hz, belief)).swap_interval(), 1);
            }
        }
    }

    #[test]
    fn frames_are_held_only_for_a_grid_that_is_not_variable() {
        for belief in [Belief::Unknown, Belief::Regular(Footing::Seen), Belief::Variable] {
            assert_eq!(auto_on(evidence(144.0, 144.0, belief)), even(Rate::HZ_60));
        }
    }

    #[test]
    fn an_interval_that_the_platform_lacks_is_held_in_software() {
        let singly =
            |belief| auto_on(Evidence { longest_interval: 1, ..evidence(120.0, 120.0, belief) });
        assert_eq!(singly(FIXED), Strategy::Held(Step::Every(NonZeroU32::new(2).unwrap())));
        assert_eq!(singly(Belief::Unknown), even(Rate::HZ_60));
    }
}
