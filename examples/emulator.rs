//! A 60.0988 Hz console on a 59.94 Hz monitor: `cargo run --example emulator`.
//!
//! Auto locks to vsync, since the rates are close. The console gets one step a frame, and the
//! speed ratio says how to resample its audio. The monitor is simulated, so that this runs
//! anywhere; with a real one, only the lines that name `machine` change.

use std::time::Duration;

use steadyframe::sim::{Machine, Model};
use steadyframe::{FixedStep, Mode, Pacer, Rate, RateError, Settings};

const CONSOLE_AUDIO_HZ: f64 = 48_000.0;

fn main() -> Result<(), RateError> {
    let console = Rate::from_hz(60.0988)?;
    let monitor = Model { swap_jitter: Duration::from_millis(2), ..Model::new("59.94".parse()?) };
    let mut machine = Machine::new(monitor);
    let mut pacer = Pacer::with_clock(Settings::new(Mode::Auto, console), machine.clock());
    let mut fixed = FixedStep::new(console);

    let mut uneven_frames = 0;
    for _ in 0..3600 {
        machine.inform(pacer.schedule_mut());
        let time = pacer.begin_frame();
        let steps = pacer.schedule().console_steps(&mut fixed);
        for _ in 0..steps {
            machine.work(); // emulate one console frame
        }
        uneven_frames += u32::from(steps != 1 && time.total().as_secs() >= 1);
        let interval = pacer.schedule().swap_interval();
        pacer.present(|| machine.swap(time.frame_count(), interval));
    }

    let speed = pacer.schedule().speed_ratio();
    println!("{uneven_frames} frames after the first second got other than one step");
    println!("the console runs at {speed:.5} of its speed");
    println!("resample its audio from {:.1} Hz", CONSOLE_AUDIO_HZ * speed);
    Ok(())
}
