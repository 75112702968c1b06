//! The files that commands read and write.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Failure;
use crate::back::link::{self, Mode, Temporary};

/// Refuses an output path that is a folder, or is one of the sources under any name.
pub fn check_output(path: &Path, sources: &[PathBuf]) -> Result<(), Failure> {
    let identity = |path: &Path| fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()));
    let name = path.display();
    if path.is_dir() {
        return Err(format!("`{name}` is a folder; name another output file").into());
    }
    if identity(path).is_some_and(|output| sources.iter().any(|source| identity(source) == Some(output))) {
        return Err(format!("writing `{name}` would overwrite the source; name another output file").into());
    }
    Ok(())
}

pub fn write_text(path: &Path, text: &str) -> Result<(), Failure> {
    Ok(link::write_files(&[(path, text.as_bytes(), Mode::Plain)])?)
}

pub fn scratch_folder() -> Result<Temporary, Failure> {
    let action = format!("make a folder in `{}`", std::env::temp_dir().display());
    Temporary::folder().map_err(|error| Failure::cannot(&action, &error))
}
