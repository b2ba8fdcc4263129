//! What a real run and a simulated one share: when to stop, and what to keep of the frames.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use steadyframe::{FrameRecord, Schedule, Timestamp};

use crate::analysis::{LogStream, Stream};
use crate::cli::RunArgs;
use crate::log::{LogWriter, Row};
use crate::output;

/// The closing findings rest on at most this many frames, so memory stays flat.
const KEPT_ROWS: usize = 1 << 16;
/// A record is left in the schedule for this long, for its feedback to arrive, but not for so
/// many frames that it could drop out of the schedule's 64.
const FEEDBACK_TIME: Duration = Duration::from_millis(250);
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
    notices: Vec<String>,
}

pub struct Recording {
    pub stream: Stream,
    pub notices: Vec<String>,
}

impl Recorder {
    pub fn new(arguments: &RunArgs) -> Result<Self> {
        let log = arguments.log.as_deref().map(|path| LogWriter::new(path, arguments.force));
        let kept = vec![None; KEPT_ROWS].into();
        Ok(Self { log: log.transpose()?, kept, latest_frame: 0, notices: Vec::new() })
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
        let is_due = |record: &&FrameRecord| match wanted {
            Wanted::Settled(now) => {
                now.since(record.start) >= FEEDBACK_TIME
                    || newest - record.time.frame_count() >= FEEDBACK_FRAMES
            }
            Wanted::All => true,
        };
        let records = schedule.recent_frames();
        let taken = records.len().saturating_sub((newest - self.latest_frame) as usize);
        for record in records.skip(taken).take_while(is_due) {
            let row = to_row(record);
            self.latest_frame = row.frame;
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
        Ok(Recording { stream: stream.finish(), notices: self.notices })
    }
}
