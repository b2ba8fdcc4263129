//! Parsers for the flags' values. clap names the flag; each error here gives the range.

use std::fmt::Display;
use std::num::{NonZeroU8, NonZeroU32};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use steadyframe::Rate;
use steadyframe::sim::{Hitch, Load, Spikes};
use winit::dpi::LogicalSize;

type Parsed<T> = Result<T, String>;

fn within<T: FromStr + PartialOrd + Display>(
    text: &str,
    range: RangeInclusive<T>,
    what: &str,
) -> Parsed<T> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("expected {what} from {} to {}", range.start(), range.end()))
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    within(text, 0.001..=1e8, "seconds").map(Duration::from_secs_f64)
}

pub fn check_seconds(text: &str) -> Parsed<Duration> {
    within(text, 5.0..=600.0, "seconds").map(Duration::from_secs_f64)
}

pub fn moment(text: &str) -> Parsed<f64> {
    within(text, 0.0..=1e8, "seconds")
}

pub fn millis(text: &str) -> Parsed<Duration> {
    within(text, 0.0..=1000.0, "milliseconds")
        .map(|ms: f64| Duration::from_secs_f64(ms.abs() / 1e3))
}

pub fn frames(text: &str) -> Parsed<u64> {
    within(text, 1..=1_000_000_000_000, "a whole number")
}

pub fn speed(text: &str) -> Parsed<f64> {
    within(text, crate::compare::SPEEDS, "a share of real time")
}

pub fn swap_interval(text: &str) -> Parsed<NonZeroU32> {
    within(text, NonZeroU32::MIN..=NonZeroU32::MIN.saturating_add(59), "a whole number")
}

pub fn queue(text: &str) -> Parsed<NonZeroU8> {
    within(text, NonZeroU8::MIN..=NonZeroU8::MIN.saturating_add(2), "a whole number")
}

pub fn refresh(text: &str) -> Parsed<Rate> {
    let rate = text.parse::<Rate>().ok().filter(|rate| (10.0..=1000.0).contains(&rate.hz()));
    rate.ok_or_else(|| {
        "expected a rate from 10 to 1000 Hz, written like 144, 59.94 or 60000/1001".into()
    })
}

#[derive(Clone, Copy, Debug)]
pub struct Reported(pub Option<Rate>);

pub fn reported(text: &str) -> Parsed<Reported> {
    match text {
        "none" | "0" => Ok(Reported(None)),
        _ => text
            .parse()
            .map(|rate| Reported(Some(rate)))
            .map_err(|error| format!("{error}, or 'none'")),
    }
}

pub fn size(text: &str) -> Parsed<LogicalSize<u32>> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    let side = |text| within(text, 16..=8192, "WxH, such as 640x360, with each side");
    Ok(LogicalSize::new(side(width)?, side(height)?))
}

pub fn load(text: &str) -> Parsed<Load> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let (least, most) = (millis(least)?, millis(most)?);
    let spread =
        most.checked_sub(least).ok_or("expected MIN..MAX with the smaller number first")?;
    Ok(Load { least, spread, hitch: None })
}

pub fn hitch(text: &str) -> Parsed<Hitch> {
    let (length, every) = text.split_once('@').ok_or(
        "expected MS@SECONDS, such as 40@2: 0 to 1000 milliseconds, every 0.001 seconds or more",
    )?;
    Ok(Hitch { length: millis(length)?, every: seconds(every)? })
}

pub fn spikes(text: &str) -> Parsed<Spikes> {
    let (length, percent) = text.split_once('@').ok_or("expected MS@PERCENT, such as 25@1%")?;
    let percent: f64 = within(percent.trim_end_matches('%'), 0.0..=100.0, "a percentage")?;
    Ok(Spikes { length: millis(length)?, share: percent / 100.0 })
}

pub fn png_path(text: &str) -> Parsed<PathBuf> {
    path_ending(text, "png")
}

pub fn svg_path(text: &str) -> Parsed<PathBuf> {
    path_ending(text, "svg")
}

/// The file gets replaced, so a capture that lands here by a slip in the arguments must not pass.
fn path_ending(text: &str, extension: &str) -> Parsed<PathBuf> {
    let path = PathBuf::from(text);
    let fits = path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
    fits.then_some(path).ok_or_else(|| format!("expected a file name that ends in .{extension}"))
}
