use std::fmt::{self, Display};
use std::time::Duration;

use steadyframe::sim::Load;
use steadyframe::{
    FrameRecord, Limiter, Mode, Motion, Pacing, Rate, Reason, Schedule, Settings, Time,
};

use super::graph::Graph;
use crate::draw::palette::{DIM, ORANGE, PANEL, RULE, SKY, WHITE, YELLOW};
use crate::draw::{Align, Canvas, Colour, KEY_LINE_HEIGHT, Rect, Style, key_line};

const PANEL_AREA: Rect = Rect::new(12.0, 12.0, 396.0, 196.0);
const LINE: f32 = 15.0;
/// Figures that changed in every frame could not be read.
const READ_EVERY: Duration = Duration::from_millis(250);
const KEYS: [(&str, &str); 10] = [
    ("H", "help"),
    ("1-4", "mode"),
    ("Space", "waiting"),
    ("Up/Down", "target"),
    ("Left/Right", "load"),
    ("X", "hitch"),
    ("S", "scene"),
    ("P", "pause"),
    ("F", "fullscreen"),
    ("Tab", "HUD"),
];

pub struct Hud {
    graph: Graph,
    reading: Time,
    split: Split,
}

/// Where the time of the last few frames went.
#[derive(Clone, Copy, Default)]
struct Split {
    /// On the CPU and the GPU together.
    work_ms: f32,
    wait_ms: f32,
    swap_ms: f32,
}

impl Split {
    fn of(schedule: &Schedule) -> Self {
        let since = schedule.time().total().saturating_sub(READ_EVERY);
        let mean_ms = |part: fn(&FrameRecord) -> Option<Duration>| {
            let newest_first = schedule.recent_frames().rev().enumerate();
            let recent =
                newest_first.take_while(|(age, frame)| *age < 3 || frame.time.total() >= since);
            let parts = recent.filter_map(|(_, frame)| part(frame));
            let (sum, count) = parts
                .fold((0.0, 0.0_f32), |(sum, count), part| (sum + part.as_secs_f32(), count + 1.0));
            1e3 * sum / count.max(1.0)
        };
        Self {
            work_ms: mean_ms(|frame| Some(frame.work)) + mean_ms(|frame| frame.gpu),
            wait_ms: mean_ms(|frame| Some(frame.wait)),
            swap_ms: mean_ms(|frame| Some(frame.swap)),
        }
    }
}

impl Hud {
    pub fn new() -> Self {
        Self { graph: Graph::new(), reading: Time::default(), split: Split::default() }
    }

    pub fn update(&mut self, schedule: &Schedule) {
        if let Some(frame) = schedule.recent_frames().next_back() {
            self.graph.push(frame);
        }
        if schedule.time().total() >= self.reading.total() + READ_EVERY {
            (self.reading, self.split) = (schedule.time(), Split::of(schedule));
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, schedule: &Schedule, load: Load) {
        let strip = canvas.bounds().take_bottom(KEY_LINE_HEIGHT);
        key_line(canvas, strip, &KEYS);
        canvas.fill(PANEL_AREA, PANEL);
        let mut rest = PANEL_AREA.inset(10.0);
        self.headline(canvas, &mut rest, schedule);
        rest.take_top(5.0);
        self.figures(canvas, &mut rest, schedule);
        rest.take_top(5.0);

        let target_ms = schedule.status().frame_hz.map(|hz| (1e3 / hz) as f32);
        let usual_ms = 1e3 / self.reading.fps().max(1.0) as f32;
        self.graph.draw(canvas, rest.take_top(50.0), target_ms, usual_ms);
        let caption = rest.take_top(LINE + 2.0);
        canvas.text(caption, Style::body(DIM), "frame time");
        let missed = schedule.missed_refreshes();
        let style = Style::body(if missed > 0 { ORANGE } else { DIM }).aligned(Align::Right);
        canvas.text(caption, style, format_args!("missed refreshes {missed}"));
        rest.take_top(4.0);
        self.split_bar(canvas, &mut rest);
        badges(canvas, schedule, load);
    }

    fn headline(&self, canvas: &mut Canvas, rest: &mut Rect, schedule: &Schedule) {
        let (status, line) = (schedule.status(), rest.take_top(20.0));
        let after = canvas.text(line, Style::heading(SKY), status.pacing.name());
        if let Some(hz) = status.frame_hz {
            canvas.text(after, Style::heading(SKY), format_args!(" {hz:.2} Hz"));
        }
        let fps = self.reading.fps();
        canvas.text(
            line,
            Style::heading(WHITE).aligned(Align::Right),
            format_args!("{fps:.2} fps"),
        );

        let asked = schedule.settings().mode.name();
        let why: &dyn std::fmt::Display = match (status.reason, status.pacing) {
            (Reason::Requested, Pacing::Vsync) => &"each swap waits for the monitor",
            (Reason::Requested, Pacing::Limiter) if schedule.can_tear() => {
                &"software deadlines, vsync off; it may tear"
            }
            (Reason::Requested, Pacing::Limiter) => &"software deadlines; Wayland never tears",
            (Reason::Requested, Pacing::Uncapped) if schedule.can_tear() => {
                &"no waiting at all; it may tear"
            }
            (Reason::Requested, Pacing::Uncapped) => &"no waiting at all; Wayland never tears",
            _ => &status.reason,
        };
        canvas.text(rest.take_top(LINE), Style::body(DIM), format_args!("{asked}: {why}"));
    }

    fn figures(&self, canvas: &mut Canvas, rest: &mut Rect, schedule: &Schedule) {
        let (time, status) = (schedule.time(), schedule.status());
        let line = rest.take_top(LINE);
        figure(canvas, line, 0.0, "frame", time.frame_count());
        figure(canvas, line, 16.0, "total", format_args!("{:.1} s", time.total().as_secs_f64()));
        figure(
            canvas,
            line,
            35.0,
            "delta",
            format_args!("{:.3} ms", self.reading.delta_secs() * 1e3),
        );
        let line = rest.take_top(LINE);
        match schedule.settings() {
            Settings { mode: Mode::Auto | Mode::Limiter, target, .. } => {
                figure(canvas, line, 0.0, "target", Hertz(Some(target.hz())));
            }
            _ => figure(canvas, line, 0.0, "target", "none"),
        }
        figure(canvas, line, 16.0, "reported", Hertz(status.reported_refresh.map(Rate::hz)));
        figure(canvas, line, 35.0, "measured", Hertz(status.measured_refresh_hz));
    }

    fn split_bar(&self, canvas: &mut Canvas, rest: &mut Rect) {
        let Split { work_ms, wait_ms, swap_ms } = self.split;
        let parts: [(&str, f32, Colour, f32); 3] = [
            ("work", work_ms, YELLOW, 0.0),
            ("wait", wait_ms, RULE, 16.0),
            ("swap", swap_ms, SKY, 35.0),
        ];
        let bar = rest.take_top(8.0);
        rest.take_top(3.0);
        let (legend, mut x) = (rest.take_top(LINE), bar.x);
        for (name, ms, colour, column) in parts {
            let width = bar.width * ms / (work_ms + wait_ms + swap_ms).max(1e-6);
            canvas.fill(Rect { x, width, ..bar }, colour);
            x += width;
            canvas.fill(Rect::new(legend.x + 7.0 * column, legend.y + 4.0, 8.0, 8.0), colour);
            figure(canvas, legend, column + 2.0, name, format_args!("{ms:.1} ms"));
        }
    }
}

/// The part of the window to the right of the HUD, or all of one too narrow for that.
pub fn free_area(bounds: Rect) -> Rect {
    let left = if bounds.width > PANEL_AREA.right() + 100.0 { PANEL_AREA.right() } else { 0.0 };
    Rect::new(left, 0.0, bounds.width - left, bounds.height - KEY_LINE_HEIGHT)
}

fn figure(canvas: &mut Canvas, line: Rect, column: f32, name: &str, value: impl Display) {
    let line = Rect { x: line.x + 7.0 * column, ..line };
    let line = canvas.text(line, Style::body(DIM), format_args!("{name} "));
    canvas.text(line, Style::body(WHITE), value);
}

/// A line under the panel for each thing that is not as it starts by default.
fn badges(canvas: &mut Canvas, schedule: &Schedule, load: Load) {
    let mut rest = Rect { y: PANEL_AREA.bottom(), ..PANEL_AREA };
    let mut badge = |text: fmt::Arguments| {
        let line = rest.take_top(LINE + 3.0);
        canvas.fill(line, PANEL);
        canvas.text(Rect { x: line.x + 10.0, y: line.y - 4.0, ..line }, Style::body(YELLOW), text);
    };
    let [least, most] =
        [load.least, load.least + load.spread].map(|work| work.as_micros() as f32 / 1e3);
    if !load.spread.is_zero() {
        badge(format_args!("load: {least} to {most} ms a frame"));
    } else if !load.least.is_zero() {
        badge(format_args!("load: {least} ms a frame"));
    }
    if let Some(hitch) = load.hitch {
        badge(format_args!(
            "hitch: {} ms every {} s",
            hitch.length.as_millis(),
            hitch.every.as_secs_f32()
        ));
    }
    let settings = schedule.settings();
    match settings.limiter {
        _ if settings.mode != Mode::Limiter => {}
        Limiter::Precise => {}
        Limiter::SleepMs => badge(format_args!("classic limiter: sleeps in whole milliseconds")),
        Limiter::Spin => badge(format_args!("classic limiter: busy-waits")),
    }
    match settings.motion {
        Motion::Delta => {}
        Motion::RawDelta => badge(format_args!("classic motion: by the CPU clock's raw delta")),
        Motion::PerFrame => badge(format_args!("classic motion: a fixed step each frame")),
    }
    if schedule.is_paused() {
        badge(format_args!("paused: P goes on"));
    }
}

struct Hertz(Option<f64>);

impl Display for Hertz {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(hz) => write!(f, "{} Hz", (hz * 100.0).round() / 100.0),
            None => f.write_str("unknown"),
        }
    }
}
