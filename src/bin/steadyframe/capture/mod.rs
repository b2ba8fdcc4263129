//! Reads our own logs and other tools' captures into [`Stream`]s.

mod mangohud;
mod own_log;
mod presentmon;
mod table;
#[cfg(test)]
mod tests;

use std::io::Read;

use anyhow::{Result, ensure};

use crate::analysis::Stream;
use table::{Header, Record, Table};

/// Over 90 hours at 60 fps, in about a gigabyte of memory.
const MOST_ROWS: u64 = 20_000_000;
/// The most rows, at a generous 400 bytes each.
pub const MOST_BYTES: u64 = 8_000_000_000;

pub struct Capture {
    pub streams: Vec<Stream>,
    /// The number of a last line that was cut short, and is left out.
    pub cut_line: Option<u64>,
}

/// One tool's columns.
trait Format {
    /// Takes the whole row, or fails and takes none of it.
    fn add(&mut self, record: &Record) -> Result<()>;
    fn finish(self: Box<Self>) -> Vec<Stream>;
}

/// Streams that their rows do not name are called `name`.
pub fn read(source: impl Read, name: &str) -> Result<Capture> {
    let recognise = |header: &Header| -> Option<Result<Box<dyn Format>>> {
        own_log::recognise(header, name)
            .or_else(|| presentmon::recognise(header, name))
            .or_else(|| mangohud::recognise(header, name))
    };
    let (mut table, mut format) = Table::open(source, recognise)?;
    let (mut rows, mut cut_line) = (0, None);
    while let Some(record) = table.next_record()? {
        let line = record.line;
        if let Err(error) = record.check_length().and_then(|()| format.add(&record)) {
            if !record.may_be_cut() {
                return Err(error.context(format!("line {line}")));
            }
            cut_line = Some(line);
            break;
        }
        rows += 1;
        ensure!(rows <= MOST_ROWS, "line {line}: the limit is {MOST_ROWS} rows. Split the file.");
    }
    ensure!(rows > 0, "it has a header but no frames");
    Ok(Capture { streams: format.finish(), cut_line })
}
