use std::time::Duration;

use super::Clock;
use crate::Timestamp;
use crate::timestamp::from_ns;

const FIRST_MARGIN_NS: f64 = 200e3;
const LEAST_MARGIN_NS: f64 = 10e3;
/// Enough for Windows and macOS, which wake up to 1 ms late. A later wake-up is a coarse timer or
/// a busy machine, and spinning through those would cost most of a core.
const GREATEST_MARGIN_NS: f64 = 2e6;
/// The margin settles where growth and decay cancel, which is where 1.5% of wake-ups miss it.
const GROWTH: f64 = 1.0 + 1.0 / 16.0;
const DECAY: f64 = 1.0 - 1.0 / 1024.0;
/// Rare long delays are other programs' doing, and are not worth spinning for in every frame.
const MOST_TIMES_TYPICAL: f64 = 4.0;

/// A wake-up this far past the margin had to queue for its core.
const HELD_UP_NS: f64 = 500e3;
/// Two of those within this many waits mean that the core is contested, for the next so many.
const SUSPICIOUS_WAITS: u32 = 128;
const CONTESTED_WAITS: u32 = 1024;
/// Longer than a scheduler leaves another thread running.
const APPROACH: Duration = Duration::from_millis(8);
const APPROACH_STEP: Duration = Duration::from_millis(1);

/// Waits for a deadline: asleep for most of the way, then spinning for a short margin.
///
/// The margin is learnt from this machine's wake-ups. It grows by a step after one that came too
/// late, shrinks after each that did not, and never passes 2 ms or four times the typical lateness.
///
/// On a contested core, the first wake-up after a long sleep may have to queue for milliseconds,
/// and those that follow it do not. There the last stretch is slept in short steps.
#[derive(Clone, Debug)]
pub struct PreciseWait {
    margin_ns: f64,
    typical_ns: f64,
    suspicious_for: u32,
    contested_for: u32,
}

impl Default for PreciseWait {
    fn default() -> Self {
        Self {
            margin_ns: FIRST_MARGIN_NS,
            typical_ns: FIRST_MARGIN_NS / 2.0,
            suspicious_for: 0,
            contested_for: 0,
        }
    }
}

impl PreciseWait {
    /// Returns at `deadline`, or at once if that has passed.
    pub fn until(&mut self, clock: &mut impl Clock, deadline: Timestamp) {
        self.until_after(clock, deadline, |_| ());
    }

    /// The same, running `prepare` between the sleep and the spin. Its time counts as lateness.
    pub(crate) fn until_after<T>(
        &mut self,
        clock: &mut impl Clock,
        deadline: Timestamp,
        prepare: impl FnOnce(Timestamp) -> T,
    ) -> T {
        let (start, wake_at) = (clock.now(), deadline.shifted(-self.margin_ns));
        if start < wake_at {
            self.sleep_until(clock, wake_at);
        }
        let prepared = prepare(clock.now());
        if start < wake_at {
            self.learn(clock.now().ns_since(wake_at));
        } else if start < deadline {
            // A margin longer than every wait would otherwise never be tested again.
            self.margin_ns = (self.margin_ns * DECAY).max(LEAST_MARGIN_NS);
        }
        clock.spin_until(deadline);
        prepared
    }

    /// How long before a deadline the sleep ends.
    pub fn margin(&self) -> Duration {
        from_ns(self.margin_ns)
    }

    fn sleep_until(&mut self, clock: &mut impl Clock, wake_at: Timestamp) {
        self.suspicious_for = self.suspicious_for.saturating_sub(1);
        self.contested_for = self.contested_for.saturating_sub(1);
        while clock.now() < wake_at {
            let now = clock.now();
            let step_to = (now + APPROACH_STEP).max(wake_at - APPROACH);
            let has_room = step_to.shifted(self.margin_ns) < wake_at;
            let until = if self.contested_for > 0 && has_room { step_to } else { wake_at };
            clock.sleep(until.since(now));
            if clock.now().ns_since(until) > self.margin_ns + HELD_UP_NS {
                if self.suspicious_for > 0 || self.contested_for > 0 {
                    self.contested_for = CONTESTED_WAITS;
                }
                self.suspicious_for = SUSPICIOUS_WAITS;
            }
        }
    }

    fn learn(&mut self, late_ns: f64) {
        if late_ns > GREATEST_MARGIN_NS {
            return;
        }
        self.typical_ns += (late_ns.min(self.margin_ns) - self.typical_ns) / 32.0;
        self.margin_ns *= if late_ns > self.margin_ns { GROWTH } else { DECAY };
        let most_ns = (MOST_TIMES_TYPICAL * self.typical_ns).min(GREATEST_MARGIN_NS);
        self.margin_ns = self.margin_ns.min(most_ns).max(LEAST_MARGIN_NS);
    }
}
