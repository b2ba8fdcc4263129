//! The frames that are judged, and which of their times they are judged by.

use std::ops::Range;

use serde::Serialize;

use super::stream::{Frame, Origin, Setup, Spell, Stream};
use crate::Reason;

/// Our first frames compile shaders and fill queues.
const WARM_UP_S: f64 = 0.5;
/// Pacing that has changed by then was still settling.
const SETTLING_S: f64 = 3.0;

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
    /// The beginning of that, if it is our own start-up.
    pub start_up: &'a [Frame],
    /// Of our own run, the longest spell with one way of pacing, once that has settled.
    pub frames: &'a [Frame],
    /// How those were paced. `None` for another program's.
    pub setup: Option<Setup>,
    pub basis: Basis,
}

impl<'a> Excerpt<'a> {
    pub fn new(stream: &'a Stream, seconds: Range<f64>) -> Self {
        let index = |at_s: f64| stream.frames.partition_point(|frame| frame.at_s < at_s);
        let chosen = index(seconds.start)..index(seconds.end).max(index(seconds.start));
        let (mut judged, mut setup, mut started) = (chosen.clone(), None, 0);
        if let Origin::Log(spells) = &stream.origin {
            let ends =
                spells.iter().skip(1).map(|next| next.first_frame).chain([stream.frames.len()]);
            let mut parts = spells.iter().zip(ends).map(|(spell, end)| {
                let warm = warm_frame(&stream.frames, spell, end);
                (spell, warm.clamp(chosen.start, chosen.end)..end.clamp(chosen.start, chosen.end))
            });
            let first = parts.next();
            started = first.as_ref().map_or(0, |(_, part)| part.start);
            let longest = first.into_iter().chain(parts).max_by_key(|(spell, part)| {
                let millis = seconds_of(&stream.frames[part.clone()]) * 1e3;
                (spell.setup.reason != Reason::Probing && !part.is_empty(), millis as u64)
            });
            if let Some((spell, part)) = longest {
                if stream.frames[spell.first_frame].at_s < SETTLING_S {
                    started = part.start;
                }
                (judged, setup) = (part, Some(spell.setup));
            }
            if stream.frames.first().is_some_and(|first| first.at_s > 0.0) {
                started = 0;
            }
        }
        let frames = &stream.frames[judged];
        let shown_ms: f64 = frames.iter().filter_map(|frame| frame.display_step.get()).sum();
        let is_seen = stream.is_screen_measured && shown_ms > seconds_of(frames) * 1e3 / 2.0;
        Self {
            stream,
            start_up: &stream.frames[chosen.start..started.max(chosen.start)],
            chosen: &stream.frames[chosen],
            frames,
            setup,
            basis: if is_seen { Basis::Display } else { Basis::Presents },
        }
    }

    /// The time since the frame before, on the screen or else between presents.
    pub fn step_ms(&self, frame: &Frame) -> Option<f64> {
        match self.basis {
            Basis::Display => frame.display_step.get(),
            Basis::Presents => frame.interval.get(),
        }
    }

    pub fn steps_ms(&self) -> impl Iterator<Item = f64> + Clone {
        self.frames.iter().filter_map(|frame| self.step_ms(frame))
    }

    pub fn intervals_ms(&self) -> impl Iterator<Item = f64> + Clone {
        self.frames.iter().filter_map(|frame| frame.interval.get())
    }

    /// Empty unless they were measured.
    pub fn shown(&self) -> impl Iterator<Item = &'a Frame> + Clone {
        let is_seen = self.basis == Basis::Display;
        self.frames.iter().take(if is_seen { usize::MAX } else { 0 })
    }
}

/// The time that `frames` took, without any for which the window was hidden.
pub(super) fn seconds_of(frames: &[Frame]) -> f64 {
    frames.iter().filter_map(|frame| frame.interval.get()).fold(0.0, |sum, ms| sum + ms) / 1e3
}

/// The first frame of a spell after its probes and its warm-up. A short one keeps most of itself.
fn warm_frame(frames: &[Frame], spell: &Spell, end: usize) -> usize {
    let (first_s, last_s) = (frames[spell.first_frame].at_s, frames[end - 1].at_s);
    let settled_s = frames[spell.settled_frame.min(end - 1)].at_s.min(first_s.midpoint(last_s));
    let warm_s = settled_s + WARM_UP_S.min((last_s - first_s) / 10.0);
    spell.first_frame + frames[spell.first_frame..end].partition_point(|it| it.at_s <= warm_s)
}
