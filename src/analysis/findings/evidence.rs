//! What the findings are drawn from: a described run, and what is known about its pacing.

use crate::analysis::excerpt::{Basis, Excerpt};
use crate::analysis::measure::median;
use crate::analysis::stream::{Frame, Setup};
use crate::analysis::{Figures, LongFrame, Stretch, SyncMode};
use crate::{Pacing, Reason};

pub(super) struct Evidence<'a> {
    pub excerpt: &'a Excerpt<'a>,
    pub figures: &'a Figures,
    pub hitches: &'a [LongFrame],
    pub stretches: &'a [Stretch],
    pub frames: &'a [Frame],
    pub seconds: f64,
    /// As presented.
    pub fps: f64,
    /// The median step, on the screen or else between presents.
    pub usual_ms: f64,
    /// How our own run was paced. `None` for another program's.
    pub setup: Option<Setup>,
    /// The frame rate that was aimed for.
    pub paced_hz: Option<f64>,
    /// For another program's run, only a refresh that is seen to be fixed.
    pub refresh_hz: Option<f64>,
}

impl<'a> Evidence<'a> {
    /// `None` for frames that take no time.
    pub fn new(
        excerpt: &'a Excerpt,
        figures: &'a Figures,
        hitches: &'a [LongFrame],
        stretches: &'a [Stretch],
        refresh_ms: Option<f64>,
    ) -> Option<Self> {
        let (setup, inferred_hz) = (excerpt.setup, refresh_ms.map(|ms| 1e3 / ms));
        let (paced_hz, refresh_hz) = match setup {
            Some(it) => (it.paced_hz, it.measured_hz.or(it.reported_hz.map(untruncated))),
            None => (inferred_hz.filter(|_| figures.sync == Some(SyncMode::Vsync)), inferred_hz),
        };
        Some(Self {
            excerpt,
            figures,
            hitches,
            stretches,
            frames: excerpt.frames,
            seconds: figures.judged.seconds?,
            fps: figures.fps?,
            usual_ms: median(excerpt.steps_ms())?,
            setup,
            paced_hz,
            refresh_hz,
        })
    }

    pub fn budget_ms(&self) -> Option<f64> {
        self.paced_hz.map(|hz| 1e3 / hz)
    }

    pub fn is_screen_seen(&self) -> bool {
        self.excerpt.basis == Basis::Display
    }

    /// The rate on the screen, or else that of the presents.
    pub fn seen_fps(&self) -> f64 {
        self.figures.displayed_fps.unwrap_or(self.fps)
    }

    /// Our limiter paces the frames, with vsync off or ignored.
    pub fn is_software_paced(&self) -> bool {
        let is_unsynced =
            |setup: Setup| setup.swap_interval == 0 || setup.reason == Reason::VsyncIgnored;
        self.setup.is_some_and(|setup| setup.pacing == Pacing::Limiter && is_unsynced(setup))
    }

    /// By how much of the rate that was aimed for the presents fall short.
    pub fn shortfall(&self) -> Option<f64> {
        self.paced_hz.map(|hz| 1.0 - self.fps / hz)
    }
}

/// A report of 59 or 119 Hz is a television rate with its fraction cut off.
fn untruncated(reported_hz: f64) -> f64 {
    let is_cut = [23.0, 29.0, 47.0, 59.0, 119.0, 143.0, 239.0].contains(&reported_hz);
    if is_cut { (reported_hz + 1.0) / 1.001 } else { reported_hz }
}
