//! What is drawn over the clear colour.

pub mod city;
mod lanes;
pub mod patterns;
mod race;

use std::time::Duration;

use clap::ValueEnum;

use crate::draw::Colour;
pub use lanes::Lanes;
pub use race::Race;

/// There and back, at 0.25 a second.
const COLOUR_CYCLE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Scene {
    /// Towers scroll by, and their edges show tears and judder
    #[default]
    City,
    /// Motion by delta time races motion by frame, while the frame rate changes
    Race,
    /// Our delta beside common frame caps, at real speed
    Lanes,
    /// One cell lit per frame, so that a photograph shows dropped frames
    Grid,
    /// The clear colour alone
    Clear,
    #[value(hide = true)]
    Bars,
    #[value(hide = true)]
    Ring,
}

impl Scene {
    /// Only those with a lesson come round.
    pub fn next(self) -> Self {
        match self {
            Self::City => Self::Race,
            Self::Race => Self::Lanes,
            Self::Lanes => Self::Grid,
            Self::Grid | Self::Clear | Self::Bars | Self::Ring => Self::City,
        }
    }

    /// Whether its picture follows from the time alone, so that a tear can be modelled in it.
    pub fn scrolls(self) -> bool {
        matches!(self, Self::City | Self::Bars | Self::Ring)
    }

    pub fn has_speed(self) -> bool {
        self.scrolls() || self == Self::Lanes
    }
}

pub fn clear_colour(animation: Duration) -> Colour {
    // It is wrapped in integers, so it stays as fine after a month as in the first second.
    let phase =
        (animation.as_nanos() % COLOUR_CYCLE.as_nanos()) as f64 / COLOUR_CYCLE.as_nanos() as f64;
    let p = 1.0 - (2.0 * phase - 1.0).abs();
    [(1.0 - p) as f32, p as f32, 1.0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colour_ping_pongs_at_a_quarter_per_second() {
        let green = |seconds| clear_colour(Duration::from_secs(seconds))[1];
        assert_eq!([0, 1, 4, 5, 8].map(green), [0.0, 0.25, 1.0, 0.75, 0.0]);
        assert_eq!(clear_colour(Duration::from_secs(1)), [0.75, 0.25, 1.0]);
    }

    #[test]
    fn the_colour_is_as_fine_after_thirty_days() {
        let (month, frame) = (Duration::from_secs(30 * 86_400), Duration::from_micros(16_667));
        assert_eq!(clear_colour(month + frame), clear_colour(frame));
    }
}
