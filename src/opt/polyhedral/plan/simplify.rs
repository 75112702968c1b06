//! Changes that keep the order of everything, and make the other steps' work easier.

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::base::index::Id;
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{BufferId, Nest, Statement, Tree, retain, statements, substitute};

impl Planner<'_, '_> {
    /// Drops the writes to private buffers that nothing else reads.
    pub(super) fn drop_unread(&self, trees: &mut Vec<Tree>, outputs: &[BufferId]) {
        let mut is_read = vec![false; self.model.buffers.len()];
        outputs.iter().for_each(|buffer| is_read[buffer.index()] = true);
        for statement in statements(trees) {
            let others = statement.reads.iter().filter(|read| read.buffer != statement.write.buffer);
            others.for_each(|read| is_read[read.buffer.index()] = true);
        }
        retain(trees, &mut |statement| {
            statement.check.is_some()
                || is_read[statement.write.buffer.index()]
                || !self.model.is_private(&statement.write)
        });
    }

    /// Writes out the inner loops of a few iterations, so that the loop around them becomes the innermost.
    pub(super) fn unroll_short(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        let mut result = Vec::new();
        for tree in trees {
            let Tree::Loop(mut nest) = tree else {
                result.push(tree);
                continue;
            };
            nest.body = self.inside(&[nest.var], |this| this.unroll_short(std::mem::take(&mut nest.body)));
            result.extend(self.written_out(&nest).unwrap_or_else(|| vec![Tree::Loop(nest)]));
        }
        result
    }

    fn written_out(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let wanted =
            self.options.runs(Pass::Unroll) && nest.is_innermost() && nest.swap.is_none() && !self.outer.is_empty();
        let domain = &nest.statements().next().filter(|_| wanted)?.domain;
        let trips = most_trips(domain, nest.var).filter(|trips| (1..=effort::WRITTEN_OUT_TRIPS).contains(trips))?;
        let bounds: Vec<_> = domain.iter().filter(|form| form.has(nest.var)).collect();
        let is_plain = bounds.len() == 2
            && nest.statements().all(|statement| bounds.iter().all(|form| statement.domain.contains(form)));
        if !is_plain || nest.body.len() * trips as usize > effort::WRITTEN_OUT_STATEMENTS {
            return None;
        }
        let first = bounds.iter().find(|form| form.coefficient(nest.var) == 1)?.solved_for(nest.var)?;
        let mut copies = Vec::new();
        for offset in 0..trips {
            let mut copy = nest.body.clone();
            substitute(&mut copy, nest.var, &(first.clone() + offset));
            copies.extend(copy);
        }
        self.remark(Pass::Unroll, &[nest.var], Verdict::Applied, format!("Wrote out the loop's {trips} iterations."));
        Some(copies)
    }

    /// Drops the constraints between two of these loops that the others imply. They would keep vectors from the outer.
    pub(super) fn uncouple(&self, statement: &mut Statement, loops: &[Var]) {
        let couples = |form: &mut Affine| loops.iter().filter(|&&var| form.has(var)).count() > 1;
        let mut couplings: Vec<Affine> = statement.domain.extract_if(.., couples).collect();
        self.solver.prune(&mut couplings, &statement.domain);
        statement.domain.extend(couplings);
    }

    pub(super) fn drop_empty(&self, trees: &mut Vec<Tree>) {
        retain(trees, &mut |statement| !self.solver.refutes(statement.domain.iter().chain(&self.model.context)));
    }
}
