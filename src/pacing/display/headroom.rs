//! How far frames that only the platform holds back may get ahead of the monitor.

use super::refresh::ROUGHLY;
use crate::span::Span;

/// An empty queue takes up to four frames without a wait; the half is for jitter.
const EMPTY_QUEUE: f64 = 4.5;
/// A full one takes none. This much is left for a queue that deepens, and for jitter.
const FULL_QUEUE: f64 = 2.5;

/// The frames that a queue could still take at once. Frames that go beyond it are not being held
/// by the monitor that we think.
#[derive(Clone, Copy, Debug)]
pub(super) struct Headroom {
    frames: f64,
    /// What there was before the frames began to gain, and what they have done since.
    peak: f64,
    count: u32,
    elapsed: Span,
    waited: Span,
}

impl Default for Headroom {
    fn default() -> Self {
        Self::of(EMPTY_QUEUE)
    }
}

/// Frames that have gained more than a queue explains.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overrun {
    pub interval: Span,
    /// Whether they waited for anything, which a faster monitor would make them do.
    pub is_blocked: bool,
}

impl Headroom {
    fn of(frames: f64) -> Self {
        Self { frames, peak: frames, count: 0, elapsed: Span::ZERO, waited: Span::ZERO }
    }

    /// Takes a frame that came after `interval`, which had a `wait` in it, and no sooner than
    /// `period` was due.
    pub fn add(&mut self, interval: Span, wait: Span, period: Span) {
        // Frames that wait may keep to a rate a little above the believed one.
        let forgiven =
            if wait > interval / 8.0 && self.frames < FULL_QUEUE { ROUGHLY } else { 0.0 };
        self.frames = (self.frames + interval / period + forgiven - 1.0).min(EMPTY_QUEUE);
        (self.count, self.elapsed, self.waited) =
            (self.count.saturating_add(1), self.elapsed + interval, self.waited + wait);
        if self.frames >= self.peak {
            *self = Self::of(self.frames);
        }
    }

    /// Takes that a frame waited for its refresh, so the queue was full.
    pub fn queue_was_full(&mut self) {
        if self.frames >= 0.0 {
            *self = Self::of(self.frames.min(FULL_QUEUE));
        }
    }

    /// Takes that whatever has been gained is explained.
    pub fn forgive(&mut self) {
        *self = Self::of(FULL_QUEUE);
    }

    pub fn overrun(&self) -> Option<Overrun> {
        (self.frames < 0.0).then(|| Overrun {
            interval: self.elapsed / f64::from(self.count),
            is_blocked: self.waited > self.elapsed / 16.0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    fn frames_until_overrun(mut headroom: Headroom, interval_ms: f64, waited: bool) -> Option<u32> {
        (1..1000).find(|_| {
            headroom.add(ms(interval_ms), ms(if waited { 5.0 } else { 0.0 }), ms(10.0));
            headroom.overrun().is_some()
        })
    }

    #[test]
    fn frames_that_nothing_holds_overrun_any_queue() {
        let mut headroom = Headroom::default();
        headroom.add(ms(60_000.0), Span::ZERO, ms(10.0));
        assert_eq!(frames_until_overrun(headroom, 0.1, false), Some(5), "a stall earns no burst");
        headroom.queue_was_full();
        assert_eq!(frames_until_overrun(headroom, 0.1, false), Some(3));
        assert_eq!(frames_until_overrun(headroom, 9.4, false), Some(42));
    }

    #[test]
    fn a_loose_compositor_never_does() {
        assert_eq!(frames_until_overrun(Headroom::default(), 9.7, true), None);
    }
}
