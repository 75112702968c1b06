//! The constants that an axiom names, by itself and through the functions that it calls.

use rustc_hash::FxHashSet;

use crate::base::semantics::{Constant, FunctionId};
use crate::ir::tree::{Argument, Axiom, Call, Expr, ExprKind, Locals, Program, SizeRule, Stmt};

const MOST_CONSTANTS: usize = 4096;

/// The axiom's own constants; and those with the ones of its callees and its tables after them.
pub fn named_by(program: &Program, axiom: &Axiom) -> [Vec<Constant>; 2] {
    let mut collector = Collector::default();
    [&axiom.left, &axiom.right].into_iter().chain(&axiom.condition).for_each(|expr| collector.expr(expr));
    let own = collector.found.clone();
    let mut scopes: Vec<&Locals> = vec![&axiom.locals];
    while let Some(id) = collector.waiting.pop() {
        let function = &program.functions[id];
        for size in &function.sizes {
            if let SizeRule::Equals(expr) = &size.rule {
                collector.expr(expr);
            }
        }
        collector.block(&function.body);
        scopes.push(&function.locals);
    }
    let tables = scopes.into_iter().flat_map(|locals| locals.arrays.values()).filter_map(|array| array.table);
    for table in tables {
        program.tables[table].cells.iter().take(MOST_CONSTANTS).for_each(|&cell| collector.add(cell));
    }
    [own, collector.found]
}

#[derive(Default)]
struct Collector {
    found: Vec<Constant>,
    seen: FxHashSet<Constant>,
    waiting: Vec<FunctionId>,
    called: FxHashSet<FunctionId>,
}

impl Collector {
    fn add(&mut self, value: Constant) {
        if self.found.len() < MOST_CONSTANTS && self.seen.insert(value) {
            self.found.push(value);
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Assign(_, value, _)
            | Stmt::Assert { condition: value, .. }
            | Stmt::Require { condition: value, .. } => self.expr(value),
            Stmt::Declare { sizes, cells, .. } => self.all(sizes.iter().chain(cells.iter().flatten())),
            Stmt::Store { element, value, .. } => self.all(element.indices.iter().chain([value])),
            Stmt::SameSize { expected, found, .. } => self.all([expected, found]),
            Stmt::For(repeat) => {
                self.all([&repeat.start, &repeat.end].into_iter().chain(&repeat.step));
                self.block(&repeat.body);
            }
            Stmt::While { condition, body, .. } => {
                self.expr(condition);
                self.block(body);
            }
            Stmt::If { condition, then, otherwise, .. } => {
                self.expr(condition);
                self.block(then);
                self.block(otherwise);
            }
            Stmt::Block(block) => self.block(block),
            Stmt::Return(value, _) => self.all(value),
            Stmt::Call(call) | Stmt::Unpack(_, call) => self.call(call),
            // An axiom calls nothing that reads or prints.
            Stmt::Input(..) | Stmt::Print(..) | Stmt::Swap(_) | Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Constant(value) => self.add(*value),
            ExprKind::Variable(_) | ExprKind::Input(..) => {}
            ExprKind::Element(element) => self.all(&element.indices),
            ExprKind::Length(view, _) => self.all(view.operands()),
            ExprKind::Op(_, operands, _) => self.all(operands),
            ExprKind::If(parts) | ExprKind::Extent(parts, _) => self.all(parts.iter()),
            ExprKind::Index(parts, _) => self.all(parts.iter()),
            ExprKind::Let(before, value) => {
                self.block(before);
                self.expr(value);
            }
            ExprKind::Call(call) => self.call(call),
        }
    }

    fn call(&mut self, call: &Call) {
        if self.called.insert(call.function) {
            self.waiting.push(call.function);
        }
        for argument in &call.arguments {
            match argument {
                Argument::Scalar(value) => self.expr(value),
                Argument::Array(view) => self.all(view.operands()),
            }
        }
    }
}
