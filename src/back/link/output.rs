//! Writes output files whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::interrupt::{self, Temporary};

/// The permissions before the umask.
#[derive(Clone, Copy)]
pub enum Mode {
    Plain = 0o666,
    Executable = 0o777,
}

/// Replaces no file until all have been written, each beside its place.
pub fn write_files(files: &[(&Path, &[u8], Mode)]) -> Result<(), String> {
    let failed = |path: &Path, error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => format!("cannot write {}: its folder does not exist", path.display()),
        _ => format!("cannot write {}: {}", path.display(), cause(&error)),
    };
    let mut staged = Vec::new();
    for &(path, bytes, mode) in files {
        staged.extend(stage(path, bytes, mode).map_err(|error| failed(path, error))?);
    }
    interrupt::uninterrupted(|| {
        staged.iter().try_for_each(|(ready, path)| fs::rename(ready.path(), path).map_err(|error| failed(path, error)))
    })
}

/// The system's words for an error, without its number or the name of a temporary file.
pub fn cause(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().into()
}

/// Returns the written copy and the path that it should get. A device or a pipe is written at once instead.
fn stage(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<Option<(Temporary, PathBuf)>> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes).map(|()| None);
    }
    // A symbolic link stays, and what it points to is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let (ready, mut file) = Temporary::file_in(folder, Permissions::from_mode(mode as u32))?;
    file.write_all(bytes)?;
    Ok(Some((ready, path)))
}
