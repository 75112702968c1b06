//! Expressions: their values go into the graph, and their loads, checks and calls into the current block.

use super::{Builder, Variables, needs_a_load};
use crate::base::semantics::{Constant, Input, Op, Position, Scalar, Trap};
use crate::ir::peg::{ArrayId, At, Call, Place, Stmt, Value};
use crate::ir::tree::{self, ExprKind};

impl Builder<'_> {
    pub(super) fn expr(&mut self, expr: &tree::Expr) -> Value {
        match &expr.kind {
            ExprKind::Constant(constant) => self.function.graph.constant(*constant),
            ExprKind::Variable(variable) => self.variables.get(*variable),
            ExprKind::Element(element) => {
                let place = self.place(element);
                self.load(place)
            }
            ExprKind::Length(view, dimension) => self.view(view).sizes[*dimension],
            ExprKind::Op(op, operands, position) => {
                let operands: Vec<Value> = operands.iter().map(|operand| self.expr(operand)).collect();
                self.apply(*op, &operands, *position)
            }
            ExprKind::If(parts) => self.conditional(parts),
            ExprKind::Call(call) => self.call(call)[0],
            ExprKind::Input(input, position) => self.input(*input, *position),
            ExprKind::Index(parts, position) => {
                let [index, length] = parts.each_ref().map(|part| self.expr(part));
                self.index(index, length, true, *position)
            }
            ExprKind::Extent(parts, position) => {
                let bounds = parts.each_ref().map(|part| self.expr(part));
                self.extent(bounds, true, *position)
            }
            ExprKind::Let(before, value) => {
                before.iter().for_each(|stmt| self.simple(stmt, &mut Vec::new()));
                self.expr(value)
            }
        }
    }

    pub(super) fn apply(&mut self, op: Op, operands: &[Value], position: Position) -> Value {
        let graph = &mut self.function.graph;
        let ty = graph.ty(operands[0]).element;
        if matches!(op, Op::Div | Op::Rem) && ty.is_integer() {
            let zero = graph.constant(Constant::zero(ty));
            let holds = graph.op(Op::Ne, &[operands[1], zero]);
            self.check(holds, Trap::DivisionByZero, position);
        }
        self.function.graph.op(op, operands)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[tree::Expr; 3]) -> Value {
        let condition = self.expr(condition);
        if let Some(known) = self.function.graph.truth(condition) {
            return self.expr(if known { then } else { otherwise });
        }
        let (then_block, then) = self.nested(|builder| builder.expr(then));
        let (otherwise_block, otherwise) = self.nested(|builder| builder.expr(otherwise));
        let is_pure = then_block.is_empty() && otherwise_block.is_empty();
        self.push_if(condition, then_block, otherwise_block);
        let graph = &mut self.function.graph;
        match (graph.truth(then), graph.truth(otherwise)) {
            (None, Some(false)) if is_pure => graph.op(Op::And, &[condition, then]),
            (Some(true), None) if is_pure => graph.op(Op::Or, &[condition, otherwise]),
            _ => graph.phi(condition, then, otherwise),
        }
    }

    /// Computes the indices, then checks each.
    pub(super) fn place(&mut self, element: &tree::Element) -> Place {
        let array = self.array(element.array);
        let mut indices: Vec<Value> = element.indices.iter().map(|index| self.expr(index)).collect();
        self.check_indices(array, &mut indices, element.needs_checks, element.position);
        Place { array, at: At::Cell(indices) }
    }

    /// Also makes each index an `i64`.
    pub(super) fn check_indices(&mut self, array: ArrayId, indices: &mut [Value], needs_checks: bool, at: Position) {
        for (dimension, index) in indices.iter_mut().enumerate() {
            *index = self.index(*index, self.function.arrays[array].sizes[dimension], needs_checks, at);
        }
    }

    fn index(&mut self, index: Value, length: Value, needs_check: bool, position: Position) -> Value {
        let graph = &mut self.function.graph;
        let signed = graph.ty(index).element.is_signed();
        let index = graph.op(Op::Cast(Scalar::I64), &[index]);
        if needs_check && !self.unchecked {
            let unsigned = [index, length].map(|value| graph.op(Op::Cast(Scalar::U64), &[value]));
            let holds = graph.op(Op::Lt, &unsigned);
            self.check(holds, Trap::Index { index, length, signed }, position);
        }
        index
    }

    pub(super) fn check_size(&mut self, expected: Value, found: Value, position: Position) {
        let holds = self.function.graph.op(Op::Eq, &[expected, found]);
        self.check(holds, Trap::SizeMismatch { expected, found }, position);
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        let result = self.function.graph.effect(self.function.arrays[place.array].element.into(), self.level);
        self.block.push(Stmt::Load { result, place });
        result
    }

    pub(super) fn input(&mut self, input: Input, position: Position) -> Value {
        let result = self.function.graph.effect(input.result().into(), self.level);
        self.block.push(Stmt::Input { result, input, position });
        result
    }

    pub(super) fn call(&mut self, call: &tree::Call) -> Vec<Value> {
        let callee = &self.program.functions[call.function];
        let mut inside = Variables::default();
        let (mut arguments, mut arrays, mut origins, mut sizes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (param, argument) in callee.params.iter().zip(&call.arguments) {
            match (param, argument) {
                (tree::Param::Scalar(variable), tree::Argument::Scalar(expr)) => {
                    let value = self.expr(expr);
                    inside.set(*variable, value);
                    arguments.push(value);
                }
                (_, tree::Argument::Array(view)) => {
                    let view = self.view(view);
                    origins.extend(view.origin.map(|origin| (arrays.len(), origin)));
                    arrays.push(view.array);
                    sizes.extend(view.sizes);
                }
                _ => unreachable!("the checker matches arguments with parameters"),
            }
        }
        let caller = (std::mem::replace(&mut self.source, callee), std::mem::replace(&mut self.variables, inside));
        let scalars = self.pass_sizes(arguments, sizes, call.position);
        (self.source, self.variables) = caller;

        let results: Vec<Value> =
            callee.results.iter().map(|&ty| self.function.graph.effect(ty.into(), self.level)).collect();
        let tree::Call { function, position, .. } = *call;
        self.block.push(Stmt::Call(Call { function, scalars, arrays, origins, results: results.clone(), position }));
        results
    }

    /// Binds and checks the sizes of the signature that is in scope, and returns all the scalars that it is passed.
    fn pass_sizes(&mut self, arguments: Vec<Value>, found: Vec<Value>, position: Position) -> Vec<Value> {
        let source = self.source;
        let sizes = source.sizes.iter().zip(found);
        let mut scalars = Vec::new();
        for (size, found) in sizes.clone() {
            if let tree::SizeRule::Binds(variable) = size.rule {
                let bound = self.plus(found, -size.excess);
                self.variables.set(variable, bound);
                scalars.push(bound);
            }
        }
        scalars.extend(arguments);
        for (size, found) in sizes {
            if let tree::SizeRule::Equals(expr) = &size.rule {
                let expected = self.expr(expr);
                self.check_size(expected, found, position);
                scalars.extend(needs_a_load(expr).then_some(found));
            }
        }
        scalars
    }
}
