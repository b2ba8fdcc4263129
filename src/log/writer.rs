//! Writes the log on a thread of its own, so that a slow disk cannot delay a frame.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::row::Row;

/// Over two minutes at 60 fps. A disk that stalls for longer holds up frames rather than lose rows.
const BACKLOG_ROWS: usize = 8192;
/// The thread polls, because waking it for each row would be a system call in each frame.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// What to do where the log's file is already there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// Fail with [`LogError::Exists`].
    Keep,
    /// Write over it.
    Replace,
}

/// Why a log is not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// The file is there, and was to be kept.
    #[error("the file already exists")]
    Exists,
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Debug)]
pub(super) struct LogWriter {
    rows: SyncSender<Row>,
    thread: JoinHandle<io::Result<()>>,
}

impl LogWriter {
    pub fn new(path: &Path, existing: Existing) -> Result<Self, LogError> {
        let replace = existing == Existing::Replace;
        if !replace && path.is_file() {
            return Err(LogError::Exists);
        }
        // Opening a pipe just to check it would show its reader an empty file.
        if path.is_file() || path.is_dir() {
            OpenOptions::new().append(true).open(path)?;
        } else if !path.exists() {
            File::create(path)?;
            std::fs::remove_file(path.canonicalize()?)?;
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
        Ok(Self { rows, thread })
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

    pub fn finish(self) -> Result<(), LogError> {
        drop(self.rows);
        self.thread.thread().unpark();
        Ok(self.thread.join().unwrap_or_else(|_| Err(io::Error::other("its thread crashed")))?)
    }
}

/// With no core to spare, a frame would otherwise wait for this thread to finish its turn.
fn give_way_to_frames() {
    // Linux keeps a priority for each thread. If a sandbox refuses, the usual one will do.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 19);
}

fn write_rows(file: File, first: Row, rows: &Receiver<Row>) -> io::Result<()> {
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
        Err(error) if error.kind() != ErrorKind::InvalidInput => Err(error),
        _ => Ok(()),
    }
}
