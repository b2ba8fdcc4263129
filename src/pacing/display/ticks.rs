//! Ticks are refresh times that belong to no frame: from a desktop compositor, or a display link.
//!
//! They may go on evenly while a variable monitor follows our frames, so they never prove that it is
//! fixed. They give the phase once frames have shown that it is, or are too slow to show anything.

use std::collections::VecDeque;

use super::check::Found;
use super::refresh::PERIODS;
use super::source::{Silence, Source};
use super::{Display, Grid, Vsync};
use crate::Timestamp;
use crate::pacing::TimingSource;
use crate::pacing::tally::Tally;
use crate::pacing::verbose::tell;

/// This many in a row make a grid.
const ENOUGH: usize = 5;
/// This many of the last eight off it end it.
const TOO_MANY_MISFITS: u32 = 5;
/// This many in a row on no grid are those of a variable monitor, and as many on one take that back.
const RUN: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Ticks {
    grid: Option<Grid>,
    latest: VecDeque<Timestamp>,
    /// Which were on the grid, and which were off it or had none.
    fits: Tally,
    misfits: Tally,
    /// Since most were last on the grid.
    silence: Silence,
    /// They alone have made the monitor count as variable.
    said_variable: bool,
    link: Link,
}

/// Whether a display link paces the frames.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Link {
    #[default]
    Absent,
    /// It does, or its first ticks are awaited.
    Pacing,
    /// It will again once it ticks.
    Silent,
    /// Its ticks kept to no grid, so it is left alone until the reported rate changes.
    Senseless,
}

impl Default for Ticks {
    fn default() -> Self {
        let (grid, fits, misfits, silence, said_variable, link) = Default::default();
        let latest = VecDeque::with_capacity(ENOUGH);
        Self { grid, latest, fits, misfits, silence, said_variable, link }
    }
}

impl Ticks {
    /// Takes that there is another monitor, or another mode.
    pub fn start_over(&mut self, now: Timestamp) {
        self.forget();
        (self.silence, self.said_variable) = (Silence::since(now), false);
        if self.link != Link::Absent {
            self.link = Link::Pacing;
        }
    }

    pub fn set_display_link(&mut self, is_there: bool) {
        self.link = match self.link {
            _ if !is_there => Link::Absent,
            Link::Absent => Link::Pacing,
            link => link,
        };
    }

    /// Whether a display link paces the frames, so that their swaps tell nothing and nothing is probed.
    pub fn is_linked(&self) -> bool {
        self.link == Link::Pacing
    }

    fn forget(&mut self) {
        (self.grid, self.fits, self.misfits) = Default::default();
        self.latest.clear();
    }
}

impl Display {
    /// Takes a tick. One that makes no sense costs only itself.
    pub fn refreshed(&mut self, at: Timestamp) {
        let ticks = &mut self.ticks;
        let is_repeat = |&last| at.minus(last).abs() < PERIODS.start / 2.0;
        // What a Mac's swaps have measured may be a multiple of its rate.
        let refresh =
            if ticks.link == Link::Absent { self.refresh } else { self.refresh.as_reported() };
        if ticks.latest.back().is_some_and(is_repeat) || refresh.believed.is_none() {
            return;
        }
        if ticks.latest.len() == ENOUGH {
            ticks.latest.pop_front();
        }
        ticks.latest.push_back(at);
        let fits = ticks.grid.as_mut().map(|grid| grid.observe(at) && grid.is_sharp());
        ticks.fits.push(fits == Some(true));
        ticks.misfits.push(fits != Some(true));
        match fits {
            Some(true) if ticks.fits.count(8) > 4 => ticks.silence = Silence::since(self.now),
            Some(false) => {
                if ticks.misfits.count(8) >= TOO_MANY_MISFITS {
                    ticks.grid = None;
                    ticks.latest.retain(|&it| it == at);
                }
                self.tick_strayed();
            }
            None if ticks.latest.len() == ENOUGH => {
                ticks.grid = refresh.fit(ticks.latest.iter().copied()).filter(Grid::is_sharp);
                if ticks.grid.is_some() {
                    ticks.misfits = Tally::default();
                }
            }
            _ => {}
        }
    }

    /// Gives the next frame the ticks' grid, if it is the best that there is.
    pub(super) fn follow_ticks(&mut self) {
        let has_stopped = self.ticks.silence.has_stopped(self.now);
        match self.ticks.link {
            Link::Absent if self.source.timing() == TimingSource::Estimated => {
                self.follow_phase(has_stopped);
            }
            Link::Pacing if has_stopped => {
                let is_ticking =
                    self.ticks.latest.back().is_some_and(|&at| self.now.minus(at) < PERIODS.end);
                self.ticks.link = if is_ticking { Link::Senseless } else { Link::Silent };
                self.ticks.forget();
                self.listen_to(Source::Waits);
                self.start_over("the display link gives no grid");
            }
            Link::Silent if !has_stopped => {
                (self.found, self.latch, self.is_variable) = Default::default();
                self.refresh.forget_measurement();
                self.ticks.link = Link::Pacing;
            }
            _ => {}
        }
        if self.ticks.is_linked() {
            self.probe = None;
            self.believe_vsync(Vsync::Trusted);
            if let Some(grid) = self.ticks.grid {
                self.keep_to(grid);
            }
        }
    }

    /// Frames have the first word: whether vsync works, at what rate, and whether that is fixed.
    fn follow_phase(&mut self, has_stopped: bool) {
        if self.ticks.said_variable && self.ticks.fits.count(RUN) == RUN {
            (self.is_variable, self.ticks.said_variable) = (false, false);
        }
        let may_be_fixed = self.probe.is_none()
            && !self.is_variable
            && self.vsync == Vsync::Trusted
            && self.found.is_none_or(|found| found.is_tested());
        let is_believed = |grid: &Grid| self.refresh.expected().is_near(grid.period, 0.02);
        let grid = self.ticks.grid.filter(is_believed);
        if let Some(grid) = grid.filter(|_| may_be_fixed && !has_stopped) {
            self.keep_to(grid);
        } else if self.source == Source::Ticks {
            self.listen_to(Source::Waits);
            match grid {
                _ if !may_be_fixed => {}
                Some(_) => self.begin_check("the ticks have stopped"),
                None => self.lose_grid("the ticks have left it"),
            }
        } else if may_be_fixed && self.found.is_none() && self.ticks.misfits.count(RUN) == RUN {
            tell!(info, self.now, "no grid: the ticks keep to none, as with variable refresh");
            (self.is_variable, self.ticks.said_variable) = (true, true);
        }
    }

    fn keep_to(&mut self, grid: Grid) {
        self.listen_to(Source::Ticks);
        self.found.get_or_insert(Found::assumed(grid, self.now)).grid = grid;
        self.believe_grid();
    }
}
