use anyhow::Result;

use super::Format;
use super::table::{Column, Header, Record};
use crate::analysis::{Frame, Origin, Stream};

struct MangoHud {
    fps: Column,
    frame_time: Column,
    elapsed: Option<Column>,
    /// Frame times are in microseconds up to 0.6.8, and in milliseconds since.
    units_per_ms: Option<f64>,
    previous_elapsed_ns: Option<f64>,
    /// Rows that came much more than one frame time after the row before.
    rows_after_gap: u64,
    stream: Stream,
}

pub fn recognise(header: &Header, name: &str) -> Option<Result<Box<dyn Format>>> {
    Some(Ok(Box::new(MangoHud {
        fps: header.find(&["fps"])?,
        frame_time: header.find(&["frametime"])?,
        elapsed: header.find(&["elapsed"]),
        units_per_ms: None,
        previous_elapsed_ns: None,
        rows_after_gap: 0,
        stream: Stream::new(name.into(), Origin::MangoHud),
    })))
}

impl Format for MangoHud {
    fn add(&mut self, record: &Record) -> Result<()> {
        let (frame_time, elapsed_ns) =
            (record.amount(self.frame_time)?, record.optional(self.elapsed)?);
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
            let frame_ms = frame_time / units_per_ms;
            if let Some((now, before)) = elapsed_ns.zip(self.previous_elapsed_ns) {
                self.rows_after_gap += u64::from((now - before) / 1e6 > 1.4 * frame_ms);
            }
            self.stream.frames.push(Frame { frame_ms: frame_ms as f32, ..Frame::default() });
        }
        self.previous_elapsed_ns = elapsed_ns;
        self.stream.rows += 1;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Vec<Stream> {
        if self.rows_after_gap > self.stream.rows / 3 {
            self.stream.origin = Origin::Samples;
        }
        vec![self.stream]
    }
}
