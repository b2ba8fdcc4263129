//! The program under test, as a process.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::server::Server;
use crate::{eventually, pause, secs};

pub const BINARY: &str = env!("CARGO_BIN_EXE_steadyframe");

pub struct Program {
    process: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Program {
    pub fn start(server: &Server, arguments: &str) -> Self {
        Self::start_with(server, arguments, [("", ""); 0])
    }

    pub fn start_with(
        server: &Server,
        arguments: &str,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        let (stdout, stderr) = (server.path("stdout"), server.path("stderr"));
        let mut command = server.command(BINARY);
        command.args(arguments.split_whitespace()).envs(variables);
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        Self { process: command.spawn().unwrap(), stdout, stderr }
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn proc_path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.process.id()).into()
    }

    /// The share of one core that it takes over the next `seconds`.
    pub fn cpu_share(&self, seconds: f64) -> f64 {
        let ticks = || -> f64 {
            let stat = fs::read_to_string(self.proc_path("stat")).unwrap();
            stat.split(' ').skip(13).take(2).map(|field| field.parse::<f64>().unwrap()).sum()
        };
        let before = ticks();
        pause(seconds);
        (ticks() - before) / rustix::param::clock_ticks_per_second() as f64 / seconds
    }

    pub fn finish(mut self) -> Outcome {
        let code = eventually("the program to end", || self.process.try_wait().unwrap()).code();
        let read = |path| fs::read_to_string(path).unwrap();
        let outcome = Outcome { code, stdout: read(&self.stdout), stderr: read(&self.stderr) };
        assert!(!outcome.stderr.contains("panicked"), "{outcome:?}");
        outcome
    }

    pub fn finish_within_a_second(self) -> Outcome {
        let started = Instant::now();
        let outcome = self.finish();
        assert!(started.elapsed() < secs(1.0), "it took {:?} to end", started.elapsed());
        outcome
    }

    pub fn interrupt(self) -> Outcome {
        self.signal(Signal::INT);
        self.finish()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Outcome {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, Some(0), "{self:?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_fails_with(&self, words: &[&str]) {
        assert_eq!(self.code, Some(1), "{self:?}");
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{self:?}");
    }
}

/// Runs to the end and returns the summary.
#[track_caller]
pub fn summary(server: &Server, arguments: &str) -> Value {
    Program::start(server, &format!("{arguments} --json")).finish().json()
}

/// One column of a log, as far as it is written.
pub fn column(log: &Path, name: &str) -> Vec<String> {
    let text = fs::read_to_string(log).unwrap_or_default();
    let mut rows = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
    let Some(header) = rows.next() else { return Vec::new() };
    let index = header.split(',').position(|found| found == name).unwrap();
    rows.map(|row| row.split(',').nth(index).unwrap().to_owned()).collect()
}

pub fn numbers(log: &Path, name: &str) -> Vec<f64> {
    column(log, name).iter().map(|text| text.parse().unwrap()).collect()
}

/// The frame rate that the log mostly has, which a noisy machine does not move.
pub fn usual_fps(log: &Path) -> f64 {
    let intervals_ms = numbers(log, "raw_delta_ms");
    crate::median(intervals_ms.chunks_exact(12).map(|run| 12e3 / run.iter().sum::<f64>()))
}
