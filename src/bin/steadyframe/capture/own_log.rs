use anyhow::{Result, ensure};

use super::Format;
use super::table::{Column, Header, Record};
use crate::analysis::{LogStream, Stream};
use crate::log::{Row, VERSION};

const COLUMNS: [&str; 21] = [
    "steadyframe_log_version",
    "frame",
    "start_ms",
    "work_ms",
    "gpu_ms",
    "wait_ms",
    "swap_ms",
    "raw_delta_ms",
    "delta_ms",
    "display_ms",
    "display_source",
    "missed_refreshes",
    "after_hidden",
    "mode",
    "pacing",
    "reason",
    "swap_interval",
    "target_hz",
    "paced_hz",
    "reported_refresh_hz",
    "measured_refresh_hz",
];

struct OwnLog {
    columns: [Column; COLUMNS.len()],
    stream: LogStream,
    previous_frame: Option<u64>,
}

pub fn recognise(header: &Header, name: &str) -> Option<Result<Box<dyn Format>>> {
    let first = header.find(&["steadyframe_log_version", "raw_delta_ms"])?;
    let mut columns = [first; COLUMNS.len()];
    for (column, name) in columns.iter_mut().zip(COLUMNS) {
        match header.require(name) {
            Ok(found) => *column = found,
            Err(error) => return Some(Err(error)),
        }
    }
    Some(Ok(Box::new(OwnLog {
        columns,
        stream: LogStream::new(name.into()),
        previous_frame: None,
    })))
}

impl Format for OwnLog {
    fn add(&mut self, record: &Record) -> Result<()> {
        #[rustfmt::skip]
        let [
            version, frame, start, work, gpu, wait, swap, raw_delta, delta, display, source, missed,
            after_hidden, mode, pacing, reason, swap_interval, target, paced, reported, measured,
        ] = self.columns;
        ensure!(
            record.amount(version)? == f64::from(VERSION),
            record.bad(version, "is not a version that this steadyframe reads; a newer one may")
        );
        let rate = |column| match record.optional(column)? {
            Some(hz) if hz <= 0.0 => Err(record.bad(column, "is not a rate")),
            hz => Ok(hz),
        };
        let row = Row {
            frame: record.amount(frame)? as u64,
            start_ms: record.amount(start)?,
            work_ms: record.amount(work)?,
            gpu_ms: record.optional(gpu)?,
            wait_ms: record.amount(wait)?,
            swap_ms: record.amount(swap)?,
            raw_delta_ms: record.amount(raw_delta)?,
            delta_ms: record.amount(delta)?,
            display_ms: record.optional(display)?,
            display_source: record.word(source)?,
            missed_refreshes: record.amount(missed)? as u32,
            after_hidden: record.amount(after_hidden)? as u8,
            mode: record.word(mode)?,
            pacing: record.word(pacing)?,
            reason: record.word(reason)?,
            swap_interval: record.amount(swap_interval)? as u32,
            target_hz: record.amount(target)?,
            paced_hz: rate(paced)?,
            reported_refresh_hz: rate(reported)?,
            measured_refresh_hz: rate(measured)?,
            steadyframe_log_version: VERSION,
        };
        if let Some(previous) = self.previous_frame.replace(row.frame) {
            let complaint = || {
                format!("does not follow frame {previous}: rows are missing, repeated or sorted")
            };
            ensure!(row.frame == previous + 1, record.bad(frame, &complaint()));
        }
        self.stream.push(&row);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Vec<Stream> {
        vec![self.stream.finish()]
    }
}
