//! Runs a nest in which both loops carry dependences by its anti-diagonals, whose iterations are independent and can be the
//! lanes of vectors (Lamport's hyperplane method, 1974). It pays where memory lies along those diagonals, as `dataflow`
//! lays it out for a dynamic program.
//!
//! ```text
//! for i { for j { x[i + j, j] = f(x[i + j - 1, j],      for d { for j { x[d, j] = f(x[d - 1, j],
//!                                 x[i + j - 1, j - 1]); } }                          x[d - 1, j - 1]); } }
//! ```

use crate::analysis::affine::Affine;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Access, Nest, Statement, Tree, substitute};
use crate::opt::polyhedral::plan::Planner;

impl Planner<'_, '_> {
    pub(super) fn wavefront_in_lanes(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let [Tree::Loop(inner)] = &nest.body[..] else { return None };
        let lies_along = |access: &Access| {
            let mut moved = access.clone();
            moved.substitute(nest.var, &(Affine::from(nest.var) - inner.var));
            matches!(moved.stride(inner.var), Some(-1..=1))
        };
        let is_edge = |statement: &Statement| {
            [nest.var, inner.var].iter().any(|&var| most_trips(&statement.domain, var) == Some(1))
        };
        let is_skewed =
            |statement: &Statement| statement.write.stride(inner.var).is_none() && statement.write.has(nest.var);
        let fits = inner.is_innermost()
            && !nest.has_effects()
            && inner.statements().any(is_skewed)
            && inner.statements().filter(|statement| !is_edge(statement)).flat_map(Statement::accesses).all(lies_along);
        if !fits || !self.options.runs(Pass::Skewing) || !self.options.runs(Pass::Simd) {
            return None;
        }
        // The statements for the first and last rows and columns run once on each front.
        let is_at_edge = |tree: &Tree| matches!(tree, Tree::Statement(statement) if is_edge(statement));
        let runs = inner.body.chunk_by(|a, b| !is_at_edge(a) && !is_at_edge(b));
        let mut body: Vec<Tree> =
            runs.map(|run| Tree::Loop(Nest { stays: is_at_edge(&run[0]), ..inner.around(run.to_vec()) })).collect();
        let front = self.model.derived_var(nest.var, "_front");
        substitute(&mut body, nest.var, &(Affine::from(front) - inner.var));
        let fronts =
            vec![Tree::Loop(Nest { var: front, is_tile: true, passes: vec![Pass::Skewing], ..nest.around(body) })];
        self.allows(&fronts).then(|| {
            let (outer_name, inner_name) = (self.quoted(nest.var), self.quoted(inner.var));
            let message = format!(
                "Runs loops {outer_name} and {inner_name} by diagonals, along which no iteration needs another."
            );
            self.remark(Pass::Skewing, &[nest.var, inner.var], Verdict::Applied, message);
            fronts
        })
    }
}
