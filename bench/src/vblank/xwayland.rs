//! The program under mutter's Xwayland, which has no vsync in software: shown, and then minimised.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{PROGRAM, boot, folder};

const MINIMISED_S: f64 = 3.0;

pub fn print() -> Result<()> {
    // The first window waits for mutter to start the program that draws its frame.
    let commands = format!(
        "unset WAYLAND_DISPLAY
        {PROGRAM} --frames 300 >/dev/null
        {PROGRAM} --duration 10 --json >shown.json
        {PROGRAM} >/dev/null &
        timeout 60 xdotool search --sync --name fps windowminimize %@
        sleep 2
        cpu_ns() {{ cut -d ' ' -f 1 /proc/$!/schedstat; }}
        before=$(cpu_ns)
        sleep {MINIMISED_S}
        echo $(($(cpu_ns) - before)) >cpu_ns
        kill $!\n"
    );
    let folder = folder("xwayland");
    boot("mutter:100", &folder, &commands)?;

    let summary: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("shown.json"))?)?;
    let fps = summary["fps"].as_f64().context("the summary has no rate")?;
    let cpu_ns: f64 = fs::read_to_string(folder.join("cpu_ns"))?.trim().parse()?;
    let cpu_percent = cpu_ns / 1e7 / MINIMISED_S;
    println!("{fps:.2} fps while shown, and {cpu_percent:.2}% of the core while minimised");
    ensure!((fps / 60.0 - 1.0).abs() < 0.002 && cpu_percent < 0.2, "that misses the target");
    Ok(())
}
