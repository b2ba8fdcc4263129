//! The report for a terminal.

use std::fmt::{self, Display};

use steadyframe::analysis::{Basis, Figures, SyncMode};

use super::{Entry, headline};
use crate::wording::{count, figure};

const WIDTH: usize = 100;
const NAMES_WIDTH: usize = 24;
const DEFINITIONS: &str = "\
Fps is frames over time. A 1% or 0.1% low is the fps of the slowest 1% or 0.1% of frames.
Animation error is the step in animation time minus the step in display time, as a mean size.
Latency runs from a frame's start to the screen. Both need measured display times.";

type Cell = fn(&Figures) -> String;

const ROWS: [(&str, Cell); 20] = [
    ("frames", |it| format!("{}{}", it.whole.frames, if it.sampled { " samples" } else { "" })),
    ("seconds", |it| figure(it.whole.seconds, 2, "")),
    ("missed refreshes", |it| figure(it.whole.missed_refreshes.map(|count| count as f64), 0, "")),
    ("dropped frames", |it| figure(it.whole.dropped_frames.map(|count| count as f64), 0, "")),
    ("judged from, to s", |it| {
        format!("{:.1}, {:.1}", it.judged.from_seconds, it.judged.to_seconds)
    }),
    ("judged by", |it| {
        if it.judged_by == Basis::Display { "the screen" } else { "presents" }.into()
    }),
    ("displayed fps", |it| figure(it.displayed_fps, 3, "")),
    ("  1% low", |it| figure(it.displayed_low_1_percent_fps, 2, "")),
    ("  0.1% low", |it| figure(it.displayed_low_0_1_percent_fps, 2, "")),
    ("presented fps", |it| figure(it.fps, 3, "")),
    ("  1% low", |it| figure(it.low_1_percent_fps, 2, "")),
    ("  0.1% low", |it| figure(it.low_0_1_percent_fps, 2, "")),
    ("frame time p50 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p50), 2, "")),
    ("frame time p95 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p95), 2, "")),
    ("frame time p99 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p99), 2, "")),
    ("frame time max ms", |it| figure(it.frame_time_ms.map(|ms| ms.max), 2, "")),
    ("animation error ms", |it| figure(it.animation_error_ms, 3, "")),
    ("latency ms", |it| figure(it.latency_ms, 2, "")),
    ("present mode", |it| it.present_mode.map_or("unknown", |mode| mode.name()).into()),
    ("sync", |it| match it.sync {
        Some(SyncMode::Vsync) => "vsync".into(),
        Some(SyncMode::Off) => "off".into(),
        Some(SyncMode::Tearing) => "off, may tear".into(),
        None => "unknown".into(),
    }),
];

pub(super) struct Text<'a>(pub &'a [Entry]);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (minor, major): (Vec<&Entry>, Vec<&Entry>) =
            self.0.iter().partition(|entry| entry.minor);
        for entry in &major {
            writeln!(f, "{}: {}", entry.label, headline::how_it_ran(entry))?;
            writeln!(f, "  What: {}", headline::what_was_wrong(entry))?;
            writeln!(f, "  When: {}\n", headline::when(entry))?;
            entry.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
            writeln!(f)?;
        }
        let mut rest = &major[..];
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
        write!(f, "{DEFINITIONS}")?;
        if !minor.is_empty() {
            write!(f, "\n\nMinor streams:")?;
        }
        minor.iter().try_for_each(|entry| {
            let frames = count(entry.figures.whole.frames, "frame", "frames");
            write!(f, "\n  {}: {frames} at {}", entry.label, figure(entry.figures.fps, 1, " fps"))
        })
    }
}

fn column_width(entry: &Entry) -> usize {
    let widest_cell = ROWS.iter().map(|(_, cell)| cell(&entry.figures).len()).max().unwrap_or(0);
    entry.label.chars().count().min(WIDTH).max(widest_cell) + 2
}

fn table(f: &mut fmt::Formatter<'_>, entries: &[&Entry]) -> fmt::Result {
    let mut line = |name: &str, cell: &dyn Fn(&Entry) -> String| {
        write!(f, "{name:NAMES_WIDTH$}")?;
        for entry in entries {
            write!(f, "{:>width$}", cell(entry), width = column_width(entry))?;
        }
        writeln!(f)
    };
    line("", &|entry| entry.label.clone())?;
    for (name, cell) in ROWS {
        line(name, &|entry| cell(&entry.figures))?;
    }
    writeln!(f)
}
