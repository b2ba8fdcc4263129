//! What is printed when a run or a simulation ends.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Serialize, Serializer};
use steadyframe::analysis::{Basis, Bound, LongFrame, Part, Stream, Verdict};
use steadyframe::log::{Counts, DisplaySource, Recording};
use steadyframe::sim::Score;
use steadyframe::{Mode, Pacing, Rate, Reason, Schedule, Status, TimingSource};

use crate::decimals::{ms, rounded};
use crate::wording::{Worded, count, figure, worst_hitches};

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
    /// What the FPS, the hitches and the findings cover.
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
    hitches: Vec<LongFrame>,
    findings: Vec<Worded>,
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
    ) -> Self {
        let Verdict { figures, hitches, findings, .. } = Verdict::of(&Stream::from(recording));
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
            hitches,
            findings: Worded::all(findings, true),
        }
    }

    /// The one FPS and its span, and then each part of the run that those leave out.
    fn spans(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Part { frames, from_seconds, to_seconds, .. } = self.judged;
        let kind = if self.simulated.is_some() { "simulated frames" } else { "frames" };
        writeln!(
            f,
            "{} from {from_seconds:.1} to {to_seconds:.1} s, of {} {kind} in {:.2} s",
            figure(self.fps, 2, " fps"),
            self.frames,
            self.seconds
        )?;
        let (starting, start_up_s) =
            self.start_up.map_or((0, 0.0), |it| (it.frames, it.to_seconds));
        if starting > 0 {
            writeln!(
                f,
                "  start-up          {} in {start_up_s:.1} s, left out",
                count(starting, "frame", "frames")
            )?;
        }
        match self.frames.saturating_sub(starting + frames) {
            0 => {}
            others => writeln!(
                f,
                "  also left out     {}, paced in another way or long past",
                count(others, "frame", "frames")
            )?,
        }
        let hidden_s = to_seconds - from_seconds - self.judged.seconds.unwrap_or(0.0);
        if hidden_s >= 0.1 {
            writeln!(f, "  hidden            {hidden_s:.1} s, left out")?;
        }
        Ok(())
    }

    fn losses(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { missed_refreshes, dropped_frames, unseen_frames, .. } = self.counts;
        let of_all = |all: u64, judged: Option<u64>| match all.saturating_sub(judged.unwrap_or(0)) {
            0 => all.to_string(),
            outside => format!("{all}, of which {outside} in what is left out"),
        };
        if let Some(lost) = self.lost_frames.filter(|&lost| lost > 0) {
            writeln!(f, "  lost frames       {lost} fewer came than the pacing aimed for")?;
        }
        if let Some(worst) = worst_hitches(&self.hitches) {
            writeln!(f, "  hitches           {worst}")?;
        }
        writeln!(
            f,
            "  missed refreshes  {}",
            of_all(missed_refreshes, self.judged.missed_refreshes)
        )?;
        write!(f, "  dropped frames    {}", of_all(dropped_frames, self.judged.dropped_frames))?;
        // The first few frames go unseen in any run.
        if unseen_frames > self.frames / 10 {
            write!(f, "; nothing told whether {unseen_frames} others were shown")?;
        }
        Ok(())
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans(f)?;
        writeln!(f, "  pacing            {}", self.status)?;
        if let Some(hz) = self.target_hz {
            writeln!(f, "  target            {hz:.2} fps")?;
        }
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
        self.losses(f)?;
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
