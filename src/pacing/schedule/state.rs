use super::Schedule;
use crate::pacing::choice::Strategy;
use crate::span::{Span, quantile};
use crate::time::ConsoleFrame;
use crate::{FixedStep, FrameRecord, Notice, Reason, Settings, Status, Throttle, Time, Timestamp};

/// What the schedule knows.
impl Schedule {
    /// The settings in use.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// How the platform waits for the monitor.
    pub fn throttle(&self) -> Throttle {
        self.throttle
    }

    /// Whether frames can tear here at all. They cannot in a browser, under a Wayland compositor, or
    /// while the window is [composited](Self::set_composited), unless a recent one is known to have torn.
    pub fn can_tear(&self) -> bool {
        self.throttle == Throttle::Swap && !self.is_composited
            || self.recent_frames().any(|frame| frame.is_torn)
    }

    /// The latest frame's time.
    pub fn time(&self) -> Time {
        self.keeper.time
    }

    /// Whether animation time is paused.
    pub fn is_paused(&self) -> bool {
        self.keeper.paused
    }

    /// The swap interval to present the next frame with: 0 for no vsync.
    pub fn swap_interval(&self) -> u32 {
        self.choice.swap_interval
    }

    /// What is pacing the frames, and why.
    pub fn status(&self) -> Status {
        let is_forced = self.choice.reason == Reason::VsyncForced;
        let step = if is_forced { self.display.period() } else { self.choice.step };
        Status {
            pacing: self.choice.pacing,
            reason: self.choice.reason,
            frame_hz: step.map(Span::hz),
            swap_interval: self.swap_interval(),
            reported_refresh: self.display.reported(),
            measured_refresh_hz: self.display.measured_hz(),
            timing_source: self.display.timing_source(),
        }
    }

    /// How fast a console at the target rate runs, against its own speed: the time scale, times the
    /// frame rate over the target where auto has locked to the monitor.
    ///
    /// It is 0.99736 for a 60.0988 Hz console on a 59.94 Hz monitor. A change of lock of up to 2% is
    /// spread at 1% a second, so that it is not heard. [`AudioSync`](crate::AudioSync) resamples by it.
    pub fn speed_ratio(&self) -> f64 {
        self.lockstep.speed() * self.keeper.scale.factor()
    }

    /// How many frames to emulate in this frame, of a console whose rate is `fixed`'s. Call it once
    /// in each frame.
    ///
    /// While the pacer runs at that rate it is one, on any monitor. Lost time is made up only by steps
    /// that fit into a frame. If drawing is too slow, each frame gets more steps, and if the steps
    /// themselves are, the console runs slow.
    pub fn console_steps(&self, fixed: &mut FixedStep) -> u32 {
        fixed.advance_console(self.console_frame())
    }

    pub(crate) fn console_frame(&self) -> ConsoleFrame {
        let length = self.lockstep.frame_length;
        ConsoleFrame {
            delta: Span::from(self.time().delta()) * self.lockstep.speed(),
            speed: self.speed_ratio(),
            length,
            room: length.max(self.work.gpu.typical) - self.work.swap.typical,
            previous_work: self.history.last().map_or(Span::ZERO, |last| last.record.work.into()),
        }
    }

    /// When the frame that has begun is expected on the screen: the moment to choose a video
    /// picture for, to play a sound at, or to predict input to.
    ///
    /// It is the frame's refresh where the grid is known. Without feedback, a compositor's delay is
    /// missing from it. Between frames it is the latest frame's.
    pub fn display_time(&self) -> Timestamp {
        let frame = self.open.as_ref().or(self.history.last());
        frame.map(|frame| frame.record.display).unwrap_or_default()
    }

    /// The share of a frame at the target rate that the last 16 frames have left unused, going by
    /// nearly the slowest of them: 0.25 if they needed three quarters of it, and negative if they did
    /// not fit. A game can scale its resolution by it.
    ///
    /// A frame needs the longer of its CPU and GPU times, or their sum where the driver has no queue.
    /// The GPU counts only if [`gpu_finished`](Self::gpu_finished) tells its times.
    pub fn spare_share(&self) -> f64 {
        1.0 - quantile(self.needs().take(16), 0.9) / self.target_step()
    }

    /// The next notice that has not been taken yet.
    pub fn take_notice(&mut self) -> Option<Notice> {
        self.notices.take()
    }

    /// The last 64 frames, oldest first.
    pub fn recent_frames(
        &self,
    ) -> impl DoubleEndedIterator<Item = &FrameRecord> + ExactSizeIterator {
        self.history.frames.iter().map(|frame| &frame.record)
    }

    /// Refreshes so far that the pacing meant to give a new frame, and that showed the old one.
    ///
    /// For [unseen frames](Self::unseen_frames), only those count that a late swap gives away.
    pub fn missed_refreshes(&self) -> u64 {
        self.history.missed_refreshes
    }

    /// Frames so far that were presented and that the platform [`discarded`](Self::discarded).
    pub fn dropped_frames(&self) -> u64 {
        self.history.dropped_frames
    }

    /// Frames so far that may or may not have been shown, since the platform did not say. Any of them
    /// may have missed refreshes, or been dropped, without being counted.
    pub fn unseen_frames(&self) -> u64 {
        self.history.unseen_frames()
    }

    /// Whether frames wait for the platform and have no deadline of ours to keep a rate. Under
    /// [`Throttle::FrameCallback`], wait for the callback exactly when this is so.
    pub fn is_swap_paced(&self) -> bool {
        self.choice.strategy == Strategy::Vsync
    }
}
