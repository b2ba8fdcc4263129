//! When a run stops.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};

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
