use crate::{Folder, assert_near};

#[test]
fn the_summary_has_its_documented_fields() {
    let summary = Folder::new().json("simulate --refresh 59.94 --reported 59 --jitter 2");
    assert_eq!(summary["mode"], "vsync");
    assert_eq!(summary["timing_source"], "estimated");
    assert_eq!(summary["notices"], serde_json::json!([]));
    assert_eq!(summary["findings"][0]["kind"], "steady");
    for (field, value, tolerance) in [
        ("frames", 3597.0, 1.0),
        ("seconds", 60.0, 0.02),
        ("fps", 59.94, 0.02),
        ("target_hz", 60.0, 0.0),
        ("reported_refresh_hz", 59.0, 0.0),
        ("measured_refresh_hz", 59.94, 0.001),
        ("animation_error_ms", 0.0, 0.002),
        ("missed_refreshes", 0.0, 0.0),
        ("tears", 0.0, 0.0),
        ("latency_ms", 15.7, 0.1),
    ] {
        assert_near(&summary[field], value, tolerance);
    }
}

#[test]
fn the_classic_loops_show_their_faults() {
    let folder = Folder::new();
    for (arguments, error_ms, kind) in [
        ("--jitter 2 --motion raw-delta", 0.67, "animation-error"),
        ("--refresh 120 --mode vsync --motion per-frame", 8.33, "animation-error"),
        ("--refresh 144 --mode limiter --compositor", 3.33, "uneven-cadence"),
        ("--mode limiter --load 1..13", 4.0, "work-over-budget"),
        ("--limiter sleep-ms", 0.0, "limiter-misses-target"),
    ] {
        let summary = folder.json(&format!("simulate {arguments}"));
        assert_near(&summary["animation_error_ms"], error_ms, 0.1);
        assert_eq!(summary["findings"][0]["kind"], kind, "{summary}");
    }
}

#[test]
fn findings_give_the_evidence_and_what_to_try() {
    let text = |arguments| {
        Folder::new().run(arguments).stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let near_cap = text("simulate --refresh 59.94 --mode limiter --compositor");
    assert!(
        near_cap.contains("60.00 fps on a 59.94 Hz monitor, a frame is skipped every 16.67 s.")
    );
    assert!(near_cap.ends_with("try the mode `vsync`."));
    let healthy = text("simulate --refresh 144");
    assert!(healthy.contains("Smooth.") && healthy.ends_with("try the mode `vsync`."));
    assert!(text("simulate --frames 20").contains("Too few frames to judge"));
}

#[test]
fn a_verdict_says_what_the_run_shows() {
    for (arguments, grade, kind, words) in [
        (
            "--refresh 120 --queue 3 --hitch 50@5",
            "stutters",
            "recurring-hitch",
            "Every 5.00 s, the program's own work took up to 51.0 ms",
        ),
        (
            "--duration 30 --at 20 hz=30,load=50",
            "stutters",
            "work-over-budget",
            "from 20.0 to 30.0 s",
        ),
        (
            "--refresh 60 --hz 90",
            "smooth",
            "tearing",
            "90 fps is more than a 60 Hz monitor can show",
        ),
        ("--hz 50 --refresh 60", "smooth", "steady", "on time"),
        ("--refresh 144 --load 2..22", "stutters", "work-over-budget", "does not fit"),
        (
            "--refresh 60 --reported none --queue 2 --load 25",
            "stutters",
            "work-over-budget",
            "does not fit",
        ),
        ("--mode limiter --load 10 --gpu 10", "smooth", "tearing", "part-way down"),
        ("--refresh 144 --vrr 48 --mode limiter", "smooth", "steady", "on time"),
        (
            "--refresh 144 --vrr 48 --mode limiter --load 18",
            "stutters",
            "work-over-budget",
            "does not fit",
        ),
        ("--refresh 40 --reported 60", "smooth", "slow-monitor", "only 40.00"),
        ("--refresh 61", "smooth", "steady", "61.00 Hz"),
        ("--refresh 360 --compositor --feedback", "smooth", "steady", "360.00 Hz"),
        (
            "--refresh 144 --vrr 48 --hz 24 --feedback",
            "smooth",
            "animation-error",
            "other amounts of time",
        ),
        (
            "--refresh 120 --mode vsync --motion per-frame",
            "smooth",
            "animation-error",
            "200% of real time",
        ),
        (
            "--mode limiter --hz 40 --refresh 240 --vrr 30 --load 25",
            "smooth",
            "steady",
            "no time to spare",
        ),
        ("--load 200 --steady", "stutters", "low-frame-rate", "Under 24 fps"),
        (
            "--mode limiter --hz 114 --refresh 165 --compositor",
            "stutters",
            "uneven-cadence",
            "1 or 2 refreshes",
        ),
        (
            "--refresh 144 --motion per-frame",
            "stutters",
            "animation-error",
            "other amounts of time",
        ),
        ("--mode uncapped --reported none", "smooth", "tearing", "Without vsync"),
        ("--at 10 blank=3", "stutters", "irregular-frames", "from 10.0 to 13.0 s"),
    ] {
        let summary = Folder::new().json(&format!("simulate {arguments}"));
        let findings = summary["findings"].as_array().unwrap();
        assert!(
            summary["grade"] == grade && findings[0]["kind"] == kind && findings.len() == 1,
            "{arguments}: {findings:?}"
        );
        assert!(findings[0]["message"].as_str().unwrap().contains(words), "{findings:?}");
    }
}

#[test]
fn a_report_on_the_log_agrees_with_the_run() {
    for arguments in [
        "--refresh 144 --queue 2",
        "--hitch 40@2",
        "--hz 90",
        "--mode uncapped --compositor --load 3",
    ] {
        let folder = Folder::new();
        folder.write("run.csv", "replaced");
        let run = folder.json(&format!("simulate {arguments} --log run.csv --force"));
        let report = &folder.json("report run.csv")["streams"][0];
        assert_eq!(report["frames"], run["frames"]);
        assert_eq!(report["findings"], run["findings"]);
        assert_near(&report["fps"], run["fps"].as_f64().unwrap(), 0.002);
        assert_near(
            &report["animation_error_ms"],
            run["animation_error_ms"].as_f64().unwrap(),
            0.05,
        );
    }
}

#[test]
fn a_script_changes_the_machine_in_mid_run() {
    let folder = Folder::new();
    let moved = folder.json("simulate --at 10 refresh=144 --at 5 lapse=0.7 --at 20 hide=30,move");
    assert_eq!(moved["reason"], "refresh-above-target");
    assert_near(&moved["reported_refresh_hz"], 144.0, 0.0);
    assert_near(&moved["frames"], 30.0 * 60.0, 25.0);
    assert_near(&moved["animation_error_ms"], 0.0, 0.1);
    assert!(moved["notices"][0].as_str().unwrap().contains("vsync is ignored"));

    let untold = folder.json("simulate --reported 60 --at 10 refresh=144 --at 20 hz=48");
    assert_near(&untold["reported_refresh_hz"], 60.0, 0.0);
    assert_near(&untold["measured_refresh_hz"], 144.0, 0.01);
    assert_eq!(untold["reason"], "refresh-is-multiple");
}

#[test]
fn a_bad_script_names_its_fault() {
    for (script, fault) in [
        ("soon refresh=144", "expected seconds"),
        ("5 colour=red", "with a name of refresh"),
        ("5 refresh=2", "from 10 to 1000 Hz"),
        ("5 driver=sulks", "one of honours"),
        ("5 vrr=90", "--vrr must be below"),
    ] {
        Folder::new().assert_fails(&format!("simulate --at {script}"), 2, &[fault]);
    }
}

#[test]
fn steady_steps_down_and_says_so() {
    let summary = Folder::new().json("simulate --refresh 120 --load 4..22 --steady");
    assert_eq!(summary["reason"], "stepped-down");
    assert_near(&summary["fps"], 40.0, 0.01);
    assert_near(&summary["animation_error_ms"], 0.0, 0.3);
    let finding = summary["findings"][0].to_string();
    assert!(finding.contains("stepped down") && !finding.contains("tear"), "{finding}");
}

#[test]
fn verbose_tells_each_change_of_belief_on_stderr() {
    let (folder, arguments) =
        (Folder::new(), "simulate --refresh 144 --at 5 driver=ignores --duration 9");
    let (quiet, verbose) = (folder.run(arguments), folder.run(&format!("{arguments} -v")));
    assert_eq!(quiet.stdout, verbose.stdout);
    for words in ["found refreshes at 144.00 Hz", "looking for the refreshes: ", "pacing by "] {
        assert!(verbose.stderr.contains(words) && !quiet.stderr.contains(words), "{verbose:?}");
    }
}

#[test]
fn spikes_and_a_range_of_gpu_work_reach_the_screen() {
    let folder = Folder::new();
    assert_near(&folder.json("simulate --spikes 25@10%")["missed_refreshes"], 327.0, 50.0);
    assert_near(&folder.json("simulate --load 0 --gpu 0..33.3")["fps"], 40.0, 1.0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_to_a_pipe_that_nobody_reads_can_be_interrupted() {
    use std::process::{Command, Stdio};

    let pipe = Folder::new();
    assert!(Command::new("mkfifo").arg(pipe.path("log")).status().unwrap().success());
    // One SIGINT after a second, and SIGKILL if that has not ended it in ten more.
    let output = Command::new("timeout")
        .args(["--preserve-status", "--foreground", "--signal=INT", "--kill-after=10", "1"])
        .args([env!("CARGO_BIN_EXE_steadyframe"), "simulate", "--log"])
        .arg(pipe.path("log"))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("nothing reads"));
}

#[test]
fn a_verdict_on_only_the_latest_frames_says_so() {
    let text = |frames| Folder::new().run(&format!("simulate --frames {frames}")).stdout;
    assert!(text(70_000).contains("only on the frames from 74.") && !text(600).contains("only on"));
}
