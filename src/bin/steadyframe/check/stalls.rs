//! What shows when a stall empties the driver's queue, and the loop then fills it again.

use steadyframe::{FrameRecord, Timestamp, TimingSource};

use super::quantile::quantile;
use super::trials::{FRAMES_PER_STALL, STALL_REFRESHES};

const FEWEST_STALLS: usize = 5;
/// In refreshes. Jitter stays under the first, and three in four random shifts are under 0.375.
const IN_STEP: f64 = 0.17;
const OUT_OF_STEP: f64 = 0.23;

/// Each stalled frame, and the last one before the next stall.
fn refills(frames: &[FrameRecord], refresh_hz: f64) -> Option<Vec<[&FrameRecord; 2]>> {
    let is_stalled = |frame: &FrameRecord| frame.work.as_secs_f64() * refresh_hz >= STALL_REFRESHES;
    let runs = frames.windows(FRAMES_PER_STALL as usize).filter(|run| is_stalled(&run[0]));
    let refills = Vec::from_iter(runs.map(|run| [&run[0], &run[run.len() - 1]]));
    (refills.len() >= FEWEST_STALLS).then_some(refills)
}

fn end(frame: &FrameRecord) -> Timestamp {
    frame.start + frame.work + frame.swap
}

/// Such a driver makes the next frame wait, and not the swap that filled the queue.
pub fn waits_for_buffer(frame: &FrameRecord) -> bool {
    frame.buffer_wait > frame.swap / 2
}

/// The swap of the `n`th frame returns at the refresh that shows frame `n + 1 - depth`, and the
/// first is shown up to one refresh after its swap.
pub fn queue_depth(frames: &[FrameRecord], refresh_hz: f64) -> Option<u8> {
    let depths = refills(frames, refresh_hz)?.into_iter().map(|[stalled, last]| {
        let swapped = stalled.start + stalled.work + stalled.buffer_wait;
        let refreshes = end(last).since(swapped).as_secs_f64() * refresh_hz;
        (FRAMES_PER_STALL - u64::from(waits_for_buffer(last))) as f64 - refreshes
    });
    quantile(depths, 0.6).map(|depth| depth.ceil().max(1.0) as u8)
}

/// A fixed monitor keeps its phase through a stall. A variable one takes the next frame's.
pub fn is_variable(frames: &[FrameRecord], refresh_hz: f64) -> Option<bool> {
    let refills = refills(frames, refresh_hz)?;
    let shifts = refills.windows(2).map(|pair| {
        let [before, after] = [pair[0][1], pair[1][1]];
        let is_told = [before, after].iter().all(|it| it.display_source != TimingSource::Estimated);
        let apart = if is_told {
            after.display.since(before.display)
        } else {
            end(after).since(end(before))
        };
        let refreshes = apart.as_secs_f64() * refresh_hz;
        (refreshes - refreshes.round()).abs()
    });
    let shift = quantile(shifts, 0.75)?;
    (!(IN_STEP..OUT_OF_STEP).contains(&shift)).then_some(shift >= OUT_OF_STEP)
}
