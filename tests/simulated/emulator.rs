//! An emulator's front end, by the manual's recipe.

use std::num::NonZeroU32;
use std::time::Duration;

use steadyframe::sim::{Feedback, Machine, Model, SimClock, SoundCard};
use steadyframe::{
    Audio, AudioSync, Emulation, Mode, Pacer, Pacing, Settings, SpeedTolerance, TimeScale,
};

use crate::{assert_near, mode, monitor, ms, queued, secs};

const AUDIO: Audio = Audio {
    console_hz: 48_000.0,
    card_hz: 48_000.0,
    buffer_samples: NonZeroU32::new(4096).unwrap(),
};

struct FrontEnd {
    machine: Machine,
    pacer: Pacer<SimClock>,
    audio: AudioSync,
    card: SoundCard,
    step_cost: Duration,
    drawing: Duration,
}

/// What some frames came to.
#[derive(Debug, Default)]
struct Run {
    fps: f64,
    steps_per_second: f64,
    /// Frames that had other than one step.
    uneven_frames: u32,
    /// The furthest that the resampling ratio was from the nominal one, as a share.
    most_correction: f64,
}

impl FrontEnd {
    fn new(settings: Settings, model: Model, card_ppm: f64) -> Self {
        let machine = Machine::new(model);
        let card_hz = AUDIO.card_hz * (1.0 + card_ppm / 1e6);
        Self {
            pacer: Pacer::with_clock(settings, machine.clock()),
            audio: AudioSync::new(settings.target, AUDIO),
            card: SoundCard::new(machine.clock(), card_hz, AUDIO.buffer_samples),
            step_cost: ms(2.0),
            drawing: ms(0.5),
            machine,
        }
    }

    /// A 60 Hz console that has run for 2 s.
    fn settled(asked: Mode, model: Model, step_ms: f64) -> Self {
        let mut this = Self { step_cost: ms(step_ms), ..Self::new(mode(asked, 60.0), model, 0.0) };
        this.run(secs(2.0));
        this
    }

    /// Returns the steps, and the resampling ratio over the nominal one.
    fn frame(&mut self, hitch: Duration) -> (u32, f64) {
        let Self { machine, pacer, audio, card, .. } = self;
        machine.inform(pacer.schedule_mut());
        let time = pacer.begin_frame();
        let Emulation { steps, ratio } = audio.frame(pacer.schedule(), card.queued());
        machine.clock().advance(hitch);
        for _ in 0..steps {
            machine.clock().advance(self.step_cost);
            card.queue(AUDIO.console_hz / pacer.schedule().settings().target.hz() * ratio);
        }
        machine.clock().advance(self.drawing);
        let interval = pacer.schedule().swap_interval();
        pacer.present(|| machine.swap(time.frame_count(), interval));
        (steps, ratio * pacer.schedule().speed_ratio())
    }

    fn run(&mut self, span: Duration) -> Run {
        let start = self.pacer.schedule().time().total();
        let (mut run, mut frames, mut all_steps) = (Run::default(), 0, 0);
        while self.pacer.schedule().time().total() < start + span {
            let (steps, correction) = self.frame(Duration::ZERO);
            (frames, all_steps) = (frames + 1, all_steps + steps);
            run.uneven_frames += u32::from(steps != 1);
            run.most_correction = run.most_correction.max((correction - 1.0).abs());
        }
        let seconds = (self.pacer.schedule().time().total() - start).as_secs_f64();
        Run {
            fps: f64::from(frames) / seconds,
            steps_per_second: f64::from(all_steps) / seconds,
            ..run
        }
    }

    fn glitches(&self) -> [u64; 2] {
        [self.card.underruns(), self.card.overruns()]
    }
}

/// Half an hour on each monitor, with a card that is fast and one that is slow.
fn play_half_an_hour(console_hz: f64) {
    for refresh_hz in [59.94, 60.0, 75.0, 120.0, 144.0] {
        for (card_ppm, queue, hitch_ms) in
            [(300.0, 1, 0.0), (-300.0, 2, 0.0), (300.0, 2, 20.0), (-300.0, 1, 20.0)]
        {
            let model = Model { swap_jitter: ms(1.0), ..queued(queue, monitor(refresh_hz)) };
            let mut front_end = FrontEnd::new(mode(Mode::Auto, console_hz), model, card_ppm);
            for _ in 0..30 {
                assert!(front_end.run(secs(60.0)).most_correction <= 0.005);
                front_end.frame(ms(hitch_ms));
            }
            assert_eq!(front_end.glitches(), [0, 0], "{model:?}, {card_ppm} ppm, {hitch_ms} ms");
        }
    }
}

#[test]
fn a_50_hz_console_has_no_underrun_or_overrun_in_half_an_hour() {
    play_half_an_hour(50.0);
}

#[test]
fn a_59_7275_hz_console_has_none() {
    play_half_an_hour(59.7275);
}

#[test]
fn a_60_0988_hz_console_has_none() {
    play_half_an_hour(60.0988);
}

#[test]
fn a_deep_queue_that_fills_and_drains_costs_no_sound() {
    for (console_hz, refresh_hz) in
        [50.0, 60.0988].into_iter().flat_map(|it| [60.0, 75.0, 165.0, 240.0].map(|hz| (it, hz)))
    {
        for feedback in [Feedback::Absent, Feedback::After(ms(1.0))] {
            let model = Model { feedback, swap_jitter: ms(1.0), ..queued(3, monitor(refresh_hz)) };
            let mut front_end = FrontEnd::new(mode(Mode::Auto, console_hz), model, 300.0);
            front_end.run(secs(60.0));
            assert_eq!(front_end.glitches(), [0, 0], "{console_hz} Hz on {model:?}");
        }
    }
}

#[test]
fn full_rate_is_back_within_a_second_of_a_stall() {
    for (asked, step_ms) in [Mode::Auto, Mode::Vsync]
        .into_iter()
        .flat_map(|it| [1.0, 6.0, 9.0, 14.0].map(|ms| (it, ms)))
    {
        let mut front_end = FrontEnd::settled(asked, monitor(60.0), step_ms);
        front_end.frame(ms(100.0));
        front_end.run(secs(1.0));
        let run = front_end.run(secs(30.0));
        assert_near(run.fps, 60.0, 0.01);
        assert_eq!((run.uneven_frames, front_end.card.overruns()), (0, 0), "{step_ms} ms");
    }
}

#[test]
fn a_machine_that_is_too_slow_runs_slow_and_recovers() {
    // With no queue each frame takes two refreshes, and with one, its 18 ms.
    for (queue, fps) in [(1, 30.0), (2, 1e3 / 18.0)] {
        let mut front_end = FrontEnd::settled(Mode::Auto, queued(queue, monitor(60.0)), 17.5);
        let run = front_end.run(secs(60.0));
        assert_near(run.fps, fps, 0.2);
        assert_near(run.steps_per_second, fps, 0.1);

        front_end.step_cost = ms(9.0);
        front_end.run(secs(1.0));
        assert_near(front_end.run(secs(10.0)).fps, 60.0, 0.01);
    }
}

#[test]
fn slow_drawing_gets_more_steps_in_each_frame_for_as_long_as_it_lasts() {
    for (step_ms, drawing_ms, fps) in [(2.0, 20.0, 30.0), (8.0, 12.0, 30.0), (4.0, 32.0, 20.0)] {
        let mut front_end = FrontEnd::settled(Mode::Auto, monitor(60.0), step_ms);
        front_end.drawing = ms(drawing_ms);
        front_end.run(secs(1.0));
        let run = front_end.run(secs(60.0));
        assert_near(run.fps, fps, 0.1);
        assert_near(run.steps_per_second, 60.0, 0.2);

        (front_end.step_cost, front_end.drawing) = (ms(9.0), ms(0.5));
        front_end.run(secs(21.0));
        assert_near(front_end.run(secs(10.0)).fps, 60.0, 0.01);
    }
}

#[test]
fn steps_that_only_just_keep_up_cost_frames_and_not_speed() {
    for (refresh_hz, step_ms, drawing_ms, fps) in
        [(60.0, 13.0, 4.0, 30.0), (60.0, 16.0, 1.5, 20.0), (75.0, 13.0, 0.5, 26.0)]
    {
        let mut front_end = FrontEnd::settled(Mode::Auto, monitor(refresh_hz), 2.0);
        (front_end.step_cost, front_end.drawing) = (ms(step_ms), ms(drawing_ms));
        front_end.run(secs(2.0));
        let run = front_end.run(secs(60.0));
        assert_near(run.fps, fps, 0.3);
        assert_near(run.steps_per_second, 60.0, 0.3);
    }
}

#[test]
fn a_run_of_hitches_does_not_leave_frames_slow() {
    let mut front_end = FrontEnd::settled(Mode::Auto, monitor(60.0), 9.0);
    for _ in 0..30 {
        front_end.frame(ms(20.0));
        front_end.run(ms(50.0));
    }
    front_end.run(secs(2.0));
    assert_near(front_end.run(secs(10.0)).fps, 60.0, 0.01);
}

#[test]
fn a_lost_refresh_is_made_up_by_a_step_or_else_by_the_ratio() {
    let mean_queued = |front_end: &mut FrontEnd| {
        let mut queued = || (front_end.frame(Duration::ZERO), front_end.card.queued()).1;
        (0..64).map(|_| queued()).sum::<usize>() as f64 / 64.0
    };
    for (step_ms, extra_steps) in [(2.0, 1), (9.0, 0)] {
        let mut front_end = FrontEnd::settled(Mode::Auto, monitor(60.0), step_ms);
        front_end.run(secs(60.0));
        let before = mean_queued(&mut front_end);
        front_end.frame(ms(16.0));
        assert_eq!(front_end.run(secs(40.0)).uneven_frames, extra_steps);
        assert_eq!(front_end.pacer.schedule().missed_refreshes(), 1);
        assert_near(mean_queued(&mut front_end), before, 30.0);
    }
}

#[test]
fn the_console_and_its_sound_follow_the_time_scale() {
    for scale in [0.5, 3.0, 20.0] {
        let mut front_end = FrontEnd::new(mode(Mode::Auto, 60.0988), monitor(59.94), 0.0);
        front_end.step_cost = ms(0.5);
        front_end.run(secs(2.0));
        front_end.pacer.schedule_mut().set_time_scale(TimeScale::new(scale).unwrap());
        assert_near(front_end.run(secs(60.0)).steps_per_second, 59.94 * scale, 0.02);
        assert_near(front_end.pacer.schedule().speed_ratio(), 59.94 / 60.0988 * scale, 1e-5);
        assert_eq!(front_end.glitches(), [0, 0], "{scale}");
    }
}

#[test]
fn the_buffer_is_safe_again_soon_after_a_pause() {
    let mut front_end = FrontEnd::settled(Mode::Auto, monitor(60.0), 2.0);
    front_end.pacer.schedule_mut().set_paused(true);
    assert_eq!(front_end.run(secs(5.0)).steps_per_second, 0.0);
    front_end.pacer.schedule_mut().set_paused(false);
    front_end.run(ms(100.0));
    let glitches = front_end.glitches();
    front_end.frame(ms(20.0));
    front_end.run(secs(30.0));
    assert_eq!(front_end.glitches(), glitches);
}

#[test]
fn a_card_that_does_not_play_or_is_not_fed_leaves_the_speed_alone() {
    for card_ppm in [-1e6, 1e9] {
        let mut front_end = FrontEnd::new(Settings::default(), monitor(60.0), card_ppm);
        front_end.run(secs(1.0));
        assert_eq!(front_end.run(secs(10.0)).uneven_frames, 0);
    }
}

#[test]
fn content_locks_to_the_monitor_within_the_callers_tolerance() {
    for (console_hz, refresh_hz, percent, fps, pacing) in [
        (50.0, 60.0, 20.0, 60.0, Pacing::Vsync),
        (50.0, 60.0, 10.0, 50.0, Pacing::Limiter),
        (50.0, 144.0, 5.0, 48.0, Pacing::Limiter),
        (57.5, 60.0, 5.0, 60.0, Pacing::Vsync),
        (60.0988, 57.5, 5.0, 57.5, Pacing::Vsync),
        (60.0988, 120.0, 0.1, 60.0988, Pacing::Limiter),
        (60.0988, 59.94, 0.0, 60.0988, Pacing::Limiter),
    ] {
        let speed_tolerance = Some(SpeedTolerance::from_percent(percent).unwrap());
        let settings = Settings { speed_tolerance, ..mode(Mode::Auto, console_hz) };
        let mut front_end = FrontEnd::new(settings, monitor(refresh_hz), 300.0);
        front_end.run(secs(3.0));
        let (run, schedule) = (front_end.run(secs(60.0)), front_end.pacer.schedule());
        assert_near(run.fps, fps, 0.01);
        assert_near(schedule.speed_ratio(), fps / console_hz, 1e-4);
        assert_eq!((schedule.status().pacing, run.uneven_frames), (pacing, 0), "{settings:?}");
        assert_eq!(front_end.glitches(), [0, 0], "{settings:?}");
    }
    assert!([-1.0, 26.0, f64::NAN].iter().all(|&it| SpeedTolerance::from_percent(it).is_err()));
}
