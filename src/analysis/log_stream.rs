//! From the rows of our own log to a [`Stream`].

use super::stream::{Frame, Origin, Setup, Spell, Stream, SyncMode};
use crate::log::{DisplaySource, Recording, Row};
use crate::{Fate, Pacing, Reason};

/// The pacer's first probes end within this long, or within this many frames on a slow start.
const PROBING_S: f64 = 2.0;
const PROBING_FRAMES: usize = 120;
/// A measurement sharpens a rate that was reported in whole hertz by up to this share.
const SAME_RATE: f64 = 0.02;

pub(crate) struct LogStream {
    stream: Stream,
    spells: Vec<Spell>,
    first_start_ms: Option<f64>,
    /// The latest displays by estimate and by measurement. A step never mixes the two.
    latest_shown: [Option<Display>; 2],
    measured_rows: usize,
    latest_frame: Option<u64>,
    missing_rows: u64,
}

#[derive(Clone, Copy)]
struct Display {
    frame: u64,
    at_ms: f64,
    /// Animation time since then. `None` across a pause, which is no error.
    animated_ms: Option<f64>,
}

impl From<&Recording> for Stream {
    fn from(recording: &Recording) -> Self {
        let mut stream = LogStream::new(String::new());
        // The run's own clock, though its first rows may be gone.
        stream.first_start_ms = Some(0.0);
        stream.stream.can_tear = recording.can_tear;
        recording.rows.iter().for_each(|row| stream.push(row));
        stream.finish()
    }
}

impl LogStream {
    pub fn new(name: String) -> Self {
        Self {
            stream: Stream::new(name, Origin::Capture),
            spells: Vec::new(),
            first_start_ms: None,
            latest_shown: [None; 2],
            measured_rows: 0,
            latest_frame: None,
            missing_rows: 0,
        }
    }

    pub fn push(&mut self, row: &Row) {
        let at_s = (row.start_ms - *self.first_start_ms.get_or_insert(row.start_ms)) / 1e3;
        let skipped =
            self.latest_frame.replace(row.frame).map(|it| row.frame.saturating_sub(it + 1));
        self.missing_rows += skipped.unwrap_or(0);
        let follows = skipped == Some(0) && row.after_hidden == 0;
        let is_synced = (row.swap_interval > 0 || row.pacing == Pacing::Vsync)
            && row.reason != Reason::VsyncIgnored;
        let mut frame = Frame {
            interval: follows.then_some(row.raw_delta_ms).into(),
            cpu: Some(row.work_ms).into(),
            gpu: row.gpu_ms.into(),
            swap: Some(row.swap_ms).into(),
            missed_refreshes: row.missed_refreshes,
            sync: Some(if is_synced { SyncMode::Vsync } else { SyncMode::Off }),
            ..Frame::at(at_s)
        };
        if !follows {
            self.latest_shown = [None; 2];
        }
        self.stream.can_tear &= row.display_source != DisplaySource::PresentationTime;
        self.show(row, &mut frame);
        self.extend_spell(row, at_s);
        self.stream.frames.push(frame);
    }

    pub fn finish(self) -> Stream {
        let Self { mut stream, spells, measured_rows, missing_rows, .. } = self;
        match missing_rows {
            0 => {}
            1 => stream.notes.push("one frame has no row, and is not judged".into()),
            count => stream.notes.push(format!("{count} frames have no row, and are not judged")),
        }
        stream.origin = Origin::Log(spells);
        stream.is_screen_measured = measured_rows > 0;
        // Beside measurements, an estimate tells nothing.
        let is_estimate = |frame: &&mut Frame| measured_rows > 0 && frame.fate == Fate::Unseen;
        stream.frames.iter_mut().filter(is_estimate).for_each(Frame::forget_screen);
        stream
    }

    fn extend_spell(&mut self, row: &Row, at_s: f64) {
        let Row { mode, pacing, reason, swap_interval, target_hz, paced_hz, .. } = *row;
        let (reported_hz, measured_hz) = (row.reported_refresh_hz, row.measured_refresh_hz);
        let setup = Setup {
            mode,
            pacing,
            reason,
            swap_interval,
            target_hz,
            paced_hz,
            reported_hz,
            measured_hz,
        };
        let index = self.stream.frames.len();
        match self.spells.last_mut().filter(|spell| continues(spell.setup, setup)) {
            Some(spell) if reason == Reason::Probing => {
                if index - spell.first_frame < PROBING_FRAMES
                    || at_s - self.stream.frames[spell.first_frame].at_s < PROBING_S
                {
                    spell.settled_frame = index + 1;
                }
            }
            Some(spell) => spell.setup = setup,
            None => self.spells.push(Spell { first_frame: index, settled_frame: index, setup }),
        }
    }

    fn show(&mut self, row: &Row, frame: &mut Frame) {
        for display in self.latest_shown.iter_mut().flatten() {
            display.animated_ms =
                display.animated_ms.filter(|_| row.delta_ms > 0.0).map(|ms| ms + row.delta_ms);
        }
        let Some(at_ms) = row.display_ms else { return frame.fate = Fate::Dropped };
        let is_measured = row.display_source != DisplaySource::Estimated;
        self.measured_rows += usize::from(is_measured);
        frame.fate = if is_measured { Fate::Shown } else { Fate::Unseen };
        frame.latency = Some(at_ms - row.start_ms).into();

        let this = Display { frame: row.frame, at_ms, animated_ms: Some(0.0) };
        let Some(before) = self.latest_shown[usize::from(is_measured)].replace(this) else {
            return;
        };
        let step_ms = at_ms - before.at_ms;
        frame.animation_error = before.animated_ms.map(|animated_ms| animated_ms - step_ms).into();
        // GLX tells only of the latest frame, so one that it passed over may have been shown.
        if row.display_source != DisplaySource::SyncControl || before.frame + 1 == row.frame {
            frame.display_step = Some(step_ms.max(0.0)).into();
        }
    }
}

/// Whether a frame that is paced as `next` belongs to a spell that has been paced as `so_far`.
fn continues(so_far: Setup, next: Setup) -> bool {
    let is_near = |a: Option<f64>, b: Option<f64>| match a.zip(b) {
        Some((a, b)) => (a / b - 1.0).abs() <= SAME_RATE,
        None => a == b,
    };
    let how = |it: Setup| (it.pacing, it.reason, it.swap_interval > 0);
    (so_far.mode, so_far.target_hz) == (next.mode, next.target_hz)
        && ([so_far.reason, next.reason].contains(&Reason::Probing)
            || how(so_far) == how(next)
                && is_near(so_far.paced_hz, next.paced_hz)
                && is_near(so_far.reported_hz, next.reported_hz))
}
