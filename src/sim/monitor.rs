//! When a simulated monitor shows the frames that it is given.

use std::time::Duration;

use super::Model;
use crate::span::Span;
use crate::{Rate, Timestamp};

/// The share of a refresh that scans visible rows: 1080 of 1125 in the usual timing.
const ACTIVE_SHARE: f64 = 0.96;

/// How a frame reached the simulated screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shown {
    /// When scan-out switched to it. If the next frame has the same time, this one was never seen.
    pub at: Timestamp,
    /// How far down the screen that was, from 0 to 1. `None` for a whole frame.
    pub tear: Option<f64>,
}

/// How a frame is handed to the monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flip {
    /// At once, wherever the scan has got to.
    Immediate,
    /// Whole, and at least this many refreshes after the previous frame.
    Whole { spacing: u32 },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Monitor {
    refresh: Rate,
    variable_down_to: Option<Rate>,
    /// The start of some refresh; with variable refresh, of the latest.
    origin: Timestamp,
    latest_shown: Option<Timestamp>,
    blank_until: Timestamp,
}

impl Monitor {
    pub fn new(model: &Model, origin: Timestamp) -> Self {
        let Model { refresh, variable_down_to, .. } = *model;
        Self { refresh, variable_down_to, origin, latest_shown: None, blank_until: Timestamp::ZERO }
    }

    /// Takes up the model's mode, once the frames on their way have been shown.
    pub fn set_mode(&mut self, model: &Model, now: Timestamp) {
        if (model.refresh, model.variable_down_to) != (self.refresh, self.variable_down_to) {
            self.origin = self.refresh_at_or_before(self.latest_shown.unwrap_or(now).max(now));
            (self.refresh, self.variable_down_to) = (model.refresh, model.variable_down_to);
        }
    }

    pub fn shift_phase(&mut self, by: Duration) {
        self.origin = self.origin - by;
    }

    pub fn blank_until(&mut self, until: Timestamp) {
        self.blank_until = until;
    }

    pub fn refresh_at_or_before(&self, at: Timestamp) -> Timestamp {
        self.refresh_number(self.position(at).floor())
    }

    /// The latest refresh, as a system that tells such times would have it.
    pub fn tick(&self, now: Timestamp) -> Option<Timestamp> {
        let latest = match self.variable_down_to {
            Some(_) => self.origin,
            None => self.refresh_at_or_before(now),
        };
        (self.blank_until <= now && latest <= now).then_some(latest)
    }

    pub fn show(&mut self, ready_at: Timestamp, flip: Flip) -> Shown {
        let mut shown = match (flip, self.variable_down_to) {
            (Flip::Whole { .. }, _) if ready_at < self.blank_until => {
                // Xorg completes the swaps of a screen that is off from a timer of 1 Hz.
                let seconds = ready_at.since(Timestamp::ZERO).as_secs() + 1;
                Shown { at: Timestamp::ZERO + Duration::from_secs(seconds), tear: None }
            }
            (_, Some(slowest)) => self.show_when_ready(ready_at, flip, slowest),
            (Flip::Immediate, None) => torn(ready_at, self.position(ready_at).fract()),
            (Flip::Whole { spacing }, None) => {
                let previous = self.latest_shown.map_or(f64::MIN, |at| self.position(at).round());
                let next = self.position(ready_at).floor() + 1.0;
                let at = self.refresh_number(next.max(previous + f64::from(spacing)));
                Shown { at, tear: None }
            }
        };
        // No frame overtakes another; it takes the place of one that is still waiting.
        if let Some(at) = self.latest_shown.filter(|&waiting| waiting > shown.at) {
            shown = Shown { at, tear: None };
        }
        self.latest_shown = Some(shown.at);
        shown
    }

    fn show_when_ready(&mut self, ready_at: Timestamp, flip: Flip, slowest: Rate) -> Shown {
        let period = self.refresh.span();
        // A variable-refresh monitor that is left waiting too long scans the old frame again.
        let repeats = (ready_at.minus(self.origin) / slowest.span()).floor();
        let scanning = self.origin.shifted(slowest.span() * repeats.max(0.0));
        let scanned = ready_at.minus(scanning) / period;
        let spacing = match flip {
            Flip::Immediate if scanned < 1.0 => {
                self.origin = scanning;
                return torn(ready_at, scanned);
            }
            Flip::Immediate => 0,
            Flip::Whole { spacing } => spacing,
        };
        let spaced = self.origin.shifted(period * f64::from(spacing));
        let scan_ends = if scanned < 0.0 { scanning } else { scanning.shifted(period) };
        self.origin = ready_at.max(spaced).max(scan_ends);
        Shown { at: self.origin, tear: None }
    }

    fn position(&self, at: Timestamp) -> f64 {
        // Half a nanosecond keeps a refresh's own rounded time from falling just before it.
        (at.minus(self.origin) + Span::from_nanos(0.5)) / self.refresh.span()
    }

    fn refresh_number(&self, index: f64) -> Timestamp {
        self.origin.shifted(self.refresh.span() * index)
    }
}

/// A frame that takes over when this share of a refresh has been scanned.
fn torn(at: Timestamp, scanned: f64) -> Shown {
    Shown { at, tear: Some(scanned / ACTIVE_SHARE).filter(|&down| 0.0 < down && down < 1.0) }
}
