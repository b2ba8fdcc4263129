//! When a run stops.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::output::{plain_path, tell};

const TIME_TO_END: Duration = Duration::from_secs(2);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Limits {
    pub duration: Option<Duration>,
    frames: Option<u64>,
}

impl Limits {
    /// From here on, SIGINT and SIGTERM count as reaching a limit. A `log` that is a pipe can block
    /// the run for ever, so with one they end the program if the run does not.
    pub fn new(
        duration: Option<Duration>,
        frames: Option<u64>,
        log: Option<&Path>,
    ) -> Result<Self> {
        let pipe = log.filter(|path| path.exists() && !path.is_file()).map(plain_path);
        ctrlc::set_handler(move || {
            INTERRUPTED.store(true, Ordering::Relaxed);
            if let Some(pipe) = &pipe {
                std::thread::sleep(TIME_TO_END);
                tell(format_args!("error: the log is cut short, because nothing reads {pipe}"));
                std::process::exit(1);
            }
        })
        .context("cannot listen for signals")?;
        Ok(Self { duration, frames })
    }

    pub fn reached(&self, elapsed: Duration, frames: u64) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
            || self.duration.is_some_and(|limit| elapsed >= limit)
            || self.frames.is_some_and(|limit| frames >= limit)
    }
}
