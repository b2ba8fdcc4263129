//! The report for a terminal.

use std::fmt::{self, Display};

use steadyframe::analysis::{Figures, SyncMode};

use super::Entry;
use crate::wording::{self, WIDTH, figure, list};

const NAMES_WIDTH: usize = 24;

type Cell = fn(&Figures) -> Option<String>;

const ROWS: [(&str, Cell); 19] = [
    ("frames", |it| {
        Some(format!("{}{}", it.whole.frames, if it.sampled { " samples" } else { "" }))
    }),
    ("seconds", |it| figure(it.whole.seconds, 2, "")),
    ("missed refreshes", |it| it.whole.missed_refreshes.map(|count| count.to_string())),
    ("dropped frames", |it| it.whole.dropped_frames.map(|count| count.to_string())),
    ("displayed fps", |it| figure(it.displayed_fps, 3, "")),
    ("  of the slowest 1%", |it| figure(it.displayed_low_1_percent_fps, 2, "")),
    ("  of the slowest 0.1%", |it| figure(it.displayed_low_0_1_percent_fps, 2, "")),
    ("presented fps", |it| figure(it.fps, 3, "")),
    ("  of the slowest 1%", |it| figure(it.low_1_percent_fps, 2, "")),
    ("  of the slowest 0.1%", |it| figure(it.low_0_1_percent_fps, 2, "")),
    ("frame time p50 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p50), 2, "")),
    ("frame time p95 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p95), 2, "")),
    ("frame time p99 ms", |it| figure(it.frame_time_ms.map(|ms| ms.p99), 2, "")),
    ("frame time max ms", |it| figure(it.frame_time_ms.map(|ms| ms.max), 2, "")),
    ("animation error ms", |it| figure(it.animation_error_ms, 3, "")),
    ("latency ms", |it| figure(it.latency_ms, 2, "")),
    ("PC latency ms", |it| figure(it.pc_latency_ms, 2, "")),
    ("present mode", |it| it.present_mode.map(|mode| mode.name().into())),
    ("vsync", |it| it.sync.map(|sync| if sync == SyncMode::Vsync { "on" } else { "off" }.into())),
];

/// The main figures in a line, as in `60.0 fps on the screen, 117.9 presented, 36.2 s`.
pub(super) fn how_it_ran(figures: &Figures) -> String {
    let Figures { fps, displayed_fps, judged, bound, pc_latency_ms, .. } = *figures;
    let differs = |fps: &f64| displayed_fps.is_none_or(|shown| fps / shown > 1.02);
    let parts = [
        figure(displayed_fps, 1, " fps on the screen"),
        figure(fps.filter(differs), 1, " fps presented"),
        figure(judged.seconds, 1, " s long").or(Some(format!("{} samples", judged.frames))),
        bound.map(|processor| format!("limited by the {processor}")),
        figure(pc_latency_ms, 0, " ms from input to screen"),
    ];
    list(parts).unwrap_or_default()
}

pub(super) struct Text<'a>(pub &'a [Entry]);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (minor, major): (Vec<&Entry>, Vec<&Entry>) =
            self.0.iter().partition(|entry| entry.minor);
        for Entry { label, verdict, headline, .. } in &major {
            writeln!(f, "{label}: {}", how_it_ran(&verdict.figures))?;
            wording::verdict(f, *headline, &verdict.findings)?;
            write!(f, "\n\n")?;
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
            write!(f, "{}", if later.is_empty() { "" } else { "\n\n" })?;
            rest = later;
        }
        write!(f, "{}", if minor.is_empty() { "" } else { "\n\nMinor streams:" })?;
        minor
            .iter()
            .try_for_each(|it| write!(f, "\n  {}: {}", it.label, how_it_ran(&it.verdict.figures)))
    }
}

fn column_width(entry: &Entry) -> usize {
    let cells = ROWS.iter().filter_map(|(_, cell)| cell(&entry.verdict.figures));
    cells.map(|text| text.len()).fold(entry.label.chars().count().min(WIDTH), usize::max) + 2
}

/// It leaves out a row that none of them has a value for.
fn table(f: &mut fmt::Formatter<'_>, entries: &[&Entry]) -> fmt::Result {
    let mut line = |name: &str, cell: &dyn Fn(&Entry) -> Option<String>| {
        if entries.iter().all(|entry| cell(entry).is_none()) {
            return Ok(());
        }
        write!(f, "{}{name:NAMES_WIDTH$}", if name.is_empty() { "" } else { "\n" })?;
        entries.iter().try_for_each(|it| {
            write!(f, "{:>1$}", cell(it).unwrap_or("-".into()), column_width(it))
        })
    };
    line("", &|entry| Some(entry.label.clone()))?;
    ROWS.iter().try_for_each(|(name, cell)| line(name, &|entry| cell(&entry.verdict.figures)))
}
