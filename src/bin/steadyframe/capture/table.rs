//! CSV as tools and spreadsheets save it: any of three separators, either decimal mark, and
//! lines of other things above the header.

use std::cell::Cell;
use std::io::{self, Chain, Cursor, Read};

use anyhow::{Context, Result, anyhow, ensure};
use csv::ByteRecord;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::output::plain;

/// Real rows have under 1,000 bytes. The header must also begin and end within this many.
const LONGEST_LINE: usize = 64 * 1024;

pub struct Header {
    /// Trimmed, in lower case.
    names: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Column(usize);

impl Header {
    /// The first of `names`, in lower case, that is a column.
    pub fn find(&self, names: &[&str]) -> Option<Column> {
        names.iter().find_map(|name| self.names.iter().position(|found| found == name)).map(Column)
    }

    pub fn require(&self, name: &str) -> Result<Column> {
        self.find(&[name]).with_context(|| format!("the column {name} is missing"))
    }
}

/// The text from the header on: what was read to find it, and then the rest.
type FromHeader<R> = Chain<Cursor<Vec<u8>>, DecodeReaderBytes<R, Vec<u8>>>;

pub struct Table<R> {
    reader: csv::Reader<Guard<FromHeader<R>>>,
    header: Header,
    fewest_fields: usize,
    fields: ByteRecord,
    decimal_marks: Cell<DecimalMarks>,
}

impl<R: Read> Table<R> {
    /// Opens the table at the first line that `recognise` takes for a header.
    pub fn open<T>(
        source: R,
        recognise: impl Fn(&Header) -> Option<Result<T>>,
    ) -> Result<(Self, T)> {
        let mut source =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut start = Vec::new();
        source.by_ref().take(LONGEST_LINE as u64).read_to_end(&mut start)?;
        ensure!(!start.trim_ascii().is_empty(), "it is empty");

        let (offset, separator, header, found) = find_header(&start, recognise).context(
            "it is not a steadyframe log or a PresentMon or MangoHud capture: no line in its first 64 KiB \
             has the columns raw_delta_ms, MsBetweenPresents, or FrameTime with Application or fps",
        )?;
        let lines_above = line_ends(&start[..offset]);
        let found = found.with_context(|| format!("line {}", lines_above + 1))?;
        let rest = Guard {
            source: Cursor::new(start.split_off(offset)).chain(source),
            unparsed: 0,
            lines_above,
            after_return: false,
            is_exhausted: false,
        };
        let mut reader = csv_reader(separator, rest);
        reader.read_byte_record(&mut ByteRecord::new())?;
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
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        loop {
            self.reader.get_mut().unparsed = 0;
            let more = self.reader.read_byte_record(&mut self.fields);
            // The reader's own position for a row is that of the blank lines before it.
            let next_line = self.reader.get_ref().lines_above + self.reader.position().line();
            let Ok(more) = more else {
                let first_line = self.fields.position().map_or(0, csv::Position::line);
                return more
                    .map(|_| None)
                    .context(format!("line {}", self.reader.get_ref().lines_above + first_line));
            };
            if !more {
                return Ok(None);
            }
            let ended = !self.reader.get_ref().is_exhausted;
            let line = next_line - u64::from(ended) - line_ends(self.fields.as_slice());
            ensure!(self.fields.as_slice().len() <= LONGEST_LINE, "line {line}: {TOO_LONG}");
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

pub struct Record<'a> {
    pub line: u64,
    ended: bool,
    header: &'a Header,
    fewest_fields: usize,
    fields: &'a ByteRecord,
    decimal_marks: &'a Cell<DecimalMarks>,
}

impl Record<'_> {
    /// Whether this is a last line without its line ending, as a crash leaves one.
    pub fn may_be_cut(&self) -> bool {
        !self.ended && !self.fields.as_slice().contains(&b'\n')
    }

    pub fn check_length(&self) -> Result<()> {
        ensure!(
            !self.fields.as_slice().contains(&b'\n'),
            "a quotation mark is left open, and joins it to the next line"
        );
        let (found, expected) = (self.fields.len(), self.header.names.len());
        let surplus = self.fields.iter().skip(expected).any(|field| !field.trim_ascii().is_empty());
        ensure!(
            found >= self.fewest_fields && !surplus,
            "it has {found} fields, and the header has {expected}"
        );
        Ok(())
    }

    /// Empty if there is no such column.
    pub fn bytes(&self, column: impl Into<Option<Column>>) -> &[u8] {
        column.into().and_then(|column| self.fields.get(column.0)).unwrap_or_default().trim_ascii()
    }

    /// `None` if there is no such column, or it is empty or `NA`.
    pub fn optional(&self, column: impl Into<Option<Column>>) -> Result<Option<f64>> {
        let Some(column) = column.into() else { return Ok(None) };
        let bytes = self.bytes(column);
        if bytes.is_empty() || bytes.eq_ignore_ascii_case(b"NA") {
            return Ok(None);
        }
        let (mark, number) = match fast_float2::parse::<f64, _>(bytes) {
            Ok(number) => (b'.', Some(number)),
            Err(_) => (b',', String::from_utf8_lossy(bytes).replace(',', ".").parse().ok()),
        };
        let number = number
            .filter(|number| number.abs() < 1e18)
            .ok_or_else(|| self.bad(column, "is not a number"))?;
        let marks = self.decimal_marks.get().with(mark, bytes);
        self.decimal_marks.set(marks);
        ensure!(
            !marks.are_ambiguous(),
            self.bad(column, "has another decimal mark than some number before it. Save the file without thousands separators")
        );
        Ok(Some(number))
    }

    /// A number that is there and not negative.
    pub fn amount(&self, column: Column) -> Result<f64> {
        let number = self.optional(column)?.ok_or_else(|| self.bad(column, "is not a number"))?;
        ensure!(number >= 0.0, self.bad(column, "is negative"));
        Ok(number)
    }

    /// One of an enum's names, in any letter case.
    pub fn word<T: DeserializeOwned>(&self, column: Column) -> Result<T> {
        let parse =
            |text: &str| -> Result<T, value::Error> { T::deserialize(text.into_deserializer()) };
        let text = std::str::from_utf8(self.bytes(column)).unwrap_or_default();
        parse(text)
            .or_else(|_| parse(&text.to_lowercase()))
            .map_err(|_| self.bad(column, "is not a known value"))
    }

    pub fn bad(&self, column: Column, complaint: &str) -> anyhow::Error {
        let text: String = String::from_utf8_lossy(self.bytes(column)).chars().take(40).collect();
        anyhow!("{} '{}' {complaint}", self.header.names[column.0], plain(&text))
    }
}

/// For the point and the comma: whether a number had it, and whether one read like `1,234`.
#[derive(Clone, Copy, Default)]
struct DecimalMarks {
    seen: [bool; 2],
    could_group: [bool; 2],
}

impl DecimalMarks {
    fn with(mut self, mark: u8, number: &[u8]) -> Self {
        let index = usize::from(mark == b',');
        let digits = number.strip_prefix(b"-").unwrap_or(number);
        self.seen[index] = self.seen[index] || digits.contains(&mark);
        self.could_group[index] = self.could_group[index]
            || (5..=7).contains(&digits.len())
                && digits[0] != b'0'
                && digits[digits.len() - 4] == mark;
        self
    }

    /// A mark that may separate thousands is only safe to read as decimal while it is the only one.
    fn are_ambiguous(self) -> bool {
        self.could_group[0] && self.seen[1] || self.could_group[1] && self.seen[0]
    }
}
