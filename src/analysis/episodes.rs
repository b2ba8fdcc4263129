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
/// However long it is, an episode that loses more than a frame of film is noticed, and one that loses
/// half a second is bad.
const SMOOTH_EPISODE_MS: f64 = 42.0;
const SLIGHT_EPISODE_MS: f64 = 500.0;

/// How much a run stutters, by the time that its frames were off their expected steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// Up to one part in 1,200, or 21 ms, and 42 ms in one episode.
    Smooth,
    /// Up to 1%, and 500 ms in one episode.
    SlightStutter,
    /// More.
    Stutters,
}

impl Grade {
    pub(super) fn of(episodes: &[Episode], seconds: f64) -> Self {
        let lost_ms = || episodes.iter().map(|episode| episode.lost_ms);
        let is_within = |in_all_ms, each_ms| {
            lost_ms().sum::<f64>() <= in_all_ms && lost_ms().all(|ms| ms <= each_ms)
        };
        if is_within(ODD_MISS_MS.max(SMOOTH_SHARE * seconds * 1e3), SMOOTH_EPISODE_MS) {
            Self::Smooth
        } else if is_within(SLIGHT_SHARE * seconds * 1e3, SLIGHT_EPISODE_MS) {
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
