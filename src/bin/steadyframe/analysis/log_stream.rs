use steadyframe::{Pacing, Reason};

use super::stream::{Frame, Origin, Setup, Shown, Stream, Stretch};
use crate::log::{DisplaySource, Row};

/// Builds a [`Stream`] from the rows of our own log.
pub struct LogStream {
    stream: Stream,
    stretches: Vec<Stretch>,
    missed_refreshes: Option<u64>,
    previous: Option<Row>,
    /// The latest displays by estimate and by measurement. A step never mixes the two.
    latest_shown: [Option<Display>; 2],
}

#[derive(Clone, Copy)]
struct Display {
    at_ms: f64,
    /// Animation time since then. `None` across a pause, which is no error.
    animated_ms: Option<f64>,
}

impl LogStream {
    pub fn new(name: String) -> Self {
        Self {
            stream: Stream::new(
                name,
                Origin::Log { stretches: Vec::new(), missed_refreshes: None },
            ),
            stretches: Vec::new(),
            missed_refreshes: None,
            previous: None,
            latest_shown: [None; 2],
        }
    }

    pub fn push(&mut self, row: &Row) {
        self.stream.rows += 1;
        self.stream.can_tear &= row.display_source != DisplaySource::PresentationTime;
        self.extend_stretch(row);
        if (row.swap_interval > 0 || row.pacing == Pacing::Vsync)
            && !matches!(row.reason, Reason::Probing | Reason::VsyncIgnored)
            || row.missed_refreshes > 0
        {
            *self.missed_refreshes.get_or_insert(0) += u64::from(row.missed_refreshes);
        }
        if row.after_hidden > 0 {
            (self.previous, self.latest_shown) = (None, [None; 2]);
        }
        let shown = self.shown(row);
        if let Some(previous) = self.previous.replace(*row) {
            self.stream.frames.push(Frame {
                frame_ms: row.raw_delta_ms as f32,
                work_ms: Some((previous.work_ms + previous.gpu_ms.unwrap_or(0.0)) as f32),
                swap_ms: Some(previous.swap_ms as f32),
                shown,
            });
        }
    }

    pub fn finish(self) -> Stream {
        let Self { mut stream, stretches, missed_refreshes, .. } = self;
        stream.origin = Origin::Log { stretches, missed_refreshes };
        // Where there is feedback, a frame without any was most likely never seen.
        if stream.has_measured_display() {
            for frame in &mut stream.frames {
                frame.shown.take_if(|shown| !shown.measured);
            }
        }
        stream
    }

    fn extend_stretch(&mut self, row: &Row) {
        let Row { mode, pacing, reason, swap_interval, target_hz, paced_hz, .. } = *row;
        let setup = Setup {
            mode,
            pacing,
            reason,
            swap_interval,
            target_hz,
            reported_hz: row.reported_refresh_hz,
        };
        let first_frame = match self.stretches.pop_if(|stretch| stretch.setup == setup) {
            Some(stretch) => stretch.first_frame,
            None => self.stream.frames.len(),
        };
        self.stretches.push(Stretch {
            first_frame,
            setup,
            paced_hz,
            measured_hz: row.measured_refresh_hz,
        });
    }

    fn shown(&mut self, row: &Row) -> Option<Shown> {
        for display in self.latest_shown.iter_mut().flatten() {
            display.animated_ms =
                display.animated_ms.filter(|_| row.delta_ms > 0.0).map(|ms| ms + row.delta_ms);
        }
        let (at_ms, measured) = (row.display_ms?, row.display_source != DisplaySource::Estimated);
        let before = self.latest_shown[usize::from(measured)]
            .replace(Display { at_ms, animated_ms: Some(0.0) })?;
        let step_ms = at_ms - before.at_ms;
        Some(Shown {
            step_ms: step_ms as f32,
            error_ms: before.animated_ms.map(|animated_ms| (animated_ms - step_ms) as f32),
            latency_ms: Some((at_ms - row.start_ms) as f32),
            measured,
        })
    }
}
