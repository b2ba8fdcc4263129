//! The real program under real compositors on a true vertical blank. `scripts/vblank` starts it.

mod engines;
mod screen;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use screen::Screen;

const VIEW: &str = "--no-hud --scene clear --size 160x120";
/// mutter takes 2 s to show its first frame.
const DURATION: &str = "--duration 10";
const SERVERS: [&str; 13] = [
    "sway:59.94",
    "sway:75",
    "sway:120",
    "sway:144",
    "sway:165",
    "weston:59.94",
    "weston:75",
    "weston:120",
    "weston:144",
    "weston:165",
    "mutter:60",
    "mutter:75",
    "mutter:100",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Light,
    Loaded,
    Hitching,
    LowLatency,
}

impl Case {
    fn all_on(server: &str) -> &'static [Self] {
        match server {
            "sway:144" => &[Self::Light, Self::Loaded],
            "weston:144" => &[Self::Light, Self::Loaded, Self::Hitching],
            "weston:59.94" => &[Self::Light, Self::LowLatency],
            _ => &[Self::Light],
        }
    }

    fn flags(self) -> &'static str {
        match self {
            Self::Light => "",
            Self::Loaded => "--load 1..5",
            Self::Hitching => "--hitch 40@2",
            Self::LowLatency => "--low-latency",
        }
    }

    /// Our own run, and a plain loop's: vsync at 60 Hz or a cap at 60 fps, with the raw delta.
    fn commands(self, server: &str, program: &Path) -> String {
        let run = |name: &str, flags: &str| {
            let log = format!("--log {self:?}-{name}.csv --json >{self:?}-{name}.json");
            format!("'{}' {VIEW} {flags} {log}\n", program.display())
        };
        let mode =
            if server.ends_with(":59.94") || server.ends_with(":60") { "vsync" } else { "limiter" };
        let plain = format!("{DURATION} --mode {mode} --motion raw-delta");
        match self {
            Self::LowLatency => run("auto", "--duration 20 --low-latency") + &run("plain", &plain),
            _ => {
                let flags = self.flags();
                run("auto", &format!("{DURATION} {flags}"))
                    + &run("plain", &format!("{plain} {flags}"))
            }
        }
    }

    fn is_met_by(self, seen: &Screen) -> bool {
        let is_on_rate = (seen.fps / seen.refresh_hz.min(60.0) - 1.0).abs() < 0.002;
        seen.are_counts_true
            && match self {
                Self::Light => is_on_rate && seen.error_ms <= 0.05 && seen.dropped == 0,
                Self::Loaded => is_on_rate && seen.error_ms <= 0.1,
                Self::Hitching => seen.missed > 0,
                Self::LowLatency => seen.latency_ms <= 10.0 && seen.missed_in_all <= 2,
            }
    }
}

pub fn print(prefix: &str) -> Result<()> {
    if prefix == "engines" {
        return engines::print();
    }
    let servers: Vec<&str> = SERVERS.into_iter().filter(|it| it.starts_with(prefix)).collect();
    ensure!(!servers.is_empty(), "the servers are {}", SERVERS.join(", "));
    let waiting = Mutex::new(servers.iter());
    let next = || waiting.lock().ok()?.next();
    std::thread::scope(|scope| {
        let machines: Vec<_> = (0..std::thread::available_parallelism()?.get().min(4))
            .map(|_| {
                scope.spawn(|| std::iter::from_fn(next).try_for_each(|server| run_cases(server)))
            })
            .collect();
        machines.into_iter().try_for_each(|machine| machine.join().expect("booting does not panic"))
    })?;

    println!(
        "| Server | Hz | Flags | FPS | Error, ms | Latency, ms | Missed | Dropped | Plain loop: error | Latency |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|--:|");
    let mut unmet = Vec::new();
    for server in servers {
        for &case in Case::all_on(server) {
            let read = |name| Screen::read(&folder(server).join(format!("{case:?}-{name}")));
            let (auto, plain) = (read("auto")?, read("plain")?);
            let flags =
                if case == Case::Light { String::new() } else { format!("`{}` ", case.flags()) };
            println!(
                "| {} | {:.2} | {flags}| {:.2} | {:.4} | {:.1} | {} | {} | {:.3} | {:.1} |",
                server.split(':').next().unwrap_or(server),
                auto.refresh_hz,
                auto.fps,
                auto.error_ms,
                auto.latency_ms,
                auto.missed,
                auto.dropped,
                plain.error_ms,
                plain.latency_ms
            );
            if !case.is_met_by(&auto) {
                unmet.push(format!("{server} {case:?}: {auto:?}"));
            }
        }
    }
    ensure!(unmet.is_empty(), "these miss their targets:\n{}", unmet.join("\n"));
    Ok(())
}

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn folder(server: &str) -> PathBuf {
    project().join("target/vblank").join(server.replace(':', "-"))
}

fn run_cases(server: &str) -> Result<()> {
    let program = project().join("target/release/steadyframe");
    let commands = Case::all_on(server).iter().map(|case| case.commands(server, &program));
    boot(server, &folder(server), &commands.collect::<String>())
}

fn boot(server: &str, folder: &Path, commands: &str) -> Result<()> {
    eprintln!("running {server}");
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir(folder)?;
    fs::write(folder.join("commands"), commands)?;
    let mut boot = Command::new(project().join("tests/vblank/boot"));
    let status =
        boot.arg(project().join("target/vblank/machine")).arg(server).arg(folder).status()?;
    ensure!(status.success(), "{server} did not run to its end");
    Ok(())
}
