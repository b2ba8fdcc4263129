//! The scoreboard's table, on the simulator.

use anyhow::Result;
use steadyframe::Settings;

use crate::scenarios::board::{LOADS, MONITORS, PLATFORMS, Row, mean, rows};

pub fn print(settings: Settings, seed: u64) -> Result<()> {
    let rows = rows(settings, seed);
    println!(
        "| Scenarios with | FPS | Error, ms | Latency, ms | Plain loop: FPS | Error | Latency | Worse | Lagging |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (name, _) in LOADS.iter().chain(&MONITORS).chain(&PLATFORMS) {
        print_means(name, &Vec::from_iter(rows.iter().filter(|row| row.names.contains(name))));
    }
    print_means("**All**", &Vec::from_iter(&rows));
    for row in rows.iter().filter(|row| row.is_worse() || row.lags()) {
        print_means(&row.names.join("; "), &[row]);
    }
    Ok(())
}

fn print_means(name: &str, rows: &[&Row]) {
    println!(
        "| {name} | {:.1} | {:.2} | {:.1} | {:.1} | {:.2} | {:.1} | {} | {} |",
        mean(rows, |it| it.ours.fps),
        mean(rows, |it| it.ours.error_ms),
        mean(rows, |it| it.ours.latency_ms),
        mean(rows, |it| it.plain.fps),
        mean(rows, |it| it.plain.error_ms),
        mean(rows, |it| it.plain.latency_ms),
        rows.iter().filter(|it| it.is_worse()).count(),
        rows.iter().filter(|it| it.lags()).count(),
    );
}
