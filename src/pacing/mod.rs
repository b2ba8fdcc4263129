//! Every pacing decision.
//!
//! A frame asks five questions, each of one part. [`Schedule`] puts them in order and decides
//! nothing; it never reads a clock, sleeps or prints. [`Pacer`] adds the waiting.
//!
//! | Part | Question |
//! |---|---|
//! | `display` | What is the monitor doing? |
//! | `choice` | How do we pace? |
//! | `cadence`, with `work` | When does this frame start and swap? |
//! | `animation` | What is its delta? |
//! | `history`, with `queue` and `shortfall` | What happened to it? |

mod animation;
mod cadence;
mod capabilities;
mod choice;
mod display;
mod handover;
mod history;
mod lockstep;
mod notice;
mod pacer;
mod queue;
mod record;
mod schedule;
mod settings;
mod shortfall;
mod status;
mod ticker;
mod work;

pub use capabilities::Capabilities;
pub use notice::Notice;
pub use pacer::Pacer;
pub use record::{Fate, FrameRecord, Presentation, Scanout, TimingSource};
pub use schedule::Schedule;
pub use settings::{Latency, Limiter, Mode, Settings, Throttle, Wait};
pub(crate) use shortfall::Shortfall;
pub use status::{Pacing, Reason, Status};
pub use ticker::Ticker;
