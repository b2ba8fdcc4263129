use std::fmt::{self, Display};

const DRIVER_OVERRIDES: &str =
    "the graphics driver's control panel, and the variables vblank_mode and __GL_SYNC_TO_VBLANK";

/// What to try. It displays in words that fit any program, and one that has flags or settings for
/// these things can word it in its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each displays as its own explanation")]
pub enum Advice {
    Nothing,
    NoStutter,
    SpareTheCpu,
    SpareTheGpu,
    OddMissIsUsual,
    LeaveHeadroom,
    LightenForTheTarget,
    RecordLonger,
    CaptureAProgram,
    LogEveryFrame,
    ChooseOneStretch,
    GoByTheScreen,
    VsyncForMoreFrames,
    VsyncForWholeFrames,
    VsyncForEachRefresh,
    Vsync,
    WholeFraction,
    FitTheRefresh,
    CapAtTheDisplayedRate,
    CheckForMissingVsync,
    CheckDriverOverrides,
    CheckMonitorMode,
    LessWork,
    LookAtTheStretch,
    PreciseLimiter,
    AvoidTheTimer,
    LookInTheProgram,
    LookAnywhere,
    CloseOverlays,
    CaptureAgain,
    StepByDelta,
    DisplayTrueDelta,
    SteadierClock,
    WaitBeforeSwap,
}

impl Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nothing => "Nothing to change.",
            Self::NoStutter => "There is no stutter to cure.",
            Self::SpareTheCpu => "For more frames, lower what is simulated or drawn; a lower resolution will not help.",
            Self::SpareTheGpu => "For more frames, lower the resolution or the graphics settings.",
            Self::OddMissIsUsual => "A missed refresh now and then is usual on a desktop.",
            Self::LeaveHeadroom => "Any more work will slow it, so lighten it or aim lower.",
            Self::LightenForTheTarget => "To get back to the target, lighten the work.",
            Self::RecordLonger => "Record ten seconds or more, and at least 50 frames, with one way of pacing.",
            Self::CaptureAProgram => "Capture a program that is moving all the time.",
            Self::LogEveryFrame => "Log every frame, with log_interval=0 in MangoHud's configuration.",
            Self::ChooseOneStretch => "Judge each stretch on its own.",
            Self::GoByTheScreen => "Go by the figures for the screen.",
            Self::VsyncForMoreFrames => "For more frames, let vsync set the pace.",
            Self::VsyncForWholeFrames => "For whole frames, switch vsync on.",
            Self::VsyncForEachRefresh => "For one frame in each refresh, let vsync set the pace.",
            Self::Vsync => "Switch vsync on and the frame limiter off.",
            Self::WholeFraction => "Switch vsync on at a whole fraction of the refresh rate.",
            Self::FitTheRefresh => "Cap the frame rate at a whole fraction of the refresh rate, or switch variable refresh on.",
            Self::CapAtTheDisplayedRate => "Vsync, or a cap at about the rate on the screen, would show every frame.",
            Self::CheckForMissingVsync => {
                return write!(f, "Virtual and remote displays have no vsync; on a real one, check {DRIVER_OVERRIDES}.");
            }
            Self::CheckDriverOverrides => return write!(f, "Check {DRIVER_OVERRIDES}."),
            Self::CheckMonitorMode => "Check its mode in the display settings.",
            Self::LessWork => "Lower the graphics settings or the resolution, or cap the frame rate at one that the machine can hold.",
            Self::LookAtTheStretch => "See what was on the screen then. If it was a heavy scene, lower the settings.",
            Self::PreciseLimiter => "Sleeps that are rounded, or that start from the previous frame, do this. Use a precise limiter.",
            Self::AvoidTheTimer => "The system's timer is coarse, or the machine is busy. Use vsync, or switch off power saving.",
            Self::LookInTheProgram => "Look for something that the program does at that period, such as saving or collecting garbage.",
            Self::LookAnywhere => "Look for something that runs at that period, in the program or beside it.",
            Self::CloseOverlays => "An overlay or a notice over the window does this, a capture tool's own among them.",
            Self::CaptureAgain => "Record the same scene again with other programs closed, to see whether they come at the same places.",
            Self::StepByDelta => "Animate by the frame's delta, or run at the frame rate that the program was made for.",
            Self::DisplayTrueDelta => "It carries the CPU clock's scheduling noise. Animate by the pacer's delta.",
            Self::SteadierClock => "A frame limiter just under the rate that it can hold often steadies it.",
            Self::WaitBeforeSwap => "Wait before the swap, or switch vsync on.",
        })
    }
}
