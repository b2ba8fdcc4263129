//! How long before its refresh a frame has to start.

/// Covers the swap itself and a late wake-up.
const LEAST_MARGIN_NS: f64 = 3.5e6;
const BACK_OFF_NS: f64 = 0.5e6;
/// One back-off is given up in ten seconds, so testing the limit costs few frames.
const RECOVERY_PER_NS: f64 = BACK_OFF_NS / 10e9;

/// Recent work per frame, CPU and GPU together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub typical_ns: f64,
    /// Jumps up at once and decays slowly.
    pub peak_ns: f64,
}

impl Work {
    pub fn add(&mut self, work_ns: f64, period_ns: f64) {
        // A hitch says little about the next frame, and starting earlier would not have saved it.
        self.typical_ns += (work_ns.min(2.0 * self.typical_ns + 1e6) - self.typical_ns) / 8.0;
        let work_ns = work_ns.min(period_ns.max(self.typical_ns));
        self.peak_ns = work_ns.max(self.peak_ns + (work_ns - self.peak_ns) / 64.0);
    }
}

/// The time that low-latency mode leaves between the end of the work and the refresh.
///
/// A compositor takes frames some unknown time before the refresh. So the margin starts at a whole
/// period and closes in, and a miss shows where the limit is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margin {
    ns: f64,
    floor_ns: f64,
}

impl Margin {
    pub const WIDEST: Self = Self { ns: f64::MAX, floor_ns: LEAST_MARGIN_NS };

    pub fn ns(&self, period_ns: f64) -> f64 {
        self.ns.min(period_ns)
    }

    pub fn close_in(&mut self, period_ns: f64) {
        self.floor_ns = (self.floor_ns - period_ns * RECOVERY_PER_NS).max(LEAST_MARGIN_NS);
        self.ns = (self.ns(period_ns) - period_ns / 64.0).max(self.floor_ns);
    }

    /// Takes a miss by a frame that had `had_ns` in hand. One that was simply late itself had
    /// little or none, and changes nothing.
    pub fn back_off(&mut self, had_ns: f64, period_ns: f64) {
        let needed_ns = (had_ns.min(self.ns) + BACK_OFF_NS).min(period_ns);
        self.floor_ns = self.floor_ns.max(needed_ns);
        self.ns = self.ns.max(self.floor_ns);
    }
}
