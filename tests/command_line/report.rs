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
    let heading: Vec<_> = text.lines().next().unwrap().split_whitespace().collect();
    assert_eq!(heading, ["game.exe", "(a.csv)", "dwm.exe", "game.exe", "(b.csv)"]);
    assert!(text.contains("unknown") && text.contains("slowest 1%") && !text.contains("--"));

    for (process, count) in [("GAME", 2), ("dwm.exe", 1), ("1", 1)] {
        let report = folder.json(&format!("report a.csv b.csv --process {process}"));
        assert_eq!(report["streams"].as_array().unwrap().len(), count);
    }
    folder.assert_fails("report a.csv --process other", 1, &["other", "dwm.exe, game.exe"]);
}

#[test]
fn names_stay_text_in_the_terminal_and_the_chart() {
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
