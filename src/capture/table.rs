//! CSV as tools and spreadsheets save it: any of three separators, either decimal mark, and
//! lines of other things above the header.

use std::cell::Cell;
use std::io::{self, Chain, Cursor, Read};

use csv::ByteRecord;

use super::error::{Damage, Parsed, ReadError};
use super::record::{DecimalMarks, Header, Record};

/// Real rows have under 1,000 bytes. The header must also begin and end within this many.
pub const LONGEST_LINE: usize = 64 * 1024;
/// Columns of the summaries that the tools write beside their logs.
const SUMMARY_COLUMNS: [&str; 5] =
    ["average fps", "avg fps", "average fps (application)", "0.1% min fps", "avg"];

/// The text from the header on: what was read to find it, and then the rest.
type FromHeader<R> = Chain<Cursor<Vec<u8>>, R>;

pub struct Table<R> {
    reader: csv::Reader<Guard<FromHeader<R>>>,
    header: Header,
    fewest_fields: usize,
    fields: ByteRecord,
    decimal_marks: Cell<DecimalMarks>,
}

impl<R: Read> Table<R> {
    /// Opens the table at the first line that `recognise` takes for a header. That has to be
    /// in `start`, which `source` follows.
    pub fn open<T>(
        mut start: Vec<u8>,
        source: R,
        recognise: impl Fn(&Header) -> Option<Parsed<T>>,
    ) -> Result<(Self, T), ReadError> {
        let Some((offset, separator, header, found)) = find_header(&start, recognise) else {
            let summary = find_header(&start, |header| header.find(&SUMMARY_COLUMNS));
            return Err(summary.map_or(ReadError::Unrecognised, |_| ReadError::Summary));
        };
        let lines_above = line_ends(&start[..offset]);
        let found = found.map_err(|damage| damage.on(lines_above + 1))?;
        let rest = Guard {
            source: Cursor::new(start.split_off(offset)).chain(source),
            unparsed: 0,
            lines_above,
            after_return: false,
            is_exhausted: false,
        };
        let mut reader = csv_reader(separator, rest);
        reader.read_byte_record(&mut ByteRecord::new()).map_err(io::Error::from)?;
        // OCAT fills its columns about the machine in the first row only.
        let fewest_fields =
            header.find(&["motherboard"]).map_or(header.names.len(), |column| column.0);
        Ok((
            Self {
                reader,
                header,
                fewest_fields,
                fields: ByteRecord::new(),
                decimal_marks: Cell::default(),
            },
            found,
        ))
    }

    /// The next row that is not blank.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        loop {
            self.reader.get_mut().unparsed = 0;
            let more = self.reader.read_byte_record(&mut self.fields);
            // The reader's own position for a row is that of the blank lines before it.
            let next_line = self.reader.get_ref().lines_above + self.reader.position().line();
            let more = more.map_err(|error| {
                let first_line = self.fields.position().map_or(0, csv::Position::line);
                Damage(error.to_string()).on(self.reader.get_ref().lines_above + first_line)
            })?;
            if !more {
                return Ok(None);
            }
            let ended = !self.reader.get_ref().is_exhausted;
            let line = next_line - u64::from(ended) - line_ends(self.fields.as_slice());
            if self.fields.as_slice().len() > LONGEST_LINE {
                return Err(Damage(TOO_LONG.into()).on(line));
            }
            if !self.fields.as_slice().trim_ascii().is_empty() {
                let Self { header, fields, decimal_marks, fewest_fields, .. } = self;
                return Ok(Some(Record {
                    line,
                    ended,
                    header,
                    fields,
                    decimal_marks,
                    fewest_fields: *fewest_fields,
                }));
            }
        }
    }
}

fn csv_reader<R: Read>(separator: u8, source: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
}

/// Counts `\n`, `\r\n` and `\r` once each.
fn line_ends(text: &[u8]) -> u64 {
    if !text.contains(&b'\n') && !text.contains(&b'\r') {
        return 0;
    }
    let ends_line =
        |&at: &usize| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    (0..text.len()).filter(ends_line).count() as u64
}

/// Each line is read on its own, so that a stray quote in a title cannot swallow the header.
fn find_header<T>(
    start: &[u8],
    recognise: impl Fn(&Header) -> Option<T>,
) -> Option<(usize, u8, Header, T)> {
    let mut offset = 0;
    start.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).find_map(|line| {
        let line_start = offset;
        offset += line.len();
        b",;\t".iter().filter(|separator| line.contains(separator)).find_map(|&separator| {
            let fields = csv_reader(separator, line).into_byte_records().next()?.ok()?;
            let mut names: Vec<_> = fields
                .iter()
                .map(|name| String::from_utf8_lossy(name).trim().to_lowercase())
                .collect();
            while names.pop_if(|name| name.is_empty()).is_some() {}
            let header = Header { names };
            let found = recognise(&header)?;
            Some((line_start, separator, header, found))
        })
    })
}

const TOO_LONG: &str = "the row is over the limit of 64 KiB; a quotation mark may be left open";

/// Stops the CSV reader before an endless row fills the memory, and gives it only `\n` as a line
/// ending, which is the only one that it counts.
struct Guard<R> {
    source: R,
    unparsed: usize,
    lines_above: u64,
    after_return: bool,
    is_exhausted: bool,
}

impl<R: Read> Read for Guard<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut kept = 0;
        while kept == 0 && !self.is_exhausted {
            if self.unparsed > 2 * LONGEST_LINE {
                return Err(io::Error::other(TOO_LONG));
            }
            let count = self.source.read(buffer)?;
            self.unparsed += count;
            self.is_exhausted = count == 0;
            if !self.after_return && !buffer[..count].contains(&b'\r') {
                return Ok(count);
            }
            for at in 0..count {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
        }
        Ok(kept)
    }
}
