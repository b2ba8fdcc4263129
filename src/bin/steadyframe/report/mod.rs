//! `steadyframe report`: figures and findings for logs and captures.

mod chart;
mod text;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::analysis::{Finding, Statistics, Stream, diagnose};
use crate::capture::{self, Capture, MOST_BYTES};
use crate::cli::ReportArgs;
use crate::output::{self, plain, plain_path};

/// A smaller file is read before a progress bar could be.
const PROGRESS_FROM_BYTES: u64 = 30_000_000;

#[derive(Serialize)]
struct Report {
    streams: Vec<Entry>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    file: String,
    process_id: Option<String>,
    #[serde(flatten)]
    statistics: Statistics,
    findings: Vec<Finding>,
    #[serde(skip)]
    stream: Stream,
    /// The name made safe to show, with whatever else tells it from the others.
    #[serde(skip)]
    label: String,
}

pub fn run(arguments: &ReportArgs) -> Result<()> {
    arguments.svg.as_deref().map(output::check_writable).transpose()?;
    let mut report = Report { streams: Vec::new(), notes: Vec::new() };
    let mut passed_over = Vec::new();
    for path in &arguments.files {
        let capture = read(path).with_context(|| format!("cannot read {}", plain_path(path)))?;
        if let Some(line) = capture.cut_line {
            let note = format!(
                "{}: its last line, {line}, was cut short and is left out",
                plain_path(path)
            );
            output::tell(&note);
            report.notes.push(note);
        }
        for stream in capture.streams {
            match &arguments.process {
                Some(process) if !is_process(&stream, process) => {
                    passed_over.push(plain(&stream.name))
                }
                _ => report.streams.push(Entry::new(stream, path)),
            }
        }
    }
    if let (Some(process), []) = (&arguments.process, &report.streams[..]) {
        passed_over.sort();
        passed_over.dedup();
        bail!("--process {} matches none of: {}", plain(process), passed_over.join(", "));
    }
    tell_apart(&mut report.streams);

    if let Some(path) = &arguments.svg {
        let svg = chart::draw(&report.streams)?;
        std::fs::write(path, svg).with_context(|| format!("cannot write {}", plain_path(path)))?;
    }
    match arguments.json {
        true => output::print(serde_json::to_string(&report)?),
        false => output::print(text::Text(&report.streams)),
    }
}

fn read(path: &Path) -> Result<Capture> {
    let file = File::open(path)?;
    let bytes = file.metadata()?.len();
    ensure!(
        bytes <= MOST_BYTES,
        "it has {bytes} bytes, and the limit is {MOST_BYTES}. Split the file."
    );
    // The bar draws only on a terminal.
    let progress =
        if bytes < PROGRESS_FROM_BYTES { ProgressBar::hidden() } else { ProgressBar::new(bytes) };
    progress
        .set_style(ProgressStyle::with_template("reading {wide_bar} {bytes} of {total_bytes}")?);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let capture = capture::read(progress.wrap_read(file), &name);
    progress.finish_and_clear();
    capture
}

fn is_process(stream: &Stream, wanted: &str) -> bool {
    let (name, wanted) = (stream.name.to_lowercase(), wanted.to_lowercase());
    name == wanted
        || name.strip_suffix(".exe") == Some(&wanted)
        || stream.process_id == Some(wanted)
}

impl Entry {
    fn new(stream: Stream, path: &Path) -> Self {
        Self {
            name: stream.name.clone(),
            file: path.to_string_lossy().into_owned(),
            process_id: stream.process_id.clone(),
            statistics: Statistics::of(&stream),
            findings: diagnose(&stream),
            label: plain(&stream.name),
            stream,
        }
    }
}

/// Adds the file, the process id or a number to labels that are the same, whichever parts them.
fn tell_apart(entries: &mut [Entry]) {
    let details: [fn(usize, &Entry) -> String; 3] = [
        |_, entry| entry.file.clone(),
        |_, entry| entry.process_id.clone().unwrap_or_default(),
        |index, _| format!("#{}", index + 1),
    ];
    for detail in details {
        let mut groups = std::collections::HashMap::<String, Vec<usize>>::new();
        for (index, entry) in entries.iter().enumerate() {
            groups.entry(entry.label.clone()).or_default().push(index);
        }
        for group in groups.into_values() {
            let texts: Vec<String> =
                group.iter().map(|&index| plain(&detail(index, &entries[index]))).collect();
            if texts.iter().any(|text| *text != texts[0]) {
                for (index, text) in group.into_iter().zip(texts) {
                    entries[index].label += &format!(" ({text})");
                }
            }
        }
    }
}
