//! Keeps an emulated console in step with the screen and with a sound card.

use std::num::NonZeroU32;
use std::time::Duration;

use crate::time::Console;
use crate::{Rate, Schedule};

/// The most that the ratio leaves the nominal one by. That is 9 cents, far less than a semitone's 100.
const MOST_CORRECTION: f64 = 0.005;
/// The fill rises with each step and falls with each of the card's reads. A mean over this long
/// keeps that out of the pitch.
const SMOOTHING: Duration = Duration::from_millis(500);
/// Below this fill, the ratio would take too long to make the buffer safe again.
const NEARLY_DRY: f64 = 0.25;
/// A buffer that stays full or dry for this long is not being played, or not being filled.
const OUT_OF_USE: Duration = Duration::from_millis(250);

/// An emulator's sound, from the console to the card. A sample here has a value for each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audio {
    /// The samples that the console makes in each of its seconds.
    pub console_hz: f64,
    /// The rate that the sound card is set to.
    pub card_hz: f64,
    /// The most samples that can wait for the card. Give it room for at least four console frames.
    pub buffer_samples: NonZeroU32,
}

/// Runs an emulated console smoothly, and keeps its audio buffer about half full.
///
/// The console goes by the monitor, and the sound card by a clock of its own. At a fixed resampling
/// ratio the buffer therefore runs dry or over, sooner or later. `examples/emulator.rs` is a whole loop.
#[derive(Clone, Debug)]
pub struct AudioSync {
    rate: Rate,
    audio: Audio,
    console: Console,
    /// The mean share of the buffer that is in use when a frame begins.
    fill: f64,
    full_or_dry_for: Duration,
}

/// What an emulator does in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emulation {
    /// How many of the console's frames to run.
    pub steps: u32,
    /// How many samples to give the card for each of the console's.
    ///
    /// It is within 0.5% of the nominal ratio: the card's rate, over the console's times
    /// [`Schedule::speed_ratio`].
    pub ratio: f64,
}

impl AudioSync {
    /// For a console whose frames come at `rate`. Make that the pacer's target too.
    pub fn new(rate: Rate, audio: Audio) -> Self {
        Self {
            rate,
            audio,
            console: Console::default(),
            fill: 0.5,
            full_or_dry_for: Duration::ZERO,
        }
    }

    /// Takes how many samples are waiting for the card. Call it once after each `begin_frame`.
    ///
    /// The steps are those of [`Schedule::console_steps`], with fewer if their samples would not
    /// fit, and one more if the buffer is nearly dry.
    pub fn frame(&mut self, schedule: &Schedule, queued_samples: usize) -> Emulation {
        let (Audio { console_hz, card_hz, buffer_samples }, time) = (self.audio, schedule.time());
        let fill = (queued_samples as f64 / f64::from(buffer_samples.get())).min(1.0);
        // While the console stands still the buffer drains, which says nothing of the two clocks.
        let passed = if time.delta().is_zero() { Duration::ZERO } else { time.raw_delta() };
        self.fill += (fill - self.fill) * passed.div_duration_f64(SMOOTHING).min(1.0);
        let speed = Some(schedule.speed_ratio()).filter(|&it| it > 0.0).unwrap_or(1.0);
        let ratio =
            card_hz / (console_hz * speed) * (1.0 + MOST_CORRECTION * (1.0 - 2.0 * self.fill));

        let fill_per_step = console_hz / self.rate.hz() * ratio / f64::from(buffer_samples.get());
        let (room, is_dry) = (((1.0 - fill) / fill_per_step).floor(), fill < NEARLY_DRY);
        self.full_or_dry_for = if room < 1.0 || is_dry {
            self.full_or_dry_for + passed.min(self.rate.period())
        } else {
            Duration::ZERO
        };
        let is_in_use = self.full_or_dry_for < OUT_OF_USE;
        let steps = self.console.advance(schedule.console_frame(), self.rate.span(), |due| {
            if is_in_use { (due + f64::from(u8::from(is_dry))).min(room) } else { due }
        });
        Emulation { steps, ratio }
    }
}
