//! Which file a line belongs to.
//!
//! The lines of each further file are numbered on from those of the file before it. So a line number names one place
//! in the whole program, and only what shows it to a person needs to know that there are files.

use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileMap {
    /// Each file after the first, with the count of all lines before it.
    further: Vec<(u32, Arc<str>)>,
}

impl FileMap {
    pub fn push(&mut self, name: &str, lines_before: u32) {
        self.further.push((lines_before, name.into()));
    }

    /// The file's name, unless it is the first file, and the line within it.
    pub fn locate(&self, line: u32) -> (Option<&str>, u32) {
        let earlier = &self.further[..self.further.partition_point(|(before, _)| *before < line)];
        earlier.last().map_or((None, line), |(before, name)| (Some(name), line - before))
    }

    /// `12`, or `helpers.loop:12`.
    pub fn name_line(&self, line: u32) -> String {
        match self.locate(line) {
            (None, line) => line.to_string(),
            (Some(file), line) => format!("{file}:{line}"),
        }
    }
}
