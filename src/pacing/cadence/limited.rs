//! Frames at even deadlines, which know nothing of the monitor.

use super::deadlines::{Deadlines, classic_wake_up};
use super::{Course, Launch, Outlook};
use crate::pacing::Limiter;
use crate::pacing::animation::Aim;
use crate::pacing::handover::Gait;
use crate::span::Span;
use crate::{Rate, Timestamp};

/// A frame that comes later than this after its deadline will visibly be shown late, and is drawn
/// for that. Less is noise.
pub(crate) const ON_TIME: Span = Span::from_millis(0.5);
/// The longest that a frame waits between drawing and its swap, while no events are handled.
const LONGEST_HOLD: Span = Span::from_millis(50.0);

/// What happens at a deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// The frame starts.
    Start,
    /// It is swapped, having started as early as it could.
    Swap,
    /// It is swapped, having started as late as it could.
    SwapJustInTime,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Limited {
    deadlines: Option<(Deadlines, Timing)>,
}

impl Limited {
    pub(super) fn start_deadline(
        &self,
        rate: Rate,
        timing: Timing,
        outlook: &Outlook,
    ) -> Option<Timestamp> {
        let due = self.deadlines(rate, timing, outlook, outlook.previous?).next();
        let budget = outlook.work.cpu().budget();
        Some(match timing {
            Timing::Start => due,
            Timing::Swap => due.shifted(-budget - LONGEST_HOLD),
            Timing::SwapJustInTime => due.shifted(-budget - ON_TIME),
        })
    }

    pub(super) fn launch(
        &mut self,
        rate: Rate,
        timing: Timing,
        vsync: bool,
        outlook: &Outlook,
        now: Timestamp,
    ) -> Launch {
        let gait =
            if vsync { Gait::Paced { aimed: None } } else { Gait::Unsynced { own: rate.span() } };
        let ready =
            if timing == Timing::Start { now } else { now.shifted(outlook.work.cpu().typical) };
        let Some(previous) = outlook.previous else {
            // The first frame is the origin of the deadlines, not one of them.
            return Launch { swap_at: None, aim: Aim::Deadline(ready), gait, planned: None };
        };
        let mut deadlines = self.deadlines(rate, timing, outlook, previous);
        let due = deadlines.next();
        if timing == Timing::Start && previous.end < due {
            deadlines.woke(now);
        }
        deadlines.advance(ready);
        self.deadlines = Some((deadlines, timing));

        let planned = Some(rate.span())
            .filter(|_| vsync && outlook.geometry.is_some() && !outlook.is_variable);
        let aim = Aim::Deadline(if ready.minus(due) > ON_TIME { ready } else { due });
        Launch { swap_at: (timing != Timing::Start).then_some(due), aim, gait, planned }
    }

    fn deadlines(
        &self,
        rate: Rate,
        timing: Timing,
        outlook: &Outlook,
        previous: Course,
    ) -> Deadlines {
        if outlook.settings.limiter == Limiter::SleepMs {
            let wake_up = classic_wake_up(previous.start, previous.end, rate);
            return Deadlines::after(wake_up - rate.period(), rate);
        }
        match self.deadlines {
            Some((deadlines, kept_for)) if kept_for == timing => deadlines.at_rate(rate),
            _ if timing == Timing::Start => Deadlines::after(previous.start, rate),
            _ => Deadlines::after(previous.swap, rate),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::with_outlook;
    use super::*;
    use crate::Settings;
    use crate::timestamp::at_ms;

    /// The start and swap deadlines at 10 Hz.
    fn deadlines(timing: Timing) -> (Timestamp, Option<Timestamp>) {
        let (rate, mut limited) = (Rate::from_hz(10.0).unwrap(), Limited::default());
        with_outlook(Settings::default(), |outlook| {
            let start = limited.start_deadline(rate, timing, &outlook).unwrap();
            let launch = limited.launch(rate, timing, false, &outlook, start);
            assert_eq!(launch.aim, Aim::Deadline(launch.swap_at.unwrap_or(start)));
            (start, launch.swap_at)
        })
    }

    #[test]
    fn a_frame_is_drawn_for_its_deadline_wherever_it_waits() {
        assert_eq!(deadlines(Timing::Start), (at_ms(100.0), None));
        assert_eq!(deadlines(Timing::Swap), (at_ms(50.0), Some(at_ms(101.0))));
        assert_eq!(deadlines(Timing::SwapJustInTime), (at_ms(99.5), Some(at_ms(101.0))));
    }
}
