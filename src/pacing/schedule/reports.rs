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
        if let Some(frame) = self.history.presented(presentation, now) {
            self.display.presented(presentation, frame, &self.work);
            self.follow_frames(now);
            self.choose();
        }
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
        if at.ns_since(now).abs() <= FURTHEST_TICK.as_nanos() {
            self.display.refreshed(at, &self.history, &self.work);
            self.choose();
        }
    }

    /// Takes the GPU time of the frame with this [`Time::frame_count`]. It tells a slow GPU from
    /// a slow monitor, and a frame is handed over that much earlier for its refresh.
    ///
    /// [`Time::frame_count`]: crate::Time::frame_count
    pub fn gpu_finished(&mut self, frame: u64, gpu: Duration) {
        if let Some(frame) = self.history.frame_mut(frame) {
            frame.record.gpu = Some(gpu);
        }
    }
}
