//! Expressions, elements and calls.

use super::{Builder, Frame, Home, View, jump};
use crate::base::semantics::{Constant, Input, Op, Position, Scalar, Trap};
use crate::ir::linear::{Address, BlockId, End, Inst, Reg};
use crate::ir::tree::{self, Argument, ArrayId, Call, Element, Expr, ExprKind, Param, SizeRule, VarId};

impl Builder<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Reg {
        match &expr.kind {
            ExprKind::Constant(value) => self.constant(*value),
            ExprKind::Variable(variable) => self.read(*variable),
            ExprKind::Element(element) => {
                let address = self.address(element);
                self.define(expr.ty, |result| Inst::Load(result, address))
            }
            ExprKind::Length(view, dimension) => self.part(view).sizes[*dimension],
            ExprKind::Op(op, operands, position) => {
                let operands = self.exprs(operands);
                self.checked_op(*op, &operands, *position)
            }
            ExprKind::If(_) => {
                let join = self.new_block();
                self.pass_to(expr, join);
                self.start(join);
                self.param(join, expr.ty)
            }
            ExprKind::Call(call) => self.call(call)[0],
            ExprKind::Input(input, position) => self.input(*input, *position),
            ExprKind::Index(parts, position) => {
                let [index, length] = parts.each_ref().map(|part| self.expr(part));
                self.check_indices(&[index], &[length], true, *position)[0]
            }
            ExprKind::Extent(parts, position) => {
                let bounds = parts.each_ref().map(|part| self.expr(part));
                self.extent(bounds, true, *position)
            }
            ExprKind::Let(before, value) => {
                before.iter().for_each(|stmt| self.stmt(stmt));
                self.expr(value)
            }
        }
    }

    /// Jumps to `join` with the expression's value. A chain of `else if` shares the one block.
    fn pass_to(&mut self, expr: &Expr, join: BlockId) {
        if let ExprKind::If(parts) = &expr.kind {
            let otherwise = self.new_block();
            self.branch_unless(&parts[0], true, otherwise);
            self.pass_to(&parts[1], join);
            self.start(otherwise);
            self.pass_to(&parts[2], join);
        } else {
            let value = self.expr(expr);
            self.end(End::Jump(jump(join, &[value])));
        }
    }

    /// Goes on where the condition has the value `stay`, and else jumps to `away`. `&&` and `||` become branches.
    pub(super) fn branch_unless(&mut self, condition: &Expr, stay: bool, away: BlockId) {
        let is = |expr: &Expr, truth: bool| matches!(expr.kind, ExprKind::Constant(value) if value == truth.into());
        let (first, second, decisive) = match &condition.kind {
            ExprKind::If(parts) if is(&parts[2], false) => (&parts[0], &parts[1], false),
            ExprKind::If(parts) if is(&parts[1], true) => (&parts[0], &parts[2], true),
            _ => {
                let condition = self.expr(condition);
                return self.leave_unless(condition, stay, jump(away, &[]));
            }
        };
        let decided = if decisive == stay { self.new_block() } else { away };
        self.branch_unless(first, !decisive, decided);
        self.branch_unless(second, stay, away);
        if decisive == stay {
            self.end(End::Jump(jump(decided, &[])));
            self.start(decided);
        }
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Vec<Reg> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn read(&mut self, variable: VarId) -> Reg {
        match self.frame.variables[&variable] {
            Home::Fixed(reg) => reg,
            Home::Changing(home) => {
                self.define(self.function.variables[home].element, |result| Inst::ReadVariable(result, home))
            }
        }
    }

    pub(super) fn input(&mut self, input: Input, position: Position) -> Reg {
        self.define(input.result(), |result| Inst::Input { result, input, position })
    }

    pub(super) fn checked_op(&mut self, op: Op, operands: &[Reg], position: Position) -> Reg {
        let ty = self.function.regs[operands[0]].element;
        if matches!(op, Op::Div | Op::Rem) && ty.is_integer() {
            let zero = self.constant(Constant::zero(ty));
            let holds = self.op(Op::Ne, &[operands[1], zero]);
            self.check(holds, Trap::DivisionByZero, position);
        }
        match op {
            Op::Gt => self.op(Op::Lt, &[operands[1], operands[0]]),
            Op::Ge => self.op(Op::Le, &[operands[1], operands[0]]),
            _ => self.op(op, operands),
        }
    }

    pub(super) fn unsigned_op(&mut self, op: Op, operands: [Reg; 2]) -> Reg {
        let operands = operands.map(|reg| self.op(Op::Cast(Scalar::U64), &[reg]));
        self.op(op, &operands)
    }

    pub(super) fn view(&mut self, array: ArrayId) -> View {
        let Some(table) = self.frame.locals.arrays[array].table else {
            let mut view = self.frame.arrays[&array].clone();
            if let Some(&home) = self.frame.addresses.get(&array) {
                view.address = self.define(Scalar::I64, |result| Inst::ReadVariable(result, home));
            }
            return view;
        };
        View {
            address: self.define(Scalar::I64, |result| Inst::TableAddress(result, table)),
            sizes: self.program.tables[table].sizes.iter().map(|&size| self.constant(size.into())).collect(),
        }
    }

    /// Computes and checks the indices.
    pub(super) fn address(&mut self, element: &Element) -> Address {
        let indices = self.exprs(&element.indices);
        let view = self.view(element.array);
        let indices = self.check_indices(&indices, &view.sizes, element.needs_checks, element.position);
        let flat = self.row_major(&indices, &view.sizes);
        self.cell(element.array, view.address, flat)
    }

    /// Gives each index as an `i64`.
    fn check_indices(&mut self, indices: &[Reg], sizes: &[Reg], needs_checks: bool, position: Position) -> Vec<Reg> {
        let check = |(&index, &length): (&Reg, &Reg)| {
            let signed = self.function.regs[index].element.is_signed();
            let index = self.op(Op::Cast(Scalar::I64), &[index]);
            if needs_checks && !self.unchecked {
                let holds = self.unsigned_op(Op::Lt, [index, length]);
                self.check(holds, Trap::Index { index, length, signed }, position);
            }
            index
        };
        indices.iter().zip(sizes).map(check).collect()
    }

    /// Checks a slice, and gives its length.
    fn extent(&mut self, [start, end, length]: [Reg; 3], needs_checks: bool, position: Position) -> Reg {
        if needs_checks && !self.unchecked {
            for pair in [[start, end], [end, length]] {
                let holds = self.unsigned_op(Op::Le, pair);
                self.check(holds, Trap::Slice { start, end, length }, position);
            }
        }
        self.op(Op::Sub, &[end, start])
    }

    /// The number of a cell. Indices that are left out count as 0.
    fn row_major(&mut self, indices: &[Reg], sizes: &[Reg]) -> Reg {
        (1..sizes.len()).fold(indices[0], |outer, dimension| {
            let row = self.op(Op::Mul, &[outer, sizes[dimension]]);
            indices.get(dimension).map_or(row, |&index| self.op(Op::Add, &[row, index]))
        })
    }

    /// Computes and checks a row, a slice or a whole array.
    pub(super) fn part(&mut self, part: &tree::View) -> View {
        let operands: Vec<Reg> = part.operands().map(|operand| self.expr(operand)).collect();
        let (indices, bounds) = operands.split_at(part.indices.len());
        let whole = self.view(part.array);
        if part.is_whole() {
            return whole;
        }
        let mut cell = self.check_indices(indices, &whole.sizes, part.needs_checks, part.position);
        let mut sizes = whole.sizes[indices.len()..].to_vec();
        if let Some(&start) = bounds.first() {
            let length = sizes[0];
            let end = bounds.get(1).copied().unwrap_or(length);
            sizes[0] = self.extent([start, end, length], part.needs_checks, part.position);
            cell.push(start);
        }
        let bytes = self.constant(i64::from(self.frame.locals.arrays[part.array].element.bytes()).into());
        let flat = self.row_major(&cell, &whole.sizes);
        let offset = self.op(Op::Mul, &[flat, bytes]);
        View { address: self.op(Op::Add, &[whole.address, offset]), sizes }
    }

    pub(super) fn cell(&self, array: ArrayId, base: Reg, index: Reg) -> Address {
        let shift = self.frame.locals.arrays[array].element.bytes().ilog2() as u8;
        Address { base, index: Some((index, shift)), offset: 0 }
    }

    pub(super) fn call(&mut self, call: &Call) -> Vec<Reg> {
        let callee = &self.program.functions[call.function];
        let mut frame = Frame::new(callee);
        let (mut arguments, mut scalars, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        for pair in call.arguments.iter().zip(&callee.params) {
            match pair {
                (Argument::Scalar(value), Param::Scalar(variable)) => {
                    let value = self.expr(value);
                    frame.variables.insert(*variable, Home::Fixed(value));
                    scalars.push(value);
                }
                (Argument::Array(part), Param::Array(param)) => {
                    let view = self.part(part);
                    addresses.push(view.address);
                    frame.arrays.insert(*param, view);
                }
                _ => unreachable!("the checker matches arguments with parameters"),
            }
        }
        for size in &callee.sizes {
            if let SizeRule::Binds(variable) = size.rule {
                let found = self.plus(frame.arrays[&size.array].sizes[size.dimension], -size.excess);
                frame.variables.insert(variable, Home::Fixed(found));
                arguments.push(found);
            }
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        for size in &callee.sizes {
            if let SizeRule::Equals(expected) = &size.rule {
                let (expected, found) = (self.expr(expected), self.frame.arrays[&size.array].sizes[size.dimension]);
                self.check_same_size(expected, found, call.position);
            }
        }
        self.frame = caller;
        arguments.extend(scalars.into_iter().chain(addresses));
        let results: Vec<Reg> = callee.results.iter().map(|&ty| self.function.regs.push(ty.into())).collect();
        self.emit(Inst::Call { function: call.function, arguments, results: results.clone() });
        results
    }
}
