//! CapFrameX's own JSON: PresentMon's columns, each as one array, for one or more runs.

use std::fmt;
use std::io::{BufReader, Read};

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

use super::json_guard::JsonGuard;
use super::presents::{Chain, Present};
use super::{MOST_ROWS, ReadError, too_many_rows};
use crate::Fate;
use crate::analysis::{Millis, PresentPath, Stream};
use crate::text::plain;

const MOST_RUNS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Session {
    info: Option<Info>,
    runs: Runs,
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
    pc_latency: Option<Values>,
}

pub(super) fn read(source: impl Read, file_name: &str) -> Result<Vec<Stream>, ReadError> {
    let session: Session = serde_json::from_reader(BufReader::new(JsonGuard::new(source)))
        .map_err(|error| ReadError::Json(plain(&error.to_string())))?;
    let name = session.info.and_then(|info| info.process_name).filter(|name| !name.is_empty());
    let Runs(mut streams) = session.runs;
    streams.retain(|stream| !stream.frames.is_empty());
    streams.iter_mut().for_each(|it| it.name = name.as_deref().unwrap_or(file_name).into());
    if streams.is_empty() { Err(ReadError::NoFrames) } else { Ok(streams) }
}

impl Columns {
    fn into_stream(self) -> Result<Stream, String> {
        let rows = self.ms_between_presents.0.len();
        // A column that was not captured is saved as nothing but zeros.
        let column = |values: Option<Values>| match values
            .filter(|it| it.0.iter().any(|value| value.get().is_some_and(|it| it != 0.0)))
        {
            Some(Values(values)) if values.len() != rows => Err(format!(
                "MsBetweenPresents has {rows} values, and another array has {}",
                values.len()
            )),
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
        let (animation_error, pc_latency) =
            (column(self.animation_error)?, column(self.pc_latency)?);

        let frame = |row: usize| self.ms_between_presents.0[row].get();

        // From PresentMon 2, CapFrameX saves DisplayedTime and DisplayLatency under the names of 1.x's
        // columns. A display step is a frame time plus a change in latency: in 1.x the change since the
        // row before, and in 2 the change to the row after. So the sums tell which this is.
        let rows_that_add_up = |later: usize| {
            let adds_up = |row: usize| {
                let change = until_displayed(row + later)? - until_displayed(row + later - 1)?;
                Some((frame(row)? + change - display_step(row)?).abs() < 0.01)
            };
            (1..rows.saturating_sub(1)).filter(|&row| adds_up(row) == Some(true)).count()
        };
        let has_cpu_time = (0..rows).any(|row| cpu_busy(row).is_some());
        let is_version_2 = rows_that_add_up(1) + usize::from(has_cpu_time) > rows_that_add_up(0);

        let has_display_columns =
            (0..rows).any(|row| display_step(row).or(displayed_time(row)).is_some());
        let mut chain = Chain::new(String::new(), None, has_display_columns);
        for row in 0..rows {
            let mut present = Present {
                frame: frame(row),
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
                pc_latency: pc_latency(row),
                ..Present::default()
            };
            if is_version_2 {
                present.displayed_time = present.display_step.take().or(present.displayed_time);
                present.display_latency = present.until_displayed.take().filter(|&ms| ms != 0.0);
            }
            chain.push(present);
        }
        Ok(chain.finish())
    }
}

/// Each run becomes a stream as soon as it is read, so that the limits hold for all of them together.
struct Runs(Vec<Stream>);

impl<'de> Deserialize<'de> for Runs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Runs(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Runs {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of runs")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut runs: A) -> Result<Self, A::Error> {
        let mut rows = 0;
        while let Some(Run { capture_data }) = runs.next_element()? {
            rows += capture_data.ms_between_presents.0.len();
            if self.0.len() == MOST_RUNS {
                return Err(de::Error::custom(format!("the limit is {MOST_RUNS} runs")));
            }
            if rows > MOST_ROWS {
                return Err(de::Error::custom(too_many_rows()));
            }
            self.0.push(capture_data.into_stream().map_err(de::Error::custom)?);
        }
        Ok(self)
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
        deserializer.deserialize_any(Value(None))
    }
}

impl Visitor<'_> for Value {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(Some(number)))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(Some(number as f64)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(Some(number as f64)))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self, E> {
        Ok(Self(Some(flag.into())))
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        if text == "NaN" { Ok(self) } else { Err(E::custom("a value is not a number")) }
    }
}
