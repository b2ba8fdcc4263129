//! What late frames are put down to, and what is advised.

use super::*;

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
fn bursts_of_slow_frames_recur_at_their_own_period() {
    let ms = |row: u32| if row % 226 < 12 { 40.0 } else { 7.0 };
    let run = Verdict::of(&by_presents((100..4000).map(ms)));
    assert_eq!(run.findings[0].evidence.period_s, Some(1.978));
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
