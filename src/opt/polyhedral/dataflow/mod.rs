//! Takes out of a region what says only how its author kept the values, so that the planner sees what is computed.
//!
//! | step | removes |
//! |---|---|
//! | `forward` | temporaries that only hold copies of elements, also from an earlier iteration |
//! | `coalesce` | accumulators and row buffers, which move into the cells that they end in |
//! | `hoist` | the repetitions of a check |
//! | `untile` | tile loops |
//! | `recurrences` | the rows, swaps and copies of a dynamic program, or its table |
//! | `rotate` | the copies and swaps between the steps of a time loop |
//!
//! They rest on `sources`, which finds the instance that last wrote what a read sees. Each leaves a tree that counts as the
//! source from then on.

mod coalesce;
mod forward;
mod hoist;
mod instance;
mod recurrences;
mod rotate;
mod sources;
mod untile;

use super::gate::Gate;
use super::lift::Region;
use super::model::{BufferId, Model, Statement, Tree, retain, sites, statements};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::{Solver, constrain};
use crate::base::index::IdVec;
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};

struct Normalizer<'n, 'a> {
    model: &'n mut Model<'a>,
    solver: &'n Solver,
    options: &'n Options,
    remarks: &'n mut Vec<Remark>,
    /// The loops around the part that is being changed, and its time as far as they give it.
    outer: Vec<Var>,
    moment: Vec<Affine>,
    /// The buffers that something outside that part uses.
    shared: Vec<BufferId>,
}

pub fn normalize(region: &mut Region, solver: &Solver, options: &Options, remarks: &mut Vec<Remark>) {
    let shared = region.outputs.iter().map(|output| output.1).collect();
    let (model, outer, moment) = (&mut region.model, Vec::new(), Vec::new());
    Normalizer { model, solver, options, remarks, outer, moment, shared }.level(&mut region.trees);
}

impl Normalizer<'_, '_> {
    /// Normalizes the trees in one loop, from the outside in.
    fn level(&mut self, trees: &mut Vec<Tree>) {
        if trees.iter().all(|tree| tree.as_loop().is_none()) {
            return;
        }
        if self.options.runs(Pass::Contraction) {
            self.forward_copies(trees);
            self.coalesce(trees);
        }
        let mut index = 0;
        while let Some(tree) = trees.get(index) {
            let is_small = statements(std::slice::from_ref(tree)).len() <= effort::DATAFLOW_STATEMENTS;
            if tree.as_loop().is_none_or(|nest| nest.swap.is_some()) {
                index += 1;
            } else if is_small && (self.untile(trees, index) || self.hoist_checks(trees, index)) {
                self.retime(trees);
            } else if let Some(count) =
                is_small.then(|| self.recurrences(trees, index).or_else(|| self.rotate(trees, index))).flatten()
            {
                self.retime(trees);
                index += count;
            } else {
                self.descend(trees, index);
                index += 1;
            }
        }
    }

    fn descend(&mut self, trees: &mut [Tree], index: usize) {
        let (before, outside) = (self.shared.len(), self.moment.len());
        let others =
            trees.iter().enumerate().filter(|other| other.0 != index).map(|other| std::slice::from_ref(other.1));
        self.shared.extend(others.flat_map(statements).flat_map(Statement::accesses).map(|access| access.buffer));
        let Tree::Loop(nest) = &mut trees[index] else { unreachable!("it is a loop") };
        self.moment = statements(&nest.body)[0].time[..outside + 2].to_vec();
        self.outer.push(nest.var);
        self.level(&mut nest.body);
        self.outer.pop();
        self.moment.truncate(outside);
        self.shared.truncate(before);
    }

    /// Drops the statements that have become idle, and makes the order of the trees the order of the source.
    fn retime(&self, trees: &mut Vec<Tree>) {
        retain(trees, &mut |statement| statement.copied() != Some(&statement.write));
        self.assign_times(trees);
    }

    fn assign_times(&self, trees: &mut [Tree]) {
        fn assign(trees: &mut [Tree], time: &mut Vec<Affine>) {
            for (place, tree) in trees.iter_mut().enumerate() {
                let outside = time.len();
                time.push((place as i64).into());
                match tree {
                    Tree::Statement(statement) => statement.time.clone_from(time),
                    Tree::Loop(nest) => {
                        time.push(nest.var.into());
                        assign(&mut nest.body, time);
                    }
                }
                time.truncate(outside);
            }
        }
        assign(trees, &mut self.moment.clone());
    }

    fn gate(&self) -> Gate<'_> {
        Gate { model: self.model, solver: self.solver, outer: &self.outer }
    }

    fn allows(&self, trees: &[Tree]) -> bool {
        self.gate().check(&sites(trees)).is_ok()
    }

    fn is_outer(&self, var: Var) -> bool {
        self.model.is_symbol(var) || self.outer.contains(&var)
    }

    fn is_fixed(&self, form: &Affine) -> bool {
        form.vars().all(|var| self.is_outer(var))
    }

    /// For each buffer whose values live only within one run of the trees, the places of the statements that use it.
    fn temporaries(&self, all: &[&Statement]) -> IdVec<BufferId, Vec<usize>> {
        let mut users: IdVec<BufferId, Vec<usize>> = self.model.buffers.ids().map(|_| Vec::new()).collect();
        let mut lasting = self.shared.clone();
        for (place, statement) in all.iter().enumerate() {
            for access in statement.accesses() {
                let is_local = self.model.buffers[access.buffer].is_local;
                let is_fresh = self.outer.is_empty()
                    || self.model.is_private(access) && self.outer.iter().all(|&var| access.has(var));
                lasting.extend((!is_local || !is_fresh).then_some(access.buffer));
                let places = &mut users[access.buffer];
                places.extend((places.last() != Some(&place)).then_some(place));
            }
        }
        lasting.into_iter().for_each(|buffer| users[buffer].clear());
        users
    }

    /// Disjoint, non-empty parts of `domain` that together hold the points at which one of the constraints fails.
    fn outside(&self, domain: &[Affine], constraints: &[Affine]) -> Vec<Vec<Affine>> {
        let (mut inside, mut parts) = (domain.to_vec(), Vec::new());
        for constraint in constraints {
            if !self.solver.implies(&inside, constraint) {
                let mut part = inside.clone();
                constrain(&mut part, constraint.negated());
                parts.push(part);
                constrain(&mut inside, constraint.clone());
            }
        }
        parts
    }

    fn remark(&mut self, pass: Pass, var: Var, message: String) {
        self.remarks.push(Remark::new(pass, vec![self.model.line(var)], Verdict::Applied, message));
    }
}

/// Puts the statements that `replace` gives for a place in the place of the statement there.
fn replace_statements(
    trees: &mut Vec<Tree>,
    place: &mut usize,
    replace: &mut impl FnMut(usize) -> Option<Vec<Statement>>,
) {
    for mut tree in std::mem::take(trees) {
        match &mut tree {
            Tree::Loop(nest) => replace_statements(&mut nest.body, place, replace),
            Tree::Statement(_) => {
                *place += 1;
                if let Some(parts) = replace(*place - 1) {
                    trees.extend(parts.into_iter().map(Tree::Statement));
                    continue;
                }
            }
        }
        trees.push(tree);
    }
}
