//! Cuts a loop's range where one case of a condition on counters ends and another begins, as at the border of a grid.
//! Each part then runs only its own statements, without tests. The order of instances stays as it is.
//! It is index-set splitting.
//!
//! ```text
//! for i { if i == 0 { A } else { B } }      for i in 0..1 { A } for i in 1..n { B }
//! ```

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::plainly_implies;
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Nest, Statement, Tree, for_each_statement, statements};

impl Planner<'_, '_> {
    pub(super) fn separate_each(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        let mut parts = Vec::new();
        for tree in trees {
            match tree {
                Tree::Loop(nest) if self.options.runs(Pass::Distribution) && !nest.is_tile && !nest.stays => {
                    let (var, mut cuts) = (nest.var, 0);
                    self.separate(nest, &mut cuts, &mut parts);
                    if cuts > 0 {
                        let message = format!(
                            "Cut the loop's range into {} parts, in which its conditions need no test.",
                            cuts + 1
                        );
                        self.remark(Pass::Distribution, &[var], Verdict::Applied, message);
                    }
                }
                other => parts.push(other),
            }
        }
        parts
    }

    fn separate(&self, mut nest: Nest, cuts: &mut usize, parts: &mut Vec<Tree>) {
        let is_border = || {
            statements(&nest.body).iter().all(|statement| {
                most_trips(&statement.domain, nest.var).is_some_and(|trips| trips <= effort::BORDER_TRIPS)
            })
        };
        nest.stays = *cuts > 0 && is_border();
        let Some(cut) = self.boundary(&nest).filter(|_| !nest.stays && *cuts + 1 < effort::RANGE_PARTS) else {
            return parts.push(Tree::Loop(nest));
        };
        *cuts += 1;
        nest.note(Pass::Distribution);
        let earlier = if cut.coefficient(nest.var) > 0 { cut.negated() } else { cut };
        for side in [earlier.clone(), earlier.negated()] {
            let mut part = vec![Tree::Loop(nest.clone())];
            for_each_statement(&mut part, &mut |statement| statement.restrict(side.clone()));
            self.drop_empty(&mut part);
            if let Some(Tree::Loop(part)) = part.pop() {
                self.separate(part, cuts, parts);
            }
        }
    }

    /// A constraint of one statement that another's domain rules out, and that can be tested at this loop. Or else, in an
    /// innermost loop, one that lies far inside another's range.
    fn boundary(&self, nest: &Nest) -> Option<Affine> {
        let all = Some(statements(&nest.body)).filter(|all| all.len() <= effort::SEPARATED_STATEMENTS)?;
        let is_open = |var: Var| var == nest.var || self.is_outer(var);
        // Inner loops that are under different conditions are apart already.
        let is_testable = |form: &&Affine| form.vars().all(is_open) && (form.has(nest.var) || nest.is_innermost());
        let constraints = all.iter().flat_map(|statement| &statement.domain).filter(is_testable);
        let parts = |cut: &&Affine| {
            let outside = cut.negated();
            all.iter().any(|statement| plainly_implies(&statement.domain, &outside))
        };
        let lies_inside = |cut: &&Affine| {
            let is_near = |bound: &Affine| bound.offset_from(cut).is_some();
            let crosses = |statement: &&Statement| {
                let sides = [(*cut).clone(), cut.negated()];
                !statement.domain.iter().any(is_near)
                    && sides.iter().all(|side| !self.solver.refutes(statement.domain.iter().chain([side])))
            };
            nest.is_innermost() && nest.members.len() == 1 && cut.has(nest.var) && all.iter().any(crosses)
        };
        constraints.clone().find(parts).or_else(|| constraints.clone().find(lies_inside)).cloned()
    }
}
