//! What is printed when a run or a simulation ends.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Serialize, Serializer};
use steadyframe::analysis::{
    Basis, Bound, Episode, Finding, Grade, Headline, LongFrame, Part, Stream, Verdict,
};
use steadyframe::log::{Counts, DisplaySource, Recording};
use steadyframe::sim::Score;
use steadyframe::{Mode, Pacing, Rate, Reason, Schedule, Status, TimingSource};

use crate::decimals::{ms, rounded};
use crate::wording::{self, as_text, figure, list, refresh_rates, rows};

#[derive(Serialize)]
pub struct Summary {
    #[serde(skip)]
    status: Status,
    mode: Pacing,
    requested_mode: Mode,
    reason: Reason,
    frames: u64,
    seconds: f64,
    start_up: Option<Part>,
    /// What the FPS and the verdict cover.
    judged: Part,
    judged_by: Basis,
    fps: Option<f64>,
    lost_frames: Option<u64>,
    bound: Option<Bound>,
    target_hz: Option<f64>,
    reported_refresh_hz: Option<f64>,
    measured_refresh_hz: Option<f64>,
    #[serde(serialize_with = "as_in_the_log")]
    timing_source: TimingSource,
    #[serde(flatten)]
    counts: Counts,
    #[serde(flatten)]
    pub simulated: Option<Seen>,
    notices: Vec<String>,
    #[serde(serialize_with = "as_text")]
    verdict: Headline,
    grade: Option<Grade>,
    episodes: Vec<Episode>,
    hitches: Vec<LongFrame>,
    findings: Vec<Finding>,
}

/// What a viewer of a simulated screen would have seen.
#[derive(Serialize)]
pub struct Seen {
    scored_from_seconds: f64,
    animation_error_ms: Option<f64>,
    worst_animation_error_ms: Option<f64>,
    tears: u64,
    latency_ms: Option<f64>,
}

fn as_in_the_log<S: Serializer>(source: &TimingSource, to: S) -> Result<S::Ok, S::Error> {
    DisplaySource::from(*source).serialize(to)
}

impl Seen {
    pub fn new(score: &Score, from: Duration) -> Self {
        let known = |span| (score.frames() >= 3).then(|| ms(span));
        Self {
            scored_from_seconds: from.as_secs_f64(),
            animation_error_ms: known(score.mean_animation_error()),
            worst_animation_error_ms: known(score.worst_animation_error()),
            tears: score.tears(),
            latency_ms: known(score.mean_latency()),
        }
    }
}

impl Summary {
    pub fn new(
        schedule: &Schedule,
        elapsed: Duration,
        recording: &Recording,
        notices: Vec<String>,
        new_titles_s: Vec<f64>,
    ) -> Self {
        let mut stream = Stream::from(recording);
        stream.new_titles_s = new_titles_s;
        let verdict = Verdict::of(&stream);
        let (headline, Verdict { grade, figures, episodes, hitches, findings, .. }) =
            (verdict.headline(), verdict);
        let (time, settings, now) = (schedule.time(), schedule.settings(), schedule.status());
        // Closing a window moves the focus, which starts a probe that has no frames yet.
        let paced = schedule
            .recent_frames()
            .rev()
            .find(|frame| frame.settings == settings && frame.status.reason != Reason::Probing);
        let status =
            paced.filter(|_| now.reason == Reason::Probing).map_or(now, |frame| frame.status);
        let target_hz = match (settings.mode, status.pacing) {
            (Mode::Auto | Mode::Limiter, _) => Some(settings.target.hz()),
            (_, Pacing::Limiter) => status.frame_hz,
            _ => None,
        };
        Self {
            status,
            mode: status.pacing,
            requested_mode: settings.mode,
            reason: status.reason,
            frames: time.frame_count(),
            seconds: rounded(elapsed.as_secs_f64()),
            start_up: figures.start_up,
            judged: figures.judged,
            judged_by: figures.judged_by,
            fps: figures.fps,
            lost_frames: figures.lost_frames,
            bound: figures.bound,
            target_hz: target_hz.map(rounded),
            reported_refresh_hz: status.reported_refresh.map(Rate::hz).map(rounded),
            measured_refresh_hz: status.measured_refresh_hz.map(rounded),
            timing_source: status.timing_source,
            counts: recording.counts,
            simulated: None,
            notices,
            verdict: headline,
            grade,
            episodes,
            hitches,
            findings,
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Part { from_seconds, to_seconds, .. }, Self { frames, seconds, .. }) =
            (self.judged, self);
        let kind = if self.simulated.is_some() { "simulated frames" } else { "frames" };
        write!(f, "{frames} {kind} in {seconds:.2} s")?;
        let hidden_s = to_seconds - from_seconds - self.judged.seconds.unwrap_or(0.0);
        let count = |all: u64, judged: Option<u64>| match all.saturating_sub(judged.unwrap_or(0)) {
            0 => Some(all.to_string()),
            earlier => Some(format!("{all}, of which {earlier} before {from_seconds:.1} s")),
        };
        let source = match self.timing_source {
            TimingSource::HandOver => "estimated, from the hand-over to a compositor",
            source => source.name(),
        };
        let has_feedback = self.judged_by == Basis::Display || self.counts.dropped_frames > 0;
        let span = format!("from {from_seconds:.1} to {to_seconds:.1} s");
        let missed = self
            .judged
            .missed_refreshes
            .and_then(|it| count(self.counts.missed_refreshes, Some(it)));
        let dropped = count(self.counts.dropped_frames, self.judged.dropped_frames);
        let lines = [
            ("frame rate", self.fps.map(|fps| format!("{fps:.2} fps {span}"))),
            ("hidden", figure((hidden_s >= 0.1).then_some(hidden_s), 1, " s, not judged")),
            ("pacing", Some(self.status.to_string())),
            ("target", figure(self.target_hz, 2, " fps")),
            ("refresh rate", refresh_rates(self.reported_refresh_hz, self.measured_refresh_hz)),
            ("display times", Some(source.into())),
            ("missed refreshes", missed),
            ("dropped frames", dropped.filter(|_| has_feedback)),
        ];
        rows(f, &lines)?;
        if let Some(seen) = &self.simulated {
            write!(f, "\nOn the simulated screen, from {} s on:", seen.scored_from_seconds)?;
            let mean = figure(seen.animation_error_ms, 3, " ms mean");
            let error = list([mean, figure(seen.worst_animation_error_ms, 3, " ms worst")]);
            let (tears, latency) = (seen.tears.to_string(), figure(seen.latency_ms, 1, " ms mean"));
            rows(f, &[("animation error", error), ("tears", Some(tears)), ("latency", latency)])?;
        }
        write!(f, "\n\n")?;
        if self.start_up.is_none() && self.judged.frames < *frames {
            writeln!(
                f,
                "This verdict is only on the frames {span}. For all, use --log and `report`."
            )?;
        }
        wording::verdict(f, self.verdict, &self.findings)
    }
}
