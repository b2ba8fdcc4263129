use std::num::NonZeroU8;
use std::time::Duration;

use clap::Args;
use steadyframe::Rate;
use steadyframe::sim::{Blocking, Driver, Feedback, Hitch, Load, Machine, Model, Spikes, Timers};

use super::values::{self, Reported};
use super::{LoadArgs, conflict, script};
use crate::names::{BLOCKINGS, DRIVERS, one_of};
use crate::simulate::Change;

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
    #[arg(long, value_parser = one_of(DRIVERS), default_value = "honours")]
    driver: Driver,
    /// Frames that can wait for the screen before the loop blocks, 1 to 3
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::queue)]
    queue: NonZeroU8,
    /// Where the loop blocks
    #[arg(long, value_parser = one_of(BLOCKINGS), default_value = "swap")]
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
    /// GPU work per frame, or a range such as 4..6
    #[arg(long, value_name = "MS", default_value = "0", value_parser = values::load)]
    gpu: Load,
    /// Rare slow frames, at random: 25@1% is 25 ms more work in one frame of 100
    #[arg(long, value_name = "MS@PERCENT", value_parser = values::spikes)]
    spikes: Option<Spikes>,
    /// Give the pacer no GPU times
    #[arg(long)]
    no_gpu_timer: bool,
    /// Tell the pacer the time of the latest refresh in each frame, as Windows and a Mac's display link do
    #[arg(long)]
    refresh_ticks: bool,
    /// Each swap takes this long before it hands its frame over, or a range such as 1..2
    #[arg(long, value_name = "MS", value_parser = values::load)]
    swap_cost: Option<Load>,
    /// A recurring late wake-up: 8@2 is 8 ms every 2 s
    #[arg(long, value_name = "MS@SECONDS", value_parser = values::hitch)]
    long_wake_ups: Option<Hitch>,
    /// Change something in mid-run, such as '10 refresh=144', '5 lapse=0.7' or '8 load=3..9,move'
    #[arg(long, num_args = 2, value_names = ["SECONDS", "CHANGES"])]
    at: Vec<String>,
    /// The same seed gives the same run
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl ModelArgs {
    /// Gives `machine` what a [`Model`] does not hold.
    pub fn equip(&self, machine: &mut Machine) {
        machine.set_gpu_spread(self.gpu.spread);
        machine.set_spikes(self.spikes);
        machine.set_gpu_timer(!self.no_gpu_timer);
        machine.set_refresh_ticks(self.refresh_ticks);
        machine.set_swap_cost(self.swap_cost.unwrap_or_default());
        machine.clock().set_long_wake_ups(self.long_wake_ups);
    }

    /// The changes of `--at`, in order. The report follows a new rate until it has been set itself.
    pub fn script(&self) -> Result<Vec<(Duration, Change)>, clap::Error> {
        let (mut script, mut follows) = (Vec::new(), self.reported.is_none());
        let (mut refresh, mut lowest) = (self.refresh, self.vrr);
        for at_once in script::parse(&self.at)?.chunk_by(|a, b| a.0 == b.0) {
            follows &= !at_once.iter().any(|(_, change)| matches!(change, Change::Reported(_)));
            for &(at, change) in at_once {
                script.push((at, change));
                match change {
                    Change::Refresh(rate) => {
                        refresh = rate;
                        script.extend(follows.then_some((at, Change::Reported(Some(rate)))));
                    }
                    Change::Vrr(rate) => lowest = rate,
                    _ => {}
                }
            }
            check_range(lowest, refresh)?;
        }
        Ok(script)
    }

    pub fn model(&self, load: &LoadArgs) -> Result<Model, clap::Error> {
        check_range(self.vrr, self.refresh)?;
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
            gpu: self.gpu.least,
            seed: self.seed,
        })
    }
}

fn check_range(lowest: Option<Rate>, refresh: Rate) -> Result<(), clap::Error> {
    match lowest {
        Some(lowest) if lowest.hz() >= refresh.hz() => {
            Err(conflict(format!("--vrr must be below --refresh, {refresh}")))
        }
        _ => Ok(()),
    }
}
