//! What to believe of Windows's answers about its monitors and its compositor's clock.
//!
//! There is no system call here, so it is tested on every system.

use crate::Rate;

/// Windows gives 0 and 1 for "hardware default".
const SLOWEST_MONITOR_HZ: f64 = 10.0;
/// The compositor's nominal rate can differ this much from the mode's.
const SAME_RATE: f64 = 0.002;
/// Monitors whose rates are closer than this cannot be told apart by that rate.
const SAME_MODE: f64 = 0.0002;

/// An active monitor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Output {
    /// Several do, where one picture is cloned.
    pub shows_window: bool,
    pub is_primary: bool,
    pub rate: Option<Rate>,
}

#[derive(Debug, Default)]
pub(super) struct Desktop {
    outputs: Vec<Output>,
    /// Of the window's monitor.
    refresh: Option<Rate>,
}

impl Desktop {
    /// `whole` is the rate of the window's monitor in whole hertz, which every Windows can give.
    pub fn new(whole: Option<Rate>, outputs: Vec<Output>) -> Self {
        let is_real = |rate: &Rate| rate.hz() >= SLOWEST_MONITOR_HZ;
        let whole = whole.filter(is_real);
        let exact = (outputs.iter().filter(|output| output.shows_window))
            .filter_map(|output| output.rate.filter(is_real))
            .find(|exact| whole.is_none_or(|whole| (exact.hz() - whole.hz()).abs() < 1.0));
        Self { refresh: exact.or(whole), outputs }
    }

    pub fn refresh(&self) -> Option<Rate> {
        self.refresh
    }

    /// Whether a compositor at the `followed` rate is following the window's monitor.
    ///
    /// The compositor follows the primary monitor, or since Windows 11 22H2 the fastest. So its
    /// rate has to tell which, and of several that have it, only the primary can be trusted.
    pub fn is_followed_at(&self, followed: Rate) -> bool {
        let distance = |rate: Rate| (rate.hz() / followed.hz() - 1.0).abs();
        let is_ours = |output: &&Output| output.shows_window && output.rate == self.refresh;
        let (Some(ours), Some(own)) = (self.outputs.iter().find(is_ours), self.refresh) else {
            return false;
        };
        let head_start = if ours.is_primary { -SAME_MODE } else { SAME_MODE };
        let is_ruled_out = |other: &Output| match other.rate {
            Some(rate) => distance(rate) > distance(own) + head_start,
            None => ours.is_primary,
        };
        distance(own) <= SAME_RATE
            && self.outputs.iter().filter(|other| !other.shows_window).all(is_ruled_out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let rate = hz(followed_hz).unwrap();
            let is_followed = [0, 1].map(|at| desktop(&rates_hz, at).is_followed_at(rate));
            assert_eq!(is_followed, on_each, "{rates_hz:?}");
        }
    }
}
