//! Writes the log on a thread of its own, so that a slow disk cannot delay a frame.

use std::fs::{File, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use super::Row;
use crate::output::{check_writable, plain_path};

/// Over two minutes at 60 fps. A disk that stalls for longer holds up frames rather than lose rows.
const BACKLOG_ROWS: usize = 8192;
/// The thread polls, because waking it for each row would be a system call in each frame.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

pub struct LogWriter {
    path: PathBuf,
    rows: SyncSender<Row>,
    thread: JoinHandle<Result<()>>,
}

impl LogWriter {
    /// Checks `path` now, and creates the file with the first row. A run that never gets a window
    /// therefore neither leaves an empty log nor destroys an old one.
    pub fn new(path: &Path, replace: bool) -> Result<Self> {
        if !replace && path.is_file() {
            bail!(
                "{} already exists. Choose another name, or add --force to replace it.",
                plain_path(path)
            );
        }
        // Opening a pipe just to check it would show its reader an empty file.
        if path.is_file() || path.is_dir() || !path.exists() {
            check_writable(path)?;
        }
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(true).create_new(!replace && !path.exists());
        let (rows, receiver) = sync_channel(BACKLOG_ROWS);
        let target = path.to_owned();
        let thread = thread::Builder::new().name("log".into()).spawn(move || {
            give_way_to_frames();
            let Ok(first) = receiver.recv() else { return Ok(()) };
            write_rows(options.open(target)?, first, &receiver)
        })?;
        Ok(Self { path: path.to_owned(), rows, thread })
    }

    /// Returns `false` once writing has failed; [`finish`](Self::finish) then says why.
    pub fn send(&self, row: Row) -> bool {
        match self.rows.try_send(row) {
            Err(TrySendError::Full(row)) => {
                self.thread.thread().unpark();
                self.rows.send(row).is_ok()
            }
            sent => sent.is_ok(),
        }
    }

    pub fn finish(self) -> Result<()> {
        drop(self.rows);
        self.thread.thread().unpark();
        let written = self.thread.join().unwrap_or_else(|_| Err(anyhow!("its thread crashed")));
        written.with_context(|| format!("cannot write the log {}", plain_path(&self.path)))
    }
}

/// With no core to spare, a frame would otherwise wait for this thread to finish its turn.
fn give_way_to_frames() {
    // Linux keeps a priority for each thread. If a sandbox refuses, the usual one will do.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 19);
}

fn write_rows(file: File, first: Row, rows: &Receiver<Row>) -> Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(&file);
    writer.serialize(first)?;
    loop {
        match rows.try_recv() {
            Ok(row) => writer.serialize(row)?,
            Err(TryRecvError::Empty) => {
                writer.flush()?;
                thread::park_timeout(FLUSH_EVERY);
            }
            Err(TryRecvError::Disconnected) => break,
        }
    }
    writer.flush()?;
    // Some file systems report a full disk only now. Pipes and terminals cannot be synced.
    match file.sync_data() {
        Err(error) if error.kind() != ErrorKind::InvalidInput => Err(error.into()),
        _ => Ok(()),
    }
}
