//! The command line.

mod model;
mod options;
mod pacing;
mod script;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand};
use steadyframe::Rate;
use steadyframe::sim::{Hitch, Load};
use winit::dpi::LogicalSize;

use crate::compare;
use crate::live::Scene;
use model::ModelArgs;
use pacing::PacingArgs;

const EXAMPLES: &str = "\
Examples:
  steadyframe                           vsync on a 60 Hz monitor, else the limiter at 60
  steadyframe --mode limiter --hz 70    software pacing, which tears
  steadyframe --scene race              why motion needs delta time
  steadyframe --load 12..22             work that sometimes misses a refresh
  steadyframe --load 12..22 --steady    the same at a lower rate that is even
  steadyframe check                     whether this desktop is smooth
  steadyframe compare                   six ways of pacing, side by side in slow motion
  steadyframe simulate --refresh 144    any monitor, with no display
  steadyframe --duration 20 --log a.csv
  steadyframe report a.csv              why that run, or a captured game, stutters";

/// Shows what frame pacing does: vsync against software-paced frames. Press H in the window for its
/// keys.
#[derive(Debug, Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
#[command(allow_negative_numbers = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub live: LiveArgs,
    /// Say on stderr what the pacer comes to believe, and why. Twice adds its routine checks
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Try each way of pacing for 14 s, and say whether this desktop is smooth
    Check(CheckArgs),
    /// Show six ways of pacing side by side, on simulated monitors in slow motion
    #[command(allow_negative_numbers = true)]
    Compare(CompareArgs),
    /// Run the pacer on a simulated machine, with no display
    #[command(allow_negative_numbers = true)]
    Simulate(Box<SimulateArgs>),
    /// Say why a run stutters, from our log or a PresentMon, FrameView, CapFrameX, OCAT or MangoHud capture
    #[command(allow_negative_numbers = true)]
    Report(ReportArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct LiveArgs {
    #[command(flatten)]
    pacing: PacingArgs,
    #[command(flatten)]
    load: LoadArgs,
    #[command(flatten)]
    window: WindowArgs,
    /// What to draw over the clear colour
    #[arg(long, value_enum, default_value_t)]
    scene: Scene,
    /// Start with the scene alone, without tabs, figures and graph
    #[arg(long)]
    no_hud: bool,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// How long to watch, from 5 to 600 seconds. Watch longer for a rare stutter [default: 14]
    #[arg(long, value_name = "SECONDS", value_parser = values::check_seconds)]
    pub duration: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Args)]
pub struct SimulateArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    pacing: PacingArgs,
    #[command(flatten)]
    load: LoadArgs,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Args)]
pub struct CompareArgs {
    /// The simulated monitors' refresh rate, 10 to 1000 [default: 144]
    #[arg(long, value_name = "HZ", value_parser = values::refresh)]
    refresh: Option<Rate>,
    /// The target frame rate, 1 to 10000 [default: 60]
    #[arg(long, value_name = "HZ")]
    hz: Option<Rate>,
    /// Simulated work per frame in milliseconds, or a range [default: 3..4]
    #[arg(long, value_name = "MS", value_parser = values::load)]
    load: Option<Load>,
    /// Playback speed, from 0.001 to 1 (real time)
    #[arg(long, default_value_t = compare::USUAL_SPEED, value_parser = values::speed)]
    speed: f64,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    duration: Option<Duration>,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Debug, Args)]
pub struct ReportArgs {
    /// Logs and captures; several are compared side by side
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only the streams of this program, by name or process id
    #[arg(long, value_name = "NAME")]
    process: Option<String>,
    /// Judge only the frames from this second on, counted from the file's first row
    #[arg(long, value_name = "SECONDS", value_parser = values::moment)]
    from: Option<f64>,
    /// Judge only the frames before this second
    #[arg(long, value_name = "SECONDS", value_parser = values::moment)]
    to: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also draw the runs into this file
    #[arg(long, value_name = "FILE.svg", value_parser = values::svg_path)]
    svg: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Load")]
pub struct LoadArgs {
    /// CPU work per frame in milliseconds, or a range such as 5..20
    #[arg(long, value_name = "MS", value_parser = values::load)]
    load: Option<Load>,
    /// A recurring spike of work: 40@2 is 40 ms every 2 s
    #[arg(long, value_name = "MS@SECONDS", value_parser = values::hitch)]
    hitch: Option<Hitch>,
}

impl LoadArgs {
    pub fn load_or(&self, default: Load) -> Load {
        Load { hitch: self.hitch, ..self.load.unwrap_or(default) }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Window")]
pub struct WindowArgs {
    /// The window's size, before the desktop's scaling
    #[arg(long, value_name = "WxH", value_parser = values::size, conflicts_with = "fullscreen")]
    size: Option<LogicalSize<u32>>,
    /// Fill the monitor
    #[arg(long)]
    fullscreen: bool,
    /// Save the last frame
    #[arg(long, value_name = "FILE.png", value_parser = values::png_path)]
    screenshot: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Run")]
pub struct RunArgs {
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    duration: Option<Duration>,
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = values::frames)]
    frames: Option<u64>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Write a row for each frame
    #[arg(long, value_name = "FILE.csv")]
    log: Option<PathBuf>,
    /// Let --log replace an existing file
    #[arg(long, requires = "log")]
    force: bool,
}

fn conflict(message: String) -> clap::Error {
    Cli::command().error(ErrorKind::ArgumentConflict, message)
}
