//! What a real run and a simulated one share: when to stop, and what to keep of the frames.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use steadyframe::log::{Existing, LogError, Recorder, Recording, Row, Wanted};
use steadyframe::{FrameRecord, Schedule};

use crate::cli::RunArgs;
use crate::output::{self, plain_path};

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

/// Moves frames and notices out of the schedule: to the log, to stderr and into the summary.
pub struct Journal {
    recorder: Recorder,
    log: PathBuf,
    notices: Vec<String>,
}

impl Journal {
    pub fn new(arguments: &RunArgs) -> Result<Self> {
        let log = arguments.log.clone().unwrap_or_default();
        let existing = if arguments.force { Existing::Replace } else { Existing::Keep };
        let recorder = arguments.log.as_ref().map(|path| Recorder::with_log(path, existing));
        let recorder = recorder.transpose().map_err(|error| log_failed(error, &log))?;
        Ok(Self { recorder: recorder.unwrap_or_default(), log, notices: Vec::new() })
    }

    pub fn collect(
        &mut self,
        schedule: &mut Schedule,
        wanted: Wanted,
        to_row: impl FnMut(&FrameRecord) -> Row,
    ) -> Result<()> {
        while let Some(notice) = schedule.take_notice() {
            let text = notice.to_string();
            output::tell(&text);
            self.notices.push(text);
        }
        self.recorder.collect_as(schedule, wanted, to_row).map_err(|it| log_failed(it, &self.log))
    }

    /// The frames and the notices.
    pub fn finish(
        mut self,
        schedule: &mut Schedule,
        to_row: impl FnMut(&FrameRecord) -> Row,
    ) -> Result<(Recording, Vec<String>)> {
        self.collect(schedule, Wanted::All, to_row)?;
        let recording = self.recorder.finish(schedule).map_err(|it| log_failed(it, &self.log))?;
        Ok((recording, self.notices))
    }
}

fn log_failed(error: LogError, path: &Path) -> Error {
    match error {
        LogError::Exists => anyhow!(
            "{} already exists. Choose another name, or add --force to replace it.",
            plain_path(path)
        ),
        error => anyhow!("cannot write the log {}: {error}", plain_path(path)),
    }
}
