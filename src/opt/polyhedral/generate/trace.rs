//! Generates a plan once more for `verify`, with a mark wherever an instance of a statement runs.

use rustc_hash::FxHashMap;

use super::Generator;
use crate::analysis::affine::Var;
use crate::analysis::facts::Walk;
use crate::analysis::solver::Solver;
use crate::config::options::{Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::ir::peg::{Function, Place, Stmt, Value};
use crate::opt::polyhedral::lift::Region;
use crate::opt::polyhedral::model::{Access, Statement, Tree};
use crate::opt::polyhedral::storage::{Layout, Layouts};

pub struct Trace {
    /// Its body is the region alone, and holds one `Probe` for each mark, in order.
    pub function: Function,
    pub marks: Vec<Mark>,
    pub symbols: FxHashMap<Value, Vec<Var>>,
}

pub struct Mark {
    /// The statement's place among those of the plan.
    pub statement: usize,
    /// The variables of the loops around it.
    pub loops: Vec<Var>,
    /// For each access whose storage the plan has chosen, where it goes.
    pub places: Vec<Option<Place>>,
}

/// The loops take one iteration at a time. `walk` is left as it was.
pub fn trace<'a>(walk: &mut Walk<'a>, region: &Region<'a>, layouts: &Layouts, options: &Options) -> Option<Trace> {
    let (copier, to) = (walk.copier.clone(), walk.to.clone());
    let (solver, options) = (Solver::new(options.level), Options { probes: false, ..options.clone() });
    solver.begin(usize::MAX);
    let mut trees = region.trees.clone();
    number_and_narrow(&mut trees, &mut 0);
    let mut generator = Generator::new(walk, region, layouts, &solver, &options);
    generator.marks = Some(Vec::new());
    generator.region(region, &trees);
    let Generator { block, marks, values, failed, .. } = generator;
    let mut symbols: FxHashMap<Value, Vec<Var>> = FxHashMap::default();
    values
        .into_iter()
        .filter(|&(var, _)| region.model.is_symbol(var))
        .for_each(|(var, value)| symbols.entry(value).or_default().push(var));
    walk.copier = copier;
    let function = Function { body: block, ..std::mem::replace(&mut walk.to, to) };
    Some(Trace { function, marks: marks.filter(|_| !failed)?, symbols })
}

fn number_and_narrow(trees: &mut [Tree], count: &mut usize) {
    for tree in trees {
        match tree {
            Tree::Statement(statement) => (statement.number, *count) = (*count, *count + 1),
            Tree::Loop(nest) => {
                (nest.lanes, nest.unroll) = (1, 1);
                number_and_narrow(&mut nest.body, count);
            }
        }
    }
}

impl Generator<'_, '_> {
    pub(super) fn mark(&mut self, statement: &Statement) {
        let Some(mut marks) = self.marks.take() else { return };
        let place = |access: &Access| {
            matches!(self.layouts[access.buffer], Layout::Memory { .. }).then(|| self.place(access, &[]))
        };
        let places = statement.accesses().map(place).collect();
        marks.push(Mark { statement: statement.number, loops: self.scope.open.clone(), places });
        self.marks = Some(marks);
        self.block.push(Stmt::Probe(Probe { pass: Pass::Fusion, part: Part::Body }));
    }
}
