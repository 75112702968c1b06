//! `loopc explain`: what became of each loop of the source, and the optimizer's remarks, as text or as JSON.
//!
//! The `table` joins the `outline` of the source with the loops that were `generated`. It rests on the final code, and on
//! no remark, since a later pass may undo what an earlier one has announced. `hazards` and `blocker` say why a loop is
//! slow, and `flags` tries what might help. The passes record the remarks as they decide; here they are only sorted.

mod blocker;
mod flags;
mod generated;
mod grid;
mod hazards;
mod json;
mod outline;
mod remarks;
mod table;
#[cfg(test)]
mod tests;
mod text;

use crate::base::semantics::FileMap;
use crate::config::audit::Audit;
use crate::config::options::Options;
use crate::config::remark::Remark;
use crate::driver::pipeline::{self, Traced};
use crate::front::source::Source;
use crate::ir::{linear, peg, tree};
pub use generated::Generated;
pub use grid::Grid;
pub use outline::Outline;
pub use remarks::Weight;
pub use table::Row;
use table::Tabulator;

pub struct Report {
    pub name: String,
    pub outline: Outline,
    pub files: FileMap,
    pub rows: Vec<Row>,
    /// By first line, then by pass, then in the order in which they were made.
    pub remarks: Vec<Remark>,
    pub compiled: Compiled,
}

/// The part of a report that is asked for.
#[derive(Default)]
pub struct View {
    pub verbose: bool,
    pub function: Option<String>,
    /// As a `Position` counts it.
    pub line: Option<u32>,
}

pub struct Compiled {
    pub program: linear::Program,
    pub generated: Vec<Generated>,
    remarks: Vec<Remark>,
    audit: Audit,
}

impl Compiled {
    fn new(tree: &tree::Program, options: &Options) -> Compiled {
        let Traced { graphs, program, remarks, audit } = pipeline::trace(tree, options);
        Compiled { generated: generated::read(&program, graphs.as_ref()), program, remarks, audit }
    }

    fn rows(&self, outline: &Outline, options: &Options) -> Vec<Row> {
        Tabulator { outline, files: &self.program.files, remarks: &self.remarks, options }.rows(&self.generated)
    }
}

impl Report {
    /// Also gives what `--verify` has found.
    pub fn new(source: &Source, tree: &tree::Program, options: &Options) -> (Report, Audit) {
        let (mut report, audit) = Report::without_flags(source, tree, options);
        report.try_flags(tree, options, |_| true);
        (report, audit)
    }

    /// Compiles the program only once.
    pub fn without_flags(source: &Source, tree: &tree::Program, options: &Options) -> (Report, Audit) {
        let (mut outline, options) = (Outline::new(source), &Options { lists_loops: true, ..options.clone() });
        outline.weigh(&peg::build(tree, options));
        let mut compiled = Compiled::new(tree, options);
        let (rows, audit) =
            (compiled.rows(&outline, options), std::mem::replace(&mut compiled.audit, Audit::new(false)));
        let (name, remarks) = (source.name.clone(), remarks::sorted(std::mem::take(&mut compiled.remarks)));
        (Report { name, outline, files: tree.files.clone(), rows, remarks, compiled }, audit)
    }

    /// Says what is wrong with a view that names nothing.
    pub fn check(&self, view: &View) -> Result<(), String> {
        let mut names: Vec<&str> = self.outline.functions.iter().map(|(_, name)| &**name).collect();
        if let Some(name) = view.function.as_deref().filter(|name| !names.contains(name)) {
            names.sort_by_key(|other| strsim::osa_distance(name, other));
            let hint = names.first().map_or(String::new(), |nearest| format!("; the nearest name is `{nearest}`"));
            return Err(format!("`{}` has no function `{name}`{hint}", self.name));
        }
        match view.line {
            Some(line) if line as usize > self.outline.lines.len() || self.files.locate(line).0.is_some() => {
                Err(format!("`{}` has no line {line}", self.name))
            }
            _ => Ok(()),
        }
    }

    /// A line stands for itself, or for the loop that starts on it or holds it.
    pub fn shows(&self, view: &View, line: u32) -> bool {
        let is_near =
            |wanted| wanted == line || self.outline.loops_at(wanted).iter().any(|it| it.lines().contains(&line));
        let function = self.outline.function_at(line).map(|(_, name)| name);
        view.function.as_deref().is_none_or(|name| function == Some(name)) && view.line.is_none_or(is_near)
    }

    pub fn shows_row(&self, view: &View, row: &Row) -> bool {
        let line = View { line: view.line, ..View::default() };
        view.function.as_ref().is_none_or(|name| *name == row.function) && self.shows(&line, row.line())
    }

    pub fn shown_rows(&self, view: &View) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| self.shows_row(view, row))
    }

    pub fn shown_remarks(&self, view: &View) -> impl Iterator<Item = &Remark> {
        self.remarks.iter().filter(|remark| !view.is_narrowed() || remark.lines.iter().any(|&it| self.shows(view, it)))
    }
}

impl View {
    pub fn is_narrowed(&self) -> bool {
        self.function.is_some() || self.line.is_some()
    }
}
