//! The platform sets the pace, and each frame is drawn for the refresh that it will get.

use super::{Launch, Outlook, Strategy};
use crate::Timestamp;
use crate::pacing::animation::Aim;
use crate::pacing::handover::Gait;
use crate::span::Refreshes;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Synced {
    /// Frames in a row that the platform has not made wait.
    ran_free: u32,
}

impl Synced {
    fn is_free(&self) -> bool {
        self.ran_free >= 2
    }

    pub(super) fn launch(
        &mut self,
        strategy: Strategy,
        outlook: &Outlook,
        now: Timestamp,
        is_fresh: bool,
    ) -> Launch {
        let spacing = strategy.refreshes().unwrap_or(Refreshes::ONE);
        let waited = outlook.previous.is_none_or(|previous| previous.waited);
        let was_free = self.is_free();
        self.ran_free = if waited { 0 } else { self.ran_free.saturating_add(1) };
        let aim = outlook.geometry.filter(|_| is_fresh).map_or(Aim::Unknown, |geometry| {
            let grid = geometry.grid;
            let free_from = outlook.last.map(|last| grid.number_nearest(last) + spacing);
            let in_turn = |earliest: Refreshes| {
                grid.refresh(free_from.map_or(earliest, |it| it.max(earliest)))
            };
            // Frames that each begin at a refresh are as far apart on the screen as their starts,
            // and a guess at whether one will miss the next refresh only adds to the error.
            let next = in_turn(grid.number_by(now) + Refreshes::ONE);
            match (was_free, self.is_free()) {
                (false, false) => Aim::Refresh(next, grid),
                (true, true) => Aim::Refresh(in_turn(outlook.earliest(geometry, now)), grid),
                _ if in_turn(outlook.earliest(geometry, now)) == next => Aim::Refresh(next, grid),
                // The two ways differ by an offset, which is no step on the screen.
                _ => Aim::Unknown,
            }
        });
        match strategy {
            Strategy::Probing => Launch { swap_at: None, aim, gait: Gait::Probing, planned: None },
            _ => {
                let planned = outlook
                    .geometry
                    .filter(|_| !outlook.is_variable)
                    .map(|it| it.grid.period() * spacing);
                Launch { swap_at: None, aim, gait: Gait::Throttled { spacing }, planned }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU32;

    use super::super::with_outlook;
    use super::*;
    use crate::Settings;
    use crate::pacing::display::every_10_ms;
    use crate::timestamp::at_ms;

    fn aim(interval: u32, now_ms: f64, is_fresh: bool) -> Aim {
        let strategy = Strategy::Synced(NonZeroU32::new(interval).unwrap());
        with_outlook(Settings::default(), |outlook| {
            Synced::default().launch(strategy, &outlook, at_ms(now_ms), is_fresh).aim
        })
    }

    #[test]
    fn a_frame_follows_the_last_by_its_interval_unless_that_is_past() {
        let refresh = |at| Aim::Refresh(at_ms(at), every_10_ms());
        assert_eq!([aim(1, 10.5, true), aim(3, 10.5, true)], [refresh(20.0), refresh(40.0)]);
        assert_eq!(aim(1, 44.0, true), refresh(50.0));
    }

    #[test]
    fn a_stale_grid_is_not_aimed_at() {
        assert_eq!(aim(1, 10.5, false), Aim::Unknown);
    }
}
