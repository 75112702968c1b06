//! `loopc fmt`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::console::{self, colour_of};
use super::files::write_text;
use super::{Failure, REJECTED};
use crate::base::diagnostic;
use crate::front::check::MAX_SOURCE_BYTES;
use crate::front::format;
use crate::front::source::read_file;

#[derive(clap::Args)]
pub struct Fmt {
    /// The files to rewrite; `-` goes from standard input to standard output
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write nothing: name the files that would change, and fail if there is one
    #[arg(long)]
    check: bool,
}

pub fn run(command: &Fmt) -> u8 {
    command.files.iter().map(|path| one_file(path, command.check).unwrap_or_else(Failure::report)).max().unwrap_or(0)
}

fn one_file(path: &Path, only_check: bool) -> Result<u8, Failure> {
    let is_filter = path == Path::new("-");
    let (name, bytes) = (path.display().to_string(), if is_filter { read_input()? } else { read_file(path)? });
    let colour = colour_of(&io::stderr()).0;
    let text = format::format(&bytes)
        .map_err(|errors| Failure::Diagnostics(diagnostic::render_files(&[(&name, &bytes)], &errors, colour)))?;
    match (only_check, text.as_bytes() != bytes) {
        (true, true) => return console::print(&format!("{name}\n")).map(|()| REJECTED),
        (false, _) if is_filter => console::print(&text)?,
        (false, true) => rewrite(path, &text)?,
        (_, false) => {}
    }
    Ok(0)
}

fn read_input() -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|error| Failure::cannot("read standard input", &error))
}

/// The file is replaced as a whole, and keeps its permissions.
fn rewrite(path: &Path, text: &str) -> Result<(), Failure> {
    let cannot = |error| Failure::cannot(&format!("rewrite `{}`", path.display()), &error);
    let permissions = path.metadata().map_err(cannot)?.permissions();
    if permissions.readonly() {
        return Err(cannot(io::ErrorKind::PermissionDenied.into()));
    }
    write_text(path, text)?;
    std::fs::set_permissions(path, permissions).map_err(cannot)
}
