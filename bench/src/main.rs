//! steadyframe beside its peers. Start it with `scripts/bench`.

mod bookkeeping;
mod deltas;
mod limiters;
mod rival;
mod rounds;
mod rules;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/scenarios/mod.rs"]
mod scenarios;
mod scoreboard;
mod vblank;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};
use steadyframe::{Rate, Settings};

/// Measures limiters on the real clock, interleaved in short rounds
#[derive(Parser)]
#[command(name = "scripts/bench", args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Rates to measure
    #[arg(long, value_delimiter = ',', default_value = "60,144,240,1000")]
    hz: Vec<Rate>,
    /// Frames behind each figure
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(100..))]
    frames: u32,
    /// Leave out the runs with a competing process
    #[arg(long)]
    idle_only: bool,
    /// Print a JSON list of rows
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Error, latency and frame rate beside a plain loop's, on 378 simulated machines under load
    Scoreboard {
        /// Other luck: of the work, the jitter and the monitor's phase
        #[arg(long, default_value_t = 0)]
        seed: u32,
    },
    /// How often noise defeats the pacer, on random simulated machines
    Rules {
        #[arg(long, default_value_t = 20_000)]
        scenarios: u64,
    },
    /// Animation error on the simulator, against models of other ways to get a delta
    Deltas,
    /// The pacer's own cost per frame
    Bookkeeping,
    /// Started by scripts/vblank
    #[command(hide = true)]
    Vblank {
        #[arg(default_value = "")]
        prefix: String,
    },
    #[command(hide = true)]
    Rival,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match &arguments.command {
        Some(Command::Scoreboard { seed }) => {
            scoreboard::print(Settings::default(), (*seed).into())
        }
        Some(Command::Rules { scenarios }) => rules::print(*scenarios),
        Some(Command::Deltas) => deltas::print(),
        Some(Command::Bookkeeping) => bookkeeping::print(),
        Some(Command::Vblank { prefix }) => vblank::print(prefix),
        Some(Command::Rival) => rival::spin(),
        None => compare_limiters(&arguments),
    }
}

fn compare_limiters(arguments: &Arguments) -> Result<()> {
    let library = std::env::var_os("SDL3_LIBRARY").map_or("libSDL3.so.0".into(), PathBuf::from);
    let sdl = limiters::Sdl::load(&library)?;
    let mut rows = Vec::new();
    for loaded in [false, true].into_iter().filter(|&loaded| !(loaded && arguments.idle_only)) {
        let _rival = loaded.then(rival::Rival::start).transpose()?;
        for &rate in &arguments.hz {
            eprintln!("measuring {rate}{}", if loaded { " with a competing process" } else { "" });
            rows.extend(rounds::measure(&sdl, rate, arguments.frames, loaded));
        }
    }
    if arguments.json {
        println!("{}", serde_json::to_string_pretty(&rows)?);
        return Ok(());
    }
    println!(
        "| Hz | Machine | Limiter | Rate error ppm | Interval p50 µs | p95 | p99 | Late p50 µs | p95 | p99 | CPU % |"
    );
    println!("|--:|---|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for row in rows {
        println!(
            "| {} | {} | {} | {:.0} | {:.2} | {:.1} | {:.0} | {:.2} | {:.1} | {:.0} | {:.2} |",
            row.hz,
            if row.loaded { "loaded" } else { "idle" },
            row.limiter,
            row.rate_error_ppm,
            row.p50_us,
            row.p95_us,
            row.p99_us,
            row.late_p50_us,
            row.late_p95_us,
            row.late_p99_us,
            row.cpu_percent
        );
    }
    Ok(())
}
