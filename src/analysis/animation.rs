//! Animation time against the screen's. Our own estimates of the screen count here: they cannot prove
//! our delta right, but do show another to be wrong.

use super::excerpt::{Basis, Excerpt};
use super::finding::{Evidence, Finding, Kind};
use super::statistics::{mean, median, share};
use super::stream::{Frame, SyncMode};
use crate::decimals::rounded;

/// The pacer's delta leaves out most of a longer stall, on purpose.
const STALL_MS: f64 = 250.0;
/// A mean error above this is seen. A capture's animation time is only a guess from when its frames
/// began, so there it also has to be this share of a frame.
pub(super) const VISIBLE: (f64, f64) = (1.0, 0.2);
const WRONG_SPEED: f64 = 0.02;

/// Each frame with its step on the screen and its error.
fn frames<'a>(run: &Excerpt<'a>) -> impl Iterator<Item = (&'a Frame, f64, f64)> {
    let known = |it: &'a Frame| Some((it, it.display_step.get()?, it.animation_error.get()?));
    run.frames.iter().filter_map(known).filter(|(_, step, error)| step.max(step + error) < STALL_MS)
}

/// Whether our own frames are moved by the CPU clock's delta, noise and all, though vsync holds them.
pub(super) fn is_raw(run: &Excerpt) -> bool {
    let is_noise = |(frame, step_ms, error_ms): (&Frame, f64, f64)| {
        let is_raw = frame.interval.get().is_some_and(|ms| (step_ms + error_ms - ms).abs() < 0.001);
        is_raw && frame.sync == Some(SyncMode::Vsync)
    };
    let roughness_ms = |of: fn((&Frame, f64, f64)) -> f64| {
        median(frames(run).map(of).zip(frames(run).map(of).skip(1)).map(|(a, b)| (a - b).abs()))
    };
    let is_rougher = roughness_ms(|(_, step, error)| step + error)
        > roughness_ms(|it| it.1).map(|ms| 2.0 * ms + 0.1);
    run.stream.is_own_log() && share(frames(run).map(is_noise)) > 0.9 && is_rougher
}

/// A wrong speed, or an error that is visible or needless.
pub(super) fn fault(run: &Excerpt, mut it: Evidence) -> Option<Finding> {
    let (errors_ms, is_own) = (|| frames(run).map(|it| it.2), run.stream.is_own_log());
    let (usual_ms, error_ms) =
        (mean(frames(run).map(|it| it.1))?, mean(errors_ms().map(f64::abs))?);
    // A few stalls move the mean, and a cadence the median.
    let drifts = [mean(errors_ms())?, median(errors_ms())?].map(|ms| ms / usual_ms);
    let is_wrong_speed = is_own && drifts.iter().all(|it| it.abs() > WRONG_SPEED);
    (it.speed, it.error_ms) =
        (is_wrong_speed.then(|| rounded(1.0 + drifts[0])), Some(rounded(error_ms)));
    let is_visible = error_ms > VISIBLE.0 && (is_own || error_ms > VISIBLE.1 * usual_ms);
    let is_fault = is_wrong_speed || is_visible && run.basis == Basis::Display || is_raw(run);
    is_fault.then(|| Finding::new(Kind::AnimationError, it, run))
}
