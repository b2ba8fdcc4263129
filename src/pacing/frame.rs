//! One frame, from its start to the screen.

use std::ops::Range;
use std::time::Duration;

use super::animation::Aim;
use super::choice::Strategy;
use super::display::{DEEPEST_QUEUE, Screen};
use super::work::Work;
use super::{FrameRecord, Throttle, TimingSource};
use crate::Timestamp;
use crate::span::Span;

/// A call that takes longer than this has met a screen that is off, and tells nothing.
pub(super) const STALL: Span = Span::from_millis(150.0);

#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub record: FrameRecord,
    pub strategy: Strategy,
    /// The least refreshes from the previous frame to this one; 0 where none is waited for.
    pub spacing: u32,
    /// The moment that it is drawn for.
    pub aim: Aim,
    /// It must not be swapped before this.
    pub swap_deadline: Option<Timestamp>,
    /// ... nor be held for longer than this.
    pub longest_hold: Span,
    pub work_end: Option<Timestamp>,
    pub swap: Range<Timestamp>,
    /// The longest call that may have waited for the monitor: the swap, the first draw call, or the
    /// wait for a frame callback.
    pub blocked: Range<Timestamp>,
    /// Whether it began at a frame callback.
    pub was_called_back: bool,
    /// When the GPU had finished the frame before, and this one.
    pub gpu_free: Timestamp,
    pub ready: Timestamp,
    /// If it waited: how many frames back the one is whose showing let it go.
    pub queued_behind: Option<usize>,
}

impl Frame {
    /// Whether a deadline of ours set its pace.
    pub fn has_deadline(&self) -> bool {
        matches!(self.strategy, Strategy::Held | Strategy::Limited)
    }

    /// Whether the platform has told when it was shown.
    pub fn is_measured(&self) -> bool {
        self.record.display_source != TimingSource::Estimated
    }

    /// Whether a compositor called for it one refresh after the frame `before`, and so had taken that
    /// one in time. If that was yet shown late, the hiccup was the compositor's own.
    pub fn was_called_in_turn(&self, before: &Self, period: Span) -> bool {
        self.was_called_back && self.record.start.minus(before.record.start) < period * 1.5
    }

    /// Takes when its swap began and returned.
    pub fn end(&mut self, swap: Range<Timestamp>, throttle: Throttle) {
        let record = &mut self.record;
        let work_end = self.work_end.unwrap_or(swap.start);
        if self.blocked.end > swap.end || record.buffer_wait > swap.end.since(record.start) {
            (self.blocked, record.buffer_wait) = (swap.start..swap.start, Duration::ZERO);
        }
        record.work = work_end.since(record.start).saturating_sub(record.buffer_wait);
        record.wait += swap.start.since(work_end);
        record.swap = record.buffer_wait + swap.end.since(swap.start);
        // Under a frame callback the swap never waits, so all of its time is cost.
        if throttle == Throttle::Swap {
            self.may_have_waited(swap.clone());
        }
        self.swap = swap;
    }

    pub fn may_have_waited(&mut self, call: Range<Timestamp>) {
        if call.end.minus(call.start) > self.blocked_for() {
            self.blocked = call;
        }
    }

    pub fn blocked_for(&self) -> Span {
        self.blocked.end.minus(self.blocked.start)
    }

    /// Whether it lasted about as long as a frame does behind a full queue.
    pub fn took_a_refresh(&self, period: Span) -> bool {
        self.swap.end.minus(self.record.start) > period * 0.8
    }

    /// How long it was blocked beyond what its own GPU time explains.
    pub fn wait(&self, work: &Work) -> Span {
        let gpu = if self.is_blocked_in_swap() { work.gpu.typical } else { Span::ZERO };
        (self.blocked_for() - gpu).max(Span::ZERO)
    }

    pub fn is_blocked_in_swap(&self) -> bool {
        self.blocked == self.swap
    }

    /// The refresh that ended its wait for the monitor. `None` if the call was only slow.
    pub fn release(&self, screen: &Screen) -> Option<Timestamp> {
        let Range { start, end } = self.blocked;
        if self.spacing == 0 || screen.is_linked || self.blocked_for() <= screen.wait_threshold {
            return None;
        }
        let Some(grid) = screen.grid else { return Some(end) };
        // A thread can wake late. But a held frame that is let go between earlier refreshes has only
        // been slow.
        let refresh = grid.by(end);
        let is_early = self.has_deadline() && self.aim.moment().minus(refresh) > grid.period / 2.0;
        (refresh > start && !(is_early && grid.distance(end) > grid.period / 8.0))
            .then_some(refresh)
    }

    /// Whether its swap waited until it was shown, as with no queue. Its time on the GPU then cannot
    /// overlap the next frame's work.
    pub fn is_shown_in_swap(&self, screen: &Screen) -> bool {
        let half = screen.period.unwrap_or_default() / 2.0;
        self.swap_cost(screen).is_none() && self.record.display.minus(self.swap.end) < half
    }

    /// How long its swap took to hand it over. `None` where a wait hides that.
    pub fn swap_cost(&self, screen: &Screen) -> Option<Span> {
        let has_waited =
            screen.is_linked || self.is_blocked_in_swap() && self.release(screen).is_some();
        // With or without vsync, a swap may wait for the GPU to finish the frame before.
        (!has_waited)
            .then(|| self.swap.end.minus(self.gpu_free.min(self.swap.end).max(self.swap.start)))
    }

    /// Its GPU time, if a timer has told one that can be true by `now`.
    pub fn gpu(&self, now: Timestamp) -> Option<Span> {
        self.record.gpu.map(Span::from).filter(|&gpu| gpu <= now.minus(self.record.start))
    }

    /// The time that it needed for itself, in which the loop could not have made another frame. On
    /// a platform that `is_serial`, CPU and GPU never overlap.
    pub fn need(&self, screen: &Screen, work: &Work, is_serial: bool) -> Span {
        let gpu = self.gpu(self.record.display).unwrap_or(work.gpu.typical);
        let cpu = Span::from(self.record.work) + self.swap_cost(screen).unwrap_or_default();
        if is_serial || self.is_shown_in_swap(screen) {
            cpu + gpu + screen.latch
        } else {
            cpu.max(gpu)
        }
    }

    /// When the GPU had finished it, going by `work` where nothing was measured.
    pub fn finished(&self, screen: &Screen, work: &Work, now: Timestamp) -> Timestamp {
        // A short swap may still hide the wait of a frame that only just made its refresh.
        let slow_swap = self.swap_cost(screen).filter(|&cost| cost > screen.wait_threshold);
        let handed_over =
            self.swap.start.shifted(slow_swap.unwrap_or(work.swap.typical)).min(self.swap.end);
        // The GPU draws one frame at a time.
        let latest = handed_over.shifted(work.gpu.typical * DEEPEST_QUEUE).max(self.swap.end);
        let begun = self.gpu_free.min(latest).max(handed_over);
        let ready = match self.gpu(now) {
            Some(gpu) => begun.shifted(gpu).min(now),
            None => begun.shifted(work.gpu.typical),
        };
        if self.is_measured() { ready.min(self.record.display) } else { ready }
    }
}
