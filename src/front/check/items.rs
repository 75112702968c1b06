//! The program's files, and the names of their items.
//!
//! No two items of a program share a name. A file sees its own items and those of the files that it uses, directly or
//! not, so what a file means never depends on who uses it.

use rustc_hash::FxHashSet;

use super::signature::DeclaredId;
use super::{Checker, Demand, Input, builtin};
use crate::base::diagnostic::{Diagnostic, Lines, Span, excerpt};
use crate::base::semantics::{Constant, Position, TableId};
use crate::front::syntax::{self, ast};

pub struct File<'a> {
    pub input: Input<'a>,
    pub text: &'a str,
    pub lines: Lines,
    pub lines_before: u32,
    /// Itself, and all that it uses.
    pub sees: FxHashSet<usize>,
    /// Whether the first file names one of its items, or it has an axiom or an exported function.
    pub is_needed: bool,
}

/// What the name of an item means.
#[derive(Clone, Copy)]
pub enum Global {
    Function(DeclaredId),
    Axiom,
    /// A constant that is not computed yet.
    Pending,
    Scalar(Constant),
    Table(TableId),
    /// A constant with an error.
    Broken,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub meaning: Global,
    pub file: usize,
    pub span: Span,
    pub is_named: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn add_file(&mut self, input: Input<'a>, text: &'a str) {
        let file = self.files.len();
        let lines_before = self.files.last().map_or(0, |last| last.lines_before + last.lines.count());
        if file > 0 {
            self.program.files.push(input.name, lines_before);
        }
        let faults = input.uses.iter().filter_map(|used| used.as_ref().err());
        self.errors.extend(faults.map(|fault| Diagnostic { file, ..fault.clone() }));
        let (lines, sees) = (Lines::new(input.bytes), FxHashSet::default());
        self.files.push(File { input, text, lines, lines_before, sees, is_needed: false });
    }

    fn find_what_is_seen(&mut self, file: usize) {
        let Input { uses, only_axioms, .. } = self.files[file].input;
        if self.files[file].sees.insert(file) {
            for used in uses.iter().flatten().map(|&(_, used)| used).chain(only_axioms.then_some(0)) {
                self.find_what_is_seen(used);
                if !self.files[file].sees.contains(&used) {
                    let theirs = self.files[used].sees.clone();
                    self.files[file].sees.extend(theirs);
                }
            }
        }
    }

    pub(super) fn items(&mut self, files: &'a [syntax::File<'a>], demand: Demand) {
        let (mut constants, mut axioms) = (Vec::new(), Vec::new());
        for (file, parsed) in files.iter().enumerate() {
            self.file = file;
            self.find_what_is_seen(file);
            for item in &parsed.items {
                match item {
                    ast::Item::Use => {}
                    ast::Item::Axiom(axiom) => {
                        self.define(axiom.name, Global::Axiom);
                        self.files[file].is_needed = true;
                        axioms.push((file, &**axiom));
                    }
                    ast::Item::Function(ast::Function { name, .. }) | ast::Item::Const(ast::Const { name, .. })
                        if self.files[file].input.only_axioms =>
                    {
                        let hint = "define functions and constants in the program";
                        self.error_with_hint(name.span, "a file of axioms holds only axioms", hint);
                        self.doubtful_names.insert(name.text);
                    }
                    // So a file of helpers may have a `main` that tries them.
                    ast::Item::Function(function) if file > 0 && function.name.text == "main" => {}
                    ast::Item::Function(function) => {
                        _ = match self.declare_function(function) {
                            Ok(id) => self.define(function.name, Global::Function(id)),
                            Err(_) => self.doubtful_names.insert(function.name.text),
                        };
                        self.files[file].is_needed |= function.exported;
                    }
                    ast::Item::Const(constant) => {
                        constants.extend(self.define(constant.name, Global::Pending).then_some((file, constant)));
                    }
                }
            }
        }
        self.constants(&constants);
        self.functions(demand);
        self.axioms(&axioms);
        self.file = 0;
        self.warn_of_unused_items();
    }

    /// Says whether the name was free.
    fn define(&mut self, name: ast::Name<'a>, meaning: Global) -> bool {
        if builtin::reserved(name.text).is_some() {
            self.error(name.span, format!("`{}` is the name of a built-in function", name.text));
        } else if let Some(other) = self.globals.get(name.text).filter(|_| name.text != "_") {
            let File { input, lines, .. } = &self.files[other.file];
            let Position { line, column } = lines.position(other.span.start);
            let hint = match other.file == self.file {
                true => format!("the other is on line {line}"),
                false => format!("the other is at {}:{line}:{column}; all files share one set of names", input.name),
            };
            self.error_with_hint(name.span, format!("`{}` is defined twice", excerpt(name.text)), hint);
        } else {
            self.globals.insert(name.text, Definition { meaning, file: self.file, span: name.span, is_named: false });
            return true;
        }
        self.doubtful_names.insert(name.text);
        false
    }

    /// The item of this name, if the current file sees it.
    pub(super) fn global(&self, name: &str) -> Option<Global> {
        let definition = self.globals.get(name).filter(|_| name != "_")?;
        (definition.file == self.file || self.files[self.file].sees.contains(&definition.file))
            .then_some(definition.meaning)
    }

    pub(super) fn note_named(&mut self, name: &str) {
        if let Some(definition) = self.globals.get_mut(name) {
            definition.is_named = true;
            self.files[definition.file].is_needed |= self.file == 0;
        }
    }

    /// For a name that only a file out of sight defines.
    pub(super) fn hint_at_other_file(&self, name: &str) -> Option<String> {
        let definition = self.globals.get(name).filter(|_| self.global(name).is_none())?;
        Some(format!("it is defined in {}, which this file does not `use`", self.files[definition.file].input.name))
    }
}
