//! An emulator's loop: `cargo run --example emulator`.
//!
//! The console runs at 60.0988 Hz and the monitor at 59.94 Hz, so auto locks to vsync. The sound card
//! has a clock of its own, 300 ppm fast. Monitor and card are simulated, so that this runs anywhere.
//! With real ones, only the lines that name `machine` or `card` change.

use std::error::Error;
use std::time::Duration;

use steadyframe::sim::{Machine, Model, SoundCard};
use steadyframe::{Audio, AudioSync, Mode, Pacer, Rate, Settings, SpeedTolerance};

const STEP_COST: Duration = Duration::from_millis(9);
const HITCH: Duration = Duration::from_millis(20);
const FRAMES_A_MINUTE: u64 = 3596;

fn main() -> Result<(), Box<dyn Error>> {
    let console = Rate::from_hz(60.0988)?;
    let audio = Audio { console_hz: 32_040.0, card_hz: 48_000.0, buffer_samples: 4096.try_into()? };
    let speed_tolerance = Some(SpeedTolerance::from_percent(1.0)?);
    let settings = Settings { speed_tolerance, ..Settings::new(Mode::Auto, console) };

    let mut machine = Machine::new(Model::new("59.94".parse()?));
    let mut card = SoundCard::new(machine.clock(), audio.card_hz * 1.0003, audio.buffer_samples);
    let mut pacer = Pacer::with_clock(settings, machine.clock());
    let mut sync = AudioSync::new(console, audio);

    for frame in 1..=10 * FRAMES_A_MINUTE {
        machine.inform(pacer.schedule_mut());
        pacer.begin_frame();
        let queued = card.queued();
        let due = sync.frame(pacer.schedule(), queued);
        for _ in 0..due.steps {
            machine.clock().advance(STEP_COST); // emulate one frame of the console
            let samples = audio.console_hz / console.hz();
            card.queue(samples * due.ratio); // resample its sound by the ratio
        }
        if frame % FRAMES_A_MINUTE == 0 {
            println!("{queued} samples are queued, at a ratio of {:.5}", due.ratio);
            machine.clock().advance(HITCH);
        }
        let interval = pacer.schedule().swap_interval();
        pacer.present(|| machine.swap(frame, interval));
    }

    let schedule = pacer.schedule();
    println!(
        "{}: the console runs at {:.5} of its speed",
        schedule.status(),
        schedule.speed_ratio()
    );
    println!("{} refreshes were missed in ten minutes", schedule.missed_refreshes());
    println!("{} underruns, {} overruns", card.underruns(), card.overruns());
    Ok(())
}
