//! `steadyframe report`: figures and findings for logs and captures.

mod chart;
mod text;

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use steadyframe::analysis::{Headline, Stream, Verdict};
use steadyframe::capture::{self, Capture, ReadError};

use crate::output::{self, Format, plain_path};
use crate::text::plain;
use crate::wording::as_text;

/// The most rows that a capture may have, at a generous 400 bytes each.
const MOST_BYTES: u64 = 8_000_000_000;
/// A smaller file is read before a progress bar could be.
const PROGRESS_FROM_BYTES: u64 = 30_000_000;

#[derive(Default, Serialize)]
struct Report {
    streams: Vec<Entry>,
    notes: Vec<String>,
    /// One for each file that could not be read.
    errors: Vec<String>,
    /// The names of streams that `--process` left out.
    #[serde(skip)]
    passed_over: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    file: String,
    process_id: Option<String>,
    minor: bool,
    #[serde(rename = "verdict", serialize_with = "as_text")]
    headline: Headline,
    #[serde(flatten)]
    verdict: Verdict,
    /// Kept only for a chart.
    #[serde(skip)]
    stream: Option<Stream>,
    /// The name made safe to show, with whatever else tells it from the others.
    #[serde(skip)]
    label: String,
}

pub struct Options {
    pub files: Vec<PathBuf>,
    /// A name or a process id.
    pub process: Option<String>,
    pub seconds: Range<f64>,
    pub svg: Option<PathBuf>,
    pub format: Format,
}

pub fn run(options: &Options) -> Result<()> {
    let files: Vec<&Path> = options.files.iter().map(AsRef::as_ref).collect();
    output::check_outputs(&[options.svg.as_deref()], &files)?;
    let mut report = Report::default();
    for &path in &files {
        match read(path) {
            Ok(capture) => report.add(capture, path, options),
            Err(error) if matches!(error.downcast_ref(), Some(ReadError::Summary)) => {
                report.notes.push(format!("{} is skipped: {error}", plain_path(path)));
            }
            Err(error) => {
                report.errors.push(format!("cannot read {}: {error:#}", plain_path(path)))
            }
        }
    }
    tell_apart(&mut report.streams);

    let printed = if report.streams.is_empty() { Ok(()) } else { report.print(options) };
    report.notes.iter().for_each(output::tell);
    if let Some((last, others)) = report.errors.split_last() {
        others.iter().for_each(|error| output::tell(format_args!("error: {error}")));
        return printed.and(Err(anyhow::Error::msg(last.clone())));
    }
    match &options.process {
        _ if !report.streams.is_empty() => printed,
        Some(process) if !report.passed_over.is_empty() => {
            report.passed_over.sort();
            report.passed_over.dedup();
            bail!("--process {} matches none of: {}", plain(process), report.passed_over.join(", "))
        }
        _ => bail!("there are no frames to report on"),
    }
}

impl Report {
    fn add(&mut self, capture: Capture, path: &Path, options: &Options) {
        let (file, before) = (plain_path(path), self.streams.len());
        if let Some(line) = capture.cut_line {
            self.notes
                .push(format!("{file}: its last line, {line}, was cut short and is left out"));
        }
        let (chosen, others): (Vec<_>, Vec<_>) = (capture.streams.into_iter())
            .partition(|it| options.process.as_ref().is_none_or(|name| is_process(it, name)));
        self.passed_over.extend(others.iter().map(|stream| plain(&stream.name)));
        let last_s = chosen.iter().filter_map(|it| Some(it.frames.last()?.at_s)).reduce(f64::max);
        for stream in chosen {
            let verdict = Verdict::between(&stream, options.seconds.clone());
            if verdict.figures.whole.frames == 0 {
                continue;
            }
            let label = plain(&stream.name);
            self.notes.extend(stream.notes.iter().map(|note| format!("{file}: {label}: {note}")));
            self.streams.push(Entry {
                name: stream.name.clone(),
                file: path.to_string_lossy().into_owned(),
                process_id: stream.process_id.clone(),
                // The first that was asked for is never minor.
                minor: stream.is_minor && self.streams.len() > before,
                headline: verdict.headline(),
                verdict,
                stream: options.svg.is_some().then_some(stream),
                label,
            });
        }
        if let Some(last_s) = last_s.filter(|_| self.streams.len() == before) {
            self.notes.push(format!(
                "{file} has no frame in those seconds; its last is at {last_s:.1} s"
            ));
        }
    }

    fn print(&self, options: &Options) -> Result<()> {
        match options.format {
            Format::Json => output::print_json(self)?,
            Format::Text => output::print(text::Text(&self.streams))?,
        }
        let Some(path) = &options.svg else { return Ok(()) };
        let svg = chart::draw(&self.streams)?;
        std::fs::write(path, svg).with_context(|| format!("cannot write {}", plain_path(path)))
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
    Ok(capture?)
}

fn is_process(stream: &Stream, wanted: &str) -> bool {
    let (name, wanted) = (stream.name.to_lowercase(), wanted.to_lowercase());
    name == wanted
        || name.strip_suffix(".exe") == Some(&wanted)
        || stream.process_id == Some(wanted)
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
