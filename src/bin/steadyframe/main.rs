//! The `steadyframe` program. It uses only the library's public interface.

mod cli;
mod compare;
mod draw;
mod live;
mod output;
mod report;
mod run;
mod simulate;
mod summary;
mod window;
mod wording;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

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
    match cli.command {
        None => live::run(&cli.live),
        Some(Command::Compare(arguments)) => compare::run(&arguments),
        Some(Command::Simulate(arguments)) => simulate::run(&arguments),
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "steadyframe", &mut script);
            output::print(String::from_utf8(script)?.trim_end())
        }
    }
}
