use super::*;
use crate::counting::allocations;

const TICK: Duration = Duration::from_micros(311);

fn compare(refresh_hz: f64, target_hz: f64, load_ms: u64) -> Compare {
    let [refresh, target] = [refresh_hz, target_hz].map(|hz| Rate::from_hz(hz).unwrap());
    Compare::in_window(Setup {
        refresh,
        target,
        load: Load::steady(Duration::from_millis(load_ms)),
    })
}

fn all_setups() -> [Compare; 7] {
    [
        (144.0, 60.0, 3),
        (59.94, 60.0, 0),
        (50.0, 60.0, 3),
        (144.0, 30.0, 3),
        (75.0, 60.0, 20),
        (10.0, 1.0, 100),
        (1000.0, 1000.0, 0),
    ]
    .map(|(refresh_hz, target_hz, load_ms)| compare(refresh_hz, target_hz, load_ms))
}

#[test]
fn the_plain_cap_judders_on_144_hz_where_auto_and_a_variable_monitor_do_not() {
    let [.., plain, auto, variable] = compare(144.0, 60.0, 3).panes.map(|pane| pane.figures());
    assert!(
        (plain.error_ms - 3.33).abs() < 0.05 && auto.error_ms < 0.01 && variable.error_ms < 0.01
    );
    assert!(
        [plain, auto, variable]
            .iter()
            .all(|it| it.tears_per_s == 0.0 && (it.fps - 60.0).abs() < 0.3)
    );
}

#[test]
fn in_every_still_a_pane_with_vsync_shows_one_whole_frame() {
    for mut compare in all_setups() {
        for _ in 0..3000 {
            compare.play(TICK);
            for pane in &compare.panes {
                let bands = pane.bands(pane.scans().next().unwrap()).count();
                assert!(bands == 1 || (bands > 1 && !pane.has_vsync()), "{:?}", pane.kind);
            }
        }
    }
}

#[test]
fn in_every_still_autos_tower_is_within_its_dashes_and_in_most_the_caps_is_not() {
    let (mut compare, mut misses) = (compare(144.0, 60.0, 3), [0; 6]);
    for _ in 0..1000 {
        compare.play(TICK);
        for (pane, misses) in compare.panes.iter().zip(&mut misses) {
            let band = pane.bands(pane.scans().next().unwrap()).next().unwrap();
            *misses += u32::from((band.drawn_for_s - band.shown_s).abs() > 0.0005);
        }
    }
    assert!(matches!(misses, [0, _, _, 600..=1000, 0, 0]), "{misses:?}");
}

#[test]
fn a_variable_monitor_scans_for_each_frame_and_again_if_it_waits_too_long() {
    for (target_hz, scans_hz) in [(60.0, [60.0, 60.0]), (30.0, [48.0, 80.0])] {
        let [.., variable] = compare(144.0, target_hz, 3).panes;
        let scans = Vec::from_iter(variable.scans());
        let mut rates = [0, 1].map(|it| (1e9 / scans[it].ns_since(scans[it + 1])).round());
        rates.sort_by(f64::total_cmp);
        assert_eq!(rates, scans_hz);
    }
}

#[test]
fn no_text_is_cut_or_overlaps() {
    let mut canvas = Canvas::default();
    for mut compare in all_setups() {
        for is_help_shown in [false, true] {
            (compare.is_help_shown, compare.speed) = (is_help_shown, *SPEEDS.start());
            let what = compare.setup.refresh.to_string();
            canvas.assert_tidy(Compare::SMALLEST, &what, |it| layout::draw(it, &compare, false));
        }
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let (mut compare, mut canvas) = (Compare::in_window(Setup::default()), Canvas::default());
    let mut frames = |count| {
        for _ in 0..count {
            compare.play(TICK);
            canvas.compose([960, 540], 1.0, Compare::SMALLEST, |it| {
                layout::draw(it, &compare, false)
            });
        }
        allocations()
    };
    assert_eq!(frames(200), frames(1000));
}
