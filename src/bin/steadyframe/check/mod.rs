//! `steadyframe check`: is this desktop smooth?

mod compositor;
mod facts;
mod quantile;
mod report;
mod stalls;
mod system;
#[cfg(test)]
mod tests;
mod trials;

use std::time::Duration;

use anyhow::Result;
use steadyframe::log::Wanted;
use steadyframe::{Clock, Schedule, SystemClock, Time};
use winit::dpi::LogicalSize;

use crate::draw::palette::{DIM, PANEL, SKY, WELL, WHITE};
use crate::draw::{Canvas, Colour, Font, Rect};
use crate::limits::Limits;
use crate::output::Format;
use crate::window::{self, Ending, View};
use report::{Outcome, Report};
use system::System;
use trials::{Trial, Trials, USUAL_LENGTH};

pub fn run(duration: Option<Duration>, format: Format) -> Result<()> {
    let length = duration.unwrap_or(USUAL_LENGTH);
    let (limits, mut check) = (Limits::new(Some(length), None, None)?, Check(Trials::new(length)));
    let settings = Trial::Vsync.settings(60.0);
    let Ending { schedule, desktop, result, .. } =
        window::show(&mut check, settings, &window::Options::default(), &limits)?;
    result?;
    let Check(mut trials) = check;
    trials.collect(&schedule, Wanted::All)?;
    let (version, system) = (env!("CARGO_PKG_VERSION"), System::new(desktop));
    format.print(&Report { version, outcome: Outcome::new(&trials, &schedule), system })
}

struct Check(Trials);

impl View for Check {
    /// Small, so that even a software renderer measures the desktop and not itself.
    const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(340, 90);
    const SMALLEST: [u32; 2] = [340, 90];

    fn clear_colour(&self, _: Time) -> Colour {
        PANEL
    }

    fn update(&mut self, schedule: &Schedule) {
        let stall = self.0.stall(schedule.time());
        if !stall.is_zero() {
            std::thread::sleep(stall);
        }
    }

    fn draw(&self, schedule: &Schedule, canvas: &mut Canvas) {
        let (total, mut rest) = (schedule.time().total(), canvas.bounds().inset(14.0));
        canvas.text(
            rest.take_top(18.0),
            Font::Strong.in_colour(WHITE),
            "Checking. Keep this window in view.",
        );
        canvas.text(rest.take_top(22.0), Font::Small.in_colour(DIM), self.0.at(total).purpose());
        rest.take_top(6.0);
        let bar = rest.take_top(12.0);
        canvas.fill(bar, WELL);
        canvas.fill(
            Rect { width: bar.width * total.div_duration_f32(self.0.length), ..bar }.within(bar),
            SKY,
        );
    }

    fn idle(&mut self, schedule: &mut Schedule) -> Result<()> {
        self.0.advance(schedule, SystemClock.now())
    }
}
