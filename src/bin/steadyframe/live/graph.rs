//! The scrolling graph of frame times.

use std::collections::VecDeque;

use steadyframe::FrameRecord;

use crate::draw::palette::{BLUE, DIM, ORANGE, WELL, WHITE};
use crate::draw::{Canvas, LINE, Rect, Style};

const BARS: usize = 68;
const BAR_WIDTH: f32 = 3.0;
const LABEL_WIDTH: f32 = 36.0;
pub const WIDTH: f32 = BARS as f32 * BAR_WIDTH + LABEL_WIDTH;

pub struct Graph {
    bars: VecDeque<Bar>,
}

struct Bar {
    frame_ms: f32,
    missed: bool,
}

impl Graph {
    pub fn new() -> Self {
        Self { bars: VecDeque::with_capacity(BARS) }
    }

    pub fn push(&mut self, frame: &FrameRecord) {
        if self.bars.len() == BARS {
            self.bars.pop_front();
        }
        // Up to the end of its swap, so that a frame that misses is itself the tall one.
        let frame_ms = (frame.wait + frame.work + frame.swap).as_secs_f32() * 1e3;
        self.bars.push_back(Bar { frame_ms, missed: frame.missed_refreshes > 0 });
    }

    /// `usual_ms` sets the scale, and gets a line if it is a target.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, target_ms: Option<f32>, usual_ms: f32) {
        let plot = Rect { width: BARS as f32 * BAR_WIDTH, ..area };
        canvas.fill(plot, WELL);
        // Steps of two keep the scale still while the rate wanders.
        let middle_ms = target_ms.unwrap_or(usual_ms.max(0.1).log2().ceil().exp2());
        let full_ms = 2.5 * middle_ms;
        let height_of = |ms: f32| ((ms / full_ms).min(1.0) * plot.height).round().max(1.0);

        for (age, bar) in self.bars.iter().rev().enumerate() {
            let x = plot.right() - (age + 1) as f32 * BAR_WIDTH;
            let height = height_of(bar.frame_ms).min(plot.height - 6.0);
            let colour = if bar.missed { ORANGE } else { BLUE };
            canvas.fill(Rect::new(x, plot.bottom() - height, BAR_WIDTH - 1.0, height), colour);
            if bar.missed {
                canvas.fill(Rect::new(x - 1.0, plot.y, 4.0, 4.0).within(plot), ORANGE);
            }
        }
        let y = plot.bottom() - height_of(middle_ms);
        if target_ms.is_some() {
            canvas.fill(Rect { y, height: 1.0, ..plot }, WHITE);
        }
        let (label, line) = (Style::body(DIM).right(), Rect { y: y - LINE, height: LINE, ..area });
        let decimals = if middle_ms < 100.0 { 1 } else { 0 };
        canvas.text(line, label, format_args!("{middle_ms:.decimals$}"));
        canvas.text(Rect { y: y - 3.0, ..line }, label, "ms");
    }
}
