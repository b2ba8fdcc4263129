//! How long before its refresh a low-latency frame has to be ready.
//!
//! A compositor takes frames some unknown time before the refresh. So the margin closes in, one
//! step for each frame that is seen to make it, and a miss shows where the limit is.

use crate::Timestamp;
use crate::pacing::handover::Landing;
use crate::span::Span;

/// Covers the swap itself and a late wake-up.
const LEAST: Span = Span::from_millis(3.5);
const STEP: Span = Span::from_millis(1.0);
/// One miss may be chance, so the limit is soon tried again. After that it seldom is.
const PATIENCE: [Span; 3] =
    [Span::from_millis(1e3), Span::from_millis(60e3), Span::from_millis(300e3)];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Margin {
    /// `None` while it is as wide as for any other frame.
    lead: Option<Span>,
    /// Frames for refreshes up to this one were planned with an earlier lead.
    stale_until: Option<Timestamp>,
    rests_until: Option<Timestamp>,
    misses: usize,
    /// Where the latest miss moved the lead to.
    retreat: Option<Span>,
}

impl Margin {
    /// The margin, where other frames get `widest`.
    pub fn lead(&self, widest: Span) -> Span {
        self.lead.map_or(widest, |lead| lead.min(widest))
    }

    /// Takes a landing. The latest frame so far is for the refresh `latest`.
    pub fn landed(&mut self, landing: Landing, latest: Timestamp) {
        let had = landing.aimed.minus(landing.ready);
        let lead = self.lead.unwrap_or(had);
        if Some(landing.aimed) <= self.stale_until {
            return;
        }
        if !landing.is_late && Some(landing.aimed) > self.rests_until && lead > LEAST {
            self.lead = Some((lead.min(had) - STEP).max(LEAST));
        } else if landing.is_late && had > lead - STEP / 2.0 {
            // A frame that was simply late itself had less in hand, and changes nothing.
            let retreat = had.min(lead + STEP) + STEP * 1.5;
            // Two misses near each other mark one deadline, and the earlier of them is the safe one.
            let earlier = self.retreat.filter(|&earlier| earlier - retreat < STEP * 2.0);
            self.retreat = Some(retreat.max(earlier.unwrap_or_default()));
            self.lead = self.retreat;
            self.rests_until = Some(latest.shifted(PATIENCE[self.misses]));
            self.misses = (self.misses + 1).min(PATIENCE.len() - 1);
        } else {
            if !landing.is_late && lead <= LEAST {
                self.misses = 0;
            }
            return;
        }
        self.stale_until = Some(latest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;
    use crate::timestamp::at_ms;

    /// The misses in 20 s at 50 Hz under a compositor with this deadline, and the margin by then.
    fn learn(deadline_ms: f64) -> (usize, Span) {
        let mut margin = Margin::default();
        let misses = (1..1000).map(|frame| at_ms(f64::from(frame) * 20.0)).filter(|&aimed| {
            let lead = margin.lead(ms(15.0));
            let is_late = lead < ms(deadline_ms);
            margin.landed(Landing { aimed, ready: aimed.shifted(-lead), is_late }, aimed);
            is_late
        });
        (misses.count(), margin.lead(ms(15.0)))
    }

    #[test]
    fn a_deadline_is_found_at_the_cost_of_two_misses() {
        assert_eq!(learn(0.0), (0, LEAST));
        for deadline_ms in [3.6, 7.0, 7.3, 12.9] {
            let (misses, lead) = learn(deadline_ms);
            assert!(
                misses == 2 && (lead - ms(deadline_ms)) < ms(1.5),
                "{deadline_ms}: {misses} {lead:?}"
            );
        }
    }

    #[test]
    fn a_deadline_that_wavers_costs_no_more() {
        let mut margin = Margin::default();
        let misses = (1..1000).filter(|&frame| {
            let (aimed, lead) = (at_ms(f64::from(frame) * 20.0), margin.lead(ms(15.0)));
            let deadline_ms = if frame % 9 == 0 { 7.7 } else { 6.1 };
            let is_late = lead < ms(deadline_ms);
            margin.landed(Landing { aimed, ready: aimed.shifted(-lead), is_late }, aimed);
            is_late
        });
        assert_eq!(misses.count(), 2);
    }

    #[test]
    fn a_frame_that_was_late_itself_changes_nothing() {
        let mut margin = Margin { lead: Some(LEAST), ..Margin::default() };
        margin
            .landed(Landing { aimed: at_ms(20.0), ready: at_ms(19.0), is_late: true }, at_ms(20.0));
        assert_eq!(margin.lead(ms(15.0)), LEAST);
    }
}
