//! A few frames at swap interval 1, to learn whether vsync works and at what rate.
//!
//! Usually nine frames confirm the expected rate. When they do not, a steady 240 fps could be a
//! 240 Hz monitor or a swap that takes 4 ms. So every other frame is started a little late: a
//! monitor absorbs the delay, and a slow swap passes it on. A busy server absorbs it too, but
//! only a monitor keeps to a rigid grid.

use super::intervals::{Intervals, Sample, median};
use super::refresh::TOO_FAST;

/// Drivers queue up to four frames before a swap blocks.
const SETTLING_FRAMES: u32 = 4;
const GLANCE_FRAMES: usize = 8;
const MEASURING_NS: f64 = 350e6;
/// Frames that are only a little too fast may be filling a queue. They get this long to stop.
const LONGEST_DOUBT_NS: f64 = 650e6;
/// The most that filling a queue can gain on the monitor, in refreshes.
pub(super) const QUEUE_GAIN: f64 = 3.5;
/// Nothing above 250 Hz is taken for a monitor unless the system reports it.
const SHORTEST_REFRESH_NS: f64 = 4e6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// Nothing contradicts what was believed.
    AsBelieved,
    Refreshes {
        hz: f64,
    },
    Ignored {
        fps: f64,
    },
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Settling { frames: u32 },
    Glancing,
    Measuring { nudge_ns: f64 },
}

#[derive(Clone, Debug)]
pub(super) struct Probe {
    believed_period_ns: Option<f64>,
    /// Frames faster than this, and not held by a monitor, mean that vsync is ignored.
    shortest_period_ns: f64,
    stage: Stage,
    intervals: Intervals,
    /// How long frames have been in doubt.
    elapsed_ns: f64,
    /// How far they have got ahead of the shortest period.
    gained_ns: f64,
}

impl Probe {
    pub fn new(believed_period_ns: Option<f64>, shortest_period_ns: f64) -> Self {
        Self {
            believed_period_ns,
            shortest_period_ns,
            stage: Stage::Settling { frames: 0 },
            intervals: Intervals::EMPTY,
            elapsed_ns: 0.0,
            gained_ns: 0.0,
        }
    }

    /// Counts time that frames were already too fast for.
    pub fn backdate(&mut self, ns: f64) {
        self.elapsed_ns += ns;
    }

    /// How late to start the next frame.
    pub fn nudge_ns(&self) -> Option<f64> {
        match self.stage {
            Stage::Measuring { nudge_ns } if nudge_ns > 0.0 && self.intervals.len() % 2 == 1 => {
                Some(nudge_ns)
            }
            _ => None,
        }
    }

    pub fn add(&mut self, sample: Sample) -> Option<Verdict> {
        self.elapsed_ns += sample.interval_ns;
        self.gained_ns = (self.gained_ns + self.shortest_period_ns - sample.interval_ns).max(0.0);
        if let Stage::Settling { frames } = &mut self.stage {
            *frames += 1;
            if *frames == SETTLING_FRAMES {
                self.stage = Stage::Glancing;
            }
            return None;
        }
        self.intervals.push(sample);
        match self.stage {
            Stage::Glancing if self.intervals.len() == GLANCE_FRAMES / 2 => self.plain_case(),
            _ if self.intervals.len() < GLANCE_FRAMES => None,
            Stage::Measuring { nudge_ns } => self.measure(nudge_ns),
            _ => self.glance(),
        }
    }

    /// Every frame of a probe is one that was not asked for, so it ends early if it can.
    fn plain_case(&self) -> Option<Verdict> {
        let seen = &self.intervals;
        let all_near = |period: f64| seen.all_ns().iter().all(|ns| (ns / period - 1.0).abs() < 0.2);
        if self.believed_period_ns.is_some_and(|period| seen.keeps_to(period) && all_near(period)) {
            return Some(Verdict::AsBelieved);
        }
        let blatant_ns = (self.shortest_period_ns / 2.0).min(0.75 * SHORTEST_REFRESH_NS);
        (seen.mean_ns() < blatant_ns).then(|| self.unsynced(seen.typical_ns()))
    }

    fn glance(&mut self) -> Option<Verdict> {
        let seen = &self.intervals;
        let too_fast = seen.is_faster_than(self.shortest_period_ns);
        if self.believed_period_ns.is_some_and(|period| seen.keeps_to(period)) {
            return Some(Verdict::AsBelieved);
        }
        let may_be_filling = self.gained_ns < QUEUE_GAIN * self.shortest_period_ns
            && self.elapsed_ns < LONGEST_DOUBT_NS;
        if too_fast && may_be_filling {
            self.intervals = Intervals::EMPTY;
            return None;
        }
        if !seen.is_blocked() || too_fast && seen.typical_ns() < SHORTEST_REFRESH_NS {
            return Some(self.unsynced(seen.typical_ns()));
        }
        let nudge_ns = if too_fast || self.believed_period_ns.is_none() {
            (seen.typical_ns() / 3.0).min((seen.typical_ns() - seen.mean_work_ns()) / 2.0)
        } else {
            0.0
        };
        self.stage = Stage::Measuring { nudge_ns };
        self.intervals = Intervals::EMPTY;
        None
    }

    fn measure(&self, nudge_ns: f64) -> Option<Verdict> {
        let seen = &self.intervals;
        let plain = || seen.all_ns().iter().copied().step_by(2);
        let nudged = || seen.all_ns().iter().copied().skip(1).step_by(2);
        let passed_on = nudge_ns > 0.0 && median(nudged()) - median(plain()) > nudge_ns / 2.0;
        let beyond_doubt = seen.len() >= 12
            && nudged().fold(f64::MAX, f64::min) > plain().fold(f64::MIN, f64::max);
        let finished = seen.is_full() || seen.total_ns() >= MEASURING_NS;

        if passed_on && (finished || beyond_doubt) {
            Some(self.unsynced(median(plain())))
        } else if !finished {
            None
        } else if self.believed_period_ns.is_some_and(|period| seen.keeps_to(period)) {
            Some(Verdict::AsBelieved)
        } else if seen.is_faster_than(self.shortest_period_ns) {
            // Little slack means a nudge too small to have proved anything.
            let slack = 1.0 - seen.mean_work_ns() / seen.typical_ns();
            Some(
                if seen.typical_ns() < SHORTEST_REFRESH_NS
                    || slack < 1.0 / 3.0
                    || !seen.keeps_a_grid()
                {
                    self.unsynced(seen.typical_ns())
                } else {
                    Verdict::Refreshes { hz: 1e9 / seen.typical_ns() }
                },
            )
        } else {
            let measured = seen.refresh_hz(self.believed_period_ns);
            Some(measured.map_or(Verdict::AsBelieved, |hz| Verdict::Refreshes { hz }))
        }
    }

    /// Frames that no monitor holds prove nothing unless they are too fast.
    fn unsynced(&self, interval_ns: f64) -> Verdict {
        if interval_ns * TOO_FAST < self.shortest_period_ns {
            Verdict::Ignored { fps: 1e9 / interval_ns.max(1.0) }
        } else {
            Verdict::AsBelieved
        }
    }
}
