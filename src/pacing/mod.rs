//! Every pacing decision. docs/pacing.md follows one frame through these files.
//!
//! [`Schedule`] puts the questions in order; it never reads a clock, sleeps or prints. [`Pacer`]
//! adds the waiting.
//!
//! | Part | Question |
//! |---|---|
//! | `display` | What is the monitor doing? |
//! | `work` | How long do frames take? |
//! | `caution`, `steady` | What is done when they do not fit? |
//! | `choice` | How do we pace? |
//! | `plan`, `held`, `deadlines` | When does this frame start and swap, and what moment is it drawn for? |
//! | `beat` | In a loop that cannot wait, which calls get a frame? |
//! | `animation` | What is its delta? |
//! | `frame`, `history`, `shortfall` | When did it reach the screen, and was that late? |

mod animation;
mod beat;
mod capabilities;
mod caution;
mod choice;
mod deadlines;
mod display;
mod frame;
mod held;
mod history;
mod lockstep;
mod notice;
mod pacer;
mod plan;
mod record;
mod schedule;
mod settings;
mod shortfall;
mod status;
mod steady;
mod tally;
mod ticker;
mod tolerance;
mod verbose;
mod work;

pub use capabilities::Capabilities;
pub(crate) use choice::frame_step;
pub use notice::Notice;
pub use pacer::Pacer;
pub use record::{Fate, FrameRecord, Presentation, Scanout, TimingSource};
pub use schedule::Schedule;
pub use settings::{Latency, Limiter, Mode, Overload, Settings, Throttle, Wait};
pub(crate) use shortfall::Shortfall;
pub use status::{Pacing, Reason, Status};
pub use ticker::Ticker;
pub use tolerance::{SpeedTolerance, SpeedToleranceError};
