//! Which refresh a frame lands on, where no feedback says.
//!
//! A frame takes the first refresh that it is ready for and that the frames ahead of it leave free.
//! That needs no knowledge of how deep the driver's queue is. The ends of waits correct it.

use super::display::Geometry;
use super::handover::Gait;
use crate::Timestamp;
use crate::span::Refreshes;

/// Drivers queue up to four frames, so no frame waits behind more than three.
const MOST_AHEAD: i64 = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Queued {
    pub gait: Gait,
    pub ready: Timestamp,
    /// When the wait ended that was for room behind it.
    pub released: Option<Timestamp>,
    pub refresh: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placed {
    pub refresh: Timestamp,
    /// Whether a wait bears it out.
    pub is_seen: bool,
}

/// `None` for a frame with vsync off.
pub(super) fn refresh_of(
    frame: &Queued,
    before: Option<&Queued>,
    geometry: Geometry,
) -> Option<Placed> {
    let (grid, spacing) = (geometry.grid, frame.gait.spacing()?);
    let first = grid.number_after(frame.ready.shifted(geometry.latch));
    let last = first + Refreshes((MOST_AHEAD + 1) * spacing.0 - 1);
    let previous = before.and_then(|it| it.refresh).map(|at| grid.number_nearest(at));
    let in_turn = previous.map_or(first, |it| (it + spacing).clamp(first, last));

    let release_of = |it: &Queued| grid.number_at(it.released.filter(|_| geometry.is_fitted)?);
    let Some(released) = release_of(frame) else {
        return Some(Placed { refresh: grid.refresh(in_turn), is_seen: false });
    };
    let earlier = before.filter(|it| it.gait.is_throttled() && frame.gait.is_throttled());
    let number = match (previous, earlier.and_then(release_of)) {
        // With the queue full, frames leave it as far apart as they were let in.
        (Some(previous), Some(earlier)) => {
            (previous + (released - earlier).max(Refreshes::ONE)).min(last).max(released)
        }
        // Only this frame can have been shown after the one before it.
        (Some(previous), _) if released <= previous => in_turn,
        _ => released,
    };
    Some(Placed { refresh: grid.refresh(number), is_seen: true })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pacing::display::every_10_ms;
    use crate::span::Span;
    use crate::timestamp::at_ms;

    /// The refreshes of frames that are each a time of being ready and of being let go, if they
    /// waited.
    fn refreshes<const N: usize>(frames: [(f64, Option<f64>); N]) -> [Timestamp; N] {
        let geometry = Geometry { grid: every_10_ms(), is_fitted: true, latch: Span::ZERO };
        let (gait, mut before) = (Gait::Throttled { spacing: Refreshes::ONE }, None);
        frames.map(|(ready, released)| {
            let frame =
                Queued { gait, ready: at_ms(ready), released: released.map(at_ms), refresh: None };
            let refresh = refresh_of(&frame, before.as_ref(), geometry).unwrap().refresh;
            before = Some(Queued { refresh: Some(refresh), ..frame });
            refresh
        })
    }

    #[test]
    fn with_no_queue_a_frame_lands_where_its_wait_ends() {
        let frames = [(1.0, Some(10.0)), (11.0, Some(30.0)), (31.0, Some(40.0))];
        assert_eq!(refreshes(frames), [10.0, 30.0, 40.0].map(at_ms));
    }

    #[test]
    fn a_queue_that_was_seen_to_fill_absorbs_a_hitch() {
        let frames =
            [(1.0, None), (2.0, Some(10.0)), (11.0, Some(20.0)), (35.0, None), (36.0, Some(40.0))];
        assert_eq!(refreshes(frames), [10.0, 20.0, 30.0, 40.0, 50.0].map(at_ms));
    }

    #[test]
    fn a_miss_that_only_the_waits_show_is_found_through_a_queue() {
        let frames = [(1.0, None), (2.0, Some(10.0)), (11.0, Some(30.0))];
        assert_eq!(refreshes(frames), [10.0, 20.0, 40.0].map(at_ms));
    }

    #[test]
    fn frames_that_nothing_holds_do_not_pile_up_without_end() {
        assert_eq!(refreshes([(1.0, None); 6]), [10.0, 20.0, 30.0, 40.0, 40.0, 40.0].map(at_ms));
    }
}
