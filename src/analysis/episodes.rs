//! From late frames to episodes and a grade.

use serde::Serialize;

use super::lateness::Late;
use crate::decimals::rounded;

/// Late frames with less than this between them are felt as one spell of stutter.
pub(super) const EPISODE_GAP_S: f64 = 1.0;
/// The shares of its time that a run may lose and be smooth, or stutter only slightly. The first is one
/// refresh in 20 s at 60 Hz, which any desktop misses.
const SMOOTH_SHARE: f64 = 1.0 / 1200.0;
const SLIGHT_SHARE: f64 = 0.01;
/// However short a run is, it may miss one refresh at 50 Hz.
const ODD_MISS_MS: f64 = 21.0;
/// However long it is, a frame that is this late is noticed.
const JOLT_MS: f32 = 45.0;

/// How much a run stutters, by the time that its frames were off their expected steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// Up to one part in 1,200, or 21 ms, and no frame by over 45 ms.
    Smooth,
    /// Up to 1%.
    SlightStutter,
    /// More.
    Stutters,
}

impl Grade {
    pub(super) fn of(late: &[Late], seconds: f64) -> Self {
        let lost_ms = lost_ms(late);
        if lost_ms <= ODD_MISS_MS.max(SMOOTH_SHARE * seconds * 1e3)
            && late.iter().all(|it| it.lost_ms <= JOLT_MS)
        {
            Self::Smooth
        } else if lost_ms <= SLIGHT_SHARE * seconds * 1e3 {
            Self::SlightStutter
        } else {
            Self::Stutters
        }
    }
}

pub(super) fn lost_ms(late: &[Late]) -> f64 {
    late.iter().fold(0.0, |sum, it| sum + f64::from(it.lost_ms))
}

/// Late frames that are close in time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Episode {
    /// From the file's first row.
    pub from_seconds: f64,
    /// The same.
    pub to_seconds: f64,
    /// How many were late, or early.
    pub late_frames: u64,
    /// By how much, in all.
    pub lost_ms: f64,
}

pub(super) fn of(late: &[Late]) -> Vec<Episode> {
    let mut episodes = Vec::<Episode>::new();
    for frame in late {
        let (from_seconds, to_seconds) = (rounded(frame.at_s.into()), rounded(frame.end_s()));
        let mut episode = episodes
            .pop_if(|latest| from_seconds - latest.to_seconds <= EPISODE_GAP_S)
            .unwrap_or(Episode { from_seconds, to_seconds, late_frames: 0, lost_ms: 0.0 });
        episode.late_frames += 1;
        episode.lost_ms = rounded(episode.lost_ms + f64::from(frame.lost_ms));
        episodes.push(Episode { to_seconds, ..episode });
    }
    episodes
}
