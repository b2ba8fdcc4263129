//! With a grid: is it a fixed monitor's, and is it still there?
//!
//! A new grid is *tested* by frames that pause and then come early for a refresh. A fixed monitor
//! shows them on the grid, and anything else gives their own timing back. Behind a queue a held frame
//! never waits and so sees nothing. There a *check* lets frames run until one does.

use super::refresh::Refresh;
use super::source::Source;
use super::{Cause, Display, Grid, Probe, Vsync};
use crate::pacing::frame::Frame;
use crate::pacing::history::History;
use crate::pacing::tally::Tally;
use crate::pacing::verbose::tell;
use crate::pacing::work::Work;
use crate::span::Span;
use crate::{Reason, Timestamp};

/// The shares of a period by which test frames are early, in turn. A slow swap could match only one.
const TEST_LEADS: [f64; 2] = [0.75, 0.46];
/// A sighting passes a test within this share of a period.
const TEST_GATE: f64 = 1.0 / 7.0;
/// A grid is lost at this many waits that fail its tests or a check. Feedback counts double, ...
const TOO_MANY_FAILURES: u32 = 3;
/// ... and outside of those, at this many surprises in 16.
const TOO_MANY_SURPRISES: u32 = 6;
/// The most frames of a check.
const CHECK_FRAMES: u32 = 10;
/// The phase is checked when its standard error passes this share of a period, ...
const STALE: f64 = 1.0 / 8.0;
/// ... once the grid is eight times as old as at the last check, or after this long.
const LONGEST_REST: Span = Span::from_millis(60e3);
/// A grid that is younger than this, or noisy, may owe its fit to chance, ...
const YOUNG: Span = Span::from_millis(1000.0);
/// ... so its period may be off by this share more than the filter says.
const CHANCE: f64 = 0.03;

/// A grid, and how well it has held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub grid: Grid,
    at: Timestamp,
    tests_left: usize,
    /// When the present test began. Frames from before had another lead.
    test_since: Timestamp,
    /// Frames are too slow for its tests, so it is taken for what is likelier: a fixed monitor.
    is_assumed: bool,
    failures: u32,
    /// Which sightings were off the grid.
    misfits: Tally,
    /// Which frames were swapped on time, and shown on another refresh than their own.
    pub misplaced: Tally,
}

impl Found {
    pub fn tested(grid: Grid, at: Timestamp) -> Self {
        Self {
            grid,
            at,
            tests_left: 0,
            test_since: at,
            is_assumed: false,
            failures: 0,
            misfits: Tally::default(),
            misplaced: Tally::default(),
        }
    }

    pub fn assumed(grid: Grid, at: Timestamp) -> Self {
        Self { is_assumed: true, ..Self::tested(grid, at) }
    }

    pub fn untested(grid: Grid, refresh: &Refresh, at: Timestamp) -> Self {
        let rounds = if refresh.is_plausible(grid.period) { 1 } else { 2 };
        Self { tests_left: rounds * TEST_LEADS.len(), ..Self::tested(grid, at) }
    }

    pub fn is_tested(&self) -> bool {
        self.tests_left == 0 || self.is_assumed
    }

    pub fn test_lead(&self) -> Option<Span> {
        (!self.is_tested())
            .then(|| self.grid.period * TEST_LEADS[self.tests_left % TEST_LEADS.len()])
    }

    fn was_tested_by(&self, frame: &Frame) -> bool {
        let is_test = frame.has_deadline() && frame.record.status.reason == Reason::Probing;
        is_test && !self.is_tested() && frame.record.start >= self.at
    }
}

impl Display {
    /// Takes an event after which the monitor or the driver may be another, though most likely not.
    pub fn recheck(&mut self) {
        const CAUSE: Cause = "the window's focus, monitor or visibility changed";
        let sees_changes = self.is_vsync_paced
            || self.source == Source::Ticks
            || self.sighted.count(32) > 24 && self.vsync == Vsync::Trusted;
        match self.found {
            _ if sees_changes || self.probe.is_some() => {}
            Some(_) => self.begin_check(CAUSE),
            None => self.start_over(CAUSE),
        }
    }

    pub(super) fn begin_check(&mut self, cause: Cause) {
        tell!(debug, self.now, "checking the phase: {cause}");
        self.set_probe(Some(Probe::Check { is_test: false }));
    }

    /// Takes a sighting that came from `frame`, and returns whether it fits the grid.
    pub(super) fn match_to_grid(&mut self, at: Timestamp, frame: &Frame) -> bool {
        let Some(found) = &mut self.found else { return false };
        let is_test = matches!(self.probe, Some(Probe::Check { is_test: true }))
            || found.was_tested_by(frame);
        let is_near = !is_test || found.grid.distance(at) < found.grid.period * TEST_GATE;
        if !(is_near && found.grid.observe(at)) {
            self.misfit(frame, is_test);
            return false;
        }
        found.misfits.push(false);
        if is_test && frame.record.start >= found.test_since {
            (found.tests_left, found.test_since) = (found.tests_left.saturating_sub(1), self.now);
            if found.is_tested() {
                tell!(
                    info,
                    self.now,
                    "the refreshes are fixed: they kept their phase through pauses"
                );
            }
        }
        if self.probe.is_some() {
            (found.misfits, found.failures) =
                (Tally::default(), if is_test { found.failures } else { 0 });
            self.set_probe(None);
        }
        self.believe_grid();
        true
    }

    /// Takes a sighting that is off the grid. The end of a call may be no refresh at all.
    fn misfit(&mut self, frame: &Frame, is_test: bool) {
        let Some(found) = &mut self.found else { return };
        let (period, is_wait) = (found.grid.period, self.source.is_waits());
        if is_test || self.probe.is_some() {
            // A frame that is held, or is still filling a queue, may only have had a slow swap.
            let took_a_refresh = !frame.has_deadline() && frame.took_a_refresh(period);
            found.failures += if is_wait {
                u32::from(took_a_refresh || may_have_made(&found.grid, frame, &self.refresh))
            } else {
                2
            };
            match found.failures >= TOO_MANY_FAILURES {
                true if is_test => self.fail_test(),
                true => self.lose_grid("a check met refreshes off the grid"),
                false => {}
            }
        // Held frames that have not been meeting refreshes are behind a queue, where they never wait.
        } else if !is_wait || !frame.has_deadline() || self.sighted.count(32) >= 4 {
            found.misfits.push(true);
            if found.misfits.count(16) >= TOO_MANY_SURPRISES {
                self.lose_grid("frames are shown off the grid");
            }
        }
    }

    /// Takes a tick that is off the ticks' own grid. During a test, it has followed the paused frame.
    pub(super) fn tick_strayed(&mut self) {
        let is_testing = |it: &&mut Found| !it.is_tested() && self.now.minus(it.at) < YOUNG / 2.0;
        if let Some(found) = self.found.as_mut().filter(is_testing) {
            found.failures += 2;
            if found.failures >= TOO_MANY_FAILURES {
                self.fail_test();
            }
        }
    }

    /// Ends a frame of a check that has met no refresh so far.
    pub(super) fn continue_check(&mut self, is_test: bool) {
        if self.probe_frames < CHECK_FRAMES && !self.allowance.is_spent() {
            return;
        }
        tell!(debug, self.now, "the check met no refresh");
        self.set_probe(None);
        match &mut self.found {
            Some(found)
                if !is_test
                    || found.failures == 0
                        && !self.is_variable
                        && self.refresh.is_plausible(found.grid.period) =>
            {
                (found.failures, found.is_assumed) = (0, found.is_assumed || is_test);
            }
            _ => self.fail_test(),
        }
    }

    /// Checks the grid or looks for another, if the latest frames give cause.
    pub(super) fn watch_grid(&mut self, found: Found, history: &History, work: &Work) {
        let Some(frame) = history.last() else { return };
        // A rate that falls to a half or a third keeps to the old grid.
        let is_late = |it: &&Frame| it.record.missed_refreshes > 0 && it.record.start > found.at;
        if work.has_gpu_timer
            && work.budget() < found.grid.period / 2.0
            && history.newest_first().take(32).filter(is_late).count() > 24
            && self.has_rested()
        {
            return self.look_again("quick frames keep missing refreshes");
        }
        if found.misplaced.count(32) >= 2 * TOO_MANY_SURPRISES && self.has_rested() {
            return self.look_again("frames are shown on other refreshes than their own");
        }
        let is_blind = frame.has_deadline() && frame.spacing > 0 && self.source.is_waits();
        if !is_blind || !self.allowance.covers_check() {
            return;
        }
        let rest = (self.probed_at.minus(found.at) * 7.0).min(LONGEST_REST);
        let is_answered = self.sighted.count(1) == 1
            || may_have_made(&found.grid, frame, &self.refresh)
                && frame.blocked_for() > self.wait_threshold;
        let have_waits_just_stopped =
            self.sighted.count(8) == 0 && self.sighted.count(9) == 1 && self.sighted.count(32) > 20;
        let is_stale = found.grid.phase_error(self.now) > found.grid.period * STALE;
        if found.was_tested_by(frame) && !is_answered {
            self.set_probe(Some(Probe::Check { is_test: true }));
        } else if have_waits_just_stopped {
            self.begin_check("swaps have stopped waiting");
        } else if is_stale
            && self.now.minus(self.probed_at) > rest
            && work.bottleneck() < found.grid.period
            && self.allowance.covers_search()
        {
            self.begin_check("it has not been seen for a while");
        }
    }

    /// Draws what follows from the grid, as far as it has been tested.
    pub(super) fn believe_grid(&mut self) {
        let Some(found @ Found { grid, .. }) = self.found else { return };
        let is_young = self.now.minus(found.at) < YOUNG;
        self.is_variable &= is_young && !found.is_tested();
        if found.is_tested() || self.refresh.is_plausible(grid.period) {
            let chance =
                if is_young || !grid.is_sharp() { grid.period * CHANCE } else { Span::ZERO };
            self.believe_period(grid.period, grid.period_error() * 4.0 + chance);
        }
    }

    fn fail_test(&mut self) {
        let Some(Found { grid, .. }) = self.found.take() else { return };
        self.set_probe(None);
        if !self.refresh.is_reported(grid.period) {
            // Frames may have skipped refreshes only while they ran, as under a slow compositor.
            self.refresh.forget_measurement();
            if let Some(grid) = self.refresh.fit(self.sightings.times(None)) {
                return self.adopt(Found::untested(grid, &self.refresh, self.now));
            }
        }
        self.sightings.clear();
        if self.refresh.is_plausible(grid.period) {
            tell!(
                info,
                self.now,
                "no grid: the screen follows our frames, as with variable refresh"
            );
            self.is_variable = true;
        } else {
            tell!(info, self.now, "no grid: it was only the frames' own timing");
            self.conclude_ignored(grid.period, grid.period * 1.5);
        }
    }

    pub(super) fn lose_grid(&mut self, cause: Cause) {
        if self.found.is_some_and(|it| it.is_assumed && self.now.minus(it.at) < YOUNG * 2.0) {
            return self.fail_test();
        }
        let Some(Found { grid, at, .. }) = self.found.take() else { return };
        tell!(info, self.now, "no grid: {cause}");
        let was_checking = self.probe.take().is_some();
        self.sightings.clear();
        let is_plausible = self.refresh.is_plausible(grid.period);
        if is_plausible && self.is_vsync_paced && !was_checking {
            return;
        }

        // A grid that lasted was real, so this is a change and not a false alarm that repeats.
        if self.now.minus(at) > self.patience * 4.0 {
            self.patience = Span::ZERO;
        }
        let was_chance = !is_plausible && self.now.minus(at) < YOUNG;
        if was_chance {
            self.refresh.forget_measurement();
        }
        self.look_again("the grid was lost");
        if was_chance && self.probe.is_none() {
            self.conclude_ignored(grid.period, grid.period * 1.5);
        }
    }
}

/// Whether swaps as slow as this frame's could have made the grid, with no monitor behind it.
fn may_have_made(grid: &Grid, frame: &Frame, refresh: &Refresh) -> bool {
    !refresh.is_plausible(grid.period) && frame.blocked_for() > grid.period / 4.0
}
