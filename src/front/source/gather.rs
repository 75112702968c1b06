//! Reads a file and those that it uses, each once however it is named.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::File;
use crate::base::diagnostic::{Diagnostic, MAX_ERRORS, Span, excerpt};
use crate::front::check::{MAX_SOURCE_BYTES, Use};
use crate::front::syntax;

const MAX_FILES: usize = 1_000;

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let name = path.display();
    if path.is_dir() {
        return Err(format!("`{name}` is a folder, not a source file"));
    }
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| cannot_read(path, &error))? > MAX_SOURCE_BYTES {
        return Err(format!("`{name}` is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20));
    }
    Ok(bytes)
}

fn cannot_read(path: &Path, error: &io::Error) -> String {
    let cause = error.to_string();
    format!("cannot read `{}`: {}", path.display(), cause.split(" (os error").next().unwrap_or_default())
}

#[derive(Default)]
pub struct Gatherer {
    pub files: Vec<File>,
    /// By canonical path.
    numbers: FxHashMap<PathBuf, usize>,
    /// The chain of files that leads to the current one.
    open: Vec<usize>,
    total_bytes: usize,
    faults: usize,
}

impl Gatherer {
    pub fn add(&mut self, path: &Path, bytes: Vec<u8>, only_axioms: bool) -> usize {
        let (number, wanted) = (self.files.len(), syntax::uses(&bytes));
        self.numbers.extend(path.canonicalize().ok().map(|identity| (identity, number)));
        self.total_bytes += bytes.len();
        self.files.push(File {
            path: path.into(),
            name: path.display().to_string(),
            bytes,
            uses: Vec::new(),
            only_axioms,
        });
        self.open.push(number);
        for (span, written) in wanted {
            if self.faults <= MAX_ERRORS {
                let used = written.and_then(|written| self.follow(path, &written, span));
                self.faults += usize::from(used.is_err());
                self.files[number].uses.push(used);
            }
        }
        self.open.pop();
        number
    }

    /// A file that the program holds already adds nothing.
    pub fn add_axioms(&mut self, path: &Path) -> Result<(), String> {
        if !path.canonicalize().is_ok_and(|identity| self.numbers.contains_key(&identity)) {
            self.add(path, read_file(path)?, true);
        }
        Ok(())
    }

    fn follow(&mut self, user: &Path, written: &str, span: Span) -> Use {
        let fault = |message: String| Diagnostic::new(span, message);
        let path: PathBuf = user.parent().unwrap_or(Path::new("")).join(written).components().collect();
        let identity = path.canonicalize().map_err(|error| {
            let hint = match path.with_extension("loop").is_file() {
                true => "the name needs its `.loop`",
                false => "a path starts at the folder of the file that holds the `use`",
            };
            fault(cannot_read(&user.with_file_name(excerpt(written)), &error)).with_hint(hint)
        })?;
        if let Some(&known) = self.numbers.get(&identity) {
            let Some(start) = self.open.iter().position(|&open| open == known) else { return Ok((span, known)) };
            let cycle: Vec<&str> =
                self.open[start..].iter().chain([&known]).map(|&file| &*self.files[file].name).collect();
            let hint = "move what both need into a file of its own";
            return Err(fault(format!("this `use` closes a cycle: {}", cycle.join(" uses "))).with_hint(hint));
        }
        // A pipe or a device might never end.
        if !identity.is_file() {
            return Err(fault(format!("`{}` is not a regular file", path.display())));
        }
        if self.files.len() == MAX_FILES {
            return Err(fault(format!("a program has at most {MAX_FILES} files")));
        }
        let bytes = read_file(&path).map_err(fault)?;
        if self.total_bytes + bytes.len() > MAX_SOURCE_BYTES {
            return Err(fault(format!(
                "the program's files are larger than the limit of {} MiB",
                MAX_SOURCE_BYTES >> 20
            )));
        }
        Ok((span, self.add(&path, bytes, false)))
    }
}
