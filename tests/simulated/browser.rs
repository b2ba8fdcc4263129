//! A loop that is called at each refresh and may not wait.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use steadyframe::{
    Clock, FixedStep, Mode, Overload, Pacer, Pacing, PreciseWait, Settings, Ticker, Time, Timestamp,
};

use crate::{assert_near, hz, mode, ms, secs};

/// Its clones share one time.
#[derive(Clone)]
struct Browser {
    refresh_hz: f64,
    /// Chrome rounds times to 0.1 ms, and Safari to 1.
    grain_ms: f64,
    refresh: Rc<Cell<u32>>,
    busy_until_ms: Rc<Cell<f64>>,
}

impl Browser {
    fn new(refresh_hz: f64, grain_ms: f64) -> Self {
        Self {
            refresh_hz,
            grain_ms,
            refresh: Rc::new(Cell::new(1234)),
            busy_until_ms: Rc::default(),
        }
    }

    fn refresh_ms(&self) -> f64 {
        f64::from(self.refresh.get()) * 1e3 / self.refresh_hz
    }

    fn rounded(&self, millis: f64) -> Timestamp {
        Timestamp::ZERO + ms((millis / self.grain_ms).floor() * self.grain_ms)
    }

    fn work(&self, millis: f64) {
        self.busy_until_ms.set(self.busy_until_ms.get().max(self.refresh_ms()) + millis);
    }

    /// Calls back at each refresh for `span`. Returns the frames that were drawn, with their refreshes.
    fn run(&self, span: Duration, mut callback: impl FnMut() -> Option<Time>) -> Vec<(f64, Time)> {
        let (end_ms, mut frames) = (self.refresh_ms() + span.as_secs_f64() * 1e3, Vec::new());
        while self.refresh_ms() < end_ms {
            let latest = (self.busy_until_ms.get() * self.refresh_hz / 1e3) as u32;
            self.refresh.set(latest.max(self.refresh.get() + 1));
            self.work(0.2 * f64::from(self.refresh.get() % 7));
            frames.extend(callback().map(|time| (self.refresh_ms(), time)));
        }
        frames
    }

    fn draw(&self, pacer: &mut Pacer<Self>, work_ms: f64) -> Option<Time> {
        let time = pacer.try_begin_frame()?;
        self.work(work_ms);
        pacer.present(|| Some(time))
    }
}

impl Clock for Browser {
    fn now(&self) -> Timestamp {
        self.rounded(self.busy_until_ms.get().max(self.refresh_ms()))
    }

    fn sleep(&mut self, _: Duration) {
        panic!("a page may not sleep");
    }

    fn spin_until(&mut self, _: Timestamp) {
        panic!("a page may not spin");
    }

    fn animation_frame(&self) -> Option<Timestamp> {
        Some(self.rounded(self.refresh_ms()))
    }
}

#[track_caller]
fn assert_smooth(frames: &[(f64, Time)], fps: f64) {
    let steps = frames.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[1].1.delta_secs() * 1e3));
    let count = steps.len() as f64;
    assert_near(count * 1e3 / steps.clone().map(|(shown, _)| shown).sum::<f64>(), fps, 0.03);
    assert_near(steps.map(|(shown, delta)| (shown - delta).abs()).sum::<f64>() / count, 0.0, 0.005);
}

#[test]
fn a_cap_is_kept_by_skipping_and_each_delta_matches_the_screen() {
    for (refresh_hz, cap_hz, fps) in [
        (60.0, 60.0, 60.0),
        (60.0, 30.0, 30.0),
        (60.02, 60.0, 60.02),
        (59.94, 30.0, 29.97),
        (60.0, 50.0, 50.0),
        (60.0, 240.0, 60.0),
        (75.0, 60.0, 60.0),
        (144.0, 60.0, 60.0),
        (119.88, 60.0, 59.94),
        (240.0, 24.0, 24.0),
    ] {
        for grain_ms in [0.1, 1.0] {
            let browser = Browser::new(refresh_hz, grain_ms);
            let mut ticker = Ticker::with_clock(browser.clone());
            ticker.set_cap(Some(hz(cap_hz)));
            browser.run(secs(3.0), || ticker.try_tick());
            assert_smooth(&browser.run(secs(60.0), || ticker.try_tick()), fps);

            for asked in [Mode::Auto, Mode::Limiter] {
                let mut pacer = Pacer::with_clock(mode(asked, cap_hz), browser.clone());
                browser.run(secs(3.0), || browser.draw(&mut pacer, 1.0));
                assert_smooth(&browser.run(secs(60.0), || browser.draw(&mut pacer, 1.0)), fps);
                assert_eq!(pacer.schedule_mut().take_notice(), None);
                assert_eq!(
                    pacer.schedule().missed_refreshes(),
                    0,
                    "{refresh_hz} {cap_hz} {asked:?}"
                );
            }
        }
    }
}

#[test]
fn calls_that_would_wait_elsewhere_take_every_frame_at_the_true_speed() {
    let browser = Browser::new(144.0, 0.1);
    let mut ticker = Ticker::with_clock(browser.clone());
    ticker.set_cap(Some(hz(30.0)));
    assert_smooth(&browser.run(secs(60.0), || Some(ticker.tick())), 144.0);

    let mut pacer = Pacer::with_clock(mode(Mode::Limiter, 60.0), browser.clone());
    let (mut console, mut steps) = (FixedStep::new(hz(60.0)), 0);
    let frames = browser.run(secs(60.0), || {
        let time = pacer.begin_frame();
        steps += pacer.schedule().console_steps(&mut console);
        pacer.present(|| Some(time))
    });
    assert_smooth(&frames, 144.0);
    assert_near(f64::from(steps), 3600.0, 60.0);
    PreciseWait::default().until(&mut browser.clone(), browser.now() + secs(1.0));
}

#[test]
fn a_hidden_tab_comes_back_without_a_leap() {
    for (asked, step_ms) in [(Mode::Auto, 1e3 / 30.0), (Mode::Vsync, 1e3 / 60.0)] {
        let browser = Browser::new(60.0, 0.1);
        let mut pacer = Pacer::with_clock(mode(asked, 30.0), browser.clone());
        browser.run(secs(2.0), || browser.draw(&mut pacer, 1.0));
        browser.work(5000.0);
        for (_, time) in browser.run(secs(7.0), || browser.draw(&mut pacer, 1.0)) {
            assert_near(time.delta_secs() * 1e3, step_ms, 0.02);
        }
        assert_eq!(pacer.schedule().missed_refreshes(), 0);
    }
}

#[test]
fn a_console_locks_to_the_browsers_frames() {
    let browser = Browser::new(59.94, 0.1);
    let mut pacer = Pacer::with_clock(mode(Mode::Auto, 60.0988), browser.clone());
    let mut console = FixedStep::new(hz(60.0988));
    browser.run(secs(120.0), || {
        let time = pacer.try_begin_frame()?;
        let steps = pacer.schedule().console_steps(&mut console);
        assert!(steps == 1 || time.total() < secs(1.0), "{steps} {time:?}");
        pacer.present(|| Some(time))
    });
    assert_eq!(pacer.schedule().status().pacing, Pacing::Vsync);
    assert_near(pacer.schedule().speed_ratio(), 59.94 / 60.0988, 5e-4);
}

#[test]
fn slow_frames_are_counted_and_steady_steps_down_for_them() {
    let browser = Browser::new(60.0, 0.1);
    let mut pacer = Pacer::with_clock(Settings::default(), browser.clone());
    browser.run(secs(2.0), || browser.draw(&mut pacer, 1.0));
    assert_smooth(&browser.run(secs(60.0), || browser.draw(&mut pacer, 19.4)), 50.0);
    assert_near(pacer.schedule().missed_refreshes() as f64, 600.0, 10.0);
    assert!(pacer.schedule().spare_share() < 0.0);

    pacer
        .schedule_mut()
        .set_settings(Settings { overload: Overload::Steady, ..Settings::default() });
    browser.run(secs(2.0), || browser.draw(&mut pacer, 19.4));
    assert_smooth(&browser.run(secs(60.0), || browser.draw(&mut pacer, 19.4)), 30.0);
}
