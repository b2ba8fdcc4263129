//! What a verdict on our own run must say, on any machine.

use std::num::NonZeroU8;
use std::time::Duration;

use proptest::prelude::RngExt;
use steadyframe::analysis::{Basis, Figures, Kind, SyncMode};
use steadyframe::sim::{Blocking, Feedback, Hitch, Load, Model, Simulation};
use steadyframe::{Mode, Motion, Settings};

use crate::{Dice, seeds, verdict_on};

fn machine(dice: &mut Dice) -> (Settings, Model) {
    let refresh =
        dice.rate(&[50.0, 59.94, 60.0, 61.0, 75.0, 100.0, 120.0, 144.0, 165.0, 240.0, 360.0]);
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
fn a_verdict_agrees_with_its_own_figures() {
    let mut met = [0; 4];
    for seed in seeds(1000) {
        let case = machine(&mut Dice::new(seed));
        let verdict = verdict_on(Simulation::new(case.0, case.1));
        let Figures { animation_error_ms, judged, judged_by, lost_frames, sync, .. } =
            verdict.figures;
        let (first, lost_share) =
            (&verdict.findings[0], lost_frames.map(|it| it as f64 / judged.frames as f64));
        let has_fault = verdict.findings.iter().any(|finding| finding.kind.is_fault());
        // With vsync off, a frame's time is that of its tear, and so says nothing of smoothness.
        let is_smooth = animation_error_ms.is_some_and(|ms| ms < 0.1)
            && lost_share.is_some_and(|share| share < 0.005)
            && verdict.hitches.is_empty()
            && sync == Some(SyncMode::Vsync);
        let rules = [
            (animation_error_ms > Some(1.0), has_fault),
            (is_smooth, !has_fault),
            (judged_by == Basis::Presents, first.message.contains("screen was not seen")),
            (lost_share > Some(0.02), has_fault),
        ];
        for (rule, (applies, holds)) in rules.into_iter().enumerate() {
            met[rule] += u32::from(applies);
            assert!(
                !applies || holds,
                "rule {rule}, seed {seed}: {case:?}\n{:?}\n{first}",
                verdict.figures
            );
        }
        assert_ne!(first.kind, Kind::TooLittleEvidence, "seed {seed}");
    }
    assert!(met.iter().all(|&count| count > 50), "{met:?}");
}

#[test]
fn start_up_is_given_apart() {
    let monitor = Model::new(steadyframe::Rate::HZ_60);
    let mut simulation = Simulation::new(Settings::default(), monitor);
    simulation.frame();
    simulation.machine().clock().advance(Duration::from_secs(2));
    let verdict = verdict_on(simulation);
    let Figures { whole, start_up, judged, fps, lost_frames, .. } = verdict.figures;
    assert_eq!((fps, lost_frames), (Some(verdict.findings[0].evidence["fps"]), Some(0)));
    assert!((fps.unwrap() - 60.0).abs() < 0.001);
    assert_eq!(start_up.unwrap().frames + judged.frames, whole.frames);
    assert!(judged.from_seconds > 2.0 && verdict.hitches.is_empty());
}
