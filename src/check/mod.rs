//! Resolves names and types, computes constants, tries the axioms, and gives the checked tree.
//!
//! Items are declared first, so their order does not matter. Then come the constants, each after those it names, the
//! functions, and the axioms. A part that is wrong is reported once and then stands for "anything", so one run finds
//! many errors and none of their echoes. Every step is linear in the size of the source.

mod axiom;
mod builtin;
mod call;
mod constant;
mod expr;
mod function;
mod main_arrays;
mod print;
mod scope;
mod stmt;
mod swap;
#[cfg(test)]
mod tests;
pub mod tree;
mod view;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Lines, MAX_ERRORS, Span, excerpt};
use crate::index::IdVec;
use crate::semantics::{Constant, FunctionId, Position, TableId};
pub use crate::syntax::MAX_SOURCE_BYTES;
use crate::syntax::{self, ast};
use scope::Scope;

pub fn check_source(bytes: &[u8]) -> Result<tree::Program, Vec<Diagnostic>> {
    check_with_axioms(bytes, &[])
}

/// The files of axioms may use the program's functions and constants. `Diagnostic::file` counts them from 1.
pub fn check_with_axioms(bytes: &[u8], axiom_files: &[&[u8]]) -> Result<tree::Program, Vec<Diagnostic>> {
    let decode = |(file, bytes)| syntax::decode(bytes).map_err(|error| vec![Diagnostic { file, ..error }]);
    let texts: Vec<&str> =
        [bytes].iter().chain(axiom_files).copied().enumerate().map(decode).collect::<Result<_, _>>()?;
    let files: Vec<syntax::File> = texts.iter().map(|text| syntax::parse(text)).collect();
    let mut checker = Checker {
        sources: texts.iter().map(|text| (*text, Lines::new(text.as_bytes()))).collect(),
        doubtful_names: files[0].doubtful_names.clone(),
        ..Checker::default()
    };
    for (file, parsed) in files.iter().enumerate() {
        checker.errors.extend(parsed.errors.iter().map(|error| Diagnostic { file, ..error.clone() }));
    }
    // With this many, the parser has stopped early, and names would seem unknown that are not.
    if checker.errors.len() <= MAX_ERRORS {
        checker.items(&files);
    }
    let Checker { program, mut errors, .. } = checker;
    errors.sort_by_key(|error| (error.file, error.span.map(|span| span.start)));
    if errors.len() > MAX_ERRORS {
        errors.truncate(MAX_ERRORS);
        errors.push(Diagnostic::whole_file(format!("stopped after {MAX_ERRORS} errors")));
    }
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

/// Stands for an error that is already in the list.
#[derive(Clone, Copy)]
struct Reported;

type Checked<T> = Result<T, Reported>;

/// Unlike `collect`, goes on after a failure, so that every part is checked.
fn all<T>(parts: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    let mut failed = false;
    let mut checked = Vec::with_capacity(parts.size_hint().0);
    for part in parts {
        match part {
            Ok(part) => checked.push(part),
            Err(Reported) => failed = true,
        }
    }
    if failed { Err(Reported) } else { Ok(checked) }
}

/// What the name of an item means.
#[derive(Clone, Copy)]
enum Global {
    Function(FunctionId),
    Axiom,
    /// A constant that is not computed yet.
    Pending,
    Scalar(Constant),
    Table(TableId),
    /// A constant with an error.
    Broken,
}

#[derive(Default)]
struct Checker<'a> {
    sources: Vec<(&'a str, Lines)>,
    /// The source that is being checked.
    file: usize,
    globals: FxHashMap<&'a str, Global>,
    doubtful_names: FxHashSet<&'a str>,
    signatures: IdVec<FunctionId, &'a ast::Function<'a>>,
    scope: Scope<'a>,
    program: tree::Program,
    errors: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn items(&mut self, files: &'a [syntax::File<'a>]) {
        let (mut constants, mut axioms) = (Vec::new(), Vec::new());
        for (file, parsed) in files.iter().enumerate() {
            self.file = file;
            for item in &parsed.items {
                let meaning = match item {
                    ast::Item::Axiom(axiom) => {
                        axioms.push((file, &**axiom));
                        Global::Axiom
                    }
                    _ if file > 0 => {
                        let error = Diagnostic::new(item.name().span, "a file of axioms holds only axioms");
                        self.report(error.with_hint("define functions and constants in the program"));
                        self.doubtful_names.insert(item.name().text);
                        continue;
                    }
                    ast::Item::Function(function) => Global::Function(self.signatures.push(function)),
                    ast::Item::Const(_) => Global::Pending,
                };
                if let (true, ast::Item::Const(constant)) = (self.define(item.name(), meaning), item) {
                    constants.push(constant);
                }
            }
        }
        self.file = 0;
        self.constants(&constants);
        self.functions();
        self.axioms(&axioms);
    }

    /// Says whether the name was free.
    fn define(&mut self, name: ast::Name<'a>, meaning: Global) -> bool {
        if builtin::reserved(name.text).is_some() {
            self.error(name.span, format!("`{}` is the name of a built-in function", name.text));
        } else if self.globals.contains_key(name.text) && name.text != "_" {
            self.error(name.span, format!("`{}` is defined twice", excerpt(name.text)));
        } else {
            self.globals.insert(name.text, meaning);
            return true;
        }
        self.doubtful_names.insert(name.text);
        false
    }

    fn text(&self) -> &'a str {
        self.sources[self.file].0
    }

    /// The source at `span`, short enough for a message.
    fn quote(&self, span: Span) -> String {
        excerpt(span.of(self.text()))
    }

    fn line(&self, span: Span) -> tree::Line {
        self.position(span).line
    }

    fn position(&self, span: Span) -> Position {
        self.sources[self.file].1.position(span.start)
    }

    fn has_room_for_errors(&self) -> bool {
        self.errors.len() <= MAX_ERRORS
    }

    fn report(&mut self, error: Diagnostic) -> Reported {
        if self.has_room_for_errors() {
            self.errors.push(Diagnostic { file: self.file, ..error });
        }
        Reported
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::new(span, message))
    }

    fn error_with_hint(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) -> Reported {
        self.report(Diagnostic::new(span, message).with_hint(hint))
    }
}
