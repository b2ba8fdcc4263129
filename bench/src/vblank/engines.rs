//! The programs in `integrations/`, and Bevy's peers, at 144 Hz.

use anyhow::{Result, ensure};

use super::screen::Screen;
use super::{boot, folder};

const SWAY: &str = "sway:144";
const XORG: &str = "xorg:144";
const REFRESH_HZ: f64 = 144.0;
const SECONDS: u32 = 14;
/// The emulated machine takes 26 ms over one of Bevy's frames.
const BEVY_HZ: f64 = 25.0;

const WGPU: &str = "wgpu/target/release/steadyframe-wgpu";
const BEVY: &str = "bevy/target/release/examples/app";
const PEERS: &str = "bevy/target/release/examples/peers";

struct Run {
    name: &'static str,
    server: &'static str,
    program: &'static str,
    /// Before `SECONDS LOG.csv`.
    peer: &'static str,
    flags: &'static str,
    /// The most that our own runs may have.
    error_ms: Option<f64>,
}

const fn ours(name: &'static str, program: &'static str, flags: &'static str, ms: f64) -> Run {
    Run { name, server: SWAY, program, peer: "", flags, error_ms: Some(ms) }
}

const fn peer(name: &'static str, peer: &'static str, flags: &'static str) -> Run {
    Run { name, server: SWAY, program: PEERS, peer, flags, error_ms: None }
}

const RUNS: [Run; 7] = [
    ours("wgpu, steadyframe", WGPU, "", 0.05),
    Run { server: XORG, ..ours("wgpu, steadyframe, on Xorg", WGPU, "", 0.05) },
    ours("Bevy, steadyframe", BEVY, "", 0.3),
    ours("Bevy, steadyframe, not pipelined", BEVY, "--no-pipelining", 0.3),
    peer("Bevy, bevy_framepace", "framepace", ""),
    peer("Bevy, bevy_framepace, not pipelined", "framepace", "--no-pipelining"),
    peer("Bevy, plain", "plain", ""),
];

pub fn print() -> Result<()> {
    let command = |(index, Run { program, peer, flags, .. }): (usize, &Run)| {
        let hz = if *program == WGPU { String::new() } else { BEVY_HZ.to_string() };
        format!(
            "$PROJECT/integrations/{program} {peer} {SECONDS} {index}.csv {hz} {flags} >{index}.txt\n"
        )
    };
    let logs = |server| folder(&format!("engines-{server}"));
    for server in [SWAY, XORG] {
        let runs = RUNS.iter().enumerate().filter(|(_, run)| run.server == server);
        boot(server, &logs(server), &runs.map(command).collect::<String>())?;
    }

    println!("| Program | FPS | Error, ms | Latency, ms |\n|---|--:|--:|--:|");
    let mut unmet = Vec::new();
    for (index, run) in RUNS.iter().enumerate() {
        let seen = Screen::from_log(&logs(run.server).join(format!("{index}.csv")), REFRESH_HZ)?;
        let Screen { fps, error_ms, latency_ms, .. } = seen;
        println!("| {} | {fps:.2} | {error_ms:.4} | {latency_ms:.1} |", run.name);
        let target_hz = if run.program == WGPU { 60.0 } else { BEVY_HZ };
        let is_met = |most_ms| (fps / target_hz - 1.0).abs() < 0.002 && error_ms <= most_ms;
        if run.error_ms.is_some_and(|most_ms| !is_met(most_ms) || !seen.are_counts_true) {
            unmet.push(format!("{}: {seen:?}", run.name));
        }
    }
    ensure!(unmet.is_empty(), "these miss their targets:\n{}", unmet.join("\n"));
    Ok(())
}
