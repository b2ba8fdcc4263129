use std::num::NonZeroU32;

use super::SimClock;
use crate::{Clock, Timestamp};

/// A simulated sound card and its buffer. Its clock is its own, so it may run a little fast or slow.
///
/// It begins to play when the buffer is first half full, as a front end should start a real one.
#[derive(Clone, Debug)]
pub struct SoundCard {
    clock: SimClock,
    true_hz: f64,
    capacity: f64,
    /// It takes this many samples at a time.
    read_size: f64,
    queued: f64,
    started: Option<Timestamp>,
    reads: f64,
    underruns: u64,
    overruns: u64,
}

impl SoundCard {
    /// A card that plays `true_hz` samples in each second of `clock`, from a buffer of `capacity`. It
    /// reads an eighth of that at a time.
    pub fn new(clock: SimClock, true_hz: f64, capacity: NonZeroU32) -> Self {
        let capacity = f64::from(capacity.get());
        Self {
            clock,
            true_hz,
            capacity,
            read_size: capacity / 8.0,
            queued: 0.0,
            started: None,
            reads: 0.0,
            underruns: 0,
            overruns: 0,
        }
    }

    /// The samples that are waiting to be played.
    pub fn queued(&mut self) -> usize {
        self.play();
        self.queued.ceil() as usize
    }

    /// Adds this many samples. Those that do not fit are lost.
    pub fn queue(&mut self, samples: f64) {
        self.play();
        self.overruns += u64::from(self.queued + samples > self.capacity);
        self.queued = (self.queued + samples).min(self.capacity);
        if self.queued >= self.capacity / 2.0 {
            self.started.get_or_insert(self.clock.now());
        }
    }

    /// How often the card has found too few samples to play.
    pub fn underruns(&self) -> u64 {
        self.underruns
    }

    /// How often samples have been lost to a full buffer.
    pub fn overruns(&self) -> u64 {
        self.overruns
    }

    fn play(&mut self) {
        let Some(started) = self.started else { return };
        let played = self.clock.now().since(started).as_secs_f64() * self.true_hz;
        let reads = (played / self.read_size).floor();
        let wanted = (reads - std::mem::replace(&mut self.reads, reads)) * self.read_size;
        self.underruns += u64::from(wanted > self.queued);
        self.queued = (self.queued - wanted).max(0.0);
    }
}
