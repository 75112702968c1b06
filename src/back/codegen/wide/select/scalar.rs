//! Instructions on general registers, and comparisons of scalars.

use std::rc::Rc;

use iced_x86::Mnemonic::{self, *};

use super::Selector;
use super::value::{Comparison, Form, Place, Value, as_immediate};
use crate::back::codegen::wide::machine::{Arg, Class, Condition, Inst, Memory, RAX, RDX, Role, VReg};
use crate::base::semantics::{Op, Scalar};

impl Selector<'_> {
    /// A register, memory or an immediate.
    fn source(&mut self, value: &Value) -> Arg {
        match self.only(value) {
            Place::Immediate(value) if i32::try_from(value).is_ok() => Arg::Immediate(value),
            place => self.reg_or_memory(place, value.ty),
        }
    }

    pub fn only_reg_or_memory(&mut self, value: &Value) -> Arg {
        let place = self.only(value);
        self.reg_or_memory(place, value.ty)
    }

    pub fn general_op(&mut self, op: Op, a: &Value, b: &Value) -> Option<Value> {
        let (ty, bytes) = (a.ty, self.working_bytes(a.ty));
        let (bits, is_signed) = (ty.element.bits(), ty.element.is_signed());
        let count = b.known().map(|count| (count.bits() % u64::from(bits)) as u8);
        let result = match (op, count) {
            (Op::Add, _) => self.add(a, b),
            (Op::Sub, Some(_)) => {
                let negated = self.op(Op::Neg, &[b]);
                self.add(a, &negated)
            }
            (Op::Sub, None) => self.two_address(Sub, a, b),
            (Op::And, _) => self.two_address(And, a, b),
            (Op::Or, _) => self.two_address(Or, a, b),
            (Op::Xor, _) => self.two_address(Xor, a, b),
            (Op::Mul, Some(_)) if let Place::Immediate(factor @ -0x8000_0000..0x8000_0000) = self.only(b) => {
                let source = self.only_reg_or_memory(a);
                self.make(Imul, Class::General, bytes, &[source, Arg::Immediate(factor)])
            }
            (Op::Mul, _) => self.two_address(Imul, a, b),
            (Op::Shl, Some(count @ 1..=3)) => return Some(Value { ty, form: Form::Scaled(self.only_reg(a), count) }),
            (Op::Shl, Some(count)) => self.two_address(Shl, a, &Value::integer(ty, count.into())),
            _ if bits < 32 => return None,
            (Op::Shr, Some(count)) => {
                self.two_address(if is_signed { Sar } else { Shr }, a, &Value::integer(ty, count.into()))
            }
            (Op::Shl | Op::Shr, None) => {
                let sources = [self.only_reg_or_memory(a), Arg::Reg(self.only_reg(b), bytes)];
                let right = if is_signed { Sarx } else { Shrx };
                self.make(if op == Op::Shl { Shlx } else { right }, Class::General, bytes, &sources)
            }
            (Op::Rotl | Op::Rotr, Some(count)) => {
                let count = if op == Op::Rotr { count } else { count.wrapping_neg() % bits as u8 };
                let source = self.only_reg_or_memory(a);
                self.make(Rorx, Class::General, bytes, &[source, Arg::Immediate(count.into())])
            }
            (Op::Popcount, _) => self.count(Popcnt, a),
            (Op::Clz, _) => self.count(Lzcnt, a),
            (Op::Ctz, _) => self.count(Tzcnt, a),
            (Op::MulHigh, _) if bits == 64 => self.in_pair(if is_signed { Imul } else { Mul }, &[b], a)[1],
            (Op::Div | Op::Rem, _) => return Some(self.divide(op, a, b)),
            _ => return None,
        };
        Some(Value::in_reg(ty, result))
    }

    fn two_address(&mut self, mnemonic: Mnemonic, a: &Value, b: &Value) -> VReg {
        let (old, source) = (self.only_reg(a), self.source(b));
        let result = self.update(mnemonic, old, self.working_bytes(a.ty), &[source]);
        self.note_bits(mnemonic, result, old, source);
        result
    }

    fn count(&mut self, mnemonic: Mnemonic, value: &Value) -> VReg {
        let source = self.only_reg_or_memory(value);
        self.make(mnemonic, Class::General, self.working_bytes(value.ty), &[source])
    }

    /// `lea` leaves both operands as they are.
    fn add(&mut self, a: &Value, b: &Value) -> VReg {
        let (index, offset) = match b.form {
            Form::Scaled(reg, shift) => (Some((reg, shift)), 0),
            _ => match self.source(b) {
                Arg::Immediate(offset) => (None, offset as i32),
                Arg::Reg(reg, _) | Arg::Either(reg, _) => (Some((reg, 0)), 0),
                _ => return self.two_address(Add, a, b),
            },
        };
        let sum = Memory { base: Some(self.only_reg(a)), index, offset };
        self.make(Lea, Class::General, self.working_bytes(a.ty), &[Arg::Memory(sum, 0)])
    }

    /// An instruction that reads `inputs` from rax and rdx, and writes both.
    pub fn in_pair(&mut self, mnemonic: Mnemonic, inputs: &[&Value], other: &Value) -> [VReg; 2] {
        let fixed = [RAX, RDX];
        let inputs: Vec<_> = inputs.iter().map(|input| self.only_reg(input)).collect();
        let (source, results) = (self.only_reg_or_memory(other), [(); 2].map(|()| self.new_reg(Class::General, 8)));
        self.effect(mnemonic, &[source]);
        let operands = &mut self.last().operands;
        operands.extend(inputs.into_iter().zip(fixed).map(|(reg, fixed)| (reg, Role::ReadFrom(fixed))));
        operands.extend(results.into_iter().zip(fixed).map(|(reg, fixed)| (reg, Role::WriteTo(fixed))));
        results
    }

    pub fn compare(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let element = a.ty.element;
        if op == Op::Ne {
            let equal = self.compare(Op::Eq, a, b);
            return self.op(Op::Not, &[&equal]);
        }
        let wide = if element.bits() == 16 { Scalar::I32 } else { element };
        // Only a branch right after it may leave an operand in memory, and no instruction takes two.
        let mut may_stay = std::mem::take(&mut self.is_branched_on) && element.is_integer();
        let operands = [a, b].map(|value| {
            let value = self.to(value, wide);
            let stays = value.is_in_memory() && std::mem::take(&mut may_stay);
            if stays { value } else { self.loaded(&value) }
        });
        let [a, b] = &operands;
        let test = match op {
            // No one condition code means "equal and ordered".
            Op::Eq if element.is_float() => {
                let (below, above) = (self.compare(Op::Le, a, b), self.compare(Op::Le, b, a));
                return self.op(Op::And, &[&below, &above]);
            }
            // Only the second operand can be an immediate, or on the stack, where a loop's older bound is likelier.
            _ if !element.is_float() && b.known().is_none() && (a.known().is_some() || a.birth() < b.birth()) => {
                let opposite = if op == Op::Lt { Op::Le } else { Op::Lt };
                let (op, is_negated) = if op == Op::Eq { (op, false) } else { (opposite, true) };
                Comparison { op, operands: [b.clone(), a.clone()], is_negated }
            }
            _ => Comparison { op, operands, is_negated: false },
        };
        Value { ty: Scalar::Bool.into(), form: Form::Test(Rc::new(test)) }
    }

    /// Sets the flags from a scalar `bool`. Moves leave them alone, but any other instruction must come before this.
    pub fn flags(&mut self, truth: &Value) -> Condition {
        let Form::Test(test) = &truth.form else {
            let byte = Arg::Reg(self.only_reg(truth), 1);
            self.set_flags(Test, [byte, byte]);
            return Condition::EQUAL.negated();
        };
        let ([a, b], element) = (&test.operands, test.operands[0].ty.element);
        let bytes = self.part_bytes(a.ty);
        let condition = if element.is_float() {
            // Unordered operands read as "below", so the test is for "above".
            let args = [Arg::Reg(self.only_reg(b), bytes), self.only_reg_or_memory(a)];
            self.set_flags(if element == Scalar::F32 { Vucomiss } else { Vucomisd }, args);
            if test.op == Op::Lt { Condition::BELOW_OR_EQUAL } else { Condition::BELOW }.negated()
        } else {
            let [first, second] = [a, b].map(|operand| self.only(operand));
            let first = match first {
                Place::Memory(memory) => Arg::Memory(memory, bytes),
                place => Arg::Reg(self.load(place, a.ty), bytes),
            };
            let second = match (as_immediate(second, bytes), second) {
                (Some(immediate), _) => immediate,
                (_, Place::Memory(memory)) => Arg::Memory(memory, bytes),
                (_, place) if matches!(first, Arg::Memory(..)) => Arg::Reg(self.load(place, b.ty), bytes),
                (_, place) => Arg::Either(self.load(place, b.ty), bytes),
            };
            match (first, second) {
                (Arg::Memory(..), _) | (_, Arg::Memory(..)) => self.effect(Cmp, &[first, second]),
                (_, Arg::Immediate(0)) if test.op == Op::Eq && self.has_set_zero_flag(first) => {}
                (_, Arg::Immediate(0)) => self.set_flags(Test, [first, first]),
                _ => self.set_flags(Cmp, [first, second]),
            }
            match (test.op, element.is_signed()) {
                (Op::Eq, _) => Condition::EQUAL,
                (Op::Lt, true) => Condition::LESS,
                (Op::Lt, false) => Condition::BELOW,
                (_, true) => Condition::LESS_OR_EQUAL,
                (_, false) => Condition::BELOW_OR_EQUAL,
            }
        };
        if test.is_negated { condition.negated() } else { condition }
    }

    /// The instruction of this block whose flags still stand.
    fn flag_setter(&self) -> Option<&Inst> {
        let moves = |mnemonic: Mnemonic| {
            matches!(mnemonic, Mov | Movzx | Movsx | Movsxd | Lea | Shlx | Shrx | Sarx | Rorx | Prefetcht0)
                || (0..16).map(Condition).any(|code| mnemonic == code.conditional_move() || mnemonic == code.set())
        };
        self.code.blocks[self.current].insts.iter().rev().find(|inst| !moves(inst.mnemonic))
    }

    /// Compares, unless the flags are those of the same comparison.
    fn set_flags(&mut self, mnemonic: Mnemonic, args: [Arg; 2]) {
        if !self.flag_setter().is_some_and(|last| last.mnemonic == mnemonic && last.args[..] == args) {
            self.effect(mnemonic, &args);
        }
    }

    fn has_set_zero_flag(&self, result: Arg) -> bool {
        self.flag_setter().is_some_and(|last| matches!(last.mnemonic, And | Or | Xor | Sub) && last.args[0] == result)
    }

    /// `if a < b { a } else { b }` on scalar floats is one instruction, NaNs and zeros included, and so is its opposite.
    pub fn chosen_extreme(&mut self, truth: &Value, then: &Value, otherwise: &Value) -> Option<Value> {
        let (Form::Test(test), ty) = (&truth.form, then.ty) else { return None };
        let arms = if test.is_negated { [otherwise, then] } else { [then, otherwise] };
        let same = |a: &Value, b: &Value| a.birth().is_some() && a.birth() == b.birth();
        let [a, b] = &test.operands;
        let mnemonics = match arms {
            _ if test.op != Op::Lt || a.ty != ty || ty.is_vector() => return None,
            [first, second] if same(first, a) && same(second, b) => [Vminss, Vminsd],
            [first, second] if same(first, b) && same(second, a) => [Vmaxss, Vmaxsd],
            _ => return None,
        };
        let sources = arms.map(|arm| Arg::Reg(self.only_reg(arm), 16));
        Some(Value::in_reg(ty, self.vector(mnemonics[usize::from(ty.element == Scalar::F64)], 16, &sources)))
    }

    pub fn conditional_move(&mut self, truth: &Value, then: &Value, otherwise: &Value) -> Value {
        // The result takes the register of one operand. A block's parameter is the likeliest to be replaced by it.
        let is_param = |value: &Value| value.birth().is_some_and(|number| self.extensions.params.contains(&number));
        let is_swapped = is_param(then) && !is_param(otherwise)
            || then.known().is_some() && otherwise.known().is_none() && !is_param(otherwise);
        let (moved, kept) = if is_swapped { (otherwise, then) } else { (then, otherwise) };
        let (source, old) = (self.only_reg_or_memory(moved), self.only_reg(kept));
        let condition = self.flags(truth);
        let mnemonic = if is_swapped { condition.negated() } else { condition }.conditional_move();
        Value::in_reg(then.ty, self.update(mnemonic, old, self.working_bytes(then.ty), &[source]))
    }
}
