//! Phrases that the summary and the report share.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;
use steadyframe::analysis::{Advice, Finding, Kind, LongFrame};

const WRAP_AT: usize = 96;
/// The text names this many hitches. JSON has them all.
const WORST_HITCHES: usize = 4;

/// A number with its unit, or `unknown`.
pub fn figure(value: Option<f64>, decimals: usize, unit: &str) -> String {
    value.map_or("unknown".into(), |value| format!("{value:.decimals$}{unit}"))
}

/// `1 frame`, or `2 frames`.
pub fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The worst few in order of time, as in `62 ms at 2.1 s, 48 ms at 9.0 s and 5 more`.
pub fn worst_hitches(hitches: &[LongFrame]) -> Option<String> {
    let mut by_length = hitches.to_vec();
    by_length.sort_by(|a, b| b.duration_ms.total_cmp(&a.duration_ms));
    // Several in one stumble are one moment to the player.
    let mut worst: Vec<LongFrame> = Vec::new();
    for hitch in by_length {
        if worst.len() < WORST_HITCHES
            && worst.iter().all(|it| (it.at_seconds - hitch.at_seconds).abs() > 0.25)
        {
            worst.push(hitch);
        }
    }
    worst.sort_by(|a, b| a.at_seconds.total_cmp(&b.at_seconds));
    let named: Vec<_> = worst
        .iter()
        .map(|it| format!("{:.0} ms at {:.1} s", it.duration_ms, it.at_seconds))
        .collect();
    let more = match hitches.len() - worst.len() {
        0 => String::new(),
        rest => format!(" and {rest} more"),
    };
    (!named.is_empty()).then(|| named.join(", ") + &more)
}

/// A finding as it is printed, in text or JSON.
#[derive(Serialize)]
pub struct Worded {
    #[serde(serialize_with = "by_name")]
    pub kind: Kind,
    pub fault: bool,
    message: String,
    pub evidence: BTreeMap<&'static str, f64>,
    advice: String,
}

fn by_name<S: serde::Serializer>(kind: &Kind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.name())
}

impl Worded {
    /// Advice for a run of our own names our flags.
    pub fn all(findings: Vec<Finding>, is_own_run: bool) -> Vec<Self> {
        let word = |Finding { kind, message, evidence, advice, .. }| {
            let with_flags = in_flags(advice).filter(|_| is_own_run);
            let advice = with_flags.map_or_else(|| advice.to_string(), str::to_owned);
            Self { kind, fault: kind.is_fault(), message, evidence, advice }
        };
        findings.into_iter().map(word).collect()
    }
}

fn in_flags(advice: Advice) -> Option<&'static str> {
    Some(match advice {
        Advice::VsyncForMoreFrames => "For more frames, try --mode vsync.",
        Advice::VsyncForWholeFrames => "For whole frames, try --mode vsync.",
        Advice::VsyncForEachRefresh => "For one frame in each refresh, try --mode vsync.",
        Advice::Vsync | Advice::CapAtTheDisplayedRate => "Try --mode vsync.",
        Advice::WholeFraction => "Try --mode auto.",
        Advice::FitTheRefresh => {
            "Try --mode vsync, or --mode auto, which draws each frame for the refresh that shows it."
        }
        Advice::LessWork => {
            "Lighten the work, or aim lower: with --hz or --steady in auto, or with --swap-interval 2."
        }
        Advice::PreciseLimiter => {
            "Sleeps that are rounded, or that start from the previous frame, do this. Try --limiter precise."
        }
        Advice::AvoidTheTimer => {
            "The system's timer is coarse, or the machine is busy. Try --mode vsync, or switch off power saving."
        }
        Advice::LookInTheProgram => {
            "If --hitch is on, this is it. Otherwise look for something that runs at that period."
        }
        Advice::CaptureAgain => "Close other busy programs, and check power saving.",
        Advice::StepByDelta => "Try --mode auto with --motion delta.",
        Advice::DisplayTrueDelta => {
            "It carries the CPU clock's scheduling noise. Try --motion delta."
        }
        Advice::SteadierClock => {
            "This display asks for frames too unevenly to predict. Try --mode limiter, or a smaller --size."
        }
        Advice::WaitBeforeSwap => "Try --wait before-swap, or --mode vsync.",
        _ => return None,
    })
}

impl Display for Worded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        paragraph(f, self.kind.name(), [&self.message, &self.advice])
    }
}

/// `name`, and then the texts, wrapped and indented.
pub fn paragraph(f: &mut fmt::Formatter<'_>, name: &str, texts: [&str; 2]) -> fmt::Result {
    write!(f, "{name}:")?;
    let mut column = name.len() + 1;
    for word in texts.into_iter().flat_map(str::split_whitespace) {
        if column + 1 + word.len() > WRAP_AT {
            write!(f, "\n ")?;
            column = 1;
        }
        write!(f, " {word}")?;
        column += 1 + word.len();
    }
    Ok(())
}
