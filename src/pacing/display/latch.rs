//! How long before a refresh a frame has to be ready, to be shown by it.
//!
//! This one figure covers a compositor's deadline, and GPU or swap time that nothing measures.

use crate::span::Span;

/// Two surprises within this many frames are a pattern; one is a hiccup.
const MEMORY: u32 = 12;
/// For low latency it shrinks over about this long, so that a deadline which has gone is noticed.
const RELAXATION: Span = Span::from_millis(300e3);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Latch {
    pub length: Span,
    /// What it was before it relaxed.
    learnt: Span,
    /// The correction that the latest surprise asked for, and the frames since.
    surprise: Option<(Span, u32)>,
}

impl Latch {
    pub fn relax(&mut self, elapsed: Span) {
        self.length = self.length.towards(Span::ZERO, (elapsed / RELAXATION).min(1.0));
    }

    /// Takes a frame that was ready `made` before the refresh that showed it. If it was free to
    /// have the one before, it was ready too late for that, at `missed`.
    pub fn landed(&mut self, made: Span, missed: Option<Span>) {
        let least = missed.unwrap_or_default().max(Span::ZERO);
        let correction = self.length.min(made).max(least) - self.length;
        let earlier = self.surprise.filter(|&(_, age)| age < MEMORY);
        self.surprise = match earlier {
            _ if correction == Span::ZERO => earlier.map(|(asked, age)| (asked, age + 1)),
            Some((asked, _)) if (asked > Span::ZERO) == (correction > Span::ZERO) => {
                let length =
                    self.length + if asked.abs() < correction.abs() { asked } else { correction };
                // One that has relaxed too far goes back to where it was safe.
                self.length =
                    if self.length < self.learnt * 0.9 { length.min(self.learnt) } else { length };
                self.learnt = self.length;
                None
            }
            _ => Some((correction, 0)),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    #[test]
    fn a_hiccup_changes_nothing_and_a_pattern_does() {
        let mut latch = Latch::default();
        latch.landed(ms(47.0), Some(ms(37.0)));
        (0..MEMORY).for_each(|_| latch.landed(ms(7.0), Some(ms(-3.0))));
        latch.landed(ms(27.0), Some(ms(17.0)));
        assert_eq!(latch.length, Span::ZERO);
        latch.landed(ms(17.0), Some(ms(7.0)));
        assert_eq!(latch.length, ms(7.0), "by the smaller of the two");
        (0..2).for_each(|_| latch.landed(ms(4.0), None));
        assert_eq!(latch.length, ms(4.0));
    }
}
