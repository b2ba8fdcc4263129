use std::time::Instant;

use rustix::process::Signal;

use crate::program::{Program, column, numbers, summary, usual_fps};
use crate::server::Server;
use crate::x_window::XWindow;
use crate::{assert_within, eventually, pause, secs};

#[test]
#[ignore = "needs Xvfb"]
fn ignored_vsync_falls_back_to_the_limiter_and_says_so_once() {
    let server = Server::xvfb();
    for mode in ["auto", "vsync"] {
        let arguments = format!("--mode {mode} --duration 3 --json --log {mode}.csv");
        let outcome = Program::start(&server, &arguments).finish();
        let summary = outcome.json();
        assert_eq!(summary["mode"], "limiter");
        assert!(
            summary["reported_refresh_hz"].is_null() && summary["measured_refresh_hz"].is_null()
        );
        assert_eq!(summary["notices"].as_array().unwrap().len(), 1);
        assert_eq!(summary["findings"][0]["kind"], "vsync-ignored");
        assert_eq!(outcome.stderr.matches("vsync is ignored").count(), 1);
        assert_within(usual_fps(&server.path(&format!("{mode}.csv"))), 60.0, 0.01);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_title_goes_down_with_the_rolling_fps_and_up_again() {
    let server = Server::xvfb();
    let program = Program::start(&server, "--hitch 100@2 --size 400x300 --log run.csv");
    let window = XWindow::find(&server);
    let form: String = window.title().chars().filter(|c| !c.is_ascii_digit()).collect();
    assert_eq!(form, "steadyframe — . fps — limiter . Hz");
    let titled = [50.0..58.0, 59.0..61.0, 50.0..58.0].map(|range| {
        let fps = || window.title().split(' ').nth(2)?.parse::<f64>().ok();
        eventually("the FPS in the title", || fps().filter(|it| range.contains(it)))
    });

    program.interrupt();
    let intervals_ms = numbers(&server.path("run.csv"), "raw_delta_ms");
    let rolling = Vec::from_iter(intervals_ms.windows(60).map(|it| 60e3 / it.iter().sum::<f64>()));
    for fps in titled {
        assert!(
            rolling.iter().any(|it| (it - fps).abs() < 0.006),
            "{fps} was never the rolling FPS"
        );
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_change_the_pacing_and_the_title_follows() {
    let server = Server::xvfb();
    let program = Program::start(&server, "--mode limiter --size 640x360 --json --log run.csv");
    let window = XWindow::find(&server);
    for (keys, title) in [
        ("Up", "limiter 75.00 Hz"),
        ("4", "uncapped"),
        ("Down Down Down", "limiter 50.00 Hz"),
        ("4", "uncapped"),
        ("2", "limiter 60.00 Hz"),
        ("Right Right Right Right Right x 1", "limiter 50.00 Hz"),
    ] {
        window.press(&server, keys);
        window.await_title(title);
    }
    window.press(&server, "Escape");
    assert_eq!(program.finish().json()["requested_mode"], "auto");

    let log = server.path("run.csv");
    let mut modes = column(&log, "mode");
    modes.dedup();
    assert_eq!(modes, ["limiter", "uncapped", "limiter", "uncapped", "vsync", "auto"]);
    let work_ms = numbers(&log, "work_ms");
    assert!(work_ms.iter().any(|&ms| ms >= 50.0), "X makes a hitch");
    assert!(work_ms.last() >= Some(&10.0), "Right adds load");
    for (delta, raw) in numbers(&log, "delta_ms").into_iter().zip(numbers(&log, "raw_delta_ms")) {
        assert!(delta <= raw + 50.0, "the animation jumped {delta} ms in a frame of {raw}");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_click_on_a_tab_changes_the_mode() {
    let server = Server::xvfb();
    let _program = Program::start(&server, "--log run.csv");
    XWindow::find(&server);
    for (x, mode) in [(340, "uncapped"), (240, "limiter"), (140, "vsync"), (50, "auto")] {
        server.tool("xdotool", &format!("mousemove {x} 30 click 1"));
        eventually(mode, || column(&server.path("run.csv"), "mode").pop().filter(|it| it == mode));
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_window_at_1_hz_ends_promptly_however_it_is_asked_to() {
    let server = Server::xvfb();
    type Way<'a> = &'a dyn Fn(&Program, &XWindow);
    let ways: [Way; 4] = [
        &|program, _| program.signal(Signal::INT),
        &|program, _| program.signal(Signal::TERM),
        &|_, window| window.close(),
        &|_, window| window.press(&server, "Escape"),
    ];
    for end in ways {
        let program = Program::start(&server, "--hz 1 --wait before-swap");
        end(&program, &XWindow::find(&server));
        let asked = Instant::now();
        let outcome = program.finish();
        assert!(asked.elapsed() < secs(0.6));
        assert!(outcome.code == Some(0) && outcome.stdout.contains("frames in"), "{outcome:?}");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn frames_and_duration_end_the_run() {
    let server = Server::xvfb();
    assert_eq!(summary(&server, "--frames 1")["frames"], 1);
    assert_eq!(summary(&server, "--mode uncapped --frames 100 --log run.csv")["frames"], 100);
    assert_eq!(column(&server.path("run.csv"), "frame").len(), 100);
    let slow = summary(&server, "--mode limiter --hz 1 --duration 1.5");
    assert_eq!(slow["frames"], 2);
    assert_within(slow["seconds"].as_f64().unwrap(), 1.5, 0.1);
}

#[test]
#[ignore = "needs Xvfb"]
fn an_unmapped_or_minimised_window_idles_and_comes_back() {
    let unmap = |window: &XWindow, is_away: bool| window.set_mapped(!is_away);
    for put_away in [unmap, XWindow::set_minimised] {
        let server = Server::xvfb();
        let program = Program::start(&server, "--mode uncapped --size 320x200 --log run.csv");
        let window = XWindow::find(&server);
        put_away(&window, true);
        pause(1.0);
        assert!(program.cpu_share(2.0) < 0.05);
        put_away(&window, false);
        eventually("drawing to resume", || {
            numbers(&server.path("run.csv"), "after_hidden").contains(&1.0).then_some(())
        });
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_new_mode_of_the_monitor_is_followed() {
    let server = Server::xvfb();
    server.report_rate(60.0);
    let _program = Program::start(&server, "--mode vsync --size 320x200");
    let window = XWindow::find(&server);
    window.await_title("limiter 60.00 Hz");
    server.report_rate(144.0);
    let changed = Instant::now();
    window.await_title("limiter 144.00 Hz");
    assert!(changed.elapsed() < secs(2.0));
}

#[test]
#[ignore = "needs Xvfb"]
fn planted_faults_are_found_in_real_runs() {
    let server = Server::xvfb();
    for (arguments, kind) in [
        ("--limiter sleep-ms --hz 144 --duration 3", "limiter-misses-target"),
        ("--mode limiter --hitch 40@0.5 --duration 4", "recurring-hitch"),
        ("--mode limiter --load 25 --duration 3", "work-over-budget"),
    ] {
        let summary = summary(&server, &format!("{arguments} --size 320x200"));
        assert_eq!(summary["findings"][0]["kind"], kind, "{summary}");
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn fullscreen_asks_to_bypass_the_compositor() {
    let server = Server::xvfb();
    let _program = Program::start(&server, "--mode limiter --fullscreen");
    let window = XWindow::find(&server);
    for asks in [true, false, true] {
        eventually("the hint", || (window.asks_to_bypass_the_compositor() == asks).then_some(()));
        window.press(&server, "f");
    }
}
