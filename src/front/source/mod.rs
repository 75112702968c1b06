//! A program's files in memory.

mod gather;
#[cfg(feature = "python")]
pub mod snapshot;

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{self, Diagnostic};
use crate::base::style::Colour;
use crate::front::check::{self, Demand, Input, Use};
use crate::ir::tree;
use gather::Gatherer;
pub use gather::read_file;

/// The bytes are kept as they were read: the front end says what is wrong with text that is not UTF-8.
#[derive(Clone)]
pub struct Source {
    /// The first file's name as messages and traps show it.
    pub name: String,
    /// The file that the user named, then the files that it uses, then the files of axioms.
    files: Vec<File>,
    /// The instances for which generic functions are exported, in place of those that the source names.
    pub instances: Option<Vec<tree::Instance>>,
    /// Whether each generic function gets instances for the usual types, also if nothing calls it.
    pub covers_generics: bool,
}

#[derive(Clone)]
struct File {
    path: PathBuf,
    name: String,
    bytes: Vec<u8>,
    uses: Vec<Use>,
    only_axioms: bool,
}

impl Source {
    /// The files that it uses are read from beside `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        let mut gatherer = Gatherer::default();
        gatherer.add(Path::new(&name.into()), bytes.into(), false);
        Source::of(gatherer.files)
    }

    pub fn read(path: &Path, axiom_files: &[PathBuf]) -> Result<Source, String> {
        Source::with_axioms(path, read_file(path)?, axiom_files)
    }

    pub fn with_axioms(path: &Path, bytes: Vec<u8>, axiom_files: &[PathBuf]) -> Result<Source, String> {
        let mut gatherer = Gatherer::default();
        gatherer.add(path, bytes, false);
        axiom_files.iter().try_for_each(|path| gatherer.add_axioms(path))?;
        Ok(Source::of(gatherer.files))
    }

    fn of(files: Vec<File>) -> Source {
        Source { name: files[0].name.clone(), files, instances: None, covers_generics: false }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    /// The checked program, which holds its warnings, or its errors.
    pub fn analyze(&self) -> Result<tree::Program, Vec<Diagnostic>> {
        self.analyze_into(&mut None)
    }

    /// Also gives what an editor shows of the first file's names.
    pub fn analyze_with_index(&self) -> (Result<tree::Program, Vec<Diagnostic>>, check::Index) {
        let mut index = Some(check::Index::default());
        (self.analyze_into(&mut index), index.unwrap_or_default())
    }

    /// By the number that a diagnostic has for it.
    pub fn file(&self, number: usize) -> (&Path, &[u8]) {
        (&self.files[number].path, &self.files[number].bytes)
    }

    fn analyze_into(&self, index: &mut Option<check::Index>) -> Result<tree::Program, Vec<Diagnostic>> {
        let inputs = self.files.iter().map(|File { name, bytes, uses, only_axioms, .. }| Input {
            name,
            bytes,
            uses,
            only_axioms: *only_axioms,
        });
        let demand = Demand { exports: self.instances.as_deref(), covers_generics: self.covers_generics };
        check::check_and_index(&inputs.collect::<Vec<_>>(), demand, index)
    }

    /// The checked program, or its errors as a person reads them.
    pub fn check(&self, colour: Colour) -> Result<tree::Program, String> {
        self.analyze().map_err(|errors| self.render(&errors, colour))
    }

    /// As `check`, for a program that is to run.
    pub fn check_main(&self, colour: Colour) -> Result<tree::Program, String> {
        let program = self.check(colour)?;
        if program.main.is_some() {
            return Ok(program);
        }
        let error = Diagnostic::whole_file("the program has no `main`").with_hint("a run begins at `fn main() { … }`");
        Err(self.render(&[error], colour))
    }

    pub fn render(&self, diagnostics: &[Diagnostic], colour: Colour) -> String {
        diagnostic::render_files(&self.named_bytes(), diagnostics, colour.0)
    }

    pub fn json(&self, diagnostics: &[Diagnostic]) -> Vec<serde_json::Value> {
        diagnostic::json(&self.named_bytes(), diagnostics)
    }

    fn named_bytes(&self) -> Vec<(&str, &[u8])> {
        self.files.iter().map(|file| (&*file.name, &*file.bytes)).collect()
    }

    /// The lines of all files as a `Position` counts them, without their ends and without a byte-order mark.
    pub fn lines(&self) -> Vec<String> {
        let lines = |file: &File| -> Vec<String> {
            let text = String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n");
            text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::to_owned).collect()
        };
        self.files.iter().flat_map(lines).collect()
    }
}
