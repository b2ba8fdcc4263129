//! A short run of frame intervals, and what can safely be concluded from it.

use super::refresh::ROUGHLY;
use crate::span::{Refreshes, Span};

const CAPACITY: usize = 32;
/// A compositor takes frames this long before a refresh, or half a period if that is longer.
const COMPOSITING: Span = Span::from_millis(4.0);

/// One frame's part in a run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Beat {
    /// From the end of the previous frame's wait for the platform to the end of this one's.
    pub interval: Span,
    /// Spent waiting for the platform, not for a deadline of ours.
    pub wait: Span,
    pub cpu: Span,
    pub gpu: Option<Span>,
}

/// A straight line through the times of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub period: Span,
    /// The mean distance of a time from the line.
    pub scatter: Span,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    beats: [Beat; CAPACITY],
    len: usize,
    total: Span,
}

impl Run {
    /// A full run starts afresh.
    pub fn push(&mut self, beat: Beat) {
        if self.is_full() {
            self.clear();
        }
        self.beats[self.len] = beat;
        self.len += 1;
        self.total += beat.interval;
    }

    pub fn clear(&mut self) {
        (self.len, self.total) = (0, Span::ZERO);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == CAPACITY
    }

    pub fn total(&self) -> Span {
        self.total
    }

    pub fn intervals(&self) -> impl Iterator<Item = Span> + Clone {
        self.beats[..self.len].iter().map(|beat| beat.interval)
    }

    pub fn mean(&self) -> Span {
        self.total / self.len as f64
    }

    /// The mean without hitches. A mean and not a median, because a late wake-up lengthens one
    /// interval and shortens the next by as much.
    pub fn typical(&self) -> Span {
        self.typical_of_first(self.len)
    }

    pub fn typical_of_first(&self, count: usize) -> Span {
        let mut sorted = self.beats.map(|beat| beat.interval.as_nanos());
        let middle = *sorted[..count].select_nth_unstable_by(count / 2, f64::total_cmp).1;
        let near =
            self.intervals().take(count).filter(|it| it.is_near(Span::from_nanos(middle), 0.35));
        near.clone().sum::<Span>() / near.count() as f64
    }

    pub fn mean_wait(&self) -> Span {
        self.mean_of(|beat| beat.wait)
    }

    /// The longer of CPU and GPU work, which bounds the rate however the two overlap.
    pub fn bottleneck(&self) -> Span {
        self.mean_of(|beat| beat.cpu.max(beat.gpu.unwrap_or_default()))
    }

    /// The time that a frame takes when nothing of ours holds it back, as far as that shows.
    pub fn occupancy(&self) -> Span {
        self.mean_of(|beat| beat.cpu + beat.wait).max(self.bottleneck())
    }

    /// Both averages have to agree: a queue refilling after a stall fools the mean, and lopsided
    /// jitter can fool the typical interval.
    pub fn is_faster_than(&self, period: Span) -> bool {
        let limit = period / (1.0 + ROUGHLY);
        self.mean() < limit && self.typical() < limit
    }

    pub fn keeps_to(&self, period: Span) -> bool {
        let is_on_line =
            |line: Line| line.period.is_near(period, ROUGHLY) && line.scatter < period / 7.0;
        let typical = self.typical();
        typical.is_near(period, ROUGHLY)
            || typical.is_near(period, 0.25) && is_on_line(self.line(period))
    }

    /// Whether frames had time to spare, and spent it waiting for the platform.
    pub fn is_blocked(&self) -> bool {
        let typical = self.typical();
        self.mean_wait() > typical / 8.0 && self.bottleneck() < typical * 0.9
    }

    /// Whether every one of them waited, which frames that fill a queue do not.
    pub fn is_always_blocked(&self) -> bool {
        self.is_blocked()
            && self.beats[..self.len].iter().all(|beat| beat.wait > beat.interval / 8.0)
    }

    /// The line through the run's times, if they lie whole numbers of about `period` apart.
    pub fn line(&self, period: Span) -> Line {
        let steps = self.intervals().scan((0.0, Span::ZERO), move |(index, at), interval| {
            *index += interval.in_refreshes(period).max(Refreshes::ONE).as_f64();
            *at += interval;
            Some((*index, *at))
        });
        let (points, count) = ([(0.0, Span::ZERO)].into_iter().chain(steps), (self.len + 1) as f64);
        let mean_index = points.clone().map(|(index, _)| index).sum::<f64>() / count;
        let mean_at = points.clone().map(|(_, at)| at).sum::<Span>() / count;
        let centred = points.map(|(index, at)| (index - mean_index, at - mean_at));
        let period = centred.clone().map(|(index, at)| at * index).sum::<Span>()
            / centred.clone().map(|(index, _)| index * index).sum::<f64>();
        let scatter = centred.map(|(index, at)| (at - period * index).abs()).sum::<Span>() / count;
        Line { period, scatter }
    }

    /// The refresh period that these frames show, given that vsync paced them at interval 1. `None`
    /// if they may just be slow frames on a faster monitor.
    pub fn refresh_period(&self, believed: Option<Span>) -> Option<Span> {
        let period = self.typical();
        let Some(believed) = believed else {
            // Taking a fast monitor for one of a half or a third of its rate still keeps frames
            // whole.
            let is_plausible = self.work() < period * 0.4 || period < Span::from_hz(55.0);
            return (self.is_blocked() && is_plausible).then_some(period);
        };
        let compositing = COMPOSITING.max(believed / 2.0);
        let has_gpu_time = self.beats[self.len - 1].gpu.is_some();
        let on_grid = self.intervals().filter(|it| it.out_of_step(believed) < believed / 7.0);
        // On the believed grid, they may be missing refreshes.
        let may_be_missing = period > believed * 1.5
            && (on_grid.count() > self.len / 2 || period.out_of_step(believed) < believed / 10.0)
            && (!has_gpu_time || self.work() + compositing >= period - believed);
        // A mix of frames on time and frames that missed has a slow mean, but is no slow monitor.
        let is_mixed = self.intervals().filter(|&it| it <= believed).count() > self.len / 8;
        let is_even =
            self.intervals().filter(|it| !it.is_near(period, 0.12)).count() <= self.len / 8;
        let is_light =
            if is_even { self.work() < period / 2.0 } else { self.work() + compositing < believed };
        let is_slower = period > believed && is_light && !may_be_missing && !is_mixed;
        let is_as_believed = period.is_near(believed, ROUGHLY);
        (self.is_blocked() && (is_as_believed || is_slower)).then_some(period)
    }

    /// CPU and GPU work, one after the other.
    fn work(&self) -> Span {
        self.mean_of(|beat| beat.cpu + beat.gpu.unwrap_or_default())
    }

    fn mean_of(&self, part: impl Fn(&Beat) -> Span) -> Span {
        self.beats[..self.len].iter().map(part).sum::<Span>() / self.len as f64
    }
}

/// For tests: a frame that worked for `cpu_ms` and waited for the rest of its interval.
#[cfg(test)]
pub(super) fn beat(interval_ms: f64, cpu_ms: f64) -> Beat {
    let [interval, cpu] = [interval_ms, cpu_ms].map(Span::from_millis);
    Beat { interval, wait: interval - cpu, cpu, gpu: Some(Span::ZERO) }
}

#[cfg(test)]
pub(super) fn run_of(beats: impl IntoIterator<Item = Beat>) -> Run {
    let mut run = Run::default();
    beats.into_iter().for_each(|beat| run.push(beat));
    run
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::span::ms;

    #[test]
    fn hitches_and_late_wake_ups_leave_the_typical_interval_alone() {
        let run = run_of([10.0, 12.0, 8.0, 90.0, 10.0, 10.0].map(|interval| beat(interval, 1.0)));
        assert_eq!(run.typical(), ms(10.0));
    }

    #[test]
    fn a_missed_refresh_stays_on_the_line_and_a_change_of_pace_does_not() {
        let line = |intervals: [f64; 6]| run_of(intervals.map(|it| beat(it, 1.0))).line(ms(10.2));
        let missed = line([10.0, 10.0, 20.0, 10.0, 10.0, 10.0]);
        assert!(missed.period.is_near(ms(10.0), 1e-9) && missed.scatter < ms(1e-6));
        assert!(line([10.0, 10.0, 10.0, 13.0, 13.0, 13.0]).scatter > ms(1.0));
    }

    #[test]
    fn only_light_frames_show_a_slower_monitor() {
        let period = |beat: Beat| run_of([beat; 8]).refresh_period(Some(ms(10.0)));
        assert_eq!(period(beat(20.0, 1.0)), Some(ms(20.0)));
        assert_eq!(period(beat(20.0, 6.0)), None);
        assert_eq!(period(Beat { gpu: Some(ms(12.0)), ..beat(20.0, 1.0) }), None);
        assert_eq!(period(Beat { gpu: None, ..beat(20.0, 1.0) }), None, "the GPU may be slow");
    }
}
