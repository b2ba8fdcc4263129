//! What reached the screen in the last 10 s.

use std::collections::VecDeque;

use steadyframe::{Fate, FrameRecord, Mode, Reason, Timestamp};

use crate::live::pace::{self, Pace};
use crate::live::readings::is_measured;

pub const SPAN_MS: f64 = 10_000.0;
/// Frames within one slot share a bar, so that memory does not depend on the rate.
const SLOT_MS: f64 = 10.0;
/// A step that is this near a whole number of refreshes is that number.
const ROUNDING: f64 = 0.005;
/// A compositor's clock can make a frame seem this many times as long as it was.
const NOISE: f64 = 1.08;

pub struct History {
    /// Oldest first.
    pub bars: VecDeque<Bar>,
    /// The latest frame that was shown.
    previous: Option<FrameRecord>,
    /// How far estimated frames are ahead of the refreshes that they have been given.
    spare_refreshes: f64,
}

/// One frame, or the worst of several.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub at_ms: f64,
    /// Since the frame before it reached the screen.
    pub lasted_ms: f64,
    /// The same, but the mean step for a frame that kept to a cadence.
    pub evened_ms: f64,
    pub timing: Timing,
    /// As the pacer counts them, which is only where it meant a frame for a refresh.
    pub missed_refreshes: u32,
    pub waits_for_monitor: bool,
    pub is_measured: bool,
    pub asked: Asked,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    Even,
    /// Longer than the mean step, as planned, and animated for that.
    Cadence,
    /// Longer than the step that it was animated for, only because the rate does not fit the monitor's.
    Judder,
    Late,
}

/// A change in this leaves a mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Asked {
    pub mode: Mode,
    pub target_hz: Option<f64>,
}

impl Bar {
    pub fn merged(self, later: Self) -> Self {
        Self {
            at_ms: self.at_ms,
            lasted_ms: self.lasted_ms.max(later.lasted_ms),
            evened_ms: self.evened_ms.max(later.evened_ms),
            timing: self.timing.max(later.timing),
            missed_refreshes: self.missed_refreshes + later.missed_refreshes,
            ..later
        }
    }
}

impl History {
    pub fn new() -> Self {
        let bars = VecDeque::with_capacity((SPAN_MS / SLOT_MS) as usize + 2);
        Self { bars, previous: None, spare_refreshes: 0.0 }
    }

    pub fn count(&self, timing: Timing) -> usize {
        self.bars.iter().filter(|bar| bar.timing == timing).count()
    }

    /// Takes a frame whose feedback has had time to come.
    pub fn push(&mut self, frame: &FrameRecord, can_tear: bool) {
        let Some(bar) = self.bar_of(frame, can_tear) else { return };
        while self.bars.pop_front_if(|oldest| oldest.at_ms <= bar.at_ms - SPAN_MS).is_some() {}
        match self.bars.back_mut() {
            Some(last) if bar.at_ms < last.at_ms + SLOT_MS => *last = last.merged(bar),
            _ => self.bars.push_back(bar),
        }
    }

    fn bar_of(&mut self, frame: &FrameRecord, can_tear: bool) -> Option<Bar> {
        if frame.fate == Fate::Dropped {
            return None;
        }
        let before = self.previous.replace(*frame)?;
        if frame.after_hidden || is_measured(frame) != is_measured(&before) {
            return None;
        }
        let (status, settings) = (frame.status, frame.settings);
        let period_ms = 1e3 / pace::refresh_hz(status);
        // Whether a probe's frames wait is what it is there to find out.
        let probed = self.bars.back().filter(|_| status.reason == Reason::Probing);
        let waits_for_monitor =
            probed.map_or(Pace::of(status).waits_for_monitor(), |it| it.waits_for_monitor);
        let mut lasted_ms = frame.display.ns_since(before.display) / 1e6;
        if is_measured(frame) || waits_for_monitor || can_tear {
            self.spare_refreshes = 0.0;
        } else {
            lasted_ms = period_ms * self.composited(lasted_ms / period_ms);
        }
        let step_ms = pace::step_ms(status);
        let (timing, is_as_planned) = judge(frame, lasted_ms / period_ms, step_ms / period_ms);
        let has_target = matches!(settings.mode, Mode::Auto | Mode::Limiter);
        (lasted_ms > 0.0).then_some(Bar {
            at_ms: frame.display.ns_since(Timestamp::ZERO) / 1e6,
            lasted_ms,
            evened_ms: if is_as_planned { step_ms } else { lasted_ms },
            timing,
            missed_refreshes: frame.missed_refreshes,
            waits_for_monitor,
            is_measured: is_measured(frame),
            asked: Asked {
                mode: settings.mode,
                target_hz: has_target.then(|| settings.target.hz()),
            },
        })
    }

    /// Without vsync, an estimate is when the frame was ready. A compositor shows it for whole refreshes.
    fn composited(&mut self, refreshes: f64) -> f64 {
        let sum = self.spare_refreshes + refreshes;
        self.spare_refreshes = sum - sum.round();
        sum.round()
    }
}

/// A frame's timing, and whether it kept to a plan. Both spans are in refreshes.
fn judge(frame: &FrameRecord, lasted: f64, step: f64) -> (Timing, bool) {
    // A step between two numbers of refreshes takes each of them in turn.
    let allowed = (step + ROUNDING).floor()..=(step - ROUNDING).ceil().max(1.0);
    let has_plan = frame.planned_step.is_some();
    let timing = match has_plan {
        true if frame.missed_refreshes > 0 => Timing::Late,
        false if lasted.round() > *allowed.end() => Timing::Late,
        _ if lasted <= NOISE * step.max(1.0) || allowed.start() >= allowed.end() => Timing::Even,
        true => Timing::Cadence,
        false => Timing::Judder,
    };
    (timing, has_plan && timing != Timing::Late && allowed.contains(&lasted.round()))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use steadyframe::sim::{Blocking, Feedback, Hitch, Model, Simulation};
    use steadyframe::{Rate, Settings};

    use super::*;

    /// The bars of the last 10 s under a compositor.
    fn bars(mode: Mode, [fps, refresh_hz]: [f64; 2], change: fn(&mut Model)) -> Vec<Bar> {
        let [target, refresh] = [fps, refresh_hz].map(|hz| Rate::from_hz(hz).unwrap());
        let mut model = Model {
            blocking: Blocking::Callback,
            compositor: Some(Duration::from_millis(2)),
            feedback: Feedback::After(Duration::ZERO),
            ..Model::new(refresh)
        };
        change(&mut model);
        let (mut simulation, mut history) =
            (Simulation::new(Settings::new(mode, target), model), History::new());
        while simulation.frame().time.total() < Duration::from_secs(15) {
            let schedule = simulation.schedule();
            if let Some(settled) = schedule.recent_frames().nth_back(40) {
                history.push(settled, schedule.can_tear());
            }
        }
        history.bars.into()
    }

    #[test]
    fn a_cap_just_under_the_refresh_rate_shows_its_jerk_with_display_times_or_without() {
        let changes: [fn(&mut Model); 2] = [|_| (), |it| it.feedback = Feedback::Absent];
        for (change, is_measured) in changes.into_iter().zip([true, false]) {
            let bars = bars(Mode::Limiter, [59.0, 60.0], change);
            assert_eq!(bars.iter().filter(|it| it.evened_ms > 33.0).count(), 10);
            assert!(bars.iter().all(|it| (it.timing == Timing::Judder) == (it.evened_ms > 33.0)));
            assert!(bars.iter().all(|it| it.is_measured == is_measured));
        }
    }

    #[test]
    fn a_planned_cadence_is_level_and_misses_nothing() {
        for refresh_hz in [75.0, 100.0, 144.0, 165.0] {
            let bars = bars(Mode::Auto, [60.0, refresh_hz], |_| ());
            assert!(bars.len() > 500 && bars.iter().any(|it| it.lasted_ms > 18.0));
            for bar in bars {
                assert!(
                    bar.timing <= Timing::Cadence && (bar.evened_ms - 16.67).abs() < 0.01,
                    "{refresh_hz}: {bar:?}"
                );
            }
        }
    }

    #[test]
    fn a_hitch_is_marked_on_the_frame_that_it_held_up_in_any_mode() {
        let hitch = |it: &mut Model| {
            it.load.hitch =
                Some(Hitch { length: Duration::from_millis(50), every: Duration::from_secs(2) });
        };
        for mode in [Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped] {
            let bars = bars(mode, [60.0, 60.0], hitch);
            assert!(
                bars.iter().all(|it| (it.timing == Timing::Late) == (it.lasted_ms > 45.0)),
                "{mode:?}"
            );
            assert_eq!(bars.iter().filter(|it| it.timing == Timing::Late).count(), 5, "{mode:?}");
        }
    }
}
