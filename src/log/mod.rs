//! The frame log: one CSV row for each frame. docs/log-format.md is its specification.
//!
//! ```
//! use steadyframe::analysis::{Stream, Verdict};
//! use steadyframe::log::Recorder;
//! use steadyframe::{Pacer, Rate};
//!
//! let mut pacer = Pacer::limited(Rate::from_hz(240.0)?);
//! let mut recorder = Recorder::new(); // or `with_log`, for a file as well
//! for _ in 0..10 {
//!     pacer.begin_frame();
//!     pacer.present(|| { /* swap buffers */ });
//!     recorder.collect(pacer.schedule())?;
//! }
//! let verdict = Verdict::of(&Stream::from(&recorder.finish(pacer.schedule())?));
//! println!("{}", verdict.findings[0]);
//! # assert_eq!(verdict.figures.whole.frames, 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod recorder;
mod row;
mod writer;

pub use recorder::{Counts, Recorder, Recording, Wanted};
pub(crate) use row::VERSION;
pub use row::{DisplaySource, Row};
pub use writer::{Existing, LogError};
