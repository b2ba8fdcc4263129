//! What reached the screen in a run, by the compositor's times. It shares no code with the
//! program's own analysis, whose counts it checks.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

const START_UP_FRAMES: u64 = 120;

#[derive(Deserialize)]
struct Row {
    frame: u64,
    start_ms: f64,
    delta_ms: f64,
    display_ms: Option<f64>,
    display_source: String,
    missed_refreshes: u64,
    paced_hz: Option<f64>,
}

#[derive(Deserialize)]
struct Summary {
    reported_refresh_hz: f64,
    missed_refreshes: u64,
    dropped_frames: u64,
}

/// Start-up is left out, unless a field says otherwise.
#[derive(Debug)]
pub struct Screen {
    pub refresh_hz: f64,
    pub fps: f64,
    /// The mean.
    pub error_ms: f64,
    /// The median.
    pub latency_ms: f64,
    pub missed: u64,
    missed_in_all: u64,
    pub dropped: u64,
    dropped_in_all: u64,
    /// Each frame's count fits its display time, and any summary has the log's counts.
    pub are_counts_true: bool,
}

impl Screen {
    /// Reads the log and the summary that are named `run` but for their extensions.
    pub fn read(run: &Path) -> Result<Self> {
        let summary: Summary = serde_json::from_slice(&std::fs::read(run.with_extension("json"))?)?;
        let mut seen = Self::from_log(&run.with_extension("csv"), summary.reported_refresh_hz)?;
        seen.are_counts_true &= (seen.missed_in_all, seen.dropped_in_all)
            == (summary.missed_refreshes, summary.dropped_frames);
        Ok(seen)
    }

    pub fn from_log(path: &Path, refresh_hz: f64) -> Result<Self> {
        let mut log = csv::Reader::from_path(path)?;
        let rows: Vec<Row> = log.deserialize().collect::<Result<_, _>>()?;
        let settled: Vec<&Row> = rows.iter().filter(|row| row.frame > START_UP_FRAMES).collect();

        let (mut errors_ms, mut latencies_ms, mut shown_ms) = (Vec::new(), Vec::new(), Vec::new());
        let (mut animated_ms, mut do_misses_fit) = (0.0, true);
        for row in &settled {
            animated_ms += row.delta_ms;
            let Some(at_ms) = row.display_ms.filter(|_| row.display_source != "estimated") else {
                continue;
            };
            if let Some(step_ms) = shown_ms.last().map(|before_ms| at_ms - before_ms) {
                errors_ms.push(f64::abs(animated_ms - step_ms));
                do_misses_fit &= fits(row, step_ms, refresh_hz);
            }
            animated_ms = 0.0;
            latencies_ms.push(at_ms - row.start_ms);
            shown_ms.push(at_ms);
        }
        latencies_ms.sort_by(f64::total_cmp);

        let (first_ms, last_ms) =
            shown_ms.first().zip(shown_ms.last()).context("no frame was shown")?;
        let counts = |rows: &[&Row]| {
            let dropped = rows.iter().filter(|row| row.display_ms.is_none()).count() as u64;
            (rows.iter().map(|row| row.missed_refreshes).sum::<u64>(), dropped)
        };
        let ((missed, dropped), in_all) = (counts(&settled), counts(&Vec::from_iter(&rows)));
        Ok(Self {
            refresh_hz,
            fps: errors_ms.len() as f64 * 1e3 / (last_ms - first_ms),
            error_ms: errors_ms.iter().sum::<f64>() / errors_ms.len() as f64,
            latency_ms: latencies_ms[latencies_ms.len() / 2],
            missed,
            missed_in_all: in_all.0,
            dropped,
            dropped_in_all: in_all.1,
            are_counts_true: do_misses_fit,
        })
    }
}

/// At 60 fps on 144 Hz the frame before was meant to last 2 or 3 refreshes, and the log does not
/// say which. At a whole multiple the two bounds are one.
fn fits(row: &Row, step_ms: f64, refresh_hz: f64) -> bool {
    let (lasted, meant) =
        ((step_ms * refresh_hz / 1e3).round(), refresh_hz / row.paced_hz.unwrap_or(refresh_hz));
    let [least, most] =
        [(meant - 0.01).ceil(), (meant + 0.01).floor()].map(|meant| (lasted - meant).max(0.0));
    (least..=most).contains(&(row.missed_refreshes as f64))
}
