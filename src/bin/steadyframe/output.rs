//! Writing to the terminal and to files that the user names.

use std::fmt::Display;
use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// Prints a result. A reader that has gone, as `head` does, is no failure.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Says something on stderr, if anyone is there.
pub fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "steadyframe: {text}");
}

/// Makes text from a file or a file name safe to show: it can neither drive a terminal nor
/// reorder what is around it.
pub fn plain(text: &str) -> String {
    let is_active = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

pub fn plain_path(path: &Path) -> String {
    plain(&path.to_string_lossy())
}

/// Fails now if `path` could not be written later. It leaves the file as it was.
pub fn check_writable(path: &Path) -> Result<()> {
    let existed = path.symlink_metadata().is_ok();
    OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)
        .with_context(|| format!("cannot write {}", plain_path(path)))?;
    if !existed {
        std::fs::remove_file(path)?;
    }
    Ok(())
}
