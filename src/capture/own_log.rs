//! Our own log. Its columns are the fields of [`Row`], and are named nowhere else.

use std::cell::OnceCell;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::Format;
use super::error::{Damage, Parsed};
use super::record::{Column, Header, Record};
use crate::analysis::{LogStream, Stream};
use crate::log::{Row, VERSION};

const VERSION_COLUMN: &str = "steadyframe_log_version";
/// Logs of format 1 may lack this one.
const OPTIONAL_COLUMN: &str = "torn";

struct OwnLog {
    version: Column,
    /// In the order of the row's fields, which only its first reading tells.
    columns: OnceCell<Vec<Option<Column>>>,
    stream: LogStream,
    previous: Option<(u64, f64)>,
}

pub(super) fn recognise(header: &Header, name: &str) -> Option<Parsed<Box<dyn Format>>> {
    header.find(&[VERSION_COLUMN, "raw_delta_ms"])?;
    Some(header.require(VERSION_COLUMN).map(|version| {
        let (columns, stream) = (OnceCell::new(), LogStream::new(name.into()));
        Box::new(OwnLog { version, columns, stream, previous: None }) as _
    }))
}

impl Format for OwnLog {
    fn add(&mut self, record: &Record) -> Parsed<()> {
        if record.amount(self.version)? != f64::from(VERSION) {
            let complaint = "is not a version that this steadyframe reads; a newer one may";
            return Err(record.bad(self.version, complaint));
        }
        let row = Row::deserialize(Cells { record, columns: &self.columns })?;
        let rates =
            [Some(row.target_hz), row.paced_hz, row.reported_refresh_hz, row.measured_refresh_hz];
        if rates.into_iter().flatten().any(|hz| hz == 0.0) {
            return Err(Damage("it has a rate of 0 Hz".into()));
        }
        match self.previous.replace((row.frame, row.start_ms)) {
            Some((frame, _)) if row.frame <= frame => Err(Damage(format!(
                "frame {} does not follow frame {frame}: rows are repeated or sorted",
                row.frame
            ))),
            Some((_, start_ms)) if row.start_ms < start_ms => {
                Err(Damage(format!("frame {} starts before the one that it follows", row.frame)))
            }
            _ => {
                self.stream.push(&row);
                Ok(())
            }
        }
    }

    fn finish(self: Box<Self>) -> Vec<Stream> {
        vec![self.stream.finish()]
    }
}

/// A row, as a structure whose fields are found by name.
struct Cells<'a> {
    record: &'a Record<'a>,
    columns: &'a OnceCell<Vec<Option<Column>>>,
}

impl<'de> Deserializer<'de> for Cells<'_> {
    type Error = Damage;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Parsed<V::Value> {
        let columns = match self.columns.get() {
            Some(columns) => columns,
            None => {
                let found = fields.iter().map(|&name| match name {
                    OPTIONAL_COLUMN => Ok(self.record.header.find(&[name])),
                    _ => self.record.header.require(name).map(Some),
                });
                let found = found.collect::<Parsed<_>>()?;
                self.columns.get_or_init(|| found)
            }
        };
        visitor.visit_seq(Remaining { record: self.record, columns: columns.iter() })
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Parsed<V::Value> {
        Err(de::Error::custom("a row is a structure"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Remaining<'a> {
    record: &'a Record<'a>,
    columns: std::slice::Iter<'a, Option<Column>>,
}

impl<'de> de::SeqAccess<'de> for Remaining<'_> {
    type Error = Damage;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Parsed<Option<T::Value>> {
        let value = self.columns.next().map(|column| match *column {
            Some(column) => seed.deserialize(Cell(self.record, column)),
            None => seed.deserialize(().into_deserializer()),
        });
        value.transpose()
    }
}

struct Cell<'a>(&'a Record<'a>, Column);

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Damage;

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Parsed<V::Value> {
        visitor.visit_f64(self.0.amount(self.1)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Parsed<V::Value> {
        if self.0.is_missing(self.1) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// One of an enum's names, in any letter case.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &[&str],
        visitor: V,
    ) -> Parsed<V::Value> {
        let Self(record, column) = self;
        let index = names
            .iter()
            .position(|name| name.as_bytes().eq_ignore_ascii_case(record.bytes(column)));
        let index = index.ok_or_else(|| record.bad(column, "is not a known value"))?;
        visitor.visit_enum((index as u32).into_deserializer())
    }

    /// The other columns are counts.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Parsed<V::Value> {
        let Self(record, column) = self;
        let count = visitor.visit_u64::<Damage>(record.amount(column)? as u64);
        count.map_err(|_| record.bad(column, "is too large"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
