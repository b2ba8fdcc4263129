use super::Format;
use super::error::Parsed;
use super::record::{Column, Header, Record};
use crate::analysis::{Frame, Origin, Stream};

struct MangoHud {
    fps: Column,
    frame_time: Column,
    elapsed: Option<Column>,
    gpu_load: Option<Column>,
    /// Frame times are in microseconds up to 0.6.8, and in milliseconds since.
    units_per_ms: Option<f64>,
    previous_elapsed_ns: Option<f64>,
    /// Rows that came much more than one frame time after the row before.
    rows_after_gap: u64,
    stream: Stream,
}

pub(super) fn recognise(header: &Header, name: &str) -> Option<Parsed<Box<dyn Format>>> {
    Some(Ok(Box::new(MangoHud {
        fps: header.find(&["fps"])?,
        frame_time: header.find(&["frametime"])?,
        elapsed: header.find(&["elapsed"]),
        gpu_load: header.find(&["gpu_load"]),
        units_per_ms: None,
        previous_elapsed_ns: None,
        rows_after_gap: 0,
        stream: Stream::new(name.into(), Origin::Capture),
    })))
}

impl Format for MangoHud {
    fn add(&mut self, record: &Record) -> Parsed<()> {
        let (frame_time, elapsed_ns) =
            (record.amount(self.frame_time)?, record.optional(self.elapsed)?);
        let mut frame_ms = None;
        // A row from before the first frame has no time, and its rate is 0 or infinite.
        if frame_time > 0.0 {
            let units_per_ms = match record.amount(self.fps)? * frame_time {
                0.0 => self.units_per_ms,
                product if product < 30e3 => Some(1.0),
                _ => Some(1e3),
            };
            let units_per_ms = units_per_ms
                .filter(|&units| *self.units_per_ms.get_or_insert(units) == units)
                .ok_or_else(|| record.bad(self.frame_time, "does not agree with the row's fps"))?;
            frame_ms = Some(frame_time / units_per_ms);
        }
        let mut passed_ms = frame_ms.unwrap_or(0.0);
        if let Some((now, before)) = elapsed_ns.zip(self.previous_elapsed_ns) {
            self.rows_after_gap +=
                u64::from(frame_ms.is_some() && (now - before) / 1e6 > 1.4 * passed_ms);
            passed_ms = ((now - before) / 1e6).max(0.0);
        }
        let at_s = self.stream.frames.last().map_or(0.0, |before| before.at_s + passed_ms / 1e3);
        let gpu_percent = record.percent(self.gpu_load);
        self.stream.frames.push(Frame {
            interval: frame_ms.into(),
            gpu_percent,
            ..Frame::at(at_s)
        });
        self.previous_elapsed_ns = elapsed_ns;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Vec<Stream> {
        if self.rows_after_gap > self.stream.frames.len() as u64 / 3 {
            self.stream.origin = Origin::Samples;
        }
        vec![self.stream]
    }
}
