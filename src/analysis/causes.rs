//! Explains late frames by the evidence in the rows around them. Without any, nothing is blamed.

use super::episodes::{EPISODE_GAP_S, lost_ms};
use super::excerpt::{Basis, Excerpt};
use super::finding::{Evidence, Finding, Kind};
use super::lateness::{Late, QUEUE};
use super::limits::{BUSY, Bound};
use super::statistics::median;
use super::stream::{Frame, PresentPath, Setup, SyncMode};
use super::{animation, period};
use crate::Pacing;
use crate::decimals::rounded;

/// An event disturbs the frames within this long of it.
pub(super) const NEAR_S: f64 = 0.25;
/// A capture tool shows its notice for no longer than this.
pub(super) const NOTICE_S: f64 = 3.0;
/// A cause of under this share of the lost time is told only if it made a hitch.
const MINOR: f64 = 0.15;
/// With vsync, a frame has to be through both processors some time before its refresh. So work of
/// this share of a step can be too much, and without vsync of that share.
const FILLS: [f64; 2] = [0.7, 0.95];
/// Work has to be this much more than usual to be a hitch's cause. Work that is always too long
/// makes frames late at a period of its own.
const SPIKE: f64 = 1.3;
/// A frame that loses this much more than its neighbour has a cause of its own.
const UNLIKE: f32 = 1.25;
/// Events that are near more than this share of a run would meet its late frames by chance.
const COMMON: f64 = 0.2;
/// Presents are even if none is delayed by this share of the lost time. Behind vsync and a queue, small
/// delays add up to a missed refresh, so a capture there has the second.
const EVEN: [f64; 2] = [0.5, 0.1];
/// Steps on a fixed refresh are this share of one from a whole number of them, at most.
const ON_REFRESH: f64 = 0.2;

/// One finding for each cause that matters.
pub(super) fn explain(run: &Excerpt, late: &mut [Late]) -> Vec<Finding> {
    let (clues, minor_ms) = (Clues::new(run), MINOR * lost_ms(late));
    late.iter_mut().for_each(|it| it.cause = clues.blame(it).unwrap_or(Kind::Irregular));
    for _forwards_and_back in 0..2 {
        spread(late);
        late.reverse();
    }
    late.sort_unstable_by_key(|it| (it.cause as u8, it.bound, it.index));
    let mut findings = Vec::new();
    for group in late.chunk_by_mut(|a, b| (a.cause, a.bound) == (b.cause, b.bound)) {
        // Two gaps agree by chance too often, unless the work shows that they have one cause.
        let period = match group[0].cause {
            Kind::OverBudget if clues.are_spikes(group) => period::find(group, run.seconds, 2.0),
            Kind::UnevenDisplay | Kind::Irregular => period::find(group, run.seconds, 3.0),
            _ => None,
        };
        let recurs = |it: &Late| period.is_some_and(|(_, least_ms)| it.lost_ms >= least_ms);
        group.sort_unstable_by_key(|it| (recurs(it), it.index));
        for part in group.chunk_by(|a, b| recurs(a) == recurs(b)) {
            let period_s = period.filter(|_| recurs(&part[0])).map(|it| rounded(it.0));
            let kind = period_s.map_or(part[0].cause, |_| Kind::RecurringHitch);
            if lost_ms(part) > minor_ms || part.iter().any(|it| it.is_hitch) {
                findings.push(Finding::new(kind, Evidence { period_s, ..clues.sum_up(part) }, run));
            }
        }
    }
    findings
}

/// A frame with no evidence of its own shares the cause of a like one before it. A hitch unsettles
/// the next few frames, and a cadence slips all through its episode.
fn spread(late: &mut [Late]) {
    for at in 1..late.len() {
        let (known, it) = (late[at - 1], &mut late[at]);
        let reach_s = if known.cause == Kind::UnevenCadence { EPISODE_GAP_S } else { NEAR_S };
        let is_near = it.is_near(known.at_s.into(), reach_s) || it.is_near(known.end_s(), reach_s);
        let is_alike = it.lost_ms < UNLIKE * known.lost_ms && known.cause != Kind::UnevenDisplay;
        if it.cause == Kind::Irregular && is_near && is_alike {
            (it.cause, it.bound) = (known.cause, known.bound);
        }
    }
}

struct Clues<'a> {
    run: &'a Excerpt<'a>,
    /// The usual time that the CPU and the GPU are busy with a frame.
    usual_ms: [Option<f64>; 2],
    /// When Windows changed the present mode, unless so often that it would meet frames by chance.
    changes_s: Vec<f64>,
    /// Whether the animation is off in most frames, and not only in the wake of a hitch.
    is_always_off: bool,
}

impl<'a> Clues<'a> {
    fn new(run: &'a Excerpt<'a>) -> Self {
        let known = || run.frames.iter().filter(|it| it.present_mode.is_some());
        let changes =
            known().zip(known().skip(1)).filter(|(a, b)| a.present_mode != b.present_mode);
        let mut changes_s = Vec::from_iter(changes.map(|(_, after)| after.at_s));
        if changes_s.len() as f64 * 2.0 * NEAR_S > COMMON * run.seconds.max(10.0) {
            changes_s.clear();
        }
        let usual_ms = |bound| median(run.frames.iter().filter_map(|it| it.busy_ms(bound)));
        let errors = run.frames.iter().filter_map(|it| Some(it.animation_error.get()?.abs()));
        let is_always_off = animation::is_raw(run) || median(errors) > Some(animation::VISIBLE.0);
        Self { run, usual_ms: [Bound::Cpu, Bound::Gpu].map(usual_ms), changes_s, is_always_off }
    }

    /// The least and the most of a value in the frames that can have delayed `late`.
    fn near(&self, late: &Late, of: impl Fn(&Frame) -> Option<f64>) -> [f64; 2] {
        let values = self.run.frames[late.rows(self.run, QUEUE / 2)].iter().filter_map(of);
        values.fold([f64::INFINITY, 0.0], |[least, most], it| [least.min(it), most.max(it)])
    }

    /// Our own work through both processors, or another program's on the one that is to blame. With
    /// vsync off, a swap that outlasts a refresh is the driver drawing, and no wait.
    fn work_ms(&self, late: &Late) -> [f64; 2] {
        let Some(setup) = self.run.setup(late.row()) else {
            return self.near(late, |frame| frame.busy_ms(late.bound?));
        };
        let is_drawing = |ms: &f64| !setup.is_synced() && Some(*ms) > setup.refresh_ms();
        let drawing_ms = |it: &Frame| it.swap.get().filter(is_drawing).or(it.gpu.get());
        self.near(late, |frame| Some(frame.cpu.get()? + drawing_ms(frame).unwrap_or(0.0)))
    }

    fn are_spikes(&self, late: &[Late]) -> bool {
        let usual_ms = self.usual_ms.into_iter().flatten().fold(0.0, f64::max);
        late.iter().any(|it| self.near(it, Frame::work_ms)[1] > SPIKE * usual_ms)
    }

    fn blame(&self, late: &mut Late) -> Option<Kind> {
        let (run, frame, setup) =
            (self.run, &self.run.frames[late.row()], self.run.setup(late.row()));
        let (at_s, lost_ms) = (f64::from(late.at_s), f64::from(late.lost_ms));
        let intervals_ms = late.rows(run, QUEUE).filter_map(|row| run.interval_ms(row));
        let longest_ms = intervals_ms.fold(0.0, f64::max);
        let delay_ms = longest_ms - f64::from(late.interval_ms);
        let room = EVEN[usize::from(frame.sync == Some(SyncMode::Vsync) && setup.is_none())];
        let came_evenly = delay_ms < room * lost_ms.max(run.refresh_ms.unwrap_or(0.0));
        let is_screens_doing = came_evenly && run.basis == Basis::Display;
        let [_, busy_ms] = self.near(late, |it| Some(it.cpu.get()? + it.swap.get()?));
        let limiter = setup.filter(|it| it.pacing == Pacing::Limiter && !it.is_synced());
        let overslept_ms = limiter.and_then(|it| Some(longest_ms - it.step_ms()?.max(busy_ms)));
        let next = self.changes_s.partition_point(|&it| it < at_s - NEAR_S);
        let change_s = self.changes_s.get(next).copied().unwrap_or(f64::INFINITY);
        let is_under_notice =
            change_s < NOTICE_S && frame.present_mode.is_some_and(PresentPath::is_composed);
        let bound = self.overworked(late, setup);
        let causes = [
            (Kind::PresentModeChange, late.is_near(change_s, NEAR_S)),
            (Kind::LowRate, late.cause == Kind::LowRate),
            (Kind::OverBudget, bound.is_some()),
            (Kind::PresentModeChange, is_under_notice),
            (Kind::UnevenCadence, is_screens_doing && self.fits_cadence(late, setup) == Some(true)),
            (Kind::OffTarget, overslept_ms > Some(lost_ms / 2.0)),
            (Kind::UnevenDisplay, is_screens_doing && setup.is_none()),
            (Kind::AnimationError, late.cause == Kind::AnimationError && self.is_always_off),
        ];
        let (kind, _) = causes.into_iter().find(|(_, holds)| *holds)?;
        late.bound = bound.filter(|_| kind == Kind::OverBudget);
        Some(kind)
    }

    /// Even frames on a fixed refresh last the two nearest numbers of refreshes in turn. Only those
    /// that outrun it are dropped.
    fn fits_cadence(&self, late: &Late, setup: Option<&Setup>) -> Option<bool> {
        let refresh_ms = setup.map_or(self.run.refresh_ms, Setup::refresh_ms)?;
        let (usual, step) =
            (pace_ms(late, setup) / refresh_ms, f64::from(late.step_ms) / refresh_ms);
        let mut steps_ms = late.rows(self.run, QUEUE).filter_map(|row| self.run.step_ms(row));
        let is_on_refresh =
            |ms: f64| (ms / refresh_ms - (ms / refresh_ms).round()).abs() < ON_REFRESH;
        let is_nearest = steps_ms.all(is_on_refresh) && (step.round() - usual).abs() < 1.0;
        let is_locked = (usual - usual.round()).abs() < 1e-4 || setup.is_some_and(Setup::is_locked);
        Some(is_nearest && !is_locked && (late.dropped == 0 || step.round() == 1.0))
    }

    /// The processor that was busy for long enough to explain `late`.
    fn overworked(&self, late: &Late, setup: Option<&Setup>) -> Option<Bound> {
        let lost_ms = f64::from(late.lost_ms);
        let busy_ms =
            [Bound::Cpu, Bound::Gpu].map(|bound| self.near(late, |it| it.busy_ms(bound))[1]);
        let [cpu_ms, gpu_ms] = busy_ms;
        let Some(setup) = setup else {
            // A capture's CPU time includes waiting for the GPU, so it tells only beside the GPU's.
            let rose = |it: usize| Some(busy_ms[it] - self.usual_ms[it]? >= lost_ms / 2.0);
            let outlasts_refresh = self.run.refresh_ms.is_some_and(|ms| gpu_ms > ms.max(lost_ms))
                && self.usual_ms[1] > Some(BUSY * f64::from(late.interval_ms));
            let is_cpu = !rose(1)? && rose(0) == Some(true);
            return if is_cpu {
                Some(Bound::Cpu)
            } else {
                (rose(1)? || outlasts_refresh).then_some(Bound::Gpu)
            };
        };
        let ([least_ms, most_ms], step_ms) =
            (self.work_ms(late), setup.step_ms().unwrap_or(f64::NAN));
        let fills = most_ms > FILLS[usize::from(!setup.is_synced())] * step_ms;
        // Plain vsync starts a frame long before it is due, so a little more work costs nothing.
        let has_room = setup.pacing == Pacing::Vsync && most_ms < step_ms / 2.0;
        let varies = most_ms - least_ms >= lost_ms / 2.0 && !has_room;
        let bound = if gpu_ms > cpu_ms { Bound::Gpu } else { Bound::Cpu };
        (fills && lost_ms < most_ms + step_ms || varies).then_some(bound)
    }

    /// The figures for frames of one cause.
    fn sum_up(&self, late: &[Late]) -> Evidence {
        let mut it = Evidence::of(self.run, late[0].row()..late[late.len() - 1].row() + 1, late);
        let planned_ms = it.setup.and_then(|it| it.step_ms()).filter(|_| late[0].bound.is_some());
        let paces_ms = late.iter().map(|late| pace_ms(late, self.run.setup(late.row())));
        it.usual_fps = planned_ms.or(median(paces_ms)).map(|ms| rounded(1e3 / ms));
        if let Some(bound) = late[0].bound {
            let most_ms = late.iter().map(|it| self.work_ms(it)[1]).fold(0.0, f64::max);
            (it.bound, it.work_ms) = (Some(bound), Some(rounded(most_ms)));
        }
        let fixed_ms = self.run.refresh_ms.filter(|_| late[0].cause == Kind::UnevenCadence);
        it.refresh_hz = it.refresh_hz.or(fixed_ms.map(|ms| rounded(1e3 / ms)));
        it
    }
}

/// The time between presents around `late`. Our own plan is more exact, where they keep to it.
fn pace_ms(late: &Late, setup: Option<&Setup>) -> f64 {
    let seen_ms = f64::from(late.interval_ms);
    let is_kept =
        |ms: &f64| setup.is_some_and(Setup::is_synced) || (seen_ms / ms - 1.0).abs() < 0.005;
    setup.and_then(Setup::step_ms).filter(is_kept).unwrap_or(seen_ms)
}
