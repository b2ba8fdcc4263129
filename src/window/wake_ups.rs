//! An event loop has one timer for all of its windows.

use std::cell::RefCell;
use std::time::Duration;

use winit::window::WindowId;

use crate::Timestamp;

/// A wake-up may pass while the other windows are being asked for theirs. One that has passed by
/// longer than this belongs to a window that has been closed or is no longer drawn.
const STALE_AFTER: Duration = Duration::from_millis(20);

thread_local! {
    /// winit keeps only the latest control flow, and not whose it is.
    static WAKE_UPS: RefCell<Vec<(WindowId, Timestamp)>> = const { RefCell::new(Vec::new()) };
}

/// Takes when `window` wants to be woken, and returns the earliest time that any window does.
pub(super) fn earliest_wake_up(window: WindowId, at: Timestamp, now: Timestamp) -> Timestamp {
    WAKE_UPS.with_borrow_mut(|wake_ups| {
        wake_ups.retain(|&(other, at)| other != window && now.since(at) < STALE_AFTER);
        wake_ups.push((window, at));
        wake_ups.iter().map(|&(_, at)| at).fold(at, Ord::min)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timestamp::at_ms;

    #[test]
    fn the_earliest_wins_until_it_is_replaced_or_stale() {
        let ask = |id: u64, at, now| earliest_wake_up(id.into(), at_ms(at), at_ms(now));
        assert_eq!(ask(1, 15.0, 0.0), at_ms(15.0));
        assert_eq!(ask(2, 50.0, 15.1), at_ms(15.0));
        assert_eq!(ask(1, 32.0, 16.0), at_ms(32.0));
        assert_eq!(ask(2, 100.0, 60.0), at_ms(100.0));
    }
}
