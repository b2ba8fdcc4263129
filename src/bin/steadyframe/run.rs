//! What a real run and a simulated one share: when to stop, and what to keep of the frames.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use steadyframe::{Fate, FrameRecord, Schedule, Timestamp, TimingSource};

use crate::analysis::{LogStream, Stream};
use crate::cli::RunArgs;
use crate::log::{DisplaySource, LogWriter, Row};
use crate::output;

/// The closing findings rest on at most this many frames, so memory stays flat.
const KEPT_ROWS: usize = 1 << 16;
/// A record is left in the schedule for this long, for its feedback to arrive, but not for so
/// many frames that it could drop out of the schedule's 64.
const FEEDBACK_TIME: Duration = Duration::from_millis(250);
/// Feedback that has stopped for this long will not come.
const STALLED_FEEDBACK_TIME: Duration = Duration::from_secs(3);
const FEEDBACK_FRAMES: u64 = 48;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Limits {
    pub duration: Option<Duration>,
    frames: Option<u64>,
}

impl Limits {
    /// From here on, SIGINT and SIGTERM count as reaching a limit.
    pub fn new(duration: Option<Duration>, frames: Option<u64>) -> Result<Self> {
        ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))
            .context("cannot listen for signals")?;
        Ok(Self { duration, frames })
    }

    pub fn reached(&self, elapsed: Duration, frames: u64) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
            || self.duration.is_some_and(|limit| elapsed >= limit)
            || self.frames.is_some_and(|limit| frames >= limit)
    }
}

#[derive(Clone, Copy)]
pub enum Wanted {
    /// The frames that will get no more feedback, given that this is the time.
    Settled(Timestamp),
    All,
}

/// Moves frames and notices out of the schedule: to the log, to stderr and into the summary.
pub struct Recorder {
    log: Option<LogWriter>,
    /// Full from the start, so that a long run's memory does not creep up.
    kept: VecDeque<Option<Row>>,
    latest_frame: u64,
    counts: Counts,
    notices: Vec<String>,
}

/// Counted from the rows, so that a summary agrees with its log.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub missed_refreshes: u64,
    pub dropped_frames: u64,
    pub unseen_frames: u64,
}

pub struct Recording {
    pub counts: Counts,
    pub stream: Stream,
    pub notices: Vec<String>,
}

impl Recorder {
    pub fn new(arguments: &RunArgs) -> Result<Self> {
        let log = arguments.log.as_deref().map(|path| LogWriter::new(path, arguments.force));
        let kept = vec![None; KEPT_ROWS].into();
        Ok(Self {
            log: log.transpose()?,
            kept,
            latest_frame: 0,
            counts: Counts::default(),
            notices: Vec::new(),
        })
    }

    pub fn collect(
        &mut self,
        schedule: &mut Schedule,
        wanted: Wanted,
        mut to_row: impl FnMut(&FrameRecord) -> Row,
    ) -> Result<()> {
        while let Some(notice) = schedule.take_notice() {
            let text = notice.to_string();
            output::tell(&text);
            self.notices.push(text);
        }
        let newest = schedule.time().frame_count();
        // A compositor that has stalled will still tell of the frames since its latest report.
        let is_told = |record: &&FrameRecord| record.display_source != TimingSource::Estimated;
        let latest_told = schedule.recent_frames().rfind(is_told).map(|record| record.start);
        let is_due = |record: &&FrameRecord| match wanted {
            Wanted::Settled(now) => {
                let is_awaited = latest_told.is_some_and(|start| start < record.start);
                now.since(record.start)
                    >= if is_awaited { STALLED_FEEDBACK_TIME } else { FEEDBACK_TIME }
                    || newest - record.time.frame_count() >= FEEDBACK_FRAMES
            }
            Wanted::All => true,
        };
        let records = schedule.recent_frames();
        let taken = records.len().saturating_sub((newest - self.latest_frame) as usize);
        for record in records.skip(taken).take_while(is_due) {
            let row = to_row(record);
            self.latest_frame = row.frame;
            self.counts.missed_refreshes += u64::from(row.missed_refreshes);
            self.counts.dropped_frames += u64::from(row.display_ms.is_none());
            self.counts.unseen_frames += u64::from(
                record.fate == Fate::Unseen && row.display_source == DisplaySource::Estimated,
            );
            self.kept.pop_front();
            self.kept.push_back(Some(row));
            if let Some(failed) = self.log.take_if(|log| !log.send(row)) {
                failed.finish()?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Recording> {
        self.log.map(LogWriter::finish).transpose()?;
        let mut stream = LogStream::new(String::new());
        self.kept.iter().flatten().for_each(|row| stream.push(row));
        Ok(Recording { counts: self.counts, stream: stream.finish(), notices: self.notices })
    }
}
