//! One swap chain's presents, as PresentMon and the tools built on it tell them, to a [`Stream`].

use crate::Fate;
use crate::analysis::{FEWEST_FRAMES, Frame, Millis, Origin, PresentPath, Stream, SyncMode};

/// No time in a row is a day long. Counters that have wrapped give thousands of years.
pub(super) const LONGEST_MS: f64 = 864e5;
/// Display steps span the time that their presents do, give or take a queue and this share.
const SPAN_SLACK_MS: f64 = 250.0;
const SPAN_SLACK: f64 = 0.05;

/// One row. Times are in milliseconds.
#[derive(Default)]
pub(super) struct Present {
    pub frame: Option<f64>,
    /// `None` if only the display columns tell, by having a value.
    pub fate: Option<Fate>,
    pub is_generated: bool,
    pub mode: Option<PresentPath>,
    pub sync_interval: Option<f64>,
    pub may_tear: bool,
    pub cpu_busy: Option<f64>,
    pub gpu_busy: Option<f64>,
    pub gpu_percent: Option<u8>,
    pub in_present: Option<f64>,
    pub pc_latency: Option<f64>,
    /// How long the previous frame was on screen; 2.x has how long this one was instead.
    pub display_step: Option<f64>,
    pub displayed_time: Option<f64>,
    /// To the screen from the present call; 2.x has it from the frame's start instead.
    pub until_displayed: Option<f64>,
    pub display_latency: Option<f64>,
    pub animation_error: Option<f64>,
    pub animation_time: Option<f64>,
}

/// A stream, and what its next row needs from those before.
pub(super) struct Chain {
    stream: Stream,
    has_display_columns: bool,
    in_present_ms: Option<f64>,
    displayed_time_ms: Option<f64>,
    animation_time_ms: Option<f64>,
    /// Since the latest frame that was shown: the time, and whether a frame's fate is unknown.
    unshown_ms: f64,
    has_gap: bool,
    /// The sum of the display steps, and of the time between the same frames' presents.
    spans_ms: [f64; 2],
    impossible_values: u64,
}

impl Chain {
    pub fn new(name: String, process_id: Option<String>, has_display_columns: bool) -> Self {
        let mut stream = Stream::new(name, Origin::Capture);
        stream.process_id = process_id;
        Self {
            stream,
            has_display_columns,
            in_present_ms: None,
            displayed_time_ms: None,
            animation_time_ms: None,
            unshown_ms: 0.0,
            has_gap: false,
            spans_ms: [0.0; 2],
            impossible_values: 0,
        }
    }

    pub fn push(&mut self, mut row: Present) {
        // 1.x writes 0 where later versions write NA.
        let display_times =
            [&mut row.display_step, &mut row.displayed_time, &mut row.until_displayed];
        let is_shown = display_times
            .map(|time| (time.take_if(|ms| *ms == 0.0), time.is_some()).1)
            .contains(&true);
        self.drop_impossible_values(&mut row);
        // A generated frame's row has 0 for these or, from 2.4 on, repeats the program's.
        if row.is_generated {
            (row.frame, row.cpu_busy, row.gpu_busy, row.in_present) =
                (None, None, None, self.in_present_ms);
        }
        let interval_ms = row.frame.unwrap_or(0.0);
        let at_s = self.stream.frames.last().map_or(0.0, |before| before.at_s + interval_ms / 1e3);
        let fate = row.fate.unwrap_or(if is_shown { Fate::Shown } else { Fate::Dropped });
        let mut frame = Frame {
            interval: row.frame.into(),
            cpu: row.cpu_busy.into(),
            gpu: row.gpu_busy.into(),
            gpu_percent: row.gpu_percent,
            pc_latency: row.pc_latency.filter(|&ms| ms > 0.0).into(),
            fate: if self.has_display_columns { fate } else { Fate::Unseen },
            is_generated: row.is_generated,
            present_mode: row.mode,
            sync: sync_of(&row),
            ..Frame::at(at_s)
        };
        self.unshown_ms += interval_ms;
        self.has_gap |= frame.fate == Fate::Unseen;
        if frame.fate == Fate::Shown {
            self.show(&row, &mut frame);
        }
        self.in_present_ms = row.in_present;
        self.stream.frames.push(frame);
    }

    pub fn finish(self) -> Stream {
        let seconds = self.seconds();
        let Self { mut stream, spans_ms: [shown_ms, presented_ms], impossible_values, .. } = self;
        match impossible_values {
            0 => {}
            1 => stream.notes.push("one impossible value is left out".into()),
            count => stream.notes.push(format!("{count} impossible values are left out")),
        }
        let has_shown = stream.frames.iter().any(|frame| frame.fate == Fate::Shown);
        let adds_up = (shown_ms - presented_ms).abs() <= SPAN_SLACK_MS + presented_ms * SPAN_SLACK;
        if !adds_up {
            stream.notes.push(format!(
                "its display times are left out: they add up to {:.1} s, in a capture of {seconds:.1} s",
                shown_ms / 1e3
            ));
        } else if self.has_display_columns && !has_shown {
            stream
                .notes
                .push("no frame is marked as shown, so its display columns are left out".into());
        }
        if !(adds_up && has_shown) {
            stream.frames.iter_mut().for_each(Frame::forget_screen);
        }
        stream
    }

    /// The time from its first row to its latest.
    pub fn seconds(&self) -> f64 {
        self.stream.frames.last().map_or(0.0, |frame| frame.at_s)
    }

    fn drop_impossible_values(&mut self, row: &mut Present) {
        let spans = [
            &mut row.frame,
            &mut row.cpu_busy,
            &mut row.gpu_busy,
            &mut row.in_present,
            &mut row.display_step,
            &mut row.displayed_time,
            &mut row.until_displayed,
            &mut row.display_latency,
            &mut row.pc_latency,
        ];
        let dropped =
            spans.into_iter().filter_map(|span| span.take_if(|ms| !(0.0..LONGEST_MS).contains(ms)));
        let error = row.animation_error.take_if(|ms| !(0.0..LONGEST_MS).contains(&ms.abs()));
        self.impossible_values += dropped.chain(error).count() as u64;
    }

    fn show(&mut self, row: &Present, frame: &mut Frame) {
        let displayed_before = std::mem::replace(&mut self.displayed_time_ms, row.displayed_time);
        let animated_before = std::mem::replace(&mut self.animation_time_ms, row.animation_time);
        let (presented_ms, has_gap) =
            (std::mem::take(&mut self.unshown_ms), std::mem::take(&mut self.has_gap));
        // 1.x has no CPU time, and later versions count it from the end of the previous present call.
        let cpu_ms = row
            .cpu_busy
            .or(row.frame.zip(self.in_present_ms).map(|(frame, waited)| frame - waited));
        let latency_ms =
            row.display_latency.or(row.until_displayed.zip(cpu_ms).map(|(until, cpu)| until + cpu));
        // A frame of unknown fate may have been on the screen in between.
        let Some(step_ms) = row.display_step.or(displayed_before).filter(|_| !has_gap) else {
            return;
        };
        let animated_ms = row.animation_time.zip(animated_before).map(|(now, before)| now - before);
        let error_ms = animated_ms.map(|ms| ms - step_ms).filter(|ms| ms.abs() < LONGEST_MS);
        frame.display_step = Millis::from(Some(step_ms));
        frame.animation_error = row.animation_error.or(error_ms).into();
        frame.latency = latency_ms.into();
        // The first step began before the capture did.
        if !self.stream.frames.is_empty() {
            self.spans_ms = [self.spans_ms[0] + step_ms, self.spans_ms[1] + presented_ms];
        }
    }
}

fn sync_of(row: &Present) -> Option<SyncMode> {
    match row.sync_interval? {
        1.0.. => Some(SyncMode::Vsync),
        _ if row.may_tear => Some(SyncMode::Tearing),
        // Direct3D 9, OpenGL and Vulkan give -1, for unknown.
        0.0.. => Some(SyncMode::Off),
        _ => None,
    }
}

/// Puts first the stream that is likeliest to be the game, and marks those that matter little.
pub(super) fn rank(streams: &mut [Stream]) {
    // A browser or an overlay may draw more often than a game, but seldom has the screen to itself.
    let weight = |stream: &Stream| -> usize {
        let direct = stream
            .frames
            .iter()
            .filter(|it| it.present_mode.is_some_and(|mode| !mode.is_composed()));
        stream.frames.len() + 4 * direct.count()
    };
    streams.sort_by_cached_key(|it| {
        (it.frames.len() < FEWEST_FRAMES, it.is_desktop(), std::cmp::Reverse(weight(it)))
    });
    if let [first, others @ ..] = streams {
        for stream in others {
            let is_brief = stream.frames.len() < (first.frames.len() / 10).max(FEWEST_FRAMES);
            stream.is_minor = is_brief || stream.is_desktop() && !first.is_desktop();
        }
    }
}
