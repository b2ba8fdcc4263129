//! CapFrameX's own JSON: PresentMon's columns, each as one array, for one or more runs.

use std::fmt;
use std::io::{BufReader, Read};

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::presents::{Chain, Present};
use super::{MOST_ROWS, ReadError, too_many_rows};
use crate::Fate;
use crate::analysis::{Millis, PresentPath, Stream};
use crate::text::plain;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Session {
    info: Option<Info>,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Info {
    process_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Run {
    capture_data: Columns,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Columns {
    ms_between_presents: Values,
    #[serde(rename = "MsInPresentAPI")]
    in_present: Option<Values>,
    ms_between_display_change: Option<Values>,
    displayed_time: Option<Values>,
    ms_until_displayed: Option<Values>,
    present_mode: Option<Values>,
    allows_tearing: Option<Values>,
    sync_interval: Option<Values>,
    dropped: Option<Values>,
    #[serde(alias = "CPUBusy")]
    cpu_active: Option<Values>,
    gpu_active: Option<Values>,
    animation_error: Option<Values>,
}

pub(super) fn read(source: impl Read, file_name: &str) -> Result<Vec<Stream>, ReadError> {
    let session: Session = serde_json::from_reader(BufReader::new(source))
        .map_err(|error| ReadError::Json(plain(&error.to_string())))?;
    let name = session.info.and_then(|info| info.process_name).filter(|name| !name.is_empty());
    let name = name.as_deref().unwrap_or(file_name);
    let runs =
        session.runs.into_iter().filter(|run| !run.capture_data.ms_between_presents.0.is_empty());
    let streams: Vec<Stream> =
        runs.map(|run| run.capture_data.into_stream(name)).collect::<Result<_, _>>()?;
    if streams.is_empty() { Err(ReadError::NoFrames) } else { Ok(streams) }
}

impl Columns {
    fn into_stream(self, name: &str) -> Result<Stream, ReadError> {
        let rows = self.ms_between_presents.0.len();
        // A column that was not captured is saved as nothing but zeros.
        let column = |values: Option<Values>| match values
            .filter(|it| it.0.iter().any(|value| value.get().is_some_and(|it| it != 0.0)))
        {
            Some(Values(values)) if values.len() != rows => Err(ReadError::Json(format!(
                "MsBetweenPresents has {rows} values, and another array has {}",
                values.len()
            ))),
            values => Ok(move |row: usize| values.as_ref().and_then(|it| it.0[row].get())),
        };
        let sync_is_told = self.sync_interval.is_some();
        let (in_present, display_step) =
            (column(self.in_present)?, column(self.ms_between_display_change)?);
        let (displayed_time, until_displayed) =
            (column(self.displayed_time)?, column(self.ms_until_displayed)?);
        let (mode, may_tear) = (column(self.present_mode)?, column(self.allows_tearing)?);
        let (sync_interval, dropped) = (column(self.sync_interval)?, column(self.dropped)?);
        let (cpu_busy, gpu_busy) = (column(self.cpu_active)?, column(self.gpu_active)?);
        let animation_error = column(self.animation_error)?;

        let has_display_columns =
            (0..rows).any(|row| display_step(row).or(displayed_time(row)).is_some());
        let mut chain = Chain::new(name.into(), None, has_display_columns);
        for (row, frame) in self.ms_between_presents.0.into_iter().enumerate() {
            chain.push(Present {
                frame: frame.get(),
                // Where none is marked as dropped, only the display times tell.
                fate: dropped(row).map(|it| if it > 0.0 { Fate::Dropped } else { Fate::Shown }),
                mode: mode(row).and_then(PresentPath::numbered),
                sync_interval: sync_interval(row).or(sync_is_told.then_some(0.0)),
                may_tear: may_tear(row) > Some(0.0),
                cpu_busy: cpu_busy(row),
                gpu_busy: gpu_busy(row),
                in_present: in_present(row),
                display_step: display_step(row),
                displayed_time: displayed_time(row),
                until_displayed: until_displayed(row),
                animation_error: animation_error(row),
                ..Present::default()
            });
        }
        Ok(chain.finish())
    }
}

/// An array of numbers or flags.
struct Values(Vec<Millis>);

/// .NET writes a missing number as `"NaN"`.
struct Value(Option<f64>);

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Values(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Values {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut values: A) -> Result<Self, A::Error> {
        while let Some(Value(value)) = values.next_element()? {
            if self.0.len() == MOST_ROWS {
                return Err(de::Error::custom(too_many_rows()));
            }
            self.0.push(value.into());
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde_json::Value::{Bool, Null, Number, String};
        match serde_json::Value::deserialize(deserializer)? {
            Number(number) => Ok(Self(number.as_f64())),
            Bool(flag) => Ok(Self(Some(flag.into()))),
            Null => Ok(Self(None)),
            String(text) if text == "NaN" => Ok(Self(None)),
            _ => Err(de::Error::custom("a value is not a number")),
        }
    }
}
