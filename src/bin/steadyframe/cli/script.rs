//! `--at`: what happens to a simulated machine in mid-run.

use std::time::Duration;

use steadyframe::Rate;
use steadyframe::sim::Feedback;

use super::{conflict, values};
use crate::names::{DRIVERS, MODES, find};
use crate::simulate::Change;

const NAMES: &str = "refresh, reported, vrr, driver, queue, jitter, compositor, feedback, load, hitch, \
                     gpu, mode, hz, blank, lapse, hide or move";

/// The changes in the order of their times. `words` are the flag's values: a time, then its
/// changes.
pub fn parse(words: &[String]) -> Result<Vec<(Duration, Change)>, clap::Error> {
    let mut script = Vec::new();
    for [time, changes] in words.as_chunks().0 {
        let complain = |error| conflict(format!("--at {time} {changes}: {error}"));
        let at = values::seconds(time).map_err(complain)?;
        for text in changes.split(',') {
            script.push((at, change(text).map_err(complain)?));
        }
    }
    script.sort_by_key(|&(at, _)| at);
    Ok(script)
}

fn change(text: &str) -> Result<Change, String> {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    Ok(match name.trim() {
        "refresh" => Change::Refresh(values::refresh(value)?),
        "reported" => Change::Reported(values::reported(value)?.0),
        "vrr" => Change::Vrr(or_none(value, values::refresh)?),
        "driver" => Change::Driver(find(DRIVERS, value)?),
        "queue" => Change::Queue(values::queue(value)?),
        "jitter" => Change::Jitter(values::millis(value)?),
        "compositor" => Change::Compositor(or_none(value, values::millis)?),
        "feedback" => Change::Feedback(
            or_none(value, values::millis)?.map_or(Feedback::Absent, Feedback::After),
        ),
        "load" => Change::Load(values::load(value)?),
        "hitch" => Change::Hitch(or_none(value, values::hitch)?),
        "gpu" => Change::Gpu(values::load(value)?),
        "mode" => Change::Mode(find(MODES, value)?),
        "hz" => Change::Target(value.parse::<Rate>().map_err(|error| error.to_string())?),
        "blank" => Change::Blank(values::seconds(value)?),
        "lapse" => Change::Lapse(values::seconds(value)?),
        "hide" => Change::Hide(values::seconds(value)?),
        "move" if value.is_empty() => Change::Move,
        "move" => return Err("move takes no value".into()),
        _ => return Err(format!("expected NAME=VALUE, with a name of {NAMES}")),
    })
}

fn or_none<T>(text: &str, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    (text != "none").then(|| parse(text).map_err(|error| format!("{error}, or 'none'"))).transpose()
}
