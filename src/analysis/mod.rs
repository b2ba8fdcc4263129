//! Whether a run of frames stutters and why, for ours or another program's.
//!
//! It measures first, and explains after. `lateness` holds each frame against what was expected of it,
//! and the [`Grade`] comes from that alone. `causes` then explains the late frames, `conditions` adds what
//! else is known of the run, and `words` says it all.

mod animation;
mod causes;
mod conditions;
mod episodes;
mod excerpt;
mod figures;
mod finding;
mod lateness;
mod limits;
mod log_stream;
mod neighbours;
mod period;
mod statistics;
mod stream;
mod stretches;
mod words;

use std::ops::Range;

use serde::Serialize;

pub use episodes::{Episode, Grade};
pub use excerpt::Basis;
use excerpt::Excerpt;
pub use figures::{Figures, Part, Percentiles};
pub use finding::{Evidence, Finding, Kind};
pub use lateness::LongFrame;
pub use limits::Bound;
pub(crate) use log_stream::LogStream;
pub(crate) use stream::Origin;
pub use stream::{Frame, Millis, PresentPath, Stream, SyncMode};
pub use stretches::Stretch;
pub use words::Headline;

/// Fewer frames than this are not judged, nor is a shorter run.
pub(crate) const FEWEST_FRAMES: usize = 50;
const SHORTEST_S: f64 = 0.9;

/// All that can be told of a [`Stream`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// How much it stutters. `None` if that cannot be told.
    pub grade: Option<Grade>,
    /// How it ran.
    #[serde(flatten)]
    pub figures: Figures,
    /// When it stuttered, in order of time.
    pub episodes: Vec<Episode>,
    /// The late frames that stand out from their neighbours, in order of time.
    pub hitches: Vec<LongFrame>,
    /// In order of time. A run that keeps its rate is one stretch.
    pub stretches: Vec<Stretch>,
    /// The rates that our own pacing aimed for, in order of time.
    pub targets: Vec<Stretch>,
    /// What is wrong, the costliest cause first; or that nothing is, or that it cannot be told. What is
    /// merely good to know follows. There is always at least one.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// Judges all of `stream`.
    pub fn of(stream: &Stream) -> Self {
        Self::between(stream, f64::NEG_INFINITY..f64::INFINITY)
    }

    /// Judges the frames in these seconds, which count from the file's first row.
    pub fn between(stream: &Stream, seconds: Range<f64>) -> Self {
        Self::new(&Excerpt::new(stream, seconds))
    }

    /// Judges the machine as well as the frames. So under vsync, a monitor that is under 48 Hz or not
    /// at its reported rate is a fault, however well our own frames keep to it.
    pub fn with_monitor(stream: &Stream) -> Self {
        let mut run = Excerpt::new(stream, f64::NEG_INFINITY..f64::INFINITY);
        run.judges_monitor = true;
        Self::new(&run)
    }

    fn new(run: &Excerpt) -> Self {
        let (figures, blocks) = (Figures::of(run), neighbours::blocks(run));
        let (mut late, stretches) = (lateness::find(run, &blocks), stretches::find(run, &blocks));
        let is_enough = run.frames.len() >= FEWEST_FRAMES && run.seconds >= SHORTEST_S;
        let (episodes, targets) = (episodes::of(&late), stretches::targets(run));
        let grade = (is_enough && !blocks.is_empty()).then(|| Grade::of(&episodes, run.seconds));
        // The desktop's pauses may be no fault, and bunches that no screen vouches for may be one.
        let are_bunches_unseen = !run.bunched.is_empty() && run.basis == Basis::Presents;
        let is_doubtful =
            |it| if it == Grade::Smooth { are_bunches_unseen } else { run.stream.is_desktop() };
        let grade = grade.filter(|&it| !is_doubtful(it));
        let hitches = late.iter().filter_map(lateness::Late::hitch).collect();
        let findings = match grade {
            Some(grade) => conditions::findings(run, grade, &mut late, &stretches),
            None => vec![Finding::new(Kind::TooLittleEvidence, Evidence::default(), run)],
        };
        Self { grade, figures, episodes, hitches, stretches, targets, findings }
    }
}
