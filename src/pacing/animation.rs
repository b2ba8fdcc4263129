//! What is a frame's delta? The step from the previous frame's aim to its own, kept near the clock.

use super::work::Work;
use crate::Timestamp;
use crate::span::Span;

/// The share of the grid's corrections that each frame pays out.
const SLEW: f64 = 1.0 / 64.0;
/// How far animation time may get behind and ahead of the clock. The 50 ms between the two are room
/// for a queue to fill and drain, and all that a wrong belief about the monitor can cost.
const MOST_BEHIND: Span = Span::from_millis(15.0);
const MOST_AHEAD: Span = Span::from_millis(35.0);
/// When it passes either, it is brought back by up to this much more.
const SLACK: Span = Span::from_millis(5.0);

/// The phase is usually found within this many frames.
const FIRST_FRAMES: u32 = 12;

/// The moment that a frame is drawn for. Where that is not on the screen, the screen follows it by
/// a delay that neighbouring frames share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    Start(Timestamp),
    /// When the GPU gets it.
    Swap(Timestamp),
    /// A refresh of a grid with this period.
    Refresh(Timestamp, Span),
}

impl Aim {
    pub fn moment(self) -> Timestamp {
        let (Self::Start(at) | Self::Swap(at) | Self::Refresh(at, _)) = self;
        at
    }

    /// When the frame is expected on the screen.
    pub fn display(self, work: &Work) -> Timestamp {
        match self {
            Self::Start(at) => at.shifted(work.typical()),
            Self::Swap(at) => at.shifted(work.swap.typical + work.gpu.typical),
            Self::Refresh(at, _) => at,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Animation {
    /// The previous frame's aim.
    previous: Option<Aim>,
    /// Time that has passed, and has not been paid out yet.
    owed: Span,
    /// Animation time less the clock's.
    ahead: Span,
    frames: u32,
}

impl Animation {
    pub fn has_begun(&self) -> bool {
        self.previous.is_some()
    }

    /// Takes when the previous frame is now thought to be `shown`. The first few were aimed with no
    /// knowledge of the phase, so finding them somewhere else is no lost time to make up.
    pub fn shown(&mut self, shown: Timestamp, work: &Work) {
        if let Some(aim) = self
            .previous
            .filter(|aim| self.frames <= FIRST_FRAMES && !matches!(aim, Aim::Refresh(..)))
        {
            self.owed = aim.display(work).minus(shown);
        }
    }

    /// The delta of a frame that began `raw` after the previous one. With no previous aim, it is the
    /// `usual` one.
    pub fn delta(&mut self, aim: Aim, work: &Work, raw: Span, usual: Span) -> Span {
        self.frames = self.frames.saturating_add(1);
        let Some(previous) = self.previous.replace(aim) else { return usual.min(raw) };
        let passed = aim.display(work).minus(previous.display(work));
        let step = match (previous, aim) {
            // Each sighting moves the grid a little. That is noise, but must not add up to a drift.
            (Aim::Refresh(..), Aim::Refresh(_, period)) => {
                let whole = period * ((self.owed + passed) / period).round();
                whole + (self.owed + passed - whole) * SLEW
            }
            _ => self.owed + passed,
        };
        // An animation that has got ahead slows down, and does not stop.
        let step = step.max(usual.min(raw) / 8.0);
        self.owed += passed - step;

        let ahead = self.ahead + step - raw;
        let beyond = ahead - ahead.max(-MOST_BEHIND).min(MOST_AHEAD);
        // Left at the very end of its range, it would be pulled again by every jitter.
        let slack = (beyond * 4.0).min(SLACK.min(raw / 2.0)).max(-SLACK.min(raw / 2.0));
        let ahead = ahead - beyond - slack;
        raw + ahead - std::mem::replace(&mut self.ahead, ahead)
    }
}
