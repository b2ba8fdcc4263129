//! The latest sightings of refreshes, and the search for a grid among them.

use std::collections::VecDeque;

use super::Grid;
use super::refresh::{PERIODS, Refresh};
use crate::Timestamp;
use crate::pacing::work::Work;
use crate::span::{Span, quantile, quantiles};

const KEPT: usize = 16;
/// This many on one grid are no chance: sharp ones with the believed period, and any others.
const ENOUGH: [usize; 2] = [5, 10];
/// Held frames are taken to be at most this many refreshes apart.
const MOST_REFRESHES: u32 = 8;
/// A compositor may want a frame this long before its refresh.
const USUAL_LATCH: Span = Span::from_millis(3.0);
/// The share by which the gap between a few sightings may be off the period.
pub(in crate::pacing) const GAP_ERROR: f64 = 0.02;

/// A moment that may be a refresh: from feedback, or the end of a wait.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub at: Timestamp,
    /// How long a frame had waited for it.
    pub wait: Span,
    /// Whether a deadline of ours had set that frame's pace.
    pub has_deadline: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Sightings(VecDeque<Sighting>);

impl Default for Sightings {
    fn default() -> Self {
        Self(VecDeque::with_capacity(KEPT))
    }
}

impl Sightings {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Returns whether it is of another refresh than the latest.
    pub fn add(&mut self, sighting: Sighting) -> bool {
        if self.0.back().is_some_and(|last| sighting.at.minus(last.at) < PERIODS.start / 2.0) {
            return false;
        }
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(sighting);
        true
    }

    /// A grid that the latest sightings keep to. Frames that always take as long would make one too,
    /// so it has yet to be tested.
    pub fn candidate(&self, refresh: &Refresh, work: &Work) -> Option<Grid> {
        let latest = |count| Some(self.0.range(self.0.len().checked_sub(count)?..));
        let times = |count| Some(latest(count)?.map(|it| it.at));
        let gap = usual_gap(times(ENOUGH[0])?);
        let is_running = latest(ENOUGH[0])?.all(|it| !it.has_deadline);
        // If quick frames get only every second refresh, the others are not there.
        let skips = |grid: &Grid| {
            is_running
                && gap > grid.period * 1.5
                && work.has_gpu_timer
                && work.typical() < grid.period / 2.0
                && self.0.back().is_some_and(|it| it.wait > grid.period + USUAL_LATCH)
        };
        // A monitor takes up any unevenness of the frames, and a slow swap passes it on.
        let absorbs = |grid: &Grid| grid.noise() < self.spread(ENOUGH[1]) + grid.period / 40.0;
        let sharp = refresh.fit(times(ENOUGH[0])?).filter(|grid| grid.is_sharp());
        sharp
            .or_else(|| refresh.fit(times(ENOUGH[1])?).filter(absorbs))
            .filter(|grid| !skips(grid))
            .or_else(|| {
                let gap = usual_gap(times(ENOUGH[1])?);
                // Slow frames must not pass for a slow monitor.
                let expected = refresh.expected();
                let most_work = match gap > expected {
                    true if gap.out_of_step(expected) < expected / 8.0 => expected / 2.0,
                    true => gap / 2.0,
                    false => gap * 0.9,
                };
                let is_monitor = is_running && PERIODS.contains(&gap) && work.typical() < most_work;
                Grid::fit(times(ENOUGH[1]).filter(|_| is_monitor)?, gap, GAP_ERROR).filter(absorbs)
            })
    }

    /// A grid that the sightings keep to *and our own frames did not*. A variable monitor, a slow
    /// swap and ignored vsync all give our own timing back, so this one test rejects all three.
    pub fn proven(&self, refresh: &Refresh, at_any_rate: bool) -> Option<Grid> {
        if self.0.len() < KEPT {
            return None;
        }
        let (spread, times) = (self.spread(KEPT), self.0.iter().map(|it| it.at));
        let is_proven =
            |grid: &Grid, least: f64| spread > (grid.period * least).max(grid.noise() * 6.0);
        refresh.fit(times.clone()).filter(|grid| is_proven(grid, 0.125)).or_else(|| {
            // With any period to choose from, the evidence has to be better. Even so, the repeats of a
            // variable monitor below its range can pass.
            let gap = usual_gap(times.clone());
            let guesses = (1..=MOST_REFRESHES).map(|refreshes| gap / f64::from(refreshes));
            let mut guesses = guesses.filter(|period| at_any_rate && PERIODS.contains(period));
            let grid = guesses.find_map(|period| Grid::fit(times.clone(), period, GAP_ERROR))?;
            (grid.is_sharp() && is_proven(&grid, 0.5)).then_some(grid)
        })
    }

    /// By how much the waits for the latest `count` differ.
    fn spread(&self, count: usize) -> Span {
        let waits = self.0.iter().rev().take(count).map(|it| it.wait);
        let [short, long] = quantiles(waits, [0.15, 0.85]);
        long - short
    }

    /// Their times, or only of those that a frame waited for longer than `least`.
    pub fn times(&self, least: Option<Span>) -> impl Iterator<Item = Timestamp> + Clone {
        self.0.iter().filter(move |it| Some(it.wait) > least).map(|it| it.at)
    }
}

/// The mean of the shorter gaps between `times`, which leaves out those with a missed refresh.
pub(in crate::pacing) fn usual_gap(times: impl Iterator<Item = Timestamp> + Clone) -> Span {
    let gaps = times.clone().zip(times.skip(1)).map(|(before, at)| at.minus(before));
    let short = quantile(gaps.clone(), 0.3);
    let alike = gaps.filter(|gap| gap.is_near(short, 0.4));
    alike.clone().sum::<Span>() / alike.count().max(1) as f64
}
