//! A program's files as plain data, from which another process gets the same program without reading any.

use std::path::PathBuf;

use super::{File, Source};
use crate::front::syntax;

/// A file's name, its bytes, the number of the file that each `use` names, and whether it may hold only axioms.
pub type SavedFile = (String, Vec<u8>, Vec<usize>, bool);

impl Source {
    /// At the end of the first file, so that every place keeps its line and column.
    pub fn with_text_added(&self, text: &str) -> Source {
        let mut source = self.clone();
        source.files[0].bytes.extend(text.as_bytes());
        source
    }

    /// Of a program that has passed the checker, so that each `use` has found its file.
    pub fn save(&self) -> Vec<SavedFile> {
        let save = |file: &File| {
            let used = file.uses.iter().flatten().map(|&(_, number)| number).collect();
            (file.name.clone(), file.bytes.clone(), used, file.only_axioms)
        };
        self.files.iter().map(save).collect()
    }

    pub fn restore(saved: Vec<SavedFile>) -> Source {
        let restore = |(name, bytes, used, only_axioms): SavedFile| {
            let uses = syntax::uses(&bytes).into_iter().zip(used).map(|((span, _), file)| Ok((span, file))).collect();
            File { path: PathBuf::from(&name), name, bytes, uses, only_axioms }
        };
        Source::of(saved.into_iter().map(restore).collect())
    }
}
