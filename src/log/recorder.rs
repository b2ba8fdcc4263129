use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::row::{DisplaySource, Row};
use super::writer::{Existing, LogError, LogWriter};
use crate::{Fate, FrameRecord, Schedule, Timestamp, TimingSource};

/// A recording has at most this many frames, so memory stays flat.
const KEPT_ROWS: usize = 1 << 16;
/// A record is left in the schedule for this long, for its feedback to arrive, but not for so
/// many frames that it could drop out of the schedule's 64.
const FEEDBACK_TIME: Duration = Duration::from_millis(250);
const FEEDBACK_FRAMES: u64 = 48;
/// Feedback that has stopped for this long will not come.
const STALLED_FEEDBACK_TIME: Duration = Duration::from_secs(3);

/// Keeps a row for each of a [`Schedule`]'s frames, and writes them to a log if it has one.
#[derive(Debug)]
pub struct Recorder {
    log: Option<LogWriter>,
    /// Full from the start, so that a long run's memory does not creep up.
    kept: VecDeque<Option<Row>>,
    latest_frame: u64,
    /// The schedule's frame when it was last collected from.
    collected_at: Option<u64>,
    missing_rows: u64,
    counts: Counts,
    /// At any time in the run.
    could_tear: bool,
}

/// What a [`Recorder`] has kept.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recording {
    /// The last 65,536 frames.
    pub rows: Vec<Row>,
    /// Over all frames.
    pub counts: Counts,
    /// Frames that have no row and are not counted, because the schedule had forgotten them before
    /// [`Recorder::collect`] was called.
    pub missing_rows: u64,
    pub(crate) can_tear: bool,
}

impl Recording {
    /// A recording of some rows, to judge them apart from the rest of a run. See
    /// [`Schedule::can_tear`]. Each row with an estimated display time counts as unseen.
    pub fn of(rows: Vec<Row>, can_tear: bool) -> Self {
        let mut counts = Counts::default();
        rows.iter().for_each(|row| counts.add(row, Fate::Unseen));
        Self { rows, counts, missing_rows: 0, can_tear }
    }
}

/// Counted from the rows, so that they agree with the log.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// See [`Schedule::missed_refreshes`].
    pub missed_refreshes: u64,
    /// See [`Schedule::dropped_frames`].
    pub dropped_frames: u64,
    /// See [`Schedule::unseen_frames`].
    pub unseen_frames: u64,
}

impl Counts {
    fn add(&mut self, row: &Row, fate: Fate) {
        let is_unseen = fate == Fate::Unseen && row.display_source == DisplaySource::Estimated;
        self.missed_refreshes += u64::from(row.missed_refreshes);
        self.dropped_frames += u64::from(row.display_ms.is_none());
        self.unseen_frames += u64::from(is_unseen);
    }
}

/// Which frames [`Recorder::collect_as`] takes.
#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    /// Those that will get no more feedback, given that this is the time.
    Settled(Timestamp),
    /// All that have ended.
    All,
}

impl Default for Recorder {
    fn default() -> Self {
        Self::new()
    }
}

impl Recorder {
    /// A recorder that writes no file.
    pub fn new() -> Self {
        let kept = vec![None; KEPT_ROWS].into();
        Self {
            log: None,
            kept,
            latest_frame: 0,
            collected_at: None,
            missing_rows: 0,
            counts: Counts::default(),
            could_tear: false,
        }
    }

    /// One that also writes each row to `path`, on a thread of its own.
    ///
    /// It checks `path` now, and creates the file with the first row. A run that never gets a frame
    /// therefore neither leaves an empty log nor destroys an old one.
    pub fn with_log(path: impl AsRef<Path>, existing: Existing) -> Result<Self, LogError> {
        Ok(Self { log: Some(LogWriter::new(path.as_ref(), existing)?), ..Self::new() })
    }

    /// Takes the frames whose feedback has had time to come. Call it after each frame.
    ///
    /// A schedule keeps only its last 64 frames, and the first call begins the recording with those.
    /// Later ones that are gone leave a gap in the log, a warning in the `log` crate, and a count in
    /// [`Recording::missing_rows`].
    pub fn collect(&mut self, schedule: &Schedule) -> Result<(), LogError> {
        let now = schedule.recent_frames().next_back().map_or(Timestamp::ZERO, |it| it.start);
        self.collect_as(schedule, Wanted::Settled(now), Row::new)
    }

    /// The same for a loop that idles between frames, or knows more of them than their records do.
    pub fn collect_as(
        &mut self,
        schedule: &Schedule,
        wanted: Wanted,
        mut to_row: impl FnMut(&FrameRecord) -> Row,
    ) -> Result<(), LogError> {
        self.could_tear |= schedule.can_tear();
        let newest = schedule.time().frame_count();
        let previous_call = self.collected_at.replace(newest);
        // A recording may begin in mid-run.
        if let (None, Some(oldest)) = (previous_call, schedule.recent_frames().next()) {
            self.latest_frame = oldest.time.frame_count() - 1;
        }
        let between_calls = newest.saturating_sub(previous_call.unwrap_or(0));
        // A compositor that has stalled will still tell of the frames since its latest report.
        let is_told = |record: &&FrameRecord| record.display_source != TimingSource::Estimated;
        let latest_told = schedule.recent_frames().rfind(is_told).map(|record| record.start);
        let is_due = |record: &&FrameRecord| match wanted {
            Wanted::Settled(now) => {
                let is_awaited = latest_told.is_some_and(|start| start < record.start);
                let patience = if is_awaited { STALLED_FEEDBACK_TIME } else { FEEDBACK_TIME };
                now.since(record.start) >= patience
                    || newest - record.time.frame_count() + between_calls > FEEDBACK_FRAMES
            }
            Wanted::All => true,
        };
        let taken = self.latest_frame;
        let untaken = schedule.recent_frames().skip_while(|it| it.time.frame_count() <= taken);
        untaken.take_while(is_due).try_for_each(|record| self.keep(to_row(record), record.fate))
    }

    /// Takes the frames that are left, and waits until the log is on the disk.
    pub fn finish(mut self, schedule: &Schedule) -> Result<Recording, LogError> {
        self.collect_as(schedule, Wanted::All, Row::new)?;
        self.log.map(LogWriter::finish).transpose()?;
        let rows = self.kept.into_iter().flatten().collect();
        Ok(Recording {
            rows,
            counts: self.counts,
            missing_rows: self.missing_rows,
            can_tear: self.could_tear,
        })
    }

    fn keep(&mut self, row: Row, fate: Fate) -> Result<(), LogError> {
        let missing = self.latest_frame + 1..row.frame;
        if !missing.is_empty() {
            self.missing_rows += missing.end - missing.start;
            let (first, last) = (missing.start, missing.end - 1);
            log::warn!(
                "frames {first} to {last} have no row: call Recorder::collect after each frame"
            );
        }
        self.counts.add(&row, fate);
        self.latest_frame = row.frame;
        self.kept.pop_front();
        self.kept.push_back(Some(row));
        self.log.take_if(|log| !log.send(row)).map_or(Ok(()), LogWriter::finish)
    }
}
