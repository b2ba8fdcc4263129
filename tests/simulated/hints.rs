//! A reported rate that is only a hint, as Xwayland's and gamescope's are.

use steadyframe::sim::{Driver, Load, Machine, Model, Score, SimFrame};
use steadyframe::{Clock, Pacer, Reason, Settings};

use crate::{PROMPT, assert_near, auto, hz, monitor, ms, queued, secs};

/// Runs auto at each of `true_rates_hz` in turn, while the hint stays as it is.
fn follow(hint_hz: f64, true_rates_hz: &[f64], model: impl Fn(f64) -> Model) {
    let mut machine = Machine::new(model(true_rates_hz[0]));
    let mut pacer = Pacer::with_clock(Settings::default(), machine.clock());
    for &true_hz in true_rates_hz {
        machine.set_model(Model { reported: Some(hz(hint_hz)), ..model(true_hz) });
        let (began, mut score) = (machine.clock().now(), Score::default());
        while machine.clock().now() < began + secs(15.0) {
            machine.inform(pacer.schedule_mut());
            pacer.schedule_mut().set_refresh_hint(Some(hz(hint_hz)));
            let (time, start) = (pacer.begin_frame(), machine.clock().now());
            machine.work();
            let interval = pacer.schedule().swap_interval();
            let shown = pacer.present(|| machine.swap(time.frame_count(), interval));
            if start > began + secs(5.0) {
                score.add(SimFrame { time, start, shown });
            }
        }
        assert_near(score.fps(), true_hz.min(60.0), 0.1);
        assert!(score.mean_animation_error() < ms(0.01), "{hint_hz} for {true_hz}: {score:?}");
        assert_eq!((score.tears(), pacer.schedule_mut().take_notice()), (0, None));
        let is_about_right = (hint_hz / true_hz - 1.0).abs() < 0.01;
        assert_eq!(pacer.schedule().status().reported_refresh.is_some(), is_about_right);
    }
}

fn xwayland(refresh_hz: f64) -> Model {
    queued(2, Model { compositor: Some(ms(2.0)), feedback: PROMPT, ..monitor(refresh_hz) })
}

#[test]
fn a_rough_or_wrapped_rate_is_corrected_without_a_notice() {
    for (hint_hz, true_hz) in [(143.882, 144.0), (59.81, 60.0), (19.92, 240.0), (119.81, 120.0)] {
        follow(hint_hz, &[true_hz], xwayland);
    }
}

#[test]
fn a_rate_that_changes_unannounced_is_followed() {
    follow(59.81, &[60.0, 40.0, 60.0, 90.0, 30.0, 60.0], xwayland);
    follow(39.9, &[40.0, 60.0], xwayland);
    follow(39.9, &[40.0, 60.0, 144.0], |refresh_hz| queued(2, monitor(refresh_hz)));
}

#[test]
fn slow_swaps_without_vsync_start_one_more_search_and_no_other() {
    let mut simulation = auto(Model { driver: Driver::Ignores, ..monitor(100.0) });
    for _ in 0..1200 {
        // On one core, a compositor that has had time to rest draws during the swap.
        let has_rested = simulation.schedule().status().reason == Reason::VsyncIgnored;
        simulation.machine_mut().set_swap_cost(Load::steady(ms(if has_rested {
            3.0
        } else {
            0.1
        })));
        let time = simulation.frame().time;
        assert!(has_rested || time.total() < secs(3.0), "at {:?}", time.total());
    }
}
