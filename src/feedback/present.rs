//! Presentation times from X11's Present extension.
//!
//! The server tells any connection of a window's completed presents, whichever API made them. Mesa's
//! hardware drivers present that way. Its software ones and NVIDIA's on Xorg do not, so nothing comes.

use std::collections::VecDeque;
use std::time::Duration;

use rustix::time::ClockId;
use x11rb::protocol::present::{CompleteKind, CompleteMode, CompleteNotifyEvent};

use super::from_kernel_clock;
use crate::{Clock, Presentation, Scanout, Schedule, SystemClock, TimingSource};

/// More than any driver queues.
const REMEMBERED_SWAPS: usize = 8;

/// What lies between a present and the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Route {
    #[default]
    Direct,
    /// It may step aside, and then the server flips.
    Compositor,
    /// Its times are those of frame callbacks, even for a flip.
    Xwayland,
}

/// Matches the serials of presents with our frames.
#[derive(Debug, Default)]
pub(crate) struct Presents {
    /// The latest swaps, newest first, and the frame of each that has one.
    frames: VecDeque<Option<u64>>,
    /// Of the latest present that has completed.
    serial: u32,
    /// Swaps since that one.
    outstanding: usize,
}

impl Presents {
    pub fn swapped(&mut self, frame: Option<u64>) {
        self.frames.truncate(REMEMBERED_SWAPS - 1);
        self.frames.push_front(frame);
        self.outstanding = self.outstanding.saturating_add(1);
    }

    pub fn tell(&mut self, event: &CompleteNotifyEvent, route: Route, schedule: &mut Schedule) {
        let frame = (event.kind == CompleteKind::PIXMAP).then(|| self.completed(event.serial));
        let Some(frame) = frame.flatten() else { return };
        if event.mode == CompleteMode::SKIP {
            return schedule.discarded(frame);
        }
        // With vsync off, the time is that of the refresh before.
        let record = schedule.recent_frames().rfind(|it| it.time.frame_count() == frame);
        let is_synced = record.is_some_and(|it| {
            it.status.swap_interval > 0 || it.status.pacing == crate::Pacing::Vsync
        });
        let at = from_kernel_clock(ClockId::Monotonic, Duration::from_micros(event.ust));
        if let Some(at) = at.filter(|_| is_synced) {
            let (scanout, source) = (Scanout::OnRefresh, source(route, event.mode));
            schedule.presented(Presentation { frame, at, scanout, source }, SystemClock.now());
        }
    }

    /// The frame of the present with this `serial`.
    ///
    /// A new swap chain counts from 1 again, and the old one may have lost presents. Its first is then
    /// taken for the newest swap. If that is too new, it comes right when the queue is next empty.
    fn completed(&mut self, serial: u32) -> Option<u64> {
        let follows = serial == std::mem::replace(&mut self.serial, serial).wrapping_add(1);
        let is_in_step = follows && self.outstanding <= REMEMBERED_SWAPS;
        self.outstanding = if is_in_step { self.outstanding.saturating_sub(1) } else { 0 };
        *self.frames.get(self.outstanding)?
    }
}

fn source(route: Route, mode: CompleteMode) -> TimingSource {
    match (route, mode) {
        (Route::Direct, _) | (Route::Compositor, CompleteMode::FLIP) => TimingSource::Present,
        _ => TimingSource::HandOver,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In `script`, `+N` swaps frame N, `+` swaps without a frame, and `N` completes that serial.
    fn frames_of(script: &str) -> Vec<Option<u64>> {
        let mut presents = Presents::default();
        let step = |word: &str| match word.strip_prefix('+') {
            Some(frame) => {
                presents.swapped(frame.parse().ok());
                None
            }
            None => Some(presents.completed(word.parse().unwrap())),
        };
        script.split(' ').filter_map(step).collect()
    }

    #[test]
    fn queued_presents_get_their_own_frames_and_a_repaint_none() {
        assert_eq!(
            frames_of("+1 +2 +3 1 + 2 +4 3 4 5"),
            [Some(1), Some(2), Some(3), None, Some(4)]
        );
    }

    #[test]
    fn a_new_swap_chain_and_presents_from_before_do_not_shift_them() {
        assert_eq!(frames_of("+1 +2 +3 1 2 +4 1 +5 2"), [1, 2, 4, 5].map(Some), "3 was lost");
        assert_eq!(frames_of("+1 41 +2 42"), [1, 2].map(Some));
    }

    #[test]
    fn behind_a_queue_they_are_too_new_until_it_has_emptied() {
        assert_eq!(frames_of("+1 1 +2 +3 1 +4 2 3 +5 +6 4 5"), [1, 3, 4, 4, 5, 6].map(Some));
    }

    #[test]
    fn only_a_flip_or_no_compositor_gives_the_screens_time() {
        let is_screens = |route| {
            [CompleteMode::COPY, CompleteMode::FLIP]
                .map(|it| source(route, it) == TimingSource::Present)
        };
        let routes = [Route::Direct, Route::Compositor, Route::Xwayland];
        assert_eq!(routes.map(is_screens), [[true, true], [false, true], [false, false]]);
    }
}
