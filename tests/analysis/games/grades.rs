//! Which frames are late, and the grade that comes of them.

use super::*;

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
