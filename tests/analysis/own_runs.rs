//! What a verdict on our own run must say, on any machine.

use std::num::NonZeroU8;
use std::time::Duration;

use proptest::prelude::RngExt;
use steadyframe::analysis::{Basis, Figures, Grade, Stream, Verdict};
use steadyframe::log::Recorder;
use steadyframe::sim::{Blocking, Feedback, Hitch, Load, Model, Simulation};
use steadyframe::{Mode, Motion, Settings};

use crate::{Dice, kinds, seeds, verdict_and_truth, verdict_on};

fn machine(dice: &mut Dice) -> (Settings, Model) {
    let refresh = dice.rate(&[
        24.0, 30.0, 50.0, 59.94, 60.0, 61.0, 75.0, 100.0, 120.0, 144.0, 165.0, 240.0, 360.0, 500.0,
    ]);
    let hitch = Hitch { length: dice.ms(5.0, 80.0), every: dice.ms(300.0, 9000.0) };
    let (heavy, late) = (dice.pick(&[2.0, 2.0, 8.0, 30.0]), Feedback::After(dice.ms(0.0, 20.0)));
    let (lead, lowest) = (dice.ms(0.5, 4.0), dice.rate(&[40.0, 48.0]));
    let model = Model {
        variable_down_to: dice.pick(&[None, None, None, Some(lowest)]),
        queue: NonZeroU8::new(dice.pick(&[1, 2, 3])).unwrap(),
        blocking: dice.pick(&[Blocking::Swap, Blocking::Draw, Blocking::Callback]),
        swap_jitter: dice.ms(0.0, 2.0),
        compositor: dice.pick(&[None, Some(lead)]),
        feedback: dice.pick(&[Feedback::Absent, late, late]),
        load: Load {
            least: dice.ms(0.2, heavy),
            spread: dice.ms(0.0, heavy / 2.0),
            hitch: dice.pick(&[None, None, Some(hitch)]),
        },
        gpu: dice.ms(0.0, heavy / 2.0),
        seed: dice.0.random(),
        ..Model::new(refresh)
    };
    let mode = dice.pick(&[Mode::Auto, Mode::Auto, Mode::Vsync, Mode::Limiter, Mode::Uncapped]);
    let settings = Settings::new(mode, dice.rate(&[24.0, 30.0, 40.0, 60.0, 60.0, 90.0]));
    (
        Settings {
            motion: dice.pick(&[Motion::Delta, Motion::Delta, Motion::RawDelta]),
            ..settings
        },
        model,
    )
}

#[test]
fn the_grade_holds_against_the_simulated_screen() {
    let (mut met, mut wrong) = ([0; 5], Vec::new());
    for seed in seeds(1500) {
        let (settings, model) = machine(&mut Dice::new(seed));
        let (verdict, screen, missed) = verdict_and_truth(Simulation::new(settings, model));
        let Figures { animation_error_ms, judged, judged_by, lost_frames, .. } = verdict.figures;
        let has_fault = verdict.findings.iter().any(|finding| finding.kind.is_fault());
        let is_smooth = verdict.grade.unwrap() == Grade::Smooth;
        let missed_share = missed as f64 / (model.refresh.hz() * judged.seconds.unwrap());
        let is_on_target = missed == 0 && lost_frames.unwrap_or(0) <= 1;
        let is_exact = screen.worst_animation_error() < Duration::from_micros(100);
        let is_whole = screen.tears() == 0 && screen.dropped_frames() == 0;
        // These are the stated rates. Where the screen is not seen, a miss of one short refresh can
        // leave no trace in the rows; the verdict then says that it was not measured.
        let rules = [
            (
                missed_share > if judged_by == Basis::Display { 1.0 / 300.0 } else { 1.0 / 50.0 },
                !is_smooth,
            ),
            (
                is_on_target && is_exact && is_whole && lost_frames.is_some(),
                is_smooth && !has_fault,
            ),
            (animation_error_ms > Some(1.0), has_fault),
            (lost_frames > Some(judged.frames / 50), has_fault),
            (
                judged_by == Basis::Presents && !has_fault,
                verdict.findings[0].message.contains("not measured"),
            ),
        ];
        for (rule, (applies, holds)) in rules.into_iter().enumerate() {
            met[rule] += u32::from(applies);
            if applies && !holds {
                wrong.push((seed, rule));
                println!(
                    "rule {rule}, seed {seed}: {missed} missed, {:?}\n{settings:?}\n{model:?}\n{}",
                    verdict.figures, verdict.findings[0]
                );
            }
        }
    }
    println!("each rule applied to {met:?} runs");
    assert!(wrong.is_empty() && met.iter().all(|&count| count > 50), "{wrong:?}");
}

#[test]
fn start_up_is_given_apart() {
    let monitor = Model::new(steadyframe::Rate::HZ_60);
    let mut simulation = Simulation::new(Settings::default(), monitor);
    simulation.frame();
    simulation.machine().clock().advance(Duration::from_secs(2));
    let verdict = verdict_on(simulation);
    let Figures { whole, start_up, judged, fps, lost_frames, .. } = verdict.figures;
    assert_eq!((fps, lost_frames), (Some(verdict.findings[0].evidence.fps), Some(0)));
    assert!((fps.unwrap() - 60.0).abs() < 0.001);
    assert_eq!(start_up.unwrap().frames + judged.frames, whole.frames);
    assert!(judged.from_seconds > 2.0 && verdict.hitches.is_empty());
}

/// Five seconds at 60 Hz, in which the compositor holds the frame of 0.6 s for 376 ms.
fn stalled_by_the_compositor() -> Stream {
    let mut simulation = Simulation::new(Settings::default(), Model::new(steadyframe::Rate::HZ_60));
    let mut recorder = Recorder::new();
    for frame in 0..300 {
        simulation.frame();
        if frame == 36 {
            simulation.machine().clock().advance(Duration::from_millis(360));
        }
        recorder.collect(simulation.schedule()).unwrap();
    }
    Stream::from(&recorder.finish(simulation.schedule()).unwrap())
}

#[test]
fn an_early_stall_is_named_with_the_title_before_it_and_leaves_the_speed_right() {
    let mut stream = stalled_by_the_compositor();
    let untitled = Verdict::of(&stream);
    assert_eq!(
        (kinds(&untitled), untitled.grade),
        (vec!["irregular-frames"], Some(Grade::Stutters))
    );
    assert!(untitled.findings[0].message.contains("at 0.6 s"), "{}", untitled.findings[0]);
    stream.new_titles_s = vec![0.6, 3.0];
    assert!(
        Verdict::of(&stream).findings[0].message.contains("followed a new window title at 0.6 s.")
    );
}
