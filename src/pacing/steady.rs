//! For `Overload::Steady`: what is the highest even rate that frames can hold?

use super::display::Screen;
use super::verbose::tell;
use crate::span::{Span, quantiles};
use crate::{Rate, Timestamp};

/// The rate steps down when more than this share of the recent frames do not fit, ...
pub(super) const TOO_MANY: f64 = 0.08;
/// ... and up when all but one of them would have left this share of the time spare, ...
const ROOM: f64 = 0.08;
/// ... for this long. Each step up that has to be taken back makes that four times as long.
const FIRST_PATIENCE: Span = Span::from_millis(1e3);
const MOST_PATIENCE: Span = Span::from_millis(64e3);
/// A step up that has lasted this long was right.
const PROVEN_AFTER: Span = Span::from_millis(20e3);
/// A few slow frames at start-up are no load.
const FEWEST_FRAMES: usize = 30;
/// A step has to be this many of the target's to be another one.
const LONGER: f64 = 1.01;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Steady {
    /// The time that each frame is given, while that is more than the target gives it.
    step: Option<Span>,
    /// Since when a higher rate would have had room.
    room_since: Option<Timestamp>,
    stepped_up_at: Option<Timestamp>,
    patience: Span,
}

impl Steady {
    /// The step that it has stepped down to, from the `target`'s.
    pub fn step(&self, target: Span, screen: &Screen) -> Option<Span> {
        let unit = unit(target, screen);
        Some(unit * (self.step? / unit).round()).filter(|&step| step > target * LONGER)
    }

    /// Takes the time that each of the recent frames needed, which were to come `target` apart.
    pub fn follow(
        &mut self,
        needs: impl Iterator<Item = Span> + Clone,
        target: Span,
        screen: &Screen,
        now: Timestamp,
    ) {
        if needs.clone().count() < FEWEST_FRAMES {
            return;
        }
        let [most, nearly_all] = quantiles(needs, [1.0 - TOO_MANY, 0.98]);
        let unit = unit(target, screen);
        // At 60 fps on 144 Hz, some frames have only two refreshes.
        let shortest =
            screen.grid.map_or(target, |_| target.whole_periods(unit)[0].max(target.min(unit)));
        let step_for = |need: Span| {
            let step = need.max(target * LONGER).min(Rate::MIN.span());
            (need > shortest).then(|| unit * (step / unit).ceil())
        };
        let (least, roomy) = (step_for(most), step_for(nearly_all / (1.0 - ROOM)));

        let has_room = roomy.map(|it| it + unit / 2.0) < self.step;
        self.room_since = has_room.then_some(self.room_since.unwrap_or(now));
        if least.map(|it| it - unit / 2.0) > self.step {
            if let Some(at) = self.stepped_up_at.take() {
                let is_taken_back = now.minus(at) < PROVEN_AFTER;
                self.patience = if is_taken_back { self.patience() * 4.0 } else { Span::ZERO };
            }
            self.step = least;
        } else if self.room_since.is_some_and(|since| now.minus(since) >= self.patience()) {
            (self.step, self.stepped_up_at) = (roomy, Some(now));
        } else {
            return;
        }
        tell!(
            info,
            now,
            "stepping to {:.2} fps: most frames need up to {most}",
            self.step.unwrap_or(target).hz()
        );
    }

    fn patience(&self) -> Span {
        self.patience.max(FIRST_PATIENCE).min(MOST_PATIENCE)
    }
}

/// Even steps are whole refreshes. Without those, 60 fps steps down to 48, 40, 34 and 30.
fn unit(target: Span, screen: &Screen) -> Span {
    screen.period.unwrap_or(target / 4.0)
}
