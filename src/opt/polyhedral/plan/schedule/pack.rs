//! Copies an operand of a tile to a small array of its own, in the order in which the tile walks it. What is copied is
//! the largest part of the expression that needs only that operand, so it is computed once too.

use std::rc::Rc;

use super::product::{Roles, Tiles};
use crate::analysis::affine::{Affine, Var};
use crate::analysis::solver::project;
use crate::config::machine::LINE_BYTES;
use crate::config::options::Pass;
use crate::config::remark::Verdict;
use crate::opt::polyhedral::model::{Access, Buffer, Kind, Nest, Statement, Term, Tree};
use crate::opt::polyhedral::plan::Planner;

impl Planner<'_, '_> {
    /// The operands that all rows share.
    pub(super) fn pack_panel(
        &mut self,
        update: &mut Statement,
        roles: Roles,
        depths: Tiles,
        columns: Tiles,
    ) -> Vec<Tree> {
        let terms = operands(update, roles.row, [roles.depth, roles.column]);
        terms
            .into_iter()
            .filter_map(|term| {
                self.pack(update, term, Some(roles.row), [(roles.depth, depths), (roles.column, columns)])
            })
            .collect()
    }

    /// The operands that all columns share, where they are computed or lie across their rows.
    pub(super) fn pack_rows(&mut self, update: &mut Statement, roles: Roles, rows: Tiles, depths: Tiles) -> Vec<Tree> {
        let mut copies = Vec::new();
        for term in operands(update, roles.column, [roles.row, roles.depth]) {
            let mut dimensions = [(roles.row, rows), (roles.depth, depths)];
            match update.terms[term].0 {
                Term::Read(read) if update.reads[read].stride(roles.depth) == Some(1) => continue,
                Term::Read(_) => dimensions.reverse(),
                _ => {}
            }
            copies.extend(self.pack(update, term, Some(roles.column), dimensions));
        }
        copies
    }

    /// The reads whose rows run along the second dimension, where the statement's inner loop is the first. Rows that
    /// lie far apart can evict each other; those of the copy cannot.
    pub(super) fn pack_transposed(&mut self, statement: &mut Statement, dimensions: [(Var, Tiles); 2]) -> Vec<Tree> {
        let [(across, _), (along, _)] = dimensions;
        let is_transposed = |term: &usize| matches!(statement.terms[*term].0, Term::Read(read) if statement.reads[read].stride(along) == Some(1) && statement.reads[read].stride(across).is_none());
        let is_affine = statement.accesses().all(Access::is_affine);
        let terms: Vec<usize> = (0..statement.terms.len()).filter(|term| is_affine && is_transposed(term)).collect();
        terms.into_iter().filter_map(|term| self.pack(statement, term, None, dimensions)).collect()
    }

    /// Whether an earlier instance of the update may have written what this read of it takes.
    pub(super) fn sees_own_write(&self, update: &Statement, read: &Access) -> bool {
        let pairs = self.gate().same_cell(update, &update.write, update, read);
        pairs.is_some_and(|pairs| pairs.in_source_order().iter().any(|part| part.may_exist()))
    }

    /// The loops that fill the copy, where no instance in the tile changes what `term` reads before it is read.
    fn pack(
        &mut self,
        update: &mut Statement,
        term: usize,
        ignored: Option<Var>,
        dimensions: [(Var, Tiles); 2],
    ) -> Option<Tree> {
        if !self.options.runs(Pass::Packing) {
            return None;
        }
        let mut copy = reduced(update, term);
        let is_kept = |var: Var| self.is_outer(var) || dimensions.iter().any(|kept| kept.0 == var);
        // The tile loops that are inside cover every value of the ignored loop, so their constraints say nothing here.
        let is_relevant = |form: &&Affine| form.vars().all(|var| Some(var) == ignored || is_kept(var));
        let projection =
            project(&update.domain.iter().filter(is_relevant).cloned().collect::<Vec<_>>(), |var| Some(var) == ignored);
        if !projection.exact || copy.reads.iter().any(|read| self.sees_own_write(update, read)) {
            return None;
        }
        let origin = self.model.buffers[copy.reads.first()?.buffer].clone();
        let element = update.terms[term].1;
        let [_, (_, (_, mut columns))] = dimensions;
        // Long rows of a power of two would all fall into a few sets of the cache.
        if columns * i64::from(element.bytes()) >= 512 {
            columns += LINE_BYTES / i64::from(element.bytes());
        }
        let temporary = Buffer::temporary(format!("{}_packed", origin.name).into(), element, origin.position);
        let buffer = self.model.buffers.push(Buffer { kind: Kind::Packed { columns }, rank: 2, ..temporary });
        copy.write =
            Access::new(buffer, dimensions.map(|(var, (tile, size))| Affine::from(var) - Affine::from(tile) * size));
        (copy.domain, copy.time, copy.awaits_checks) = (projection.constraints, Vec::new(), false);
        // This lets storage see that a small array needs only a few rows.
        let first_tile = Affine::from(dimensions[0].1.0);
        if self.solver.implies(&copy.domain, &first_tile) {
            copy.restrict(first_tile);
        }

        let mut terms = update.terms.to_vec();
        terms[term].0 = Term::Read(update.reads.len());
        update.reads.push(copy.write.clone());
        update.terms = Rc::from(terms);
        update.drop_unused_reads();

        let message =
            format!("Copies each tile of `{}` to an array of its own, in the order in which it is read.", origin.name);
        self.remark(Pass::Packing, &[dimensions[0].0], Verdict::Applied, message);
        let around = |body, &(var, _): &(Var, Tiles)| {
            vec![Tree::Loop(Nest { passes: vec![Pass::Packing], ..Nest::new(var, body) })]
        };
        dimensions.iter().rev().fold(vec![Tree::Statement(copy)], around).pop()
    }
}

/// The largest terms that change with both of `along`, and not with `ignored`.
fn operands(update: &Statement, ignored: Var, along: [Var; 2]) -> Vec<usize> {
    let (changes, [first, second]) = (update.varying(ignored), along.map(|var| update.varying(var)));
    let used = update.used_terms(update.value);
    let users = update.terms.iter().enumerate().filter(|&(term, _)| changes[term] && used[term]);
    let mut found: Vec<usize> = users.flat_map(|(_, (term, _))| term.operands(&update.reads)).collect();
    found.retain(|&term| !changes[term] && first[term] && second[term]);
    found.sort_unstable();
    found.dedup();
    found
}

/// The statement with only what one term needs.
fn reduced(statement: &Statement, term: usize) -> Statement {
    let mut part = Statement { value: term, ..statement.clone() };
    part.drop_unused_reads();
    part
}
