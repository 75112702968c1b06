//! The operators on vectors.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

use super::lanes::common_bits;
use super::{Vector, register_of};
use crate::back::codegen::emitter::Emitter;
use crate::back::codegen::scalar::scalar_type;
use crate::base::semantics::{Constant, Op, Scalar};

impl Emitter<'_, '_> {
    pub fn vector_op(&mut self, op: Op, operands: &[Vector]) -> Vector {
        let operands: &[&Vector] = &operands.iter().collect::<Vec<_>>();
        let (first, element) = (operands[0], operands[0].ty.element);
        let is_shift = matches!(op, Op::Shl | Op::Shr | Op::Rotl | Op::Rotr);
        if self.target.narrow_cost(op, element).is_none() || is_shift && operands[1].uniform.is_none() {
            return self.by_lanes(op, operands);
        }
        let (ty, bits) = (first.ty.with_element(op.result(element)), common_bits(operands));
        match op {
            Op::Cast(to) => self.cast_vector(first, to),
            // As for a scalar, this asks for registers of its own.
            Op::Bitcast(to) if to == element && first.uniform.is_none() => {
                self.by_parts(operands, bits, ty, |out, parts| out.builder.ins().bor(parts[0], parts[0]))
            }
            Op::Bitcast(to) if to == element => {
                let copy = self.builder.ins().bor(first.parts[0], first.parts[0]);
                Vector { parts: first.parts.iter().map(|_| copy).collect(), ..*first }
            }
            Op::Bitcast(to) => {
                self.by_parts(operands, bits, ty, |out, parts| out.reinterpret(register_of(scalar_type(to)), parts[0]))
            }
            _ if is_shift => {
                let count = self.lane(operands[1], 0);
                self.by_parts(&[first], bits, ty, |out, parts| out.shift(op, element, parts[0], count))
            }
            Op::MulHigh => self.multiply_high(first, operands[1]),
            _ => {
                let bound = operands.iter().enumerate().find_map(|(k, operand)| Some((k, operand.constant?)));
                self.by_parts(operands, bits, ty, |out, parts| out.register_op(op, element, parts, bound))
            }
        }
    }

    fn by_lanes(&mut self, op: Op, operands: &[&Vector]) -> Vector {
        let ty = operands[0].ty;
        let compute = |lane| {
            let scalars: Vec<_> = operands.iter().map(|operand| self.lane(operand, lane)).collect();
            self.scalar_op(op, ty.element, &scalars)
        };
        let lanes: Vec<_> = (0..ty.lanes).map(compute).collect();
        self.pack(ty.with_element(op.result(ty.element)), &lanes)
    }

    /// `constant` is an operand that is one, with its place.
    fn register_op(&mut self, op: Op, element: Scalar, parts: &[Value], constant: Option<(usize, Constant)>) -> Value {
        match (op, constant) {
            (Op::Ne, _) if element == Scalar::Bool => self.builder.ins().bxor(parts[0], parts[1]),
            (Op::Eq, _) if element == Scalar::Bool => {
                let differ = self.builder.ins().bxor(parts[0], parts[1]);
                self.builder.ins().bnot(differ)
            }
            (Op::Mul, _) if element.bits() == 8 && self.is_x86() => self.multiply_bytes(parts[0], parts[1]),
            (Op::Popcount, _) => self.count_bits(element, parts[0]),
            (Op::Min | Op::Max, Some((k, bound))) if element.is_float() && self.is_x86() => {
                self.clamp(op, parts[1 - k], parts[k], bound).unwrap_or_else(|| self.plain_op(op, element, parts))
            }
            _ => self.plain_op(op, element, parts),
        }
    }

    /// `minps` and `maxps` give their second operand for a NaN and for two zeros. Against a constant that is nearly
    /// always the language's answer, which otherwise takes eight instructions.
    fn clamp(&mut self, op: Op, value: Value, bound: Value, known: Constant) -> Option<Value> {
        let known = known.to_float();
        if known.is_nan() || known == 0.0 && known.is_sign_negative() {
            return None;
        }
        let (less, greater) = if op == Op::Min { (bound, value) } else { (value, bound) };
        let is_past = self.builder.ins().fcmp(FloatCC::LessThan, less, greater);
        let is_past = self.reinterpret(self.type_of(value), is_past);
        let result = self.builder.ins().bitselect(is_past, bound, value);
        // Adding +0 turns -0 into +0, and changes nothing else.
        Some(if op == Op::Max && known == 0.0 { self.builder.ins().fadd(result, bound) } else { result })
    }

    fn shift(&mut self, op: Op, element: Scalar, value: Value, count: Value) -> Value {
        if matches!(op, Op::Shl | Op::Shr) {
            return self.plain_op(op, element, &[value, count]);
        }
        let rest = match self.known_integer(count, element) {
            Some(count) => self.constant(Constant::integer(element, -count)),
            None => self.builder.ins().ineg(count),
        };
        let (left, right) = if op == Op::Rotl { (count, rest) } else { (rest, count) };
        let (high, low) = (self.builder.ins().ishl(value, left), self.builder.ins().ushr(value, right));
        self.builder.ins().bor(high, low)
    }

    /// x86-64 multiplies no bytes, so the even and the odd ones each go through a product of 16-bit lanes.
    fn multiply_bytes(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|value| self.reinterpret(types::I16X8, value));
        let (low_bytes, high_bytes) = (self.repeated(types::I16X8, 0x00FF), self.repeated(types::I16X8, 0xFF00));
        let even = self.builder.ins().imul(a, b);
        let even = self.builder.ins().band(even, low_bytes);
        let (odd_a, odd_b) = (self.builder.ins().ushr_imm_u(a, 8), self.builder.ins().band(b, high_bytes));
        let odd = self.builder.ins().imul(odd_a, odd_b);
        let both = self.builder.ins().bor(even, odd);
        self.reinterpret(types::I8X16, both)
    }

    fn multiply_high(&mut self, a: &Vector, b: &Vector) -> Vector {
        let element = a.ty.element;
        let wide = Scalar::integer(2 * element.bits(), element.is_signed());
        let (a, b) = (self.cast_vector(a, wide), self.cast_vector(b, wide));
        let high = self.by_parts(&[&a, &b], a.bits, a.ty, |out, parts| {
            let product = out.builder.ins().imul(parts[0], parts[1]);
            out.builder.ins().ushr_imm_u(product, i64::from(element.bits()))
        });
        self.cast_vector(&high, element)
    }

    /// Counts in each byte, then adds neighbours until the lanes are wide enough.
    fn count_bits(&mut self, element: Scalar, value: Value) -> Value {
        let bytes = self.reinterpret(types::I8X16, value);
        let mut counts = self.builder.ins().popcnt(bytes);
        while self.type_of(counts).lane_bits() < element.bits() {
            let (low, high) = (self.builder.ins().uwiden_low(counts), self.builder.ins().uwiden_high(counts));
            counts = self.builder.ins().iadd_pairwise(low, high);
        }
        counts
    }
}
