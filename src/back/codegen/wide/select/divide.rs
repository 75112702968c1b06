//! Integer division, which must not reach the processor with a divisor of 0, or of -1 where it has a sign.

use iced_x86::Mnemonic::{Div, Idiv};
use rustc_hash::FxHashSet;

use super::value::Value;
use super::{Selector, is_general, unsigned};
use crate::back::codegen::wide::machine::Class;
use crate::back::codegen::wide::nest::Nest;
use crate::base::semantics::{Op, Scalar};
use crate::ir::linear::{Function, Inst, Reg};

/// The products, and the sums that hold one. Reduced by a modulus, they seldom fit in 32 bits, or do so at random.
pub fn products(function: &Function, nest: &Nest) -> FxHashSet<Reg> {
    let mut products = FxHashSet::default();
    for inst in nest.blocks.iter().flat_map(|&id| &function.blocks[id].insts) {
        if let Inst::Op(result, op, operands) = inst
            && (*op == Op::Mul
                || matches!(op, Op::Add | Op::Sub | Op::Cast(_)) && operands.iter().any(|reg| products.contains(reg)))
        {
            products.insert(*result);
        }
    }
    products
}

impl Selector<'_> {
    /// Without a branch, as for one lane of many. For 0 and -1 it divides by 1, and the quotient is the product.
    pub fn divide(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let (ty, a, b) = (a.ty, self.loaded(a), self.loaded(b));
        let is_special = self.is_special(&b);
        let divisor = self.select(&is_special, &Value::integer(ty, 1), &b);
        let ordinary = self.divide_ordinary(op, &a, &divisor);
        if is_special.known() == Some(false.into()) {
            return ordinary;
        }
        let special = self.divide_special(op, &a, &b);
        self.select(&is_special, &special, &ordinary)
    }

    pub fn is_word_division(&self, result: Reg) -> bool {
        let ty = self.function.regs[result];
        is_general(ty) && ty.element.bits() >= 32
    }

    /// With branches, which stay off a chain of divisions. Most 64-bit operands fit in 32 bits, which Intel's older cores
    /// divide two to four times as fast.
    pub fn divide_by_size(&mut self, op: Op, a: &Value, b: &Value, may_be_small: bool) -> Value {
        if b.known().is_some() {
            return self.op(op, &[a, b]);
        }
        let (a, b) = (self.in_registers(a), self.in_registers(b));
        let in_full = |out: &mut Self| {
            let is_special = out.is_special(&b);
            out.either(&is_special, true, |out| out.divide_special(op, &a, &b), |out| out.divide_ordinary(op, &a, &b))
        };
        if !may_be_small || a.ty.element.bits() < 64 {
            return in_full(self);
        }
        // One less than a divisor of 0 has the high bits set too.
        let less = self.by(Op::Sub, &b, 1);
        let all = self.op(Op::Or, &[&less, &a]);
        let all = self.op(Op::Or, &[&all, &b]);
        let all = self.view_as(&all, Scalar::U64);
        let high = self.by(Op::Shr, &all, 32);
        let is_large = self.by(Op::Ne, &high, 0);
        self.either(&is_large, false, in_full, |out| {
            let [low_a, low_b] = [&a, &b].map(|value| out.to(value, Scalar::U32));
            // The instruction clears the upper half.
            Value { ty: a.ty, ..out.divide_ordinary(op, &low_a, &low_b) }
        })
    }

    fn is_special(&mut self, divisor: &Value) -> Value {
        if !divisor.ty.element.is_signed() {
            return self.by(Op::Eq, divisor, 0);
        }
        let next = self.by(Op::Add, divisor, 1);
        let next = self.view_as(&next, unsigned(divisor.ty.element));
        self.by(Op::Le, &next, 1)
    }

    /// Right for both: a / 0 = 0, a / -1 = -a; a % 0 = a, a % -1 = 0.
    fn divide_special(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        if op == Op::Div {
            return self.op(Op::Mul, &[a, b]);
        }
        let others = self.op(Op::Not, &[b]);
        self.op(Op::And, &[&others, a])
    }

    fn divide_ordinary(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let is_signed = a.ty.element.is_signed();
        let high = if is_signed { self.by(Op::Shr, a, -1) } else { Value::integer(a.ty, 0) };
        let results = self.in_pair(if is_signed { Idiv } else { Div }, &[a, &high], b);
        Value::in_reg(a.ty, results[usize::from(op == Op::Rem)])
    }

    /// Branches between two ways to compute an integer, of which the first is the rarer, and goes on where they meet.
    fn either(
        &mut self,
        truth: &Value,
        is_cold: bool,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        const RARE: f32 = 0.2;
        let (condition, here) = (self.flags(truth), self.current);
        let (was_cold, frequency) = (self.code.blocks[here].is_cold, self.code.blocks[here].frequency);
        let [first, second, join] = [(is_cold, RARE), (false, 1.0 - RARE), (false, 1.0)]
            .map(|(is_cold, share)| self.new_block(was_cold || is_cold, share * frequency));
        self.code.blocks[here].condition = Some(condition);
        self.code.blocks[here].successors = [first, second].into();
        let finish = |out: &mut Self, value: Value| {
            let reg = out.only_reg(&value);
            out.code.blocks[out.current].arguments.push(reg);
            out.code.blocks[out.current].successors.push(join);
            value.ty
        };
        self.start(second);
        let value = otherwise(self);
        finish(self, value);
        self.start(first);
        let value = then(self);
        let ty = finish(self, value);
        self.start(join);
        let result = self.new_reg(Class::General, 8);
        self.code.blocks[join].params.push(result);
        Value::in_reg(ty, result)
    }
}
