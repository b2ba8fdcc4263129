use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::Advice;
use crate::decimals::rounded;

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
    VsyncIgnored,
    VsyncForced,
    SlowMonitor,
    OverBudget,
    OffTarget,
    CoarseTimer,
    LowRate,
    SlowStretch,
    RecurringHitch,
    PresentModeChange,
    Irregular,
    Beat,
    UnevenCadence,
    UnevenDisplay,
    NoisyDelta,
    WrongSpeed,
    UnevenWork,
    AnimationError,
}

impl Kind {
    /// Scripts rely on these.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steady => "steady",
            Self::TooLittleEvidence => "too-little-evidence",
            Self::FrameGeneration => "frame-generation",
            Self::ChangingRate => "changing-rate",
            Self::DroppedFrames => "dropped-frames",
            Self::VsyncIgnored => "vsync-ignored",
            Self::VsyncForced => "vsync-forced",
            Self::SlowMonitor => "slow-monitor",
            Self::OverBudget => "work-over-budget",
            Self::OffTarget => "limiter-misses-target",
            Self::CoarseTimer => "coarse-timer",
            Self::LowRate => "low-frame-rate",
            Self::SlowStretch => "slow-stretch",
            Self::RecurringHitch => "recurring-hitch",
            Self::PresentModeChange => "present-mode-change",
            Self::Irregular => "irregular-frames",
            Self::Beat => "beat",
            Self::UnevenCadence => "uneven-cadence",
            Self::UnevenDisplay => "uneven-display",
            Self::NoisyDelta => "noisy-delta",
            Self::WrongSpeed => "wrong-speed",
            Self::UnevenWork => "uneven-work",
            Self::AnimationError => "animation-error",
        }
    }

    /// Whether it is something wrong, and not just something to know.
    pub fn is_fault(self) -> bool {
        use Kind::{ChangingRate, DroppedFrames, FrameGeneration, Steady, TooLittleEvidence};
        !matches!(self, Steady | TooLittleEvidence | FrameGeneration | ChangingRate | DroppedFrames)
    }
}

/// One thing that a run shows. It displays as its kind, its message and its advice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about.
    pub kind: Kind,
    /// What was seen, in a sentence or two.
    pub message: String,
    /// The figures behind that, by name.
    pub evidence: BTreeMap<&'static str, f64>,
    /// What to try.
    pub advice: Advice,
}

impl Finding {
    pub(super) fn new(kind: Kind, message: impl Into<String>, advice: Advice) -> Self {
        Self { kind, message: message.into(), evidence: BTreeMap::new(), advice }
    }

    pub(super) fn evidence(mut self, name: &'static str, value: f64) -> Self {
        self.evidence.insert(name, rounded(value));
        self
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.kind.name(), self.message, self.advice)
    }
}
