//! When frames are let run ahead of their pace, to see what the monitor does with them.
//!
//! A probe is one burst, which a [`Trial`] judges. If the frames that follow never wait for the
//! monitor, a few short *soundings* find out whether its refresh is fixed, and sharpen its
//! period. All of them together draw on one allowance of extra frames.

use super::allowance::{Allowance, RECOVERY};
use super::run::{Beat, Run};
use super::trial::{Prior, Trial, Verdict};
use crate::pacing::handover::Gait;
use crate::span::Span;

/// What a burst needs of the allowance: a queue to fill, and a grid to lock.
const BURST_COST: f64 = 10.0;
/// A belief that has stood for this long was right, and what contradicts it now is news.
const QUIET: Span = Span::from_millis(3000.0);
/// A burst whose frames stay a little too fast is given up after this long.
const LONGEST_BURST: Span = Span::from_millis(1500.0);
/// Paced frames before each sounding. They drain the queue, and lengthen the baseline for the
/// period.
const RESTS: [u32; 3] = [3, 8, 20];
/// A probe that has learnt nothing goes on sounding as the allowance recovers, for this long.
const LONGEST_PROBE: Span = Span::from_millis(1800.0);
/// One more sounding this late gives the period a long baseline.
const LAST_SOUNDING: Span = Span::from_millis(1500.0);
/// What a sounding needs of the allowance.
const SOUNDING_COST: f64 = 3.0;
/// A sounding ends at this many refreshes seen, or else this many frames.
const SOUNDING_REFRESHES: u32 = 2;
const SOUNDING_FRAMES: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum Swap {
    /// Once the monitor is idle, to begin a burst.
    First,
    /// The same, and half a period out of step with the previous such frame.
    OutOfStep,
    Delayed(Span),
}

/// What a sounding is wanted for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Want {
    /// A first sign of whether the refresh is fixed.
    Anything,
    /// Another sign, or a closer period.
    More,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a frame must not allocate")]
enum Stage {
    /// A burst is wanted, and waits for the allowance and until the previous one is this old.
    Due(Span),
    Burst(Trial),
    Resting {
        soundings: usize,
        frames: u32,
        refreshes: u32,
    },
    Sounding {
        soundings: usize,
        frames: u32,
        refreshes: u32,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Probe {
    stage: Stage,
    allowance: Allowance,
    /// Since the burst began.
    age: Span,
    /// The age before which a contradiction cannot start another.
    patience: Span,
}

impl Probe {
    pub fn new() -> Self {
        Self {
            stage: burst(),
            allowance: Allowance::default(),
            age: Span::ZERO,
            patience: Span::ZERO,
        }
    }

    /// Whether frames should run at interval 1 with no deadline.
    pub fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Burst(_) | Stage::Sounding { .. })
    }

    pub fn is_judging(&self) -> bool {
        matches!(self.stage, Stage::Due(_) | Stage::Burst(_))
    }

    /// Asks for a burst after an event. [`begin_if_due`](Self::begin_if_due) starts it.
    pub fn request(&mut self) {
        (self.stage, self.patience) = (Stage::Due(Span::ZERO), Span::ZERO);
    }

    /// Asks for one because frames contradict the belief. Each of those in a row has to wait
    /// longer, so a machine that no belief fits is soon left alone.
    pub fn request_again(&mut self) {
        if !self.is_judging() {
            let patience = self.patience();
            (self.stage, self.patience) =
                (Stage::Due(patience), (patience * 4.0).max(RECOVERY * 2.0));
        }
    }

    /// Whether a contradiction could start a burst now.
    pub fn may_repeat(&self) -> bool {
        self.is_over() && self.age >= self.patience
    }

    fn patience(&self) -> Span {
        if self.age > self.patience + QUIET { Span::ZERO } else { self.patience }
    }

    /// Returns whether a burst begins with the next frame.
    pub fn begin_if_due(&mut self) -> bool {
        let is_due = matches!(self.stage, Stage::Due(patience) if self.age >= patience);
        let begins = is_due && self.allowance.covers(BURST_COST);
        if begins {
            (self.stage, self.age) = (burst(), Span::ZERO);
        }
        begins
    }

    /// Begins a burst with frames that are running free already.
    pub fn begin_overrun(&mut self) {
        (self.stage, self.age) = (burst(), Span::ZERO);
    }

    /// Whether the next frame has to wait its full time, however it is paced.
    pub fn is_overdrawn(&self) -> bool {
        self.allowance.is_overdrawn()
    }

    /// Takes any frame, which lasted `interval` in place of `goal`.
    pub fn count(&mut self, gait: Gait, interval: Span, goal: Span) {
        self.age += interval;
        match gait.is_throttled() {
            true => self.allowance.draw(interval, goal, gait == Gait::Probing),
            false => self.allowance.rest(interval),
        }
    }

    /// How the next frame is swapped, if not at once.
    pub fn next_swap(&self) -> Option<Swap> {
        match &self.stage {
            Stage::Burst(trial) if trial.is_new() && !self.allowance.is_drawn() => {
                Some(Swap::First)
            }
            Stage::Burst(trial) => trial.nudge().map(Swap::Delayed),
            Stage::Sounding { frames: 0, .. } => Some(Swap::OutOfStep),
            _ => None,
        }
    }

    /// Takes a frame that ran for the probe. At the end of a burst, returns the verdict and the
    /// frames that it rests on.
    pub fn ran(&mut self, beat: Beat, saw_refresh: bool, prior: Prior) -> Option<(Verdict, Run)> {
        let is_spent = !self.allowance.covers(1.0);
        match &mut self.stage {
            Stage::Burst(trial) => {
                let verdict = trial.add(beat, prior, is_spent || self.age > LONGEST_BURST)?;
                let run = std::mem::take(trial).into_run();
                self.stage = Stage::Resting { soundings: 0, frames: 0, refreshes: 0 };
                return Some((verdict, run));
            }
            Stage::Sounding { soundings, frames, refreshes } => {
                (*frames, *refreshes) = (*frames + 1, *refreshes + u32::from(saw_refresh));
                if is_spent || *refreshes >= SOUNDING_REFRESHES || *frames >= SOUNDING_FRAMES {
                    let soundings = *soundings + 1;
                    self.stage = Stage::Resting { soundings, frames: 0, refreshes: 0 };
                }
            }
            Stage::Due(_) | Stage::Resting { .. } => {}
        }
        None
    }

    pub fn may_sound(&self) -> bool {
        self.age < LONGEST_PROBE
    }

    /// Takes a frame that a deadline of ours held with vsync on. If such frames show no refreshes,
    /// a sounding may follow for what is `wanted`.
    pub fn paced(&mut self, wanted: Option<Want>) {
        let Stage::Resting { soundings, frames, refreshes } = &mut self.stage else { return };
        *frames = frames.saturating_add(1);
        let rest = match wanted {
            Some(Want::Anything) => Some(RESTS[0]),
            Some(Want::More) if *soundings < RESTS.len() && !self.allowance.is_recovered() => {
                Some(RESTS[*soundings])
            }
            Some(Want::More) if self.age >= LAST_SOUNDING && self.allowance.is_recovered() => {
                Some(RESTS[0])
            }
            _ => None,
        };
        let is_blind = *refreshes < frames.div_ceil(3);
        if is_blind
            && rest.is_some_and(|rest| *frames >= rest)
            && self.allowance.covers(SOUNDING_COST)
        {
            self.stage = Stage::Sounding { soundings: *soundings, frames: 0, refreshes: 0 };
        }
    }

    /// Takes a throttled frame whose monitor is in question. Only a sounding leaves that idle.
    pub fn question(&mut self) {
        let Stage::Resting { soundings, frames, .. } = &mut self.stage else { return };
        *frames = frames.saturating_add(1);
        if *soundings <= RESTS.len()
            && *frames >= RESTS[0] * *soundings as u32
            && self.allowance.covers(SOUNDING_COST)
        {
            self.stage = Stage::Sounding { soundings: *soundings, frames: 0, refreshes: 0 };
        }
    }

    /// Takes a refresh that was seen without a probe.
    pub fn saw_refresh(&mut self) {
        if let Stage::Resting { refreshes, .. } = &mut self.stage {
            *refreshes = refreshes.saturating_add(1);
        }
    }

    /// Whether paced frames have gone on for so long that what is known has to do.
    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Resting { frames, .. } if frames > RESTS[0])
    }
}

fn burst() -> Stage {
    Stage::Burst(Trial::default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::display::run::beat;
    use crate::span::ms;

    const PACED: Gait = Gait::Paced { aimed: None };
    const AT_500_HZ: Prior = Prior {
        believed: Some(ms(2.0)),
        overruled: None,
        shortest: ms(2.0),
        has_grid: true,
        is_out_of_headroom: false,
    };

    /// The extra frames in the first round of a blind loop whose frames are meant to last `goal`.
    fn extra_frames(probe: &mut Probe, goal: Span) -> f64 {
        let mut extra = 0.0;
        while probe.age < LAST_SOUNDING {
            if probe.is_running() {
                probe.count(Gait::Probing, ms(2.0), goal);
                probe.ran(beat(2.0, 0.5), false, AT_500_HZ);
                extra += 1.0 - ms(2.0) / goal;
            } else {
                probe.count(PACED, goal, goal);
                probe.paced(Some(Want::More));
            }
        }
        extra
    }

    #[test]
    fn a_burst_and_its_soundings_keep_within_one_allowance() {
        for goal_ms in [4.0, 16.0, 33.0] {
            let mut probe = Probe::new();
            assert!((10.0..=15.0).contains(&extra_frames(&mut probe, ms(goal_ms))), "{goal_ms}");
            assert!(!probe.is_judging());
        }
    }

    #[test]
    fn the_next_burst_waits_for_the_allowance() {
        let mut probe = Probe::new();
        (0..10).for_each(|_| probe.count(Gait::Probing, Span::ZERO, ms(16.0)));
        probe.request();
        probe.count(PACED, RECOVERY / 2.0, ms(16.0));
        assert!(!probe.begin_if_due() && !probe.is_running());
        probe.count(PACED, RECOVERY / 2.0, ms(16.0));
        assert!(probe.begin_if_due() && probe.is_running());
    }

    #[test]
    fn frames_that_show_refreshes_need_no_sounding() {
        let mut probe = Probe::new();
        while probe.ran(beat(2.0, 0.5), true, AT_500_HZ).is_none() {}
        for _ in 0..50 {
            probe.saw_refresh();
            probe.paced(Some(Want::More));
            assert!(!probe.is_running());
        }
    }
}
