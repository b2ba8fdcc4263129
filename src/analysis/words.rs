//! Every finding and verdict in words, short or long.

use std::fmt::{self, Display};

use super::causes::{NEAR_S, NOTICE_S};
use super::episodes::{Episode, Grade};
use super::excerpt::{Basis, Excerpt};
use super::finding::{Evidence, FREEZE_MS, Finding, Kind, Kind::*};
use super::limits::Bound;
use super::stream::Origin;
use super::{Verdict, animation::is_raw};
use crate::{Mode, Reason};

/// A message names this many episodes, the worst.
const NAMED_EPISODES: usize = 4;
const OVERRIDES: &str = "Check the graphics driver's control panel, and the variables vblank_mode \
    and __GL_SYNC_TO_VBLANK. A virtual or remote display has no vsync.";
const FIT_THE_REFRESH: &str = "By a cap or lower settings, hold it at the refresh rate or a whole \
    fraction of that. Or switch variable refresh on.";
const RECORD_MORE: &str = "Record the same scene again, to see whether it happens at the same \
    places. PresentMon 2 also records how long the CPU and the GPU were busy.";

impl Kind {
    /// Scripts rely on these.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// The name, and a clause for the headline.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Steady => ("steady", ""),
            TooLittleEvidence => ("too-little-evidence", ""),
            FrameGeneration => ("frame-generation", ""),
            DroppedFrames => ("dropped-frames", ""),
            MayTear => ("may-tear", "it may tear"),
            Tearing => ("tearing", "the picture tears"),
            VsyncIgnored => ("vsync-ignored", "vsync does not work"),
            VsyncForced => ("vsync-forced", "the driver forces vsync on"),
            SlowMonitor => ("slow-monitor", "the monitor is slow"),
            RefreshMisreported => ("refresh-misreported", "the monitor is not at its rate"),
            OffTarget => ("limiter-misses-target", "the limiter misses its target"),
            OverBudget => ("work-over-budget", "the work takes too long"),
            LowRate => ("low-frame-rate", "the frame rate is too low"),
            SlowStretch => ("slow-stretch", "it slows down for a while"),
            RecurringHitch => ("recurring-hitch", "a hitch keeps coming back"),
            PresentModeChange => ("present-mode-change", "Windows changed the present mode"),
            UnevenCadence => ("uneven-cadence", "the rate does not fit the monitor"),
            UnevenDisplay => ("uneven-display", "frames are shown unevenly"),
            AnimationError => ("animation-error", "the motion is off"),
            Irregular => ("irregular-frames", "some frames come late"),
        }
    }
}

/// A verdict in a few words, as in `Stutters: the work takes too long.`
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Headline {
    grade: Option<Grade>,
    about: Option<Kind>,
    is_at_start: bool,
}

impl Verdict {
    /// The grade, and the first fault or else that it may tear.
    pub fn headline(&self) -> Headline {
        let main = self.findings.iter().find(|it| !it.kind.words().1.is_empty());
        Headline {
            grade: self.grade,
            about: main.map(|it| it.kind),
            is_at_start: main.is_some_and(Finding::is_notice),
        }
    }
}

impl Headline {
    /// Whether it tells of something wrong.
    pub fn is_fault(self) -> bool {
        self.about.is_some_and(Kind::is_fault)
    }
}

impl Display for Headline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (opening, about) = match (self.grade, self.about) {
            (None, _) => return f.write_str("Not enough to judge."),
            (_, None) => return f.write_str("Smooth."),
            (_, Some(MayTear)) => ("Smooth, but", MayTear),
            (Some(Grade::Smooth), Some(kind)) => ("Even frames, but", kind),
            (Some(Grade::SlightStutter), Some(kind)) => ("Slight stutter:", kind),
            (Some(Grade::Stutters), Some(kind)) => ("Stutters:", kind),
        };
        let when = if self.is_at_start { " as the capture began" } else { "" };
        write!(f, "{opening} {}{when}.", about.words().1)
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.message, self.advice).trim_end())
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Cpu { "CPU" } else { "GPU" })
    }
}

/// What was seen.
pub(super) fn message(kind: Kind, it: &Evidence, run: &Excerpt) -> String {
    let Evidence { from_seconds: from, to_seconds: to, fps, displayed_fps: shown, .. } = *it;
    let [hz, usual, work, period] =
        [it.refresh_hz, it.usual_fps, it.work_ms, it.period_s].map(Option::unwrap_or_default);
    let [target, reported] = it.setup.map_or([None; 2], |it| [it.paced_hz, it.reported_hz]);
    let [target, reported] = [target, reported].map(Option::unwrap_or_default);
    let (frames, dropped, torn) = (run.frames.len(), it.dropped_frames, it.torn_frames);
    let (span, budget) = (format!("From {from:.1} to {to:.1} s"), 1e3 / usual);
    let work_took = format!("took up to {work:.1} ms on the {}", it.bound.unwrap_or(Bound::Cpu));
    let begins_stall =
        |at_s: &&f64| it.episodes.iter().any(|it| (it.from_seconds - *at_s).abs() < NEAR_S);
    let titles = run.stream.new_titles_s.iter().filter(begins_stall).count();
    let what = match kind {
        Steady => steady(it, run.basis),
        TooLittleEvidence if is_sampled(run) => "The rows are samples and not every frame, so they cannot show stutter.".into(),
        TooLittleEvidence if run.stream.is_desktop() => "This is the desktop. It draws only when something changes, so its pauses may be no fault.".into(),
        TooLittleEvidence => {
            format!("{frames} frames in {:.1} s are too few to judge.", run.seconds)
        }
        FrameGeneration if run.bunched.is_empty() => "The driver adds frames of its own.".into(),
        FrameGeneration => "Presents come in bunches, as they do with frame generation.".into(),
        DroppedFrames => format!("{dropped} of {frames} frames never reached the screen."),
        MayTear => "Frames do not wait for the monitor, so the picture tears unless variable refresh or a compositor keeps it whole.".into(),
        Tearing if torn > 0 => {
            format!("At {fps:.0} fps on {hz:.0} Hz without vsync, {torn} frames took over part-way down the screen.")
        }
        Tearing => {
            format!("Without vsync, {fps:.0} fps outruns the {hz:.0} Hz monitor, so the picture tears unless a compositor keeps it whole.")
        }
        VsyncIgnored => format!("{span}, vsync was asked for and did not hold frames back."),
        VsyncForced => format!("With vsync off, frames still wait for the {hz:.2} Hz refresh."),
        SlowMonitor => format!("The monitor takes only {hz:.2} frames a second."),
        RefreshMisreported => format!("The monitor runs at {hz:.2} Hz and reports {reported:.2}."),
        OffTarget if it.worst.is_some() => "The system woke the limiter late.".into(),
        OffTarget => format!("The limiter aims for {target:.2} fps and gets {fps:.2}."),
        OverBudget if work > budget => {
            format!("Work {work_took}, which does not fit in {budget:.1} ms.")
        }
        OverBudget => format!("Work {work_took}, of the {budget:.1} ms that a frame has."),
        LowRate => "Under 24 fps the eye sees single pictures, and not motion.".into(),
        SlowStretch if it.stretches.len() == 1 => {
            format!("{span} it runs at {shown:.0} fps, where it usually has {usual:.0}.")
        }
        SlowStretch => format!("{span} it runs at {shown:.0} fps, where it usually has {usual:.0}. That is the worst of {} slow stretches.", it.stretches.len()),
        RecurringHitch if it.work_ms.is_none() => format!("A hitch comes every {period:.2} s."),
        RecurringHitch => format!("Every {period:.2} s, the program's own work {work_took}."),
        PresentModeChange => "Windows changed the present mode, as it does for an overlay.".into(),
        UnevenCadence => cadence(usual, hz),
        UnevenDisplay => "Frames were presented evenly, but reached the screen unevenly.".into(),
        AnimationError => match (it.speed, it.error_ms) {
            (Some(speed), _) => format!("Animation runs at {:.0}% of real time.", speed * 100.0),
            (_, Some(ms)) => {
                format!("Things move by a step that is a mean {ms:.1} ms off the screen's.")
            }
            _ => "Things move by other steps than the screen's.".into(),
        },
        Irregular if titles > 0 => {
            format!("Of those stalls, {titles} followed a new window title.")
        }
        Irregular if it.setup.is_some() => "The program's own work does not explain it.".into(),
        Irregular => "Nothing that was recorded tells why.".into(),
    };
    let when = when(it).unwrap_or_default();
    (if kind == Irregular { [when, what] } else { [what, when] }).join(" ").trim_end().into()
}

fn is_sampled(run: &Excerpt) -> bool {
    matches!(run.stream.origin, Origin::Samples)
}

fn steady(it: &Evidence, basis: Basis) -> String {
    let (fps, hz) = (it.displayed_fps, it.refresh_hz.unwrap_or_default());
    let remark = match (it.setup.map(|setup| setup.reason), &it.stretches[..], it.bound) {
        (_, [first, .., last], _) => format!(
            " That mean describes neither its {:.1} fps from {:.1} to {:.1} s nor its {:.1} from {:.1} to {:.1} s.",
            first.fps,
            first.from_seconds,
            first.to_seconds,
            last.fps,
            last.from_seconds,
            last.to_seconds
        ),
        (Some(Reason::RefreshAboveTarget | Reason::RefreshIsMultiple), ..) => {
            format!(" That is the target; the monitor runs at {hz:.2} Hz.")
        }
        (Some(Reason::SteppedDown), ..) => " The pacer has stepped down to fit the work.".into(),
        (Some(_), _, Some(busy)) => format!(" The {busy} has no time to spare."),
        _ => String::new(),
    };
    match basis {
        Basis::Display => format!("Frames reach the screen on time, at {fps:.2} fps.{remark}"),
        Basis::Presents => format!(
            "Frames are presented on time, at {fps:.2} fps.{remark} When they reached the screen was not measured."
        ),
    }
}

fn cadence(fps: f64, hz: f64) -> String {
    let refreshes = (hz / fps).round().max(1.0);
    let (slips_hz, early) =
        (refreshes * fps - hz, if refreshes > 1.0 { "cut short" } else { "skipped" });
    let (slip, period) = (if slips_hz > 0.0 { early } else { "repeated" }, 1.0 / slips_hz.abs());
    format!(
        "{fps:.2} fps does not fit a {hz:.2} Hz monitor, so every {period:.2} s a frame is {slip}."
    )
}

/// When the late frames came, and how bad they were.
fn when(it: &Evidence) -> Option<String> {
    let (late, Evidence { late_frames, freezes, .. }) = (it.worst?, it);
    let worst = match (late.cause, late.step_ms < late.expected_ms && late.dropped > 0) {
        (LowRate, _) => format!("stayed for {:.0} ms", late.step_ms),
        (_, true) => "leapt over a dropped frame".into(),
        _ => format!("stayed for {:.1} ms in place of {:.1}", late.step_ms, late.expected_ms),
    };
    if *late_frames == 1 {
        return Some(format!("One frame, at {:.1} s, {worst}.", late.at_s));
    }
    let mut named = it.episodes.clone();
    named.sort_by(|a, b| b.lost_ms.total_cmp(&a.lost_ms));
    named.truncate(NAMED_EPISODES);
    named.sort_by(|a, b| a.from_seconds.total_cmp(&b.from_seconds));
    let time = |&Episode { from_seconds: from, to_seconds: to, .. }| match to - from < 0.5 {
        true => format!("at {from:.1} s"),
        false => format!("from {from:.1} to {to:.1} s"),
    };
    let mut times = Vec::from_iter(named.iter().map(time)).join(", ");
    times.extend(
        (it.episodes.len() > named.len()).then(|| format!(", {} times in all", it.episodes.len())),
    );
    let how = if it.has_early_frames { "late or early" } else { "late" };
    let mut text = format!(
        "{late_frames} frames came {how}: {times}. The worst, at {:.1} s, {worst}.",
        late.at_s
    );
    text.extend(
        (*freezes > 1)
            .then(|| format!(" The picture froze for over {FREEZE_MS} ms {freezes} times.")),
    );
    Some(text)
}

/// What to try. It never asks for what was in effect, or for what was recorded.
pub(super) fn advice(kind: Kind, it: &Evidence, run: &Excerpt) -> &'static str {
    let (is_own, reason) = (it.setup.is_some(), it.setup.map(|setup| setup.reason));
    let vsync = match it.setup.map(|setup| (setup.mode, setup.reason)) {
        Some((Mode::Vsync, _) | (_, Reason::RefreshIsTarget)) => "",
        Some((_, Reason::VsyncIgnored | Reason::VsyncUnavailable)) => "",
        Some(_) => "For a whole frame in each refresh, try the mode `vsync`.",
        None if it.has_vsync => "",
        None => "Try the game's vsync setting.",
    };
    let lighten = match it.bound {
        _ if is_own => "Lighten the work, or aim for a lower frame rate.",
        Some(Bound::Cpu) => "The CPU is the limit, so a lower resolution will not help.",
        Some(Bound::Gpu) => "The GPU is the limit, so lower the resolution or the settings.",
        None => "If the scene was heavy, lower the graphics settings.",
    };
    let work_fits = it.work_ms.zip(it.usual_fps).is_some_and(|(ms, fps)| ms * fps < 1e3);
    let has_busy_times = is_own || run.frames.iter().any(|frame| frame.gpu.get().is_some());
    let is_early = it.to_seconds < NOTICE_S;
    match kind {
        Steady if it.bound.is_some() || reason == Some(Reason::SteppedDown) => lighten,
        Steady if !is_own => "",
        TooLittleEvidence if is_sampled(run) => "In MangoHud, set log_interval=0.",
        TooLittleEvidence => "Record ten seconds or more of a program that is in view and moving.",
        FrameGeneration => "Go by the figures for the screen.",
        VsyncIgnored | VsyncForced => OVERRIDES,
        SlowMonitor => "Look for a faster mode in the display settings.",
        RefreshMisreported => "Check its mode. A busy compositor or a second monitor can do this.",
        OffTarget if it.worst.is_some() => "Close other busy programs, and check power saving.",
        OffTarget => "Rounded sleeps do this. Use the limiter `precise`.",
        OverBudget if is_own && !it.has_vsync && work_fits => vsync,
        OverBudget | LowRate | SlowStretch => lighten,
        RecurringHitch if it.work_ms.is_some() => {
            "Look for what it does that often, such as saving."
        }
        RecurringHitch => "Look for what runs that often, such as a monitoring tool.",
        PresentModeChange if is_early => {
            "So early, the overlay is often the capture tool's own. Judge the capture from 3 s on."
        }
        PresentModeChange => "Switch overlays and notices off.",
        UnevenCadence if !is_own => FIT_THE_REFRESH,
        AnimationError if it.speed.is_some() || is_raw(run) => "Move things by the pacer's delta.",
        UnevenDisplay if it.dropped_frames > 1 && !it.has_vsync => vsync,
        Irregular if !has_busy_times => RECORD_MORE,
        Irregular | UnevenDisplay => "Record it again with other programs closed, and compare.",
        Steady | DroppedFrames | MayTear | Tearing | UnevenCadence | AnimationError => vsync,
    }
}
