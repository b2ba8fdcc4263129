use std::num::NonZeroU32;

use clap::Args;
use steadyframe::{Latency, Limiter, Mode, Motion, Overload, Rate, Settings, Wait};

use super::{conflict, values};
use crate::names::{LIMITERS, MODES, MOTIONS, WAITS, one_of};

#[derive(Debug, Args)]
#[command(next_help_heading = "Pacing")]
pub struct PacingArgs {
    /// What sets the pace [default: auto]
    #[arg(long, value_parser = one_of(MODES))]
    mode: Option<Mode>,
    /// The target of auto and the limiter, 1 to 10000: 60, 59.94, 60Hz or 60000/1001 [default: 60]
    #[arg(long, value_name = "HZ", allow_hyphen_values = true)]
    hz: Option<Rate>,
    /// Show every Nth refresh, 1 to 60. Implies --mode vsync
    #[arg(long, value_name = "N", value_parser = values::swap_interval)]
    swap_interval: Option<NonZeroU32>,
    /// Start each frame as late as is safe before its refresh. For auto and vsync
    #[arg(long)]
    low_latency: bool,
    /// When the work does not fit the target, step down to an even rate that it does. For auto
    #[arg(long)]
    steady: bool,
    /// Where the limiter waits. Implies --mode limiter [default: before-frame]
    #[arg(long, value_parser = one_of(WAITS))]
    wait: Option<Wait>,
    /// How the limiter waits. Implies --mode limiter [default: precise]
    #[arg(long, value_parser = one_of(LIMITERS))]
    limiter: Option<Limiter>,
    /// What moves the picture
    #[arg(long, value_parser = one_of(MOTIONS), default_value = "delta")]
    motion: Motion,
}

impl PacingArgs {
    /// The settings, unless some flag would be ignored in the mode that the others ask for.
    pub fn settings(&self) -> Result<Settings, clap::Error> {
        // Each flag with the modes that use it. The first one given picks the mode.
        let flags: [(&str, bool, &[Mode]); 6] = [
            ("--swap-interval", self.swap_interval.is_some(), &[Mode::Vsync]),
            ("--wait", self.wait.is_some(), &[Mode::Limiter]),
            ("--limiter", self.limiter.is_some(), &[Mode::Limiter]),
            ("--steady", self.steady, &[Mode::Auto]),
            ("--hz", self.hz.is_some(), &[Mode::Auto, Mode::Limiter]),
            ("--low-latency", self.low_latency, &[Mode::Auto, Mode::Vsync]),
        ];
        let mut given = flags.iter().filter(|(_, given, _)| *given);
        let (mode, chosen_by) = match (self.mode, given.clone().next()) {
            (Some(mode), _) => (mode, format!("--mode {}", mode.name())),
            (None, Some((flag, _, modes))) => {
                (modes[0], format!("{flag}, which implies --mode {}", modes[0].name()))
            }
            (None, None) => (Mode::Auto, String::new()),
        };
        if let Some((flag, _, modes)) = given.find(|(_, _, modes)| !modes.contains(&mode)) {
            let modes = modes.iter().map(|mode| mode.name()).collect::<Vec<_>>().join(" or ");
            return Err(conflict(format!(
                "{flag} is for --mode {modes}, and cannot be used with {chosen_by}"
            )));
        }
        Ok(Settings {
            mode,
            target: self.hz.unwrap_or(Rate::HZ_60),
            speed_tolerance: None,
            swap_interval: self.swap_interval.unwrap_or(NonZeroU32::MIN),
            wait: self.wait.unwrap_or_default(),
            limiter: self.limiter.unwrap_or_default(),
            latency: if self.low_latency { Latency::Low } else { Latency::Normal },
            overload: if self.steady { Overload::Steady } else { Overload::BestEffort },
            motion: self.motion,
        })
    }
}
