use std::io;

/// Why a file gives no frames. Each displays as a clause about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// It could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It has no text.
    #[error("it is empty")]
    Empty,
    /// It is none of the formats that can be read.
    #[error(
        "it is not a steadyframe log or a PresentMon, CapFrameX, MangoHud or FRAPS capture: no line in \
         its first 64 KiB has the columns raw_delta_ms, MsBetweenPresents, FrameTime with Application \
         or fps, or Frame with Time (ms)"
    )]
    Unrecognised,
    /// It is the summary that a tool writes beside its log.
    #[error("it is a tool's summary, and has no frames")]
    Summary,
    /// It ends after its header.
    #[error("it has a header but no frames")]
    NoFrames,
    /// A row is damaged, or past a limit.
    #[error("line {line}: {cause}")]
    #[expect(missing_docs)]
    Row { line: u64, cause: String },
    /// It is JSON, and not as CapFrameX writes it.
    #[error("it is not a CapFrameX capture that can be read: {0}")]
    Json(String),
}

/// What is wrong with a row, whose line is added later.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Damage(pub String);

pub(super) type Parsed<T> = Result<T, Damage>;

impl Damage {
    pub fn on(self, line: u64) -> ReadError {
        ReadError::Row { line, cause: self.0 }
    }
}

impl serde::de::Error for Damage {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self(cause.to_string())
    }
}
