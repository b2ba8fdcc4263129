//! The real program under real compositors on a true vertical blank. `scripts/vblank` starts it.

mod engines;
mod screen;
mod xwayland;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use screen::Screen;

/// In the emulated machine.
const PROGRAM: &str = "$PROJECT/target/release/steadyframe --no-hud --scene clear --size 160x120";
const SERVERS: [&str; 12] = [
    "sway:59.94",
    "sway:120",
    "sway:144",
    "weston:59.94",
    "weston:75",
    "weston:165",
    "mutter:60",
    "mutter:100",
    "mutter:144",
    "kwin:60",
    "kwin:100",
    "kwin:144",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Loaded,
    /// The same on a compositor that misses its own deadlines while our work has the only core.
    Crowded,
    /// Our work gives way to everything else, which stands in for a second core.
    GivingWay,
    Hitching,
    LowLatency,
}

impl Case {
    fn all_on(server: &str) -> &'static [Self] {
        match server.split_once(':') {
            Some(("mutter" | "kwin", _)) => &[Self::Crowded, Self::GivingWay],
            Some(("weston", "165")) => &[Self::Loaded, Self::Hitching],
            Some(("weston", "59.94")) => &[Self::Loaded, Self::LowLatency],
            _ => &[Self::Loaded],
        }
    }

    /// What goes before the program, and after it.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Loaded | Self::Crowded => ["", ""],
            Self::GivingWay => ["chrt --idle 0", ""],
            Self::Hitching => ["", "--hitch 40@2"],
            Self::LowLatency => ["", "--low-latency"],
        }
    }

    /// Our own run, and a plain loop's: vsync at 60 Hz or a cap at 60 fps, with the raw delta.
    fn commands(self, server: &str) -> String {
        let [before, flags] = self.words();
        let run = |name: &str, flags: &str| {
            let log = format!("--log {self:?}-{name}.csv --json >{self:?}-{name}.json");
            format!("{before} {PROGRAM} --load 2..8 --duration 10 {flags} {log}\n")
        };
        let mode =
            if server.ends_with(":59.94") || server.ends_with(":60") { "vsync" } else { "limiter" };
        let hitch = if self == Self::Hitching { flags } else { "" };
        run("auto", flags) + &run("plain", &format!("--mode {mode} --motion raw-delta {hitch}"))
    }

    fn is_met_by(self, seen: &Screen, plain: &Screen) -> bool {
        let is_on_rate = (seen.fps / seen.refresh_hz.min(60.0) - 1.0).abs() < 0.002;
        let is_smooth = is_on_rate && seen.error_ms <= 0.15 && seen.dropped == 0;
        seen.are_counts_true
            && match self {
                Self::Loaded | Self::GivingWay => is_smooth,
                Self::Crowded => true,
                Self::Hitching => seen.missed > 0,
                Self::LowLatency => is_smooth && seen.latency_ms < plain.latency_ms * 0.8,
            }
    }
}

pub fn print(prefix: &str) -> Result<()> {
    match prefix {
        "engines" => return engines::print(),
        "xwayland" => return xwayland::print(),
        _ => {}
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

    let figures = "FPS | Error, ms | Latency, ms | Dropped";
    println!("| Server | Hz | With | {figures} | Plain loop: FPS | Error | Latency | Dropped |");
    println!("|---|--:|---|{}", "--:|".repeat(8));
    let mut unmet = Vec::new();
    for server in servers {
        for &case in Case::all_on(server) {
            let read = |name| Screen::read(&folder(server).join(format!("{case:?}-{name}")));
            let (auto, plain) = (read("auto")?, read("plain")?);
            let cells = |it: &Screen| {
                format!(
                    "{:.2} | {:.3} | {:.1} | {}",
                    it.fps, it.error_ms, it.latency_ms, it.dropped
                )
            };
            let with = Some(case.words().concat()).filter(|it| !it.is_empty());
            println!(
                "| {} | {:.2} | {}| {} | {} |",
                server.split(':').next().unwrap_or(server),
                auto.refresh_hz,
                with.map(|it| format!("`{it}` ")).unwrap_or_default(),
                cells(&auto),
                cells(&plain)
            );
            if !case.is_met_by(&auto, &plain) {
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
    let commands = Case::all_on(server).iter().map(|case| case.commands(server));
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
