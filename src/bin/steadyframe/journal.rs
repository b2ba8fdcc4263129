//! What a real run and a simulated one keep of their frames.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use steadyframe::log::{Existing, LogError, Recorder, Recording, Row, Wanted};
use steadyframe::{FrameRecord, Schedule};

use crate::output::{self, plain_path};

pub struct LogFile {
    pub path: PathBuf,
    pub existing: Existing,
}

/// Moves frames and notices out of the schedule: to the log, to stderr and into the summary.
pub struct Journal {
    recorder: Recorder,
    log: PathBuf,
    notices: Vec<String>,
}

impl Journal {
    pub fn new(file: Option<&LogFile>) -> Result<Self> {
        let log = file.map(|file| file.path.clone()).unwrap_or_default();
        let recorder = file.map(|file| Recorder::with_log(&file.path, file.existing));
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
