//! The status, and a line on what the pacing does and what to look for.

use std::fmt::{self, Display};

use steadyframe::analysis::Headline;
use steadyframe::{Limiter, Mode, Motion, Reason, Schedule};

use super::Live;
use super::graph::Timing;
use super::pace::Pace;
use super::scenes::Scene;
use crate::draw::Colour;
use crate::draw::palette::{DIM, GREEN, ORANGE};

impl Live {
    pub(super) fn status_line(&self, schedule: &Schedule) -> (Colour, impl Display) {
        let verdict = self.judge.verdict();
        // Where vsync is wanted and does not work, the verdict says so.
        let wants_vsync = self.status.swap_interval > 0 || Pace::of(self.status) == Pace::Vsync;
        let (colour, words) = match Pace::of(self.status).waits_for_monitor() {
            _ if schedule.is_paused() => (DIM, Some("Paused.")),
            _ if verdict.is_fault() && wants_vsync => (ORANGE, None),
            false if schedule.can_tear() => (ORANGE, Some("May tear: frames ignore the monitor.")),
            false => (ORANGE, Some("Would tear, but this desktop hides real tears.")),
            true if verdict == Headline::default() => (DIM, Some("Frames wait for the monitor.")),
            true => (GREEN, None),
        };
        (
            colour,
            fmt::from_fn(move |f| match words {
                Some(words) => f.write_str(words),
                None => verdict.fmt(f),
            }),
        )
    }

    pub(super) fn caption(&self, schedule: &Schedule) -> impl Display {
        fmt::from_fn(move |f| {
            match self.scene {
            Scene::Race => f.write_str(
                "Moved by delta time, a car takes 6 s at any frame rate. Moved by a step in each frame, its speed follows the rate.",
            ),
            Scene::Lanes => self.of_lanes(f),
            Scene::Grid => f.write_str(
                "Each frame lights the next cell. Photograph this for 1/5 s: a gap in the lit cells is a frame that was never shown.",
            ),
            Scene::Clear => f.write_str("The clear colour alone. It moves by delta time, and takes 8 s there and back."),
            Scene::City | Scene::Bars | Scene::Ring => {
                self.of_pacing(f)?;
                self.of_picture(f, schedule)
            }
        }
        })
    }

    fn of_pacing(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pace, reason) = (Pace::of(self.status), self.status.reason);
        f.write_str(match (self.asked.mode, reason) {
            (_, Reason::VsyncIgnored | Reason::VsyncUnavailable) => {
                "Vsync does not work here, so the limiter stands in."
            }
            (_, Reason::VsyncForced) => "The driver forces vsync on, whatever the mode.",
            (Mode::Auto, Reason::Probing) => {
                "Auto is finding out whether vsync suits this monitor."
            }
            (Mode::Auto, Reason::SteppedDown) => {
                "The work does not fit, so auto stepped down to an even rate."
            }
            (Mode::Auto, _) if pace == Pace::LimiterWithVsync => {
                "The monitor is faster than the target, so auto chose limiter + vsync."
            }
            (Mode::Auto, _) => return write!(f, "Auto chose {pace}, as {reason}."),
            (Mode::Vsync, _) => "Vsync makes each frame wait for a refresh of the monitor.",
            (Mode::Limiter, _) if self.asked.limiter == Limiter::SleepMs => {
                "This limiter sleeps whole milliseconds, so it runs fast."
            }
            (Mode::Limiter, _) => "The limiter starts frames by a timer, blind to the monitor.",
            (Mode::Uncapped, _) => "Uncapped draws as fast as it can, blind to the monitor.",
        })
    }

    fn of_picture(&self, f: &mut fmt::Formatter<'_>, schedule: &Schedule) -> fmt::Result {
        let things = if self.scene == Scene::City { "towers" } else { "shapes" };
        match (self.asked.motion, Pace::of(self.status)) {
            (Motion::PerFrame, _) => {
                f.write_str(" Motion is by frame, so its speed follows the rate.")
            }
            (Motion::RawDelta, _) => f.write_str(" Motion is by the raw delta, noise and all."),
            _ if self.status.reason == Reason::VsyncForced => Ok(()),
            (_, pace) if pace.waits_for_monitor() && self.history.count(Timing::Late) > 0 => {
                write!(f, " The {things} stay whole, but jerk at each orange bar.")
            }
            (_, Pace::Vsync | Pace::LimiterWithVsync) => {
                write!(f, " The {things} stay whole. Press 3 to see them tear.")
            }
            _ if schedule.can_tear() => {
                write!(f, " The {things} can tear, most surely in fullscreen (F).")
            }
            _ if self.readings.time.fps() > 2.0 * super::pace::refresh_hz(self.status) => {
                write!(f, " Each refresh shows slices of many frames, so the {things} lean.")
            }
            _ => write!(f, " A new frame takes over part-way down, and breaks the {things}."),
        }
    }

    fn of_lanes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Follow the stripes with your eyes. The figures are modelled. ")?;
        let is_each_refresh =
            Pace::of(self.status) == Pace::Vsync && self.asked.swap_interval.get() == 1;
        match self.lanes.alike() {
            _ if !is_each_refresh => f.write_str("This pacing adds its own judder to every lane."),
            Some([a, b]) => write!(f, "Here the {a} and {b} lanes agree."),
            None => f.write_str("The top ones should glide."),
        }
    }
}
