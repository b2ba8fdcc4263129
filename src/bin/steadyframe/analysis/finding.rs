use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use crate::log::rounded;

const WRAP_AT: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Steady,
    TooLittleEvidence,
    VsyncIgnored,
    VsyncForced,
    OverBudget,
    RecurringHitch,
    OffTarget,
    CoarseTimer,
    Irregular,
    Beat,
    UnevenCadence,
    NoisyDelta,
    WrongSpeed,
    UnevenWork,
}

impl Kind {
    /// Scripts rely on these.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steady => "steady",
            Self::TooLittleEvidence => "too-little-evidence",
            Self::VsyncIgnored => "vsync-ignored",
            Self::VsyncForced => "vsync-forced",
            Self::OverBudget => "work-over-budget",
            Self::RecurringHitch => "recurring-hitch",
            Self::OffTarget => "limiter-misses-target",
            Self::CoarseTimer => "coarse-timer",
            Self::Irregular => "irregular-frames",
            Self::Beat => "beat",
            Self::UnevenCadence => "uneven-cadence",
            Self::NoisyDelta => "noisy-delta",
            Self::WrongSpeed => "wrong-speed",
            Self::UnevenWork => "uneven-work",
        }
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub fault: bool,
    pub message: String,
    pub evidence: BTreeMap<&'static str, f64>,
    pub advice: String,
}

impl Finding {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        let fault = !matches!(kind, Kind::Steady | Kind::TooLittleEvidence);
        Self {
            kind,
            fault,
            message: message.into(),
            evidence: BTreeMap::new(),
            advice: String::new(),
        }
    }

    pub fn evidence(mut self, name: &'static str, value: f64) -> Self {
        self.evidence.insert(name, rounded(value));
        self
    }

    pub fn advice(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    /// Whether most frames still come at the intended rate, so that it can be set against the
    /// monitor's.
    pub fn keeps_the_rate(&self) -> bool {
        !matches!(self.kind, Kind::OverBudget | Kind::OffTarget)
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.kind.name())?;
        let mut column = self.kind.name().len() + 1;
        for word in self.message.split_whitespace().chain(self.advice.split_whitespace()) {
            if column + 1 + word.len() > WRAP_AT {
                write!(f, "\n ")?;
                column = 1;
            }
            write!(f, " {word}")?;
            column += 1 + word.len();
        }
        Ok(())
    }
}
