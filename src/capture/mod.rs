//! Reads our own logs and other tools' captures into [`Stream`]s. docs/reports.md lists the formats.

mod capframex;
mod error;
mod fraps;
mod json_guard;
mod mangohud;
mod own_log;
mod presentmon;
mod presents;
mod record;
mod table;

use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::analysis::Stream;
pub use error::ReadError;
use error::{Damage, Parsed};
use record::{Header, Record};
use table::{LONGEST_LINE, Table};

/// Over 90 hours at 60 fps, in about a gigabyte and a half of memory.
const MOST_ROWS: usize = 20_000_000;

/// What a file holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The one that is likeliest to be the game comes first.
    pub streams: Vec<Stream>,
    /// The number of a last line that was cut short, and is left out.
    pub cut_line: Option<u64>,
}

/// One tool's columns.
trait Format {
    /// Takes the whole row, or fails and takes none of it.
    fn add(&mut self, record: &Record) -> Parsed<()>;
    fn finish(self: Box<Self>) -> Vec<Stream>;
}

/// Reads a whole file. Streams that it does not name are called `name`.
pub fn read(source: impl Read, name: &str) -> Result<Capture, ReadError> {
    let mut source =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let mut start = Vec::new();
    source.by_ref().take(LONGEST_LINE as u64).read_to_end(&mut start)?;
    match start.trim_ascii_start().first() {
        None => Err(ReadError::Empty),
        Some(b'{') => {
            let streams = capframex::read(Cursor::new(start).chain(source), name)?;
            Ok(Capture { streams, cut_line: None })
        }
        Some(_) => read_table(start, source, name),
    }
}

fn read_table(start: Vec<u8>, rest: impl Read, name: &str) -> Result<Capture, ReadError> {
    let recognise = |header: &Header| -> Option<Parsed<Box<dyn Format>>> {
        own_log::recognise(header, name)
            .or_else(|| presentmon::recognise(header, name))
            .or_else(|| mangohud::recognise(header, name))
            .or_else(|| fraps::recognise(header, name))
    };
    let (mut table, mut format) = Table::open(start, rest, recognise)?;
    let (mut rows, mut cut_line) = (0, None);
    while let Some(record) = table.next_record()? {
        if let Err(damage) = record.check_length().and_then(|()| format.add(&record)) {
            if !record.may_be_cut() {
                return Err(damage.on(record.line));
            }
            cut_line = Some(record.line);
            break;
        }
        rows += 1;
        if rows > MOST_ROWS {
            return Err(too_many_rows().on(record.line));
        }
    }
    if rows == 0 {
        Err(ReadError::NoFrames)
    } else {
        Ok(Capture { streams: format.finish(), cut_line })
    }
}

fn too_many_rows() -> Damage {
    Damage(format!("the limit is {MOST_ROWS} rows. Split the file."))
}
