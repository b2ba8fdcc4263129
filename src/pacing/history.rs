//! What happened? One ring of frames, which feedback completes. Missed refreshes and dropped frames
//! are counted here, once.

use std::collections::VecDeque;

use super::animation::Contest;
use super::display::Geometry;
use super::handover::{Gait, Sent};
use super::queue::{Queued, refresh_of};
use super::{Fate, FrameRecord, Presentation, Shortfall, TimingSource};
use crate::Timestamp;
use crate::span::Span;

/// Frames that can still be matched with their feedback.
const CAPACITY: usize = 64;
/// A compositor may stamp a frame with the refresh that is about to show it.
const STAMPED_AHEAD: Span = Span::from_millis(50.0);
/// A newly found grid places this many frames anew, which is enough to see a queue fill.
const REPLAYED: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Entry {
    record: FrameRecord,
    /// When its swap began.
    swapped: Timestamp,
    queued: Queued,
    predicted: Span,
}

impl Entry {
    fn is_measured(&self) -> bool {
        self.record.display_source != TimingSource::Estimated
    }
}

#[derive(Clone, Debug)]
pub(super) struct History {
    entries: VecDeque<Entry>,
    /// How many of the latest entries have not been searched for missed refreshes.
    uncounted: usize,
    /// The latest frame that feedback has told of, and when the latest was shown.
    reported: u64,
    latest_shown: Option<Presentation>,
    /// From that frame's start to the screen.
    latency: Span,
    was_fitted: bool,
    contest: Contest,
    shortfall: Shortfall,
    missed: u64,
    dropped: u64,
    /// Among the frames that have left the ring.
    unseen: u64,
}

impl History {
    pub fn new() -> Self {
        Self {
            entries: VecDeque::with_capacity(CAPACITY),
            uncounted: 0,
            reported: 0,
            latest_shown: None,
            latency: Span::ZERO,
            was_fitted: false,
            contest: Contest::default(),
            shortfall: Shortfall::default(),
            missed: 0,
            dropped: 0,
            unseen: 0,
        }
    }

    pub fn records(&self) -> impl DoubleEndedIterator<Item = &FrameRecord> + ExactSizeIterator {
        self.entries.iter().map(|entry| &entry.record)
    }

    pub fn missed_refreshes(&self) -> u64 {
        self.missed
    }

    pub fn dropped_frames(&self) -> u64 {
        self.dropped
    }

    pub fn unseen_frames(&self) -> u64 {
        let counted = self.records().take(self.entries.len() - self.uncounted);
        self.unseen + counted.filter(|record| record.fate == Fate::Unseen).count() as u64
    }

    /// Whether the clock's steps have lately been closer to the screen's than our predictions have.
    pub fn is_clock_closer(&self) -> bool {
        self.contest.is_clock_closer()
    }

    /// The latest frame.
    pub fn latest(&self) -> Option<Sent> {
        Some(self.sent(self.entries.len().checked_sub(1)?))
    }

    /// The refresh that the latest frame has.
    pub fn last_refresh(&self) -> Option<Timestamp> {
        self.entries.back()?.queued.refresh
    }

    /// The latest measured time from a frame's start to the screen.
    pub fn latency(&self) -> Span {
        self.latency
    }

    /// Takes a frame whose swap began at `swapped`.
    pub fn push(&mut self, record: FrameRecord, swapped: Timestamp, sent: Sent, predicted: Span) {
        if self.entries.len() == CAPACITY {
            let oldest = self.entries.pop_front();
            self.unseen += u64::from(oldest.is_some_and(|it| it.record.fate == Fate::Unseen));
        }
        let queued = Queued { gait: sent.gait, ready: sent.ready, released: None, refresh: None };
        self.entries.push_back(Entry { record, swapped, queued, predicted });
        self.uncounted = (self.uncounted + 1).min(CAPACITY);
    }

    /// Takes that the latest frame, or else the one before it, ended a wait `at`.
    pub fn released(&mut self, at: Timestamp, is_latest: bool) {
        if let Some(entry) = self.entries.iter_mut().nth_back(usize::from(!is_latest)) {
            entry.queued.released = Some(at);
        }
    }

    /// With vsync off or ignored, GLX gives the refresh before the swap.
    pub fn is_before_its_swap(&self, shown: Presentation) -> bool {
        self.index_of(shown.frame).is_some_and(|index| shown.at < self.entries[index].swapped)
    }

    /// The frame that `shown` tells of, unless that makes no sense.
    pub fn find(&self, shown: Presentation, now: Timestamp) -> Option<Sent> {
        let index = self.index_of(shown.frame)?;
        let in_its_time = !self.is_before_its_swap(shown) && shown.at <= now.shifted(STAMPED_AHEAD);
        let in_order =
            self.latest_shown.is_none_or(|it| it.frame < shown.frame && it.at <= shown.at);
        (in_its_time && in_order).then(|| self.sent(index))
    }

    /// Takes feedback that [`find`](Self::find) has accepted.
    pub fn presented(&mut self, shown: Presentation, geometry: Option<Geometry>) {
        let Some(index) = self.index_of(shown.frame) else { return };
        let Entry { record, queued, .. } = &mut self.entries[index];
        (record.display, record.display_source, record.fate) =
            (shown.at, shown.source, Fate::Shown);
        queued.refresh = Some(shown.at);
        self.latency = shown.at.minus(record.start);
        (self.latest_shown, self.reported) = (Some(shown), shown.frame);
        self.place(index + 1, geometry);
        self.count(geometry, true);
    }

    pub fn discarded(&mut self, frame: u64) {
        if let Some(record) = self.record_mut(frame).filter(|it| it.fate == Fate::Unseen) {
            record.fate = Fate::Dropped;
            self.dropped += 1;
        }
    }

    /// Works out where the latest frames land, and counts those that nothing more will be heard of.
    pub fn settle(&mut self, geometry: Option<Geometry>, has_feedback: bool) {
        let is_fitted = geometry.is_some_and(|it| it.is_fitted);
        let is_new = is_fitted && !std::mem::replace(&mut self.was_fitted, is_fitted);
        self.was_fitted = is_fitted;
        // A wait before the latest frame's swap has told of the one before it.
        let is_told = self
            .entries
            .iter()
            .nth_back(1)
            .is_some_and(|it| it.queued.released.is_some() && it.record.fate == Fate::Unseen);
        let count = if is_new { REPLAYED } else { 1 + usize::from(is_told) };
        self.place(self.entries.len().saturating_sub(count), geometry);
        self.count(geometry, has_feedback);
    }

    /// Makes the next frame follow none on the screen.
    pub fn break_off(&mut self) {
        self.latest_shown = None;
        if let Some(entry) = self.entries.back_mut() {
            entry.queued = Queued {
                gait: Gait::Unsynced { own: Span::ZERO },
                released: None,
                refresh: None,
                ..entry.queued
            };
        }
    }

    pub fn record_mut(&mut self, frame: u64) -> Option<&mut FrameRecord> {
        let index = self.index_of(frame)?;
        Some(&mut self.entries[index].record)
    }

    fn index_of(&self, frame: u64) -> Option<usize> {
        let index = frame.checked_sub(self.entries.front()?.record.time.frame_count())?;
        usize::try_from(index).ok().filter(|&index| index < self.entries.len())
    }

    fn sent(&self, index: usize) -> Sent {
        let Queued { gait, ready, .. } = self.entries[index].queued;
        let follows = index.checked_sub(1).and_then(|before| self.entries[before].queued.refresh);
        Sent { gait, ready, follows }
    }

    /// Estimates the refresh of each frame from `first` on that feedback has not told of.
    fn place(&mut self, first: usize, geometry: Option<Geometry>) {
        let Some(geometry) = geometry else { return };
        for index in first..self.entries.len() {
            let before = index.checked_sub(1).map(|before| self.entries[before].queued);
            let entry = &mut self.entries[index];
            if entry.is_measured() {
                continue;
            }
            let placed = refresh_of(&entry.queued, before.as_ref(), geometry);
            entry.queued.refresh = placed.map(|it| it.refresh);
            let is_aimed = matches!(entry.queued.gait, Gait::Paced { aimed: Some(_) });
            if let Some(placed) = placed.filter(|_| geometry.is_fitted || is_aimed) {
                entry.record.display = placed.refresh;
                if placed.is_seen && entry.record.fate == Fate::Unseen {
                    entry.record.fate = Fate::Shown;
                }
            }
        }
    }

    fn count(&mut self, geometry: Option<Geometry>, has_feedback: bool) {
        // Without feedback, the next frame's wait may still tell of the latest one.
        while self.uncounted > usize::from(!has_feedback) {
            let index = self.entries.len() - self.uncounted;
            let entry = &self.entries[index];
            if has_feedback && entry.record.time.frame_count() > self.reported {
                break;
            }
            let is_known =
                entry.record.fate != Fate::Dropped && (entry.is_measured() || !has_feedback);
            let steps = self.steps_to(index).filter(|_| is_known).zip(geometry);
            let missed = steps.map_or(0, |((step, planned), it)| {
                self.shortfall.missed(step, planned, it.grid.period())
            });
            self.entries[index].record.missed_refreshes = missed;
            self.missed += u64::from(missed);
            self.uncounted -= 1;
            self.score(index);
        }
    }

    fn score(&mut self, index: usize) {
        let (this, before) = (&self.entries[index], &self.entries[index.saturating_sub(1)]);
        let is_seen = [before, this].iter().all(|it| it.record.fate == Fate::Shown)
            && before.is_measured() == this.is_measured();
        let raw = Span::from(this.record.time.raw_delta());
        let shown = this.record.display.minus(before.record.display);
        let advantage = (raw - shown).abs() - (this.predicted - shown).abs();
        self.contest.add(if is_seen { advantage } else { Span::ZERO }, raw);
    }

    /// The time from the latest frame before this one that is known to have been shown, and what
    /// that was meant to be.
    fn steps_to(&self, index: usize) -> Option<(Span, Span)> {
        let this = &self.entries[index];
        let mut planned = this.record.planned_step?;
        for earlier in self.entries.range(..index).rev() {
            match earlier.record.fate {
                // The screen kept the old frame from the refresh that the dropped one was meant
                // for.
                Fate::Dropped => planned = earlier.record.planned_step?,
                _ if earlier.is_measured() == this.is_measured() => {
                    return Some((
                        this.queued.refresh?.minus(earlier.queued.refresh?),
                        planned.into(),
                    ));
                }
                _ if this.is_measured() => planned += earlier.record.planned_step?,
                _ => break,
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::pacing::display::every_10_ms;
    use crate::span::Refreshes;
    use crate::timestamp::at_ms;
    use crate::{Scanout, Schedule, Settings};

    fn geometry() -> Option<Geometry> {
        Some(Geometry { grid: every_10_ms(), is_fitted: true, latch: Span::ZERO })
    }

    /// Frames that were each meant for the next refresh, and were ready at these times.
    fn history(ready_ms: &[f64], has_feedback: bool) -> History {
        let (mut history, mut blank) = (History::new(), Schedule::new(Settings::default()));
        for ready in ready_ms.iter().copied().map(at_ms) {
            blank.begin_frame(ready);
            blank.end_frame(ready..ready);
            let planned_step = Some(Duration::from_millis(10));
            let record =
                FrameRecord { planned_step, ..*blank.recent_frames().next_back().unwrap() };
            let gait = Gait::Throttled { spacing: Refreshes::ONE };
            history.push(record, ready, Sent { gait, ready, follows: None }, Span::ZERO);
            history.settle(geometry(), has_feedback);
        }
        history
    }

    fn shown(frame: u64, shown_ms: f64) -> Presentation {
        let (scanout, source) = (Scanout::OnRefresh, TimingSource::PresentationTime);
        Presentation { frame, at: at_ms(shown_ms), scanout, source }
    }

    fn counts(history: &History) -> [u64; 3] {
        [history.missed_refreshes(), history.dropped_frames(), history.unseen_frames()]
    }

    #[test]
    fn a_late_swap_gives_a_miss_away_without_feedback() {
        assert_eq!(counts(&history(&[1.0, 11.0, 35.0, 41.0], false)), [1, 0, 3]);
    }

    #[test]
    fn feedback_overrules_the_estimate_and_a_gap_in_it_is_no_miss() {
        let mut history = history(&[1.0, 11.0, 21.0, 31.0], true);
        for presentation in [shown(1, 10.0), shown(3, 30.0), shown(4, 60.0)] {
            history.presented(presentation, geometry());
        }
        assert_eq!(counts(&history), [2, 0, 1]);
        assert_eq!(
            history.records().map(|it| it.missed_refreshes).collect::<Vec<_>>(),
            [0, 0, 0, 2]
        );
    }

    #[test]
    fn a_dropped_frame_is_counted_once_and_its_refresh_as_missed() {
        let mut history = history(&[1.0, 21.0, 22.0], true);
        history.presented(shown(1, 10.0), geometry());
        (0..2).for_each(|_| history.discarded(2));
        history.presented(shown(3, 30.0), geometry());
        assert_eq!(counts(&history), [1, 1, 0]);
    }

    #[test]
    fn feedback_out_of_its_time_or_order_is_refused() {
        let mut history = history(&[1.0, 11.0, 21.0], true);
        history.presented(shown(2, 20.0), geometry());
        let takes = |it| history.find(it, at_ms(30.0)).is_some();
        let reports =
            [shown(3, 30.0), shown(1, 10.0), shown(3, 20.5), shown(3, 500.0), shown(4, 30.0)];
        assert_eq!(reports.map(takes), [true, false, false, false, false]);
    }
}
