//! The frames that are judged, and which of their times they are judged by.

use std::iter::repeat_n;
use std::ops::Range;

use serde::Serialize;

use super::FEWEST_FRAMES;
use super::finding::FREEZE_MS;
use super::limits::refresh_ms;
use super::statistics::{mean, share};
use super::stream::{Frame, Millis, Origin, Setup, Spell, Stream};
use crate::Fate;

/// Which times a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// When frames reached the screen.
    Display,
    /// When they were presented, because the screen was not seen.
    Presents,
}

pub(super) struct Excerpt<'a> {
    pub stream: &'a Stream,
    /// All that was asked for.
    pub chosen: &'a [Frame],
    /// That without our own start-up. Every index in the analysis is into these.
    pub frames: &'a [Frame],
    pub seconds: f64,
    pub basis: Basis,
    /// The period of another program's monitor, if that is seen to be fixed.
    pub refresh_ms: Option<f64>,
    /// Where presents come in bunches, each one's share of its bunch's time. Otherwise empty.
    pub bunched: Vec<Millis>,
    pub judges_monitor: bool,
    /// Whether display steps, measured or not, cover most of the time.
    has_steps: bool,
    spells: &'a [Spell],
    /// The place of `frames` in the stream.
    pub first: usize,
}

impl<'a> Excerpt<'a> {
    pub fn new(stream: &'a Stream, seconds: Range<f64>) -> Self {
        let index = |at_s: f64| stream.frames.partition_point(|frame| frame.at_s < at_s);
        let mut chosen = index(seconds.start)..index(seconds.end).max(index(seconds.start));
        // A row's time is the end of its step, and a freeze that begins in these seconds belongs to them.
        let began_s =
            |it: &Frame| Some(it.at_s - (it.interval.get()? - f64::from(FREEZE_MS)) / 1e3);
        let is_cut =
            stream.frames.get(chosen.end).and_then(began_s).is_some_and(|it| it < seconds.end);
        chosen.end += usize::from(is_cut && !stream.is_own_log());
        let (spells, started) = match &stream.origin {
            Origin::Log { spells, started } => (&spells[..], *started),
            _ => (&[][..], 0),
        };
        let first = started.clamp(chosen.start, chosen.end);
        let frames = &stream.frames[first..chosen.end];
        let seconds = seconds_of(frames);
        // The time of dropped frames is known too, unless hardly a frame is said to be shown.
        let steps_cover = |is_wanted: fn(&&Frame) -> bool| {
            let steps_ms = frames.iter().filter(is_wanted).filter_map(|it| it.display_step.get());
            let dropped = frames.iter().filter(|it| it.fate == Fate::Dropped);
            let has_many = steps_ms.clone().count() >= FEWEST_FRAMES;
            let dropped_ms = dropped.filter(|_| has_many).filter_map(|it| it.interval.get());
            steps_ms.chain(dropped_ms).sum::<f64>() > seconds * 1e3 / 2.0
        };
        let (is_seen, is_capture) = (steps_cover(|it| it.fate == Fate::Shown), spells.is_empty());
        Self {
            stream,
            chosen: &stream.frames[chosen],
            frames,
            seconds,
            basis: if is_seen { Basis::Display } else { Basis::Presents },
            refresh_ms: if is_seen && is_capture { refresh_ms(frames) } else { None },
            bunched: if is_capture { bunched(frames) } else { Vec::new() },
            judges_monitor: false,
            has_steps: steps_cover(|_| true),
            spells,
            first,
        }
    }

    /// How a frame of our own was paced.
    pub fn setup(&self, index: usize) -> Option<&'a Setup> {
        let begun = self.spells.partition_point(|spell| spell.first_frame <= self.first + index);
        Some(&self.spells[begun.checked_sub(1)?].setup)
    }

    /// Each way in which our own frames were paced, with their rows.
    pub fn spells(&self) -> impl Iterator<Item = (&'a Setup, Range<usize>)> {
        let row = |it: &Spell| it.first_frame.saturating_sub(self.first).min(self.frames.len());
        let ends = self.spells.iter().skip(1).map(row).chain([self.frames.len()]);
        let spells = self.spells.iter().zip(ends).map(move |(it, end)| (&it.setup, row(it)..end));
        spells.filter(|(_, rows)| !rows.is_empty())
    }

    /// The time since the frame before: on the screen, or else between presents.
    pub fn step_ms(&self, index: usize) -> Option<f64> {
        let frame = &self.frames[index];
        match (self.stream.is_own_log(), self.has_steps) {
            (false, true) => frame.display_step.get(),
            (false, false) => self.interval_ms(index),
            (true, true) if frame.fate == Fate::Dropped => None,
            // Our own interval ends at a frame's start, so the next one has this frame's work and swap.
            (true, _) => {
                frame.display_step.get().or_else(|| self.frames.get(index + 1)?.interval.get())
            }
        }
    }

    /// Whether the rows are samples, and not consecutive frames.
    pub fn is_sampled(&self) -> bool {
        matches!(self.stream.origin, Origin::Samples)
    }

    pub fn interval_ms(&self, index: usize) -> Option<f64> {
        self.bunched.get(index).unwrap_or(&self.frames[index].interval).get()
    }

    /// Those whose display times were measured.
    pub fn shown(&self) -> impl Iterator<Item = &'a Frame> + Clone {
        let is_seen = self.basis == Basis::Display;
        self.frames.iter().filter(move |frame| is_seen && frame.fate == Fate::Shown)
    }
}

pub(super) fn intervals_ms(frames: &[Frame]) -> impl Iterator<Item = f64> + Clone {
    frames.iter().filter_map(|frame| frame.interval.get())
}

/// The time that `frames` took, without any for which the window was hidden.
pub(super) fn seconds_of(frames: &[Frame]) -> f64 {
    intervals_ms(frames).fold(0.0, |sum, ms| sum + ms) / 1e3
}

/// Where a driver adds frames between the program's, nearly every long interval is followed at once by
/// one to seven more presents. The driver then spreads each bunch over its time.
fn bunched(frames: &[Frame]) -> Vec<Millis> {
    let mean_ms = mean(intervals_ms(frames)).unwrap_or(0.0);
    let is_short = |ms: f64| ms < mean_ms / 3.0;
    let bunches = || frames.chunk_by(|_, next| next.interval.get().is_some_and(is_short));
    let is_bunch = |it: &[Frame]| (2..=8).contains(&it.len());
    if share(bunches().map(is_bunch)) < 0.9 || bunches().count() < FEWEST_FRAMES / 4 {
        return Vec::new();
    }
    // The first and the last may be cut short.
    let last = bunches().count() - 1;
    let share_ms = |at, it| mean(intervals_ms(it)).filter(|_| (1..last).contains(&at));
    let shares = bunches().enumerate().map(|(at, it)| repeat_n(share_ms(at, it).into(), it.len()));
    shares.flatten().collect()
}
