//! Splits a nest that sums along each row of a matrix and also adds the rows up. The row sums want their lanes across
//! the rows and the rest wants them along, so each gets a loop of its own over a few rows, which stay in the cache.
//!
//! ```text
//! for i { for j { q[i] += a[i, j] * p[j];      for rows { for i in rows { for j { q[i] += … } }
//!                 s[j] += a[i, j] * r[i]; } }             for i in rows { for j { s[j] += … } } }
//! ```

use super::Planner;
use super::cost::reads_columns;
use super::tile::{band, confine};
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::model::{Nest, Statement, Tree, statements};

const FEWEST_ROWS: u32 = 8;

impl Planner<'_, '_> {
    pub(super) fn part_row_sums(&mut self, trees: &mut [Tree]) {
        if ![Pass::Distribution, Pass::Tiling, Pass::Simd, Pass::Unroll].iter().all(|&pass| self.options.runs(pass)) {
            return;
        }
        for tree in trees {
            let Tree::Loop(nest) = tree else { continue };
            match self.with_row_sums_apart(nest) {
                Some(parted) => *tree = parted,
                None if nest.is_tile => {}
                None => self.inside(&[nest.var], |this| this.part_row_sums(&mut nest.body)),
            }
        }
    }

    fn with_row_sums_apart(&mut self, nest: &Nest) -> Option<Tree> {
        if nest.is_tile || nest.depth() != 2 || self.options.fast_math || !self.is_hot(nest) || nest.has_effects() {
            return None;
        }
        let is_by_row = |statement: &Statement| self.model.written_vars(&statement.write).contains(&nest.var);
        let mut parts = [true, false].map(|wanted| nest.only(|_, statement| is_by_row(statement) == wanted));
        parts.iter_mut().for_each(|part| part.note(Pass::Distribution));
        let sum = |inner: &Nest| {
            let (body, loops) = (statements(&inner.body), [nest.var, inner.var]);
            let is_rectangular =
                |statement: &&Statement| !statement.domain.iter().any(|form| loops.iter().all(|&var| form.has(var)));
            let mut reads =
                body.iter().filter(|statement| is_rectangular(statement)).flat_map(|statement| &statement.reads);
            let element =
                self.model.buffers[reads.find(|read| reads_columns(read, &body, loops, self.options))?.buffer].element;
            element.is_float().then_some(element)
        };
        let element = parts[0].loops().find_map(sum).filter(|_| !parts[1].is_innermost())?;
        let rows = (self.options.machine().vector_bits / element.bits()).max(FEWEST_ROWS);
        let block = self.model.derived_var(nest.var, "_block");
        for _ in 0..2 {
            let mut trees = parts.clone().map(Tree::Loop).to_vec();
            confine(&mut trees, |_| nest.var.into(), block, rows.into());
            let mut trees = band(&[block], trees);
            if self.allows(&trees) {
                let message = format!(
                    "Split loop {} in two, by blocks of {rows} rows, so that the sums along the rows run side by side.",
                    self.quoted(nest.var)
                );
                self.remark(Pass::Distribution, &[nest.var], Verdict::Applied, message);
                return trees.pop();
            }
            parts.reverse();
        }
        None
    }
}
