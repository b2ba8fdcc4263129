//! Notices when frames stop doing what the belief about the monitor expects of them.

use crate::Timestamp;
use crate::span::Span;

/// Frames are judged this many at a time, or for this long if they are slow.
const WINDOW_FRAMES: u32 = 24;
const WINDOW_TIME: Span = Span::from_millis(700.0);
const FEWEST_FRAMES: u32 = 6;
/// Noise stays under this share of surprises. A monitor at half the believed rate gives about half.
const ALARMING: f64 = 0.35;

/// It raises one alarm, and no other until a window has passed without a surprise. A noisy machine
/// is therefore probed once, and not again and again.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Doubt {
    has_alarmed: bool,
    began: Option<Timestamp>,
    frames: u32,
    surprises: u32,
}

impl Doubt {
    /// A doubt that waits for a calm before its first alarm.
    pub fn disarmed() -> Self {
        Self { has_alarmed: true, ..Self::default() }
    }

    /// Takes one frame, and returns whether the belief needs another look.
    pub fn add(&mut self, is_surprise: bool, now: Timestamp) -> bool {
        self.frames += 1;
        self.surprises += u32::from(is_surprise);
        let is_long = now.minus(*self.began.get_or_insert(now)) >= WINDOW_TIME;
        if self.frames < if is_long { FEWEST_FRAMES } else { WINDOW_FRAMES } {
            return false;
        }
        let share = f64::from(self.surprises) / f64::from(self.frames);
        let alarms = !self.has_alarmed && share > ALARMING;
        *self = Self { has_alarmed: alarms || self.has_alarmed && share > 0.0, ..Self::default() };
        alarms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alarms(doubt: &mut Doubt, is_surprise: impl Fn(u32) -> bool) -> usize {
        (0..240).filter(|&frame| doubt.add(is_surprise(frame), Timestamp::ZERO)).count()
    }

    #[test]
    fn lasting_surprises_raise_one_alarm_until_a_calm() {
        let mut doubt = Doubt::default();
        assert_eq!(alarms(&mut doubt, |frame| frame % 4 == 0), 0);
        assert_eq!(alarms(&mut doubt, |frame| frame % 2 == 0), 1);
        assert_eq!(alarms(&mut doubt, |frame| frame % 4 == 0) + alarms(&mut doubt, |_| true), 0);
        assert_eq!(alarms(&mut doubt, |frame| frame > 100), 1);
    }
}
