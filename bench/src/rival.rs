//! A busy process on the benchmark's own core. Left alone, it would just take another one.

use std::process::{Child, Command};

use anyhow::Result;
use rustix::process::{Signal, set_parent_process_death_signal};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

pub struct Rival(Child);

impl Rival {
    /// Pins this thread for good, so the idle runs have to come first.
    pub fn start() -> Result<Self> {
        let mut core = CpuSet::new();
        core.set(sched_getcpu());
        sched_setaffinity(None, &core)?;
        Ok(Self(Command::new(std::env::current_exe()?).arg("rival").spawn()?))
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn spin() -> Result<()> {
    set_parent_process_death_signal(Some(Signal::KILL))?;
    loop {
        std::hint::spin_loop();
    }
}
