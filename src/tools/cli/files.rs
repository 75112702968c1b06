//! The files that commands read and write.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Failure, console};
use crate::back::link::{self, Mode, Temporary};

/// `--emit c` puts this before its mark, where `main` has arrays.
const C_FEATURES: &str = "#define _GNU_SOURCE\n";

/// What a file must be, for an output to replace it.
#[derive(Clone, Copy)]
pub enum Replaces {
    /// The user named the file.
    Any,
    /// loopc chose the name of this executable, library or object, so a script or a text of that name is not its own.
    MachineCode,
    OwnC,
    OwnModule,
}

impl Replaces {
    fn allows(self, start: &[u8]) -> bool {
        let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
        match self {
            _ if text.is_empty() => true,
            Replaces::Any => true,
            Replaces::MachineCode => start.starts_with(b"\x7FELF"),
            Replaces::OwnC => {
                text.strip_prefix(C_FEATURES.as_bytes()).unwrap_or(text).starts_with(link::C_MARK.as_bytes())
            }
            Replaces::OwnModule => text.starts_with(link::MODULE_MARK.as_bytes()),
        }
    }
}

/// Where a result goes. Making one checks that nothing of the user's would be lost, so a command makes all before it
/// writes any.
#[derive(PartialEq)]
pub enum Output {
    Standard,
    File(PathBuf),
}

impl Output {
    /// For a path on the command line, where `-` is standard output.
    pub fn named(path: &Path, replaces: Replaces, sources: &[PathBuf]) -> Result<Output, Failure> {
        if is_dash(path) { Ok(Output::Standard) } else { Output::file(path, replaces, sources) }
    }

    pub fn file(path: &Path, replaces: Replaces, sources: &[PathBuf]) -> Result<Output, Failure> {
        refuse_folder(path)?;
        if path.is_file() {
            check_replaceable(path, replaces, sources)?;
        }
        Ok(Output::File(path.into()))
    }

    /// For machine code: at the path on the command line, or else at loopc's own choice.
    pub fn for_code(named: Option<&Path>, default: &Path, sources: &[PathBuf]) -> Result<Output, Failure> {
        let Some(path) = named else { return Output::file(default, Replaces::MachineCode, sources) };
        if is_dash(path) && io::stdout().is_terminal() {
            return Err(Failure::Usage("`-o -` would write machine code to the terminal; redirect it".into()));
        }
        Output::named(path, Replaces::Any, sources)
    }

    pub fn write_text(&self, text: &str) -> Result<(), Failure> {
        write_outputs(&[(self, text.as_bytes(), Mode::Plain)])
    }
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn refuse_folder(path: &Path) -> Result<(), Failure> {
    if path.is_dir() {
        return Err(format!("`{}` is a folder; name another output file", path.display()).into());
    }
    Ok(())
}

/// A file counts as a source, as C or as Python by its own name, and by that of the file that it links to.
fn check_replaceable(path: &Path, replaces: Replaces, sources: &[PathBuf]) -> Result<(), Failure> {
    let (name, target) = (path.display(), fs::canonicalize(path).unwrap_or_default());
    let ends_in = |endings: &[&str]| {
        let mut own = [path, &target].into_iter().filter_map(Path::extension);
        own.any(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
    };
    let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
    if ends_in(&["loop"]) || sources.iter().any(|source| identity(source) == identity(path)) {
        return Err(format!("writing `{name}` would overwrite the source; name another output file").into());
    }
    let replaces = match replaces {
        Replaces::Any if ends_in(&["c", "h", "hpp"]) => Replaces::OwnC,
        Replaces::Any if ends_in(&["py"]) => Replaces::OwnModule,
        Replaces::Any => return Ok(()),
        other => other,
    };
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    read.map_err(|error| Failure::cannot(&format!("tell whether loopc wrote `{name}`"), &error))?;
    if !replaces.allows(&start) {
        return Err(
            format!("loopc did not write `{name}`, and will not replace it; move it, or name another output").into()
        );
    }
    Ok(())
}

/// Replaces no file unless all can be written.
pub fn write_outputs(outputs: &[(&Output, &[u8], Mode)]) -> Result<(), Failure> {
    let mut files = Vec::new();
    for &(output, bytes, mode) in outputs {
        match output {
            Output::Standard => console::print_bytes(bytes)?,
            Output::File(path) => files.push((&**path, bytes, mode)),
        }
    }
    // Writing files starts a thread that watches for signals.
    if files.is_empty() { Ok(()) } else { Ok(link::write_files(&files)?) }
}

pub fn write_text(path: &Path, text: &str) -> Result<(), Failure> {
    Ok(link::write_files(&[(path, text.as_bytes(), Mode::Plain)])?)
}

pub fn scratch_folder() -> Result<Temporary, Failure> {
    let action = format!("make a folder in `{}`", std::env::temp_dir().display());
    Temporary::folder().map_err(|error| Failure::cannot(&action, &error))
}
