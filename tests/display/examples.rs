//! The programs in `examples/`.

use std::path::Path;

use crate::program::BINARY;
use crate::server::Server;
use crate::x_window::XWindow;
use crate::{assert_within, pause};

fn run(server: &Server, example: &str, arguments: &str) -> String {
    let path = Path::new(BINARY).with_file_name("examples").join(example);
    server.tool(path.to_str().unwrap(), arguments)
}

/// The rate that each window of `examples/window.rs` ended at.
fn windows_fps(server: &Server, targets: &str) -> Vec<f64> {
    let output = run(server, "window", targets);
    output.lines().map(|line| line.trim_end_matches(" fps").parse().unwrap()).collect()
}

#[test]
#[ignore = "needs Xvfb"]
fn the_examples_run() {
    let server = Server::xvfb();
    assert_eq!(run(&server, "no_window", "").lines().count(), 4);
    let emulator = run(&server, "emulator", "");
    assert!(
        emulator.contains("0.99736") && emulator.contains("0 underruns, 0 overruns"),
        "{emulator}"
    );
    assert_within(windows_fps(&server, "")[0], 60.0, 0.2);
}

#[test]
#[ignore = "needs Xvfb and mutter"]
fn two_windows_keep_their_own_rates() {
    for server in [Server::xvfb(), Server::mutter(60.0)] {
        let fps = windows_fps(&server, "60 20");
        assert_within(fps[0], 60.0, 0.2);
        assert_within(fps[1], 20.0, 0.2);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_hidden_window_does_not_slow_another() {
    let server = Server::xvfb();
    let fps = std::thread::scope(|scope| {
        let program = scope.spawn(|| windows_fps(&server, "60 30"));
        XWindow::topmost(&server);
        pause(1.5);
        XWindow::topmost(&server).set_mapped(false);
        program.join().unwrap()
    });
    assert_within(fps[0], 60.0, 0.2);
}
