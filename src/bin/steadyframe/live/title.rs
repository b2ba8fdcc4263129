//! What the title says, and when that may change.
//!
//! On Wayland a new title repaints the decorations, which can cost a frame its refresh. So it
//! changes only for news, and what a change itself costs is never news.

use std::time::Duration;

use steadyframe::{FrameRecord, Pacing, Rate, Reason, Schedule};

const ROLLING_FRAMES: usize = 60;
/// A figure is news once it is off in both halves of the rolling frames, which a lone hitch is not.
/// At a low rate the halves are cut to this long, so that news still comes within a second.
const HALF: Duration = Duration::from_millis(500);
/// New pacing is told once it has run for this long.
const GLANCE: Duration = Duration::from_millis(250);
/// Frames that begin this soon after a change may be paying for it, or catching up.
const WAKE: Duration = Duration::from_millis(200);
const SHORTEST_REST: Duration = Duration::from_millis(500);
const FPS_NEWS: f64 = 0.01;
/// A figure from only a few frames is put right by the first even run that is off by this share.
const FPS_CORRECTION: f64 = 0.005;
const WORK_NEWS: f64 = 0.1;
const LEAST_WORK_NEWS_MS: f64 = 0.5;

#[derive(Default)]
pub struct Title {
    shown: Option<Shown>,
}

#[derive(Clone, Copy)]
struct Shown {
    /// In [`steadyframe::Time::total`].
    since: Duration,
    pace: Pace,
    figures: Figures,
    /// The figures are from only the newest few frames.
    is_glance: bool,
}

#[derive(Clone, Copy)]
struct Pace {
    pacing: Pacing,
    target: Rate,
    frame_hz: Option<f64>,
}

#[derive(Clone, Copy)]
struct Figures {
    fps: f64,
    /// On the CPU and the GPU together.
    work_ms: f64,
    /// The mean change in work from one frame to the next.
    work_noise_ms: f64,
}

impl Title {
    /// The new title, if there is news. Ask after each frame, when there is most time to spare.
    pub fn news(&mut self, schedule: &Schedule) -> Option<String> {
        let latest = schedule.recent_frames().next_back()?;
        let (now, pace) = (latest.time.total(), Pace::of(latest));
        if self.shown.is_some_and(|shown| now < shown.since + SHORTEST_REST) {
            return None;
        }
        let calm_from = self.shown.map_or(Duration::ZERO, |shown| shown.since + WAKE);
        let is_calm = |frame: &&FrameRecord| {
            frame.time.total() >= calm_from
                && frame.status.reason != Reason::Probing
                && !frame.after_hidden
                && Pace::of(frame).is_like(pace)
        };
        // The oldest calm frame's interval began with one that was not.
        let calm = schedule.recent_frames().rev().take_while(is_calm).count();
        let count = calm.saturating_sub(1).min(ROLLING_FRAMES);
        let frames = || schedule.recent_frames().rev().take(count);
        let within = |span| frames().take_while(|frame| now - frame.time.total() < span).count();
        let half = within(HALF).min(ROLLING_FRAMES / 2);
        let (newer, all) = (Figures::of(frames().take(half))?, Figures::of(frames())?);

        let (figures, is_glance) = match self.shown.filter(|shown| shown.pace.is_like(pace)) {
            None if count == ROLLING_FRAMES || count as f64 / all.fps >= GLANCE.as_secs_f64() => {
                (all, true)
            }
            Some(shown) if count >= 2 * half => {
                let older = Figures::of(frames().skip(half).take(half))?;
                let is_even = (older.fps / newer.fps - 1.0).abs() <= FPS_NEWS;
                self.shown = Some(Shown { is_glance: shown.is_glance && !is_even, ..shown });
                if shown.is_glance
                    && is_even
                    && (all.fps / shown.figures.fps - 1.0).abs() > FPS_CORRECTION
                {
                    (all, false)
                } else if shown.figures.is_outdated_by([older, newer]) {
                    (newer, true)
                } else {
                    return None;
                }
            }
            _ => return None,
        };
        self.shown = Some(Shown { since: now, pace, figures, is_glance });
        let rate = pace.frame_hz.map(|hz| format!(" {hz:.2} Hz")).unwrap_or_default();
        let (Figures { fps, work_ms, .. }, pacing) = (figures, pace.pacing.name());
        Some(format!("steadyframe — {fps:.2} fps — {pacing}{rate} — work {work_ms:.1} ms"))
    }
}

impl Pace {
    fn of(frame: &FrameRecord) -> Self {
        Self {
            pacing: frame.status.pacing,
            target: frame.settings.target,
            frame_hz: frame.status.frame_hz,
        }
    }

    /// A measured rate sharpens all the time, and that is no news.
    fn is_like(self, other: Self) -> bool {
        let is_same_rate = match (self.frame_hz, other.frame_hz) {
            (Some(this), Some(other)) => (this / other - 1.0).abs() <= FPS_NEWS,
            (this, other) => this == other,
        };
        is_same_rate && (self.pacing, self.target) == (other.pacing, other.target)
    }
}

impl Figures {
    fn of<'a>(frames: impl Iterator<Item = &'a FrameRecord>) -> Option<Self> {
        let ([mut count, mut timed, mut span_s], mut previous) = ([0.0_f64; 3], None);
        let [mut cpu, mut gpu, mut noise] = [Duration::ZERO; 3];
        for frame in frames {
            // Frames that last 2 or 3 refreshes in turn would make the rate depend on where the
            // count begins. One that is catching up does not take its turn.
            let planned = frame.planned_step.filter(|it| frame.time.raw_delta() > it.mul_f64(0.75));
            let rounding_s = (planned.zip(frame.status.frame_hz))
                .map_or(0.0, |(planned, hz)| planned.as_secs_f64() - hz.recip());
            span_s += frame.time.raw_delta().as_secs_f64() - rounding_s;
            (count, cpu) = (count + 1.0, cpu + frame.work);
            noise += frame.work.abs_diff(previous.replace(frame.work).unwrap_or(frame.work));
            if let Some(time) = frame.gpu {
                (timed, gpu) = (timed + 1.0, gpu + time);
            }
        }
        (span_s > 0.0).then(|| Self {
            fps: count / span_s,
            work_ms: 1e3 * (cpu.as_secs_f64() / count + gpu.as_secs_f64() / timed.max(1.0)),
            work_noise_ms: 1e3 * noise.as_secs_f64() / count,
        })
    }

    fn is_outdated_by(self, halves: [Self; 2]) -> bool {
        let both_pass = |by: [f64; 2], limit: f64| {
            by.iter().all(|&it| it > limit) || by.iter().all(|&it| it < -limit)
        };
        both_pass(halves.map(|half| half.fps - self.fps), self.fps * FPS_NEWS)
            || both_pass(
                halves.map(|half| half.work_ms - self.work_ms),
                (self.work_ms * WORK_NEWS).max(LEAST_WORK_NEWS_MS).max(halves[1].work_noise_ms),
            )
    }
}

#[cfg(test)]
mod tests {
    use steadyframe::sim::{Feedback, Load, Model, Simulation};
    use steadyframe::{Clock, Mode, Settings};

    use super::*;

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    struct Run {
        simulation: Simulation,
        title: Title,
    }

    impl Run {
        fn new(hz: f64) -> Self {
            let monitor = Model::new(Rate::from_hz(hz).unwrap());
            let model = Model { feedback: Feedback::After(ms(1)), ..monitor };
            Self {
                simulation: Simulation::new(Settings::default(), model),
                title: Title::default(),
            }
        }

        /// The titles of the next `span`. Each of them stalls the loop.
        fn titles(&mut self, span: Duration) -> Vec<String> {
            let (clock, mut titles) = (self.simulation.machine().clock(), Vec::new());
            let end = clock.now() + span;
            while clock.now() < end {
                self.simulation.frame();
                if let Some(title) = self.title.news(self.simulation.schedule()) {
                    titles.push(title);
                    clock.advance(ms(30));
                }
            }
            titles
        }
    }

    fn fps_in(title: &str) -> f64 {
        title.split(' ').nth(2).unwrap().parse().unwrap()
    }

    #[test]
    fn a_steady_run_soon_has_its_title_and_keeps_it() {
        for hz in [59.39, 59.94, 61.0, 74.9, 75.0, 99.91, 120.0, 144.0, 165.0] {
            let mut run = Run::new(hz);
            run.simulation.change_model(|it| it.load = Load { spread: ms(4), ..it.load });
            assert!(!run.titles(ms(1000)).is_empty(), "{hz}");
            run.titles(ms(1000));
            let fps = run.title.shown.unwrap().figures.fps;
            assert!((fps / hz.min(60.0) - 1.0).abs() < 0.01, "{fps} fps on {hz} Hz");
            assert_eq!(run.titles(ms(60_000)), [""; 0], "{hz}");
        }
    }

    #[test]
    fn a_lone_hitch_is_no_news() {
        let mut run = Run::new(60.0);
        run.titles(ms(3000));
        run.simulation.machine().clock().advance(ms(100));
        assert_eq!(run.titles(ms(5000)), [""; 0]);
    }

    #[test]
    fn new_work_a_new_rate_and_new_pacing_are_each_told_within_a_second() {
        let mut run = Run::new(60.0);
        run.titles(ms(3000));
        for (work_ms, told) in [
            (3, "60.00 fps — vsync 60.00 Hz — work 3.0 ms"),
            (20, "30.00 fps — vsync 60.00 Hz — work 20.0 ms"),
            (1, "60.00 fps — vsync 60.00 Hz — work 1.0 ms"),
        ] {
            run.simulation.change_model(|it| it.load = Load::steady(ms(work_ms)));
            assert_eq!(run.titles(ms(1000)), [format!("steadyframe — {told}")]);
            assert_eq!(run.titles(ms(5000)), [""; 0]);
        }
        let settings = Settings::new(Mode::Limiter, Rate::from_hz(4.0).unwrap());
        run.simulation.schedule_mut().set_settings(settings);
        let titles = run.titles(ms(1000));
        assert!(titles[0].contains("limiter 4.00 Hz") && (fps_in(&titles[0]) - 4.0).abs() < 0.3);
    }
}
