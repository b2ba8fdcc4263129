use std::time::Instant;

use rustix::process::Signal;

use crate::program::{Program, column, numbers, summary, usual_fps};
use crate::server::Server;
use crate::{assert_within, eventually, pause, secs};

pub fn await_frames(server: &Server) {
    eventually("frames", || (column(&server.path("run.csv"), "frame").len() > 20).then_some(()));
}

#[test]
#[ignore = "needs mutter"]
fn mutter_paces_each_mode() {
    for (hz, arguments, pacing, fps) in [
        (60.0, "", "vsync", 60.0),
        (75.0, "--mode vsync", "vsync", 75.0),
        (75.0, "", "limiter", 60.0),
        (60.0, "--swap-interval 2", "vsync", 30.0),
        (60.0, "--mode limiter --hz 90", "limiter", 90.0),
    ] {
        let server = Server::mutter(hz);
        let summary =
            summary(&server, &format!("{arguments} --size 640x360 --duration 4 --log run.csv"));
        assert_eq!(summary["mode"], pacing, "{summary}");
        assert_eq!(summary["reported_refresh_hz"], hz);
        assert_eq!(summary["timing_source"], "presentation-time");
        assert_within(usual_fps(&server.path("run.csv")), fps, 0.06);
    }
}

#[test]
#[ignore = "needs mutter"]
fn new_titles_do_not_freeze_mutter() {
    // Each hitch changes the title twice. A freeze would follow each change, and last over 100 ms.
    let server = Server::mutter(60.0);
    let arguments = "--hitch 40@3 --size 640x360 --duration 11 --log run.csv";
    let requests =
        Program::start_with(&server, arguments, [("WAYLAND_DEBUG", "1")]).finish().stderr;
    assert!(requests.matches("fps — vsync").count() >= 4);
    let intervals_ms = numbers(&server.path("run.csv"), "raw_delta_ms");
    let freezes = intervals_ms.iter().skip(30).filter(|&&ms| ms > 100.0).count();
    assert!(freezes <= 1, "{freezes} is more than a busy machine explains");
}

#[test]
#[ignore = "needs mutter"]
fn heavy_work_on_mutter_is_not_taken_for_a_slow_monitor() {
    let summary = summary(&Server::mutter(60.0), "--load 25 --size 640x360 --duration 4");
    assert_eq!(summary["mode"], "vsync");
    assert_eq!(summary["notices"], serde_json::json!([]));
    assert_eq!(summary["findings"][0]["kind"], "work-over-budget");
    assert!(summary["missed_refreshes"].as_u64().unwrap() > 30);
}

#[test]
#[ignore = "needs weston"]
fn weston_is_slower_than_it_reports_and_auto_stays_in_vsync() {
    let summary = summary(&Server::weston(), "--size 640x360 --duration 4");
    assert_eq!(
        (&summary["mode"], &summary["timing_source"]),
        (&"vsync".into(), &"presentation-time".into())
    );
    assert_within(summary["measured_refresh_hz"].as_f64().unwrap(), 39.0, 0.15);
    assert!(summary["notices"][0].as_str().unwrap().contains("reported as 60 Hz"));
}

#[test]
#[ignore = "needs sway"]
fn a_hidden_window_idles_and_still_ends() {
    for (arguments, hidden_s, close) in [
        ("", 10.0, Some("[title=steadyframe] kill")),
        ("--mode uncapped", 1.5, Some("[title=steadyframe] kill")),
        ("--mode limiter --hz 240", 1.5, None),
    ] {
        let server = Server::sway();
        let program = Program::start(&server, &format!("{arguments} --json --log run.csv"));
        await_frames(&server);
        server.tool("swaymsg", "workspace elsewhere");
        pause(1.0);
        assert!(program.cpu_share(hidden_s) < 0.05, "{arguments}");
        match close {
            Some(command) => drop(server.tool("swaymsg", command)),
            None => program.signal(Signal::TERM),
        }
        assert_eq!(program.finish_within_a_second().json()["timing_source"], "estimated");
    }
}

#[test]
#[ignore = "needs sway"]
fn a_hidden_window_keeps_its_duration_and_can_come_back() {
    let server = Server::sway();
    let program = Program::start(&server, "--duration 6 --json --log run.csv");
    await_frames(&server);
    for workspace in ["elsewhere", "1", "elsewhere"] {
        server.tool("swaymsg", &format!("workspace {workspace}"));
        pause(1.0);
    }
    assert_within(program.finish().json()["seconds"].as_f64().unwrap(), 6.0, 0.05);
    assert!(column(&server.path("run.csv"), "after_hidden").contains(&"1".into()));
}

#[test]
#[ignore = "needs sway"]
fn a_very_slow_frame_is_not_taken_for_a_hidden_window() {
    let server = Server::sway();
    summary(&server, "--mode limiter --load 500 --frames 6 --log run.csv");
    assert_eq!(column(&server.path("run.csv"), "after_hidden"), ["0"; 6]);
}

#[test]
#[ignore = "needs sway"]
fn auto_follows_a_new_rate_and_the_picture_a_new_scale() {
    let server = Server::sway();
    let program = Program::start(&server, "--json --log run.csv --screenshot last.png");
    await_frames(&server);
    let title_says =
        |text: &str| server.tool("swaymsg", "-t get_tree").contains(text).then_some(());
    // It can run a little faster than it reports, and auto then adds the limiter.
    eventually("vsync", || title_says("vsync"));
    server.tool("swaymsg", "-- output HEADLESS-1 mode --custom 1280x720@30Hz scale 2");
    let changed = Instant::now();
    eventually("the limiter", || title_says("— limiter 60.00 Hz"));
    assert!(changed.elapsed() < secs(2.0));
    assert_eq!(program.interrupt().json()["reported_refresh_hz"], 30.0);
    assert!(
        crate::pixels::Image::open(&server.path("last.png")).width > 1200,
        "it is drawn in real pixels"
    );
}

#[test]
#[ignore = "needs mutter and sway"]
fn frames_that_the_compositor_discards_are_dropped_and_none_is_said_to_tear() {
    let arguments = "--mode limiter --hz 90 --size 320x200 --duration 3 --log run.csv";
    let server = Server::mutter(60.0);
    let mutter = summary(&server, arguments);
    let unshown =
        column(&server.path("run.csv"), "display_ms").iter().filter(|it| it.is_empty()).count();
    assert_eq!(mutter["dropped_frames"], unshown);
    assert!(column(&server.path("run.csv"), "torn").iter().all(String::is_empty));
    assert_within(unshown as f64 / mutter["frames"].as_f64().unwrap(), 1.0 / 3.0, 0.4);

    // Headless, it calls every frame discarded, and shows them all the same.
    let sway = summary(&Server::sway(), arguments);
    assert_eq!(sway["dropped_frames"], 0);
    for summary in [mutter, sway, summary(&server, "report run.csv")] {
        assert!(!summary.to_string().contains(" tear"), "{summary}");
    }
}
