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
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { longest_swap_interval: u32::MAX }
    }
}

impl Capabilities {
    /// No longer swap interval is asked for, and software holds the frames instead. With 0, the
    /// platform has no vsync at all.
    pub fn with_longest_swap_interval(self, longest_swap_interval: u32) -> Self {
        Self { longest_swap_interval }
    }

    /// The longest swap interval that may be asked for.
    pub fn longest_swap_interval(self) -> u32 {
        self.longest_swap_interval
    }
}
