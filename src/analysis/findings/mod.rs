//! Explains a described run. A cause is named only on evidence that excludes the others.
//!
//! | File | Findings about |
//! |---|---|
//! | `pace` | The rate, and why it is not the one asked for |
//! | `stutter` | Hitches |
//! | `cadence` | How frames meet the screen |
//! | `motion` | Animation time against display time |
//! | `remarks` | What is no fault |

mod advice;
mod cadence;
mod evidence;
mod finding;
mod motion;
mod pace;
mod remarks;
mod stutter;

pub use advice::Advice;
use evidence::Evidence;
pub use finding::{Finding, Kind};

use super::excerpt::Excerpt;
use super::{FEWEST_FRAMES, Figures, LongFrame, Stretch, SyncMode};

const SHORTEST_S: f64 = 0.9;
/// Animation error under this cannot be seen.
const SMOOTH_MS: f64 = 0.1;

pub(super) fn explain(
    excerpt: &Excerpt,
    figures: &Figures,
    hitches: &[LongFrame],
    stretches: &[Stretch],
    refresh_ms: Option<f64>,
) -> Vec<Finding> {
    let is_enough = |run: &Evidence| run.frames.len() >= FEWEST_FRAMES && run.seconds >= SHORTEST_S;
    let Some(run) =
        Evidence::new(excerpt, figures, hitches, stretches, refresh_ms).filter(is_enough)
    else {
        return vec![too_little_evidence(figures)];
    };
    let mut findings = faults(&run);
    if excerpt.stream.is_desktop() && !findings.is_empty() {
        let message = "This is the desktop, which draws only when something changes. So its long frames may be no fault.";
        return vec![Finding::new(Kind::TooLittleEvidence, message, Advice::CaptureAProgram)];
    }
    if findings.is_empty() {
        findings.push(remarks::changing_rate(&run).unwrap_or_else(|| remarks::steady(&run)));
    }
    let dropped = remarks::dropped_frames(&run);
    if dropped.is_some() && findings[0].advice == Advice::Nothing {
        findings[0].advice = Advice::NoStutter;
    }
    findings.extend(remarks::frame_generation(&run).into_iter().chain(dropped));
    if !run.is_screen_seen() {
        findings[0].message +=
            " The screen was not seen, so this goes by when frames were presented.";
    }
    findings
}

fn faults(run: &Evidence) -> Vec<Finding> {
    let setup_faults = [pace::vsync_ignored(run), pace::vsync_forced(run), pace::slow_monitor(run)];
    let mut findings: Vec<Finding> = setup_faults.into_iter().flatten().collect();
    if is_seen_to_be_smooth(run) {
        return findings;
    }
    // Each of these makes frames late or uneven in itself, so only the first is given.
    let cause = pace::over_budget(run)
        .or_else(|| stutter::recurring_work(run))
        .or_else(|| pace::off_target(run))
        .or_else(|| pace::coarse_timer(run));
    let keeps_the_rate =
        cause.as_ref().is_none_or(|it| !matches!(it.kind, Kind::OverBudget | Kind::OffTarget));
    let slips = cadence::against_refresh(run).filter(|_| keeps_the_rate);
    if let Some(cause) = cause {
        findings.push(cause);
        findings.extend(slips);
    } else {
        let stutter = stutter::explain(run, slips.is_some());
        let (grave, slight): (Vec<_>, Vec<_>) = stutter.into_iter().partition(stutter::is_grave);
        let rate = [pace::low_rate(run), pace::slow_stretch(run), slips];
        findings.extend(grave.into_iter().chain(rate.into_iter().flatten()).chain(slight));
    }
    let is_explained = |kinds: &[Kind]| findings.iter().any(|it| kinds.contains(&it.kind));
    if !is_explained(&[Kind::OverBudget, Kind::Beat, Kind::UnevenCadence]) {
        findings.extend(cadence::uneven_display(run));
    }
    findings.extend(motion::against_display(run));
    if findings.is_empty() {
        findings.extend(stutter::lost_frames(run).or_else(|| motion::unexplained_error(run)));
    }
    findings
}

/// Whole frames, on target, each drawn for when it is shown: nothing behind that is worth a fault.
fn is_seen_to_be_smooth(run: &Evidence) -> bool {
    run.figures.sync == Some(SyncMode::Vsync)
        && run.figures.animation_error_ms.is_some_and(|ms| ms < SMOOTH_MS)
        && run.shortfall().is_some_and(|share| share.abs() < 0.01)
        && run.hitches.is_empty()
        && run.setup.is_some()
}

fn too_little_evidence(figures: &Figures) -> Finding {
    let (frames, kind) = (figures.judged.frames as f64, Kind::TooLittleEvidence);
    let Some(seconds) = figures.judged.seconds else {
        let mean =
            if figures.fps.is_some() { "" } else { " They differ too much to give even a mean." };
        let message = format!(
            "The rows are samples and not consecutive frames, so cadence and stutter cannot be judged.{mean}"
        );
        return Finding::new(kind, message, Advice::LogEveryFrame).evidence("samples", frames);
    };
    let message = format!("{frames} frames in {seconds:.1} s are too few to judge.");
    Finding::new(kind, message, Advice::RecordLonger)
        .evidence("frames", frames)
        .evidence("seconds", seconds)
}
