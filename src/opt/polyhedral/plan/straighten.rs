//! Gives each loop the counter that suits vectors: one whose range does not slide with an outer loop, and that walks memory
//! upwards where the dependences allow.
//!
//! ```text
//! for i { for j in i..i + p { y[i] += w[j - i] * x[j]; } }      for i { for j in 0..p { y[i] += w[j] * x[i + j]; } }
//! ```

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::model::{Nest, Statement, Tree, statements, substitute};

impl Planner<'_, '_> {
    pub(super) fn straighten(&mut self, trees: &mut [Tree]) {
        for tree in trees {
            let Tree::Loop(nest) = tree else { continue };
            if let Some(drift) = self.drift(nest).filter(|_| self.options.runs(Pass::Skewing)) {
                substitute(&mut nest.body, nest.var, &(drift + nest.var));
            }
            if self.options.runs(Pass::Interchange) && walks_down(nest) {
                self.reverse(nest);
            }
            self.inside(&[nest.var], |this| this.straighten(&mut nest.body));
        }
    }

    /// What the outer counters add to every bound of the loop.
    fn drift(&self, nest: &Nest) -> Option<Affine> {
        let all = statements(&nest.body);
        let is_own =
            |bound: &&Affine| bound.has(nest.var) && bound.vars().all(|var| var == nest.var || self.is_outer(var));
        let mut drifts = all.iter().flat_map(|statement| &statement.domain).filter(is_own).map(|bound| {
            let keep = |var: Var| if self.outer.contains(&var) { var.into() } else { Affine::default() };
            bound.solved_for(nest.var).map(|value| value.map(keep) - value.constant())
        });
        let first = drifts.next()??;
        (first.as_constant().is_none() && drifts.all(|drift| drift.as_ref() == Some(&first))).then_some(first)
    }

    fn reverse(&mut self, nest: &mut Nest) {
        let mut reversed = nest.clone();
        substitute(&mut reversed.body, nest.var, &-Affine::from(nest.var));
        if self.allows(&[Tree::Loop(reversed.clone())]) {
            *nest = reversed;
            let message = format!("Reversed loop {}, so that memory is walked upwards.", self.quoted(nest.var));
            self.remark(Pass::Interchange, &[nest.var], Verdict::Applied, message);
        }
    }
}

/// Whether the loop writes along rows from their ends, and reads none from its start.
fn walks_down(nest: &Nest) -> bool {
    let all = statements(&nest.body);
    let mut strides = all.iter().copied().flat_map(Statement::accesses).map(|access| access.stride(nest.var));
    nest.swap.is_none()
        && all.iter().any(|statement| statement.write.stride(nest.var) == Some(-1))
        && strides.all(|stride| stride != Some(1))
}
