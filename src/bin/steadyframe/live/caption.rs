//! One line on what to look for, and what the pacing should do to it.

use std::fmt::{self, Display};

use steadyframe::{Motion, Pacing, Reason, Schedule};

use super::lanes::Lanes;
use super::scenes::Scene;

pub struct Caption<'a> {
    pub scene: Scene,
    pub schedule: &'a Schedule,
    pub lanes: &'a Lanes,
}

/// What the pacing does to the picture.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    /// Whole frames, each drawn for its refresh.
    Smooth,
    /// Whole frames, moved by something other than our delta.
    Classic(Motion),
    Tears,
    /// No vsync, and the compositor shows only whole frames.
    Judders,
}

impl Display for Caption<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (status, can_tear) = (self.schedule.status(), self.schedule.can_tear());
        let is_synced = (status.swap_interval > 0 || status.pacing == Pacing::Vsync)
            && status.reason != Reason::VsyncIgnored;
        let effect = match self.schedule.settings().motion {
            Motion::Delta if is_synced => Effect::Smooth,
            Motion::RawDelta if is_synced => Effect::Classic(Motion::RawDelta),
            Motion::PerFrame => Effect::Classic(Motion::PerFrame),
            _ if can_tear => Effect::Tears,
            _ => Effect::Judders,
        };
        let (look, whole, torn) = match self.scene {
            Scene::Lanes => return self.of_lanes(f, effect),
            Scene::Grid => {
                return f.write_str(match is_synced {
                    true => "Photograph this for 1/5 s. With vsync the lit cells should have no gap.",
                    false => "Photograph this for 1/5 s. With no vsync, each gap in the lit cells is a frame never shown.",
                });
            }
            Scene::Bars => ("Watch the bar's edge", "stay whole and glide", "break in two"),
            Scene::Ring => ("Follow the yellow disc", "circle evenly", "be sliced in two"),
            Scene::Clear => ("Watch the colour", "take 8 s there and back", "show a faint seam"),
        };
        match effect {
            Effect::Smooth if can_tear => {
                write!(f, "{look}. With vsync it should {whole}; press 3 and it can {torn}.")
            }
            Effect::Smooth => write!(f, "{look}. It should {whole}. {NO_TEARS}"),
            Effect::Classic(Motion::PerFrame) => {
                write!(
                    f,
                    "{look}. With a fixed step, its speed follows the frame rate: try Up and Down."
                )
            }
            Effect::Classic(_) => {
                write!(f, "{look}. With the raw delta, the CPU clock's noise makes it tremble.")
            }
            Effect::Tears => {
                write!(f, "{look}. With no vsync it can {torn}, most of all in fullscreen (F).")
            }
            Effect::Judders => write!(f, "{look}. With no vsync it may judder. {NO_TEARS}"),
        }
    }
}

const NO_TEARS: &str = "This desktop cannot tear; run compare.";

impl Caption<'_> {
    fn of_lanes(&self, f: &mut fmt::Formatter<'_>, effect: Effect) -> fmt::Result {
        f.write_str("Follow one block with your eyes. ")?;
        let is_each_refresh =
            effect == Effect::Smooth && self.schedule.settings().swap_interval.get() == 1;
        match self.lanes.alike() {
            _ if self.schedule.status().reason == Reason::VsyncIgnored => {
                f.write_str("Vsync does not hold here, so all judder more than they say.")
            }
            _ if !is_each_refresh => f.write_str("This pacing adds its own judder to every lane."),
            Some([a, b]) => write!(f, "On this monitor the {a} and {b} lanes agree."),
            None => f.write_str("The top one should glide, and the others shiver or jerk."),
        }
    }
}
