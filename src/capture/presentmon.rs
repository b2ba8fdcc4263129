//! PresentMon 1.x, 2.x and current, whose columns CapFrameX, OCAT and FrameView also save.

use std::collections::HashMap;

use super::Format;
use super::error::{Damage, Parsed};
use super::presents::{Chain, Present, rank};
use super::record::{Column, Header, Record};
use crate::Fate;
use crate::analysis::{PresentPath, Stream};

const MOST_STREAMS: usize = 10_000;
/// A generated frame's `FrameType` begins with the maker of its generator, as in `AMD AFMF`.
const GENERATORS: [&[u8]; 4] = [b"Intel", b"AMD", b"NVIDIA", b"Generated"];

struct PresentMon {
    columns: Columns,
    file_name: String,
    /// From process and swap chain to a place in `chains`.
    places: HashMap<Vec<u8>, usize>,
    key: Vec<u8>,
    place: Option<usize>,
    chains: Vec<(Chain, Clocked)>,
    has_bad_time: bool,
}

/// A chain's first and latest reading of the time column, whose unit depends on the tool's flags.
#[derive(Default)]
struct Clocked {
    first: Option<f64>,
    latest: Option<f64>,
}

struct Columns {
    application: Option<Column>,
    process: Option<Column>,
    swap_chain: Option<Column>,
    time: Option<Column>,
    /// 2.0 has only the two parts of it.
    frame_time: (Column, Option<Column>),
    frame_type: Option<Column>,
    present_mode: Option<Column>,
    sync_interval: Option<Column>,
    allows_tearing: Option<Column>,
    dropped: Option<Column>,
    cpu_busy: Option<Column>,
    gpu_busy: Option<Column>,
    gpu_percent: Option<Column>,
    in_present: Option<Column>,
    pc_latency: Option<Column>,
    display_step: Option<Column>,
    displayed_time: Option<Column>,
    until_displayed: Option<Column>,
    display_latency: Option<Column>,
    animation_error: Option<Column>,
    animation_time: Option<Column>,
}

pub(super) fn recognise(header: &Header, name: &str) -> Option<Parsed<Box<dyn Format>>> {
    let application = header.find(&["application"]);
    // MangoHud has a column of the second name too.
    let whole =
        header.find(&["msbetweenpresents"]).or(application.and(header.find(&["frametime"])));
    let parts = || Some((header.find(&["cpubusy"])?, Some(header.find(&["cpuwait"])?)));
    let animation_error = header.find(&["msanimationerror", "animationerror"]);
    let columns = Columns {
        application,
        process: header.find(&["processid"]),
        swap_chain: header.find(&["swapchainaddress"]),
        time: header.find(&[
            "timeinseconds",
            "timeinms",
            "timeinqpc",
            "cpustarttime",
            "cpustartqpc",
            "cpustartqpctime",
        ]),
        frame_time: whole.map(|column| (column, None)).or_else(parts)?,
        frame_type: header.find(&["frametype"]),
        present_mode: header.find(&["presentmode"]),
        sync_interval: header.find(&["syncinterval"]),
        allows_tearing: header.find(&["allowstearing"]),
        dropped: header.find(&["dropped"]),
        cpu_busy: header.find(&["mscpubusy", "cpubusy"]),
        gpu_busy: header.find(&["msgpubusy", "gpubusy", "msgpuactive"]),
        gpu_percent: header.find(&["gpu0util(%)", "gpuutilization"]),
        pc_latency: header.find(&["mspclatency", "pclatency"]),
        in_present: header.find(&["msinpresentapi", "cpuwait"]),
        display_step: header.find(&["msbetweendisplaychange", "msbetweendisplaychangeactual"]),
        displayed_time: header.find(&["displayedtime"]),
        until_displayed: header.find(&["msuntildisplayed", "msuntildisplayedactual"]),
        display_latency: header.find(&["displaylatency"]),
        animation_error,
        animation_time: header.find(&["animationtime"]).filter(|_| animation_error.is_none()),
    };
    let (places, key, place, chains, has_bad_time) = Default::default();
    Some(Ok(Box::new(PresentMon {
        columns,
        file_name: name.into(),
        places,
        key,
        place,
        chains,
        has_bad_time,
    })))
}

impl Format for PresentMon {
    fn add(&mut self, record: &Record) -> Parsed<()> {
        let row = self.columns.read(record)?;
        // It only places streams beside each other, so one that is no number is done without.
        let time = self.columns.time.and_then(|column| record.number(column));
        self.has_bad_time |= time.is_none();
        let (chain, clocked) = self.chain(record)?;
        (clocked.first, clocked.latest) = (clocked.first.or(time), time);
        chain.push(row);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Vec<Stream> {
        let longest = self.chains.iter().max_by(|a, b| a.0.seconds().total_cmp(&b.0.seconds()));
        let unit_s =
            longest.and_then(|(chain, it)| Some(chain.seconds() / (it.latest? - it.first?)));
        let origin = self
            .chains
            .first()
            .and_then(|(_, clocked)| clocked.first)
            .filter(|_| !self.has_bad_time);
        let place = |(chain, clocked): (Chain, Clocked)| {
            let mut stream = chain.finish();
            let late_s = || Some((clocked.first? - origin?) * unit_s?);
            if let Some(late_s) = late_s().filter(|seconds| seconds.is_finite() && *seconds > 0.0) {
                stream.frames.iter_mut().for_each(|frame| frame.at_s += late_s);
            }
            stream
        };
        let mut streams: Vec<_> = self.chains.into_iter().map(place).collect();
        rank(&mut streams);
        if let ([first, _, ..], Some(_), true) =
            (&mut streams[..], self.columns.time, self.has_bad_time)
        {
            let note = "the time column is not all numbers, so each stream's seconds count from its own first row";
            first.notes.push(note.into());
        }
        streams
    }
}

impl PresentMon {
    fn chain(&mut self, record: &Record) -> Parsed<&mut (Chain, Clocked)> {
        let Columns { application, process, swap_chain, .. } = self.columns;
        let fields = [application, process, swap_chain].map(|column| record.bytes(column));
        let key =
            fields.iter().flat_map(|field| field.iter().map(u8::to_ascii_lowercase).chain([b'\n']));
        // Most rows are of the same chain as the one before.
        if !key.clone().eq(self.key.iter().copied()) {
            self.key.clear();
            self.key.extend(key);
            self.place = self.places.get(&self.key).copied();
        }
        if let Some(place) = self.place {
            return Ok(&mut self.chains[place]);
        }
        // A row of totals from a spreadsheet would otherwise pass for a program.
        if let Some(column) =
            [process, swap_chain].into_iter().flatten().find(|&it| record.bytes(it).is_empty())
        {
            return Err(record.bad(column, "is empty, so this is no frame"));
        }
        let place = self.chains.len();
        if place == MOST_STREAMS {
            return Err(Damage(format!("the limit is {MOST_STREAMS} swap chains in a file")));
        }
        let [name, process_id, _] =
            fields.map(|it| (!it.is_empty()).then(|| String::from_utf8_lossy(it).into()));
        // A spreadsheet may have given the id a decimal point.
        let process_id = process_id.map(|id: String| id.strip_suffix(".0").unwrap_or(&id).into());
        let Columns { dropped, display_step, displayed_time, until_displayed, .. } = self.columns;
        let has_display_columns =
            dropped.or(display_step).or(displayed_time).or(until_displayed).is_some();
        let name = name.unwrap_or_else(|| self.file_name.clone());
        self.chains.push((Chain::new(name, process_id, has_display_columns), Clocked::default()));
        self.places.insert(self.key.clone(), place);
        Ok(&mut self.chains[*self.place.insert(place)])
    }
}

impl Columns {
    fn read(&self, record: &Record) -> Parsed<Present> {
        let (frame_time, rest) = self.frame_time;
        let frame = match record.optional(frame_time)? {
            None if !record.bytes(frame_time).eq_ignore_ascii_case(b"NA") => {
                return Err(record.bad(frame_time, "is not a number"));
            }
            time => time.zip(record.optional(rest)?.or(Some(0.0))).map(|(time, rest)| time + rest),
        };
        let frame_type = record.bytes(self.frame_type);
        Ok(Present {
            frame,
            fate: match self.dropped {
                Some(column) if record.bytes(column).eq_ignore_ascii_case(b"Error") => {
                    Some(Fate::Unseen)
                }
                column => {
                    record.flag(column)?.map(|it| if it { Fate::Dropped } else { Fate::Shown })
                }
            },
            is_generated: GENERATORS.iter().any(|name| {
                frame_type.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
            }),
            mode: PresentPath::named(record.bytes(self.present_mode)),
            sync_interval: record.optional(self.sync_interval)?,
            may_tear: record.flag(self.allows_tearing)? == Some(true),
            cpu_busy: record.optional(self.cpu_busy)?,
            gpu_busy: record.optional(self.gpu_busy)?,
            gpu_percent: record.percent(self.gpu_percent),
            pc_latency: self.pc_latency.and_then(|column| record.number(column)),
            in_present: record.optional(self.in_present)?,
            display_step: record.optional(self.display_step)?,
            displayed_time: record.optional(self.displayed_time)?,
            until_displayed: record.optional(self.until_displayed)?,
            display_latency: record.optional(self.display_latency)?,
            animation_error: record.optional(self.animation_error)?,
            animation_time: record.optional(self.animation_time)?,
        })
    }
}
