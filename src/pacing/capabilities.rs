/// What a platform can do, where it knows. By default anything is tried, and given up if it fails.
///
/// ```
/// use steadyframe::{Capabilities, Schedule, Settings};
///
/// // wgpu and macOS wait for one refresh or for none.
/// let mut schedule = Schedule::new(Settings::default());
/// schedule.set_capabilities(Capabilities::default().with_longest_swap_interval(1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    longest_swap_interval: u32,
    has_display_link: bool,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { longest_swap_interval: u32::MAX, has_display_link: false }
    }
}

impl Capabilities {
    /// No longer swap interval is asked for, and software holds the frames instead. With 0, the
    /// platform has no vsync at all.
    pub fn with_longest_swap_interval(self, longest_swap_interval: u32) -> Self {
        Self { longest_swap_interval, ..self }
    }

    /// The swap cannot be relied on to wait for the monitor, as with OpenGL on macOS. Frames are held
    /// for the times given to [`Schedule::refreshed`](crate::Schedule::refreshed) instead, for as long
    /// as those come and keep to the reported refresh rate. With no such report they are not used.
    pub fn with_display_link(self) -> Self {
        Self { has_display_link: true, ..self }
    }

    pub(super) fn has_display_link(self) -> bool {
        self.has_display_link
    }

    /// The longest swap interval that may be asked for.
    pub fn longest_swap_interval(self) -> u32 {
        self.longest_swap_interval
    }
}
