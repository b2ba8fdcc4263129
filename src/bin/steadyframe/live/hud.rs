//! The panel: the pacing, the FPS and the graph, and the details for those who ask.

use std::fmt::{self, Display};

use steadyframe::analysis::Headline;
use steadyframe::sim::Load;
use steadyframe::{Limiter, Mode, Motion, Pacing, Rate, Reason, Schedule, Settings};

use super::graph::{self, Graph};
use super::readings::{Readings, Screen, Split};
use crate::draw::palette::{DIM, ORANGE, PANEL, RULE, SKY, WHITE, YELLOW};
use crate::draw::{Canvas, LINE, Rect, Style};

const MARGIN: f32 = 8.0;
const WIDTH: f32 = 624.0;
const HEADING: f32 = 24.0;
const PADDING: f32 = 5.0;

pub struct Hud {
    graph: Graph,
    pub readings: Readings,
    pub has_details: bool,
}

/// What the HUD tells beside the schedule's own state.
#[derive(Clone, Copy)]
pub struct Circumstances {
    pub asked: Mode,
    pub load: Load,
    pub verdict: Headline,
}

impl Hud {
    pub fn new() -> Self {
        Self { graph: Graph::new(), readings: Readings::default(), has_details: false }
    }

    pub fn update(&mut self, schedule: &Schedule) {
        if let Some(frame) = schedule.recent_frames().next_back() {
            self.graph.push(frame);
        }
        self.readings.update(schedule);
    }

    /// Cuts the panel's place off the top of `free`.
    pub fn take_area(&self, free: &mut Rect, schedule: &Schedule, load: Load) -> Rect {
        let lines = 3 + 2 * u8::from(self.has_details) + u8::from(has_changes(schedule, load));
        free.take_top(MARGIN);
        let strip = free.take_top(HEADING + f32::from(lines) * LINE + 2.0 * PADDING);
        Rect { x: strip.x + MARGIN, width: WIDTH, ..strip }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, schedule: &Schedule, now: Circumstances) {
        canvas.fill(area, PANEL);
        let mut rest = area.inset(PADDING).narrowed(3.0);
        let mut top = rest.take_top(HEADING + 2.0 * LINE);
        let plot = top.take_right(graph::WIDTH);
        top.take_right(MARGIN);
        self.headline(canvas, top.take_top(HEADING), schedule);
        reason(canvas, top.take_top(LINE), schedule, now.asked);
        let colour = if now.verdict.is_fault() { ORANGE } else { WHITE };
        canvas.text(top, Style::body(colour), now.verdict);

        let target_ms = schedule.status().frame_hz.map(|hz| (1e3 / hz) as f32);
        let usual_ms = 1e3 / self.readings.time.fps().max(1.0) as f32;
        self.graph.draw(
            canvas,
            Rect { y: plot.y + 2.0, height: plot.height - 4.0, ..plot },
            target_ms,
            usual_ms,
        );
        self.screen(canvas, rest.take_top(LINE), schedule);
        if self.has_details {
            self.details(canvas, &mut rest, schedule);
        }
        changes(canvas, rest, schedule, now.load);
    }

    fn headline(&self, canvas: &mut Canvas, line: Rect, schedule: &Schedule) {
        let (status, fps) = (schedule.status(), self.readings.time.fps());
        let line = canvas.text(line, Style::heading(WHITE).right(), format_args!("{fps:.2} fps"));
        let line = canvas.text(line, Style::heading(SKY), status.pacing);
        if let Some(hz) = status.frame_hz {
            canvas.text(line, Style::heading(SKY), format_args!(" {hz:.2} Hz"));
        }
    }

    fn screen(&self, canvas: &mut Canvas, line: Rect, schedule: &Schedule) {
        let Screen { is_measured, error_ms, latency_ms } = self.readings.screen;
        let mut line = canvas.text(line, Style::body(DIM).right(), "frame times");
        if is_measured {
            line = figure(canvas, line, "animation error", format_args!("{error_ms:.2} ms"));
            line = figure(canvas, line, "latency", format_args!("{latency_ms:.1} ms"));
            line = figure(canvas, line, "dropped", schedule.dropped_frames());
        } else {
            line = figure(canvas, line, "estimated latency", format_args!("{latency_ms:.1} ms"));
        }
        figure(canvas, line, "missed refreshes", schedule.missed_refreshes());
    }

    fn details(&self, canvas: &mut Canvas, rest: &mut Rect, schedule: &Schedule) {
        let (time, status) = (schedule.time(), schedule.status());
        let (delta_ms, total_s) =
            (self.readings.time.delta_secs() * 1e3, time.total().as_secs_f64());
        let mut line = rest.take_top(LINE);
        let monitor = line.take_right(graph::WIDTH + 36.0);
        line = figure(canvas, line, "frame", time.frame_count());
        line = figure(canvas, line, "total", format_args!("{total_s:.1} s"));
        figure(canvas, line, "delta", format_args!("{delta_ms:.3} ms"));
        let monitor =
            figure(canvas, monitor, "reported", Hertz(status.reported_refresh.map(Rate::hz)));
        figure(canvas, monitor, "measured", Hertz(status.measured_refresh_hz));

        let Split { work_ms, wait_ms, swap_ms } = self.readings.split;
        let mut line = rest.take_top(LINE);
        let mut bar = Rect { y: line.y + 5.0, height: 8.0, ..line.take_right(graph::WIDTH) };
        let points_per_ms = f64::from(bar.width) / (work_ms + wait_ms + swap_ms).max(1e-6);
        for (name, ms, colour) in
            [("work", work_ms, YELLOW), ("wait", wait_ms, RULE), ("swap", swap_ms, SKY)]
        {
            bar.width = (ms * points_per_ms) as f32;
            canvas.fill(bar, colour);
            bar.x += bar.width;
            canvas.fill(Rect { x: line.x, width: 8.0, ..bar }, colour);
            line = Rect { x: line.x + 12.0, width: line.width - 12.0, ..line };
            line = figure(canvas, line, name, format_args!("{ms:.1} ms"));
        }
    }
}

fn reason(canvas: &mut Canvas, line: Rect, schedule: &Schedule, asked: Mode) {
    let status = schedule.status();
    let why: &dyn Display = match (status.reason, status.pacing) {
        (Reason::Requested, Pacing::Vsync) if asked == Mode::Auto => {
            &"the lanes need a frame in each refresh"
        }
        (Reason::Requested, Pacing::Vsync) => &"each swap waits for the monitor",
        (Reason::Requested, Pacing::Limiter) => &"each frame waits for a timer",
        (Reason::Requested, Pacing::Uncapped) => &"no frame waits",
        _ => &status.reason,
    };
    canvas.text(line, Style::body(DIM), format_args!("{}: {why}", asked.name()));
}

fn figure(canvas: &mut Canvas, line: Rect, name: &str, value: impl Display) -> Rect {
    let line = canvas.text(line, Style::body(DIM), format_args!("{name} "));
    canvas.text(line, Style::body(WHITE), format_args!("{value}    "))
}

fn has_changes(schedule: &Schedule, load: Load) -> bool {
    let mut any = false;
    each_change(schedule, load, |_| any = true);
    any
}

fn changes(canvas: &mut Canvas, mut line: Rect, schedule: &Schedule, load: Load) {
    each_change(schedule, load, |text| {
        line = canvas.text(line, Style::body(YELLOW), format_args!("{text}    "));
    });
}

/// Tells of each thing that is not as it starts by default.
fn each_change(schedule: &Schedule, load: Load, mut tell: impl FnMut(fmt::Arguments)) {
    if schedule.is_paused() {
        tell(format_args!("paused"));
    }
    let [least, most] =
        [load.least, load.least + load.spread].map(|work| work.as_micros() as f32 / 1e3);
    if !load.spread.is_zero() {
        tell(format_args!("load {least} to {most} ms"));
    } else if !load.least.is_zero() {
        tell(format_args!("load {least} ms"));
    }
    if let Some(hitch) = load.hitch {
        let (ms, seconds) = (hitch.length.as_millis(), hitch.every.as_secs_f32());
        tell(format_args!("{ms} ms hitch every {seconds} s"));
    }
    let Settings { mode, limiter, motion, .. } = schedule.settings();
    match limiter {
        _ if mode != Mode::Limiter => {}
        Limiter::Precise => {}
        Limiter::SleepMs => tell(format_args!("sleeps in whole ms")),
        Limiter::Spin => tell(format_args!("busy-waits")),
    }
    match motion {
        Motion::Delta => {}
        Motion::RawDelta => tell(format_args!("moves by raw delta")),
        Motion::PerFrame => tell(format_args!("moves a step a frame")),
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
