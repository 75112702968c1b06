//! Removes a loop that only counts the tiles of a loop inside it, so that the scheduler can choose its own.
//!
//! ```text
//! for t in 0..n step 32 { for k { for i in t..min(t + 32, n) { … } } }      for k { for i in 0..n { … } }
//! ```

use super::Normalizer;
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::project;
use crate::config::options::Pass;
use crate::opt::polyhedral::model::{
    Access, Nest, Statement, Tree, for_each_nest, for_each_statement, statements, substitute,
};

impl Normalizer<'_, '_> {
    pub(super) fn untile(&mut self, trees: &mut Vec<Tree>, index: usize) -> bool {
        let Some(nest) = trees[index].as_loop().filter(|nest| !nest.is_innermost() && !nest.has_effects()) else {
            return false;
        };
        let Some(body) = self.options.runs(Pass::Tiling).then(|| self.untiled(nest)).flatten() else { return false };
        let message =
            format!("Loop `{}` only counts tiles, which the optimizer chooses anew.", self.model.name(nest.var));
        self.remark(Pass::Tiling, nest.var, message);
        trees.splice(index..=index, body);
        true
    }

    fn untiled(&self, nest: &Nest) -> Option<Vec<Tree>> {
        let (tile, mut body) = (nest.var, nest.body.clone());
        // A loop over the offsets within a tile counts from the tile's start instead.
        for_each_nest(&mut body, &mut |inner| {
            let accesses = statements(&inner.body).into_iter().flat_map(Statement::accesses);
            let form = accesses
                .flat_map(Access::forms)
                .find(|form| form.coefficient(inner.var) == 1 && form.coefficient(tile) > 1);
            if let Some(start) = form.map(|form| Affine::from(tile) * form.coefficient(tile)) {
                substitute(&mut inner.body, inner.var, &(Affine::from(inner.var) - start));
            }
        });
        let all = statements(&body);
        let domains: Vec<Vec<Affine>> =
            all.iter().map(|statement| self.without_tile(statement, tile)).collect::<Option<_>>()?;
        // Other tiles may be there for a reason that the scheduler does not know.
        let is_update = |it: &&Statement| {
            it.reads.contains(&it.write) && it.reads.len() > 2 && self.model.buffers[it.write.buffer].rank > 1
        };
        let is_strip = body.len() == 1
            && body[0]
                .as_loop()
                .is_some_and(|inner| all[0].domain.iter().any(|bound| bound.has(tile) && bound.has(inner.var)));
        if !(is_strip || all.iter().any(is_update)) || !self.allows(&body) {
            return None;
        }
        let mut domains = domains.into_iter();
        for_each_statement(&mut body, &mut |statement| {
            statement.domain = domains.next().expect("each statement has one");
            statement.counters.retain(|counter| counter.0 != tile);
            statement.substitute(tile, &0.into());
        });
        Some(body)
    }

    /// The statement's domain in the other variables, where those tell the tile.
    fn without_tile(&self, statement: &Statement, tile: Var) -> Option<Vec<Affine>> {
        let is_pair =
            |lower: &Affine, upper: &Affine| (lower.clone() + upper).as_constant() == Some(upper.coefficient(tile) - 1);
        let bounds = || statement.domain.iter().filter(|bound| bound.has(tile));
        let pairs = bounds().flat_map(|lower| bounds().map(move |upper| [lower.clone(), upper.clone()]));
        let definition =
            pairs.into_iter().find(|[lower, upper]| upper.coefficient(tile) > 1 && is_pair(lower, upper))?;
        // A private buffer may lose the subscript where it has the others that tell the tile.
        let telling: Vec<Var> = definition[0].vars().filter(|&var| var != tile && !self.is_outer(var)).collect();
        let is_free = |access: &Access| {
            !access.has(tile)
                || !self.model.written_vars(access).contains(&tile)
                    && telling.iter().all(|&var| access.forms().any(|form| *form == var.into()))
        };
        if telling.is_empty() || !statement.accesses().all(is_free) || statement.forms.iter().any(|form| form.has(tile))
        {
            return None;
        }
        let mut projected = project(&statement.domain, |var| var == tile).constraints;
        let is_exact =
            statement.domain.iter().all(|bound| self.solver.implies(projected.iter().chain(&definition), bound));
        self.solver.prune(&mut projected, &[]);
        is_exact.then_some(projected)
    }
}
