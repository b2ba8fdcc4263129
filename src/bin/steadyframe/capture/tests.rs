use std::io::repeat;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::read;
use crate::analysis::{Statistics, diagnose};

const LOG: &str = include_str!("../../../../tests/fixtures/log-format-1.csv");

const PRESENTMON: &str = "\
Application,ProcessID,SwapChainAddress,SyncInterval,MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed,MsCPUBusy,AnimationTime
game.exe,7,0xA,1,10.0,10.0,6.0,4.0,100.0
dwm.exe,8,0xB,1,50.0,50.0,1.0,1.0,NA
game.exe,7,0xA,1,10.0,NA,NA,4.0,NA
game.exe,7,0xA,1,10.5,20.0,8.0,4.0,121.5
game.exe,7,0xA,1,9.5,10.0,7.0,4.0,131.0
";

const PRESENTMON_2: &str = "\
Application,ProcessID,SwapChainAddress,FrameTime,CPUBusy,DisplayLatency,DisplayedTime,AnimationError
game.exe,7,0xA,10.0,4.0,30.0,20.0,NA
game.exe,7,0xA,10.0,4.0,NA,NA,NA
game.exe,7,0xA,10.0,4.0,12.0,10.0,1.5
game.exe,7,0xA,10.0,4.0,11.0,10.0,-0.5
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

fn statistics(text: impl AsRef<[u8]>) -> Statistics {
    Statistics::of(&read(text.as_ref(), "file").unwrap().streams[0])
}

fn error(text: impl AsRef<[u8]>) -> String {
    format!("{:#}", read(text.as_ref(), "file").err().expect("the file is refused"))
}

#[test]
fn presentmon_streams_are_parted_and_judged_between_displayed_frames() {
    assert_eq!(read(PRESENTMON.as_bytes(), "file").unwrap().streams.len(), 2);
    let game = statistics(PRESENTMON);
    assert_eq!((game.frames, game.fps), (4, Some(100.0)));
    assert_eq!(
        (game.animation_error_ms, game.latency_ms, game.missed_refreshes),
        (Some(1.0), Some(11.0), Some(1))
    );
    let game = statistics(PRESENTMON_2);
    assert_eq!(
        (game.fps, game.animation_error_ms, game.missed_refreshes),
        (Some(100.0), Some(1.0), Some(1))
    );
}

#[test]
fn what_a_file_cannot_tell_is_unknown() {
    let game = statistics(PRESENTMON_1);
    assert_eq!((game.frames, game.fps), (3, Some(100.0)));
    assert_eq!(
        (game.animation_error_ms, game.latency_ms, game.low_1_percent_fps),
        (None, None, None)
    );
    assert_eq!(statistics(mangohud(20.0, 20)).missed_refreshes, None);
    let estimated = statistics(LOG.replace("simulated", "estimated"));
    assert_eq!((estimated.animation_error_ms, estimated.latency_ms), (None, None));
}

#[test]
fn lows_are_the_rate_of_the_slowest_frames() {
    let rows = ["100,10\n".repeat(990), "25,40\n".repeat(9), "7.1,140\n".into()].concat();
    let run = statistics(format!("fps,frametime\n{rows}"));
    assert_eq!((run.low_1_percent_fps, run.low_0_1_percent_fps), (Some(20.0), Some(7.1429)));
    assert_eq!(run.frame_time_ms.map(|ms| (ms.p99, ms.max)), Some((10.0, 140.0)));
}

#[test]
fn mangohud_units_and_samples_are_recognised() {
    for frame_time in [20.0, 20_000.0] {
        let (frames, samples) =
            (statistics(mangohud(frame_time, 20)), statistics(mangohud(frame_time, 100)));
        assert_eq!((frames.sampled, frames.fps, frames.seconds), (false, Some(50.0), Some(2.0)));
        assert_eq!(
            (samples.sampled, samples.fps, samples.low_1_percent_fps),
            (true, Some(50.0), None)
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [LOG, PRESENTMON, PRESENTMON_2, &mangohud(20.25, 20)] {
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
                format!("{:?}", statistics(variant)),
                format!("{:?}", statistics(text)),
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
        ("-10.5", "msbetweenpresents '-10.5' is negative"),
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
    assert!(error(LOG.replace("\n40,", "\n41,")).contains("does not follow frame 39"));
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
        assert_eq!(statistics(&LOG[..length]).frames, whole_rows);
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
fn other_programs_get_findings_without_our_flags() {
    type Row = fn(u32) -> (u32, f64, f64, f64);
    // Each gives the sync interval, frame time, display step and CPU time of a row.
    let cases: [(&str, Row); 6] = [
        ("steady", |_| (1, 10.0, 10.0, 3.0)),
        ("vsync-ignored", |row| (1, 5.0, if row % 2 == 0 { 10.0 } else { 0.0 }, 3.0)),
        ("work-over-budget", |row| (1, 12.5, if row % 4 == 0 { 20.0 } else { 10.0 }, 12.4)),
        ("recurring-hitch", |row| {
            if row % 100 == 50 { (1, 50.0, 50.0, 45.0) } else { (1, 10.0, 10.0, 3.0) }
        }),
        ("uneven-cadence", |row| (0, 24.0, if row % 5 % 2 == 1 { 30.0 } else { 20.0 }, 3.0)),
        ("beat", |row| (0, 10.1, if row % 100 == 0 { 20.0 } else { 10.0 }, 3.0)),
    ];
    for (kind, row) in cases {
        let rows = (0..1000)
            .map(row)
            .map(|(sync, frame, step, cpu)| format!("{sync},{frame},{step},{cpu}\n"));
        let text = "SyncInterval,MsBetweenPresents,MsBetweenDisplayChange,MsCPUBusy\n".to_owned()
            + &rows.collect::<String>();
        let findings = diagnose(&read(text.as_bytes(), "file").unwrap().streams[0]);
        assert_eq!(findings[0].kind.name(), kind);
        assert!(findings.iter().all(|finding| !finding.to_string().contains("--")));
    }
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
            prop_assert!(!diagnose(&stream).is_empty());
            prop_assert!(Statistics::of(&stream).fps.is_none_or(f64::is_finite));
        }
    }
}
