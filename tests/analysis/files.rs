use std::io::repeat;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use steadyframe::analysis::{Figures, Verdict};
use steadyframe::capture::{ReadError, read};

use crate::{kinds, stream, verdict};

const LOG: &str = include_str!("../fixtures/log-format-1.csv");

const PRESENTMON: &str = "\
Application,ProcessID,SwapChainAddress,SyncInterval,MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed,MsCPUBusy,AnimationTime
game.exe,7,0xA,1,10.0,10.0,6.0,4.0,100.0
dwm.exe,8,0xB,1,50.0,50.0,1.0,1.0,NA
game.exe,7,0xA,1,10.0,NA,NA,4.0,NA
game.exe,7,0xA,1,10.5,20.0,8.0,4.0,121.5
game.exe,7,0xA,1,9.5,10.0,7.0,4.0,131.0
";

const PRESENTMON_2: &str = "\
Application,ProcessID,SwapChainAddress,SyncInterval,FrameTime,CPUBusy,DisplayLatency,DisplayedTime,AnimationError
game.exe,7,0xA,1,10.0,4.0,30.0,20.0,NA
game.exe,7,0xA,1,10.0,4.0,NA,NA,NA
game.exe,7,0xA,1,10.0,4.0,12.0,10.0,1.5
game.exe,7,0xA,1,10.0,4.0,11.0,10.0,-0.5
";

/// As OCAT saves it, with the machine's description in the first row only.
const PRESENTMON_1: &str = "\
//Ignore=true
Application,ProcessID,SwapChainAddress,Dropped,msBetweenPresents,msBetweenDisplayChange,Motherboard,OS
game.exe,7,0xA,0,10.0,10.0,\"Board, rev. 2\",Windows
game.exe,7,0xA,1,15.0,0.0
game.exe,7,0xA,0,5.0,20.0
";

fn mangohud(frame_time: f64, row_every_ms: u64) -> String {
    let rows =
        (0..100).map(|row| format!("50,{frame_time},3.5,{}\n", row * row_every_ms * 1_000_000));
    "os,cpu\nLinux,Some CPU\nfps,frametime,cpu_load,elapsed\n".to_owned()
        + &rows.collect::<String>()
}

const FRAPS: &str = "Frame, Time (ms)\n    1,     0.000\n    2,    12.500\n    3,    20.000\n";

fn figures(text: impl AsRef<[u8]>) -> Figures {
    verdict(text).figures
}

fn error(text: impl AsRef<[u8]>) -> String {
    format!("{:#}", read(text.as_ref(), "file").expect_err("the file is refused"))
}

#[test]
fn presentmon_streams_are_parted_and_judged_between_displayed_frames() {
    assert_eq!(read(PRESENTMON.as_bytes(), "file").unwrap().streams.len(), 2);
    let game = figures(PRESENTMON);
    assert_eq!((game.whole.frames, game.fps), (4, Some(100.0)));
    assert_eq!(
        (game.animation_error_ms, game.latency_ms, game.whole.missed_refreshes),
        (Some(1.0), Some(11.0), Some(1))
    );
    let game = figures(PRESENTMON_2);
    assert_eq!(
        (game.fps, game.animation_error_ms, game.whole.missed_refreshes),
        (Some(100.0), Some(1.0), Some(1))
    );
}

#[test]
fn what_a_file_cannot_tell_is_unknown() {
    let game = figures(PRESENTMON_1);
    assert_eq!((game.whole.frames, game.fps), (3, Some(100.0)));
    assert_eq!(
        (game.animation_error_ms, game.latency_ms, game.low_1_percent_fps),
        (None, None, None)
    );
    assert_eq!(figures(mangohud(20.0, 20)).whole.missed_refreshes, None);
    let estimated = figures(LOG.replace("simulated", "estimated"));
    assert_eq!((estimated.animation_error_ms, estimated.latency_ms), (None, None));
}

#[test]
fn lows_are_the_rate_of_the_slowest_frames() {
    let rows = ["100,10\n".repeat(990), "25,40\n".repeat(9), "7.1,140\n".into()].concat();
    let run = figures(format!("fps,frametime\n{rows}"));
    assert_eq!((run.low_1_percent_fps, run.low_0_1_percent_fps), (Some(20.0), Some(7.1429)));
    assert_eq!(run.frame_time_ms.map(|ms| (ms.p99, ms.max)), Some((10.0, 140.0)));
}

#[test]
fn mangohud_units_and_samples_are_recognised() {
    for frame_time in [20.0, 20_000.0] {
        let (frames, samples) =
            (figures(mangohud(frame_time, 20)), figures(mangohud(frame_time, 100)));
        assert_eq!(
            (frames.sampled, frames.fps, frames.whole.seconds),
            (false, Some(50.0), Some(2.0))
        );
        assert_eq!(
            (samples.sampled, samples.fps, samples.low_1_percent_fps),
            (true, Some(50.0), None)
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [LOG, PRESENTMON, PRESENTMON_2, FRAPS, &mangohud(20.25, 20)] {
        let utf16 = format!("\u{feff}{}", text.replace(',', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let quoted = text
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")))
            .collect::<String>();
        let variants: [Vec<u8>; 10] = [
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace(',', ";").replace('.', ",").into(),
            text.to_uppercase().into(),
            text.replace('\n', ",,\n,,,\n\n").into(),
            format!("My 27\" monitor; \"first try\n\n{}", text.trim_end()).into(),
            text.replace(',', " , ").into(),
            quoted.into(),
            utf16,
        ];
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(
                format!("{:?}", figures(variant)),
                format!("{:?}", figures(text)),
                "variant {index}"
            );
        }
    }
}

#[test]
fn a_damaged_row_is_refused_by_line_and_cause() {
    for (damaged, message) in [
        ("ten", "msbetweenpresents 'ten' is not a number"),
        ("", "msbetweenpresents '' is not a number"),
        ("inf", "msbetweenpresents 'inf' is not a number"),
        ("10,5", "it has 10 fields, and the header has 9"),
        ("\"1,050\"", "another decimal mark"),
        ("\"10.5", "quotation mark"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!(
                "title\n{}",
                PRESENTMON.replace("10.5", damaged).replace("\ndwm", "\n\ndwm")
            );
            let error = error(text.replace('\n', line_end));
            assert!(
                error.starts_with("line 7: ") && error.contains(message),
                "{line_end:?} {error}"
            );
        }
    }
    assert!(error(LOG.replace(",1\n", ",2\n")).contains("a newer one may"));
    assert!(error(LOG.replace("\n40,", "\n41,")).contains("does not follow frame 41"));
    assert!(
        error(format!("{PRESENTMON}Total,36,,5,90.0,90.0,22.0,17.0,352.5\n")).contains("no frame")
    );
    assert!(error(LOG.replace("work_ms", "toil")).contains("work_ms is missing"));
    assert!(error(" \n").contains("empty") && error("fps,frametime\n").contains("no frames"));
}

#[test]
fn a_log_cut_at_any_byte_gives_its_whole_rows() {
    let second_row = LOG.find("\n2,").unwrap();
    for length in second_row..second_row + 600 {
        let whole_rows = LOG[..=length].matches('\n').count() as u64 - 1;
        assert_eq!(figures(&LOG[..length]).whole.frames, whole_rows);
    }
}

#[test]
fn endless_input_is_refused_at_once() {
    use std::io::Read;
    let refusal = |source: &mut dyn Read| format!("{:#}", read(source, "file").err().unwrap());
    assert!(refusal(&mut repeat(b'x')).contains("not a steadyframe log"));
    assert!(refusal(&mut PRESENTMON.as_bytes().chain(repeat(b'x'))).contains("64 KiB"));
    assert!(
        refusal(&mut PRESENTMON.as_bytes().chain(&b"\""[..]).chain(repeat(b'\n')))
            .contains("64 KiB")
    );
}

#[test]
fn presentmon_2_0_has_its_frame_time_in_two_parts() {
    let old = PRESENTMON_2.replace("FrameTime", "CPUWait").replace(",10.0,4.0,", ",6.0,4.0,");
    assert_eq!((figures(&old).fps, figures(&old).displayed_fps), (Some(100.0), Some(66.6667)));
}

#[test]
fn older_frameview_names_its_display_column_otherwise() {
    let old = PRESENTMON_1.replace("msBetweenDisplayChange", "MsBetweenDisplayChangeActual");
    assert_eq!(figures(old).displayed_fps, Some(66.6667));
}

#[test]
fn capframex_json_reads_as_its_columns_would() {
    let json = r#"{"Info": {"ProcessName": "game.exe"}, "Runs": [{"SensorData": null, "CaptureData": {
        "MsBetweenPresents": [10, 15, 5], "MsBetweenDisplayChange": [10, "NaN", 20], "PcLatency": null,
        "Dropped": [false, true, false], "PresentMode": [4, 4, 3], "SyncInterval": [0, 0, 0],
        "GpuActive": [0, 0, 0]}}]}"#;
    let (game, same) = (figures(format!("\u{feff}{json}")), figures(PRESENTMON_1));
    assert_eq!(stream(json).name, "game.exe");
    assert_eq!((game.fps, game.displayed_fps), (same.fps, same.displayed_fps));
    assert_eq!(
        (game.whole.dropped_frames, game.present_mode.unwrap().name()),
        (Some(1), "Composed: Flip")
    );
    assert!(
        error(json.replace("[4, 4, 3]", "[4]")).contains("has 3 values, and another array has 1")
    );
    assert!(error(&json[..200]).contains("line 3") && error("{}").contains("Runs"));
}

#[test]
fn capframex_json_from_presentmon_2_has_its_columns_under_the_old_names() {
    let json = r#"{"Runs": [{"CaptureData": {"MsBetweenPresents": [10, 10, 10, 10, 10, 10],
        "MsBetweenDisplayChange": [10, 30, 5, 5, 10, 10], "MsUntilDisplayed": [8, 8, 28, 23, 18, 18]}}]}"#;
    let steps_ms = Vec::from_iter(stream(json).frames.iter().map(|it| it.display_step.get()));
    assert_eq!(steps_ms, [None, Some(10.0), Some(30.0), Some(5.0), Some(5.0), Some(10.0)]);
    assert_eq!(figures(json).latency_ms, Some(19.0));

    let from_1 = json.replace("[8, 8, 28, 23, 18, 18]", "[8, 28, 23, 18, 18, 18]");
    assert_eq!(stream(from_1).frames[1].display_step.get(), Some(30.0));
}

#[test]
fn endless_json_is_refused_at_once() {
    let run = r#"{"CaptureData": {"MsBetweenPresents": [10]}},"#;
    for (start, repeated, message) in [
        (r#"{"Runs": ["#, run, "1000 runs"),
        (r#"{"Info": {"ProcessName": ""#, r#"a,\""#, "64 KiB"),
        (r#"{"Other": "#, "[1,", "nesting"),
        (r#"{"Runs": [{"CaptureData": {"MsBetweenPresents": [["#, "1,", "expected a number"),
    ] {
        let text = start.to_owned() + &repeated.repeat(100_000);
        let mut rest = text.as_bytes();
        let error = read(&mut rest, "file").unwrap_err().to_string();
        assert!(error.contains(message) && text.len() - rest.len() < 100_000, "{error}");
    }
}

#[test]
fn fraps_has_running_totals() {
    let run = figures(FRAPS);
    assert_eq!((run.whole.frames, run.fps, run.displayed_fps), (3, Some(100.0), None));
    assert_eq!(figures(format!("{FRAPS}    9,    80.000\n")).fps, Some(100.0), "over a gap");
    assert!(error(FRAPS.replace("20.000", "2.000")).starts_with("line 4: time (ms) '2.000'"));
}

#[test]
fn generated_rows_add_frames_and_no_time() {
    for generated_ms in [0, 20] {
        let rows =
            format!("g.exe,AMD AFMF,{generated_ms},10\ng.exe,Application,20,10\n").repeat(500);
        let run = verdict(format!("Application,FrameType,FrameTime,DisplayedTime\n{rows}"));
        let Figures { whole, displayed_fps, generated_frames, .. } = run.figures;
        assert_eq!(
            (whole.seconds, displayed_fps, generated_frames),
            (Some(10.0), Some(100.0), 500)
        );
        assert_eq!(kinds(&run), ["steady", "frame-generation"]);
    }
}

#[test]
fn a_row_whose_fate_is_an_error_is_neither_dropped_nor_a_hitch() {
    let even = "0,10,10\n".repeat(200);
    let rows = format!("{even}Error,10,0\nError,10,0\n0,10,30\n{even}");
    let run = verdict(format!("Dropped,MsBetweenPresents,MsBetweenDisplayChange\n{rows}"));
    assert_eq!((run.figures.whole.frames, run.figures.whole.dropped_frames), (403, Some(0)));
    assert_eq!((kinds(&run), run.hitches.len()), (vec!["steady"], 0));
}

#[test]
fn an_impossible_value_is_left_out_with_a_note() {
    let even = "1,10,10\n".repeat(200);
    for row in ["1,10,1844674407370954.75", "1,1.8e19,10", "1,-10,10"] {
        let text =
            format!("SyncInterval,MsBetweenPresents,MsBetweenDisplayChange\n{even}{row}\n{even}");
        let Figures { fps, displayed_fps, whole, .. } = figures(&text);
        assert_eq!(
            (fps, displayed_fps, whole.missed_refreshes),
            (Some(100.0), Some(100.0), Some(0))
        );
        assert_eq!(stream(&text).notes, ["one impossible value is left out"]);
    }
}

#[test]
fn display_times_that_outlast_their_presents_are_left_out_with_a_note() {
    let text = format!("MsBetweenPresents,MsBetweenDisplayChange\n{}", "10,12.5\n".repeat(1001));
    assert_eq!((figures(&text).displayed_fps, figures(&text).whole.dropped_frames), (None, None));
    assert!(stream(&text).notes[0].ends_with("12.5 s, in a capture of 10.0 s"));
}

#[test]
fn samples_that_differ_from_one_to_the_next_give_no_mean() {
    let sampled = |frame_ms: fn(u64) -> f64| {
        let rows = (0..300)
            .map(|row| format!("{},{},{row}00000000\n", 1e3 / frame_ms(row), frame_ms(row)));
        figures(format!("fps,frametime,elapsed\n{}", rows.collect::<String>())).fps
    };
    assert_eq!(sampled(|row| if row % 7 == 0 { 16.0 } else { 2.0 }), None);
    assert_eq!(sampled(|row| if row < 150 { 25.0 } else { 10.0 }), Some(70.0));
}

#[test]
fn the_game_comes_before_the_desktop_and_a_busier_overlay() {
    let tick = |at: u32| {
        let mut rows = format!(
            "dwm.exe,1,Hardware: Legacy Flip,{at}0,10\nchat.exe,2,Composed: Flip,{at}0,10\n"
        );
        if at >= 200 && at.is_multiple_of(2) {
            rows += &format!("game.exe,3,Hardware: Independent Flip,{at}0,20\n");
        }
        rows + if at < 5 { "clock.exe,4,Composed: Flip,0,10\n" } else { "" }
    };
    let rows: String = (0..1000).map(tick).collect();
    let text = format!("Application,ProcessID,PresentMode,TimeInMs,MsBetweenPresents\n{rows}");
    let streams = read(text.as_bytes(), "file").unwrap().streams;
    let ranked: Vec<_> = streams.iter().map(|it| (it.name.as_str(), it.is_minor)).collect();
    assert_eq!(
        ranked,
        [("game.exe", false), ("chat.exe", false), ("dwm.exe", true), ("clock.exe", true)]
    );
    assert_eq!(
        Verdict::of(&streams[0]).figures.whole.from_seconds,
        2.0,
        "from the file's first row"
    );
}

#[test]
fn the_desktops_pauses_are_no_freezes() {
    let rows = ["dwm.exe,16.7\n".repeat(40), "dwm.exe,450\n".into()].concat().repeat(5);
    let idle = verdict(format!("Application,MsBetweenPresents\n{rows}"));
    assert_eq!((kinds(&idle), idle.hitches.len()), (vec!["too-little-evidence"], 5));
}

#[test]
fn a_tools_summary_is_told_from_a_damaged_log() {
    for text in [
        "0.1% Min FPS,1% Min FPS,Average FPS\n1,2,3\n",
        "TimeStamp,Application,Log Name,Avg FPS\n",
        "Frames, Time (ms), Min, Max, Avg\n",
    ] {
        assert!(matches!(read(text.as_bytes(), "file"), Err(ReadError::Summary)));
    }
}

#[test]
fn the_manual_has_each_column_of_the_log() {
    let manual = include_str!("../../docs/log-format.md");
    let columns = LOG.lines().next().unwrap().split(',');
    assert_eq!(columns.filter(|name| !manual.contains(&format!("`{name}`"))).count(), 0);
}

fn damage() -> impl Strategy<Value = Vec<u8>> {
    let awkward =
        ["0", "-1", "1e17", "1e-300", "NA", "NaN", "", ",", "\n", "\"", "probing", "4294967296"];
    prop_oneof![
        prop::sample::select(awkward.to_vec()).prop_map(Vec::from),
        prop::collection::vec(any::<u8>(), 0..4)
    ]
}

proptest! {
    // `PROPTEST_CASES` makes this a longer fuzzing run.
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damage_makes_a_report_panic(
        sample in 0..5_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), damage()), 1..4),
    ) {
        let longer = |text: &str| text.to_owned() + &(text.lines().last().unwrap().to_owned() + "\n").repeat(120);
        let samples = [LOG.into(), longer(PRESENTMON), longer(PRESENTMON_2), longer(PRESENTMON_1), mangohud(20.0, 20)];
        let mut rows: Vec<Vec<Vec<u8>>> = samples[sample].lines().map(|line| line.split(',').map(Vec::from).collect()).collect();
        for (place, whole_column, bytes) in edits {
            let place = place.index(rows.len() * 21);
            let chosen = if whole_column { 3..rows.len() } else { place / 21..place / 21 + 1 };
            for row in &mut rows[chosen] {
                let column = place % 21 % row.len();
                row[column].clone_from(&bytes);
            }
        }
        let file = rows.iter().map(|row| row.join(&b',')).collect::<Vec<_>>().join(&b'\n');
        for stream in read(&file[..], "file").map_or(Vec::new(), |capture| capture.streams) {
            let Verdict { figures, findings, .. } = Verdict::of(&stream);
            prop_assert!(!findings.is_empty() && figures.fps.is_none_or(f64::is_finite));
        }
    }
}
