use std::time::Duration;

use super::Schedule;
use crate::span::Span;
use crate::{Presentation, Timestamp};

/// A refresh time further than this from the present is on another clock.
const FURTHEST_TICK: Span = Span::from_millis(250.0);

/// What the platform tells about frames and refreshes.
impl Schedule {
    /// Takes the platform's report that a frame was shown. One that makes no sense, such as a time
    /// from before the frame's swap, is dropped.
    pub fn presented(&mut self, presentation: Presentation, now: Timestamp) {
        if self.history.is_before_its_swap(presentation) {
            return self.display.was_not_held();
        }
        let Some(frame) = self.history.find(presentation, now) else { return };
        if let Some(landing) = self.display.presented(presentation, frame) {
            self.cadence.landed(landing);
        }
        self.history.presented(presentation, self.display.geometry());
        self.choose();
    }

    /// Takes the platform's report that the frame with this [`Time::frame_count`] will never be
    /// shown.
    ///
    /// [`Time::frame_count`]: crate::Time::frame_count
    pub fn discarded(&mut self, frame: u64) {
        self.history.discarded(frame);
    }

    /// Takes the time of a refresh of the window's monitor that belongs to no frame. It may be just
    /// past or about to come, and may be told more than once.
    ///
    /// That gives the grid's phase where the platform says nothing of our own frames.
    pub fn refreshed(&mut self, at: Timestamp, now: Timestamp) {
        if let Some(latest) = self
            .history
            .latest()
            .filter(|_| (now.shifted(-FURTHEST_TICK)..=now.shifted(FURTHEST_TICK)).contains(&at))
        {
            self.display.ticked(at, latest);
            self.choose();
        }
    }

    /// Takes the GPU time of the frame with this [`Time::frame_count`]. It tells a slow GPU from
    /// a slow monitor, and a frame is handed over that much earlier for its refresh.
    ///
    /// [`Time::frame_count`]: crate::Time::frame_count
    pub fn gpu_finished(&mut self, frame: u64, gpu: Duration) {
        self.work.gpu_finished(gpu.into());
        if let Some(record) = self.history.record_mut(frame) {
            record.gpu = Some(gpu);
        }
    }
}
