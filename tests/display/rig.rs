//! The real program on the monitor of `tests/rig/monitor.rs`, measured from outside.
//!
//! Each test prints its figures. docs/benchmark.md has the command for the published ones.

use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use serde_json::Value;

use crate::program::{Program, column};
use crate::server::Server;
use crate::x_window::XWindow;
use crate::{assert_within, median, pause, secs, setting};

const SETTLING_S: f64 = 2.0;

pub static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("librig.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rig/monitor.rs");
    let options = ["--edition", "2024", "--crate-type", "cdylib", "-O", source, "-o"];
    assert!(Command::new("rustc").args(options).arg(&library).status().unwrap().success());
    library
});

#[derive(Clone, Copy)]
struct Frame {
    drawn_s: f64,
    shown_s: f64,
    synced: bool,
    green: f64,
}

struct Seen {
    frames: Vec<Frame>,
    summary: Value,
}

impl Seen {
    fn steps_s(&self) -> impl Iterator<Item = f64> {
        self.frames.windows(2).map(|pair| pair[1].shown_s - pair[0].shown_s)
    }

    fn usual_fps(&self) -> f64 {
        // 60 frames hold a whole number of cycles of each cadence that is tested.
        median(self.frames.windows(61).map(|run| 60.0 / (run[60].shown_s - run[0].shown_s)))
    }

    /// Green moves 0.25 a second. Where it turns round, its step says nothing.
    fn errors_ms(&self) -> Vec<f64> {
        let pairs = self
            .frames
            .windows(2)
            .filter(|pair| pair.iter().all(|frame| (0.03..0.97).contains(&frame.green)));
        let error_s =
            |a: Frame, b: Frame| (b.green - a.green).abs() / 0.25 - (b.shown_s - a.shown_s);
        pairs.map(|pair| error_s(pair[0], pair[1]).abs() * 1e3).collect()
    }

    fn latency_ms(&self) -> f64 {
        median(self.frames.iter().map(|frame| (frame.shown_s - frame.drawn_s) * 1e3))
    }

    fn broken_share(&self) -> f64 {
        let usual_s = median(self.steps_s());
        self.steps_s().filter(|step_s| (step_s - usual_s).abs() > 1e-3).count() as f64
            / self.frames.len() as f64
    }

    /// The bounds leave room for a machine that is busy now and then, and none for a plain loop.
    #[track_caller]
    fn assert_smooth(&self) {
        let errors_ms = self.errors_ms();
        let mean_ms = errors_ms.iter().sum::<f64>() / errors_ms.len() as f64;
        let bad = errors_ms.iter().filter(|&&ms| ms > 0.25).count();
        assert!(median(errors_ms.clone()) < 0.05);
        assert!(
            mean_ms < 1.0 && bad <= errors_ms.len() / 10,
            "mean {mean_ms} ms, {bad} bad frames"
        );
    }

    #[track_caller]
    fn assert_paced(&self, pacing: &str, fps: f64, synced: bool) {
        assert_eq!(self.summary["mode"], pacing, "{}", self.summary);
        assert_within(self.usual_fps(), fps, 0.02);
        assert!(self.frames.iter().all(|frame| frame.synced == synced));
    }
}

fn watch(hz: f64, reported_hz: f64, rig: &[(&str, &str)], arguments: &str) -> Seen {
    watch_on(&server_reporting(reported_hz), SETTLING_S, hz, rig, arguments)
}

pub fn server_reporting(hz: f64) -> Server {
    let server = Server::xvfb();
    server.report_rate(hz);
    server
}

/// The frames that are shown after `from_s`.
fn watch_on(server: &Server, from_s: f64, hz: f64, rig: &[(&str, &str)], arguments: &str) -> Seen {
    let seconds = setting("RIG_SECONDS", 5.0) + from_s - SETTLING_S;
    let hz_text = hz.to_string();
    let all_arguments = format!("{arguments} --size 640x360 --duration {seconds} --json");
    let _ = std::fs::remove_file(server.path(PRESENT.1));
    let presents = UnixDatagram::bind(server.path(PRESENT.1)).unwrap();
    let program = Program::start_with(server, &all_arguments, variables(&hz_text, rig));
    if rig.contains(&PRESENT) {
        complete_presents(server, &presents)
    } else {
        pause(seconds)
    }
    let summary = program.finish().json();
    read_trace(server, from_s, summary, &format!("{hz} Hz {rig:?} {arguments}"))
}

/// Mesa's software driver makes no presents. So this makes one on the program's window whenever the rig
/// shows a frame, and the server tells the program of it. It returns when the frames stop.
fn complete_presents(server: &Server, presents: &UnixDatagram) {
    let (window, mut shown_s, mut serial) = (XWindow::topmost(server), [0; 8], 0);
    presents.set_read_timeout(Some(secs(10.0))).unwrap();
    while presents.recv(&mut shown_s).is_ok() {
        let now = Duration::try_from(clock_gettime(ClockId::Monotonic)).unwrap();
        std::thread::sleep(secs(f64::from_ne_bytes(shown_s)).saturating_sub(now));
        serial += 1;
        window.present(serial);
        presents.set_read_timeout(Some(secs(1.0))).unwrap();
    }
}

fn variables<'a>(hz: &'a str, rig: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [&[("LD_PRELOAD", LIBRARY.to_str().unwrap()), ("RIG_TRACE", "trace"), ("RIG_HZ", hz)], rig]
        .concat()
}

fn read_trace(server: &Server, from_s: f64, summary: Value, label: &str) -> Seen {
    let trace = std::fs::read_to_string(server.path("trace")).unwrap();
    let parse = |line: &str| {
        let fields: Vec<f64> = line.split(' ').map(|field| field.parse().unwrap()).collect();
        Frame { drawn_s: fields[0], shown_s: fields[1], synced: fields[2] > 0.0, green: fields[3] }
    };
    let mut frames: Vec<Frame> = trace.lines().map(parse).collect();
    let settled_s = frames[0].shown_s + from_s;
    frames.retain(|frame| frame.shown_s > settled_s);

    let seen = Seen { frames, summary };
    let errors_ms = seen.errors_ms();
    println!(
        "\n{label}: {:.3} fps, animation error median {:.4} mean {:.4} ms, latency {:.1} ms, {:.1}% of steps uneven",
        (seen.frames.len() - 1) as f64 / seen.steps_s().sum::<f64>(),
        median(errors_ms.clone()),
        errors_ms.iter().sum::<f64>() / errors_ms.len() as f64,
        seen.latency_ms(),
        seen.broken_share() * 100.0
    );
    seen
}

const JITTER: (&str, &str) = ("RIG_JITTER_MS", "2");
const DEEP: (&str, &str) = ("RIG_QUEUE", "2");
const THREADED: (&str, &str) = ("RIG_BLOCK_IN", "query");
const PRESENT: (&str, &str) = ("RIG_PRESENTS", "presents");

#[test]
#[ignore = "needs Xvfb"]
fn a_blocking_swap_gives_a_delta_without_its_jitter() {
    for (rig, source) in [
        (&[JITTER][..], "estimated"),
        (&[JITTER, DEEP], "estimated"),
        (&[JITTER, ("RIG_BLOCK_IN", "clear")], "estimated"),
        (&[JITTER, THREADED], "estimated"),
        (&[JITTER, THREADED, DEEP], "estimated"),
        (&[JITTER, PRESENT], "present"),
    ] {
        let seen = watch(59.94, 59.0, rig, "");
        seen.assert_paced("vsync", 59.94, true);
        seen.assert_smooth();
        assert_eq!(seen.summary["timing_source"], source);
        assert_within(seen.summary["measured_refresh_hz"].as_f64().unwrap(), 59.94, 0.002);
    }
}

#[test]
#[ignore = "needs Xvfb and the SDL program"]
fn the_sdl_program_is_smooth() {
    let program =
        concat!(env!("CARGO_MANIFEST_DIR"), "/integrations/sdl/target/release/steadyframe-sdl");
    for (hz, rig) in [(59.94, JITTER), (120.0, DEEP), (144.0, DEEP)] {
        let (server, seconds) = (server_reporting(hz), setting("RIG_SECONDS", 5.0));
        let mut command = server.command(program);
        let output =
            command.arg(seconds.to_string()).envs(variables(&hz.to_string(), &[rig])).output();
        assert!(output.unwrap().status.success());
        let seen = read_trace(&server, SETTLING_S, Value::Null, &format!("SDL, {hz} Hz {rig:?}"));
        assert_within(seen.usual_fps(), hz.min(60.0), 0.02);
        assert!(seen.frames.iter().all(|frame| frame.synced));
        seen.assert_smooth();
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_simulator_agrees_with_a_real_run_on_the_raw_delta() {
    let real = watch(59.94, 59.0, &[JITTER], "--motion raw-delta");
    let model = "simulate --refresh 59.94 --reported 59 --jitter 2 --motion raw-delta";
    let simulated = crate::program::summary(&Server::none(), model);
    // The median of this distribution is 0.88 of its mean.
    assert_within(
        median(real.errors_ms()),
        0.88 * simulated["animation_error_ms"].as_f64().unwrap(),
        0.4,
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn a_faster_monitor_gets_the_target_without_tearing() {
    for (hz, rig) in
        [(120.0, &[][..]), (144.0, &[]), (144.0, &[THREADED]), (144.0, &[DEEP, PRESENT])]
    {
        let seen = watch(hz, hz, rig, "");
        seen.assert_paced("limiter", 60.0, true);
        seen.assert_smooth();
    }
    let blind = watch(144.0, 144.0, &[DEEP], "");
    blind.assert_paced("limiter", 60.0, true);
    blind.assert_smooth();
    assert_eq!(blind.summary["timing_source"], "estimated");
}

#[test]
#[ignore = "needs Xvfb"]
fn a_slower_monitor_gets_the_plain_limiter() {
    watch(50.0, 50.0, &[], "").assert_paced("limiter", 60.0, false);
}

#[test]
#[ignore = "needs Xvfb"]
fn forced_vsync_is_noticed_and_a_swap_interval_still_kept() {
    let forced = [("RIG_FORCED_INTERVAL", "1")];
    let seen = watch(60.0, 60.0, &forced, "--hz 144");
    seen.assert_paced("vsync", 60.0, true);
    assert!(seen.summary["notices"][0].as_str().unwrap().contains("vsync is forced"));
    watch(60.0, 60.0, &forced, "--swap-interval 2").assert_paced("vsync", 30.0, true);
}

#[test]
#[ignore = "needs Xvfb"]
fn low_latency_shortens_the_way_to_the_screen() {
    let (plain, low) = (watch(60.0, 60.0, &[], ""), watch(60.0, 60.0, &[], "--low-latency"));
    assert!(plain.latency_ms() > 14.0 && low.latency_ms() < 12.0);
    assert!(low.broken_share() < 0.15);
}

#[test]
#[ignore = "needs Xvfb"]
fn pacing_comes_back_after_a_blank_screen() {
    for (hz, pacing) in [(60.0, "vsync"), (144.0, "limiter")] {
        let seen = watch_on(&server_reporting(hz), 7.0, hz, &[("RIG_BLANK", "1.5,3.5")], "");
        seen.assert_paced(pacing, 60.0, true);
        seen.assert_smooth();
        assert_eq!(seen.summary["notices"], serde_json::json!([]));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_lapse_of_vsync_is_capped_and_vsync_comes_back() {
    const LAPSE: (&str, &str) = ("RIG_LAPSE", "1.5,2.2");
    let seen = watch_on(&server_reporting(60.0), 1.0, 60.0, &[LAPSE], "");
    let lapsed = seen.frames.iter().filter(|frame| !frame.synced).count();
    assert!((20..=42 + 18).contains(&lapsed), "{lapsed} frames in 0.7 s");

    for rig in [&[LAPSE][..], &[LAPSE, DEEP, PRESENT]] {
        let seen = watch_on(&server_reporting(60.0), 5.5, 60.0, rig, "");
        seen.assert_paced("vsync", 60.0, true);
        seen.assert_smooth();
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_present_time_is_not_called_the_screens_with_vsync_off_or_under_a_compositor() {
    let server = server_reporting(60.0);
    let measured_frames = |rig: &[_], arguments: &str| {
        let arguments = format!("{arguments} --load 8 --log run.csv --force");
        let seen = watch_on(&server, 1.0, 60.0, rig, &arguments);
        assert_eq!(seen.summary["timing_source"], "estimated");
        let sources = column(&server.path("run.csv"), "display_source");
        sources.iter().filter(|source| *source != "estimated").count()
    };
    assert_eq!(measured_frames(&[PRESENT], "--mode limiter --hz 70"), 0);

    let _compositor = server.claim_to_composite();
    assert_eq!(measured_frames(&[PRESENT], ""), 0);
}

/// Where the block's left edge is in a lane's row, to a fraction of a pixel, unless it is at an end.
fn block_edge(reds: &[u8]) -> Option<f64> {
    let (track, ground) = (&reds[14..632], 0x23);
    let x = track.iter().position(|&red| red > ground).filter(|x| (42..574).contains(x))?;
    Some(x as f64 + f64::from(255 - track[x]) / f64::from(255 - ground))
}

#[test]
#[ignore = "needs Xvfb"]
fn the_lanes_move_with_the_errors_that_their_labels_give() {
    let (server, pixels_per_s) = (server_reporting(144.0), 658.0 / 1.5);
    let rig = [("RIG_ROWS", "300,213,126,39"), PRESENT, DEEP];
    let frames = watch_on(&server, SETTLING_S, 144.0, &rig, "--scene lanes --no-hud").frames;
    let rows = std::fs::read(server.path("rows")).unwrap();
    let pictures = &rows.as_chunks::<{ 4 * 640 }>().0[rows.len() / (4 * 640) - frames.len()..];
    let is_on_time = |from: usize, to: usize| {
        ((frames[to].shown_s - frames[from].shown_s) * 144.0).round() == (to - from) as f64
    };

    for (lane, (fps, label_ms)) in
        [(60.0, 0.0), (60.0, 3.33), (143.0, 0.1), (30.0, 2.22)].into_iter().enumerate()
    {
        let edge = |index: usize| block_edge(&pictures[index][640 * lane..][..640]);
        let changes = Vec::from_iter((20..frames.len()).filter(|&it| edge(it) != edge(it - 1)));
        // A refresh that this machine misses is no part of any lane's model.
        let steps =
            changes.windows(2).filter(|it| is_on_time(it[0] - 20, it[1])).filter_map(|it| {
                let moved_s = (edge(it[1])? - edge(it[0])?) / pixels_per_s;
                Some((moved_s, frames[it[1]].shown_s - frames[it[0]].shown_s))
            });
        let (moved_s, errors_ms): (Vec<f64>, Vec<f64>) =
            steps.map(|(moved_s, shown_s)| (moved_s, (moved_s - shown_s).abs() * 1e3)).unzip();
        let error_ms = errors_ms.iter().sum::<f64>() / errors_ms.len() as f64;
        println!("lane {lane}: {error_ms:.3} ms in {} steps", errors_ms.len());
        assert!((error_ms - label_ms).abs() < 0.1 + 0.1 * label_ms, "lane {lane}: {error_ms} ms");
        assert_within(moved_s.len() as f64 / moved_s.iter().sum::<f64>(), fps, 0.03);
    }
}
