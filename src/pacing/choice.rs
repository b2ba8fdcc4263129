//! How do we pace? A table from the settings and what is believed, with no state of its own.

use super::display::{Display, Request, Vsync};
use super::{Latency, Mode, Pacing, Reason, Settings, SpeedTolerance};
use crate::Rate;
use crate::span::Span;

/// Longer intervals are held in software, so that no swap blocks the event loop for long.
const LONGEST_SWAP_INTERVAL: u32 = 4;
/// A monitor this share slower than the target is better followed than beaten against.
pub(super) const SLOWER_BY: f64 = 0.02;
/// A whole number of refreshes counts as the target if it is within this share of it.
const SAME_RATE: f64 = 0.005;
/// The same upwards for a target such as 59.7275 Hz, which is a console's rate and no cap.
const NEAR_CONSOLE_RATE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    /// The monitor sets the pace.
    Vsync,
    /// Each frame starts just in time for a moment of its own, and its swap is held for that.
    Held,
    /// Frames come at even deadlines, which know nothing of the monitor.
    Limited,
    Uncapped,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Choice {
    pub strategy: Strategy,
    /// The mean time from frame to frame, if there is one and it is known.
    pub step: Option<Span>,
    pub swap_interval: u32,
    pub pacing: Pacing,
    pub reason: Reason,
}

/// The platform has swap intervals up to `longest_interval`. `steady_step` is the one that
/// `Overload::Steady` has stepped down to.
pub(super) fn choose(
    settings: &Settings,
    display: &Display,
    longest_interval: u32,
    steady_step: Option<Span>,
) -> Choice {
    let mut choice = settled(settings, display, longest_interval);
    if let Some(step) = steady_step {
        (choice.strategy, choice.step) = (Strategy::Held, Some(step));
        (choice.pacing, choice.reason) = (Pacing::Limiter, Reason::SteppedDown);
        choice.swap_interval = longest_interval.min(1);
    }
    if !settings.uses_vsync() || longest_interval == 0 {
        return choice;
    }
    let period = display.period();
    let probing = |strategy, step| Choice {
        strategy,
        step,
        swap_interval: 1,
        pacing: Pacing::Vsync,
        reason: Reason::Probing,
    };
    let skips_refreshes =
        choice.strategy == Strategy::Held && period.is_some_and(|it| choice.step > Some(it));
    match display.request(skips_refreshes) {
        Some(Request::Run) => probing(Strategy::Vsync, period),
        Some(Request::Hold(least)) => {
            let usual =
                choice.step.filter(|_| skips_refreshes).unwrap_or(asked_step(settings, display));
            probing(Strategy::Held, Some(usual.max(least)))
        }
        Some(Request::RunQuietly) if choice.swap_interval > 0 => {
            Choice { strategy: Strategy::Vsync, swap_interval: 1, ..choice }
        }
        Some(Request::RunQuietly) | None => choice,
    }
}

/// The choice between probes, while the work fits.
pub(super) fn settled(settings: &Settings, display: &Display, longest_interval: u32) -> Choice {
    let (step, period) = (asked_step(settings, display), display.closest_period());
    let limited = |swap_interval, reason| Choice {
        strategy: Strategy::Limited,
        step: Some(step),
        swap_interval,
        pacing: Pacing::Limiter,
        reason,
    };
    let choice = match settings.mode {
        Mode::Uncapped => Choice {
            strategy: Strategy::Uncapped,
            step: None,
            pacing: Pacing::Uncapped,
            ..limited(0, Reason::Requested)
        },
        Mode::Limiter => limited(0, Reason::Requested),
        _ if longest_interval == 0 => limited(0, Reason::VsyncUnavailable),
        Mode::Auto if is_reported_too_slow(settings, display) => {
            limited(0, Reason::RefreshBelowTarget)
        }
        // The interval stays on, so that it is there when the driver relents.
        _ if matches!(display.vsync, Vsync::Ignored(_)) => limited(1, Reason::VsyncIgnored),
        Mode::Vsync => {
            let count = settings.swap_interval.get();
            let is_kept = count <= longest_interval.min(LONGEST_SWAP_INTERVAL);
            let step = period.map(|period| vsync_step(settings, period));
            let vsync = vsync(settings, display, step, Reason::Requested);
            match vsync.strategy {
                Strategy::Vsync if is_kept => Choice { swap_interval: count, ..vsync },
                _ => Choice {
                    strategy: Strategy::Held,
                    step: Some(step.unwrap_or(asked_step(settings, display))),
                    ..vsync
                },
            }
        }
        Mode::Auto => auto(settings, display),
    };
    let is_outrun = period.is_some_and(|period| choice.step.is_none_or(|step| step < period));
    if choice.swap_interval == 0 && display.vsync == Vsync::Forced && is_outrun {
        return Choice { pacing: Pacing::Vsync, reason: Reason::VsyncForced, ..choice };
    }
    choice
}

fn auto(settings: &Settings, display: &Display) -> Choice {
    let (target, Some(period), Some(believed)) =
        (settings.target, display.closest_period(), display.believed_period())
    else {
        return vsync(settings, display, None, Reason::RefreshUnknown);
    };
    let held = |step, reason| Choice {
        strategy: Strategy::Held,
        step: Some(step),
        swap_interval: 1,
        pacing: Pacing::Limiter,
        reason,
    };
    match refreshes_per_frame(settings, believed) {
        Some(1) if is_too_slow(believed, settings) => {
            vsync(settings, display, Some(period), Reason::RefreshBelowTarget)
        }
        Some(1) => vsync(settings, display, Some(period), Reason::RefreshIsTarget),
        Some(count) => held(period * f64::from(count), Reason::RefreshIsMultiple),
        None => held(target.span(), Reason::RefreshAboveTarget),
    }
}

/// Plain vsync, or for low latency or a display link the same frames held for their refreshes.
fn vsync(settings: &Settings, display: &Display, step: Option<Span>, reason: Reason) -> Choice {
    let holds =
        display.is_linked() || settings.latency == Latency::Low && display.screen().grid.is_some();
    let strategy = if holds { Strategy::Held } else { Strategy::Vsync };
    Choice { strategy, step, swap_interval: 1, pacing: Pacing::Vsync, reason }
}

/// The time from frame to frame that the settings ask for. Uncapped has the target's.
pub(super) fn asked_step(settings: &Settings, display: &Display) -> Span {
    match settings.mode {
        Mode::Vsync => {
            vsync_step(settings, display.believed_period().unwrap_or(Rate::HZ_60.span()))
        }
        // A caller's tolerance asks for as much as the monitor's rate, which is then no excess.
        Mode::Auto if settings.speed_tolerance.is_some() => {
            let locked = display.believed_period().map(|period| frame_step(settings, period));
            locked.unwrap_or(settings.target.span()).min(settings.target.span())
        }
        _ => settings.target.span(),
    }
}

/// The mean time from frame to frame with vsync on, on a monitor of this `period`.
pub(crate) fn frame_step(settings: &Settings, period: Span) -> Span {
    match (settings.mode, refreshes_per_frame(settings, period)) {
        (Mode::Vsync, _) => vsync_step(settings, period),
        (_, Some(count)) => period * f64::from(count),
        (_, None) => settings.target.span(),
    }
}

fn vsync_step(settings: &Settings, period: Span) -> Span {
    (period * f64::from(settings.swap_interval.get())).min(Rate::MIN.span())
}

/// How many refreshes each frame lasts, if auto locks to a whole number of them.
fn refreshes_per_frame(settings: &Settings, period: Span) -> Option<u32> {
    let target = settings.target;
    let count = (target.span() / period).round().max(1.0);
    let faster_by = target.span() / (period * count) - 1.0;
    let (least, most) = match settings.speed_tolerance {
        Some(tolerance) => (-tolerance.share(), tolerance.share()),
        // A cap in whole hertz is honoured to the nearest one.
        None if target.is_whole_hertz() => (-SAME_RATE, SAME_RATE.min(0.5 / target.hz())),
        None => (-SAME_RATE, NEAR_CONSOLE_RATE),
    };
    (faster_by <= most && (faster_by >= least || count == 1.0)).then_some(count as u32)
}

fn is_too_slow(period: Span, settings: &Settings) -> bool {
    let slower_by = settings.speed_tolerance.map_or(SLOWER_BY, SpeedTolerance::share);
    period.hz() < settings.target.hz() * (1.0 - slower_by)
}

/// A hint or a measurement never turns vsync off; it can only overrule a report that would.
fn is_reported_too_slow(settings: &Settings, display: &Display) -> bool {
    [display.firm_report().map(Rate::span), display.believed_period()]
        .iter()
        .all(|period| period.is_some_and(|it| is_too_slow(it, settings)))
}
