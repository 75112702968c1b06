//! Warnings for an index that is sure to be out of bounds: `a[-1]`, `a[n]`, or `a[i]` in `for i in 0..=n`.
//!
//! It knows only values of the form "a name that never changes, plus a constant", and says nothing of any other.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::semantics::{Op, Scalar};
use crate::ir::tree::{ArrayId, Expr, ExprKind, VarId};

#[derive(Clone, Copy)]
pub struct Known {
    base: Option<VarId>,
    offset: i64,
}

impl Known {
    fn constant(offset: i64) -> Known {
        Known { base: None, offset }
    }

    pub fn plus(self, more: i64) -> Option<Known> {
        Some(Known { offset: self.offset.checked_add(more)?, ..self })
    }

    fn is_outside(self, size: Option<Known>) -> bool {
        self.base.is_none() && self.offset < 0
            || size.is_some_and(|size| size.base == self.base && size.offset <= self.offset)
    }
}

/// A `for` loop that is being checked.
struct Counter {
    variable: VarId,
    /// Its least and its greatest value.
    ends: [Option<Known>; 2],
    /// Of the statements of its body.
    depth: usize,
    jumps_before: usize,
    /// They hold only if nothing jumps out of the body.
    warnings: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct Bounds {
    values: FxHashMap<VarId, Known>,
    sizes: FxHashMap<(ArrayId, usize), Known>,
    counters: Vec<Counter>,
    /// The `break`, `continue` and `return` statements so far.
    pub jumps: usize,
    /// The `if`, `&&` and `||` expressions around this point.
    pub conditions: usize,
}

impl Bounds {
    /// Notes a variable that never changes.
    pub fn fix(&mut self, variable: VarId, value: Option<Known>) {
        self.values.insert(variable, value.unwrap_or(Known { base: Some(variable), offset: 0 }));
    }

    pub fn set_size(&mut self, array: ArrayId, dimension: usize, size: Option<Known>) {
        self.sizes.extend(size.map(|size| ((array, dimension), size)));
    }

    pub fn of_variable(&self, variable: VarId) -> Option<Known> {
        self.values.get(&variable).copied()
    }

    pub fn of(&self, expr: &Expr) -> Option<Known> {
        match &expr.kind {
            ExprKind::Constant(value) if expr.ty.is_integer() => {
                value.to_integer().try_into().ok().map(Known::constant)
            }
            _ if expr.ty != Scalar::I64 => None,
            ExprKind::Variable(variable) => self.of_variable(*variable),
            ExprKind::Length(view, dimension) if view.is_whole() => self.sizes.get(&(view.array, *dimension)).copied(),
            ExprKind::Index(parts, _) => self.of(&parts[0]),
            ExprKind::Extent(parts, _) => match self.difference(&parts[1], &parts[0]) {
                Some(size) => Some(Known::constant(size)),
                None => self.of(&parts[1])?.plus(self.constant(&parts[0])?.checked_neg()?),
            },
            ExprKind::Op(Op::Add, operands, _) if let ExprKind::Constant(_) = operands[0].kind => {
                self.of(&operands[1])?.plus(self.constant(&operands[0])?)
            }
            ExprKind::Op(op @ (Op::Add | Op::Sub), operands, _) => {
                let Known { base: None, offset } = self.of(&operands[1])? else { return None };
                self.of(&operands[0])?.plus(if *op == Op::Add { offset } else { offset.checked_neg()? })
            }
            _ => None,
        }
    }

    pub fn constant(&self, expr: &Expr) -> Option<i64> {
        self.of(expr).filter(|known| known.base.is_none()).map(|known| known.offset)
    }

    /// `left - right`, where that is a constant.
    pub fn difference(&self, left: &Expr, right: &Expr) -> Option<i64> {
        let (left, right) = (self.of(left)?, self.of(right)?);
        (left.base == right.base).then(|| left.offset.checked_sub(right.offset))?
    }

    pub fn enter_loop(&mut self, variable: VarId, ends: [Option<Known>; 2], depth: usize) {
        self.counters.push(Counter { variable, ends, depth, jumps_before: self.jumps, warnings: Vec::new() });
    }

    pub fn leave_loop(&mut self) -> Vec<Diagnostic> {
        let counter = self.counters.pop().expect("the loop was entered");
        if counter.jumps_before == self.jumps { counter.warnings } else { Vec::new() }
    }
}

impl Checker<'_> {
    pub(super) fn warn_of_index(&mut self, size: &Expr, index: &Expr, span: Span) {
        let Some(index) = self.scope.bounds.of(index) else { return };
        let size = self.scope.bounds.of(size);
        let warning = |when: &str| {
            Diagnostic::warning(span, format!("this index is {when}"))
                .with_hint("indices run from 0 to the length less 1")
        };
        if index.is_outside(size) {
            return self.warn(warning("always out of bounds"));
        }
        let (depth, bounds) = (self.scope.depth, &mut self.scope.bounds);
        let runs_every_time = |counter: &&mut Counter| counter.depth == depth && index.base == Some(counter.variable);
        if let Some(counter) = bounds.counters.last_mut().filter(runs_every_time).filter(|_| bounds.conditions == 0) {
            let is_outside =
                |end: Option<Known>| end.and_then(|end| end.plus(index.offset)).is_some_and(|end| end.is_outside(size));
            let fault = counter.ends.into_iter().zip(["least", "greatest"]).find(|&(end, _)| is_outside(end));
            counter.warnings.extend(fault.map(|(_, end)| warning(&format!("out of bounds at the loop's {end} value"))));
        }
    }
}
