//! With no grid: when to look for one, and what to believe if there is none.

use super::check::Found;
use super::source::Source;
use super::vsync::{Room, Vsync};
use super::{Cause, DEEPEST_QUEUE, Display, Grid, Probe, SHORTEST_WAIT};
use crate::pacing::Fate;
use crate::pacing::choice::Strategy;
use crate::pacing::frame::Frame;
use crate::pacing::history::History;
use crate::pacing::verbose::tell;
use crate::pacing::work::Work;
use crate::span::{Span, quantile};

/// The most frames of a search.
const SEARCH_FRAMES: u32 = 32;
/// Searches that frames ask for are at least this far apart, and four times as far each time.
const FIRST_PATIENCE: Span = Span::from_millis(500.0);
/// Until a grid tells waits from slow swaps, this many frames are compared for that.
pub(super) const RECENT_FRAMES: usize = 12;
/// Frames that nearly fill a refresh wait only now and then. This many waits have to do for them.
const FEWEST_WAITS: usize = 3;

impl Display {
    /// Takes an event after which anything may be different.
    pub fn start_over(&mut self, cause: Cause) {
        (self.patience, self.caps_interval, self.found) = (Span::ZERO, false, None);
        self.look_again(cause);
    }

    /// Searches now, or once there has been a rest and there are extra frames for it.
    pub(super) fn look_again(&mut self, cause: Cause) {
        if matches!(self.probe, Some(Probe::Search { .. })) && self.probe_frames == 0 {
            return;
        }
        if self.has_rested() && (self.allowance.can_renew() || !self.source.is_waits()) {
            self.lengthen_patience();
            self.begin_search(cause);
        } else {
            (self.probe, self.wanted) = (None, Some(cause));
        }
    }

    pub(super) fn has_rested(&self) -> bool {
        self.patience == Span::ZERO || self.now.minus(self.probed_at) >= self.patience
    }

    fn lengthen_patience(&mut self) {
        self.patience = (self.patience * 4.0).max(FIRST_PATIENCE);
    }

    fn begin_search(&mut self, cause: Cause) {
        tell!(info, self.now, "looking for the refreshes: {cause}");
        self.set_probe(Some(Probe::Search { outran: None }));
        (self.found, self.wanted, self.latch, self.wait_threshold) = Default::default();
        self.sightings.clear();
        self.allowance.renew();
    }

    /// Looks for a grid among the sightings, the latest of which came from `frame`.
    pub(super) fn search(&mut self, frame: &Frame, work: &Work) {
        let candidate = self.sightings.candidate(&self.refresh, work);
        if let Some(grid) = candidate.filter(|grid| self.is_worth_testing(grid, frame)) {
            return self.adopt(Found::untested(grid, &self.refresh, self.now));
        }
        if self.probe.is_some() || !self.has_rested() {
            return;
        }
        let at_any_rate = self.refresh.reported.is_none() || self.vsync != Vsync::Trusted;
        let Some(grid) = self.sightings.proven(&self.refresh, at_any_rate) else { return };
        if let Vsync::Ignored(interval) = self.vsync
            && (!could_pace(&grid, interval) || self.refresh.is_plausible(grid.period))
        {
            return;
        }
        self.lengthen_patience();
        // Below its range, a variable monitor repeats frames on a grid of its own.
        self.adopt(match self.is_variable {
            true => Found::untested(grid, &self.refresh, self.now),
            false => Found::tested(grid, self.now),
        });
    }

    fn is_worth_testing(&self, grid: &Grid, frame: &Frame) -> bool {
        let is_reported = self.refresh.is_reported(grid.period);
        let is_plausible = self.refresh.is_plausible(grid.period);
        match self.probe {
            Some(Probe::Search { outran: Some(interval) })
                if frame.has_deadline() || !self.source.is_waits() =>
            {
                could_pace(grid, interval) && !is_reported
            }
            // It takes a sharp grid to overrule a report that frames have not outrun.
            Some(Probe::Search { outran: None }) => {
                self.refresh.reported.is_none() || is_plausible || grid.is_sharp()
            }
            Some(_) => true,
            // Under vsync this is tried in every frame, so a fit by chance is likely.
            None => self.is_vsync_paced && (is_reported || is_plausible && grid.is_sharp()),
        }
    }

    /// Ends a frame of a search that has found no grid so far.
    pub(super) fn continue_search(&mut self, outran: Option<Span>, history: &History, work: &Work) {
        // Feedback comes late, but a wait that has not come by now never will.
        let never_waits = self.sighted.count(2) == 0;
        let is_over = self.source.is_waits()
            && (!self.allowance.covers_search() || outran.is_some() && never_waits);
        if !is_over && self.probe_frames < SEARCH_FRAMES {
            return;
        }
        self.set_probe(None);
        // Frames that outran the monitor were quick enough.
        self.work_at_failed_search = if outran.is_some() { Span::ZERO } else { work.bottleneck() };
        let frames = history.newest_first().take(RECENT_FRAMES);
        if let Some(interval) = outran {
            // Feedback that has stopped with vsync will tell when that is back, however soon.
            let searched = history.newest_first().take(SEARCH_FRAMES as usize).skip(RECENT_FRAMES);
            let unseen = searched.filter(|it| it.record.fate == Fate::Unseen).count();
            if unseen as f64 > DEEPEST_QUEUE && matches!(self.source, Source::Feedback(_)) {
                self.listen_to(Source::Waits);
            }
            // Limited frames that seemed to wait only had slow swaps, and must not start another search.
            let limited = frames.clone().filter(|it| it.strategy == Strategy::Limited);
            let unheld = frames.take(if never_waits { 1 } else { RECENT_FRAMES / 2 });
            let threshold = wait_threshold(unheld, 0.5).max(wait_threshold(limited, 0.9));
            return self.conclude_ignored(interval, threshold);
        }
        self.believe_vsync(Vsync::Trusted);
        // Swaps that last as long as the GPU takes have no queue, and so were all waits.
        let gpu = work.gpu.typical;
        let has_no_queue = gpu > SHORTEST_WAIT * 3.0
            && quantile(frames.clone().map(Frame::blocked_for), 0.3).is_near(gpu, 0.25);
        self.wait_threshold = wait_threshold(frames, 0.2);
        let least = (self.wait_threshold - work.gpu.typical).max(SHORTEST_WAIT);
        let waits =
            self.sightings.times((self.source.is_waits() && !has_no_queue).then_some(least));
        if waits.clone().count() < FEWEST_WAITS || self.period().is_none() {
            tell!(
                info,
                self.now,
                "no grid: frames of {} do not wait for the monitor",
                self.work_at_failed_search
            );
        } else if let Some(grid) = self.refresh.fit(waits) {
            self.adopt(Found::untested(grid, &self.refresh, self.now));
        } else {
            tell!(info, self.now, "no grid: frames are shown at no fixed rate");
            self.is_variable = true;
        }
    }

    /// Searches again, if the latest frames give hope.
    pub(super) fn watch_for_grid(&mut self, history: &History, work: &Work) {
        let has_waited = |it: &&Frame| {
            it.record.start > self.probed_at && it.blocked_for() > self.wait_threshold
        };
        if matches!(self.vsync, Vsync::Ignored(_))
            && history.newest_first().take(RECENT_FRAMES).filter(has_waited).count()
                > RECENT_FRAMES / 2
        {
            self.look_again("frames have begun to wait");
        } else if work.bottleneck() < self.work_at_failed_search / 2.0 {
            self.look_again("frames have become quicker");
        } else if let Some(cause) = self.wanted {
            self.look_again(cause);
        }
    }

    /// A compositor may hurry a new window's frames. Limited ones wait for no frame callback, so only a
    /// second search can show that this is over.
    pub fn retry_callbacks(&mut self) {
        if matches!(self.vsync, Vsync::Ignored(_))
            && self.probe.is_none()
            && self.patience <= FIRST_PATIENCE
        {
            self.wanted = Some("the compositor may have stopped hurrying");
        }
    }

    /// Acts at once if frames have gained more on the monitor than a queue explains.
    pub(super) fn watch_room(&mut self, frame: &Frame) {
        let [outran_refreshes, outran_interval] = self.room.map(Room::is_outrun);
        if outran_refreshes {
            self.room = Default::default();
            if self.refresh.may_be_too_slow() {
                self.refresh.forget_measurement();
                return self.begin_search("frames outran the measured rate");
            }
            // Frames that still wait have met another monitor, which the search has to have time to find.
            if self.found.is_some() && frame.blocked_for() > self.wait_threshold {
                self.sighted.mark();
            }
            if !matches!(self.probe, Some(Probe::Search { .. })) {
                self.begin_search("frames outran the monitor");
            }
            if let Some(Probe::Search { outran }) = &mut self.probe {
                outran.get_or_insert(frame.record.time.raw_delta().into());
            }
        } else if outran_interval {
            tell!(info, self.now, "the swap interval is not kept, so frames are held for it");
            (self.caps_interval, self.room[1]) = (true, self.room[0]);
            match self.found {
                Some(_) => self.begin_check("vsync may be ignored altogether"),
                None => self.begin_search("vsync may be ignored altogether"),
            }
        }
    }

    /// Takes that nothing but their own swaps held frames, which came `interval` apart.
    pub(super) fn conclude_ignored(&mut self, interval: Span, wait_threshold: Span) {
        (self.wait_threshold, self.caps_interval) = (wait_threshold, false);
        self.refresh.forget_measurement();
        self.believe_vsync(Vsync::Ignored(interval));
    }

    pub(super) fn adopt(&mut self, found: Found) {
        let Grid { period, .. } = found.grid;
        tell!(
            info,
            self.now,
            "found refreshes at {:.2} Hz, seen to within {}",
            period.hz(),
            found.grid.noise()
        );
        self.set_probe(None);
        (self.wanted, self.room, self.work_at_failed_search, self.sighted) = Default::default();
        self.found = Some(found);
        if self.vsync != Vsync::Forced {
            self.believe_vsync(Vsync::Trusted);
        }
        self.believe_grid();
    }
}

/// Whether a monitor with this grid could let frames come `interval` apart. A compositor shows frames
/// on its refreshes even while it lets them come much sooner.
fn could_pace(grid: &Grid, interval: Span) -> bool {
    grid.period < interval * 1.2
}

/// A length that a call has to pass to be a wait, going by this quantile of the calls of `frames`.
fn wait_threshold<'a>(frames: impl Iterator<Item = &'a Frame>, share: f64) -> Span {
    quantile(frames.map(Frame::blocked_for), share) * 1.5 + SHORTEST_WAIT
}
