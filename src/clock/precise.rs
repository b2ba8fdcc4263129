use std::time::Duration;

use super::Clock;
use crate::Timestamp;
use crate::span::Span;

const FIRST_MARGIN: Span = Span::from_millis(0.2);
const LEAST_MARGIN: Span = Span::from_millis(0.01);
/// Enough for Windows and macOS, which wake up to 1 ms late. A later wake-up is a coarse timer or
/// a busy machine, and spinning through those would cost most of a core.
const GREATEST_MARGIN: Span = Span::from_millis(2.0);
/// The margin settles where growth and decay cancel, which is where 1.5% of wake-ups miss it.
const GROWTH: f64 = 1.0 + 1.0 / 16.0;
const DECAY: f64 = 1.0 - 1.0 / 1024.0;
/// The margin passes the typical lateness by at most this many mean deviations. Rare long delays are
/// other programs' doing, and are not worth spinning for in every frame.
const MOST_DEVIATIONS: f64 = 4.0;
/// Those are means over this many wake-ups.
const MEMORY: f64 = 64.0;

/// A core that has slept for long wakes slowly and unevenly. So a long sleep ends this early, and a
/// short one follows, which costs less than spinning for that unevenness.
const LAST_SLEEP: Duration = Duration::from_micros(250);

/// A wake-up this far past the margin had to queue for its core.
const HELD_UP: Span = Span::from_millis(0.5);
/// Two of those within this many waits mean that the core is contested, for the next so many.
const SUSPICIOUS_WAITS: u32 = 128;
const CONTESTED_WAITS: u32 = 1024;
/// Longer than a scheduler leaves another thread running.
const APPROACH: Duration = Duration::from_millis(8);
const APPROACH_STEP: Duration = Duration::from_millis(1);

/// A sleep may end this late for being coalesced; see [`leeway`].
const LONGEST_LEEWAY: Duration = Duration::from_millis(6);
/// Any timer may be this late, so less is no sign of coalescing and not worth another wake-up.
const LEAST_LEEWAY: Duration = Duration::from_micros(100);

/// How much of a wait to leave over where timers are coalesced. macOS ends a sleep late by up to a
/// quarter of its length, and by 5 ms at most.
pub(crate) fn leeway(wait: Duration) -> Duration {
    (wait / 4).min(LONGEST_LEEWAY)
}

/// Waits for a deadline: one long sleep and one short one, and then a spin for a small margin.
///
/// The margin is learnt from this machine's wake-ups. It grows by a step after one that came too
/// late, shrinks after each that did not, and never passes 2 ms or the usual spread of lateness.
///
/// On a contested core, the first wake-up after a long sleep may have to queue for milliseconds,
/// and those that follow it do not. There the last stretch is slept in short steps.
///
/// Where sleeps end late by a share of their length, as on macOS, it takes a few shrinking ones.
#[derive(Clone, Debug)]
pub struct PreciseWait {
    margin: Span,
    typical: Span,
    deviation: Span,
    /// That those two are the means of. The first guess counts as one.
    samples: f64,
    suspicious_for: u32,
    contested_for: u32,
    /// One bit for each of the last 8 waits, set if its first sleep looked coalesced.
    stretched: u8,
}

impl Default for PreciseWait {
    fn default() -> Self {
        Self {
            margin: FIRST_MARGIN,
            typical: FIRST_MARGIN / 2.0,
            deviation: FIRST_MARGIN / 2.0,
            samples: 1.0,
            suspicious_for: 0,
            contested_for: 0,
            stretched: 0,
        }
    }
}

impl PreciseWait {
    /// Returns at `deadline`, or at once if that has passed or the clock is a browser's.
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
        if clock.animation_frame().is_some() {
            return prepare(clock.now());
        }
        let (start, wake_at) = (clock.now(), deadline.shifted(-self.margin));
        if start < wake_at {
            self.sleep_until(clock, wake_at);
        }
        let prepared = prepare(clock.now());
        if start < wake_at {
            self.learn(clock.now().minus(wake_at));
        } else if start < deadline {
            // A margin longer than every wait would otherwise never be tested again.
            self.margin = (self.margin * DECAY).max(LEAST_MARGIN);
        }
        clock.spin_until(deadline);
        prepared
    }

    /// How long before a deadline the sleep ends.
    pub fn margin(&self) -> Duration {
        self.margin.duration()
    }

    fn sleep_until(&mut self, clock: &mut impl Clock, wake_at: Timestamp) {
        self.suspicious_for = self.suspicious_for.saturating_sub(1);
        self.contested_for = self.contested_for.saturating_sub(1);
        let mut is_first = true;
        while clock.now() < wake_at {
            let now = clock.now();
            let step_to = (now + APPROACH_STEP).max(wake_at - APPROACH);
            let has_room = step_to.shifted(self.margin) < wake_at;
            let until = match self.contested_for {
                0 if wake_at.since(now) > APPROACH_STEP => wake_at - LAST_SLEEP,
                1.. if has_room => step_to,
                _ => wake_at,
            };
            let until = until.min(wake_at - self.leeway(wake_at.since(now)));
            let span = until.since(now);
            clock.sleep(span);

            let late = clock.now().since(until);
            if std::mem::take(&mut is_first) {
                self.stretched = self.stretched << 1 | u8::from(late > span / 16 + LEAST_LEEWAY);
            }
            if Span::from(late.saturating_sub(self.leeway(span))) > self.margin + HELD_UP {
                if self.suspicious_for > 0 || self.contested_for > 0 {
                    self.contested_for = CONTESTED_WAITS;
                }
                self.suspicious_for = SUSPICIOUS_WAITS;
            }
        }
    }

    /// Zero unless this machine has been seen to coalesce its timers.
    fn leeway(&self, wait: Duration) -> Duration {
        let is_coalesced = self.stretched.count_ones() >= 2;
        Some(leeway(wait)).filter(|&it| is_coalesced && it > LEAST_LEEWAY).unwrap_or_default()
    }

    fn learn(&mut self, late: Span) {
        if late > GREATEST_MARGIN {
            return;
        }
        let sample = late.min(self.margin * 1.5);
        self.samples = (self.samples + 1.0).min(MEMORY);
        self.typical = self.typical.towards(sample, 1.0 / self.samples);
        self.deviation = self.deviation.towards((sample - self.typical).abs(), 1.0 / self.samples);
        self.margin = self.margin * if late > self.margin { GROWTH } else { DECAY };
        let most = (self.typical + self.deviation * MOST_DEVIATIONS).min(GREATEST_MARGIN);
        self.margin = self.margin.min(most).max(LEAST_MARGIN);
    }
}
