//! Writing to the terminal and to files that the user names.

use std::fmt::{Display, Write as _};
use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use same_file::Handle;
use serde::Serialize;

use crate::text::{is_active, plain};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn print(self, result: &(impl Display + Serialize)) -> Result<()> {
        match self {
            Self::Text => print(result),
            Self::Json => print_json(result),
        }
    }
}

/// Prints a result. A reader that has gone, as `head` does, is no failure.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = std::io::BufWriter::new(std::io::stdout());
    match writeln!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints JSON that is as safe to look at as it is to parse. Its values stay what they were.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut json = String::new();
    for character in serde_json::to_string(value)?.chars() {
        match is_active(character) {
            true => write!(json, "\\u{:04x}", u32::from(character))?,
            false => json.push(character),
        }
    }
    print(json)
}

/// Says something on stderr, if anyone is there.
pub fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "steadyframe: {text}");
}

pub fn plain_path(path: &Path) -> String {
    plain(&path.to_string_lossy())
}

/// Fails now if an output could not be written later, or is by any name the same file as an input,
/// another output or the standard output. It leaves every file as it was.
pub fn check_outputs(outputs: &[Option<&Path>], inputs: &[&Path]) -> Result<()> {
    let mut made = Vec::new();
    let checked = compare_files(outputs, inputs, &mut made);
    for path in made {
        // Through a link, it is the file that was made and not the link.
        std::fs::remove_file(path.canonicalize()?)?;
    }
    checked
}

fn compare_files<'a>(
    outputs: &[Option<&'a Path>],
    inputs: &[&Path],
    made: &mut Vec<&'a Path>,
) -> Result<()> {
    let mut taken =
        Vec::from_iter(Handle::stdout().map(|it| (it, "the standard output".to_owned())));
    // Opening a pipe just to check it would show its reader an empty file.
    for &path in outputs.iter().flatten().filter(|it| it.is_file() || it.is_dir() || !it.exists()) {
        let (is_new, name) = (!path.exists(), plain_path(path));
        let file = OpenOptions::new().append(true).create(true).open(path);
        let handle = Handle::from_file(file.with_context(|| format!("cannot write {name}"))?)?;
        made.extend(is_new.then_some(path));
        let is_same = |input: &&&Path| {
            input.is_file() && Handle::from_path(input).is_ok_and(|it| it == handle)
        };
        if let Some(input) = inputs.iter().find(is_same) {
            bail!("{name} would replace the input {}. Choose another name.", plain_path(input));
        }
        if let Some((_, other)) = taken.iter().find(|(other, _)| *other == handle) {
            bail!("{name} and {other} are one file, so one would be lost. Choose another name.");
        }
        taken.push((handle, name));
    }
    Ok(())
}
