//! A source file in memory.

use crate::check::{check_source, tree};
use crate::diagnostic::{self, Diagnostic};
use crate::style::Colour;

/// The bytes are kept as they were read: the front end says what is wrong with text that is not UTF-8.
pub struct Source {
    /// The file's name as messages and traps show it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        Source { name: name.into(), bytes: bytes.into() }
    }

    /// The checked program, or its errors as a person reads them.
    pub fn check(&self, colour: Colour) -> Result<tree::Program, String> {
        check_source(&self.bytes).map_err(|errors| diagnostic::render(&self.name, &self.bytes, &errors, colour.0))
    }

    /// As `check`, for a program that is to run.
    pub fn check_main(&self, colour: Colour) -> Result<tree::Program, String> {
        let program = self.check(colour)?;
        if program.main.is_some() {
            return Ok(program);
        }
        let error = Diagnostic::whole_file("the program has no `main`").with_hint("a run begins at `fn main() { … }`");
        Err(diagnostic::render(&self.name, &self.bytes, &[error], colour.0))
    }

    /// The lines as the language counts them, without their ends and without a byte-order mark.
    pub fn lines(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&self.bytes).replace("\r\n", "\n");
        text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::to_owned).collect()
    }
}
