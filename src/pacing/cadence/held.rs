//! Each frame is held back for a refresh of its own, and drawn for that.
//!
//! This needs the grid's period and not its phase: swaps that are whole periods apart reach the
//! screen as many refreshes apart. A known phase only keeps them away from the edge of a refresh.

use std::num::NonZeroU32;

use super::margin::Margin;
use super::{Launch, Outlook};
use crate::pacing::Latency;
use crate::pacing::animation::Aim;
use crate::pacing::display::Grid;
use crate::pacing::handover::{Gait, Landing};
use crate::span::Refreshes;
use crate::{Rate, Timestamp};

/// Frames of lateness that are made up to keep a mean rate. Vsync rules out a burst.
const CATCH_UP: f64 = 2.0;

/// How far apart the refreshes are that get a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// Always this many. A late frame delays all that follow.
    Every(NonZeroU32),
    /// As many as keep the mean at this rate.
    Mean(Rate),
}

/// A frame's place in the cadence.
#[derive(Clone, Copy, Debug)]
struct Slot {
    refresh: Timestamp,
    /// The fraction of a refresh by which that is early.
    carry: f64,
}

/// The next frame's place, in the numbers of the present grid.
#[derive(Clone, Copy, Debug)]
struct Next {
    /// Its slot, or the first refresh after that which a late frame leaves free.
    due: Refreshes,
    slot: Refreshes,
    carry: f64,
    /// From the previous slot.
    planned: Refreshes,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Held {
    latest: Option<Slot>,
    margin: Margin,
}

impl Held {
    pub(super) fn start_deadline(&self, step: Step, outlook: &Outlook) -> Option<Timestamp> {
        let geometry = outlook.geometry?;
        let (grid, widest) = (geometry.grid, geometry.widest_lead());
        let lead = match outlook.settings.latency {
            Latency::Normal => widest,
            // Swap timing places the grid late by the mean wake-up delay, about twice the scatter.
            Latency::Low => {
                self.margin.lead(widest).max(geometry.latch + grid.period() / 32.0)
                    + grid.scatter() * 2.0
            }
        };
        let work = outlook.work.gpu().budget() + outlook.work.cpu().budget();
        Some(grid.refresh(self.next(step, outlook, grid)?.due).shifted(-lead - work))
    }

    pub(super) fn launch(
        &mut self,
        step: Step,
        outlook: &Outlook,
        now: Timestamp,
        is_fresh: bool,
    ) -> Option<Launch> {
        let geometry = outlook.geometry?;
        let (grid, earliest) = (geometry.grid, outlook.earliest(geometry, now));
        let next = self.next(step, outlook, grid);
        let Next { due, slot, carry, .. } = next.unwrap_or(Next {
            due: earliest,
            slot: earliest,
            carry: 0.5,
            planned: Refreshes::ONE,
        });
        let number = due.max(earliest);
        let is_made_up = matches!(step, Step::Mean(rate) if grid.period() * (number - slot) <= rate.span() * CATCH_UP);
        self.latest =
            Some(Slot { refresh: grid.refresh(if is_made_up { slot } else { number }), carry });
        // A late frame goes as soon as it can, and where it then lands depends on the phase.
        let refresh = grid.refresh(number);
        Some(Launch {
            swap_at: Some(
                grid.refresh(due).shifted(-geometry.widest_lead() - outlook.work.gpu().typical),
            ),
            aim: if number == due || is_fresh { Aim::Refresh(refresh, grid) } else { Aim::Unknown },
            gait: Gait::Paced { aimed: Some(refresh) },
            planned: next.map(|next| grid.period() * next.planned),
        })
    }

    pub(super) fn landed(&mut self, landing: Landing) {
        if let Some(latest) = self.latest {
            self.margin.landed(landing, latest.refresh);
        }
    }

    fn next(&self, step: Step, outlook: &Outlook, grid: Grid) -> Option<Next> {
        let last = grid.number_nearest(outlook.last?);
        let (from, owed) = match (step, self.latest) {
            // A frame that is shown early does not hurry the next, or a wrong grid sets the rate.
            (Step::Every(count), latest) => {
                let aimed = latest.map_or(last, |slot| grid.number_nearest(slot.refresh));
                (last.max(aimed), 0.5 + f64::from(count.get()))
            }
            (Step::Mean(rate), None) => (last, 0.5 + rate.span() / grid.period()),
            (Step::Mean(rate), Some(slot)) => {
                (grid.number_nearest(slot.refresh), slot.carry + rate.span() / grid.period())
            }
        };
        let planned = Refreshes::floor(owed);
        let slot = from + planned;
        Some(Next {
            due: slot.max(last + Refreshes::ONE),
            slot,
            carry: owed - planned.as_f64(),
            planned,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::with_outlook;
    use super::*;
    use crate::Settings;
    use crate::span::Span;
    use crate::timestamp::at_ms;

    /// The refreshes of six frames in milliseconds. The second starts `late_ms` late.
    fn refreshes(step: Step, late_ms: f64) -> [i64; 6] {
        with_outlook(Settings::default(), |mut outlook| {
            let mut held = Held::default();
            [0.0, late_ms, 0.0, 0.0, 0.0, 0.0].map(|late_ms| {
                let start = held.start_deadline(step, &outlook).unwrap();
                let launch = held
                    .launch(step, &outlook, start.shifted(Span::from_millis(late_ms)), true)
                    .unwrap();
                let Aim::Refresh(refresh, _) = launch.aim else { panic!("{launch:?}") };
                assert!(launch.swap_at <= Some(refresh.shifted(Span::from_millis(-7.5))));
                outlook.last = Some(refresh);
                refresh.since(at_ms(0.0)).as_millis() as i64
            })
        })
    }

    #[test]
    fn a_mean_rate_is_kept_by_uneven_steps_and_made_up_after_a_miss() {
        let step = Step::Mean(Rate::from_hz(40.0).unwrap());
        assert_eq!(refreshes(step, 0.0), [40, 60, 90, 110, 140, 160]);
        assert_eq!(refreshes(step, 30.0), [40, 90, 100, 110, 140, 160]);
        assert_eq!(refreshes(step, 100.0), [40, 160, 190, 210, 240, 260], "but not after a stall");
    }

    #[test]
    fn a_whole_step_stays_whole_after_a_miss() {
        assert_eq!(
            refreshes(Step::Every(NonZeroU32::new(2).unwrap()), 10.0),
            [30, 60, 80, 100, 120, 140]
        );
    }
}
