//! What a run shows, as typed figures. `words` has the sentences.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::causes::NOTICE_S;
use super::conditions::SAME_RATE;
use super::episodes::{self, Episode};
use super::excerpt::{Excerpt, intervals_ms};
use super::lateness::Late;
use super::limits::{Bound, bound};
use super::statistics::{commonest, fps};
use super::stream::{Setup, SyncMode};
use super::stretches::Stretch;
use super::words::{advice, message};
use crate::Fate;
use crate::decimals::rounded;

/// The screen stands still for this long: no longer a stumble in the motion, but a stop.
pub(super) const FREEZE_MS: f32 = 150.0;

/// What a [`Finding`] is about. docs/reports.md defines each by its [`name`](Self::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual has the table")]
pub enum Kind {
    Steady,
    TooLittleEvidence,
    FrameGeneration,
    ChangingRate,
    DroppedFrames,
    MayTear,
    Tearing,
    VsyncIgnored,
    VsyncForced,
    SlowMonitor,
    RefreshMisreported,
    OffTarget,
    OverBudget,
    LowRate,
    SlowStretch,
    RecurringHitch,
    PresentModeChange,
    UnevenCadence,
    UnevenDisplay,
    AnimationError,
    Irregular,
}

impl Kind {
    /// Whether it is something wrong, and not just something to know.
    pub fn is_fault(self) -> bool {
        use Kind::*;
        ![Steady, TooLittleEvidence, FrameGeneration, ChangingRate, DroppedFrames, MayTear]
            .contains(&self)
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One thing that a run shows. It displays as its message and its advice.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about.
    pub kind: Kind,
    fault: bool,
    /// What was seen, in a few sentences.
    pub message: String,
    /// The figures behind that.
    pub evidence: Evidence,
    /// What to try. It may be empty.
    pub advice: String,
}

impl Finding {
    pub(super) fn new(kind: Kind, evidence: Evidence, run: &Excerpt) -> Self {
        let (message, advice) = (message(kind, &evidence, run), advice(kind, &evidence, run));
        Self { kind, fault: kind.is_fault(), message, evidence, advice: advice.into() }
    }
}

/// The figures of the part of a run that a [`Finding`] is about. docs/reports.md defines each.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual has the table")]
pub struct Evidence {
    pub from_seconds: f64,
    pub to_seconds: f64,
    pub fps: f64,
    pub displayed_fps: f64,
    pub dropped_frames: usize,
    pub torn_frames: usize,
    pub bound: Option<Bound>,
    pub refresh_hz: Option<f64>,
    pub reported_hz: Option<f64>,
    pub usual_fps: Option<f64>,
    pub work_ms: Option<f64>,
    pub period_s: Option<f64>,
    pub error_ms: Option<f64>,
    pub speed: Option<f64>,
    pub late_frames: usize,
    pub lost_ms: f64,
    pub freezes: usize,
    pub episodes: Vec<Episode>,
    pub stretches: Vec<Stretch>,
    #[serde(skip)]
    pub(super) has_early_frames: bool,
    #[serde(skip)]
    pub(super) worst: Option<Late>,
    #[serde(skip)]
    pub(super) setup: Option<Setup>,
    #[serde(skip)]
    pub(super) has_vsync: bool,
}

impl Evidence {
    /// Whether frames of this `kind` are likely to come from the notice that a capture tool begins with.
    pub(super) fn is_notice(&self, kind: Kind) -> bool {
        kind == Kind::PresentModeChange && self.to_seconds < NOTICE_S
    }

    pub(super) fn outruns_monitor(&self) -> bool {
        self.refresh_hz.is_some_and(|hz| self.fps > (1.0 + SAME_RATE) * hz)
    }

    /// For these `rows` of the run, and the `late` frames among them that are to be told of.
    pub(super) fn of(run: &Excerpt, rows: Range<usize>, late: &[Late]) -> Self {
        let (frames, worst) =
            (&run.frames[rows.clone()], late.iter().rev().max_by_key(|it| it.lost_ms.to_bits()));
        let setup = run.setup(worst.map_or(rows.start.midpoint(rows.end), Late::row));
        Self {
            from_seconds: frames.first().map_or(0.0, |it| rounded(it.at_s)),
            to_seconds: frames.last().map_or(0.0, |it| rounded(it.at_s)),
            fps: fps(intervals_ms(frames)).map_or(0.0, rounded),
            displayed_fps: fps(rows.filter_map(|row| run.step_ms(row))).map_or(0.0, rounded),
            dropped_frames: frames.iter().filter(|it| it.fate == Fate::Dropped).count(),
            torn_frames: frames.iter().filter(|it| it.is_torn == Some(true)).count(),
            bound: bound(frames, setup),
            refresh_hz: setup.and_then(|setup| setup.refresh_hz),
            reported_hz: setup.and_then(|setup| setup.reported_hz),
            late_frames: late.len(),
            lost_ms: rounded(episodes::lost_ms(late)),
            freezes: late.iter().filter(|it| it.step_ms > FREEZE_MS).count(),
            episodes: episodes::of(late),
            has_early_frames: late.iter().any(|it| it.step_ms < it.expected_ms),
            worst: worst.copied(),
            setup: setup.copied(),
            has_vsync: commonest(frames.iter().filter_map(|it| it.sync)) == Some(SyncMode::Vsync),
            ..Self::default()
        }
    }
}
