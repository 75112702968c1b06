//! What a piece of the checked tree holds, and when two pieces are the same.

use crate::base::semantics::Op;
use crate::ir::tree::{Argument, ArrayId, Call, Element, Expr, ExprKind, Piece, Stmt, VarId, View};

#[derive(Default)]
pub struct Survey<'t> {
    /// With their parts, each after the whole.
    pub exprs: Vec<&'t Expr>,
    pub loads: Vec<&'t Element>,
    pub stores: Vec<&'t Element>,
    /// The arrays that are declared, swapped, passed or printed.
    pub used_whole: Vec<ArrayId>,
    /// Once for each assignment, the declaration among them.
    pub assigned: Vec<VarId>,
    pub has_loop: bool,
    /// Whether it calls or prints.
    pub acts: bool,
    pub returns: bool,
    /// These two count only jumps of the loop whose body this is.
    pub breaks: bool,
    pub continues: bool,
}

impl<'t> Survey<'t> {
    pub fn of(block: &'t [Stmt]) -> Survey<'t> {
        let mut survey = Survey::default();
        survey.block(block);
        survey
    }

    pub fn of_expr(expr: &'t Expr) -> Survey<'t> {
        let mut survey = Survey::default();
        survey.expr(expr);
        survey
    }

    pub fn accesses(&self) -> impl Iterator<Item = &'t Element> {
        self.stores.iter().chain(&self.loads).copied()
    }

    pub fn accesses_of(&self, array: ArrayId) -> impl Iterator<Item = &'t Element> {
        self.accesses().filter(move |element| element.array == array)
    }

    fn block(&mut self, block: &'t [Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn inner_loop(&mut self, body: &'t [Stmt]) {
        let own = (self.breaks, self.continues);
        self.block(body);
        (self.breaks, self.continues) = own;
        self.has_loop = true;
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        match stmt {
            Stmt::Assign(variable, value, _) => {
                self.assigned.push(*variable);
                self.expr(value);
            }
            Stmt::Declare { array, sizes, cells, .. } => {
                self.used_whole.push(*array);
                self.each(sizes.iter().chain(cells.iter().flatten()));
            }
            Stmt::Store { element, value, .. } => {
                self.stores.push(element);
                self.each(element.indices.iter().chain([value]));
            }
            Stmt::Swap(arrays) => self.used_whole.extend(arrays),
            Stmt::SameSize { expected, found, .. } => self.each([expected, found]),
            Stmt::For(repeat) => {
                self.each([&repeat.start, &repeat.end].into_iter().chain(&repeat.step));
                self.inner_loop(&repeat.body);
            }
            Stmt::While { condition, body, .. } => {
                self.expr(condition);
                self.inner_loop(body);
            }
            Stmt::If { condition, then, otherwise, .. } => {
                self.expr(condition);
                self.block(then);
                self.block(otherwise);
            }
            Stmt::Block(block) => self.block(block),
            Stmt::Break(_) => self.breaks = true,
            Stmt::Continue(_) => self.continues = true,
            Stmt::Return(value, _) => {
                self.returns = true;
                self.each(value);
            }
            Stmt::Call(call) | Stmt::Unpack(_, call) => self.call(call),
            Stmt::Input(..) => self.acts = true,
            Stmt::Assert { condition, .. } | Stmt::Require { condition, .. } => self.expr(condition),
            Stmt::Print(pieces, _) => {
                self.acts = true;
                for piece in pieces {
                    match piece {
                        Piece::Scalar(value, _) => self.expr(value),
                        Piece::Array(view, _) => self.view(view),
                        Piece::Text(_) | Piece::Stream(_) => {}
                    }
                }
            }
        }
    }

    fn each(&mut self, exprs: impl IntoIterator<Item = &'t Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.exprs.push(expr);
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Variable(_) => {}
            ExprKind::Element(element) => {
                self.loads.push(element);
                self.each(&element.indices);
            }
            ExprKind::Length(view, _) => self.each(view.operands()),
            ExprKind::Op(_, operands, _) => self.each(operands),
            ExprKind::If(parts) | ExprKind::Extent(parts, _) => self.each(&**parts),
            ExprKind::Index(parts, _) => self.each(&**parts),
            ExprKind::Let(before, value) => {
                self.block(before);
                self.expr(value);
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Input(..) => self.acts = true,
        }
    }

    fn call(&mut self, call: &'t Call) {
        self.acts = true;
        for argument in &call.arguments {
            match argument {
                Argument::Scalar(value) => self.expr(value),
                Argument::Array(view) => self.view(view),
            }
        }
    }

    fn view(&mut self, view: &'t View) {
        self.used_whole.push(view.array);
        self.each(view.operands());
    }
}

/// Whether the two are written alike, and call nothing.
pub fn same(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Constant(a), ExprKind::Constant(b)) => a == b,
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
        (ExprKind::Element(a), ExprKind::Element(b)) => same_start(a, b, a.indices.len()),
        (ExprKind::Op(op, a, _), ExprKind::Op(other, b, _)) => op == other && a.iter().zip(b).all(|(a, b)| same(a, b)),
        _ => false,
    }
}

/// Whether the array and so many leading subscripts are the same.
pub fn same_start(a: &Element, b: &Element, subscripts: usize) -> bool {
    a.array == b.array && a.indices.iter().zip(&b.indices).take(subscripts).all(|(a, b)| same(a, b))
}

pub fn integer(expr: &Expr) -> Option<i128> {
    match expr.kind {
        ExprKind::Constant(constant) if expr.ty.is_integer() => Some(constant.to_integer()),
        _ => None,
    }
}

pub fn is_variable(expr: &Expr, variable: VarId) -> bool {
    matches!(expr.kind, ExprKind::Variable(own) if own == variable)
}

pub fn reads(expr: &Expr, variable: VarId) -> bool {
    Survey::of_expr(expr).exprs.iter().any(|part| is_variable(part, variable))
}

/// As `(i, -1)` for `i - 1`.
pub fn base_and_offset(expr: &Expr) -> (&Expr, i128) {
    if let ExprKind::Op(op @ (Op::Add | Op::Sub), operands, _) = &expr.kind
        && let Some(constant) = integer(&operands[1]).filter(|constant| constant.abs() < 100)
    {
        return (&operands[0], if *op == Op::Add { constant } else { -constant });
    }
    (expr, 0)
}

/// How far `to` lies from `from` in each dimension, where that is constant.
pub fn distance(from: &Element, to: &Element) -> Option<Vec<i128>> {
    let apart = |(from, to)| {
        let ((from, start), (to, end)) = (base_and_offset(from), base_and_offset(to));
        same(from, to).then_some(end - start)
    };
    from.indices.iter().zip(&to.indices).map(apart).collect()
}
