//! PresentMon 1.x, 2.x and current, whose columns CapFrameX and OCAT also save.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::Format;
use super::table::{Column, Header, Record};
use crate::analysis::{Frame, Origin, Shown, Stream};

const MOST_STREAMS: usize = 10_000;

struct PresentMon {
    columns: Columns,
    file_name: String,
    /// From process and swap chain to a place in `chains`.
    places: HashMap<Vec<u8>, usize>,
    key: Vec<u8>,
    chains: Vec<Chain>,
}

struct Columns {
    application: Option<Column>,
    process: Option<Column>,
    swap_chain: Option<Column>,
    frame_time: Column,
    sync_interval: Option<Column>,
    allows_tearing: Option<Column>,
    dropped: Option<Column>,
    cpu_busy: Option<Column>,
    gpu_busy: Option<Column>,
    in_present: Option<Column>,
    /// How long the previous frame was on screen; 2.x has how long this one was instead.
    display_step: Option<Column>,
    displayed_time: Option<Column>,
    /// To the screen from the present call; 2.x has it from the frame's start instead.
    until_displayed: Option<Column>,
    display_latency: Option<Column>,
    animation_error: Option<Column>,
    animation_time: Option<Column>,
}

/// One swap chain's stream, and what its next row needs from those before.
struct Chain {
    stream: Stream,
    in_present_ms: Option<f64>,
    displayed_time_ms: Option<f64>,
    animation_time_ms: Option<f64>,
}

pub fn recognise(header: &Header, name: &str) -> Option<Result<Box<dyn Format>>> {
    let application = header.find(&["application"]);
    // MangoHud has a column of the second name too.
    let frame_time =
        header.find(&["msbetweenpresents"]).or(application.and(header.find(&["frametime"])))?;
    let columns = Columns {
        application,
        process: header.find(&["processid"]),
        swap_chain: header.find(&["swapchainaddress"]),
        frame_time,
        sync_interval: header.find(&["syncinterval"]),
        allows_tearing: header.find(&["allowstearing"]),
        dropped: header.find(&["dropped"]),
        cpu_busy: header.find(&["mscpubusy", "cpubusy"]),
        gpu_busy: header.find(&["msgpubusy", "gpubusy", "msgpuactive"]),
        in_present: header.find(&["msinpresentapi", "cpuwait"]),
        display_step: header.find(&["msbetweendisplaychange"]),
        displayed_time: header.find(&["displayedtime"]),
        until_displayed: header.find(&["msuntildisplayed"]),
        display_latency: header.find(&["displaylatency"]),
        animation_error: header.find(&["msanimationerror", "animationerror"]),
        animation_time: header.find(&["animationtime"]),
    };
    let (places, key, chains) = Default::default();
    Some(Ok(Box::new(PresentMon { columns, file_name: name.into(), places, key, chains })))
}

impl Format for PresentMon {
    fn add(&mut self, record: &Record) -> Result<()> {
        let row = Present::read(&self.columns, record)?;
        self.chain(record)?.push(&row);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Vec<Stream> {
        let mut streams: Vec<_> = self.chains.into_iter().map(|chain| chain.stream).collect();
        streams.sort_by_key(|stream| std::cmp::Reverse(stream.rows));
        streams
    }
}

impl PresentMon {
    fn chain(&mut self, record: &Record) -> Result<&mut Chain> {
        let Columns { application, process, swap_chain, .. } = self.columns;
        self.key.clear();
        for column in [application, process, swap_chain] {
            self.key.extend(record.bytes(column).iter().map(u8::to_ascii_lowercase).chain([b'\n']));
        }
        if let Some(&place) = self.places.get(&self.key) {
            return Ok(&mut self.chains[place]);
        }
        // A row of totals from a spreadsheet would otherwise pass for a program.
        for column in [process, swap_chain].into_iter().flatten() {
            ensure!(
                !record.bytes(column).is_empty(),
                record.bad(column, "is empty, so this is no frame")
            );
        }
        let place = self.chains.len();
        ensure!(place < MOST_STREAMS, "the limit is {MOST_STREAMS} swap chains in a file");
        let text = |column| {
            Some(String::from_utf8_lossy(record.bytes(column)).into_owned())
                .filter(|text| !text.is_empty())
        };
        let origin = Origin::PresentMon { vsync_rows: 0, sync_interval: 1, tearing_rows: 0 };
        let name = text(application).unwrap_or_else(|| self.file_name.clone());
        let stream = Stream { process_id: text(process), ..Stream::new(name, origin) };
        self.places.insert(self.key.clone(), place);
        self.chains.push(Chain {
            stream,
            in_present_ms: None,
            displayed_time_ms: None,
            animation_time_ms: None,
        });
        Ok(&mut self.chains[place])
    }
}

/// One row, in milliseconds.
struct Present {
    frame: Option<f64>,
    sync_interval: Option<f64>,
    may_tear: bool,
    displayed: bool,
    cpu_busy: Option<f64>,
    gpu_busy: Option<f64>,
    in_present: Option<f64>,
    display_step: Option<f64>,
    displayed_time: Option<f64>,
    until_displayed: Option<f64>,
    display_latency: Option<f64>,
    animation_error: Option<f64>,
    /// Left out where the file has its own column for the error.
    animation_time: Option<f64>,
}

impl Present {
    fn read(columns: &Columns, record: &Record) -> Result<Self> {
        let is_set = |column| -> Result<bool> {
            Ok(record.optional(column)?.is_some_and(|flag| flag > 0.0))
        };
        // 1.x writes 0 where later versions write NA.
        let positive =
            |column| -> Result<_> { Ok(record.optional(column)?.filter(|&ms| ms > 0.0)) };
        let (display_step, displayed_time) =
            (positive(columns.display_step)?, positive(columns.displayed_time)?);
        let until_displayed = positive(columns.until_displayed)?;
        Ok(Self {
            frame: match record.bytes(columns.frame_time).eq_ignore_ascii_case(b"NA") {
                true => None,
                false => Some(record.amount(columns.frame_time)?),
            },
            sync_interval: positive(columns.sync_interval)?,
            may_tear: is_set(columns.allows_tearing)?,
            displayed: !is_set(columns.dropped)?
                && display_step.or(displayed_time).or(until_displayed).is_some(),
            cpu_busy: record.optional(columns.cpu_busy)?,
            gpu_busy: record.optional(columns.gpu_busy)?,
            in_present: record.optional(columns.in_present)?,
            display_step,
            displayed_time,
            until_displayed,
            display_latency: record.optional(columns.display_latency)?,
            animation_error: record.optional(columns.animation_error)?,
            animation_time: record
                .optional(columns.animation_time.filter(|_| columns.animation_error.is_none()))?,
        })
    }
}

impl Chain {
    fn push(&mut self, row: &Present) {
        self.stream.rows += 1;
        if let Origin::PresentMon { vsync_rows, sync_interval, tearing_rows } =
            &mut self.stream.origin
        {
            *tearing_rows += u64::from(row.may_tear && row.sync_interval.is_none());
            if let Some(interval) = row.sync_interval {
                (*vsync_rows, *sync_interval) = (*vsync_rows + 1, interval.ceil() as u32);
            }
        }
        // 1.x has no CPU time. Later versions define it as the time between two present calls.
        let in_present_before = std::mem::replace(&mut self.in_present_ms, row.in_present);
        let cpu_ms =
            row.cpu_busy.or(row.frame.zip(in_present_before).map(|(frame, waited)| frame - waited));
        let shown = if row.displayed { self.shown(row, cpu_ms) } else { None };
        if let Some(frame_ms) = row.frame {
            self.stream.frames.push(Frame {
                frame_ms: frame_ms as f32,
                work_ms: cpu_ms
                    .into_iter()
                    .chain(row.gpu_busy)
                    .reduce(f64::max)
                    .map(|ms| ms as f32),
                swap_ms: row.in_present.map(|ms| ms as f32),
                shown,
            });
        }
    }

    fn shown(&mut self, row: &Present, cpu_ms: Option<f64>) -> Option<Shown> {
        let displayed_before = std::mem::replace(&mut self.displayed_time_ms, row.displayed_time);
        let animated_before = std::mem::replace(&mut self.animation_time_ms, row.animation_time);
        let step_ms = row.display_step.or(displayed_before)?;
        let animated_ms = row.animation_time.zip(animated_before).map(|(now, before)| now - before);
        let latency_ms =
            row.display_latency.or(row.until_displayed.zip(cpu_ms).map(|(until, cpu)| until + cpu));
        Some(Shown {
            step_ms: step_ms as f32,
            error_ms: row
                .animation_error
                .or(animated_ms.map(|ms| ms - step_ms))
                .map(|ms| ms as f32),
            latency_ms: latency_ms.map(|ms| ms as f32),
            measured: true,
        })
    }
}
