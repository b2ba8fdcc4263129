//! A stream in three lines: how it ran, what was wrong, and when.

use steadyframe::analysis::{Bound, Figures, Kind};

use super::Entry;
use crate::wording::{Worded, count, worst_hitches};

pub(super) fn how_it_ran(entry: &Entry) -> String {
    let Figures { fps, displayed_fps, judged, bound, sampled, .. } = entry.figures;
    let rate = match (displayed_fps, fps) {
        (Some(shown), Some(fps)) if (fps / shown - 1.0).abs() > 0.02 => {
            format!("{shown:.1} fps on the screen, of {fps:.1} presented")
        }
        (Some(shown), _) => format!("{shown:.1} fps on the screen"),
        (None, Some(fps)) if sampled => format!("about {fps:.1} fps"),
        (None, Some(fps)) => format!("{fps:.1} fps presented (the screen was not seen)"),
        (None, None) => "an unknown rate".into(),
    };
    let length = match judged.seconds {
        Some(seconds) => format!("for {seconds:.1} s"),
        None => format!("in {}", count(judged.frames, "sample", "samples")),
    };
    let limit = match bound {
        Some(Bound::Cpu) => ", limited by the CPU",
        Some(Bound::Gpu) => ", limited by the GPU",
        None => "",
    };
    format!("{rate} {length}{limit}")
}

pub(super) fn what_was_wrong(entry: &Entry) -> String {
    let said = |is_fault| {
        let findings = entry.findings.iter().filter(|it| it.fault == is_fault);
        findings.filter_map(in_a_phrase).collect::<Vec<_>>().join("; ")
    };
    match (said(true), said(false)) {
        _ if entry.findings[0].kind == Kind::TooLittleEvidence => {
            "there is too little to tell".into()
        }
        (faults, remarks) if faults.is_empty() && remarks.is_empty() => "no fault".into(),
        (faults, remarks) if faults.is_empty() => format!("no fault, but {remarks}"),
        (faults, remarks) if remarks.is_empty() => faults,
        (faults, remarks) => format!("{faults}; {remarks}"),
    }
}

pub(super) fn when(entry: &Entry) -> String {
    let stretch = |it: &steadyframe::analysis::Stretch| {
        format!("{:.0} fps from {:.1} to {:.1} s", it.fps, it.from_seconds, it.to_seconds)
    };
    let slowest = entry.stretches.iter().min_by(|a, b| a.fps.total_cmp(&b.fps));
    let slowest = slowest.filter(|_| entry.stretches.len() > 1).map(stretch);
    let moments: Vec<String> = slowest.into_iter().chain(worst_hitches(&entry.hitches)).collect();
    match entry.findings[0] {
        _ if !moments.is_empty() => moments.join("; "),
        Worded { kind: Kind::TooLittleEvidence, .. } => "unknown".into(),
        Worded { fault: true, .. } => "all the time".into(),
        _ => "no hitch, and one rate throughout".into(),
    }
}

fn in_a_phrase(finding: &Worded) -> Option<String> {
    let value = |name| finding.evidence.get(name).copied().unwrap_or(0.0);
    let hitches = |name| count(value(name) as u64, "hitch", "hitches");
    Some(match finding.kind {
        Kind::FrameGeneration => "frames are generated".into(),
        Kind::ChangingRate => "the rate changes".into(),
        Kind::DroppedFrames => format!("{} frames never shown", value("dropped_frames")),
        Kind::VsyncIgnored => "vsync is ignored".into(),
        Kind::VsyncForced => "vsync is forced".into(),
        Kind::SlowMonitor => "the monitor is too slow".into(),
        Kind::OverBudget => "too much work for the rate".into(),
        Kind::OffTarget => "the limiter misses its target".into(),
        Kind::CoarseTimer => "the limiter wakes unevenly".into(),
        Kind::LowRate => "too slow to look like motion".into(),
        Kind::SlowStretch => "a slow stretch".into(),
        Kind::RecurringHitch => format!("a hitch every {:.2} s", value("period_s")),
        Kind::PresentModeChange => format!("{} at a change of present mode", hitches("hitches")),
        Kind::Irregular if value("freezes") > 0.0 => {
            count(value("freezes") as u64, "freeze", "freezes")
        }
        Kind::Irregular if value("long_frames") > 0.0 => {
            format!("{} with no known cause", hitches("long_frames"))
        }
        Kind::Irregular => "frames are often late".into(),
        Kind::Beat => format!("a slip every {:.1} s", value("period_s")),
        Kind::UnevenCadence => "the rate does not fit the monitor".into(),
        Kind::UnevenDisplay | Kind::UnevenWork => "frames are shown unevenly".into(),
        Kind::NoisyDelta | Kind::AnimationError => "motion is uneven".into(),
        Kind::WrongSpeed => "animation runs at the wrong speed".into(),
        _ => return None,
    })
}
