//! How a run of frames went and what was wrong with it, for ours or another program's.
//!
//! It describes first: figures, hitches and stretches. The findings then explain only what those show.

mod excerpt;
mod figures;
mod findings;
mod hitches;
mod limits;
mod log_stream;
mod measure;
mod stream;
mod stretches;

use std::ops::Range;

pub use excerpt::Basis;
use excerpt::Excerpt;
pub use figures::{Figures, Part, Percentiles};
pub use findings::{Advice, Finding, Kind};
pub use hitches::LongFrame;
pub use limits::Bound;
pub(crate) use log_stream::LogStream;
pub(crate) use stream::Origin;
pub use stream::{Frame, Millis, PresentPath, Stream, SyncMode};
pub use stretches::Stretch;

/// Fewer frames than this are not judged.
pub(crate) const FEWEST_FRAMES: usize = 50;

/// All that can be told of a [`Stream`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// How it ran.
    pub figures: Figures,
    /// In order of time.
    pub hitches: Vec<LongFrame>,
    /// In order of time. A run that keeps its rate is one stretch.
    pub stretches: Vec<Stretch>,
    /// What is wrong, the likeliest cause first; or that nothing is, or that it cannot be told.
    /// There is always at least one.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// Judges all of `stream`.
    pub fn of(stream: &Stream) -> Self {
        Self::between(stream, f64::NEG_INFINITY..f64::INFINITY)
    }

    /// Judges the frames in these seconds, which count from the file's first row.
    pub fn between(stream: &Stream, seconds: Range<f64>) -> Self {
        let run = Excerpt::new(stream, seconds);
        let refresh_ms = if run.setup.is_none() { limits::refresh_ms(&run) } else { None };
        let figures = Figures::of(&run, refresh_ms);
        let hitches = if figures.sampled { Vec::new() } else { hitches::find(&run) };
        let stretches = if figures.sampled { Vec::new() } else { stretches::find(&run, &hitches) };
        let findings = findings::explain(&run, &figures, &hitches, &stretches, refresh_ms);
        Self { figures, hitches, stretches, findings }
    }
}
