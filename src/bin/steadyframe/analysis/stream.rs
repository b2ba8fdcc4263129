use steadyframe::{Mode, Pacing, Reason};

/// The frames of one program on one surface, from any source.
#[derive(Debug)]
pub struct Stream {
    pub name: String,
    pub process_id: Option<String>,
    /// Rows in the source. The first may have no frame time, and so no [`Frame`].
    pub rows: u64,
    pub frames: Vec<Frame>,
    pub origin: Origin,
    /// Unless the frames are known to have gone through a Wayland compositor.
    pub can_tear: bool,
}

impl Stream {
    pub fn new(name: String, origin: Origin) -> Self {
        Self { name, process_id: None, rows: 0, frames: Vec::new(), origin, can_tear: true }
    }

    pub fn has_measured_display(&self) -> bool {
        self.frames.iter().any(|frame| frame.shown.is_some_and(|shown| shown.measured))
    }
}

#[derive(Debug)]
pub enum Origin {
    Log {
        stretches: Vec<Stretch>,
        /// `None` if vsync was never on, so that there was no refresh to miss.
        missed_refreshes: Option<u64>,
    },
    PresentMon {
        /// Rows that asked for vsync, and the interval that the latest of them asked for.
        vsync_rows: u64,
        sync_interval: u32,
        tearing_rows: u64,
    },
    MangoHud,
    /// Rows that a timer picked from the frames.
    Samples,
}

/// In `f32`, so that a million of them fit in 50 MB.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub frame_ms: f32,
    /// The work and the swap that took place within `frame_ms`.
    pub work_ms: Option<f32>,
    pub swap_ms: Option<f32>,
    pub shown: Option<Shown>,
}

/// A frame's arrival on the screen, compared with that of the one seen before it.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub step_ms: f32,
    /// The step in animation time minus `step_ms`.
    pub error_ms: Option<f32>,
    pub latency_ms: Option<f32>,
    pub measured: bool,
}

/// Consecutive frames of our own that were paced in one way.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub first_frame: usize,
    pub setup: Setup,
    /// As last known.
    pub paced_hz: Option<f64>,
    pub measured_hz: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub mode: Mode,
    pub pacing: Pacing,
    pub reason: Reason,
    pub swap_interval: u32,
    pub target_hz: f64,
    pub reported_hz: Option<f64>,
}
