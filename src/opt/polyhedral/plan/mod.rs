//! Chooses the schedule of a region. Each step proposes a tree, and keeps it only where the gate accepts it.
//!
//! From the outside in, each sequence of loops is first reordered nest by nest (`schedule`), then
//! fused. Ranges are cut to `separate` cases, and innermost loops are `split` where that frees a part of them.
//! Then `vectorize` picks vectors and register blocks by the `cost` model, and `parallel` picks the loops for threads.

mod cost;
mod fuse;
mod neighbours;
mod overlap;
mod parallel;
mod promote;
mod rows;
mod schedule;
mod separate;
mod simplify;
mod split;
mod straighten;
mod tile;
mod vectorize;
mod webs;
mod window;

use super::gate::{Flip, Gate};
use super::lift::Region;
use super::model::{Model, Statement, Tree, retain, sites, statements};
use crate::analysis::affine::Var;
use crate::analysis::solver::Solver;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};

struct Planner<'p, 'a> {
    model: &'p mut Model<'a>,
    solver: &'p Solver,
    options: &'p Options,
    remarks: &'p mut Vec<Remark>,
    /// The loops around the part that is being planned.
    outer: Vec<Var>,
    /// The depth, within the region, of the function's deepest loops. They are taken to be where its time goes.
    hot_depth: usize,
}

pub fn plan(region: &mut Region, hot_depth: usize, solver: &Solver, options: &Options, remarks: &mut Vec<Remark>) {
    let mut trees = std::mem::take(&mut region.trees);
    let outputs: Vec<_> = region.outputs.iter().map(|output| output.1).collect();
    let mut planner = Planner { model: &mut region.model, solver, options, remarks, outer: Vec::new(), hot_depth };
    let neighbours = planner.judge_neighbours(&trees);
    planner.drop_unread(&mut trees, &outputs);
    planner.drop_empty(&mut trees);
    planner.straighten(&mut trees);
    trees = planner.sink_short(trees);
    trees = planner.unroll_short(trees);
    trees = planner.arrange(trees);
    planner.report_fusions(&trees, neighbours);
    planner.rename_webs(&mut trees, &outputs);
    planner.slide_windows(&mut trees);
    planner.part_row_sums(&mut trees);
    planner.vectorize(&mut trees);
    if options.runs(Pass::Parallel) {
        let accesses = statements(&trees).into_iter().flat_map(Statement::accesses);
        let users: Vec<_> = accesses.map(|access| access.buffer).chain(outputs).collect();
        trees = planner.parallelize(trees, &users);
    }
    planner.promote(&mut trees);
    region.trees = trees;
}

impl Planner<'_, '_> {
    fn gate(&self) -> Gate<'_> {
        Gate { model: self.model, solver: self.solver, outer: &self.outer }
    }

    fn judge(&self, trees: &[Tree]) -> Result<(), Verdict> {
        self.gate().check(&sites(trees)).map_err(|flip: Flip| flip.verdict())
    }

    fn allows(&self, trees: &[Tree]) -> bool {
        self.gate().check(&sites(trees)).is_ok()
    }

    fn remark(&mut self, pass: Pass, vars: &[Var], verdict: Verdict, message: impl Into<String>) -> &mut Remark {
        let mut lines = Vec::new();
        for line in vars.iter().map(|&var| self.model.line(var)) {
            lines.extend((pass == Pass::Fusion || !lines.contains(&line)).then_some(line));
        }
        self.remarks.push_mut(Remark::new(pass, lines, verdict, message))
    }

    /// A loop's name, as it stands in a message.
    fn quoted(&self, var: Var) -> String {
        format!("`{}`", self.model.written_name(var))
    }

    /// Whether a variable is fixed while the part that is being planned runs.
    fn is_outer(&self, var: Var) -> bool {
        self.model.is_symbol(var) || self.outer.contains(&var)
    }

    fn inside<T>(&mut self, vars: &[Var], work: impl FnOnce(&mut Self) -> T) -> T {
        self.outer.extend(vars);
        let result = work(self);
        self.outer.truncate(self.outer.len() - vars.len());
        result
    }

    fn arrange(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        let reordered = self.schedule_each(trees);
        let fused = self.fuse(reordered);
        self.arrange_insides(fused)
    }

    fn arrange_insides(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        let mut arranged = Vec::new();
        for tree in self.separate_each(trees) {
            match tree {
                Tree::Loop(nest) if nest.is_tile || nest.stays => arranged.push(Tree::Loop(nest)),
                Tree::Loop(nest) if nest.is_innermost() => arranged.extend(self.split(nest)),
                Tree::Loop(mut nest) => {
                    nest.body = self.inside(&[nest.var], |this| this.arrange(std::mem::take(&mut nest.body)));
                    arranged.push(Tree::Loop(nest));
                }
                statement => arranged.push(statement),
            }
        }
        // A step that finds a statement never to run drops it, which can leave a loop with nothing in it.
        retain(&mut arranged, &mut |_| true);
        arranged
    }
}
