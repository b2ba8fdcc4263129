//! A game's own frames, on their way to a verdict.

use std::fs::File;

use steadyframe::analysis::{Stream, Verdict};
use steadyframe::log::{Existing, Recorder, Recording};
use steadyframe::sim::{Model, Simulation};
use steadyframe::{Rate, Settings, capture};

use crate::kinds;

/// 1,000 frames that are collected once in `every`, and their log as it reads.
fn record(every: u64) -> (Recording, Stream) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frames.csv");
    let mut recorder = Recorder::with_log(&path, Existing::Keep).unwrap();
    let mut simulation = Simulation::new(Settings::default(), Model::new(Rate::HZ_60));
    for frame in 1..=1000 {
        simulation.frame();
        if frame % every == 0 {
            recorder.collect(simulation.schedule()).unwrap();
        }
    }
    let recording = recorder.finish(simulation.schedule()).unwrap();
    (recording, capture::read(File::open(path).unwrap(), "log").unwrap().streams.remove(0))
}

#[test]
fn no_row_is_lost_while_the_schedule_has_it() {
    for every in [1, 30, 60, 64] {
        let (recording, log) = record(every);
        assert_eq!((recording.rows.len(), recording.missing_rows), (1000, 0));
        assert_eq!((log.frames.len(), log.notes.len()), (1000, 0));
    }
}

#[test]
fn a_recording_that_begins_in_mid_run_has_lost_nothing() {
    let (recording, log) = record(1000);
    assert_eq!((recording.rows[0].frame, recording.missing_rows, log.notes.len()), (937, 0, 0));
}

#[test]
fn rows_that_are_lost_before_any_is_kept_are_counted() {
    let mut simulation = Simulation::new(Settings::default(), Model::new(Rate::HZ_60));
    let mut recorder = Recorder::new();
    simulation.frame();
    recorder.collect(simulation.schedule()).unwrap();
    (1..100).for_each(|_| _ = simulation.frame());
    let recording = recorder.finish(simulation.schedule()).unwrap();
    assert_eq!((recording.rows.len(), recording.missing_rows), (64, 36));
}

#[test]
fn lost_rows_are_counted_and_a_gap_is_no_hitch() {
    let (recording, log) = record(100);
    assert_eq!((recording.rows.len(), recording.missing_rows), (640, 324));
    for stream in [Stream::from(&recording), log] {
        assert_eq!(stream.notes, ["324 frames have no row, and are not judged"]);
        let verdict = Verdict::of(&stream);
        assert_eq!(kinds(&verdict), ["steady"]);
        // A row has 16.6667 ms.
        assert_eq!(verdict.figures.fps, Some(59.9999));
    }
}
