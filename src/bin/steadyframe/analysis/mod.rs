//! Statistics and findings for a run of frames, ours or another program's.

mod cadence;
mod evidence;
mod finding;
mod hitches;
mod log_stream;
mod pace;
#[cfg(test)]
mod planted;
mod statistics;
mod stream;

use evidence::Evidence;
pub use finding::Finding;
use finding::Kind;
pub use log_stream::LogStream;
pub use statistics::Statistics;
pub use stream::{Frame, Origin, Shown, Stream};

const FEWEST_FRAMES: usize = 50;
const SHORTEST_S: f64 = 0.9;

/// What is wrong with a run, the likeliest cause first; or that nothing is, or that it cannot be
/// told.
pub fn diagnose(stream: &Stream) -> Vec<Finding> {
    if matches!(stream.origin, Origin::Samples) {
        return vec![
            Finding::new(Kind::TooLittleEvidence, "The rows are samples and not consecutive frames, so cadence and stutter cannot be judged.")
                .evidence("samples", stream.rows as f64)
                .advice("Log every frame, with log_interval=0 in MangoHud's configuration."),
        ];
    }
    let run = Evidence::new(stream);
    if run.frames.len() < FEWEST_FRAMES || run.seconds < SHORTEST_S {
        let message =
            format!("{} frames in {:.1} s are too few to judge.", run.frames.len(), run.seconds);
        return vec![
            Finding::new(Kind::TooLittleEvidence, message)
                .evidence("frames", run.frames.len() as f64)
                .evidence("seconds", run.seconds)
                .advice(
                    "Record ten seconds or more, and at least 50 frames, with one way of pacing.",
                ),
        ];
    }

    let mut findings: Vec<Finding> =
        [pace::vsync_ignored(&run), pace::vsync_forced(&run)].into_iter().flatten().collect();
    // Each of these would make the ones after it appear too, so only the first is given.
    let rhythm = pace::over_budget(&run)
        .or_else(|| hitches::recurring(&run, hitches::Cause::Work))
        .or_else(|| pace::off_target(&run))
        .or_else(|| pace::coarse_timer(&run))
        .or_else(|| hitches::recurring(&run, hitches::Cause::Unknown))
        .or_else(|| hitches::irregular(&run));
    let fit = cadence::against_refresh(&run)
        .filter(|_| rhythm.as_ref().is_none_or(Finding::keeps_the_rate));
    findings.extend(rhythm.into_iter().chain(fit).chain(cadence::animation(&run)));
    if findings.is_empty() {
        findings.push(cadence::steady(&run));
    }
    if run.is_partial {
        let scope = format!(
            " This covers the longest stretch with one way of pacing, {:.0} s.",
            run.seconds
        );
        findings[0].message.push_str(&scope);
    }
    findings
}
