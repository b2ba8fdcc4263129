//! From the rows of our own log to a [`Stream`].

use super::stream::{Frame, Origin, Setup, Spell, Stream, SyncMode};
use crate::log::{DisplaySource, Recording, Row};
use crate::{Fate, Reason};

/// The pacer's first probes end within this long, or within this many frames on a slow start.
const PROBING_S: f64 = 2.0;
const PROBING_FRAMES: usize = 120;
/// The first few frames compile shaders, and the queue takes a moment more to fill.
const FIRST_FRAMES: usize = 4;
const WARM_UP_S: f64 = 0.15;
/// A measurement sharpens a rate that was reported in whole hertz by up to this share.
const SAME_RATE: f64 = 0.02;

pub(crate) struct LogStream {
    stream: Stream,
    spells: Vec<Spell>,
    first_start_ms: Option<f64>,
    latest_shown: Option<Display>,
    /// The last frame of the first probes, or of finding the first steady rate.
    probed: usize,
    latest_frame: Option<u64>,
    missing_rows: u64,
}

#[derive(Clone, Copy)]
struct Display {
    at_ms: f64,
    is_measured: bool,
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
            latest_shown: None,
            probed: FIRST_FRAMES,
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
        let is_synced = self.extend_spell(row, at_s).is_synced();
        let mut frame = Frame {
            interval: follows.then_some(row.raw_delta_ms).into(),
            cpu: Some(row.work_ms).into(),
            gpu: row.gpu_ms.into(),
            swap: Some(row.swap_ms).into(),
            missed_refreshes: row.missed_refreshes,
            is_torn: row.torn.map(|flag| flag > 0),
            sync: Some(if is_synced { SyncMode::Vsync } else { SyncMode::Off }),
            ..Frame::at(at_s)
        };
        if !follows {
            self.latest_shown = None;
        }
        self.stream.can_tear &= row.display_source != DisplaySource::PresentationTime;
        self.show(row, &mut frame);
        self.stream.frames.push(frame);
    }

    pub fn finish(self) -> Stream {
        let Self { mut stream, spells, probed, missing_rows, .. } = self;
        match missing_rows {
            0 => {}
            1 => stream.notes.push("one frame has no row, and is not judged".into()),
            count => stream.notes.push(format!("{count} frames have no row, and are not judged")),
        }
        // A frame that spans the end of start-up is judged, and so is a recording that began in mid-run.
        let at_s = |index: usize| stream.frames.get(index).map_or(0.0, |frame| frame.at_s);
        let warm_s = if at_s(0) > 0.0 { 0.0 } else { at_s(probed) + WARM_UP_S };
        let started = stream.frames.partition_point(|frame| frame.at_s <= warm_s).saturating_sub(1);
        stream.origin = Origin::Log { spells, started: started.min(stream.frames.len() / 2) };
        stream
    }

    fn extend_spell(&mut self, row: &Row, at_s: f64) -> Setup {
        let Row { mode, pacing, reason, swap_interval, target_hz, paced_hz, .. } = *row;
        let reported_hz = row.reported_refresh_hz;
        let (refresh_hz, is_on) = (row.measured_refresh_hz.or(reported_hz), swap_interval > 0);
        let setup =
            Setup { mode, pacing, reason, is_on, target_hz, paced_hz, reported_hz, refresh_hz };
        let index = self.stream.frames.len();
        let steps_down = reason == Reason::SteppedDown
            && self.spells.last().is_some_and(|it| it.setup.reason != reason);
        if (reason == Reason::Probing || steps_down) && (index < PROBING_FRAMES || at_s < PROBING_S)
        {
            self.probed = self.probed.max(index);
        }
        match self.spells.last_mut().filter(|spell| continues(spell.setup, setup)) {
            Some(spell) if reason == Reason::Probing => return spell.setup,
            Some(spell) => spell.setup = setup,
            None => self.spells.push(Spell { first_frame: index, setup }),
        }
        setup
    }

    fn show(&mut self, row: &Row, frame: &mut Frame) {
        if let Some(Display { animated_ms, .. }) = &mut self.latest_shown {
            *animated_ms = animated_ms.filter(|_| row.delta_ms > 0.0).map(|ms| ms + row.delta_ms);
        }
        let Some(at_ms) = row.display_ms else { return frame.fate = Fate::Dropped };
        let is_measured = row.display_source != DisplaySource::Estimated;
        frame.fate = if is_measured { Fate::Shown } else { Fate::Unseen };
        frame.latency = Some(at_ms - row.start_ms).into();

        // A step never mixes an estimate and a measurement.
        let this = Display { at_ms, is_measured, animated_ms: Some(0.0) };
        if let Some(before) =
            self.latest_shown.replace(this).filter(|it| it.is_measured == is_measured)
        {
            let step_ms = (at_ms - before.at_ms).max(0.0);
            frame.display_step = Some(step_ms).into();
            frame.animation_error =
                before.animated_ms.map(|animated_ms| animated_ms - step_ms).into();
        }
    }
}

/// Whether a frame that is paced as `next` belongs to a spell that has been paced as `so_far`.
fn continues(so_far: Setup, next: Setup) -> bool {
    let is_near = |a: Option<f64>, b: Option<f64>| match a.zip(b) {
        Some((a, b)) => (a / b - 1.0).abs() <= SAME_RATE,
        None => a == b,
    };
    let how = |it: Setup| (it.pacing, it.reason, it.is_on);
    (so_far.mode, so_far.target_hz) == (next.mode, next.target_hz)
        && ([so_far.reason, next.reason].contains(&Reason::Probing)
            || how(so_far) == how(next)
                && is_near(so_far.paced_hz, next.paced_hz)
                && is_near(so_far.refresh_hz.or(next.refresh_hz), next.refresh_hz))
}
