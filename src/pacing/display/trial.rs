//! Judges a burst of frames at swap interval 1: does a monitor hold them, and at what rate?
//!
//! Usually a few frames confirm the expected rate. When they do not, a steady 240 fps could be a
//! 240 Hz monitor or a swap that takes 4 ms. So later frames are swapped a little late: a monitor
//! absorbs the delay, and a slow swap passes it on. A busy server absorbs it too, but only a
//! monitor keeps to a straight line.

use super::refresh::ROUGHLY;
use super::run::{Beat, Run};
use crate::span::Span;

/// Drivers queue up to four frames before a swap blocks.
const SETTLING_FRAMES: u32 = 4;
/// The fewest frames to judge by.
const GLANCE: usize = 4;
/// Frames that are too fast are delayed and not delayed in blocks of this many.
const BLOCK: usize = 6;
/// No monitor is faster than 1000 Hz.
const SHORTEST_REFRESH: Span = Span::from_millis(0.95);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// Frames keep to the believed rate.
    AsBelieved,
    /// They keep to this period.
    Refreshes(Span),
    /// They are too slow to show the monitor, and come this far apart.
    Busy(Span),
    /// No monitor holds them, and they come this far apart.
    Ignored(Span),
}

/// What was known before the burst, and what else is known by now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prior {
    pub believed: Option<Span>,
    /// A reported period that a measurement has replaced.
    pub overruled: Option<Span>,
    /// Frames faster than this, which no monitor holds, mean that vsync is ignored.
    pub shortest: Span,
    pub has_grid: bool,
    /// Frames have gained more on the monitor than filling a queue explains.
    pub is_out_of_headroom: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trial {
    frames: u32,
    run: Run,
    /// The delay for every other block, once frames have proved too fast.
    nudge: Option<Span>,
}

impl Trial {
    /// How long to hold back the next swap.
    pub fn nudge(&self) -> Option<Span> {
        self.nudge.filter(|_| self.run.len() / BLOCK % 2 == 1)
    }

    pub fn is_new(&self) -> bool {
        self.frames == 0
    }

    pub fn into_run(self) -> Run {
        self.run
    }

    /// Takes a frame. If it is the `last` that can be afforded, any frames at all give a verdict.
    pub fn add(&mut self, beat: Beat, prior: Prior, last: bool) -> Option<Verdict> {
        self.frames += 1;
        if self.frames < SETTLING_FRAMES && !last {
            return None;
        }
        self.run.push(beat);
        let (run, frames) = (&self.run, self.run.len());
        if frames < GLANCE && !last {
            return None;
        }
        let is_fast = match self.nudge {
            Some(_) => run.typical_of_first(frames.min(BLOCK)) * (1.0 + ROUGHLY) < prior.shortest,
            None => {
                run.is_faster_than(prior.shortest)
                    || prior.is_out_of_headroom && !run.is_blocked() && run.mean() < prior.shortest
            }
        };
        self.nudge = self.nudge.filter(|_| is_fast);
        if is_fast
            && prior.believed.is_some()
            && !prior.is_out_of_headroom
            && self.nudge.is_none()
            && !run.is_always_blocked()
        {
            // A queue may be filling, and only the frames after that count.
            if frames >= BLOCK && !last {
                self.run.clear();
            }
            return last.then(|| Verdict::Busy(self.run.typical()));
        } else if is_fast {
            return self.judge_fast(prior, last);
        }
        let is_long = last || frames >= 2 * BLOCK;
        if !run.is_blocked() {
            (last || frames >= 2 * GLANCE).then(|| Verdict::Busy(run.typical()))
        } else if !is_long && !prior.has_grid {
            None
        } else if prior.believed.is_some_and(|period| run.keeps_to(period)) {
            Some(Verdict::AsBelieved)
        } else {
            let shown = || run.refresh_period(prior.believed.map(|_| prior.shortest));
            let period = prior
                .overruled
                .filter(|&it| run.keeps_to(it))
                .or_else(shown)
                .filter(|_| frames >= 2 * GLANCE);
            is_long.then(|| period.map_or(Verdict::Busy(run.typical()), Verdict::Refreshes))
        }
    }

    fn judge_fast(&mut self, prior: Prior, last: bool) -> Option<Verdict> {
        let (run, frames) = (&self.run, self.run.len());
        let unhurried = run.typical_of_first(frames.min(BLOCK));
        let nudge = match self.nudge {
            Some(nudge) => nudge,
            None if run.is_blocked() && unhurried >= SHORTEST_REFRESH => {
                *self.nudge.insert(run.mean_wait() / 3.0)
            }
            None if prior.is_out_of_headroom => return Some(Verdict::Ignored(unhurried)),
            None => return last.then_some(Verdict::Busy(unhurried)),
        };
        if frames < 2 * BLOCK && !last {
            return None;
        }
        // Frames that miss some refreshes come a multiple of the period apart.
        let is_odd = |interval: &Span| interval.out_of_step(unhurried) > unhurried * 0.4;
        let is_halved = run.intervals().filter(is_odd).count() > frames / 6;
        let line = run.line(if is_halved { unhurried / 2.0 } else { unhurried });
        let (crookedness, period) =
            (line.scatter / (line.period / 12.0).min(nudge / 2.0), line.period);
        let is_plain = !(0.25..1.5).contains(&crookedness);
        if !is_plain && !last && frames < 4 * BLOCK {
            None
        } else if crookedness < 1.0 && frames > BLOCK {
            let is_believed = prior.believed.is_some_and(|it| period.is_near(it, ROUGHLY));
            Some(if is_believed { Verdict::AsBelieved } else { Verdict::Refreshes(period) })
        } else if prior.is_out_of_headroom {
            Some(Verdict::Ignored(unhurried))
        } else {
            Some(Verdict::Busy(unhurried))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::display::run::beat;
    use crate::span::ms;

    const AT_100_HZ: Prior = Prior {
        believed: Some(ms(10.0)),
        overruled: None,
        shortest: ms(10.0),
        has_grid: true,
        is_out_of_headroom: true,
    };

    /// The verdict, and the frames it took, on frames that depend on their nudge in milliseconds.
    fn judge(prior: Prior, frame: impl Fn(f64) -> Beat) -> (Verdict, u32) {
        let mut trial = Trial::default();
        (1..=40)
            .find_map(|count| {
                let nudge_ms = trial.nudge().unwrap_or_default() / ms(1.0);
                Some((trial.add(frame(nudge_ms), prior, count == 40)?, count))
            })
            .unwrap()
    }

    #[test]
    fn the_expected_rate_is_confirmed_at_a_glance() {
        assert_eq!(judge(AT_100_HZ, |_| beat(10.0, 1.0)), (Verdict::AsBelieved, 7));
    }

    #[test]
    fn a_faster_monitor_absorbs_a_delay_and_a_slow_swap_passes_it_on() {
        assert_eq!(judge(AT_100_HZ, |nudge| beat(4.0, 1.0 + nudge)).0, Verdict::Refreshes(ms(4.0)));
        let slow_swap = judge(AT_100_HZ, |nudge| beat(4.0 + nudge, 1.0 + nudge));
        assert_eq!(slow_swap, (Verdict::Ignored(ms(4.0)), 15));
    }

    #[test]
    fn fast_frames_that_may_be_filling_a_queue_prove_nothing_yet() {
        assert_eq!(judge(AT_100_HZ, |_| beat(9.0, 9.0)), (Verdict::Ignored(ms(9.0)), 7));
        assert_eq!(
            judge(Prior { is_out_of_headroom: false, ..AT_100_HZ }, |_| beat(9.0, 9.0)).1,
            40
        );
    }

    #[test]
    fn heavy_frames_say_nothing_of_the_monitor_and_light_ones_do() {
        assert_eq!(judge(AT_100_HZ, |_| beat(20.0, 14.0)).0, Verdict::Busy(ms(20.0)));
        assert_eq!(judge(AT_100_HZ, |_| beat(25.0, 1.0)).0, Verdict::Refreshes(ms(25.0)));
    }
}
