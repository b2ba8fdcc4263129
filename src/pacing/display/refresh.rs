//! The refresh rate: what the system reports, as far as measurement bears it out.

use std::ops::Range;

use super::Grid;
use crate::span::Span;
use crate::{Rate, Timestamp};

/// Monitors run at 10 to 1,000 Hz. Windows reports 0 and 1 for "hardware default".
pub(super) const PERIODS: Range<Span> = Span::from_millis(0.95)..Span::from_millis(100.1);
/// No decision gains from knowing the rate to a finer share, and clocks differ by nearly as much.
const FINEST: f64 = 0.0004;
/// The share by which a report is usually within the truth. Xwayland's are this far off.
const REPORT_ERROR: f64 = 0.003;
/// A report is wrong if it is off by this share, beyond any truncation.
const MISREPORTED: f64 = 0.01;
/// A compositor's bad spell looks like a slow monitor, so a report is blamed only after this long.
const BLAME_AFTER: Span = Span::from_millis(1200.0);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Refresh {
    pub reported: Option<Rate>,
    /// The report is known to be rough or out of date, so it is no fault if it is wrong.
    pub is_hint: bool,
    pub measured: Option<Span>,
    /// What decisions rest on. Only a measurement that rules it out replaces it, so they do not flap.
    pub believed: Option<Span>,
    wrong_since: Option<Timestamp>,
}

impl Refresh {
    /// Takes the system's report, and returns whether it tells of another monitor or mode.
    pub fn report(&mut self, reported: Option<Rate>) -> bool {
        let reported = reported.filter(|rate| rate.span() < PERIODS.end);
        let is_news = match (std::mem::replace(&mut self.reported, reported), reported) {
            (Some(old), Some(new)) => !new.span().is_near(old.span(), FINEST),
            (old, new) => old != new,
        };
        if is_news {
            self.forget_measurement();
        }
        is_news
    }

    pub fn forget_measurement(&mut self) {
        *self = self.as_reported();
    }

    /// What would be believed if nothing had been measured.
    pub fn as_reported(&self) -> Self {
        let Self { reported, is_hint, .. } = *self;
        Self { reported, is_hint, believed: reported.map(untruncated), ..Self::default() }
    }

    /// Takes a `period` that is within `error` of the true one.
    pub fn measure(&mut self, period: Span, error: Span) {
        self.measured = Some(period);
        let is_possible = |it: &Span| (*it - period).abs() <= error + period * FINEST;
        let nominal = self.reported.map(untruncated);
        self.believed = self.believed.into_iter().chain(nominal).find(is_possible).or(Some(period));
    }

    /// Whether the believed period is longer than a report gives, or rests on none.
    pub fn may_be_too_slow(&self) -> bool {
        self.believed.is_some_and(|it| {
            !self.is_reported(it) && self.reported.is_none_or(|rate| it > rate.span())
        })
    }

    /// The believed period, or else the commonest.
    pub fn expected(&self) -> Span {
        self.believed.unwrap_or(Rate::HZ_60.span())
    }

    /// The grid of about the believed period that `times` keep to, if there is one.
    pub fn fit(&self, times: impl Iterator<Item = Timestamp>) -> Option<Grid> {
        let rounding =
            self.reported.filter(|it| it.is_whole_hertz()).map_or(0.0, |it| 0.4 / it.hz());
        Grid::fit(times, self.believed?, REPORT_ERROR.max(rounding))
    }

    /// Whether a `period` is no shorter than the reported one, or with none, than 60 Hz. A shorter
    /// one could be a slow swap or a steady GPU with vsync ignored, so it has to pass more tests.
    pub fn is_plausible(&self, period: Span) -> bool {
        self.is_reported(period)
            || period > self.reported.unwrap_or(Rate::HZ_60).span() * (1.0 - 3.0 * MISREPORTED)
    }

    /// Whether `period` is the one that the system reports.
    pub fn is_reported(&self, period: Span) -> bool {
        self.reported.is_some_and(|rate| {
            let truncation = if rate.is_whole_hertz() { 1.0 } else { 0.0 };
            let (least, most) = (rate.hz(), rate.hz() + truncation);
            (least * (1.0 - MISREPORTED)..most * (1.0 + MISREPORTED)).contains(&period.hz())
        })
    }

    /// The report, unless it is a hint that measurement has replaced.
    pub fn standing_report(&self) -> Option<Rate> {
        self.reported.filter(|_| !(self.is_hint && self.is_report_wrong()))
    }

    fn is_report_wrong(&self) -> bool {
        self.believed.is_some_and(|period| !self.is_reported(period))
    }

    /// The reported and the measured rate, once they have disagreed for long enough.
    pub fn misreport(&mut self, now: Timestamp) -> Option<(Rate, f64)> {
        self.wrong_since = self.is_report_wrong().then_some(self.wrong_since.unwrap_or(now));
        self.wrong_since.filter(|&since| now.minus(since) >= BLAME_AFTER)?;
        self.standing_report().zip(self.measured.map(Span::hz))
    }
}

/// Windows cuts a rate short to whole hertz. One that is just under a round number, such as 59 or
/// 143, stands for television's 59.94 or 143.856.
fn untruncated(rate: Rate) -> Span {
    let is_round = |hz: f64| hz % 12.0 == 0.0 || hz % 5.0 == 0.0;
    let is_cut = is_round(rate.hz() + 1.0) && !is_round(rate.hz());
    if is_cut { Span::from_hz((rate.hz() + 1.0) / 1.001) } else { rate.span() }
}
