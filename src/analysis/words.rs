//! Every finding and verdict in words, short or long.

use std::fmt::{self, Display};

use super::causes::NEAR_S;
use super::episodes::{Episode, Grade};
use super::excerpt::{Basis, Excerpt};
use super::finding::{Evidence, FREEZE_MS, Finding, Kind, Kind::*};
use super::lateness::Late;
use super::limits::Bound;
use super::stretches::Stretch;
use super::{Verdict, animation::is_raw};
use crate::Mode;
use crate::Reason::{self, RefreshAboveTarget, RefreshIsMultiple, SteppedDown};

/// A message names this many episodes, the worst.
const NAMED_EPISODES: usize = 4;
const SAMPLES: &str = "The rows are samples and not every frame, so they cannot show stutter.";
const DESKTOP: &str =
    "The desktop draws only when something changes, so its pauses may be no fault.";
const UNSEEN_BUNCHES: &str = "Presents come in bunches. That is fine if it is frame generation, and \
    severe stutter if not. Only the times at which frames reached the screen can tell.";
const MAY_TEAR: &str = "Frames do not wait for the monitor, so the picture tears unless variable \
    refresh or a compositor keeps it whole.";
const PRESENT_MODE: &str = "Windows changed the present mode, its way of taking frames to the \
    screen. An overlay or a notice over the window does that.";
const OVERRIDES: &str = "Check the graphics driver's control panel, and the variables vblank_mode \
    and __GL_SYNC_TO_VBLANK. A virtual or remote display has no vsync.";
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
            ChangingRate => ("changing-rate", "the rate changes"),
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
            is_at_start: main.is_some_and(|it| it.evidence.is_notice(it.kind)),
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
            (_, Some(kind)) if !kind.is_fault() => ("Smooth, but", kind),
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
    let target = it.setup.and_then(|setup| setup.paced_hz);
    let [hz, reported, usual, work, period, target] =
        [it.refresh_hz, it.reported_hz, it.usual_fps, it.work_ms, it.period_s, target]
            .map(Option::unwrap_or_default);
    let (frames, dropped, torn) = (run.frames.len(), it.dropped_frames, it.torn_frames);
    let (span, budget) = (format!("From {from:.1} to {to:.1} s"), 1e3 / usual);
    let took = format!("took up to {work:.1} ms on the {}", it.bound.unwrap_or(Bound::Cpu));
    let outruns = format!("{fps:.0} fps is more than a {hz:.0} Hz monitor can show");
    let titles = run.stream.new_titles_s.iter();
    let follows_title = |it: &&Episode| {
        titles.clone().any(|at_s| (-NEAR_S / 2.0..NEAR_S).contains(&(it.from_seconds - at_s)))
    };
    let titled =
        Vec::from_iter(it.episodes.iter().filter(follows_title).take(NAMED_EPISODES).map(time));
    let stretch = |it: &Stretch| {
        format!("{:.1} fps from {:.1} to {:.1} s", it.fps, it.from_seconds, it.to_seconds)
    };
    let slow = it.stretches.len();
    let what = match kind {
        Steady => steady(it, run.basis),
        TooLittleEvidence if run.is_sampled() => SAMPLES.into(),
        TooLittleEvidence if run.stream.is_desktop() => DESKTOP.into(),
        TooLittleEvidence if !run.bunched.is_empty() => UNSEEN_BUNCHES.into(),
        TooLittleEvidence => format!("Too few frames to judge: {frames} in {:.1} s.", run.seconds),
        FrameGeneration if run.bunched.is_empty() => "The driver adds frames of its own.".into(),
        FrameGeneration => "Presents come in bunches, as they do with frame generation.".into(),
        ChangingRate => format!(
            "It runs at {}, and at {}. The mean describes neither.",
            stretch(&it.stretches[0]),
            stretch(&it.stretches[slow - 1])
        ),
        DroppedFrames => format!("{dropped} of {frames} frames never reached the screen."),
        MayTear => MAY_TEAR.into(),
        Tearing if torn == 0 => {
            format!("{outruns}, so the picture tears unless a compositor prevents it.")
        }
        Tearing if it.outruns_monitor() => {
            format!("{outruns}, so {torn} frames took over part-way down it.")
        }
        Tearing => {
            format!("Without vsync, {torn} of {frames} frames took over part-way down the screen.")
        }
        VsyncIgnored => format!("{span}, vsync was asked for and did not hold frames back."),
        VsyncForced => format!("With vsync off, frames still wait for the {hz:.2} Hz refresh."),
        SlowMonitor => format!("The monitor takes only {hz:.2} frames a second."),
        RefreshMisreported => format!("The monitor runs at {hz:.2} Hz and reports {reported:.2}."),
        OffTarget if it.worst.is_some() => "The system woke the limiter late.".into(),
        OffTarget => format!("The limiter aims for {target:.2} fps and gets {fps:.2}."),
        OverBudget if it.setup.is_none_or(|it| it.step_ms().is_none()) => format!("Work {took}."),
        OverBudget if work > budget => {
            format!("Work {took}, which does not fit in {budget:.1} ms.")
        }
        OverBudget => format!("Work {took}, of the {budget:.1} ms that a frame has."),
        LowRate => "Under 24 fps the eye sees single pictures, and not motion.".into(),
        SlowStretch => {
            let others = (slow > 1).then(|| format!(" It slows down {slow} times in all."));
            format!(
                "{span} it runs at {shown:.0} fps, where it usually has {usual:.0}.{}",
                others.unwrap_or_default()
            )
        }
        RecurringHitch if it.work_ms.is_none() => format!("A hitch comes every {period:.2} s."),
        RecurringHitch => format!("Every {period:.2} s, the program's own work {took}."),
        PresentModeChange => PRESENT_MODE.into(),
        UnevenCadence => cadence(usual, hz),
        UnevenDisplay => "Frames were ready on time, but reached the screen unevenly.".into(),
        AnimationError => match it.speed {
            Some(speed) => format!("Animation runs at {:.0}% of real time.", speed * 100.0),
            None => "Things move by other amounts of time than frames are shown for.".into(),
        },
        Irregular if !titled.is_empty() => {
            format!("It followed a new window title {}.", titled.join(", "))
        }
        Irregular if it.setup.is_none() => "Nothing that was recorded tells why.".into(),
        Irregular if has_gpu_times(run) => "The program's own work does not explain it.".into(),
        Irregular => "Its work on the CPU does not explain it. The GPU's was not measured.".into(),
    };
    let when = when(kind, it).unwrap_or_default();
    (if kind == Irregular { [when, what] } else { [what, when] }).join(" ").trim_end().into()
}

fn has_gpu_times(run: &Excerpt) -> bool {
    run.frames.iter().any(|frame| frame.gpu.get().is_some())
}

fn steady(it: &Evidence, basis: Basis) -> String {
    let (fps, hz) = (it.displayed_fps, it.refresh_hz.unwrap_or_default());
    let remark = match it.setup.map(|setup| setup.reason) {
        Some(RefreshAboveTarget | RefreshIsMultiple) => {
            format!(" That is the target; the monitor runs at {hz:.2} Hz.")
        }
        Some(SteppedDown) => " The pacer has stepped down to fit the work.".into(),
        Some(_) => it.bound.map_or(String::new(), |it| format!(" The {it} has no time to spare.")),
        None => String::new(),
    };
    let (verb, unseen) = match basis {
        Basis::Display => ("reach the screen", ""),
        Basis::Presents => ("are presented", " When they reached the screen was not measured."),
    };
    format!("Frames {verb} on time, at {fps:.2} fps.{remark}{unseen}")
}

fn cadence(fps: f64, hz: f64) -> String {
    let (refreshes, whole) = (hz / fps, (hz / fps).round().max(1.0));
    let (fewer, more, period) =
        (refreshes.floor(), refreshes.ceil(), 1.0 / (whole * fps - hz).abs());
    let effect = match (period < 0.25, refreshes < 1.0) {
        (true, true) => "some frames are skipped".into(),
        (true, false) => format!("frames stay for {fewer} or {more} refreshes in turn"),
        (false, true) => format!("a frame is skipped every {period:.2} s"),
        (false, false) => format!("a frame is a refresh off every {period:.2} s"),
    };
    let fitting = if period < 0.25 { more } else { whole };
    format!(
        "While it runs at {fps:.2} fps on a {hz:.2} Hz monitor, {effect}. {:.0} fps would fit.",
        hz / fitting
    )
}

fn time(&Episode { from_seconds: from, to_seconds: to, .. }: &Episode) -> String {
    if to - from < 0.5 { format!("at {from:.1} s") } else { format!("from {from:.1} to {to:.1} s") }
}

/// When the late frames came, and how bad they were.
fn when(kind: Kind, it: &Evidence) -> Option<String> {
    let Late { at_s, step_ms, expected_ms, dropped, .. } = it.worst?;
    let (count, freezes, episodes) = (it.late_frames, it.freezes, it.episodes.len());
    let plan_ms =
        it.setup.and_then(|it| Some((it.step_ms()? as f32, it.longest_step_ms()? as f32)));
    let kept_to_plan =
        plan_ms.is_some_and(|(usual, most)| step_ms < 1.05 * most && expected_ms != usual);
    let worst = match (kind, step_ms < expected_ms && dropped > 0) {
        (LowRate, _) => format!("stayed for {step_ms:.0} ms"),
        (_, true) => "jumped ahead, as the frame before it was never shown".into(),
        _ if kept_to_plan => {
            format!("stayed for {step_ms:.1} ms but was animated for {expected_ms:.1}")
        }
        _ if it.setup.is_some() => {
            format!("stayed for {step_ms:.1} ms in place of {expected_ms:.1}")
        }
        _ => format!("stayed for {step_ms:.1} ms, where about {expected_ms:.0} was usual"),
    };
    if count == 1 {
        return Some(format!("One frame, at {at_s:.1} s, {worst}."));
    }
    let mut named = it.episodes.clone();
    named.sort_by(|a, b| b.lost_ms.total_cmp(&a.lost_ms));
    named.truncate(NAMED_EPISODES);
    named.sort_by(|a, b| a.from_seconds.total_cmp(&b.from_seconds));
    let times = match Vec::from_iter(named.iter().map(time)).join(", ") {
        _ if kind == RecurringHitch => {
            format!("from {:.1} to {:.1} s", it.from_seconds, it.to_seconds)
        }
        times if episodes > named.len() => format!("in {episodes} episodes, most of all {times}"),
        times => times,
    };
    let how = if it.has_early_frames { "late or early" } else { "late" };
    let froze = format!(" The picture froze for over {FREEZE_MS} ms {freezes} times.");
    let froze = if freezes > 1 { &froze } else { "" };
    Some(format!("{count} frames came {how} {times}. The worst, at {at_s:.1} s, {worst}.{froze}"))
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
    let is_auto = it.setup.is_some_and(|it| it.mode == Mode::Auto && it.reason != SteppedDown);
    let can_step_down = is_auto && it.late_frames > run.frames.len() / 10;
    let lighten = match it.bound {
        _ if can_step_down => "Lighten the work, or switch `steady` on for a lower, even rate.",
        _ if is_own => "Lighten the work, or aim for a lower frame rate.",
        Some(Bound::Cpu) => "The CPU is the limit, so a lower resolution will not help.",
        Some(Bound::Gpu) => "The GPU is the limit, so lower the resolution or the settings.",
        None => "Look for a frame cap. If there is none, lower the graphics settings.",
    };
    let work_fits = it.work_ms.zip(it.usual_fps).is_some_and(|(ms, fps)| ms * fps < 1e3);
    match kind {
        Steady if matches!(reason, Some(RefreshAboveTarget | RefreshIsMultiple)) => {
            "For more frames, try the mode `vsync`."
        }
        Steady if reason == Some(SteppedDown) => "To get back to the target, lighten the work.",
        Steady if !is_own && it.bound.is_some() && it.dropped_frames == 0 => lighten,
        Steady => "",
        ChangingRate => "To judge one stretch, give `report` its --from and --to.",
        TooLittleEvidence if !run.bunched.is_empty() => {
            "Record it with PresentMon, or without frame generation."
        }
        TooLittleEvidence if run.is_sampled() => "In MangoHud, set log_interval=0.",
        TooLittleEvidence => "Record for longer, with the program in view and moving.",
        FrameGeneration if run.basis == Basis::Display => "Go by the figures for the screen.",
        FrameGeneration => "",
        VsyncIgnored | VsyncForced => OVERRIDES,
        SlowMonitor => "Look for a faster mode in the display settings.",
        RefreshMisreported => "Check its mode. A busy compositor or a second monitor can do this.",
        OffTarget if it.worst.is_some() => "Close other busy programs, and check power saving.",
        OffTarget => "Rounded sleeps do this. Use the limiter `precise`.",
        OverBudget if is_own && !it.has_vsync && work_fits => vsync,
        LowRate if reason == Some(SteppedDown) => "Lighten the work.",
        SlowStretch if it.bound.is_none() => "See what was on the screen then.",
        OverBudget | LowRate | SlowStretch => lighten,
        RecurringHitch if it.work_ms.is_some() => {
            "Look for what it does that often, such as saving."
        }
        RecurringHitch => "Look for what runs that often, such as a monitoring tool.",
        PresentModeChange if it.is_notice(kind) => {
            "So early, the overlay is often the capture tool's own. Try `report --from 3`."
        }
        PresentModeChange => "Switch overlays and notices off.",
        UnevenCadence if !is_own => {
            "Hold a rate that fits, by a cap or lower settings. Or switch variable refresh on."
        }
        AnimationError if it.speed.is_some() || is_raw(run) => "Move things by the pacer's delta.",
        UnevenDisplay if it.dropped_frames > 1 && !it.has_vsync => vsync,
        Irregular if !is_own && !has_gpu_times(run) => RECORD_MORE,
        Irregular | UnevenDisplay => "Record it again with other programs closed, and compare.",
        DroppedFrames | MayTear | Tearing | UnevenCadence | AnimationError => vsync,
    }
}
