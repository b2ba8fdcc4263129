//! The HUD's figures, from the last few frames.

use std::time::Duration;

use steadyframe::log::DisplaySource;
use steadyframe::{Fate, FrameRecord, Schedule, Time};

/// Figures that changed in every frame could not be read.
const READ_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Default)]
pub struct Readings {
    pub time: Time,
    pub screen: Screen,
}

impl Readings {
    pub fn update(&mut self, schedule: &Schedule) {
        let time = schedule.time();
        if time.total() >= self.time.total() + READ_EVERY || self.time.fps() == 0.0 {
            *self = Self { time, screen: Screen::of(schedule) };
        }
    }
}

/// Means over the frames that the schedule remembers.
#[derive(Clone, Copy, Default)]
pub struct Screen {
    /// Otherwise there are no figures.
    pub is_measured: bool,
    pub error_ms: f64,
    pub latency_ms: f64,
}

impl Screen {
    fn of(schedule: &Schedule) -> Self {
        let any_measured = schedule.recent_frames().any(is_measured);
        let shown = || {
            schedule
                .recent_frames()
                .filter(move |frame| frame.fate != Fate::Dropped && is_measured(frame))
        };
        let moving =
            |(_, frame): &(_, &FrameRecord)| !frame.after_hidden && !frame.time.delta().is_zero();
        let errors_ms = shown().zip(shown().skip(1)).filter(moving).map(|(before, frame)| {
            let animated = frame.time.animation() - before.time.animation();
            animated.abs_diff(frame.display.since(before.display))
        });
        Self {
            is_measured: any_measured,
            error_ms: mean_ms(errors_ms),
            latency_ms: mean_ms(shown().map(|frame| frame.display.since(frame.start))),
        }
    }
}

/// Whether its display time is the screen's own.
pub fn is_measured(frame: &FrameRecord) -> bool {
    DisplaySource::from(frame.display_source) != DisplaySource::Estimated
}

fn mean_ms(spans: impl Iterator<Item = Duration>) -> f64 {
    let (sum, count) = spans.fold((Duration::ZERO, 0), |(sum, count), it| (sum + it, count + 1));
    sum.as_secs_f64() * 1e3 / f64::from(count.max(1))
}

#[cfg(test)]
mod tests {
    use steadyframe::sim::{Feedback, Model, Simulation};
    use steadyframe::{Mode, Motion, Rate, Settings};

    use super::*;

    #[test]
    fn the_error_and_latency_are_those_of_the_screen() {
        let model = Model {
            compositor: Some(Duration::from_millis(2)),
            feedback: Feedback::After(Duration::ZERO),
            ..Model::new(Rate::from_hz(144.0).unwrap())
        };
        for (mode, motion) in [(Mode::Auto, Motion::Delta), (Mode::Limiter, Motion::RawDelta)] {
            let mut simulation =
                Simulation::new(Settings { mode, motion, ..Settings::default() }, model);
            simulation.run(Duration::from_secs(3));
            let (truth, ms) =
                (simulation.run(Duration::from_secs(1)), |it| mean_ms([it].into_iter()));
            let screen = Screen::of(simulation.schedule());
            assert!(screen.is_measured);
            assert!((screen.error_ms - ms(truth.mean_animation_error())).abs() < 0.1);
            assert!((screen.latency_ms - ms(truth.mean_latency())).abs() < 0.2);
        }
    }
}
