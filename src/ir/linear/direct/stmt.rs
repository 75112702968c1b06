//! Statements and loops.

use rustc_hash::FxHashSet;

use super::{Builder, Home, Loop, View, jump};
use crate::base::semantics::{Op, Position, Scalar, Trap};
use crate::ir::linear::{BlockId, End, Inst, Reg};
use crate::ir::tree::{ArrayId, Expr, For, Piece, Stmt, VarId};

impl Builder<'_> {
    /// Gives a `Variable` to each name that is assigned again after its declaration.
    pub(super) fn declare_variables(&mut self, body: &[Stmt]) {
        let mut declared = FxHashSet::default();
        each_assignment(body, &mut |variable| {
            if !declared.insert(variable) {
                let ty = self.frame.locals.variables[variable].ty.into();
                self.frame.variables.entry(variable).or_insert_with(|| {
                    let home = self.function.variables.push(ty);
                    self.function.names.push((home, self.frame.locals.variables[variable].name.clone()));
                    Home::Changing(home)
                });
            }
        });
    }

    pub(super) fn block(&mut self, body: &[Stmt]) {
        let outer_arrays = self.allocated.len();
        for stmt in body {
            if self.current.is_some() {
                self.stmt(stmt);
            }
        }
        if self.current.is_some() {
            self.free_all_but(outer_arrays);
        }
        self.allocated.truncate(outer_arrays);
    }

    fn free_all_but(&mut self, kept: usize) {
        if let Some(&oldest) = self.allocated.get(kept) {
            self.emit(Inst::Free(oldest));
        }
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) {
        self.enter_line(stmt.line().unwrap_or(self.line));
        match stmt {
            Stmt::Assign(variable, value, _) => {
                let value = self.expr(value);
                if let Home::Changing(home) = *self.frame.variables.entry(*variable).or_insert(Home::Fixed(value)) {
                    self.emit(Inst::WriteVariable(home, value));
                }
            }
            Stmt::Declare { array, sizes, cells, position } => self.declare(*array, sizes, cells.as_deref(), *position),
            Stmt::Store { element, update, value } => {
                let address = self.address(element);
                let old = update.map(|update| (update, self.define(value.ty, |result| Inst::Load(result, address))));
                let mut value = self.expr(value);
                if let Some(((op, position), old)) = old {
                    value = self.checked_op(op, &[old, value], position);
                }
                self.emit(Inst::Store(address, value));
            }
            &Stmt::Swap([first, second]) => {
                let moves = [(first, self.view(second).address), (second, self.view(first).address)];
                for (array, address) in moves {
                    self.emit(Inst::WriteVariable(self.frame.addresses[&array], address));
                }
            }
            Stmt::SameSize { expected, found, position } => {
                let (expected, found) = (self.expr(expected), self.expr(found));
                self.check_same_size(expected, found, *position);
            }
            Stmt::Require { condition, message, position } => {
                let holds = self.expr(condition);
                self.check(holds, Trap::Rule(message), *position);
            }
            Stmt::For(repeat) => self.for_loop(repeat),
            Stmt::While { condition, body, position } => {
                let (head, exit) = (self.new_block(), self.new_block());
                self.end(End::Jump(jump(head, &[])));
                self.start_loop(head, *position);
                self.branch_unless(condition, true, exit);
                self.loop_body(body, Some(head), exit);
                self.jump_if_reached(head);
                self.end_loop(exit);
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let mut join = None;
                self.if_chain(condition, then, otherwise, &mut join);
                join.into_iter().for_each(|join| self.fall_into(join));
            }
            Stmt::Block(body) => self.block(body),
            Stmt::Break(_) | Stmt::Continue(_) => {
                let mut innermost = self.loops.pop().expect("the checker keeps jumps inside loops");
                self.free_all_but(innermost.outer_arrays);
                let to = match stmt {
                    Stmt::Break(_) => innermost.exit,
                    _ => *innermost.next.get_or_insert_with(|| self.new_block()),
                };
                self.end(End::Jump(jump(to, &[])));
                self.loops.push(innermost);
            }
            Stmt::Return(values, _) => {
                let results = self.exprs(values);
                self.free_all_but(0);
                self.end(End::Return(results));
            }
            Stmt::Call(call) => _ = self.call(call),
            Stmt::Unpack(variables, call) => {
                let results = self.call(call).into_iter().map(Home::Fixed);
                self.frame.variables.extend(variables.iter().copied().zip(results));
            }
            Stmt::Input(input, position) => _ = self.input(*input, *position),
            Stmt::Assert { condition, why, position } => {
                let holds = self.expr(condition);
                self.check(holds, Trap::Assertion(why.clone()), *position);
            }
            Stmt::Print(pieces, _) => {
                let prints: Vec<Inst> = pieces.iter().map(|piece| self.print(piece)).collect();
                prints.into_iter().for_each(|print| self.emit(print));
            }
        }
    }

    fn jump_if_reached(&mut self, to: BlockId) {
        if self.current.is_some() {
            self.end(End::Jump(jump(to, &[])));
        }
    }

    fn fall_into(&mut self, block: BlockId) {
        self.jump_if_reached(block);
        self.start(block);
    }

    /// Leaves the last branch open. All others that come to their end go to `join`, which is made when one does.
    fn if_chain(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt], join: &mut Option<BlockId>) {
        let other = self.new_block();
        self.branch_unless(condition, true, other);
        self.block(then);
        if self.current.is_some() {
            let join = *join.get_or_insert_with(|| self.new_block());
            self.end(End::Jump(jump(join, &[])));
        }
        self.start(other);
        match otherwise {
            [Stmt::If { condition, then, otherwise, line }] => {
                self.enter_line(*line);
                self.if_chain(condition, then, otherwise, join);
            }
            _ => self.block(otherwise),
        }
    }

    /// Returns the block that `continue` goes to, if there is one.
    fn loop_body(&mut self, body: &[Stmt], next: Option<BlockId>, exit: BlockId) -> Option<BlockId> {
        self.loops.push(Loop { next, exit, outer_arrays: self.allocated.len() });
        self.block(body);
        self.loops.pop().and_then(|done| done.next)
    }

    /// Finds the last value before the loop, and stops there, so that the counter never wraps.
    fn for_loop(&mut self, repeat: &For) {
        let (start, end) = (self.expr(&repeat.start), self.expr(&repeat.end));
        let given_step = repeat.step.as_ref().map(|step| self.expr(step));
        if let Some(step) = given_step {
            let zero = self.constant(0i64.into());
            let holds = self.op(Op::Lt, &[zero, step]);
            self.check(holds, Trap::Step(step), repeat.position);
        }
        let (head, exit) = (self.new_block(), self.new_block());
        let runs = self.op(if repeat.inclusive { Op::Le } else { Op::Lt }, &[start, end]);
        self.leave_unless(runs, true, jump(exit, &[]));
        let one = self.constant(1i64.into());
        let mut highest = if repeat.inclusive { end } else { self.op(Op::Sub, &[end, one]) };
        if let Some(step) = given_step {
            let span = self.op(Op::Sub, &[highest, start]);
            let excess = self.unsigned_op(Op::Rem, [span, step]);
            let excess = self.op(Op::Cast(Scalar::I64), &[excess]);
            highest = self.op(Op::Sub, &[highest, excess]);
        }
        let step = given_step.unwrap_or(one);
        let (first, last, advance) = if repeat.reverse { (highest, start, Op::Sub) } else { (start, highest, Op::Add) };
        // This may wrap, as the step after the last does; no earlier step reaches it, since the span is below 2^64.
        let stop = self.op(advance, &[last, step]);
        self.end(End::Jump(jump(head, &[first])));
        self.start_loop(head, repeat.position);
        let counter = self.param(head, Scalar::I64);
        self.frame.variables.insert(repeat.counter, Home::Fixed(counter));
        if let Some(next) = self.loop_body(&repeat.body, None, exit) {
            self.fall_into(next);
        }
        if self.current.is_some() {
            self.enter_line(repeat.position.line);
            let next = self.op(advance, &[counter, step]);
            let condition = self.op(Op::Ne, &[next, stop]);
            self.end(End::Branch { condition, then: jump(head, &[next]), otherwise: jump(exit, &[]) });
        }
        self.end_loop(exit);
    }

    fn declare(&mut self, array: ArrayId, sizes: &[Expr], cells: Option<&[Expr]>, position: Position) {
        let sizes: Vec<Reg> = self.exprs(sizes);
        sizes.iter().for_each(|&size| self.check_size(size, position));
        let (element, zeroed) = (self.frame.locals.arrays[array].element, cells.is_none());
        let address = self.define(Scalar::I64, |result| Inst::Allocate {
            result,
            element,
            sizes: sizes.clone(),
            zeroed,
            position,
        });
        self.allocated.push(address);
        for (index, cell) in (0i64..).zip(cells.unwrap_or_default()) {
            let (value, index) = (self.expr(cell), self.constant(index.into()));
            self.emit(Inst::Store(self.cell(array, address, index), value));
        }
        if self.frame.locals.arrays[array].swapped {
            let home = self.function.variables.push(Scalar::I64.into());
            self.frame.addresses.insert(array, home);
            self.emit(Inst::WriteVariable(home, address));
        }
        self.frame.arrays.insert(array, View { address, sizes });
    }

    fn print(&mut self, piece: &Piece) -> Inst {
        match piece {
            Piece::Text(text) => Inst::PrintText(text.clone()),
            Piece::Scalar(value, format) => Inst::PrintScalar(self.expr(value), *format),
            Piece::Array(part, format) => {
                let (View { address, sizes }, element) =
                    (self.part(part), self.frame.locals.arrays[part.array].element);
                Inst::PrintArray { address, element, sizes, format: *format }
            }
            Piece::Stream(stream) => Inst::SelectStream(*stream),
        }
    }
}

fn each_assignment(body: &[Stmt], visit: &mut impl FnMut(VarId)) {
    for stmt in body {
        match stmt {
            Stmt::Assign(variable, ..) => visit(*variable),
            Stmt::For(repeat) => each_assignment(&repeat.body, visit),
            Stmt::While { body, .. } | Stmt::Block(body) => each_assignment(body, visit),
            Stmt::If { then, otherwise, .. } => {
                each_assignment(then, visit);
                each_assignment(otherwise, visit);
            }
            _ => {}
        }
    }
}
