use crate::Folder;

#[test]
fn a_bad_value_names_its_flag_and_range() {
    let folder = Folder::new();
    for hz in ["0", "-1", "NaN", "inf", "-inf", "1e-300", "10001", "60/0", "fast"] {
        folder.assert_fails(&format!("--hz {hz}"), 2, &["--hz", "1 to 10000"]);
    }
    for (arguments, range) in [
        ("--swap-interval 0", "1 to 60"),
        ("--swap-interval -1", "1 to 60"),
        ("--duration -1", "0.001 to"),
        ("--duration NaN", "0.001 to"),
        ("--frames 0", "1 to"),
        ("--size 800x0", "16 to 8192"),
        ("--size big", "WxH"),
        ("--load -3", "0 to 1000"),
        ("--load 9..3", "smaller number first"),
        ("--hitch 40", "MS@SECONDS"),
        ("--mode fast", "uncapped"),
        ("--screenshot run.csv", ".png"),
        ("--force", "--log"),
    ] {
        folder.assert_fails(arguments, 2, &[arguments.split(' ').next().unwrap(), range]);
    }
    folder.assert_fails("compare --speed 0", 2, &["--speed", "0.001 to 1"]);
    folder.assert_fails("simulate --vrr 90", 2, &["--vrr", "--refresh"]);
}

#[test]
fn a_flag_implies_the_mode_that_uses_it() {
    for (arguments, mode) in [
        ("", "auto"),
        ("--hz 60000/1001 --low-latency", "auto"),
        ("--swap-interval 2 --low-latency", "vsync"),
        ("--wait before-swap --hz 30Hz", "limiter"),
        ("--limiter spin", "limiter"),
    ] {
        assert_eq!(
            Folder::new().json(&format!("simulate --frames 1 {arguments}"))["requested_mode"],
            mode
        );
    }
}

#[test]
fn a_flag_that_would_be_ignored_is_a_conflict() {
    for arguments in [
        "--mode vsync --hz 30",
        "--mode uncapped --hz 30",
        "--mode auto --swap-interval 2",
        "--mode auto --wait before-swap",
        "--mode limiter --low-latency",
        "--swap-interval 2 --hz 30",
        "--swap-interval 2 --limiter spin",
        "--wait before-swap --low-latency",
        "--size 640x360 --fullscreen",
    ] {
        let flags: Vec<_> = arguments.split(' ').filter(|word| word.starts_with("--")).collect();
        Folder::new().assert_fails(arguments, 2, &flags);
    }
    Folder::new().assert_fails("--hz 30 simulate", 2, &["simulate"]);
}

#[test]
fn help_version_and_completions_are_printed() {
    let folder = Folder::new();
    assert!(folder.run("--help").stdout.contains("Examples:"));
    assert_eq!(
        folder.run("--version").stdout.trim(),
        concat!("steadyframe ", env!("CARGO_PKG_VERSION"))
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).stdout.contains("swap-interval"));
    }
}

#[test]
fn a_path_that_cannot_be_written_fails_before_any_window() {
    let folder = Folder::new();
    folder.write("old.csv", "kept");
    folder.assert_fails("--log old.csv", 1, &["old.csv", "--force"]);
    folder.assert_fails("--log missing/run.csv", 1, &["cannot write missing/run.csv"]);
    folder.assert_fails("--log . --force", 1, &["cannot write ."]);
    folder.assert_fails("compare --screenshot missing/a.png", 1, &["cannot write missing/a.png"]);
    assert_eq!(folder.read("old.csv"), "kept");
}
