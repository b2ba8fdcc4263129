//! The layout that a summary, a report and a check share. The library has the verdict's words.

use std::fmt::{self, Display};

use serde::Serializer;
use steadyframe::analysis::{Finding, Headline};

use crate::text::plain;

pub const WIDTH: usize = 96;

/// A number with its unit, if it is known.
pub fn figure(value: Option<f64>, decimals: usize, unit: &str) -> Option<String> {
    value.map(|value| format!("{value:.decimals$}{unit}"))
}

/// Those that are known, with commas.
pub fn list(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    parts.into_iter().flatten().reduce(|so_far, part| format!("{so_far}, {part}"))
}

pub fn refresh_rates(reported_hz: Option<f64>, measured_hz: Option<f64>) -> Option<String> {
    list([figure(reported_hz, 2, " Hz reported"), figure(measured_hz, 3, " Hz measured")])
}

/// Begins a line for each value that is known.
pub fn rows(f: &mut fmt::Formatter<'_>, rows: &[(&str, Option<String>)]) -> fmt::Result {
    let mut known = rows.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    known.try_for_each(|(name, value)| write!(f, "\n  {name:18} {}", plain(value)))
}

pub fn verdict(
    f: &mut fmt::Formatter<'_>,
    headline: Headline,
    findings: &[Finding],
) -> fmt::Result {
    let bullet = textwrap::Options::new(WIDTH).initial_indent("- ").subsequent_indent("  ");
    let bullet = bullet.word_splitter(textwrap::WordSplitter::NoHyphenation);
    write!(f, "{headline}")?;
    findings.iter().try_for_each(|it| write!(f, "\n{}", textwrap::fill(&it.to_string(), &bullet)))
}

pub fn as_text<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}
