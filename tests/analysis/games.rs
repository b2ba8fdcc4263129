//! Captures of other programs, each with one trait.

use std::time::Duration;

use proptest::prelude::RngExt;
use steadyframe::analysis::{Basis, Bound, Grade, Stream, SyncMode, Verdict};

use crate::{Dice, kinds, seeds, stream, verdict};

const HEADER: &str =
    "SyncInterval,PresentMode,MsBetweenPresents,MsBetweenDisplayChange,MsCPUBusy,MsGPUBusy";

/// A step of 0 is a dropped frame.
#[derive(Clone, Copy)]
struct Row {
    sync: u32,
    mode: &'static str,
    frame_ms: f64,
    step_ms: f64,
    busy_ms: [f64; 2],
}

/// On a variable monitor, which shows each frame as it comes.
fn even(ms: f64) -> Row {
    Row {
        sync: 0,
        mode: "Hardware: Independent Flip",
        frame_ms: ms,
        step_ms: ms,
        busy_ms: [1.0; 2],
    }
}

fn capture(rows: u32, mut row: impl FnMut(u32) -> Row) -> String {
    let line = |index| {
        let Row { sync, mode, frame_ms, step_ms, busy_ms: [cpu, gpu] } = row(index);
        format!("{sync},{mode},{frame_ms},{step_ms},{cpu},{gpu}\n")
    };
    format!("{HEADER}\n{}", (0..rows).map(line).collect::<String>())
}

fn judge(rows: u32, row: impl FnMut(u32) -> Row) -> Verdict {
    verdict(capture(rows, row))
}

/// At 100 fps, with frames of `long_ms` at these rows.
fn with_long_frames(long_ms: f64, at: &[u32]) -> Verdict {
    judge(3000, |row| even(if at.contains(&row) { long_ms } else { 10.0 }))
}

fn hitches(verdict: &Verdict) -> Vec<(f64, f64)> {
    verdict.hitches.iter().map(|hitch| (hitch.at_seconds, hitch.duration_ms)).collect()
}

#[test]
fn a_rate_that_wanders_is_no_fault() {
    let mut dice = Dice::new(0);
    let run = judge(3000, |row| {
        even(10.0 + (f64::from(row) / 200.0).sin() + dice.0.random_range(-1.0..1.0))
    });
    assert_eq!((kinds(&run), hitches(&run), run.stretches.len()), (vec!["steady"], vec![], 1));
    assert_eq!((run.figures.judged_by, run.figures.whole.missed_refreshes), (Basis::Display, None));
}

#[test]
fn hitches_are_listed_with_their_times_and_given_no_cause() {
    let run = with_long_frames(90.0, &[501, 1101, 2401, 2701]);
    assert_eq!(hitches(&run), [(5.0, 90.0), (11.08, 90.0), (24.16, 90.0), (27.24, 90.0)]);
    assert_eq!(
        (kinds(&run), run.grade, run.episodes.len()),
        (vec!["irregular-frames"], Some(Grade::Stutters), 4)
    );
    let said = run.findings[0].to_string();
    assert!(said.contains("at 5.0 s, at 11.1 s") && said.contains("Nothing that was recorded"));
}

#[test]
fn one_missed_refresh_is_told_and_is_no_fault() {
    let run = with_long_frames(26.0, &[1500]);
    assert_eq!((kinds(&run), run.grade), (vec!["steady"], Some(Grade::Smooth)));
    assert!(run.findings[0].message.contains("One frame, at 15.0 s"));
}

#[test]
fn the_grade_is_the_share_of_time_lost_at_any_rate() {
    for hz in [24.0, 30.0, 60.0, 120.0, 165.0, 240.0, 360.0, 500.0] {
        for (one_in, grade) in
            [(2500, Grade::Smooth), (400, Grade::SlightStutter), (23, Grade::Stutters)]
        {
            let ms = |row| if row % one_in == 11 { 2e3 / hz } else { 1e3 / hz };
            let shown = judge(10_000, |row| Row { sync: 1, ..even(ms(row)) });
            let times = (0..10_000).map(|row| Duration::from_secs_f64(ms(row) / 1e3));
            let presented = Verdict::of(&Stream::from_frame_times("game", times));
            assert_eq!(
                [shown.grade, presented.grade],
                [Some(grade); 2],
                "{hz} Hz, one in {one_in}"
            );
        }
    }
}

#[test]
fn one_freeze_in_a_long_run_is_not_smooth() {
    let run = judge(100_000, |row| even(if row == 70_000 { 200.0 } else { 10.0 }));
    assert_eq!(run.grade, Some(Grade::SlightStutter));
}

#[test]
fn a_screen_that_freezes_until_the_end_is_not_smooth() {
    let run = judge(1400, |row| Row { step_ms: if row < 500 { 10.0 } else { 0.0 }, ..even(10.0) });
    assert_eq!((run.grade, run.episodes[0].from_seconds.round()), (Some(Grade::Stutters), 5.0));

    let rows = ["g.exe,10,NA\n".repeat(400), "g.exe,10,10\n".repeat(1000)].concat();
    let from_the_start = verdict(format!("Application,FrameTime,DisplayedTime\n{rows}"));
    assert_eq!(from_the_start.grade, Some(Grade::Stutters));
}

#[test]
fn late_frames_that_are_close_form_an_episode() {
    let run = with_long_frames(20.0, &[500, 560, 600, 690, 2000, 2001]);
    let episodes = run.episodes.iter().map(|it| (it.from_seconds, it.late_frames, it.lost_ms));
    assert_eq!(Vec::from_iter(episodes), [(4.99, 4, 40.0), (20.03, 2, 20.0)]);
}

#[test]
fn presents_that_are_never_even_stutter() {
    let mut dice = Dice::new(0);
    let erratic = Vec::from_iter((0..600).map(|_| dice.ms(22.0, 45.0)));
    for times in [erratic, [8, 25].map(Duration::from_millis).repeat(300)] {
        let run = Verdict::of(&Stream::from_frame_times("game", times));
        assert_eq!((run.grade, kinds(&run)), (Some(Grade::Stutters), vec!["irregular-frames"]));
    }
}

#[test]
fn a_short_period_is_found_at_a_high_rate() {
    for (usual_ms, long_ms, every, period_s) in [(7.0, 23.0, 12, 0.1), (2.8, 10.0, 176, 0.5)] {
        let run = judge(2000, |row| even(if row % every == 5 { long_ms } else { usual_ms }));
        assert_eq!(
            (kinds(&run), run.findings[0].evidence.period_s.unwrap()),
            (vec!["recurring-hitch"], period_s)
        );
    }
}

#[test]
fn busy_times_explain_hitches_and_the_costliest_comes_first() {
    let run = judge(3000, |row| match row {
        500 => Row { busy_ms: [38.0, 1.0], ..even(40.0) },
        1300 | 1720 => Row { busy_ms: [58.0, 57.0], ..even(60.0) },
        2500 => even(50.0),
        _ => even(10.0),
    });
    let found =
        run.findings.iter().map(|it| (it.kind.name(), it.evidence.bound, it.evidence.lost_ms));
    let expected = [
        ("work-over-budget", Some(Bound::Gpu), 100.0),
        ("irregular-frames", None, 40.0),
        ("work-over-budget", Some(Bound::Cpu), 30.0),
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn the_load_on_the_gpu_and_the_pc_latency_are_told() {
    let run = verdict(format!(
        "MsBetweenPresents,GPU0Util(%),MsPCLatency\n{}",
        "90,99 %,447\n".repeat(99)
    ));
    assert_eq!((run.figures.bound, run.figures.pc_latency_ms), (Some(Bound::Gpu), Some(447.0)));
    assert!(run.findings[0].advice.contains("GPU"));
}

#[test]
fn tearing_is_told_where_windows_allows_it() {
    let with = |mode| {
        let rows = format!("0,1,{mode},10\n").repeat(200);
        verdict(format!("SyncInterval,AllowsTearing,PresentMode,MsBetweenPresents\n{rows}"))
            .headline()
            .to_string()
    };
    assert_eq!(
        [with("Hardware: Independent Flip"), with("Composed: Flip")],
        ["Smooth, but it may tear.", "Smooth."]
    );
}

#[test]
fn a_screen_that_stalls_under_vsync_gets_no_advice_to_use_it() {
    let step_ms = |row| [0.0, 0.0, 12.0].get(row as usize % 23).copied().unwrap_or(4.0);
    let run = judge(1200, |row| Row { sync: 1, step_ms: step_ms(row + 5), ..even(4.0) });
    assert!(
        run.findings[0].kind.is_fault()
            && run.findings.iter().all(|it| !it.advice.contains("vsync"))
    );
    assert_eq!(run.figures.whole.missed_refreshes, Some(104));
}

#[test]
fn one_missed_refresh_at_a_period_under_vsync_is_a_hitch_and_no_cadence() {
    let run =
        judge(1200, |row| Row { sync: 1, ..even(if row % 70 == 9 { 13.888 } else { 6.944 }) });
    assert_eq!(kinds(&run), ["recurring-hitch"]);
}

#[test]
fn a_variable_monitor_is_given_no_rate() {
    let mut dice = Dice::new(0);
    let run = judge(1000, |row| Row {
        sync: 1,
        ..even(if row % 100 == 50 {
            dice.0.random_range(50.0..70.0)
        } else {
            38.0 + dice.0.random_range(-0.3..0.3)
        })
    });
    assert!(
        run.figures.whole.missed_refreshes.is_none() && !kinds(&run).contains(&"uneven-cadence")
    );
}

#[test]
fn a_period_needs_enough_events_and_most_of_them_on_it() {
    let each_second: Vec<u32> = (1..30).map(|second| second * 96).collect();
    let recurring = with_long_frames(50.0, &each_second);
    assert_eq!(
        (kinds(&recurring), recurring.findings[0].evidence.period_s.unwrap()),
        (vec!["recurring-hitch"], 1.0)
    );
    for at in
        [&[200, 202, 2500, 2502][..], &[700, 1500, 2300], &[100, 200, 300, 400, 1234, 1900, 2850]]
    {
        assert_eq!(kinds(&with_long_frames(50.0, at)), ["irregular-frames"], "{at:?}");
    }
}

#[test]
fn hitches_at_random_almost_never_get_a_period() {
    let periodic = seeds(600).filter(|&seed| {
        let (mut dice, count) = (Dice::new(seed), 3 + seed % 100);
        let at: Vec<u32> = (0..count).map(|_| dice.0.random_range(1..3000)).collect();
        kinds(&with_long_frames(50.0, &at)).contains(&"recurring-hitch")
    });
    assert!(periodic.count() <= 1);
}

#[test]
fn the_screen_is_judged_where_it_was_seen() {
    let held =
        judge(2000, |row| Row { step_ms: if row == 201 { 60.0 } else { 14.5 }, ..even(14.5) });
    assert_eq!((kinds(&held), hitches(&held)), (vec!["uneven-display"], vec![(2.9, 60.0)]));
    let frame_ms = |row| [25.0, 2.5, 2.5].get(row as usize % 300).copied().unwrap_or(10.0);
    let queued = judge(2000, |row| Row { sync: 1, frame_ms: frame_ms(row), ..even(10.0) });
    assert_eq!((kinds(&queued), hitches(&queued)), (vec!["steady"], vec![]));
}

#[test]
fn without_display_times_the_verdict_says_so() {
    let run = verdict(format!("MsBetweenPresents\t\n{}", "10\n".repeat(500)));
    assert_eq!((run.figures.judged_by, run.figures.displayed_fps), (Basis::Presents, None));
    assert!(run.findings[0].message.contains("screen was not measured"));
}

#[test]
fn a_long_frame_is_found_on_an_uneven_screen() {
    let run = judge(3000, |row| match (row, row % 4) {
        (1501, _) => Row { frame_ms: 17.0, step_ms: 0.0, ..even(6.0) },
        (_, 1) => Row { step_ms: 0.0, ..even(6.0) },
        (_, 2) => Row { step_ms: if row == 1502 { 19.0 } else { 12.0 }, ..even(6.0) },
        _ => even(6.0),
    });
    assert_eq!(
        (kinds(&run), hitches(&run)),
        (vec!["uneven-display", "irregular-frames", "dropped-frames"], vec![(9.004, 19.0)])
    );
}

#[test]
fn surplus_frames_on_an_even_screen_are_told_and_are_no_fault() {
    let step_ms = |row| if row % 2 == 0 { 16.0 } else { 0.0 };
    let run = judge(2000, |row| Row { mode: "Composed: Flip", step_ms: step_ms(row), ..even(8.0) });
    assert_eq!(kinds(&run), ["steady", "dropped-frames"]);
    let figures = run.figures;
    assert_eq!(
        (figures.fps, figures.displayed_fps, figures.whole.dropped_frames),
        (Some(125.0), Some(62.5), Some(1000))
    );
    assert_eq!(
        (figures.present_mode.unwrap().name(), figures.sync),
        ("Composed: Flip", Some(SyncMode::Off))
    );
}

#[test]
fn bunched_presents_on_an_even_screen_are_frame_generation() {
    for bunch in [&[15.4, 0.2, 0.2, 0.2][..], &[8.0, 0.0]] {
        let run =
            judge(4000, |row| Row { frame_ms: bunch[row as usize % bunch.len()], ..even(4.0) });
        assert_eq!((kinds(&run), hitches(&run)), (vec!["steady", "frame-generation"], vec![]));
        assert_eq!(run.figures.displayed_low_0_1_percent_fps, Some(250.0));
    }
}

#[test]
fn freezes_count_though_they_are_many() {
    let mut dice = Dice::new(0);
    let steps_ms: Vec<f64> =
        (0..300).map(|_| dice.pick(&[50.0, 50.0, 50.0, 100.0, 200.0, 300.0])).collect();
    let run = judge(300, |row| even(steps_ms[row as usize]));
    let freezes = steps_ms[1..].iter().filter(|&&ms| ms > 150.0).count() as f64;
    assert_eq!(
        (run.findings[0].kind.name(), run.findings[0].evidence.freezes as f64),
        ("low-frame-rate", freezes)
    );
}

#[test]
fn an_even_rate_can_be_too_slow() {
    assert_eq!(kinds(&judge(400, |_| even(90.0))), ["low-frame-rate"]);
    assert_eq!(kinds(&judge(400, |_| even(1001.0 / 24.0))), ["steady"]);
}

#[test]
fn a_heavy_scene_and_a_loading_screen_are_stretches_and_no_hitches() {
    let text = capture(5000, |row| even(if (3000..3250).contains(&row) { 20.0 } else { 6.0 }));
    let heavy = verdict(&text);
    assert_eq!((kinds(&heavy), hitches(&heavy)), (vec!["slow-stretch"], vec![]));
    let [_, slow, _] = heavy.stretches[..] else { panic!("{:?}", heavy.stretches) };
    assert_eq!(
        [slow.from_seconds, slow.to_seconds, slow.fps / 10.0].map(f64::round),
        [18.0, 23.0, 5.0]
    );
    let chosen = Verdict::between(&stream(&text), 18.5..22.5);
    assert_eq!((kinds(&chosen), chosen.figures.fps), (vec!["steady"], Some(50.0)));

    let loading = judge(4500, |row| even(if row < 3000 { 4.0 } else { 18.0 }));
    assert_eq!(
        (kinds(&loading), hitches(&loading), loading.stretches.len()),
        (vec!["steady", "changing-rate"], vec![], 2)
    );
    let rates =
        loading.findings[1].evidence.stretches.iter().map(|it| (it.fps / 25.0).round() * 25.0);
    assert_eq!(Vec::from_iter(rates), [250.0, 50.0]);
    assert!(loading.findings[1].message.contains("describes neither"));
}

#[test]
fn the_busy_processor_is_the_limit_unless_a_cap_is() {
    let bound = |noise_ms: f64, busy: [f64; 2]| {
        let mut dice = Dice::new(0);
        let row = |_| {
            let ms = 25.0 + dice.0.random_range(-noise_ms..=noise_ms);
            Row { busy_ms: busy.map(|share| share * ms), ..even(ms) }
        };
        judge(1000, row).figures.bound
    };
    assert_eq!(
        [bound(1.5, [0.99, 0.2]), bound(1.5, [0.99, 0.97])],
        [Some(Bound::Cpu), Some(Bound::Gpu)]
    );
    assert_eq!([bound(1.5, [0.3, 0.5]), bound(0.0, [0.99, 0.2])], [None; 2]);
}

#[test]
fn hitches_at_a_change_of_present_mode_are_put_down_to_it() {
    let run = judge(3000, |row| Row {
        mode: if (10..200).contains(&row) { "Composed: Flip" } else { even(0.0).mode },
        ..even(if row == 10 || row == 200 { 60.0 } else { 10.0 })
    });
    assert_eq!(kinds(&run), ["present-mode-change"]);
    assert!(run.findings[0].advice.contains("capture tool"));
}

#[test]
fn an_uneven_cadence_needs_even_presents_and_a_fixed_refresh() {
    let on_100_hz = |mut frame_ms: Box<dyn FnMut() -> f64>| {
        let mut at_ms = 0.0_f64;
        kinds(&judge(3000, |_| {
            let (before_ms, frame_ms) = (at_ms, frame_ms());
            at_ms += frame_ms;
            Row {
                step_ms: ((at_ms / 10.0).ceil() - (before_ms / 10.0).ceil()) * 10.0,
                ..even(frame_ms)
            }
        }))
    };
    assert_eq!(on_100_hz(Box::new(|| 10.1)), ["uneven-cadence"]);
    assert_eq!(on_100_hz(Box::new(|| 9.9)), ["uneven-cadence"]);
    assert_eq!(on_100_hz(Box::new(|| 24.0)), ["uneven-cadence"]);
    let mut rows = (0..97).cycle();
    let with_hitches = Box::new(move || if rows.next() == Some(50) { 20.0 } else { 10.0 });
    assert_eq!(on_100_hz(with_hitches), ["recurring-hitch"]);
    assert_eq!(kinds(&judge(3000, |_| even(10.1))), ["steady"], "on a variable monitor");
}

#[test]
fn vsync_can_be_ignored_or_outrun_by_the_gpu() {
    let step_ms = |row| if row % 2 == 0 { 10.0 } else { 0.0 };
    let ignored = judge(1000, |row| Row { sync: 1, step_ms: step_ms(row), ..even(5.0) });
    assert_eq!(kinds(&ignored), ["vsync-ignored", "dropped-frames"]);
    let step_ms = |row| if row % 4 == 0 { 20.0 } else { 10.0 };
    let slow = judge(1000, |row| Row {
        sync: 1,
        step_ms: step_ms(row),
        busy_ms: [3.0, 12.4],
        ..even(12.5)
    });
    assert_eq!(kinds(&slow), ["work-over-budget"]);
    assert_eq!(
        kinds(&judge(1000, |_| Row { sync: 2, ..even(33.3) })),
        ["steady"],
        "every second refresh"
    );
}

fn by_presents(millis: impl IntoIterator<Item = f64>) -> Stream {
    Stream::from_frame_times("game", millis.into_iter().map(|ms| Duration::from_secs_f64(ms / 1e3)))
}

/// Even presents through a compositor, with the GPU busy for half of the time.
fn composed(fps: f64, hz: f64) -> Verdict {
    let refresh = |row: u32| (f64::from(row) * hz / fps + 0.3).ceil();
    judge(3000, |row| Row {
        mode: "Composed: Flip",
        step_ms: (refresh(row + 1) - refresh(row)) * 1e3 / hz,
        busy_ms: [1.0, 500.0 / fps],
        ..even(1e3 / fps)
    })
}

#[test]
fn any_rate_that_judders_on_a_fixed_monitor_is_put_down_to_that() {
    for (fps, hz) in
        [(60.0, 144.0), (113.0, 165.0), (144.0, 240.0), (100.0, 240.0), (80.0, 60.0), (63.0, 60.0)]
    {
        let run = composed(fps, hz);
        assert_eq!(
            (run.grade, kinds(&run)[0]),
            (Some(Grade::Stutters), "uneven-cadence"),
            "{fps} on {hz}"
        );
    }
    for (fps, hz) in [(72.0, 144.0), (118.0, 60.0), (300.0, 60.0)] {
        assert_eq!(composed(fps, hz).grade, Some(Grade::Smooth), "{fps} on {hz}");
    }
}

#[test]
fn a_long_run_does_not_hide_a_bad_episode() {
    let with = |long_ms| {
        let ms = |row: u32| {
            if (9000..9100).contains(&row) && row.is_multiple_of(5) { long_ms } else { 10.0 }
        };
        Verdict::of(&by_presents((0..200_000).map(ms))).grade
    };
    assert_eq!([with(20.0), with(40.0)], [Some(Grade::SlightStutter), Some(Grade::Stutters)]);
}

#[test]
fn bursts_of_slow_frames_recur_at_their_own_period() {
    let ms = |row: u32| if row % 226 < 12 { 40.0 } else { 7.0 };
    let run = Verdict::of(&by_presents((100..4000).map(ms)));
    assert_eq!(run.findings[0].evidence.period_s, Some(1.978));
}

#[test]
fn bunches_without_a_screen_get_no_grade_and_a_freeze_is_no_bunch() {
    let bunches = Verdict::of(&by_presents([3.0, 30.0].repeat(300)));
    assert_eq!((bunches.grade, kinds(&bunches)), (None, vec!["too-little-evidence"]));
    let ms = |row| if row == 300 { 15_000.0 } else { 7.0 };
    assert_eq!(hitches(&Verdict::of(&by_presents((0..1000).map(ms)))), [(2.093, 15_000.0)]);
}

#[test]
fn a_freeze_counts_in_any_seconds_that_it_touches() {
    let frozen = by_presents((0..2000).map(|row| if row == 1200 { 3000.0 } else { 10.0 }));
    for (seconds, grade) in
        [(13.0..30.0, Grade::Stutters), (0.0..14.0, Grade::Stutters), (0.0..11.0, Grade::Smooth)]
    {
        assert_eq!(Verdict::between(&frozen, seconds).grade, Some(grade));
    }
}

#[test]
fn work_before_a_change_of_present_mode_is_still_work() {
    let run = judge(3000, |row| match row {
        30 => Row { busy_ms: [1.0, 295.0], ..even(300.0) },
        250.. => Row { mode: "Composed: Flip", ..even(10.0) },
        _ => even(10.0),
    });
    assert_eq!(kinds(&run), ["work-over-budget"]);
}
