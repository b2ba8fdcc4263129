//! Each frame is held back for a refresh of its own, and drawn for that.
//!
//! This needs the grid's period and not its phase: swaps that are whole periods apart reach the
//! screen as many refreshes apart. A known phase only keeps them away from the edge of a refresh.

use std::num::NonZeroU32;

use super::margin::Margin;
use super::{Launch, Outlook};
use crate::pacing::Latency;
use crate::pacing::animation::Aim;
use crate::pacing::display::Geometry;
use crate::pacing::handover::{Gait, Landing};
use crate::span::{Refreshes, Span};
use crate::{Rate, Timestamp};

/// The share of a period by which a frame is ready before it has to be. Any more than a whole one
/// and the refresh before would take it; frames are more often late than early.
const IN_HAND: f64 = 0.75;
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

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Held {
    latest: Option<Slot>,
    margin: Margin,
}

impl Held {
    pub(super) fn start_deadline(&self, step: Step, outlook: &Outlook) -> Option<Timestamp> {
        let geometry = outlook.geometry?;
        let (refresh, ..) = self.next(step, outlook, geometry)?;
        let lead = match outlook.settings.latency {
            Latency::Normal => widest_lead(geometry),
            // Swap timing places the grid late by the mean wake-up delay, about twice the scatter.
            Latency::Low => {
                let least = geometry.latch + geometry.grid.scatter() * 2.0;
                let lead = self.margin.lead(widest_lead(geometry)) + geometry.grid.scatter() * 2.0;
                lead.max(least + geometry.grid.period() / 32.0)
            }
        };
        Some(refresh.shifted(-lead - outlook.work.gpu().budget() - outlook.work.cpu().budget()))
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
        let next = self.next(step, outlook, geometry);
        let due = next.map_or(earliest, |(refresh, ..)| refresh);
        let refresh = due.max(earliest);
        let is_made_up = |slot: &Slot| match step {
            Step::Every(_) => false,
            Step::Mean(rate) => refresh.minus(slot.refresh) <= rate.span() * CATCH_UP,
        };
        let slot = next.map_or(Slot { refresh, carry: 0.5 }, |(_, slot, _)| slot);
        self.latest = Some(if is_made_up(&slot) { slot } else { Slot { refresh, ..slot } });
        // A late frame goes as soon as it can, and where it then lands depends on the phase.
        Some(Launch {
            swap_at: Some(due.shifted(-widest_lead(geometry) - outlook.work.gpu().typical)),
            aim: if refresh == due || is_fresh {
                Aim::Refresh(refresh, grid)
            } else {
                Aim::Unknown
            },
            gait: Gait::Paced { aimed: Some(refresh) },
            planned: next.map(|(.., planned)| grid.period() * planned),
        })
    }

    pub(super) fn landed(&mut self, landing: Landing) {
        if let Some(latest) = self.latest {
            self.margin.landed(landing, latest.refresh);
        }
    }

    /// The refresh for the next frame, its slot, and the step to that from the previous slot.
    fn next(
        &self,
        step: Step,
        outlook: &Outlook,
        geometry: Geometry,
    ) -> Option<(Timestamp, Slot, Refreshes)> {
        let (grid, last) = (geometry.grid, outlook.last?);
        let first = Slot { refresh: last, carry: 0.5 };
        let (from, refreshes) = match (step, self.latest) {
            (Step::Every(count), _) => (first, count.get().into()),
            (Step::Mean(rate), latest) => (latest.unwrap_or(first), rate.span() / grid.period()),
        };
        let planned = Refreshes::floor(from.carry + refreshes);
        let slot = Slot {
            refresh: grid.step(from.refresh, planned),
            carry: from.carry + refreshes - planned.as_f64(),
        };
        Some((slot.refresh.max(grid.step(last, Refreshes::ONE)), slot, planned))
    }
}

/// How long before its refresh a frame is ready, if its work allows.
fn widest_lead(geometry: Geometry) -> Span {
    geometry.latch + geometry.grid.period() * IN_HAND
}

#[cfg(test)]
mod tests {
    use super::super::with_outlook;
    use super::*;
    use crate::Settings;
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
