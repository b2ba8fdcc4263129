//! A deterministic model of a clock, a monitor and a workload, which drives the real pacer.
//!
//! [`Simulation`] runs a whole loop and [`Score`] judges what it put on the screen. To test a loop
//! of your own, give its pacer a [`Machine`]'s clock and swap.
//!
//! ```
//! use std::time::Duration;
//! use steadyframe::sim::{Model, Simulation};
//! use steadyframe::{Rate, Settings};
//!
//! let mut simulation = Simulation::new(Settings::default(), Model::new(Rate::from_hz(144.0)?));
//! simulation.run(Duration::from_secs(2)); // let it learn the monitor
//! let score = simulation.run(Duration::from_secs(10));
//! assert_eq!(score.tears(), 0);
//! assert!(score.mean_animation_error() < Duration::from_micros(10));
//! # Ok::<(), steadyframe::RateError>(())
//! ```

mod clock;
mod machine;
mod model;
mod monitor;
mod random;
mod score;
mod simulation;
mod sound_card;
mod workload;

pub use clock::{SimClock, Timers};
pub use machine::Machine;
pub use model::{Blocking, Driver, Feedback, Model};
pub use monitor::Shown;
pub use score::Score;
pub use simulation::{SimFrame, Simulation};
pub use sound_card::SoundCard;
pub use workload::{Hitch, Load, Spikes, Workload};
