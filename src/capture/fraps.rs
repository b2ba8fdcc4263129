//! FRAPS's `frametimes`: each frame's number, and the time since the first one.

use super::Format;
use super::error::Parsed;
use super::presents::LONGEST_MS;
use super::record::{Column, Header, Record};
use crate::analysis::{Frame, Origin, Stream};

struct Fraps {
    frame: Column,
    time: Column,
    first_ms: Option<f64>,
    /// The number and the time.
    previous: Option<(f64, f64)>,
    stream: Stream,
}

pub(super) fn recognise(header: &Header, name: &str) -> Option<Parsed<Box<dyn Format>>> {
    Some(Ok(Box::new(Fraps {
        frame: header.find(&["frame"])?,
        time: header.find(&["time (ms)"])?,
        first_ms: None,
        previous: None,
        stream: Stream::new(name.into(), Origin::Capture),
    })))
}

impl Format for Fraps {
    fn add(&mut self, record: &Record) -> Parsed<()> {
        let (number, at_ms) = (record.amount(self.frame)?, record.amount(self.time)?);
        let interval_ms = match self.previous {
            Some((before, _)) if number <= before => {
                return Err(record.bad(self.frame, "does not follow the row before"));
            }
            Some((_, before_ms)) if at_ms < before_ms => {
                return Err(record.bad(self.time, "is earlier than in the row before"));
            }
            Some((before, before_ms)) if number == before + 1.0 => Some(at_ms - before_ms),
            _ => None,
        };
        let interval_ms = interval_ms.filter(|&ms| ms < LONGEST_MS);
        self.previous = Some((number, at_ms));
        let at_s = (at_ms - *self.first_ms.get_or_insert(at_ms)) / 1e3;
        self.stream.frames.push(Frame { interval: interval_ms.into(), ..Frame::at(at_s) });
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Vec<Stream> {
        if self.stream.frames.iter().skip(1).any(|frame| frame.interval.get().is_none()) {
            self.stream.notes.push("its frames have gaps, which are not judged".into());
        }
        vec![self.stream]
    }
}
