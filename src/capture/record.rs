//! A table's header, and the values in one of its rows.

use std::cell::Cell;

use csv::ByteRecord;

use super::error::{Damage, Parsed};
use crate::text::plain;

pub struct Header {
    /// Trimmed, in lower case.
    pub names: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Column(pub usize);

impl Header {
    /// The first of `names`, in lower case, that is a column, whatever its spaces and punctuation.
    pub fn find(&self, names: &[&str]) -> Option<Column> {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|it| it.is_alphanumeric())
        }
        let place =
            |name: &&str| self.names.iter().position(|found| letters(found).eq(letters(name)));
        names.iter().find_map(place).map(Column)
    }

    pub fn require(&self, name: &str) -> Parsed<Column> {
        self.find(&[name]).ok_or_else(|| Damage(format!("the column {name} is missing")))
    }
}

pub struct Record<'a> {
    pub line: u64,
    pub ended: bool,
    pub header: &'a Header,
    pub fewest_fields: usize,
    pub fields: &'a ByteRecord,
    pub decimal_marks: &'a Cell<DecimalMarks>,
}

impl Record<'_> {
    /// Whether this is a last line without its line ending, as a crash leaves one.
    pub fn may_be_cut(&self) -> bool {
        !self.ended && !self.fields.as_slice().contains(&b'\n')
    }

    pub fn check_length(&self) -> Parsed<()> {
        if self.fields.as_slice().contains(&b'\n') {
            return Err(Damage(
                "a quotation mark is left open, and joins it to the next line".into(),
            ));
        }
        let (found, expected) = (self.fields.len(), self.header.names.len());
        let has_surplus = found > expected
            && self.fields.iter().skip(expected).any(|field| !field.trim_ascii().is_empty());
        if found < self.fewest_fields || has_surplus {
            return Err(Damage(format!("it has {found} fields, and the header has {expected}")));
        }
        Ok(())
    }

    /// Empty if there is no such column.
    pub fn bytes(&self, column: impl Into<Option<Column>>) -> &[u8] {
        column.into().and_then(|column| self.fields.get(column.0)).unwrap_or_default().trim_ascii()
    }

    /// Whether the cell is empty, or says that there is no value.
    pub fn is_missing(&self, column: Column) -> bool {
        let bytes = self.bytes(column);
        [&b""[..], b"NA", b"N/A", b"NaN"].iter().any(|word| word.eq_ignore_ascii_case(bytes))
    }

    /// The cell as a number with either decimal mark, if it is one.
    pub fn number(&self, column: Column) -> Option<f64> {
        parse(self.bytes(column)).map(|(_, number)| number)
    }

    /// A load, with or without its sign. A tool that cannot read one gives 0, or some word.
    pub fn percent(&self, column: Option<Column>) -> Option<u8> {
        let bytes = self.bytes(column);
        let (_, load) = parse(bytes.strip_suffix(b"%").unwrap_or(bytes).trim_ascii())?;
        (1.0..=100.0).contains(&load).then_some(load as u8)
    }

    /// `None` if there is no such column, or the value [`is_missing`](Self::is_missing).
    pub fn optional(&self, column: impl Into<Option<Column>>) -> Parsed<Option<f64>> {
        let Some(column) = column.into() else { return Ok(None) };
        let bytes = self.bytes(column);
        let Some((mark, number)) = parse(bytes) else {
            return if self.is_missing(column) {
                Ok(None)
            } else {
                Err(self.bad(column, "is not a number"))
            };
        };
        let marks = self.decimal_marks.get().with(mark, bytes);
        self.decimal_marks.set(marks);
        if marks.are_ambiguous() {
            let complaint = "has another decimal mark than some number before it. Save the file without thousands separators";
            return Err(self.bad(column, complaint));
        }
        Ok(Some(number))
    }

    /// A number that is there, and is neither negative nor absurd.
    pub fn amount(&self, column: Column) -> Parsed<f64> {
        match self.optional(column)? {
            Some(number @ 0.0..1e15) => Ok(number),
            Some(..0.0) => Err(self.bad(column, "is negative")),
            Some(_) => Err(self.bad(column, "is too large")),
            None => Err(self.bad(column, "is not a number")),
        }
    }

    /// 0 or 1, or a spreadsheet's words for those.
    pub fn flag(&self, column: Option<Column>) -> Parsed<Option<bool>> {
        match self.bytes(column) {
            word if word.eq_ignore_ascii_case(b"true") => Ok(Some(true)),
            word if word.eq_ignore_ascii_case(b"false") => Ok(Some(false)),
            _ => Ok(self.optional(column)?.map(|number| number > 0.0)),
        }
    }

    pub fn bad(&self, column: Column, complaint: &str) -> Damage {
        let text: String = String::from_utf8_lossy(self.bytes(column)).chars().take(40).collect();
        Damage(format!("{} '{}' {complaint}", self.header.names[column.0], plain(&text)))
    }
}

/// A finite number and its decimal mark.
fn parse(bytes: &[u8]) -> Option<(u8, f64)> {
    let (mark, number): (u8, f64) = match fast_float2::parse(bytes) {
        Ok(number) => (b'.', number),
        Err(_) if bytes.contains(&b',') => {
            (b',', str::from_utf8(bytes).ok()?.replace(',', ".").parse().ok()?)
        }
        Err(_) => return None,
    };
    number.is_finite().then_some((mark, number))
}

/// For the point and the comma: whether a number had it, and whether one read like `1,234`.
#[derive(Clone, Copy, Default)]
pub struct DecimalMarks {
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
