use std::fs;

use rustix::process::Signal;

use crate::program::{Program, numbers, summary};
use crate::server::Server;
use crate::wayland::await_frames;
use crate::{pause, rig};

#[test]
fn a_missing_or_dead_display_is_named_and_spares_the_old_log() {
    let server = Server::none();
    fs::write(server.path("old.csv"), "kept").unwrap();
    Program::start(&server, "--log old.csv --force")
        .finish()
        .assert_fails_with(&["no display", "scripts/run"]);
    assert_eq!(fs::read_to_string(server.path("old.csv")).unwrap(), "kept");
    Program::start(&server, "check").finish().assert_fails_with(&["no display"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_dead_display_is_named() {
    let mut server = Server::xvfb();
    server.stop();
    Program::start(&server, "").finish().assert_fails_with(&["cannot connect", "DISPLAY=:"]);
    let outcome = Program::start_with(&server, "", [("WAYLAND_DISPLAY", "gone")]).finish();
    outcome.assert_fails_with(&["cannot connect", "WAYLAND_DISPLAY=gone", "unset"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn opengl_that_is_too_old_is_named() {
    let too_old = [("MESA_GL_VERSION_OVERRIDE", "2.1"), ("MESA_GLES_VERSION_OVERRIDE", "2.0")];
    let server = Server::xvfb();
    Program::start_with(&server, "--frames 1", too_old)
        .finish()
        .assert_fails_with(&["OpenGL 3.3", "driver"]);
}

#[test]
#[ignore = "needs Xvfb and sway"]
fn a_missing_library_is_named_with_its_package() {
    let (x11, wayland) = (Server::xvfb(), Server::sway());
    for (server, library, package) in [
        (&x11, "libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        (&x11, "libXrender.so.1", "libxrender1"),
        (&x11, "libXcursor.so.1", "libxcursor1"),
        (&x11, "libxkbcommon.so.0", "libxkbcommon0"),
        (&wayland, "libwayland-egl.so.1", "libwayland-egl1"),
        (&wayland, "libEGL.so.1", "libegl1"),
    ] {
        // Where their headers are installed, X11's libraries are also tried by their full paths.
        let without = [
            ("LD_PRELOAD", rig::LIBRARY.to_str().unwrap()),
            ("RIG_WITHOUT_LIBRARY", &library[..library.len() - 2]),
            ("RIG_HZ", "60"),
        ];
        let outcome = Program::start_with(server, "--frames 5", without).finish();
        outcome.assert_fails_with(&[library, package]);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn any_other_panic_shows_as_a_bug() {
    let server = Server::xvfb();
    let mut command = server.command(crate::program::BINARY);
    command.env("LD_PRELOAD", &*rig::LIBRARY).env("RIG_WITHOUT", "glViewport");
    let output = command.args(["--frames", "5"]).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(101), "{stderr}");
    assert!(stderr.contains("panicked at") && stderr.contains("glViewport"), "{stderr}");
    assert!(!stderr.contains("display server"), "{stderr}");
}

#[test]
#[ignore = "needs sway"]
fn a_lost_context_ends_the_run_clearly() {
    let server = Server::sway();
    let variables =
        [("LD_PRELOAD", rig::LIBRARY.as_os_str()), ("RIG_LOSE_CONTEXT_AT", "30".as_ref())];
    let outcome = Program::start_with(&server, "--log run.csv", variables).finish();
    outcome.assert_fails_with(&["context was lost"]);
    assert_eq!(numbers(&server.path("run.csv"), "frame").len(), 30);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_full_disk_fails_the_run() {
    let server = Server::xvfb();
    Program::start(&server, "--log /dev/full")
        .finish()
        .assert_fails_with(&["/dev/full", "No space left"]);
}

#[test]
#[ignore = "needs Xvfb and sway"]
fn a_kill_or_a_dying_server_loses_at_most_a_second_of_the_log() {
    for (start, kill_server) in
        [(Server::xvfb as fn() -> Server, false), (Server::xvfb, true), (Server::sway, true)]
    {
        let mut server = start();
        let program = Program::start(&server, "--mode limiter --log run.csv");
        await_frames(&server);
        let logged_ms =
            |server: &Server| *numbers(&server.path("run.csv"), "start_ms").last().unwrap();
        let before_ms = logged_ms(&server);
        pause(2.0);
        if kill_server {
            server.stop();
            program.finish().assert_fails_with(&["connection"]);
        } else {
            program.signal(Signal::KILL);
            program.finish();
        }
        // `before_ms` was itself behind the frames, so this is the stricter bound.
        assert!(logged_ms(&server) > before_ms + 1500.0);
        let report = summary(&server, "report run.csv");
        assert!(report["streams"][0]["frames"].as_u64().unwrap() > 80);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn closed_outputs_do_not_disturb_a_run() {
    let server = Server::xvfb();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = server.command(crate::program::BINARY);
    command.args(["--frames", "60"]).stdout(writer.try_clone().unwrap()).stderr(writer);
    assert_eq!(command.status().unwrap().code(), Some(0));
}
