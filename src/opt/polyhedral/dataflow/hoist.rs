//! Makes a check once, before the loops that would only repeat it.
//!
//! ```text
//! for j { check(seen[t]); p[j] *= e[j, seen[t]]; }      if any j { check(seen[t]); } for j { p[j] *= e[j, seen[t]]; }
//! ```

use super::Normalizer;
use crate::config::options::Pass;
use crate::opt::polyhedral::model::{Nest, Statement, Tree, retain, statements, substitute};

impl Normalizer<'_, '_> {
    pub(super) fn hoist_checks(&mut self, trees: &mut Vec<Tree>, index: usize) -> bool {
        let Some(nest) = trees[index].as_loop().filter(|nest| nest.has_effects()) else { return false };
        let Some(hoisted) = self.options.runs(Pass::CheckRemoval).then(|| self.hoisted(nest)).flatten() else {
            return false;
        };
        let message = "A check that each iteration would repeat is made once, before the loop.";
        self.remark(Pass::CheckRemoval, nest.var, message.into());
        trees.splice(index..=index, hoisted);
        true
    }

    fn hoisted(&self, nest: &Nest) -> Option<Vec<Tree>> {
        let all = statements(&nest.body);
        let repeats = |check: &Statement| {
            let is_steady = check.reads.iter().all(|read| all.iter().all(|writer| writer.write.buffer != read.buffer));
            let mut bounds = check.domain.iter().filter(|bound| bound.has(nest.var));
            check.check.is_some()
                && is_steady
                && !check.varying(nest.var).contains(&true)
                && bounds.all(|bound| self.is_fixed(&bound.without(nest.var)))
        };
        let (mut checks, rest) = (nest.only(|_, it| repeats(it)).body, nest.only(|_, it| !repeats(it)));
        let starts = |check: &Statement| -> Vec<_> {
            check.domain.iter().filter(|bound| bound.coefficient(nest.var) > 0).cloned().collect()
        };
        let each = statements(&checks);
        let [start] = &starts(each.first()?)[..] else { return None };
        if each.iter().any(|check| starts(check) != [start.clone()]) {
            return None;
        }
        substitute(&mut checks, nest.var, &start.solved_for(nest.var)?);
        checks.push(Tree::Loop(rest));
        retain(&mut checks, &mut |_| true);
        self.allows(&checks).then_some(checks)
    }
}
