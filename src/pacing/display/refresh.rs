//! What is believed about the refresh rate: the system's report, checked against measurement.

use std::num::NonZeroU32;

use crate::span::Span;
use crate::{Rate, Timestamp};

/// How far a refresh rate may be from a multiple of the target and still count as that.
const SAME_RATE: f64 = 0.005;
/// Frame intervals alone tell no two rates apart that are closer than this.
pub(super) const ROUGHLY: f64 = 0.05;
/// Windows reports 0 and 1 for "hardware default". No monitor is this slow.
const SLOWEST_MONITOR_HZ: f64 = 10.0;
/// No decision gains from knowing the rate better, and clocks differ by nearly as much.
const FINEST_DOUBT: f64 = 0.0002;
/// A compositor's bad spell looks like a slow monitor, so a report is blamed only after this long.
const BLAME_AFTER: Span = Span::from_millis(1200.0);

/// A measured period, which lies within `doubt` of the true one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub period: Span,
    pub doubt: Span,
}

impl Estimate {
    fn range(self) -> RateRange {
        let doubt = self.doubt.max(self.period * FINEST_DOUBT);
        RateRange { lowest_hz: (self.period + doubt).hz(), highest_hz: (self.period - doubt).hz() }
    }

    fn is_within(self, share: f64) -> bool {
        self.doubt <= self.period * share
    }
}

/// The rates that the true one lies between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RateRange {
    lowest_hz: f64,
    highest_hz: f64,
}

impl RateRange {
    pub fn reported(rate: Rate) -> Self {
        // A whole number may have been truncated: Windows gives 59 for 59.94.
        let truncation = if rate.is_whole_hertz() { 1.0 } else { 0.0 };
        Self { lowest_hz: rate.hz(), highest_hz: rate.hz() + truncation }
    }

    /// How many refreshes make one frame at `target`, if that may be a whole number.
    pub fn multiple_of(self, target: Rate) -> Option<NonZeroU32> {
        let multiple = (self.lowest_hz.midpoint(self.highest_hz) / target.hz() + 0.5) as u32;
        let hz = f64::from(multiple) * target.hz();
        NonZeroU32::new(multiple)
            .filter(|_| self.meets(Self { lowest_hz: hz, highest_hz: hz }, SAME_RATE))
    }

    /// A rate within the range.
    pub fn rate(self) -> Rate {
        let is_truncated = self.width_hz() == 1.0;
        Rate::clamped(if is_truncated {
            self.lowest_hz
        } else {
            self.lowest_hz.midpoint(self.highest_hz)
        })
    }

    pub fn shortest_period(self) -> Span {
        Span::from_hz(self.highest_hz)
    }

    pub fn is_below(self, hz: f64) -> bool {
        self.highest_hz < hz
    }

    fn meets(self, other: Self, slack: f64) -> bool {
        self.lowest_hz <= other.highest_hz * (1.0 + slack)
            && other.lowest_hz * (1.0 - slack) <= self.highest_hz
    }

    fn width_hz(self) -> f64 {
        self.highest_hz - self.lowest_hz
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Conclusion {
    range: Option<RateRange>,
    period: Option<Span>,
    is_contradicted: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Refresh {
    reported: Option<Rate>,
    measured: Option<Estimate>,
    /// The measurement that decisions rest on. It gives way only to one that contradicts it or is
    /// twice as close, so that noise cannot make them flap.
    settled: Option<RateRange>,
    misreported_since: Option<Timestamp>,
    /// What those come to, worked out when they change and not in each of a frame's many uses.
    conclusion: Conclusion,
}

impl Refresh {
    /// Takes the system's report, and returns whether it tells of another monitor or mode.
    pub fn report(&mut self, reported: Option<Rate>) -> bool {
        if reported == self.reported {
            return false;
        }
        let reported = reported.filter(|rate| rate.hz() >= SLOWEST_MONITOR_HZ);
        let is_news = match (self.reported, reported) {
            (Some(old), Some(new)) => {
                old != new && !new.span().is_near(old.span(), 2.0 * FINEST_DOUBT)
            }
            (old, new) => old != new,
        };
        *self = Self { reported, ..if is_news { Self::default() } else { *self } };
        self.conclude();
        is_news
    }

    /// Takes the period of a fitted grid.
    pub fn measure(&mut self, estimate: Estimate) {
        let range = estimate.range();
        let stands =
            |old: RateRange| old.meets(range, 0.0) && old.width_hz() < 2.0 * range.width_hz();
        self.settled = self.settled.filter(|&old| stands(old)).or(Some(range));
        self.measured = Some(estimate);
        self.conclude();
    }

    /// Takes the usual interval of frames that a monitor paced, which kept to no known grid.
    pub fn measure_roughly(&mut self, period: Span) {
        let period = match self.measured.filter(|known| period.is_near(known.period, ROUGHLY)) {
            Some(known) if known.is_within(SAME_RATE) => return,
            Some(known) => known.period.towards(period, 1.0 / 8.0),
            None => period,
        };
        let bears_out = self.reported.is_some_and(|rate| period.is_near(rate.span(), ROUGHLY));
        let share = if bears_out { ROUGHLY } else { 2.0 * SAME_RATE };
        self.measure(Estimate { period, doubt: period * share });
    }

    /// Leaves the report to stand alone.
    pub fn forget_measurement(&mut self) {
        *self = Self { reported: self.reported, ..Self::default() };
        self.conclude();
    }

    pub fn reported(&self) -> Option<Rate> {
        self.reported
    }

    /// What to decide by: the report as far as measurement bears it out, or else the measurement.
    pub fn range(&self) -> Option<RateRange> {
        self.conclusion.range
    }

    fn narrowed_range(&self) -> Option<RateRange> {
        match (self.reported.map(RateRange::reported), self.settled) {
            (Some(report), Some(measured)) if report.meets(measured, 0.0) => Some(RateRange {
                lowest_hz: report.lowest_hz.max(measured.lowest_hz),
                highest_hz: report.highest_hz.min(measured.highest_hz),
            }),
            (report, measured) => measured.or(report),
        }
    }

    /// The closest figure that there is. A report that is right beats any short measurement.
    pub fn period(&self) -> Option<Span> {
        self.conclusion.period
    }

    fn closest_period(&self) -> Option<Span> {
        let Some(measured) = self.measured else { return self.reported.map(Rate::span) };
        let nominal = self.reported.map(|rate| {
            // Most rates that are cut short to a whole number are those of television.
            let television = Span::from_hz((rate.hz() + 1.0) / 1.001);
            let is_nearer =
                (television - measured.period).abs() < (rate.span() - measured.period).abs();
            if rate.is_whole_hertz() && is_nearer { television } else { rate.span() }
        });
        nominal
            .filter(|&it| (it - measured.period).abs() <= measured.doubt)
            .or(Some(measured.period))
    }

    /// Whether the period is known well enough to count a second's refreshes without seeing them.
    pub fn is_close(&self) -> bool {
        self.measured.is_some_and(|it| it.is_within(2.0 * FINEST_DOUBT))
            || self
                .reported
                .is_some_and(|rate| !rate.is_whole_hertz() && self.period() == Some(rate.span()))
    }

    pub fn measured_hz(&self) -> Option<f64> {
        self.measured.map(|it| it.period.hz())
    }

    /// Whether the measurement is of another rate than the report.
    pub fn is_contradicted(&self) -> bool {
        self.conclusion.is_contradicted
    }

    fn conclude(&mut self) {
        self.conclusion = Conclusion {
            range: self.narrowed_range(),
            period: self.closest_period(),
            is_contradicted: self.contradicts(),
        };
    }

    fn contradicts(&self) -> bool {
        let (Some(reported), Some(settled), Some(latest)) =
            (self.reported, self.settled, self.measured)
        else {
            return false;
        };
        [settled, latest.range()]
            .iter()
            .all(|it| !it.meets(RateRange::reported(reported), 2.0 * SAME_RATE))
    }

    /// The reported period, if the measurement is of another.
    pub fn overruled_report(&self) -> Option<Span> {
        self.reported.filter(|_| self.is_contradicted()).map(Rate::span)
    }

    /// The reported and the measured rate, once they have disagreed for long enough.
    pub fn misreport(&mut self, now: Timestamp) -> Option<(Rate, f64)> {
        let since = self.misreported_since.unwrap_or(now);
        self.misreported_since = self.is_contradicted().then_some(since);
        self.reported
            .zip(self.measured_hz())
            .filter(|_| self.is_contradicted() && now.minus(since) >= BLAME_AFTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timestamp::at_ms;

    fn hz(hz: f64) -> Rate {
        Rate::from_hz(hz).unwrap()
    }

    fn believing(reported_hz: f64, measured_hz: f64, doubt: f64) -> Refresh {
        let (mut refresh, period) = (Refresh::default(), Span::from_hz(measured_hz));
        refresh.report(Some(hz(reported_hz)));
        refresh.measure(Estimate { period, doubt: period * doubt });
        refresh
    }

    fn is_60(refresh: &Refresh) -> bool {
        refresh.range().unwrap().multiple_of(Rate::HZ_60) == Some(NonZeroU32::MIN)
    }

    #[test]
    fn a_truncated_report_counts_until_a_measurement_narrows_it() {
        assert!(is_60(&believing(60.0, 60.9, 0.02)));
        assert!(!is_60(&believing(60.0, 60.9, 0.001)));
        assert!(is_60(&believing(59.0, 59.94, 0.001)));
    }

    #[test]
    fn a_report_within_the_doubt_is_the_period() {
        assert_eq!(believing(143.856, 143.9, 0.001).period(), Some(hz(143.856).span()));
        assert_eq!(believing(143.0, 143.9, 0.001).period(), Some(Span::from_hz(144.0 / 1.001)));
        assert_eq!(believing(143.0, 143.5, 0.001).period(), Some(Span::from_hz(143.5)));
    }

    #[test]
    fn noise_at_the_edge_of_a_decision_does_not_flip_it() {
        let mut refresh = believing(60.0, 60.31, 0.0);
        for measured_hz in [60.315, 60.305, 60.32, 60.3] {
            refresh.measure(Estimate { period: Span::from_hz(measured_hz), doubt: Span::ZERO });
            assert!(is_60(&refresh));
        }
    }

    #[test]
    fn only_another_rate_is_news() {
        let mut refresh = believing(59.94, 59.94, 0.0);
        assert!(!refresh.report(Some(hz(59.94))) && !refresh.report(Some(hz(59.95))));
        assert!(refresh.measured_hz().is_some());
        assert!(refresh.report(Some(hz(1.0))), "a placeholder is no rate");
        assert_eq!((refresh.reported(), refresh.measured_hz()), (None, None));
    }

    #[test]
    fn a_report_is_blamed_only_once_it_stays_wrong() {
        let mut refresh = believing(60.0, 40.0, 0.0);
        assert_eq!(refresh.misreport(at_ms(0.0)).or(refresh.misreport(at_ms(1000.0))), None);
        assert_eq!(refresh.misreport(at_ms(1300.0)), Some((Rate::HZ_60, 40.0)));
    }
}
