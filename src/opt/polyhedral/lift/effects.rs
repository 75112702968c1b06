//! Lifts the statements that are more than a write: checks and swaps.

use super::{Cell, Lifter, Obstacle, Shape, Source};
use crate::analysis::affine::{Affine, Var};
use crate::base::semantics::Trap;
use crate::ir::peg::{ArrayId, Stmt};
use crate::opt::polyhedral::model::{Access, Buffer, Statement};

impl<'a> Lifter<'_, 'a> {
    pub(super) fn check(&mut self, check: &'a Stmt, shapes: &mut Vec<Shape>) {
        let Stmt::Check { holds, .. } = check else { unreachable!("it is a check") };
        let cell = self.scalar(*holds, &self.scope.loops.clone());
        self.model.buffers[cell.buffer].name = "check".into();
        self.item(Cell::Fixed(cell), Source::Check(check), shapes);
    }

    /// A subscript that needs a new check in each iteration of its nest leaves nothing to gain. The nest's items start at
    /// `first`.
    pub(super) fn require_cold(&self, item: usize, first: usize) -> Result<(), Obstacle> {
        let loops = &self.items[item].scope.loops;
        let is_innermost = !self.items[first..]
            .iter()
            .any(|other| other.scope.loops.len() > loops.len() && other.scope.loops.starts_with(loops));
        let is_hot = |check: &Statement| {
            let changes = check.reads.iter().any(|read| self.is_written(read.buffer, first, self.items.len()));
            let is_assertion = check.check.as_ref().is_some_and(|check| matches!(check.trap, Trap::Assertion(_)));
            !is_assertion && (changes || loops.iter().all(|&var| check.varying(var)[check.value]))
        };
        match is_innermost && self.statements[item].iter().any(is_hot) {
            true => Err("it holds a check that may fail in any iteration, and traps keep their order"),
            false => Ok(()),
        }
    }

    /// Finds the statements that must stay behind the checks before them.
    pub(super) fn bind_to_checks(&mut self) {
        let checks = self.items.iter().filter_map(|item| match item.source {
            Source::Check(Stmt::Check { holds, .. }) => Some((*holds, item.scope.loops.clone())),
            _ => None,
        });
        let checks: Vec<_> = checks.collect();
        if checks.is_empty() {
            return;
        }
        // Other checks may have gone because of what one that compares integers has shown.
        let gave_facts = checks.iter().any(|check| !self.facts.conjunction(check.0, true).constraints.is_empty());
        for item in 0..self.items.len() {
            let awaits = |statement: &Statement| {
                let is_safe =
                    |access: &Access| access.is_affine() && (!gave_facts || self.is_in_bounds(statement, access));
                // Work without a bound must not hold up a trap. A loop around all the checks is never taken from them.
                let is_bounded = |var: Var| checks.iter().all(|check| check.1.contains(&var)) || self.is_walked(var);
                !statement.accesses().all(is_safe) || !statement.source_loops().all(is_bounded)
            };
            let verdicts: Vec<bool> = self.statements[item].iter().map(awaits).collect();
            self.statements[item]
                .iter_mut()
                .zip(verdicts)
                .for_each(|(statement, awaits)| statement.awaits_checks = awaits);
        }
    }

    /// Whether the loop walks an array, which bounds its length.
    fn is_walked(&self, var: Var) -> bool {
        let mut accesses = self.statements.iter().flatten().flat_map(Statement::accesses);
        accesses.any(|access| self.model.buffers[access.buffer].array.is_some() && access.has(var))
    }

    fn is_in_bounds(&self, statement: &Statement, access: &Access) -> bool {
        let buffer = &self.model.buffers[access.buffer];
        let fits = |sizes: &Vec<Affine>| {
            access.forms().zip(sizes).all(|(form, size)| self.is_below(&statement.domain, form, size.clone()))
        };
        buffer.array.is_none() || access.width.is_none() && buffer.sizes.as_ref().is_some_and(fits)
    }

    /// To the model a swap is an exchange of all cells.
    pub(super) fn swap(&mut self, arrays: [ArrayId; 2], shapes: &mut Vec<Shape>) -> Result<(), Obstacle> {
        const OBSTACLE: Obstacle = "it swaps arrays";
        let pair = arrays.map(|array| self.buffer(array));
        if !self.scope.path.is_empty() || self.fills.iter().any(|fill| pair.contains(&fill.0)) {
            return Err(OBSTACLE);
        }
        let exchange = |this: &mut Self, cell: &[Affine], loops: &[Var], body: &mut Vec<Shape>| {
            let Buffer { element, position, .. } = this.model.buffers[pair[0]];
            let aside = this.model.buffers.push(Buffer::temporary("aside".into(), element, position));
            let aside = Access::new(aside, loops.iter().map(|&var| var.into()));
            let [first, second] = pair.map(|buffer| Access::new(buffer, cell.to_vec()));
            for (to, from) in [(&aside, &first), (&first, &second), (&second, &aside)] {
                this.item(Cell::Fixed(to.clone()), Source::Copy(from.clone()), body);
            }
        };
        shapes.push(Shape::Swap(pair, self.over_cells(pair[0], exchange).ok_or(OBSTACLE)?));
        self.swapped.extend(pair);
        Ok(())
    }
}
