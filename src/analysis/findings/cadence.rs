//! Findings about how frames meet the screen, when they come at the intended rate.

use super::evidence::Evidence;
use super::{Advice, Finding, Kind};
use crate::analysis::SyncMode;
use crate::analysis::limits::cap_hz;
use crate::analysis::measure::{rank, share};
use crate::{Fate, Mode, Reason};

/// Rates that are closer than this slip rarely enough to be seen as single jerks.
const NEAR: f64 = 0.035;
/// A slip that is rarer than this is not worth a word.
const RAREST_SLIP_S: f64 = 120.0;
/// Neighbouring steps on the screen that differ by this much, and by half, are seen as judder.
const JUDDER_MS: f64 = 5.0;

/// A cap whose rate does not divide a fixed monitor's.
pub(super) fn against_refresh(run: &Evidence) -> Option<Finding> {
    let refresh_hz = run.refresh_hz?;
    let fps = match run.setup {
        Some(setup) if setup.reason == Reason::RefreshAboveTarget => {
            return repeats(run, refresh_hz);
        }
        Some(_) => run.paced_hz.filter(|_| run.is_software_paced())?,
        None => cap_hz(run.excerpt).filter(|_| run.figures.bound.is_none())?,
    };
    let refreshes = (refresh_hz / fps).round().max(1.0);
    let slips_per_s = (refreshes * fps - refresh_hz).abs();
    let finding = if slips_per_s < NEAR * refresh_hz {
        let period_s = Some(1.0 / slips_per_s).filter(|&seconds| seconds < RAREST_SLIP_S)?;
        if run.setup.is_none() && !slips_are_seen(run, refreshes * 1e3 / refresh_hz, slips_per_s) {
            return None;
        }
        let what = match (refreshes * fps > refresh_hz, refreshes > 1.0) {
            (true, false) => "dropped",
            (true, true) => "cut short",
            (false, _) => "repeated",
        };
        let message = format!(
            "A frame is {what} every {period_s:.1} s: the limiter runs at {fps:.2} Hz and the monitor at {refresh_hz:.2}."
        );
        let advice = if refreshes > 1.0 { Advice::WholeFraction } else { Advice::Vsync };
        Finding::new(Kind::Beat, message, advice).evidence("period_s", period_s)
    } else {
        let ratio = refresh_hz / fps;
        // Auto was asked for this rate and has no better way to give it. Another program's surplus
        // frames are only dropped.
        if run.setup.map_or(ratio < 1.0, |setup| setup.mode != Mode::Limiter) {
            return None;
        }
        let effect = if ratio > 1.0 {
            format!("frames last {:.0} or {:.0} refreshes in turn", ratio.floor(), ratio.ceil())
        } else {
            format!("each refresh gets {:.1} frames", 1.0 / ratio)
        };
        let may_tear = run.excerpt.stream.can_tear && run.setup.is_some();
        let or_tears =
            if may_tear { " or tears, unless the monitor has variable refresh" } else { "" };
        let message = format!(
            "{fps:.2} fps does not fit a {refresh_hz:.2} Hz monitor: {effect}, so motion judders{or_tears}."
        );
        Finding::new(Kind::UnevenCadence, message, Advice::FitTheRefresh)
            .evidence("refreshes_per_frame", ratio)
    };
    Some(finding.evidence("fps", fps).evidence("refresh_hz", refresh_hz))
}

/// Auto on a monitor that is only a little faster than the target, where the odd frame that lasts
/// a refresh longer stands out as a hitch.
fn repeats(run: &Evidence, refresh_hz: f64) -> Option<Finding> {
    let (fps, refresh_ms) = (run.paced_hz?, 1e3 / refresh_hz);
    let repeats_per_s = refresh_hz - (refresh_hz / fps).floor() * fps;
    let seen =
        run.hitches.iter().filter(|it| (it.lost_ms() / refresh_ms - 1.0).abs() < 0.2).count();
    (seen as f64 >= (repeats_per_s * run.seconds / 2.0).max(1.0)).then(|| {
        let message = format!(
            "{fps:.2} fps on a {refresh_hz:.2} Hz monitor must repeat a refresh every {:.2} s.",
            1.0 / repeats_per_s
        );
        let advice = if refresh_hz < 2.0 * fps { Advice::Vsync } else { Advice::FitTheRefresh };
        Finding::new(Kind::Beat, message, advice)
            .evidence("period_s", 1.0 / repeats_per_s)
            .evidence("fps", fps)
            .evidence("refresh_hz", refresh_hz)
    })
}

/// Another program's rates are both estimates, so the slips that they predict have to be there.
fn slips_are_seen(run: &Evidence, step_ms: f64, slips_per_s: f64) -> bool {
    let slipped = run.frames.iter().filter(|frame| match frame.display_step.get() {
        Some(ms) => (ms / step_ms - 1.0).abs() > 0.2,
        None => frame.fate == Fate::Dropped,
    });
    let (seen, expected) = (slipped.count() as f64, slips_per_s * run.seconds);
    expected >= 2.5 && seen >= 0.7 * expected
}

/// Another program's frames stay on the screen for very different times in turn.
pub(super) fn uneven_display(run: &Evidence) -> Option<Finding> {
    let steps_ms = || run.excerpt.steps_ms();
    let judders = |(a, b): (f64, f64)| (a - b).abs() > JUDDER_MS.max(a.min(b) / 2.0);
    let uneven = share(steps_ms().zip(steps_ms().skip(1)).map(judders));
    if run.setup.is_some() || !run.is_screen_seen() || uneven < 0.2 {
        return None;
    }
    let (short_ms, long_ms) = (rank(steps_ms(), 0.1)?, rank(steps_ms(), 0.9)?);
    let message = format!(
        "Frames reach the screen unevenly: they stay for anything from {short_ms:.1} to {long_ms:.1} ms, and {:.0}% differ widely from the one before.",
        uneven * 100.0
    );
    let has_surplus = run.fps > run.seen_fps() * 1.05 && run.figures.sync != Some(SyncMode::Vsync);
    let advice = match (has_surplus, run.refresh_hz) {
        (true, _) => Advice::CapAtTheDisplayedRate,
        (false, Some(_)) => Advice::FitTheRefresh,
        (false, None) => Advice::SteadierClock,
    };
    let finding =
        Finding::new(Kind::UnevenDisplay, message, advice).evidence("share_uneven", uneven);
    Some(finding.evidence("p10_step_ms", short_ms).evidence("p90_step_ms", long_ms))
}
