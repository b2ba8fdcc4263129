//! The part of a stream that findings are drawn from, and what is known about its pacing.

use steadyframe::{Pacing, Reason};

use super::statistics::{Sorted, share};
use super::stream::{Frame, Origin, Setup, Shown, Stream, Stretch};

/// A program's first frames compile shaders and fill queues.
const WARM_UP_MS: f64 = 500.0;

pub(super) struct Evidence<'a> {
    pub frames: &'a [Frame],
    pub seconds: f64,
    pub fps: f64,
    pub frame_ms: Sorted,
    pub work_ms: Sorted,
    /// How our own run was paced. `None` for another program's, whose advice must not name our
    /// flags.
    pub setup: Option<Setup>,
    /// The frame rate that was aimed for.
    pub paced_hz: Option<f64>,
    pub refresh_hz: Option<f64>,
    /// The program asked for vsync, and was not given a limiter in its place.
    pub vsync: bool,
    pub can_tear: bool,
    /// Other stretches of the run were paced differently, and are left out.
    pub is_partial: bool,
}

impl<'a> Evidence<'a> {
    pub fn new(stream: &'a Stream) -> Self {
        let stretch = match &stream.origin {
            Origin::Log { stretches, .. } => longest(stretches, &stream.frames),
            _ => None,
        };
        let frames = stretch.map_or(&stream.frames[..], |(_, frames)| without_warm_up(frames));
        let seconds = total_ms(frames) / 1e3;
        let mut run = Self {
            frames,
            seconds,
            fps: frames.len() as f64 / seconds,
            frame_ms: Sorted::new(frames.iter().map(|frame| frame.frame_ms.into())),
            work_ms: Sorted::new(frames.iter().filter_map(|frame| Some(frame.work_ms?.into()))),
            setup: None,
            paced_hz: None,
            refresh_hz: None,
            vsync: false,
            can_tear: stream.can_tear,
            is_partial: seconds < total_ms(&stream.frames) / 1e3 * 0.9 - 1.5,
        };
        if let Some((stretch, _)) = stretch {
            run.setup = Some(stretch.setup);
            run.paced_hz = stretch.paced_hz;
            run.refresh_hz = stretch.measured_hz.or(stretch.setup.reported_hz.map(untruncated));
            run.vsync = stretch.setup.pacing == Pacing::Vsync;
        } else if let Origin::PresentMon { vsync_rows, sync_interval, .. } = stream.origin {
            run.refresh_hz = inferred_refresh_ms(stream).map(|ms| 1e3 / ms);
            run.vsync = vsync_rows > stream.rows / 2;
            run.paced_hz =
                run.refresh_hz.filter(|_| run.vsync).map(|hz| hz / f64::from(sync_interval));
        }
        run
    }

    pub fn budget_ms(&self) -> Option<f64> {
        self.paced_hz.map(|hz| 1e3 / hz)
    }

    pub fn shown(&self) -> impl Iterator<Item = Shown> + Clone {
        self.frames.iter().filter_map(|frame| frame.shown)
    }

    /// Our limiter paces the frames, with vsync off or ignored.
    pub fn is_software_paced(&self) -> bool {
        let is_unsynced =
            |setup: Setup| setup.swap_interval == 0 || setup.reason == Reason::VsyncIgnored;
        self.setup.is_some_and(|setup| setup.pacing == Pacing::Limiter && is_unsynced(setup))
    }

    /// Picks the advice for our own run or for another program's.
    pub fn advice(&self, ours: &'static str, theirs: &'static str) -> &'static str {
        if self.setup.is_some() { ours } else { theirs }
    }
}

fn total_ms(frames: &[Frame]) -> f64 {
    frames.iter().map(|frame| f64::from(frame.frame_ms)).sum()
}

fn longest<'a>(stretches: &[Stretch], frames: &'a [Frame]) -> Option<(Stretch, &'a [Frame])> {
    let ends = stretches.iter().skip(1).map(|next| next.first_frame).chain([frames.len()]);
    let with_frames = stretches
        .iter()
        .zip(ends)
        .map(|(stretch, end)| (*stretch, &frames[stretch.first_frame..end]));
    with_frames.max_by_key(|(stretch, frames)| {
        (stretch.setup.reason != Reason::Probing, total_ms(frames) as u64)
    })
}

fn without_warm_up(frames: &[Frame]) -> &[Frame] {
    let (warm_up_ms, mut elapsed_ms) = (WARM_UP_MS.min(total_ms(frames) / 10.0), 0.0);
    let warm = frames.iter().position(|frame| {
        elapsed_ms += f64::from(frame.frame_ms);
        elapsed_ms > warm_up_ms
    });
    &frames[warm.unwrap_or(0)..]
}

/// A report of 59 or 119 Hz is a television rate with its fraction cut off.
fn untruncated(reported_hz: f64) -> f64 {
    let is_cut = [23.0, 29.0, 47.0, 59.0, 119.0, 143.0, 239.0].contains(&reported_hz);
    if is_cut { (reported_hz + 1.0) / 1.001 } else { reported_hz }
}

/// The refresh period of a capture that does not state it: the longest time of which nearly every
/// display step is a multiple. It is a multiple of the true one if all frames last equally long.
pub(super) fn inferred_refresh_ms(stream: &Stream) -> Option<f64> {
    let Origin::PresentMon { tearing_rows, .. } = stream.origin else { return None };
    let steps = || stream.frames.iter().filter_map(|frame| Some(f64::from(frame.shown?.step_ms)));
    let shortest_ms = Sorted::new(steps()).at(0.05).filter(|_| tearing_rows <= stream.rows / 2)?;
    (1..=4).map(|parts| shortest_ms / f64::from(parts)).filter(|&ms| ms >= 1.9).find_map(
        |guess_ms| {
            // Only short steps can be counted in refreshes from a rough guess.
            let short = || steps().filter(|&step| step < 4.5 * shortest_ms);
            let refresh_ms =
                short().sum::<f64>() / short().map(|step| (step / guess_ms).round()).sum::<f64>();
            let fits =
                short().map(|step| (step / refresh_ms - (step / refresh_ms).round()).abs() < 0.08);
            (share(fits) >= 0.9).then_some(refresh_ms)
        },
    )
}
