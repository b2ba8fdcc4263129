use crate::{Folder, assert_near};

/// A PresentMon capture of programs that each show a frame on every refresh at 50 Hz.
fn capture(names: &[&str], frames: usize) -> String {
    let mut text = "Application,ProcessID,SwapChainAddress,SyncInterval,MsBetweenPresents,MsBetweenDisplayChange\n".to_owned();
    for (id, name) in (0..frames).flat_map(|_| names.iter().enumerate()) {
        text += &format!("{name},{id},0x1,1,20.0,20.0\n");
    }
    text
}

/// Logs that users have stored must open in every later version. Never rewrite this fixture.
#[test]
fn a_log_of_format_1_opens_whole() {
    let folder = Folder::new();
    folder.write("stored.csv", include_str!("../fixtures/log-format-1.csv"));
    let stream = &folder.json("report stored.csv")["streams"][0];
    assert_eq!((&stream["name"], &stream["frames"]), (&"stored.csv".into(), &90.into()));
    assert_near(&stream["frame_time_ms"]["max"], 50.0, 0.001);
    assert_eq!(stream["missed_refreshes"], 6);
    assert_eq!(stream["findings"][0]["kind"], "recurring-hitch");
}

#[test]
fn streams_stand_side_by_side_and_can_be_picked() {
    let folder = Folder::new();
    folder.write("a.csv", capture(&["game.exe", "dwm.exe"], 100));
    folder.write("b.csv", capture(&["game.exe"], 60));
    let text = folder.run("report a.csv b.csv").stdout;
    let heading: Vec<_> =
        text.lines().find(|line| line.starts_with("     ")).unwrap().split_whitespace().collect();
    assert_eq!(heading, ["game.exe", "(a.csv)", "game.exe", "(b.csv)"]);
    assert!(text.ends_with("\n  dwm.exe: 50.0 fps on the screen, 2.0 s long\n"), "{text}");
    assert!(!text.contains("unknown") && !text.contains("latency") && !text.contains("--"));

    for (process, count) in [("GAME", 2), ("dwm.exe", 1), ("1", 1)] {
        let report = folder.json(&format!("report a.csv b.csv --process {process}"));
        assert_eq!(report["streams"].as_array().unwrap().len(), count);
    }
    folder.assert_fails("report a.csv --process other", 1, &["other", "dwm.exe, game.exe"]);
}

#[test]
fn names_stay_text_in_the_terminal_the_json_and_the_chart() {
    let folder = Folder::new();
    folder.write("a.csv", capture(&["<script>&\u{1b}[2J\u{202e}.exe"], 100));
    let text = folder.run("report a.csv --svg chart.svg").stdout;
    let svg = folder.read("chart.svg");
    assert!(text.contains(r"<script>&\u{1b}[2J\u{202e}.exe"));
    assert!(
        svg.contains(r"&lt;script&gt;&amp;\u{1b}")
            && !svg.contains("<script")
            && !svg.contains('\u{1b}')
    );

    let name = "a\u{9b}2J\u{7f}\u{200f}\u{61c}\u{2067}é.exe";
    folder.write("b.csv", capture(&[name], 100));
    assert_eq!(folder.json("report b.csv")["streams"][0]["name"], name);
    let [json, text] =
        ["--json", "--svg chart.svg"].map(|it| folder.run(&format!("report b.csv {it}")).stdout);
    for output in [json, text, folder.read("chart.svg")] {
        assert!(
            output.chars().all(|it| it == 'é' || it == '\n' || it.is_ascii() && !it.is_control())
        );
    }
}

#[test]
fn a_slip_in_the_arguments_cannot_overwrite_a_capture() {
    let folder = Folder::new();
    folder.write("a.csv", "kept");
    folder.assert_fails("report --svg a.csv b.csv", 2, &["--svg", ".svg"]);
    assert_eq!(folder.read("a.csv"), "kept");
}

#[test]
fn a_cut_last_line_is_reported_and_the_rest_is_read() {
    let folder = Folder::new();
    folder.write("a.csv", capture(&["game.exe"], 100) + "game.exe,0,0x");
    assert!(folder.run("report a.csv").stderr.contains("last line, 102, was cut short"));
    assert_eq!(folder.json("report a.csv")["streams"][0]["frames"], 100);
}

#[test]
fn errors_name_the_file() {
    let folder = Folder::new();
    folder.write("notes.txt", "dear diary\n");
    folder.assert_fails("report notes.txt", 1, &["notes.txt", "not a steadyframe log"]);
    folder.assert_fails("report absent.csv", 1, &["cannot read absent.csv"]);
}

#[test]
fn a_report_and_its_chart_open_with_the_verdict() {
    let (folder, even) = (Folder::new(), capture(&["game.exe"], 250));
    let rows = even.split_once('\n').unwrap().1;
    folder.write("a.csv", format!("{even}game.exe,0,0x1,1,200.0,200.0\n{rows}"));
    let text = folder.run("report a.csv --svg chart.svg").stdout;
    let opening = "game.exe: 49.1 fps on the screen, 10.2 s long\nStutters: some frames come late.\n\
                   - One frame, at 5.0 s, stayed for 200.0 ms, where about 20 was usual.";
    assert!(text.starts_with(opening), "{text}");
    let svg = folder.read("chart.svg");
    assert!(
        svg.contains("Stutters: some frames come late.") && svg.contains("49.1 fps on the screen")
    );
    assert_eq!(svg.matches(r##"opacity="0.25" fill="#E69F00""##).count(), 1, "one shaded episode");

    let later = &folder.json("report a.csv --from 6 --to 9")["streams"][0];
    assert_eq!((&later["frames"], &later["findings"][0]["kind"]), (&150.into(), &"steady".into()));
    assert_eq!(
        folder.json("report a.csv --from 4")["streams"][0]["hitches"][0]["at_seconds"],
        4.98
    );
    folder.assert_fails("report a.csv --from 9 --to 6", 2, &["--to 6", "--from 9"]);
    folder.assert_fails("report a.csv --from 60", 1, &["its last is at 10.2 s"]);
}

#[test]
fn a_summary_is_skipped_and_an_unreadable_file_costs_only_its_own_report() {
    let folder = Folder::new();
    folder.write("a.csv", capture(&["game.exe"], 100));
    folder.write("a_summary.csv", "0.1% Min FPS,1% Min FPS,Average FPS\n1,2,3\n");
    folder.write("notes.csv", "dear diary\n");
    let notes = &folder.json("report a_summary.csv a.csv")["notes"];
    assert!(notes[0].as_str().unwrap().starts_with("a_summary.csv is skipped"));
    folder.assert_fails("report a_summary.csv", 1, &["summary", "no frames"]);

    let outcome = folder.run("report notes.csv a.csv absent.csv --json");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.code, &report["streams"][0]["frames"]), (Some(1), &100.into()));
    assert_eq!(report["errors"].as_array().unwrap().len(), 2);
    assert!(outcome.stderr.contains("notes.csv") && outcome.stderr.contains("absent.csv"));
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let (folder, text) = (Folder::new(), capture(&["game.exe"], 100));
    folder.write("in.svg", &text);
    std::fs::hard_link(folder.path("in.svg"), folder.path("same.svg")).unwrap();
    for output in ["in.svg", "./in.svg", "same.svg"] {
        folder.assert_fails(
            &format!("report in.svg --svg {output}"),
            1,
            &["would replace the input"],
        );
    }
    assert_eq!(folder.read("in.svg"), text);
    folder.assert_fails("--log run.png --screenshot ./run.png", 1, &["run.png", "one file"]);
    assert!(!folder.path("run.png").exists());
}
