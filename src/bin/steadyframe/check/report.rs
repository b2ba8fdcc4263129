//! The block to paste into a bug report.

use std::fmt::{self, Display};

use crate::text::plain;
use serde::Serialize;
use steadyframe::log::DisplaySource;

use super::facts::Facts;
use super::system::System;
use super::verdict::Verdict;
use crate::wording::{count, figure};

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub system: System,
    #[serde(flatten)]
    pub facts: Facts,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "steadyframe {} check", self.version)?;
        for lines in [&self.system_lines()[..], &self.fact_lines()] {
            lines.iter().try_for_each(|(name, text)| writeln!(f, "  {name:18} {}", plain(text)))?;
            writeln!(f)?;
        }
        write!(f, "{}", self.verdict)
    }
}

impl Report {
    fn system_lines(&self) -> [(&str, String); 7] {
        let System { os, desktop, session, shown_on, overrides, .. } = &self.system;
        let mut windows = shown_on.window_system.to_owned();
        windows.extend(desktop.as_ref().map(|name| format!(", {name}")));
        windows.extend(session.as_ref().map(|kind| format!(", session type {kind}")));
        let monitor = shown_on.monitor.as_ref().map(|it| {
            let name = it.name.as_deref().unwrap_or("unnamed");
            format!("{name}, {}x{} at scale {:.2}", it.width, it.height, it.scale)
        });
        let overrides = Vec::from_iter(overrides.iter().map(|(name, it)| format!("{name}={it}")));
        [
            ("system", os.clone()),
            ("window system", windows),
            ("GL vendor", shown_on.gl.vendor.clone()),
            ("GL renderer", shown_on.gl.renderer.clone()),
            ("GL version", shown_on.gl.version.clone()),
            ("monitor", known(monitor)),
            ("overrides", if overrides.is_empty() { "none".into() } else { overrides.join(" ") }),
        ]
    }

    fn fact_lines(&self) -> [(&str, String); 9] {
        let facts = &self.facts;
        let either =
            |answer: Option<bool>, yes, no| known(answer.map(|it| if it { yes } else { no }));
        let (source, basis) = match facts.timing_source {
            DisplaySource::PresentationTime => ("measured, by the compositor", ""),
            DisplaySource::SyncControl => ("measured, by GLX sync control", ""),
            _ => ("estimated, from when swaps return", ", estimated"),
        };
        let [reported, measured] = [(facts.reported_refresh_hz, 2), (facts.measured_refresh_hz, 3)]
            .map(|(hz, decimals)| figure(hz, decimals, " Hz"));
        let [sleep, error] =
            [self.system.sleep_ms, facts.limiter_error_ms].map(|ms| figure(ms, 3, " ms"));
        let missed = facts
            .missed_refreshes
            .map(|it| format!("{it} in {} frames with vsync", facts.vsync_frames));
        [
            ("refresh rate", format!("reported {reported}, measured {measured}")),
            ("vsync", facts.vsync.to_string()),
            (
                "intervals above 1",
                either(facts.intervals_above_1, "work", "do not work; a timer stands in"),
            ),
            ("queue depth", known(facts.queue_depth.map(|it| count(it.into(), "frame", "frames")))),
            ("variable refresh", either(facts.variable_refresh, "on", "not for this window")),
            ("display times", source.into()),
            (
                "timer precision",
                format!("a 1 ms sleep takes {sleep}; the limiter's p95 error is {error}"),
            ),
            ("missed refreshes", known(missed)),
            ("latency", known(facts.latency_ms.map(|ms| format!("{ms:.1} ms with vsync{basis}")))),
        ]
    }
}

fn known(value: Option<impl Display>) -> String {
    value.map_or("unknown".into(), |value| value.to_string())
}
