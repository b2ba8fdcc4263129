//! Feedback and the ends of waits are both sightings of a refresh.

use super::refresh::PERIODS;
use super::search::RECENT_FRAMES;
use super::sightings::Sighting;
use super::source::{Silence, Source};
use super::vsync::{Room, Vsync, is_forced, rough_period};
use super::{DEEPEST_QUEUE, Display, Grid, Probe, SHORTEST_WAIT};
use crate::Timestamp;
use crate::pacing::frame::{Frame, STALL};
use crate::pacing::history::{History, Landed};
use crate::pacing::verbose::tell;
use crate::pacing::work::Work;
use crate::pacing::{Fate, Latency, Presentation, Scanout, TimingSource};
use crate::span::{Span, quantile};

/// Intervals that keep to no grid tell no two rates apart that are closer than this share.
const ROUGHLY: f64 = 0.05;
/// A swap may take twice as long as the quickest one, but no more than this much longer.
const SWAP_NOISE: Span = Span::from_millis(1.0);

impl Display {
    /// Takes feedback for `frame`.
    pub fn presented(&mut self, shown: Presentation, frame: &Frame, work: &Work) {
        if shown.scanout != Scanout::OnRefresh {
            return self.listen_to(Source::WaitsBeside(shown.source));
        }
        self.listen_to(Source::Feedback(shown.source));
        self.see(shown.at, shown.at.minus(frame.ready), frame, work);
    }

    /// Takes the `beat` of a browser's animation frames. Those are refreshes, so nothing is probed.
    pub fn follow_animation_frames(&mut self, beat: Option<Grid>, now: Timestamp) {
        (self.now, self.probe) = (now, None);
        self.listen_to(Source::Feedback(TimingSource::HandOver));
        if let Some(grid) = beat {
            self.believe_period(grid.period, grid.period_error() * 3.0);
        }
    }

    /// Takes the latest frame of `history`, where frames were asked to come `step` apart.
    pub fn frame_ended(&mut self, history: &History, work: &Work, step: Span) {
        let Some(frame) = history.last() else { return };
        let previous_end = std::mem::replace(&mut self.now, frame.swap.end);
        // The clock may have stepped back.
        self.probed_at = self.probed_at.min(self.now);
        let swap_interval = frame.record.status.swap_interval;
        self.is_vsync_paced =
            !frame.has_deadline() && frame.spacing == 1 || self.vsync == Vsync::Forced;
        self.allowance.count(frame, step);
        // The first swap may be setting up its buffers.
        if frame.record.after_hidden
            || frame.blocked_for() > STALL + step
            || history.frames.len() == 1
        {
            self.room = Default::default();
            return;
        }
        self.sighted.push(false);
        if self.silence.has_stopped(self.now) {
            self.listen_to(Source::Waits);
        }
        if swap_interval == 0 {
            return self.watch_for_forcing(history, work, step);
        }
        self.follow_ticks();
        if self.is_linked() {
            self.room = Default::default();
            return;
        }

        if self.vsync == Vsync::Forced {
            self.believe_vsync(Vsync::Trusted);
        }
        if self.vsync == Vsync::Trusted || self.probe.is_some() {
            let period = self.period().unwrap_or(step.min(self.refresh.expected()));
            for (room, refreshes) in self.room.iter_mut().zip([1, swap_interval]) {
                room.count(
                    self.now.minus(previous_end),
                    period * f64::from(refreshes),
                    self.found.is_some(),
                );
            }
        }
        // The frames of another interval have yet to leave the queue.
        let queued = history.newest_first().take(DEEPEST_QUEUE as usize + 1);
        if queued.map(|it| it.record.status.swap_interval).any(|it| it != swap_interval) {
            self.room[1] = Room::default();
        }
        self.see_wait(history, work);
        self.watch_room(frame);
        self.probe_frames = self.probe_frames.saturating_add(1);
        match (self.probe, self.found) {
            (Some(Probe::Search { outran }), _) => self.continue_search(outran, history, work),
            (Some(Probe::Check { is_test }), _) => self.continue_check(is_test),
            (None, Some(_)) if self.source == Source::Ticks => self.watch_for_grid(history, work),
            (None, Some(found)) => self.watch_grid(found, history, work),
            (None, None) => {
                self.follow_rough_rate(history, work);
                self.watch_for_grid(history, work);
            }
        }
    }

    /// Takes a frame of which nothing more will be heard.
    pub fn landed(&mut self, Landed { before, frame, after }: Landed) {
        let Some(before) = before else { return };
        let Some(grid) = self.screen().grid else { return };
        let (shown, period, latch) = (frame.record.display, grid.period, self.latch.length);
        let made = shown.minus(frame.ready);
        let is_seen =
            frame.record.fate == Fate::Shown && frame.spacing > 0 && !frame.record.after_hidden;
        if !is_seen || grid.distance(shown) > period / 4.0 || made > STALL {
            return;
        }
        let was_free = before.record.fate != Fate::Dropped
            && shown.minus(before.record.display) > period * (f64::from(frame.spacing) + 0.5);
        let was_taken = after.is_some_and(|after| after.was_called_in_turn(frame, period));
        let missed = (was_free && !was_taken).then_some((made - period).min(latch + period));
        self.latch.landed(made, missed);
        if frame.record.settings.latency == Latency::Low {
            self.latch.relax(frame.record.time.raw_delta().into());
        }
        if (self.latch.length - latch).abs() > period / 8.0 {
            let how = if self.latch.length > latch {
                "two with less came too late"
            } else {
                "two with less were in time"
            };
            tell!(
                info,
                self.now,
                "frames have to be ready {} before a refresh: {how}",
                self.latch.length
            );
        }
        if let Some(found) = &mut self.found
            && frame.swap_deadline.is_some_and(|at| frame.swap.start.minus(at) < period / 8.0)
        {
            found.misplaced.push(shown.minus(frame.aim.moment()).abs() > period / 2.0);
        }
    }

    /// Takes the end of a frame's wait as a sighting, where there is no better source.
    fn see_wait(&mut self, history: &History, work: &Work) {
        let Some(frame) = history.last() else { return };
        if self.found.is_some() {
            self.wait_threshold = work.swap.typical * 1.5 + SHORTEST_WAIT;
        }
        let shortest = match (self.found, self.probe) {
            // With no grid it cannot be told which calls were waits, so the search gets them all.
            (None, _) => SHORTEST_WAIT,
            // The cost of a swap may not be known yet, but the held frames before a check never waited.
            (_, Some(_)) => {
                let quickest = quantile(
                    history.newest_first().take(RECENT_FRAMES).map(Frame::blocked_for),
                    0.0,
                );
                self.wait_threshold.max(quickest + quickest.min(SWAP_NOISE) + SHORTEST_WAIT)
            }
            _ => self.wait_threshold,
        };
        // A check's frames come back to back, so one may only have waited for the one before to be drawn.
        let is_for_drawing = matches!(self.probe, Some(Probe::Check { is_test: false }))
            && history
                .newest_first()
                .nth(1)
                .is_some_and(|before| frame.blocked.end.minus(before.ready) < SWAP_NOISE);
        let is_wait = frame.blocked_for() > shortest && !is_for_drawing;
        let has_met_refresh = if self.source.is_waits() && is_wait {
            self.see(frame.blocked.end, frame.wait(work), frame, work)
        } else {
            self.found.is_some() && !frame.has_deadline() && frame.release(&self.screen()).is_some()
        };
        // A slow swap can end on a refresh by chance, while the queue still has room. And a compositor
        // may call for frames a refresh or two earlier from one moment to the next.
        let is_in_turn = |period| frame.has_deadline() || frame.took_a_refresh(period);
        if has_met_refresh && !frame.was_called_back && self.period().is_none_or(is_in_turn) {
            self.room.iter_mut().for_each(Room::fill);
        }
    }

    /// Takes a sighting that `frame` had to `wait` for, and returns whether it lies on the grid.
    fn see(&mut self, at: Timestamp, wait: Span, frame: &Frame, work: &Work) -> bool {
        // Feedback comes late, so a search can hear of frames from before it.
        let is_old = self.found.is_none() && frame.record.start < self.probed_at;
        let is_stalled = wait > STALL + self.period().unwrap_or_default() * 16.0;
        let has_deadline = frame.has_deadline() && self.vsync != Vsync::Forced;

        if is_old || is_stalled || !self.sightings.add(Sighting { at, wait, has_deadline }) {
            return false;
        }
        if self.found.is_none() {
            self.sighted.mark();
            self.search(frame, work);
            return false;
        }
        let fits = self.match_to_grid(at, frame);
        if fits {
            self.sighted.mark();
        }
        fits
    }

    pub(super) fn listen_to(&mut self, source: Source) {
        self.silence = Silence::since(self.now);
        let before = std::mem::replace(&mut self.source, source);
        if before != source {
            tell!(info, self.now, "refreshes are seen through {}", source.name());
        }
        if before.is_waits() == source.is_waits() {
            return;
        }
        self.sightings.clear();
        if source.is_waits() || self.found.is_some() {
            return;
        }
        // Frames that are shown on refreshes again speak for the end of a lapse of vsync.
        if let Some(Probe::Search { outran }) = &mut self.probe {
            *outran = None;
        } else if self.vsync != Vsync::Trusted {
            self.wanted = Some("frames are shown on refreshes");
        }
    }

    /// Takes a frame with vsync off.
    fn watch_for_forcing(&mut self, history: &History, work: &Work, step: Span) {
        let is_forced = self.period().is_some_and(|period| {
            is_forced(history.newest_first(), period, step, work, self.vsync)
        });
        self.believe_vsync(if is_forced { Vsync::Forced } else { Vsync::Trusted });
        if is_forced {
            self.see_wait(history, work);
        }
    }

    /// A compositor that is short of time can be slower than any monitor, and keep to no grid.
    fn follow_rough_rate(&mut self, history: &History, work: &Work) {
        let expected = self.refresh.expected();
        if self.is_vsync_paced
            && work.budget() < expected / 2.0
            && let Some(period) = rough_period(history.newest_first(), work.typical())
            && (expected * (1.0 - ROUGHLY)..PERIODS.end).contains(&period)
        {
            self.believe_period(period, period * ROUGHLY);
        }
    }
}
