//! What Windows tells beyond winit: the exact rate, the refresh phase, and that the user holds the
//! window. The calls are in `queries` and `messages`, and the decisions in `desktop`.

mod messages;
mod queries;

use winit::monitor::MonitorHandle;
use winit::platform::windows::MonitorHandleExtWindows;
use winit::window::Window;

use super::desktop::Desktop;
use super::survey::{Grip, Survey, reported_rate};
use crate::{Clock, Schedule, SystemClock, Throttle};

pub(super) struct Platform {
    desktop: Desktop,
    /// The monitor and the count of display changes that `desktop` was read for.
    read_for: Option<(Option<MonitorHandle>, u64)>,
    seen_grips: u64,
    has_swapped: bool,
}

impl Platform {
    /// # Safety
    ///
    /// Only Wayland asks for any.
    #[allow(unsafe_code)]
    pub unsafe fn new(window: &Window) -> Self {
        messages::listen_to(window);
        let seen_grips = messages::heard().grips_ended;
        Self { desktop: Desktop::default(), read_for: None, seen_grips, has_swapped: false }
    }

    pub fn throttle(&self) -> Throttle {
        Throttle::Swap
    }

    /// Asking for a rate goes to the display driver and can outlast a frame, so it waits for news.
    pub fn survey(&mut self, window: &Window) -> Survey {
        let monitor = window.current_monitor();
        let now_for = Some((monitor.clone(), messages::heard().display_changes));
        if self.read_for != now_for {
            let outputs =
                monitor.as_ref().and_then(|it| queries::outputs(it.hmonitor())).unwrap_or_default();
            self.desktop = Desktop::new(monitor.as_ref().and_then(reported_rate), outputs);
            self.read_for = now_for;
        }
        let put_away = window.is_minimized() == Some(true);
        // Even a small window can get an overlay plane of its own, and tear on it.
        Survey {
            monitor,
            refresh: self.desktop.refresh(),
            is_refresh_a_hint: false,
            put_away,
            is_composited: false,
        }
    }

    pub fn is_unseen(&self) -> bool {
        false
    }

    pub fn grip(&mut self) -> Grip {
        let heard = messages::heard();
        let has_ended =
            std::mem::replace(&mut self.seen_grips, heard.grips_ended) != heard.grips_ended;
        match (heard.open_grips, has_ended) {
            (1.., _) => Grip::Held,
            (0, true) => Grip::LetGo,
            (0, false) => Grip::Free,
        }
    }

    pub fn before_swap(&mut self, _frame: Option<u64>) {
        self.has_swapped = true;
    }

    /// Asks the compositor once for each frame.
    pub fn collect(&mut self, schedule: &mut Schedule) {
        if std::mem::take(&mut self.has_swapped)
            && let Some(said) = queries::composition()
            && self.desktop.is_followed_at(said.rate)
        {
            schedule.refreshed(said.refresh, SystemClock.now());
        }
    }
}
