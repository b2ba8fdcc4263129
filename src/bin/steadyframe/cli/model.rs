use std::num::NonZeroU8;
use std::time::Duration;

use clap::Args;
use steadyframe::Rate;
use steadyframe::sim::{Blocking, Driver, Feedback, Model, Timers};

use super::values::{self, Reported};
use super::{LoadArgs, conflict};

#[derive(Debug, Args)]
#[command(next_help_heading = "Simulated machine")]
pub struct ModelArgs {
    /// The monitor's true refresh rate, 10 to 1000
    #[arg(long, value_name = "HZ", default_value = "60", value_parser = values::refresh)]
    refresh: Rate,
    /// The rate that the system reports, or 'none' [default: the true one]
    #[arg(long, value_name = "HZ", value_parser = values::reported)]
    reported: Option<Reported>,
    /// Variable refresh, from this rate up to --refresh
    #[arg(long, value_name = "HZ", value_parser = values::refresh)]
    vrr: Option<Rate>,
    /// What the driver does with the swap interval
    #[arg(long, value_enum, default_value = "honours")]
    driver: Driver,
    /// Frames that can wait for the screen before the loop blocks, 1 to 3
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::queue)]
    queue: NonZeroU8,
    /// Where the loop blocks
    #[arg(long, value_enum, default_value = "swap")]
    block: Blocking,
    /// A blocked loop resumes up to this late
    #[arg(long, value_name = "MS", default_value = "0", value_parser = values::millis)]
    jitter: Duration,
    /// A compositor, which takes each frame this long before the refresh
    #[arg(long, value_name = "MS", value_parser = values::millis, num_args = 0..=1, default_missing_value = "2")]
    compositor: Option<Duration>,
    /// Presentation feedback, which arrives this long after a frame is shown
    #[arg(long, value_name = "MS", value_parser = values::millis, num_args = 0..=1, default_missing_value = "0")]
    feedback: Option<Duration>,
    /// Sleeps end up to this late
    #[arg(long, value_name = "MS", default_value = "0.05", value_parser = values::millis)]
    wake_jitter: Duration,
    /// Sleeps end only on ticks this far apart, such as 15.6
    #[arg(long, value_name = "MS", default_value = "0", value_parser = values::millis)]
    timer_tick: Duration,
    /// GPU work per frame
    #[arg(long, value_name = "MS", default_value = "0", value_parser = values::millis)]
    gpu: Duration,
    /// The same seed gives the same run
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl ModelArgs {
    pub fn model(&self, load: &LoadArgs) -> Result<Model, clap::Error> {
        if self.vrr.is_some_and(|lowest| lowest.hz() >= self.refresh.hz()) {
            return Err(conflict(format!("--vrr must be below --refresh, {}", self.refresh)));
        }
        Ok(Model {
            refresh: self.refresh,
            reported: self.reported.map_or(Some(self.refresh), |reported| reported.0),
            variable_down_to: self.vrr,
            driver: self.driver,
            queue: self.queue,
            blocking: self.block,
            swap_jitter: self.jitter,
            compositor: self.compositor,
            feedback: self.feedback.map_or(Feedback::Absent, Feedback::After),
            timers: Timers { jitter: self.wake_jitter, tick: self.timer_tick },
            load: load.load_or(Model::new(self.refresh).load),
            gpu: self.gpu,
            seed: self.seed,
        })
    }
}
