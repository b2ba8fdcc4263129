use std::fs;

use rustix::process::Signal;

use crate::program::{Program, column, numbers, summary};
use crate::server::Server;
use crate::wayland::await_frames;
use crate::x_window::XWindow;
use crate::{eventually, pause, setting};

const ARGUMENTS: &str = "--size 640x360 --json --log run.csv";

/// Checks that frames still come, that the run ends well, and that its log has every frame.
fn assert_carries_on(server: &Server, program: Program) {
    let logged = || column(&server.path("run.csv"), "frame").len();
    let before = logged();
    eventually("more frames", || (logged() > before + 30).then_some(()));
    let frames = program.interrupt().json()["frames"].clone();
    assert_eq!(summary(server, "report run.csv")["streams"][0]["frames"], frames);
}

/// `ENDURANCE_SECONDS=600` is the long form.
#[test]
#[ignore = "needs Xvfb and mutter"]
fn memory_and_descriptors_stay_flat() {
    let servers = [Server::xvfb(), Server::mutter(60.0)];
    let programs = servers.each_ref().map(|server| Program::start(server, ARGUMENTS));
    let usage = |program: &Program| {
        // Not the resident size: the kernel drops idle pages of libraries, which would hide a leak,
        // and shared memory steps up with each buffer that a slow compositor makes the driver add.
        let status = fs::read_to_string(program.proc_path("status")).unwrap();
        let own = status
            .lines()
            .filter(|line| ["RssAnon:", "VmSwap:"].iter().any(|name| line.starts_with(name)));
        let kib: usize =
            own.map(|line| line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()).sum();
        (kib, fs::read_dir(program.proc_path("fd")).unwrap().count())
    };
    pause(5.0);
    let before = programs.each_ref().map(usage);
    pause(setting("ENDURANCE_SECONDS", 10.0));
    for ((server, program), (kib, descriptors)) in servers.iter().zip(programs).zip(before) {
        let now = usage(&program);
        println!("KiB and descriptors: {:?} became {now:?}", (kib, descriptors));
        assert!(now.0 < kib + 2048 && now.1 <= descriptors + 1);
        assert_carries_on(server, program);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_thousand_resizes() {
    let server = Server::xvfb();
    let program = Program::start(&server, ARGUMENTS);
    let window = XWindow::find(&server);
    for step in 0..1000 {
        window.resize(1 + step * 37 % 1200, 1 + step * 53 % 700);
        pause(0.004);
    }
    assert_carries_on(&server, program);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_thousand_mode_switches() {
    let server = Server::xvfb();
    let program = Program::start(&server, ARGUMENTS);
    XWindow::find(&server).press(&server, &"2 3 4 1 ".repeat(250));
    assert_carries_on(&server, program);
    let [animated, real] = ["delta_ms", "raw_delta_ms"]
        .map(|name| numbers(&server.path("run.csv"), name).iter().sum());
    crate::assert_within(animated, real, 0.03);
}

#[test]
#[ignore = "needs Xvfb and sway"]
fn being_stopped_and_continued() {
    for server in [Server::xvfb(), Server::sway()] {
        let program = Program::start(&server, ARGUMENTS);
        await_frames(&server);
        program.signal(Signal::STOP);
        pause(1.5);
        program.signal(Signal::CONT);
        assert_carries_on(&server, program);
        let longest = |name| numbers(&server.path("run.csv"), name).into_iter().fold(0.0, f64::max);
        assert!(longest("raw_delta_ms") > 1400.0 && longest("delta_ms") <= 250.0);
    }
}

#[test]
#[ignore = "needs Xvfb and sway"]
fn outputs_being_added_rescaled_and_removed() {
    let host = Server::xvfb();
    let server = Server::sway_on(&host);
    let program = Program::start(&server, ARGUMENTS);
    await_frames(&server);
    for command in [
        "create_output",
        "output X11-2 scale 2",
        "[title=steadyframe] move output X11-2",
        "output X11-2 scale 1.5",
    ] {
        server.tool("swaymsg", command);
        pause(0.6);
    }
    XWindow::topmost(&host).close();
    eventually("the output to go", || {
        (!server.tool("swaymsg", "-t get_outputs").contains("X11-2")).then_some(())
    });
    server.tool("swaymsg", "[title=steadyframe] focus");
    assert_carries_on(&server, program);
}
