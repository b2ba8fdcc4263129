//! Whether the desktop is smooth, and what to try.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::Serialize;
use steadyframe::Notice;
use steadyframe::analysis::{self, Finding, Kind, Stream};
use steadyframe::log::{Recording, Row};

use super::facts::{Facts, Vsync};
use super::trials::{Trial, Trials};
use crate::decimals::rounded;
use crate::wording::paragraph;

/// A queue this deep is felt as input lag.
const DEEP_QUEUE: u8 = 3;

#[derive(Debug, Serialize)]
pub struct Verdict {
    verdict: &'static str,
    pub findings: Vec<Remark>,
}

/// It has the fields of a report's finding, and more kinds.
#[derive(Debug, Serialize)]
pub struct Remark {
    pub kind: &'static str,
    pub fault: bool,
    message: String,
    evidence: BTreeMap<&'static str, f64>,
    advice: String,
}

impl From<Finding> for Remark {
    fn from(Finding { kind, message, evidence, advice, .. }: Finding) -> Self {
        let advice = advice.to_string();
        Self { kind: kind.name(), fault: kind.is_fault(), message, evidence, advice }
    }
}

impl Verdict {
    pub fn new(trials: &Trials, facts: &Facts, can_tear: bool) -> Self {
        let rows = trials.frames_of(Trial::Vsync).iter().map(Row::new).collect();
        let synced = analysis::Verdict::of(&Stream::from(&Recording::of(rows, can_tear))).findings;
        let is_uneven = synced.iter().any(|it| it.kind.is_fault());
        let is_judged = synced.iter().all(|it| it.kind != Kind::TooLittleEvidence);
        let mut findings = Vec::from_iter(synced.into_iter().map(Remark::from));
        findings.extend((facts.vsync == Vsync::Forced).then(forced));
        findings.extend(trials.notices.iter().filter_map(|&it| misreport(it, facts)));
        findings.extend(facts.queue_depth.filter(|&depth| depth >= DEEP_QUEUE).map(deep_queue));
        findings.sort_by_key(|finding| !finding.fault);

        let verdict = match facts.vsync {
            Vsync::Ignored => "Vsync does not work here, so frames tear or judder.",
            _ if is_uneven => "Frames stutter here, even with vsync and almost nothing to draw.",
            _ if !is_judged => {
                "Too few frames were shown to tell. Keep the window in view, and let it finish."
            }
            _ if findings.iter().any(|it| it.fault) => {
                "Frames are smooth with vsync, but a setting can mislead other programs."
            }
            Vsync::Unknown => "Frames came evenly, but it is unknown whether vsync held them.",
            _ => {
                "This desktop is smooth. If a game stutters, capture it and run `steadyframe report`."
            }
        };
        Self { verdict, findings }
    }
}

fn forced() -> Remark {
    Remark {
        kind: Kind::VsyncForced.name(),
        fault: true,
        message: "Frames wait for the monitor with vsync off, so no program can run faster.".into(),
        evidence: BTreeMap::new(),
        advice: "Check the driver's control panel, and the overrides vblank_mode and __GL_SYNC_TO_VBLANK.".into(),
    }
}

/// The later trials disturb frames on purpose, so a notice counts only if the first one agrees.
fn misreport(notice: Notice, facts: &Facts) -> Option<Remark> {
    let Notice::RefreshMisreported { reported, measured_hz } = notice else { return None };
    facts.measured_refresh_hz.filter(|hz| (hz / measured_hz - 1.0).abs() < 0.01).map(|hz| Remark {
        kind: "refresh-misreported",
        fault: true,
        message: format!("The monitor is reported as {reported}, but takes frames at {hz:.2} Hz."),
        evidence: [("reported_hz", rounded(reported.hz())), ("measured_hz", hz)].into(),
        advice: "Check its mode in the display settings. With several monitors, windows may be \
                 synced to another one."
            .into(),
    })
}

fn deep_queue(depth: u8) -> Remark {
    Remark {
        kind: "deep-queue",
        fault: false,
        message: format!("The driver queues {depth} frames, so input shows that many refreshes late."),
        evidence: [("queue_depth", depth.into())].into(),
        advice: "For less lag, try the driver's low-latency setting, or a cap just under the refresh rate.".into(),
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verdict)?;
        self.findings.iter().try_for_each(|it| {
            writeln!(f)?;
            paragraph(f, it.kind, [&it.message, &it.advice])
        })
    }
}
