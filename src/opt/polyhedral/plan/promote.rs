//! Scalar promotion: finds the elements that can stay in registers while an innermost loop runs, in all its lanes and copies.
//!
//! ```text
//! for k { c[i, j] += a[i, k] * b[k, j]; }      r = c[i, j]; for k { r += a[i, k] * b[k, j]; } c[i, j] = r;
//! ```

use super::Planner;
use crate::analysis::affine::{Affine, Var};
use crate::opt::polyhedral::model::{Access, Nest, Statement, Tree, for_each_statement};

impl Planner<'_, '_> {
    pub(super) fn promote(&self, trees: &mut [Tree]) {
        self.promote_within(trees, &mut Vec::new());
    }

    /// `windows` has each loop around, with how far apart its iterations that run together can be.
    fn promote_within(&self, trees: &mut [Tree], windows: &mut Vec<(Var, i64)>) {
        for tree in trees {
            let Tree::Loop(nest) = tree else { continue };
            if !nest.is_innermost() {
                windows.push((nest.var, i64::from(nest.group()) - 1));
                self.promote_within(&mut nest.body, windows);
                windows.pop();
                continue;
            }
            let mut verdicts: Vec<(Access, bool)> = Vec::new();
            // The loads come before the loop, and so before its checks.
            let is_bound = nest.has_effects() && nest.statements().any(|statement| statement.awaits_checks);
            for access in
                nest.statements().flat_map(Statement::accesses).filter(|access| !is_bound && access.ignores(nest.var))
            {
                if !verdicts.iter().any(|known| known.0 == *access) {
                    verdicts.push((access.clone(), self.is_alone(nest, access, windows)));
                }
            }
            for_each_statement(&mut nest.body, &mut |statement| {
                let is_promoted = |access: &Access| verdicts.iter().any(|(known, alone)| *alone && known == access);
                statement.promoted = statement
                    .accesses()
                    .enumerate()
                    .filter(|(_, access)| is_promoted(access))
                    .map(|(place, _)| place)
                    .collect();
            });
        }
    }

    /// Whether no other access in the loop can touch the element, unless both only read it.
    fn is_alone(&self, nest: &Nest, element: &Access, windows: &[(Var, i64)]) -> bool {
        let is_written = nest.statements().any(|statement| statement.write == *element);
        let widened_in = |form: &Affine| windows.iter().filter(|&&(var, most)| most > 0 && form.has(var)).count();
        let copies_may_overlap = element.forms().any(|form| widened_in(form) > 1);
        let meets = |user: &Statement, other: &Statement| {
            let rivals =
                other.accesses().take(if is_written { usize::MAX } else { 1 }).filter(|access| *access != element);
            rivals
                .filter_map(|access| self.gate().same_cell(user, element, other, access)?.within(windows))
                .any(|pairs| pairs.may_exist())
        };
        let mut users = nest.statements().filter(|statement| statement.accesses().any(|access| access == element));
        !(is_written && copies_may_overlap || users.any(|user| nest.statements().any(|other| meets(user, other))))
    }
}
