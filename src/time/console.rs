//! How many of an emulated console's frames, or *steps*, does this frame run?
//!
//! Unlike physics, a console cannot be drawn between two steps, and one step can take most of a
//! frame. Steps that make up for lost time must then not lose more of it.

use crate::span::{Span, quantile};

/// Frames that are meant to last whole steps keep to that until the console is this many behind. An
/// uneven cadence puts it up to half a step behind, and a lost refresh a whole one.
const LEEWAY: f64 = 0.75;
/// It can be this many ahead, from a probe's quick frames. The pacer makes up for those with slow ones.
const MOST_AHEAD: f64 = 6.0;
/// Each of those frames forgets this share of either, so that small errors never add up.
const FORGOTTEN: f64 = 1.0 / 1024.0;
/// A stall is made up by at most this many steps. A longer one has emptied the audio buffer, which
/// would overflow.
const MOST_EXTRA: f64 = 3.0;
/// Extra steps may fill a frame up to this share.
const FULL: f64 = 0.9;
/// To keep the console's speed, a frame may get steps until it takes this many times as long.
const MOST_STRETCH: f64 = 4.0;
/// This many of about the last 64 frames may be late by chance. Each further one earns frames an extra
/// step, since their work is uneven or has to fit into whole refreshes.
const LATE_BY_CHANCE: f64 = 2.5;
/// While frames do not fit, one in this many runs a step more or fewer, to see what a step costs.
const TRIAL_EVERY: u32 = 600;

/// What the schedule knows of a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConsoleFrame {
    /// The console's time that has passed since the previous frame.
    pub delta: Span,
    /// The console's time in each unit of real time.
    pub speed: f64,
    /// The real time that frames are meant to last; zero if nothing paces them.
    pub length: Span,
    /// The CPU time that a frame can take without lasting longer.
    pub room: Span,
    pub previous_work: Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Console {
    /// In steps.
    owed: f64,
    previous_steps: f64,
    /// The steps and the work of the latest frames that have ended, newest first.
    recent: [(f64, Span); 3],
    /// What one more step adds to a frame's work, once two frames have shown that.
    step_cost: Option<Span>,
    frames_to_trial: u32,
    /// Recent frames that lasted longer than their steps did on the console.
    late_frames: f64,
}

impl Console {
    /// The steps to run in `frame`, of a console whose steps last `step`. `adjust` has a say in
    /// those that are due.
    pub fn advance(
        &mut self,
        frame: ConsoleFrame,
        step: Span,
        adjust: impl FnOnce(f64) -> f64,
    ) -> u32 {
        self.learn_cost(frame.previous_work);
        if frame.delta == Span::ZERO {
            self.previous_steps = 0.0;
            return 0;
        }
        let meant = frame.length * frame.speed / step;
        let is_locked = (meant - meant.round()).abs() < meant * 5e-4;
        self.owed += frame.delta / step;
        let (asked, due) = if is_locked {
            let behind = self.owed - meant;
            let extra = (behind - LEEWAY).ceil().max(0.0) + (behind + MOST_AHEAD).floor().min(0.0);
            (meant.round(), (meant.round() + extra).max(0.0))
        } else {
            (meant.ceil().max(1.0), self.owed.round().max(0.0))
        };
        let was_late = f64::from(u8::from(due > self.previous_steps.max(asked)));
        self.late_frames =
            (self.late_frames * 63.0 / 64.0 + was_late).min(LATE_BY_CHANCE + MOST_EXTRA + 0.5);
        // What is due and cannot be run now is written off.
        self.owed = (self.owed - due) * if is_locked { 1.0 - FORGOTTEN } else { 1.0 };
        self.previous_steps =
            adjust(due).min(self.affordable(asked, step / frame.speed, frame.room));
        self.previous_steps as u32
    }

    fn learn_cost(&mut self, work: Span) {
        let (steps, (steps_before, work_before)) = (self.previous_steps, self.recent[0]);
        // The first frame has no step, and its work is of another kind.
        if steps != steps_before && steps.min(steps_before) > 0.0 {
            self.step_cost = Some(((work - work_before) / (steps - steps_before)).max(Span::ZERO));
            self.frames_to_trial = TRIAL_EVERY;
        }
        self.frames_to_trial = self.frames_to_trial.saturating_sub(1);
        if steps > 0.0 {
            self.recent = [(steps, work), self.recent[0], self.recent[1]];
        }
    }

    /// What a step costs, and what the rest of a frame does. Medians keep one hitch out of both.
    fn costs(&self) -> (Span, Span) {
        let ran = self.recent.iter().filter(|(steps, _)| *steps > 0.0);
        let most_cost = quantile(ran.clone().map(|&(steps, work)| work / steps), 0.5);
        let cost = self.step_cost.map_or(most_cost, |cost| cost.min(most_cost));
        (cost, quantile(ran.map(|&(steps, work)| work - cost * steps), 0.5).max(Span::ZERO))
    }

    /// The most steps that are worth running in a frame with this `room`, where the pacing has
    /// `asked` for some and each is due after `period` of real time.
    fn affordable(&self, asked: f64, period: Span, room: Span) -> f64 {
        let (cost, drawing) = self.costs();
        let fill = |room: Span, least: f64| {
            ((room * FULL - drawing) / cost).floor().min(least + MOST_EXTRA).max(least)
        };
        let work = drawing + cost * asked;
        let earned = (self.late_frames - LATE_BY_CHANCE).floor().max(0.0);
        if work <= room && earned == 0.0 {
            return fill(room, asked);
        }
        if work > room && self.frames_to_trial == 0 {
            return if self.previous_steps > asked {
                self.previous_steps - 1.0
            } else {
                asked + 1.0
            };
        }
        // Fewer frames with more steps keep the speed, unless the steps themselves are too slow.
        let steps = (drawing / (period - cost)).ceil().max(asked);
        let most = (work.max(period) * MOST_STRETCH / period).floor();
        if cost >= period || steps > most {
            return asked;
        }
        fill(period * steps, (steps + earned).min(most))
    }
}
