//! Refresh times that belong to no frame: a desktop compositor's clock, or a display link.
//!
//! They may go on ticking evenly while a variable monitor follows our frames, so they never prove that
//! it is fixed. They give the phase once frames have shown that it is, or are too slow to show anything.

use std::collections::VecDeque;

use super::check::Found;
use super::refresh::PERIODS;
use super::source::{Silence, Source};
use super::{Display, Grid, Vsync};
use crate::Timestamp;
use crate::pacing::TimingSource;
use crate::pacing::tally::Tally;
use crate::pacing::verbose::tell;

/// This many in a row on the reported period make a grid, and as many of the last eight off it end it.
const ENOUGH: usize = 5;
/// This many in a row on no grid are those of a variable monitor.
const UNEVEN: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Ticks {
    grid: Option<Grid>,
    latest: VecDeque<Timestamp>,
    /// Which were off the grid, or found none.
    misfits: Tally,
    silence: Silence,
}

impl Default for Ticks {
    fn default() -> Self {
        let (grid, misfits, silence) = Default::default();
        Self { grid, latest: VecDeque::with_capacity(ENOUGH), misfits, silence }
    }
}

impl Ticks {
    pub fn forget(&mut self) {
        (self.grid, self.misfits) = Default::default();
        self.latest.clear();
    }
}

impl Display {
    /// Takes a tick. One that makes no sense costs only itself.
    pub fn refreshed(&mut self, at: Timestamp) {
        let Ticks { grid, latest, misfits, silence } = &mut self.ticks;
        let is_repeat =
            latest.back().is_some_and(|&last| at.minus(last).abs() < PERIODS.start / 2.0);
        // Swaps may have given a false rate, which a display link is there to replace.
        let refresh =
            if self.refresh.reported.is_some() { self.refresh.as_reported() } else { self.refresh };
        if is_repeat || refresh.believed.is_none() {
            return;
        }
        if latest.len() == ENOUGH {
            latest.pop_front();
        }
        latest.push_back(at);
        *silence = Silence::since(self.now);
        let fits = grid.as_mut().map(|grid| grid.observe(at));
        misfits.push(fits != Some(true));
        if latest.len() == ENOUGH && (grid.is_none() || misfits.count(8) as usize >= ENOUGH) {
            *grid = refresh.fit(latest.iter().copied()).filter(Grid::is_sharp);
            if grid.is_some() {
                *misfits = Tally::default();
            }
        }
        if fits == Some(false) {
            self.tick_strayed();
        }
    }

    /// Whether a display link paces the frames, so that their swaps tell nothing and nothing is probed.
    pub fn is_linked(&self) -> bool {
        self.has_display_link && self.source == Source::RefreshTimes
    }

    /// Gives the next frame the ticks' grid, if it is the best that there is.
    pub(super) fn follow_ticks(&mut self) {
        if self.ticks.silence.has_stopped(self.now) {
            self.ticks.forget();
        }
        match self.source.timing() {
            TimingSource::Estimated if self.has_display_link => self.follow_link(),
            TimingSource::Estimated => self.follow_phase(),
            _ => {}
        }
    }

    fn follow_link(&mut self) {
        match (self.ticks.grid, self.is_linked()) {
            (Some(grid), is_linked) => {
                if !is_linked {
                    (self.found, self.latch, self.is_variable) = Default::default();
                    self.refresh.forget_measurement();
                    self.believe_vsync(Vsync::Trusted);
                }
                self.probe = None;
                self.keep_to(grid);
            }
            (None, true) => {
                self.listen_to(Source::Waits);
                self.start_over("the display link has stopped");
            }
            (None, false) => {}
        }
    }

    /// Frames have the first word: whether vsync works, at what rate, and whether that is fixed.
    fn follow_phase(&mut self) {
        let may_be_fixed = self.probe.is_none()
            && !self.is_variable
            && self.vsync == Vsync::Trusted
            && self.found.is_none_or(|found| found.is_tested());
        let is_believed = |grid: &Grid| self.refresh.expected().is_near(grid.period, 0.02);
        if let Some(grid) = self.ticks.grid.filter(is_believed).filter(|_| may_be_fixed) {
            self.keep_to(grid);
        } else if self.source == Source::RefreshTimes {
            self.listen_to(Source::Waits);
            if may_be_fixed && self.ticks.misfits.count(1) > 0 {
                self.lose_grid("the system's refresh times have left it");
            }
        } else if may_be_fixed && self.found.is_none() && self.ticks.misfits.count(UNEVEN) == UNEVEN
        {
            tell!(info, self.now, "no grid: the system's refresh times keep to none");
            self.is_variable = true;
        }
    }

    fn keep_to(&mut self, grid: Grid) {
        self.listen_to(Source::RefreshTimes);
        self.found.get_or_insert(Found::tested(grid, self.now)).grid = grid;
        self.believe_grid();
    }
}
