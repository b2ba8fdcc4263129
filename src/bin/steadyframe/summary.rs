//! What is printed when a run or a simulation ends.

use std::fmt::{self, Display};
use std::time::Duration;

use anyhow::Result;
use serde::{Serialize, Serializer};
use steadyframe::sim::Score;
use steadyframe::{Mode, Pacing, Rate, Reason, Schedule, TimingSource};

use crate::analysis::{Finding, diagnose};
use crate::log::{DisplaySource, ms, rounded};
use crate::run::{Counts, Recording};
use crate::{output, wording};

#[derive(Serialize)]
pub struct Summary {
    mode: Pacing,
    requested_mode: Mode,
    reason: Reason,
    frames: u64,
    seconds: f64,
    fps: Option<f64>,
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
    pub fn new(schedule: &Schedule, elapsed: Duration, mut recording: Recording) -> Self {
        recording.stream.can_tear &= schedule.can_tear();
        let (time, settings, now) = (schedule.time(), schedule.settings(), schedule.status());
        // Closing a window moves the focus, which starts a probe that has no frames yet.
        let paced = schedule
            .recent_frames()
            .rev()
            .find(|frame| frame.settings == settings && frame.status.reason != Reason::Probing);
        let status =
            paced.filter(|_| now.reason == Reason::Probing).map_or(now, |frame| frame.status);
        let intervals = time.frame_count().saturating_sub(1) as f64;
        let target_hz = match (settings.mode, status.pacing) {
            (Mode::Auto | Mode::Limiter, _) => Some(settings.target.hz()),
            (_, Pacing::Limiter) => status.frame_hz,
            _ => None,
        };
        Self {
            mode: status.pacing,
            requested_mode: settings.mode,
            reason: status.reason,
            frames: time.frame_count(),
            seconds: rounded(elapsed.as_secs_f64()),
            fps: (!time.total().is_zero()).then(|| rounded(intervals / time.total().as_secs_f64())),
            target_hz: target_hz.map(rounded),
            reported_refresh_hz: status.reported_refresh.map(Rate::hz).map(rounded),
            measured_refresh_hz: status.measured_refresh_hz.map(rounded),
            timing_source: status.timing_source,
            counts: recording.counts,
            simulated: None,
            notices: recording.notices,
            findings: diagnose(&recording.stream),
        }
    }

    pub fn print(&self, json: bool) -> Result<()> {
        if json { output::print(serde_json::to_string(self)?) } else { output::print(self) }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use wording::figure;

        let kind = if self.simulated.is_some() { "simulated frames" } else { "frames" };
        writeln!(
            f,
            "{} {kind} in {:.2} s, mean {}",
            self.frames,
            self.seconds,
            figure(self.fps, 2, " fps")
        )?;
        let target = self.target_hz.map(|hz| format!(", target {hz:.2} Hz")).unwrap_or_default();
        writeln!(f, "  pacing            {}{target} ({})", self.mode.name(), self.reason)?;
        writeln!(
            f,
            "  refresh rate      reported {}, measured {}",
            figure(self.reported_refresh_hz, 2, " Hz"),
            figure(self.measured_refresh_hz, 3, " Hz")
        )?;
        let source = match self.timing_source {
            TimingSource::HandOver => "estimated, from the hand-over to a compositor",
            source => source.name(),
        };
        writeln!(f, "  display times     {source}")?;
        let Counts { missed_refreshes, dropped_frames, unseen_frames } = self.counts;
        writeln!(f, "  missed refreshes  {missed_refreshes}")?;
        write!(f, "  dropped frames    {dropped_frames}")?;
        // The first few frames go unseen in any run.
        if unseen_frames > self.frames / 10 {
            write!(f, "; nothing told whether {unseen_frames} others were shown")?;
        }
        if let Some(seen) = &self.simulated {
            writeln!(f, "\nOn the simulated screen, from {} s on:", seen.scored_from_seconds)?;
            writeln!(
                f,
                "  animation error   mean {}, worst {}",
                figure(seen.animation_error_ms, 3, " ms"),
                figure(seen.worst_animation_error_ms, 3, " ms")
            )?;
            writeln!(f, "  tears             {}", seen.tears)?;
            write!(f, "  latency           mean {}", figure(seen.latency_ms, 1, " ms"))?;
        }
        self.findings.iter().try_for_each(|finding| write!(f, "\n{finding}"))
    }
}
