//! The verdict, and the block to paste into a bug report.

use std::fmt::{self, Display};

use serde::Serialize;
use steadyframe::Schedule;
use steadyframe::analysis::{Episode, Finding, Grade, Headline, Stream, Verdict};
use steadyframe::log::{DisplaySource, Recording};

use super::facts::{Facts, Vsync};
use super::system::System;
use super::trials::{Trial, Trials};
use crate::wording::{self, WIDTH, as_text, figure, list, refresh_rates, rows};

const UNSEEN: &str = "This system does not tell when frames reach the screen. So the check saw any stall \
    of the program's, but not a frame that a compositor or the monitor dropped or repeated after that.";

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub system: System,
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(serialize_with = "as_text")]
    pub verdict: Headline,
    pub grade: Option<Grade>,
    pub episodes: Vec<Episode>,
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub facts: Facts,
}

impl Outcome {
    pub fn new(trials: &Trials, schedule: &Schedule) -> Self {
        let (facts, can_tear) = (Facts::new(trials, schedule), schedule.can_tear());
        let judge = |rows| Verdict::with_monitor(&Stream::from(&Recording::of(rows, can_tear)));
        let mut rows = trials.rows(schedule.throttle());
        let mut all = judge(rows.clone());
        // What is no fault describes a run of one pace, so it is told of the first trial alone.
        all.findings.retain(|it| it.kind.is_fault());
        if all.findings.is_empty() {
            rows.truncate(trials.frames_of(Trial::Vsync).len());
            all = judge(rows);
        }
        let (verdict, Verdict { grade, episodes, findings, .. }) = (all.headline(), all);
        Self { verdict, grade, episodes, findings, facts }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { verdict, findings, facts, .. } = &self.outcome;
        wording::verdict(f, *verdict, findings)?;
        let is_estimated = facts.timing_source == DisplaySource::Estimated;
        let next = (!verdict.is_fault())
            .then_some("If a game stutters, capture it and run `steadyframe report`.");
        for paragraph in is_estimated.then_some(UNSEEN).into_iter().chain(next) {
            write!(f, "\n{}", textwrap::fill(paragraph, WIDTH))?;
        }
        write!(f, "\n\nsteadyframe {} check", self.version)?;

        let System { os, desktop, session, compositor, shown_on, overrides, sleep_ms } =
            &self.system;
        let monitor = shown_on.monitor.as_ref();
        let is_other =
            |hz: &&f64| facts.reported_refresh_hz.is_none_or(|now| (*hz - now).abs() > 0.01);
        let modes_hz = monitor.and_then(|it| it.modes_hz.as_ref());
        let other_modes = modes_hz.into_iter().flatten().filter(is_other);
        let either = |answer: Option<bool>, yes: &str, no: &str| {
            answer.map(|it| if it { yes } else { no }.into())
        };
        let vsync = match facts.vsync {
            Vsync::Works => Some("works: it holds frames when on, and not when off"),
            Vsync::Ignored => Some("ignored: frames do not wait for the monitor"),
            Vsync::Forced => Some("forced: frames wait even when it is off"),
            Vsync::Unknown => None,
        };
        let source = match facts.timing_source {
            DisplaySource::PresentationTime => "measured, by the compositor",
            DisplaySource::Present => "measured, by the X server",
            _ => "estimated, from when swaps return",
        };
        let session = session.as_ref().map(|it| format!("session type {it}"));
        let windows = [Some(shown_on.window_system.into()), desktop.clone(), session];
        let overrides = overrides.iter().map(|(name, it)| Some(format!("{name}={it}")));
        let size = monitor.map(|it| format!("{}x{} at scale {:.2}", it.width, it.height, it.scale));
        let other_modes = list(other_modes.map(|&hz| figure(Some(hz), 2, " Hz")));
        let intervals = either(facts.intervals_above_1, "work", "do not work; a timer stands in");
        let latency_unit =
            if is_estimated { " ms with vsync, estimated" } else { " ms with vsync" };
        let of_frames = |count| format!("{count} in {} frames with vsync", facts.vsync_frames);
        let lines = [
            ("system", Some(os.clone())),
            ("window system", list(windows)),
            ("compositor", compositor.clone()),
            ("GL driver", Some(format!("{}, {}", shown_on.gl.vendor, shown_on.gl.renderer))),
            ("GL version", Some(shown_on.gl.version.clone())),
            ("overrides", list(overrides)),
            ("monitor", list([monitor.and_then(|it| it.name.clone()), size])),
            ("refresh rate", refresh_rates(facts.reported_refresh_hz, facts.measured_refresh_hz)),
            ("other modes", other_modes.or(modes_hz.map(|_| "none are listed".into()))),
            ("vsync", vsync.map(String::from)),
            ("intervals above 1", intervals),
            ("variable refresh", either(facts.variable_refresh, "on", "not for this window")),
            ("queued frames", facts.queue_depth.map(|it| it.to_string())),
            ("latency", figure(facts.latency_ms, 1, latency_unit)),
            ("missed refreshes", facts.missed_refreshes.map(of_frames)),
            ("display times", Some(source.into())),
            ("a 1 ms sleep", figure(*sleep_ms, 3, " ms")),
            ("limiter error", figure(facts.limiter_error_ms, 3, " ms or less in 95% of frames")),
        ];
        rows(f, &lines)
    }
}
