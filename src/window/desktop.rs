//! What to believe of Windows's answers about its monitors and its compositor's clock.
//!
//! There is no system call here, so it is tested on every system.

use crate::span::Span;
use crate::{Rate, Timestamp};

/// Windows gives 0 and 1 for "hardware default".
const SLOWEST_MONITOR_HZ: f64 = 10.0;
/// The compositor measures its period, which can differ this much from the mode's.
const SAME_PERIOD: f64 = 0.002;
/// Monitors whose rates are closer than this cannot be told apart by that period.
const SAME_MODE: f64 = 0.0002;
/// Refresh times are passed on once this many in a row have been whole periods apart.
const REGULAR_TICKS: u32 = 8;

/// An active monitor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Output {
    /// Several do, where one picture is cloned.
    pub shows_window: bool,
    pub is_primary: bool,
    pub rate: Option<Rate>,
}

/// What the compositor says of the one monitor that it follows, without saying which.
#[derive(Clone, Copy, Debug)]
pub(super) struct Composition {
    pub period: Span,
    pub refresh: Timestamp,
}

#[derive(Debug, Default)]
pub(super) struct Desktop {
    outputs: Vec<Output>,
    /// Of the window's monitor.
    refresh: Option<Rate>,
    /// The latest refresh time, and how many in a row have been regular.
    tick: Option<(Timestamp, u32)>,
}

impl Desktop {
    /// `whole` is the rate of the window's monitor in whole hertz, which every Windows can give.
    pub fn new(whole: Option<Rate>, outputs: Vec<Output>) -> Self {
        let is_real = |rate: &Rate| rate.hz() >= SLOWEST_MONITOR_HZ;
        let whole = whole.filter(is_real);
        let exact = (outputs.iter().filter(|output| output.shows_window))
            .filter_map(|output| output.rate.filter(is_real))
            .find(|exact| whole.is_none_or(|whole| (exact.hz() - whole.hz()).abs() < 1.0));
        Self { refresh: exact.or(whole), outputs, tick: None }
    }

    pub fn refresh(&self) -> Option<Rate> {
        self.refresh
    }

    /// The compositor's refresh time, if it is one of the window's monitor and makes sense.
    pub fn tick(&mut self, composition: Composition) -> Option<Timestamp> {
        let Composition { period, refresh } = composition;
        let previous = self.tick.take();
        if !self.is_followed_at(period) {
            return None;
        }
        let regular = match previous {
            Some((before, count)) if before == refresh => count,
            Some((before, count)) if refresh.minus(before).out_of_step(period) < period / 32.0 => {
                count.saturating_add(1)
            }
            _ => 0,
        };
        self.tick = Some((refresh, regular));
        (regular >= REGULAR_TICKS).then_some(refresh)
    }

    /// The compositor follows the primary monitor, or since Windows 11 22H2 the fastest. So its
    /// period has to tell which, and of several that have it, only the primary can be trusted.
    fn is_followed_at(&self, period: Span) -> bool {
        let distance = |rate: Rate| (rate.span() / period - 1.0).abs();
        let is_ours = |output: &&Output| output.shows_window && output.rate == self.refresh;
        let (Some(ours), Some(own)) = (self.outputs.iter().find(is_ours), self.refresh) else {
            return false;
        };
        let head_start = if ours.is_primary { -SAME_MODE } else { SAME_MODE };
        let is_ruled_out = |other: &Output| match other.rate {
            Some(rate) => distance(rate) > distance(own) + head_start,
            None => ours.is_primary,
        };
        distance(own) <= SAME_PERIOD
            && self.outputs.iter().filter(|other| !other.shows_window).all(is_ruled_out)
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU8;
    use std::time::Duration;

    use super::*;
    use crate::sim::{Load, Model, Score, Simulation};
    use crate::timestamp::at_ms;
    use crate::{Settings, span};

    fn hz(hz: f64) -> Option<Rate> {
        Rate::from_hz(hz).ok()
    }

    /// The first monitor is the primary one, and the window is on the one at `index`.
    fn desktop(rates_hz: &[f64], index: usize) -> Desktop {
        let outputs = rates_hz.iter().enumerate().map(|(at, &rate)| Output {
            shows_window: at == index,
            is_primary: at == 0,
            rate: hz(rate),
        });
        Desktop::new(hz(rates_hz[index].floor()), outputs.collect())
    }

    #[test]
    fn the_exact_rate_counts_if_the_whole_one_bears_it_out() {
        let believed = |whole: f64, exact: &[f64]| {
            let output = |&rate| Output { shows_window: true, is_primary: true, rate: hz(rate) };
            Desktop::new(hz(whole), exact.iter().map(output).collect()).refresh()
        };
        assert_eq!([believed(59.0, &[59.94]), believed(60.0, &[59.94])], [hz(59.94); 2]);
        assert_eq!(believed(1.0, &[143.856]), hz(143.856));
        assert_eq!(believed(143.0, &[60.0, 143.856]), hz(143.856), "of two clones");
        for senseless in [&[][..], &[0.0], &[1.0], &[64.0]] {
            assert_eq!(believed(59.0, senseless), hz(59.0));
        }
        assert_eq!(believed(1.0, &[1.0]), None);
    }

    #[test]
    fn the_phase_counts_only_on_the_monitor_that_the_compositor_follows() {
        for (rates_hz, followed_hz, on_each) in [
            ([144.0, 60.0], 143.99, [true, false]),
            ([60.0, 144.0], 144.0, [false, true]),
            ([60.0, 60.0], 60.0, [true, false]),
            ([59.94, 60.0], 60.0, [false, true]),
            ([0.0, 60.0], 60.0, [false, false]),
            ([60.0, 75.0], 64.0, [false, false]),
        ] {
            let period = Span::from_hz(followed_hz);
            let is_followed = [0, 1].map(|at| desktop(&rates_hz, at).is_followed_at(period));
            assert_eq!(is_followed, on_each, "{rates_hz:?}");
        }
        assert!(!desktop(&[60.0], 0).is_followed_at(Span::ZERO));
    }

    #[test]
    fn refresh_times_that_stand_still_or_keep_to_no_grid_are_left_out() {
        let passed_on = |at_frame: fn(f64) -> f64| {
            let mut desktop = desktop(&[100.0], 0);
            let said = (0..1000).map(|frame| at_ms(at_frame(frame.into())));
            said.filter_map(|refresh| desktop.tick(Composition { period: span::ms(10.0), refresh }))
                .count()
        };
        assert_eq!(passed_on(|frame| (frame * 1.67).floor() * 10.0), 992);
        assert_eq!(passed_on(|frame| frame * 16.7), 0);
        assert_eq!(passed_on(|_| 5.0), 0);
    }

    /// 60 fps on a queuing driver, whose compositor gives what `tell` makes of the latest refresh
    /// and the present.
    fn error_at_60_on_144(work: Duration, tell: fn(Timestamp, Timestamp) -> Timestamp) -> Duration {
        let (mut desktop, rate) = (desktop(&[143.856], 0), hz(143.856).unwrap());
        let (queue, load) = (NonZeroU8::new(2).unwrap(), Load::steady(work));
        let model = Model { reported: desktop.refresh(), queue, load, ..Model::new(rate) };
        let (mut simulation, mut score) =
            (Simulation::new(Settings::default(), model), Score::default());
        for count in 0..1200 {
            let (frame, now) = (simulation.frame(), simulation.now());
            let refresh = tell(simulation.machine().refresh_at_or_before(now), now);
            if let Some(at) = desktop.tick(Composition { period: rate.span(), refresh }) {
                simulation.schedule_mut().refreshed(at, now);
            }
            if count > 180 {
                score.add(frame);
            }
        }
        score.worst_animation_error()
    }

    #[test]
    fn a_true_phase_serves_heavy_frames_and_a_false_one_costs_light_frames_nothing() {
        fn on_60_hz(now: Timestamp) -> Timestamp {
            Timestamp::from_nanos(now.as_nanos() / 16_666_667 * 16_666_667)
        }
        let [light, heavy, exact] = [1000, 9000, 1].map(Duration::from_micros);
        assert!(error_at_60_on_144(heavy, |refresh, _| refresh) < exact);
        assert!(error_at_60_on_144(heavy, |at, _| at.shifted(Span::from_hz(143.856))) < exact);
        assert!(error_at_60_on_144(light, |_, _| Timestamp::ZERO) < exact);
        assert!(error_at_60_on_144(light, |_, now| on_60_hz(now)) < exact);
    }
}
