//! Resolves names and types, computes constants, judges the axioms, and gives the checked tree.
//!
//! Items are declared first, so their order does not matter. Then come the constants, each after those it names, the
//! functions, and the axioms. A part that is wrong is reported once and then stands for "anything", so one run finds
//! many errors and none of their echoes. Every step is linear in the size of the source and its instances.
//!
//! Generics, views and tuples end here: `instances` copies a function for each list of types, `window` writes an access
//! through a view as one of the array, and `specialize` copies a function for the views that it is passed.

mod arguments;
mod assign;
mod axiom;
mod bounds;
mod builtin;
mod call;
mod constant;
mod declare;
mod expr;
mod function;
mod hidden;
mod index;
mod instances;
mod items;
mod main_arrays;
mod overlap;
mod print;
mod products;
mod scope;
mod several;
mod signature;
mod specialize;
mod stmt;
mod swap;
#[cfg(test)]
mod tests;
mod unused;
mod view;
mod window;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Diagnostic, MAX_ERRORS, Span, excerpt};
use crate::base::index::IdVec;
use crate::base::semantics::Position;
use crate::front::syntax;
pub use crate::front::syntax::MAX_SOURCE_BYTES;
use crate::ir::tree;
pub use index::{Index, Mention};
use instances::Instances;
use items::{Definition, File, Global};
use scope::Scope;
use signature::{Declared, DeclaredId};

/// One file of a program.
#[derive(Clone, Copy, Default)]
pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub uses: &'a [Use],
    /// Such a file sees the whole program.
    pub only_axioms: bool,
}

/// The string of a `use`, and the number of the file that it names. No chain of these leads in a circle.
pub type Use = Result<(Span, usize), Diagnostic>;

/// Which instances of generic functions are wanted, beside those that the program calls.
#[derive(Clone, Copy, Default)]
pub struct Demand<'a> {
    /// The exported ones, in place of those that the source names.
    pub exports: Option<&'a [tree::Instance]>,
    /// Of each generic function, those for the usual types that have no error.
    pub covers_generics: bool,
}

/// Checks a program of one file.
pub fn check_source(bytes: &[u8]) -> Result<tree::Program, Vec<Diagnostic>> {
    check_files(&[Input { bytes, ..Input::default() }])
}

/// The first file is the one that the user named.
pub fn check_files(inputs: &[Input]) -> Result<tree::Program, Vec<Diagnostic>> {
    check_and_index(inputs, Demand::default(), &mut None)
}

/// Fills in the index, where there is one.
pub fn check_and_index(
    inputs: &[Input],
    demand: Demand,
    index: &mut Option<Index>,
) -> Result<tree::Program, Vec<Diagnostic>> {
    let mut checker = Checker { index: index.take(), ..Checker::default() };
    for (file, &input) in inputs.iter().enumerate() {
        let text = syntax::decode(input.bytes).map_err(|error| vec![Diagnostic { file, ..error }])?;
        checker.add_file(input, text);
    }
    let has_all_files = checker.errors.is_empty();
    let parsed: Vec<syntax::File> = checker.files.iter().map(|file| syntax::parse(file.text)).collect();
    for (file, parsed) in parsed.iter().enumerate() {
        checker.errors.extend(parsed.errors.iter().map(|error| Diagnostic { file, ..error.clone() }));
        checker.doubtful_names.extend(&parsed.doubtful_names);
    }
    // Without a file, or where the parser has stopped early, names would seem unknown that are not.
    if has_all_files && checker.has_room_for_errors() {
        checker.items(&parsed, demand);
        checker.index_items();
    }
    *index = checker.index.take();
    let Checker { mut program, errors, .. } = checker;
    if !errors.is_empty() {
        return Err(in_order(errors, "errors"));
    }
    program.warnings = in_order(program.warnings, "warnings");
    Ok(program)
}

fn in_order(mut diagnostics: Vec<Diagnostic>, kind: &str) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.file, diagnostic.span.map(|span| span.start)));
    if let Some(&Diagnostic { is_warning, .. }) = diagnostics.get(MAX_ERRORS) {
        diagnostics.truncate(MAX_ERRORS);
        diagnostics
            .push(Diagnostic { is_warning, ..Diagnostic::whole_file(format!("stopped after {MAX_ERRORS} {kind}")) });
    }
    diagnostics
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

#[derive(Default)]
struct Checker<'a> {
    files: Vec<File<'a>>,
    /// The file that is being checked.
    file: usize,
    globals: FxHashMap<&'a str, Definition>,
    doubtful_names: FxHashSet<&'a str>,
    declared: IdVec<DeclaredId, Declared<'a>>,
    instances: Instances,
    called_by_axioms: Vec<DeclaredId>,
    scope: Scope<'a>,
    program: tree::Program,
    errors: Vec<Diagnostic>,
    index: Option<Index>,
}

impl<'a> Checker<'a> {
    fn text(&self) -> &'a str {
        self.files[self.file].text
    }

    /// The source at `span`, short enough for a message.
    fn quote(&self, span: Span) -> String {
        excerpt(span.of(self.text()))
    }

    fn line(&self, span: Span) -> tree::Line {
        self.position(span).line
    }

    fn position(&self, span: Span) -> Position {
        let File { lines, lines_before, .. } = &self.files[self.file];
        let Position { line, column } = lines.position(span.start);
        Position { line: lines_before + line, column }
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

    /// Drops what `check` reports.
    fn quietly<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (errors, warnings) = (self.errors.len(), self.program.warnings.len());
        let checked = check(self);
        self.errors.truncate(errors);
        self.program.warnings.truncate(warnings);
        checked
    }

    /// A used file shows its warnings when it is checked by itself.
    fn warn(&mut self, warning: Diagnostic) {
        if self.file == 0 && self.program.warnings.len() <= MAX_ERRORS {
            self.program.warnings.push(warning);
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::new(span, message))
    }

    fn error_with_hint(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) -> Reported {
        self.report(Diagnostic::new(span, message).with_hint(hint))
    }
}
