//! Captures of other programs, each with one trait.

mod causes;
mod grades;

use std::time::Duration;

use proptest::prelude::RngExt;
use steadyframe::analysis::{Basis, Bound, Grade, Stream, SyncMode, Verdict};

use crate::{Dice, kinds, seeds, stream, verdict};

const HEADER: &str =
    "SyncInterval,PresentMode,MsBetweenPresents,MsBetweenDisplayChange,MsCPUBusy,MsGPUBusy";

/// A step of 0 is a dropped frame.
#[derive(Clone, Copy)]
struct Row {
    sync: u32,
    mode: &'static str,
    frame_ms: f64,
    step_ms: f64,
    busy_ms: [f64; 2],
}

/// On a variable monitor, which shows each frame as it comes.
fn even(ms: f64) -> Row {
    Row {
        sync: 0,
        mode: "Hardware: Independent Flip",
        frame_ms: ms,
        step_ms: ms,
        busy_ms: [1.0; 2],
    }
}

fn capture(rows: u32, mut row: impl FnMut(u32) -> Row) -> String {
    let line = |index| {
        let Row { sync, mode, frame_ms, step_ms, busy_ms: [cpu, gpu] } = row(index);
        format!("{sync},{mode},{frame_ms},{step_ms},{cpu},{gpu}\n")
    };
    format!("{HEADER}\n{}", (0..rows).map(line).collect::<String>())
}

fn judge(rows: u32, row: impl FnMut(u32) -> Row) -> Verdict {
    verdict(capture(rows, row))
}

/// At 100 fps, with frames of `long_ms` at these rows.
fn with_long_frames(long_ms: f64, at: &[u32]) -> Verdict {
    judge(3000, |row| even(if at.contains(&row) { long_ms } else { 10.0 }))
}

fn hitches(verdict: &Verdict) -> Vec<(f64, f64)> {
    verdict.hitches.iter().map(|hitch| (hitch.at_seconds, hitch.duration_ms)).collect()
}

fn by_presents(millis: impl IntoIterator<Item = f64>) -> Stream {
    Stream::from_frame_times("game", millis.into_iter().map(|ms| Duration::from_secs_f64(ms / 1e3)))
}
