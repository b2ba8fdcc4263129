//! The limiter in a loop with no window: `cargo run --example no_window`.

use steadyframe::{Pacer, Rate, RateError};

fn main() -> Result<(), RateError> {
    let mut pacer = Pacer::limited(Rate::from_hz(60.0)?);
    let mut metres = 0.0;
    for _ in 0..=180 {
        let time = pacer.begin_frame();
        metres += 2.0 * time.delta_secs();
        if time.frame_count() % 60 == 1 {
            println!("{:.3?}: {metres:.3} m at {:.2} fps", time.total(), time.fps());
        }
        pacer.present(|| { /* a game would swap its buffers here */ });
    }
    Ok(())
}
