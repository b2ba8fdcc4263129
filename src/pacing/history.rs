//! When did each frame reach the screen, and was that late? One ring of frames, which feedback
//! completes. Missed refreshes and dropped frames are counted here, once.

use std::collections::VecDeque;
use std::ops::Range;

use super::display::{DEEPEST_QUEUE, Screen};
use super::frame::Frame;
use super::work::Work;
use super::{Fate, Presentation, Scanout, Shortfall};
use crate::Timestamp;
use crate::span::Span;

/// Frames that can still be matched with their feedback.
const CAPACITY: usize = 64;
/// This many are placed anew when something is learnt, which is enough to see a queue fill.
const REPLAYED: usize = 16;
/// A compositor may stamp a frame with the refresh that is about to show it.
const STAMPED_AHEAD: Span = Span::from_millis(50.0);

#[derive(Clone, Debug)]
pub(super) struct History {
    /// Oldest first.
    pub frames: VecDeque<Frame>,
    /// How many of the latest frames have not been searched for missed refreshes.
    uncounted: usize,
    /// The latest feedback.
    told: Option<Presentation>,
    shortfall: Shortfall,
    pub missed_refreshes: u64,
    pub dropped_frames: u64,
    /// Among the frames that have left the ring.
    unseen_frames: u64,
}

/// A frame of which nothing more will be heard, and its neighbours.
pub(super) struct Landed<'a> {
    pub before: Option<&'a Frame>,
    pub frame: &'a Frame,
    pub after: Option<&'a Frame>,
}

impl History {
    pub fn new() -> Self {
        Self {
            frames: VecDeque::with_capacity(CAPACITY),
            uncounted: 0,
            told: None,
            shortfall: Shortfall::default(),
            missed_refreshes: 0,
            dropped_frames: 0,
            unseen_frames: 0,
        }
    }

    pub fn last(&self) -> Option<&Frame> {
        self.frames.back()
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Frame> + Clone {
        self.frames.iter().rev()
    }

    pub fn frame_mut(&mut self, number: u64) -> Option<&mut Frame> {
        let index = number.checked_sub(self.frames.front()?.record.time.frame_count())?;
        self.frames.get_mut(usize::try_from(index).ok()?)
    }

    pub fn unseen_frames(&self) -> u64 {
        let counted = self.newest_first().skip(self.uncounted);
        self.unseen_frames + counted.filter(|it| it.record.fate == Fate::Unseen).count() as u64
    }

    pub fn push(&mut self, frame: Frame) {
        if self.frames.len() == CAPACITY {
            let oldest = self.frames.pop_front();
            self.unseen_frames +=
                u64::from(oldest.is_some_and(|it| it.record.fate == Fate::Unseen));
        }
        self.frames.push_back(frame);
        self.uncounted = (self.uncounted + 1).min(CAPACITY);
    }

    /// Takes feedback and returns its frame, unless it is out of order or out of the frame's time.
    /// With vsync off or ignored, X11 gives the refresh before the swap.
    pub fn presented(&mut self, shown: Presentation, now: Timestamp) -> Option<&Frame> {
        let is_in_order =
            self.told.is_none_or(|it| it.frame < shown.frame && (it.at <= shown.at || it.at > now));
        let frame = self.frame_mut(shown.frame).filter(|_| is_in_order)?;
        if shown.at < frame.swap.start || shown.at.minus(now) > STAMPED_AHEAD {
            return None;
        }
        (frame.record.display, frame.record.display_source) = (shown.at, shown.source);
        (frame.record.fate, frame.record.is_torn) = (Fate::Shown, shown.scanout == Scanout::Torn);
        self.told = Some(shown);
        self.frame_mut(shown.frame).map(|frame| &*frame)
    }

    pub fn discarded(&mut self, number: u64, screen: &Screen) {
        if let Some(frame) = self.frame_mut(number).filter(|it| it.record.fate == Fate::Unseen) {
            frame.record.fate = Fate::Dropped;
            self.dropped_frames += 1;
            self.replayed().for_each(|index| self.land(index, screen));
        }
    }

    /// Works out anew when the latest frames were ready and, where no feedback says, shown.
    pub fn place(&mut self, screen: &Screen, work: &Work, has_feedback: bool, now: Timestamp) {
        for index in self.replayed() {
            if let Some(before) = self.before(index) {
                self.frames[index].gpu_free = before.ready;
            }
            self.frames[index].ready = self.frames[index].finished(screen, work, now);
            self.land(index, screen);
            let release = self.frames[index].release(screen).filter(|_| !has_feedback);
            let shown = release.and_then(|at| Some((self.frame_shown_by(at, index, screen)?, at)));
            self.frames[index].queued_behind = shown.map(|(shown, _)| index - shown);
            if let Some((shown, at)) = shown.filter(|&(shown, _)| !self.frames[shown].is_measured())
            {
                let record = &mut self.frames[shown].record;
                (record.display, record.fate) = (at, Fate::Shown);
                (shown + 1..=index).for_each(|later| self.land(later, screen));
            }
        }
    }

    /// Counts the misses before the oldest frame that has not been counted, once nothing more will
    /// be heard of it.
    pub fn count_next(&mut self, screen: &Screen, has_feedback: bool) -> Option<Landed<'_>> {
        let index = self.frames.len() - self.uncounted;
        let frame = self.frames.get(index)?;
        let is_settled = match has_feedback {
            true => self.told?.frame >= frame.record.time.frame_count(),
            false => self.uncounted > self.last()?.queued_behind.unwrap_or(0).max(1),
        };
        if !is_settled {
            return None;
        }
        let is_known = frame.record.fate != Fate::Dropped && (frame.is_measured() || !has_feedback);
        if let Some(((step, planned), period)) =
            self.steps_to(index).filter(|_| is_known).zip(screen.period)
        {
            let missed = self.shortfall.missed(step, planned, period);
            self.frames[index].record.missed_refreshes = missed;
            self.missed_refreshes += u64::from(missed);
        }
        self.uncounted -= 1;
        let (before, after) = (self.before(index), self.frames.get(index + 1));
        Some(Landed { before, frame: &self.frames[index], after })
    }

    fn replayed(&self) -> Range<usize> {
        self.frames.len().saturating_sub(REPLAYED)..self.frames.len()
    }

    /// The frame that this one follows on the screen. None does across a change of clock.
    fn before(&self, index: usize) -> Option<&Frame> {
        let before = &self.frames[index.checked_sub(1)?];
        (before.record.start <= self.frames[index].record.start).then_some(before)
    }

    fn land(&mut self, index: usize, screen: &Screen) {
        let (frame, previous) = (&self.frames[index], self.turn_before(index, screen));
        if let (Fate::Dropped, Some(before)) = (frame.record.fate, self.before(index)) {
            // It keeps no refresh from the next frame.
            self.frames[index].record.display = before.record.display;
        } else if !frame.is_measured() {
            let landing = screen.landing(frame.ready, previous, frame.spacing);
            let is_on_grid = screen.grid.is_some() && frame.spacing > 0;
            self.frames[index].record.display =
                if is_on_grid { landing } else { landing.max(frame.swap.end) };
        }
    }

    /// The refresh that this frame has to come after. A compositor has no queue, so where it shows one
    /// frame late, it drops a frame rather than delay all that follow.
    fn turn_before(&self, index: usize, screen: &Screen) -> Option<Timestamp> {
        let before = self.before(index)?;
        let usual = self.before(index - 1).map(|it| it.record.display.minus(it.record.start));
        Some(match usual.zip(screen.grid) {
            Some((usual, grid)) if self.frames[index].was_called_in_turn(before, grid.period) => {
                before.record.display.min(grid.nearest(before.record.start.shifted(usual)))
            }
            _ => before.record.display,
        })
    }

    /// Which frame the refresh showed that ended the wait of frame `waiter`.
    fn frame_shown_by(&self, refresh: Timestamp, waiter: usize, screen: &Screen) -> Option<usize> {
        let (frame, half) = (&self.frames[waiter], screen.grid?.period / 2.0);
        // A queue that stays full stays as deep, even through a miss that nothing else shows.
        if let Some(before) =
            self.before(waiter).filter(|it| !it.has_deadline() && !frame.has_deadline())
            && let Some(shown) = before.queued_behind.and_then(|depth| waiter.checked_sub(depth))
            && self.frames[shown].ready < refresh.shifted(half)
        {
            return Some(shown);
        }
        let swapped = waiter + usize::from(frame.is_blocked_in_swap());
        let mut could_be = (waiter.saturating_sub(DEEPEST_QUEUE as usize)..swapped)
            .filter(|&index| self.frames[index].ready < refresh.shifted(half));
        let is_waiting =
            |&index: &usize| self.frames[index].record.display > refresh.shifted(-half);
        could_be.clone().find(is_waiting).or(could_be.next_back())
    }

    /// The time from the latest frame before this one that is known to have been shown, and what
    /// that was meant to be.
    fn steps_to(&self, index: usize) -> Option<(Span, Span)> {
        let this = &self.frames[index];
        let mut planned = this.record.planned_step?;
        for earlier in self.frames.range(..index).rev() {
            match earlier.record.fate {
                // The screen kept the old frame from the refresh that the dropped one was meant
                // for.
                Fate::Dropped => planned = earlier.record.planned_step?,
                _ if earlier.is_measured() == this.is_measured() => {
                    return Some((
                        this.record.display.minus(earlier.record.display),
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
