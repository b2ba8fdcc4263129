//! The `steadyframe` program. It uses only the library's public interface, and shares two small files.
//!
//! `cli` turns flags into plain values, a command takes those, and a view only draws. The loop that
//! draws each frame is in `window/frame.rs`.

mod action;
mod check;
mod cli;
mod compare;
#[cfg(test)]
#[path = "../../../tests/simulated/counting.rs"]
mod counting;
#[path = "../../decimals.rs"]
mod decimals;
mod draw;
mod journal;
mod limits;
mod live;
mod names;
mod output;
mod report;
mod simulate;
mod steps;
mod summary;
#[path = "../../text.rs"]
mod text;
mod window;
mod wording;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use log::LevelFilter;

use cli::{Cli, Command};

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => match error.downcast::<clap::Error>() {
            Ok(usage) => usage.exit(),
            Err(error) => {
                output::tell(format_args!("error: {error:#}"));
                ExitCode::FAILURE
            }
        },
    }
}

fn run(cli: Cli) -> Result<()> {
    if cli.verbose > 0 {
        let level = if cli.verbose > 1 { LevelFilter::Debug } else { LevelFilter::Info };
        let mut logger = env_logger::Builder::new();
        logger.filter_module("steadyframe", level).format_level(false).format_target(false).init();
    }
    match cli.command {
        None => live::run(&cli.live.options()?),
        Some(Command::Check(arguments)) => check::run(arguments.duration, arguments.format()),
        Some(Command::Compare(arguments)) => compare::run(&arguments.options()),
        Some(Command::Simulate(arguments)) => simulate::run(arguments.options()?),
        Some(Command::Report(arguments)) => report::run(&arguments.options()?),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "steadyframe", &mut script);
            output::print(String::from_utf8(script)?.trim_end())
        }
    }
}
