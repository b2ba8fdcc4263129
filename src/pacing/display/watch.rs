//! Reads the frames between probes, a short run at a time.

use super::forcing::is_forced;
use super::refresh::ROUGHLY;
use super::run::{Beat, Run};
use crate::pacing::handover::Gait;
use crate::span::{Refreshes, Span};

const RUN_TIME: Span = Span::from_millis(200.0);
const SHORTEST_RUN: usize = 6;
/// A driver is blamed after this many runs in a row, since a bad spell looks the same.
const RUNS_TO_BLAME: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    /// At interval 1, a monitor lets frames go about this far apart.
    Period(Span),
    /// At a longer interval, frames that have time to spare come too slowly.
    IntervalStretched,
    /// With vsync off, whether frames wait for the monitor all the same.
    Forced(bool),
    /// Under our deadlines, frames take this long themselves.
    Occupancy(Span),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    run: Run,
    /// The kind of frames in the run: their spacing, and whether only the platform held them.
    kind: (Option<Refreshes>, bool),
    suspicious_runs: u32,
    /// What the previous run measured.
    previous: Option<Span>,
}

impl Watch {
    /// Takes a frame. A report that was `overruled` gets its place back if frames keep to it.
    pub fn add(
        &mut self,
        beat: Beat,
        gait: Gait,
        believed: Option<Span>,
        overruled: Option<Span>,
    ) -> Option<Reading> {
        let kind = (gait.spacing(), gait.is_throttled());
        if kind != self.kind {
            *self = Self { kind, ..Self::default() };
        }
        self.run.push(beat);
        if !self.run.is_full() && (self.run.total() < RUN_TIME || self.run.len() < SHORTEST_RUN) {
            return None;
        }
        let reading = self.read(gait, believed, overruled);
        self.run.clear();
        reading
    }

    fn read(
        &mut self,
        gait: Gait,
        believed: Option<Span>,
        overruled: Option<Span>,
    ) -> Option<Reading> {
        let run = &self.run;
        match gait {
            Gait::Paced { .. } => {
                let previous = self.previous.replace(run.occupancy())?;
                Some(Reading::Occupancy(run.occupancy().max(previous)))
            }
            Gait::Unsynced { own } => {
                let forced = is_forced(run, believed?, own);
                (self.persists(forced) || !forced).then_some(Reading::Forced(forced))
            }
            Gait::Throttled { spacing } if spacing > Refreshes::ONE => {
                let frame = believed? * spacing;
                let stretched =
                    run.typical() > frame * (1.0 + ROUGHLY) && run.bottleneck() < frame * 0.9;
                self.persists(stretched).then_some(Reading::IntervalStretched)
            }
            Gait::Throttled { .. } | Gait::Probing => {
                let is_fast = believed.is_some_and(|period| run.is_faster_than(period));
                let period = run
                    .refresh_period(believed)
                    .or(overruled.filter(|&it| run.is_blocked() && run.keeps_to(it)))
                    .filter(|_| !is_fast);
                let previous = std::mem::replace(&mut self.previous, period);
                let (period, previous) = period.zip(previous)?;
                period
                    .is_near(previous, ROUGHLY)
                    .then(|| Reading::Period(period.towards(previous, 0.5)))
            }
        }
    }

    fn persists(&mut self, is_suspicious: bool) -> bool {
        self.suspicious_runs =
            if is_suspicious { self.suspicious_runs.saturating_add(1) } else { 0 };
        self.suspicious_runs >= RUNS_TO_BLAME
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::display::run::beat;
    use crate::span::ms;

    /// The first reading on a monitor believed to be 100 Hz, and the frame that gave it.
    fn first_reading(beat: Beat, gait: Gait) -> Option<(u32, Reading)> {
        let mut watch = Watch::default();
        (1..200).find_map(|frame| Some((frame, watch.add(beat, gait, Some(ms(10.0)), None)?)))
    }

    fn every(spacing: i64) -> Gait {
        Gait::Throttled { spacing: Refreshes(spacing) }
    }

    #[test]
    fn a_period_needs_two_runs_that_agree() {
        assert_eq!(first_reading(beat(25.0, 1.0), every(1)), Some((16, Reading::Period(ms(25.0)))));
        assert_eq!(first_reading(beat(4.0, 1.0), every(1)), None, "too fast is a probe's to judge");
    }

    #[test]
    fn a_stretched_interval_is_the_drivers_only_if_the_work_fits() {
        assert_eq!(
            first_reading(beat(40.0, 1.0), every(2)),
            Some((18, Reading::IntervalStretched))
        );
        assert_eq!(first_reading(beat(40.0, 35.0), every(2)), None);
    }

    #[test]
    fn forcing_has_to_last() {
        let uncapped = Gait::Unsynced { own: Span::ZERO };
        assert_eq!(first_reading(beat(10.0, 1.0), uncapped), Some((60, Reading::Forced(true))));
    }
}
