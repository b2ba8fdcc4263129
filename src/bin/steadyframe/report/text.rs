//! The report for a terminal.

use std::fmt::{self, Display};

use super::Entry;
use crate::analysis::Statistics;
use crate::wording::figure;

const WIDTH: usize = 100;
const NAMES_WIDTH: usize = 20;
const DEFINITIONS: &str = "\
Mean fps is frames over time. A 1% or 0.1% low is the fps of the slowest 1% or 0.1% of frames.
Animation error is the step in animation time minus the step in display time, as a mean size.
Latency runs from a frame's start to the screen. Both need measured display times.";

type Cell = fn(&Statistics) -> String;

const ROWS: [(&str, Cell); 12] = [
    ("frames", |it| format!("{}{}", it.frames, if it.sampled { " samples" } else { "" })),
    ("seconds", |it| figure(it.seconds, 2, "")),
    ("mean fps", |it| figure(it.fps, 3, "")),
    ("1% low fps", |it| figure(it.low_1_percent_fps, 2, "")),
    ("0.1% low fps", |it| figure(it.low_0_1_percent_fps, 2, "")),
    ("frame time p50 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p50), 2, "")),
    ("frame time p95 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p95), 2, "")),
    ("frame time p99 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p99), 2, "")),
    ("frame time max ms", |it| figure(it.frame_time_ms.map(|ms| ms.max), 2, "")),
    ("missed refreshes", |it| figure(it.missed_refreshes.map(|count| count as f64), 0, "")),
    ("animation error ms", |it| figure(it.animation_error_ms, 3, "")),
    ("latency ms", |it| figure(it.latency_ms, 2, "")),
];

pub(super) struct Text<'a>(pub &'a [Entry]);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        while !rest.is_empty() {
            let mut used = NAMES_WIDTH;
            let fitting = rest.iter().take_while(|entry| {
                used += column_width(entry);
                used <= WIDTH
            });
            let (now, later) = rest.split_at(fitting.count().max(1));
            table(f, now)?;
            rest = later;
        }
        writeln!(f, "{DEFINITIONS}")?;
        for entry in self.0 {
            write!(f, "\n{}", entry.label)?;
            entry.findings.iter().try_for_each(|finding| write!(f, "\n{finding}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

fn column_width(entry: &Entry) -> usize {
    entry.label.chars().count().clamp(13, WIDTH) + 2
}

fn table(f: &mut fmt::Formatter<'_>, entries: &[Entry]) -> fmt::Result {
    let mut line = |name: &str, cell: &dyn Fn(&Entry) -> String| {
        write!(f, "{name:NAMES_WIDTH$}")?;
        for entry in entries {
            write!(f, "{:>width$}", cell(entry), width = column_width(entry))?;
        }
        writeln!(f)
    };
    line("", &|entry| entry.label.clone())?;
    for (name, cell) in ROWS {
        line(name, &|entry| cell(&entry.statistics))?;
    }
    writeln!(f)
}
