//! A game whose frames are drawn and swapped by another thread.

use std::time::Duration;

use steadyframe::sim::{Machine, Model};
use steadyframe::{Clock, Pacer, Settings, Timestamp};

use crate::{hz, ms};

const DRAWING: Duration = Duration::from_millis(3);

/// The frames of 30 s whose delta was not their step on the screen, and the pacer's measured rate.
///
/// A game that `awaits_drawing` follows the manual. One that does not, like Bevy, also waits in the
/// hand-over for the frame before to be drawn.
fn run(refresh_hz: f64, queue: usize, awaits_drawing: bool) -> (usize, f64) {
    let (clock, refresh) = (Machine::new(Model::new(hz(refresh_hz))).clock(), hz(refresh_hz));
    let mut pacer = Pacer::with_clock(Settings::default(), clock.clone());
    pacer.schedule_mut().set_reported_refresh(Some(refresh));
    let at = |index: u64| Timestamp::ZERO + refresh.time_of(index);
    // When the render thread has drawn its latest frame, and when its swap returns.
    let (mut drawn, mut free) = (Timestamp::ZERO, Timestamp::ZERO);
    let (mut refreshes, mut wrong_frames) = (vec![0; queue], 0);
    for frame in 1..=1800 {
        let time = pacer.begin_frame();
        clock.advance(ms(0.1));
        if awaits_drawing {
            clock.advance(drawn.since(clock.now()));
        }
        pacer.present(|| clock.advance(free.since(clock.now())));
        pacer.schedule_mut().gpu_finished(frame - 1, DRAWING);

        drawn = clock.now() + DRAWING;
        let previous = refreshes[refreshes.len() - 1];
        let shown = (previous + 1..).find(|&index| at(index) >= drawn).unwrap();
        refreshes.push(shown);
        free = drawn.max(at(refreshes[refreshes.len() - queue]));
        let error = time.delta().abs_diff(at(shown).since(at(previous)));
        wrong_frames += usize::from(frame > 60 && error > ms(0.1));
    }
    (wrong_frames, pacer.schedule().status().measured_refresh_hz.unwrap())
}

#[test]
fn each_delta_matches_the_screen() {
    for refresh_hz in [59.94, 75.0, 120.0, 144.0] {
        for queue in [1, 2] {
            assert_eq!(run(refresh_hz, queue, true).0, 0, "{refresh_hz} Hz, queue {queue}");
        }
    }
}

#[test]
fn a_wait_for_the_drawing_is_not_taken_for_a_refresh() {
    for refresh_hz in [75.0, 120.0, 144.0] {
        let (wrong_frames, measured_hz) = run(refresh_hz, 2, false);
        assert!(wrong_frames <= 4, "{wrong_frames} at {refresh_hz} Hz");
        assert!((measured_hz - refresh_hz).abs() < 0.001, "{measured_hz}");
    }
}
