//! Moves a loop inwards where memory is laid out along it, and distributes it over what it passes on the way.
//! The order is chosen by the strides of the accesses, as in McKinley, Carr and Tseng (1996).
//!
//! ```text
//! for j { s[j] = 0; for i { s[j] += a[i, j]; } }      for j { s[j] = 0; } for i { for j { s[j] += a[i, j]; } }
//! ```

use crate::analysis::affine::Var;
use crate::config::effort;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::bounds::most_trips;
use crate::opt::polyhedral::model::{Access, Nest, Site, Statement, Tree, for_each_statement, statements};
use crate::opt::polyhedral::plan::Planner;
use crate::opt::polyhedral::plan::tile::{band, confine};

/// With more statements in the inner loop, vectors across the outer one keep their results in registers.
const MOST_STATEMENTS: usize = 4;
const ACROSS_ROWS: u32 = 8;
/// An expanded scalar has an element for each so many bytes of the second cache.
const STRIPS_IN_THE_CACHE: i64 = 128;

impl Planner<'_, '_> {
    /// Moves a loop of a few iterations that only adds to the cells of the nest inside it to the inside of that nest, where
    /// it can be written out.
    pub(in crate::opt::polyhedral::plan) fn sink_short(&mut self, trees: Vec<Tree>) -> Vec<Tree> {
        let mut result = Vec::new();
        for tree in trees {
            let Tree::Loop(mut nest) = tree else {
                result.push(tree);
                continue;
            };
            nest.body = self.inside(&[nest.var], |this| this.sink_short(std::mem::take(&mut nest.body)));
            let adds_up = |statement: &&Statement| {
                let is_short =
                    most_trips(&statement.domain, nest.var).is_some_and(|trips| trips <= effort::WRITTEN_OUT_TRIPS);
                is_short
                    && statement.write.ignores(nest.var)
                    && statement.reads.contains(&statement.write)
                    && self.model.buffers[statement.write.buffer].array.is_some()
            };
            let wanted =
                self.options.runs(Pass::Interchange) && self.options.runs(Pass::Unroll) && !nest.is_innermost();
            // Where its cases depend on the innermost loop, it cannot be written out, and takes a row at a time.
            let is_plain =
                |statement: &&Statement| statement.domain.iter().filter(|form| form.has(nest.var)).count() == 2;
            let depth =
                nest.depth() - if statements(&nest.body).iter().all(is_plain) { 1 } else { 2 }.min(nest.depth());
            let sunk = (depth > 0 && wanted && !is_imperfect(&nest) && statements(&nest.body).iter().all(adds_up))
                .then(|| sink(&nest, &nest.body, depth));
            match sunk.filter(|sunk| self.allows(sunk)) {
                Some(sunk) => {
                    let message = format!(
                        "Moved the short loop {} inwards, so that each cell is finished at once.",
                        self.quoted(nest.var)
                    );
                    self.remark(Pass::Interchange, &[nest.var], Verdict::Applied, message);
                    result.extend(sunk);
                }
                None => result.push(Tree::Loop(nest)),
            }
        }
        result
    }

    pub(super) fn interchange(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let (sites, depth) = (nest.sites(), nest.depth());
        let deepest: Vec<&Site> = sites.iter().filter(|site| site.loops.len() == depth).collect();
        let cost = |level: usize| {
            deepest.iter().map(|site| self.stride_cost(site.statement, site.loops[level].var)).sum::<u32>()
        };
        // Checks outside the deepest loops get a loop of their own, and the gate keeps their order.
        let is_pinned = sites.iter().flat_map(|site| &site.loops).any(|inner| inner.swap.is_some())
            || deepest.iter().any(|site| site.statement.check.is_some());
        // The cases of one statement share its time.
        let count = deepest.chunk_by(|a, b| a.statement.time == b.statement.time).count();
        if count > MOST_STATEMENTS || nest.is_innermost() || is_pinned {
            return None;
        }
        let inner = deepest[0].loops[depth - 1].var;
        if cost(0) + ACROSS_ROWS / 2 > cost(depth - 1) || (1..depth).any(|level| cost(level) < cost(0)) {
            return self.tile_transposition(nest);
        }
        let moves = |access: &Access| {
            self.model.buffers[access.buffer].array.is_some() && matches!(access.stride(nest.var), Some(1 | -1))
        };
        if !self.options.runs(Pass::Interchange) || !deepest.iter().any(|site| site.statement.accesses().any(moves)) {
            return None;
        }
        let distributes = is_imperfect(nest);
        if distributes && !self.options.runs(Pass::Distribution) {
            return None;
        }
        let mut sunk = sink(nest, &nest.body, depth);
        let expanded = self.expanded(&sunk);
        if expanded.iter().any(|access| self.model.buffers[access.buffer].rank > 0) {
            return None;
        }
        if !expanded.is_empty() {
            let strip = self.model.derived_var(nest.var, "_strip");
            let size = self.tile_size(self.options.machine().second_cache / STRIPS_IN_THE_CACHE);
            self.confine_from_start(&mut sunk, nest.var, strip, size);
            sunk = band(&[strip], sunk);
        }
        let (outer_name, inner_name) = (self.quoted(nest.var), self.quoted(inner));
        if let Err(verdict) = self.judge(&sunk) {
            let message = format!("Loop {inner_name} walks across rows, but loop {outer_name} cannot move inside it.");
            self.remark(Pass::Interchange, &[nest.var, inner], verdict, message).advice =
                Some(format!("Lay the array out so that {inner_name} is its last subscript."));
            return None;
        }
        let message = format!("Moved loop {outer_name} inside loop {inner_name}, so that memory is walked in order.");
        self.remark(Pass::Interchange, &[nest.var, inner], Verdict::Applied, message);
        if distributes {
            self.remark(
                Pass::Distribution,
                &[nest.var],
                Verdict::Applied,
                format!("Split loop {outer_name}, so that it could move inwards."),
            );
        }
        Some(self.arrange_in_strips(sunk))
    }

    fn stride_cost(&self, statement: &Statement, var: Var) -> u32 {
        let varying = statement.varying(var);
        let cost = |access: &Access| match access.stride_given(var, &varying) {
            _ if self.model.buffers[access.buffer].array.is_none() => 0,
            Some(stride) => stride.unsigned_abs().min(ACROSS_ROWS.into()) as u32,
            None => ACROSS_ROWS,
        };
        statement.reads.iter().filter(|read| **read != statement.write).chain([&statement.write]).map(cost).sum()
    }

    /// Where each order of two loops walks some array across its rows, square tiles keep those rows in the cache.
    fn tile_transposition(&mut self, nest: &Nest) -> Option<Vec<Tree>> {
        let [Tree::Loop(inner)] = &nest.body[..] else { return None };
        let is_transposed = |access: &Access| {
            self.model.buffers[access.buffer].array.is_some()
                && access.stride(inner.var).is_none()
                && access.stride(nest.var) == Some(1)
        };
        let pays = inner.is_innermost() && inner.statements().flat_map(Statement::accesses).any(is_transposed);
        if !pays || !self.options.runs(Pass::Tiling) || nest.passes.contains(&Pass::Tiling) {
            return None;
        }
        let size = self.tile_size(32);
        let (mut points, mut tiles) = (vec![Tree::Loop(nest.clone())], Vec::new());
        for var in [nest.var, inner.var] {
            tiles.push(self.model.derived_var(var, "_tile"));
            confine(&mut points, |_| var.into(), tiles[tiles.len() - 1], size);
        }
        if !self.allows(&band(&tiles, points.clone())) {
            return None;
        }
        if let [Tree::Statement(_)] = inner.body[..] {
            let mut copies = Vec::new();
            let dimensions = [(inner.var, (tiles[1], size)), (nest.var, (tiles[0], size))];
            self.inside(&tiles, |this| {
                for_each_statement(&mut points, &mut |statement| copies = this.pack_transposed(statement, dimensions))
            });
            points.splice(0..0, copies);
        }
        let message =
            format!("Cut the nest into tiles of {size} by {size}, because it walks an array across its rows.");
        self.remark(Pass::Tiling, &[nest.var, inner.var], Verdict::Applied, message);
        Some(band(&tiles, points))
    }
}

fn is_imperfect(nest: &Nest) -> bool {
    !nest.is_innermost() && (nest.body.len() > 1 || nest.loops().any(is_imperfect))
}

/// `body`, with `moving` around each of its runs of statements, or around what lies inside so many `levels` of its loops.
fn sink(moving: &Nest, body: &[Tree], levels: usize) -> Vec<Tree> {
    let part = |run: &[Tree]| {
        let mut nest = match &run[0] {
            Tree::Loop(inner) if levels > 0 => inner.around(sink(moving, &inner.body, levels - 1)),
            _ => moving.around(run.to_vec()),
        };
        nest.note(Pass::Interchange);
        if run.len() < body.len() {
            nest.note(Pass::Distribution);
        }
        Tree::Loop(nest)
    };
    body.chunk_by(|a, b| a.as_loop().is_none() && b.as_loop().is_none()).map(part).collect()
}
