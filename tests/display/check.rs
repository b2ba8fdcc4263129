//! `steadyframe check` on real servers. Its unit tests have every simulated machine.

use std::time::Instant;

use serde_json::{Value, json};

use crate::program::Program;
use crate::rig::{LIBRARY, server_reporting};
use crate::server::Server;
use crate::{assert_within, pause, secs};

fn check(server: &Server, variables: &[(&str, &str)]) -> Value {
    let started = Instant::now();
    let program = Program::start_with(server, "check --json", variables.iter().copied());
    pause(13.0);
    let report = program.finish().json();
    assert!(started.elapsed() < secs(17.0));
    report
}

fn on_rig(hz: &str, reported_hz: f64, rig: &[(&str, &str)]) -> Value {
    let fixed = [("LD_PRELOAD", LIBRARY.to_str().unwrap()), ("RIG_TRACE", "trace"), ("RIG_HZ", hz)];
    check(&server_reporting(reported_hz), &[&fixed, rig].concat())
}

fn has(report: &Value, kind: &str) -> bool {
    report["findings"].as_array().unwrap().iter().any(|finding| finding["kind"] == kind)
}

#[test]
#[ignore = "needs Xvfb"]
fn it_finds_a_working_vsync_its_queue_and_a_wrong_report() {
    let report = on_rig("75", 60.0, &[("RIG_QUEUE", "2")]);
    let facts = ["vsync", "queue_depth", "intervals_above_1"].map(|name| report[name].clone());
    assert_eq!(facts, [json!("works"), json!(2), json!(true)], "{report}");
    assert_within(report["measured_refresh_hz"].as_f64().unwrap(), 75.0, 0.005);
    assert!(has(&report, "refresh-misreported"), "{report}");
}

#[test]
#[ignore = "needs Xvfb"]
fn it_finds_forced_vsync() {
    let report = on_rig("60", 60.0, &[("RIG_FORCED_INTERVAL", "1")]);
    assert!(report["vsync"] == "forced" && has(&report, "vsync-forced"), "{report}");
}

#[test]
#[ignore = "needs Xvfb"]
fn it_finds_ignored_vsync_and_names_an_override_but_no_path() {
    let variables = [("vblank_mode", "0"), ("__GL_SYNC_TO_VBLANK", "/home/someone")];
    let report = check(&Server::xvfb(), &variables);
    assert!(report["vsync"] == "ignored" && has(&report, "vsync-ignored"), "{report}");
    assert!(report["measured_refresh_hz"].is_null() && report["queue_depth"].is_null());
    let system = &report["system"];
    assert_eq!(system["overrides"]["vblank_mode"], "0");
    assert!(system["window_system"] == "X11" && !report.to_string().contains("someone"));
}
