//! Animation error of four ways to get a delta, on the same simulated frames.
//!
//! The three rivals are our own models of common techniques, not anyone's code.

use std::num::NonZeroU8;
use std::time::Duration;

use anyhow::Result;
use steadyframe::sim::{Feedback, Hitch, Load, Model, SimFrame, Simulation};
use steadyframe::{Rate, Settings};

const SEEDS: u64 = 10;
const SETTLING_FRAMES: usize = 120;
const FRAMES: usize = 3600;

#[derive(Clone, Copy)]
enum Technique {
    Steadyframe,
    Raw,
    /// A tenth of each raw delta goes into an exponential average.
    Average,
    /// The raw delta, rounded to whole refreshes of the reported rate.
    Snap,
}

pub fn print() -> Result<()> {
    let monitor = |hz| -> Result<Model> {
        Ok(Model { swap_jitter: Duration::from_millis(1), ..Model::new(Rate::from_hz(hz)?) })
    };
    let deep = |model| Model { queue: NonZeroU8::MIN.saturating_add(1), ..model };
    let feedback = Feedback::After(Duration::from_millis(5));
    let monitors = [
        ("60 Hz", monitor(60.0)?),
        (
            "59.94 Hz reported as 59",
            Model { reported: Rate::from_hz(59.0).ok(), ..monitor(59.94)? },
        ),
        ("60 Hz, queue 2", deep(monitor(60.0)?)),
        ("120 Hz", monitor(120.0)?),
        ("75 Hz", monitor(75.0)?),
        ("144 Hz", monitor(144.0)?),
        ("144 Hz, queue 2, feedback", Model { feedback, ..deep(monitor(144.0)?) }),
        ("144 Hz, queue 2", deep(monitor(144.0)?)),
        (
            "48–144 Hz variable",
            Model { variable_down_to: Rate::from_hz(48.0).ok(), ..monitor(144.0)? },
        ),
    ];
    let hitch = Hitch { length: Duration::from_millis(40), every: Duration::from_secs(2) };

    println!("Mean animation error in ms; in brackets, drift over a minute in ms. Simulated.\n");
    println!("| Monitor | Hitches | steadyframe | Raw delta | Average | Snap to reported |");
    println!("|---|---|--:|--:|--:|--:|");
    for hitch in [None, Some(hitch)] {
        for (name, model) in monitors {
            print!("| {name} | {} |", if hitch.is_some() { "40 ms every 2 s" } else { "none" });
            let model = Model { load: Load { hitch, ..model.load }, ..model };
            let runs: Vec<_> = (0..SEEDS).map(|seed| run(Model { seed, ..model })).collect();
            for technique in
                [Technique::Steadyframe, Technique::Raw, Technique::Average, Technique::Snap]
            {
                let (mut error_ms, mut drift_ms) = (0.0, 0.0);
                for frames in &runs {
                    let errors = errors_ms(technique, &model, frames);
                    error_ms +=
                        errors.iter().map(|error| error.abs()).sum::<f64>() / errors.len() as f64;
                    drift_ms += errors.iter().sum::<f64>().abs();
                }
                print!(" {:.3} ({:.0}) |", error_ms / SEEDS as f64, drift_ms / SEEDS as f64);
            }
            println!();
        }
    }
    Ok(())
}

fn run(model: Model) -> Vec<SimFrame> {
    let mut simulation = Simulation::new(Settings::default(), model);
    (0..SETTLING_FRAMES + FRAMES).map(|_| simulation.frame()).collect()
}

fn errors_ms(technique: Technique, model: &Model, frames: &[SimFrame]) -> Vec<f64> {
    let refresh_ms = 1e3 / model.reported.unwrap_or(model.refresh).hz();
    let mut average_ms = 0.0;
    let mut errors: Vec<f64> = frames
        .windows(2)
        .map(|pair| {
            let raw_ms = pair[1].time.raw_delta().as_secs_f64() * 1e3;
            average_ms += (raw_ms - average_ms) / 10.0;
            let delta_ms = match technique {
                Technique::Steadyframe => pair[1].time.delta_secs() * 1e3,
                Technique::Raw => raw_ms,
                Technique::Average => average_ms,
                Technique::Snap => (raw_ms / refresh_ms).round().max(1.0) * refresh_ms,
            };
            delta_ms - pair[1].shown.at.ns_since(pair[0].shown.at) / 1e6
        })
        .collect();
    errors.split_off(SETTLING_FRAMES)
}
