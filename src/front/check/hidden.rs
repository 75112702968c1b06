//! Building the code that the source does not spell out: hidden variables, index arithmetic and loop nests.
//!
//! An *atom* is an expression that costs nothing, cannot trap and never changes: a constant, a variable that is not
//! assigned again, or a size of a whole array. It may be written any number of times.

use super::Checker;
use super::expr::constant;
use crate::base::semantics::{Op, Position, Scalar};
use crate::ir::tree::{Expr, ExprKind, For, Stmt, VarId, Variable};

pub fn number(value: i64) -> Expr {
    constant(value.into())
}

pub fn truth(expr: &Expr) -> Option<bool> {
    if let ExprKind::Constant(value) = expr.kind { Some(value.is_true()) } else { None }
}

pub fn is_zero(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Constant(value) if value.bits() == 0)
}

pub fn binary(op: Op, left: Expr, right: Expr, position: Position) -> Expr {
    match op {
        Op::Add | Op::Sub if is_zero(&right) => left,
        Op::Add if is_zero(&left) => right,
        _ => Expr { ty: op.result(left.ty), kind: ExprKind::Op(op, vec![left, right], position) },
    }
}

/// Whether one of the conditions holds. None of them may have an effect.
pub fn any_of(conditions: impl IntoIterator<Item = Expr>, position: Position) -> Expr {
    joined(Op::Or, true, conditions, position)
}

pub fn all_of(conditions: impl IntoIterator<Item = Expr>, position: Position) -> Expr {
    joined(Op::And, false, conditions, position)
}

fn joined(op: Op, decisive: bool, conditions: impl IntoIterator<Item = Expr>, position: Position) -> Expr {
    let open: Vec<Expr> = conditions.into_iter().filter(|condition| truth(condition) != Some(!decisive)).collect();
    if open.iter().any(|condition| truth(condition).is_some()) {
        return constant(decisive.into());
    }
    open.into_iter().reduce(|left, right| binary(op, left, right, position)).unwrap_or(constant((!decisive).into()))
}

/// The number of a cell in row-major order.
pub fn row_major(indices: &[Expr], sizes: &[Expr], position: Position) -> Expr {
    let Some((first, rest)) = indices.split_first() else { return number(0) };
    rest.iter().zip(&sizes[1..]).fold(first.clone(), |outer, (index, size)| {
        binary(Op::Add, binary(Op::Mul, outer, size.clone(), position), index.clone(), position)
    })
}

/// The value, computed after the statements.
pub fn after(before: Vec<Stmt>, value: Expr) -> Expr {
    if before.is_empty() { value } else { Expr { ty: value.ty, kind: ExprKind::Let(before, Box::new(value)) } }
}

/// Undoes `after`, and adds the statements to `body`.
pub fn hoisted(value: Expr, body: &mut Vec<Stmt>) -> Expr {
    let ExprKind::Let(before, value) = value.kind else { return value };
    body.extend(before);
    *value
}

/// The statements as one.
pub fn ending_in(mut before: Vec<Stmt>, last: Stmt) -> Stmt {
    if before.is_empty() {
        return last;
    }
    before.push(last);
    Stmt::Block(before)
}

impl Checker<'_> {
    pub(super) fn hidden_variable(&mut self, name: &str, ty: Scalar) -> (VarId, Expr) {
        let variable = self.scope.locals.variables.push(Variable { name: name.into(), ty });
        self.scope.bounds.fix(variable, None);
        (variable, Expr { ty, kind: ExprKind::Variable(variable) })
    }

    /// Computes the value now, and gives an atom for it.
    pub(super) fn hold(&mut self, name: &str, value: Expr, position: Position, body: &mut Vec<Stmt>) -> Expr {
        let is_atom = match &value.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => self.scope.bounds.of_variable(*variable).is_some(),
            ExprKind::Length(view, _) => view.is_whole(),
            _ => false,
        };
        if is_atom {
            return value;
        }
        let (variable, atom) = self.hidden_variable(name, value.ty);
        self.note_value(variable, &value);
        body.push(Stmt::Assign(variable, value, position.line));
        atom
    }

    /// Notes the value of a variable that never changes.
    pub(super) fn note_value(&mut self, variable: VarId, value: &Expr) {
        self.scope.notes.iter_mut().for_each(|notes| _ = notes.values.insert(variable, value.clone()));
        self.scope.bounds.fix(variable, self.scope.bounds.of(value));
        self.scope.products.define_variable(variable, value, &self.scope.bounds);
    }

    /// Compares two indices or sizes, at compile time where they differ by a constant.
    pub(super) fn compare(&self, op: Op, left: &Expr, right: &Expr, position: Position) -> Expr {
        match self.scope.bounds.difference(left, right) {
            Some(difference) => constant(op.apply(&[difference.into(), 0_i64.into()])),
            None => binary(op, left.clone(), right.clone(), position),
        }
    }

    /// Loops over every cell of a shape, whose sizes are atoms. `body` gets the counters.
    pub(super) fn nest(
        &mut self,
        sizes: &[Expr],
        reverse: bool,
        position: Position,
        body: impl FnOnce(&mut Self, &[Expr]) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        let (counters, indices): (Vec<_>, Vec<_>) =
            sizes.iter().map(|_| self.hidden_variable("k", Scalar::I64)).unzip();
        counters.into_iter().zip(sizes).rfold(body(self, &indices), |body, (counter, size)| {
            let (start, end) = (number(0), size.clone());
            vec![Stmt::For(Box::new(For {
                counter,
                start,
                end,
                step: None,
                inclusive: false,
                reverse,
                body,
                position,
            }))]
        })
    }
}
