use std::time::Duration;

use super::Schedule;
use crate::pacing::animation::Animation;
use crate::span::Span;
use crate::time::longest_delta;
use crate::{Presentation, Scanout, Throttle, Timestamp, TimingSource};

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
        self.history.discarded(frame, &self.display.screen());
    }

    /// Takes the time of a refresh of the window's monitor that belongs to no frame. It may be just
    /// past or about to come, and may be told more than once.
    ///
    /// That gives the grid's phase where the platform says nothing of our own frames. Times that keep
    /// to no grid of the monitor's rate are left out.
    pub fn refreshed(&mut self, at: Timestamp, now: Timestamp) {
        if at.ns_since(now).abs() <= FURTHEST_TICK.as_nanos() {
            self.display.refreshed(at);
        }
    }

    /// Takes the time of an animation frame, and returns whether to draw in it. Call it in each one, in
    /// a loop that is called at every refresh and cannot wait, as in a browser.
    ///
    /// It sets [`Throttle::AnimationFrame`]. The time in which the calls stopped for over 250 ms, as
    /// in a hidden tab, is left out of the animation.
    pub fn animation_frame(&mut self, at: Timestamp) -> bool {
        self.set_throttle(Throttle::AnimationFrame);
        if self.beat.follow(at) > longest_delta(Duration::ZERO).into() {
            self.animation = Animation::default();
        } else if let Some(last) = self.history.last() {
            // A slow frame ends too late for the animation frame that follows it.
            let at = if at < last.swap.end { at.shifted(self.beat.period()) } else { at };
            let frame = last.record.time.frame_count();
            let (scanout, source) = (Scanout::OnRefresh, TimingSource::HandOver);
            self.history.presented(Presentation { frame, at, scanout, source }, at);
        }
        self.display.follow_animation_frames(self.beat.grid, at);
        self.follow_frames(at);
        self.choose();
        self.beat.take_frame(self.step_by_skipping())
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
