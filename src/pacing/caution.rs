//! How much may be spent on making late frames predictable?
//!
//! A frame that is held for a refresh which it is sure to make has no error. But where frames do not
//! keep the rate anyway, each hold lowers it further. So frames are allowed for as high a quantile of
//! their work as costs about one frame in 60.

use super::display::Screen;
use super::frame::Frame;
use crate::span::Span;

/// The share of the asked rate that may be given up.
const PRICE: f64 = 0.015;
/// The cost is a mean over about this many frames, ...
const MEMORY: f64 = 32.0;
/// ... and each frame moves the quantile by this share of its distance from the price.
const GAIN: f64 = 0.2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Caution {
    /// The share of frames whose work is not allowed for.
    risk: f64,
    /// The mean time in each frame that holds took, and that it lasted beyond its step.
    held: Span,
    beyond: Span,
}

impl Caution {
    /// The share of frames whose work is allowed for.
    pub fn quantile(&self) -> f64 {
        1.0 - self.risk
    }

    /// Takes a frame that was to come `step` after the one `before` it.
    pub fn follow(&mut self, frame: &Frame, before: &Frame, screen: &Screen, step: Span) {
        // A hold costs nothing while the GPU is busy with the frame before.
        let unheld = frame.work_end.unwrap_or(frame.swap.start).max(before.ready);
        let delay = frame.swap.start.minus(unheld).max(Span::ZERO).min(step * 2.0);
        // With no queue the next frame starts at this one's refresh, so only a later refresh costs.
        let landing = |ready| screen.landing(ready, Some(before.record.display), frame.spacing);
        let held = match frame.is_shown_in_swap(screen) {
            true => landing(frame.ready).minus(landing(frame.ready.shifted(-delay))),
            false => delay,
        };
        // A stall is no lasting lack of time.
        let interval =
            frame.aim.moment().minus(before.aim.moment()).max(Span::ZERO).min(step * 3.0);
        self.held = self.held.towards(held, 1.0 / MEMORY);
        self.beyond = self.beyond.towards(interval - step, 1.0 / MEMORY);

        // Holds have cost frames only as far as the rate is short. As a share of the asked rate, that
        // is their share of the time, times the share of the rate that is reached.
        let lost = self.held.min(self.beyond).max(Span::ZERO);
        let mean_interval = step + self.beyond.max(Span::ZERO);
        let cost = (lost / mean_interval) * (step / mean_interval);
        self.risk = (self.risk + (cost - PRICE) * GAIN).clamp(0.0, 1.0);
    }
}
