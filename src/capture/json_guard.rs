//! Stops the JSON reader before one endless string, or endless nesting, fills the memory.

use std::io::{self, Read};

use super::table::LONGEST_LINE;

/// CapFrameX nests six deep.
const DEEPEST: usize = 64;

pub(super) struct JsonGuard<R> {
    source: R,
    /// Bytes since the latest comma between two values.
    length: usize,
    depth: usize,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    Outside,
    InString,
    AfterBackslash,
}

impl<R> JsonGuard<R> {
    pub fn new(source: R) -> Self {
        Self { source, length: 0, depth: 0, place: Place::Outside }
    }
}

impl<R: Read> Read for JsonGuard<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        for byte in &buffer[..count] {
            self.length += 1;
            match (self.place, byte) {
                (Place::Outside, b',') => self.length = 0,
                (Place::Outside, b'[' | b'{') => self.depth += 1,
                (Place::Outside, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                (Place::Outside, b'"') | (Place::AfterBackslash, _) => self.place = Place::InString,
                (Place::InString, b'\\') => self.place = Place::AfterBackslash,
                (Place::InString, b'"') => self.place = Place::Outside,
                _ => {}
            }
            if self.length > LONGEST_LINE {
                return Err(io::Error::other("a value is over the limit of 64 KiB"));
            }
            if self.depth > DEEPEST {
                return Err(io::Error::other(format!("the limit is {DEEPEST} levels of nesting")));
            }
        }
        Ok(count)
    }
}
