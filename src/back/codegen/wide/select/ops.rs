//! Operators: by the machine's own instructions where it has them, else by way of other operators, else lane by lane.

use std::cmp::Reverse;

use iced_x86::Mnemonic;

use super::value::{Form, Value};
use super::{Selector, is_general, signed, unsigned};
use crate::base::semantics::Op::{self, *};
use crate::base::semantics::{Scalar, Type};

impl Selector<'_> {
    pub fn op(&mut self, op: Op, operands: &[&Value]) -> Value {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        if let Some(constants) = operands.iter().map(|operand| operand.known()).collect::<Option<Vec<_>>>() {
            return Value::constant(a.ty.with_element(op.result(a.ty.element)), op.apply(&constants));
        }
        // Of two vector registers, the older is likelier to be on the stack.
        let rank = |value: &Value| {
            let birth = value.birth().filter(|_| !is_general(value.ty));
            (value.prefers_last(), is_general(value.ty) && value.known().is_some(), Reverse(birth))
        };
        let direct = match op {
            Gt => Some(self.op(Lt, &[b, a])),
            Ge => Some(self.op(Le, &[b, a])),
            _ if op.is_commutative() && rank(a) > rank(b) => Some(self.op(op, &[b, a])),
            Cast(to) => self.cast(a, to),
            Bitcast(to) => Some(self.bitcast(a, to)),
            _ if a.ty.element == Scalar::Bool => Some(self.logic(op, a, b)),
            Eq | Ne | Lt | Le if a.ty.is_vector() => Some(self.compare_lanes(op, a, b, None)),
            Eq | Ne | Lt | Le => Some(self.compare(op, a, b)),
            _ if a.ty.element.is_float() => Some(self.float_op(op, operands)),
            _ if a.ty.is_vector() => self.packed_op(op, a, b).or_else(|| self.expand(op, a, b)),
            _ => self.general_op(op, a, b).or_else(|| self.expand(op, a, b)),
        };
        direct.unwrap_or_else(|| self.by_lanes(op, operands))
    }

    /// With an integer constant as the second operand.
    pub fn by(&mut self, op: Op, value: &Value, constant: i128) -> Value {
        self.op(op, &[value, &Value::integer(value.ty, constant)])
    }

    pub fn to(&mut self, value: &Value, element: Scalar) -> Value {
        self.op(Cast(element), &[value])
    }

    /// `then` where `left op right` holds.
    pub fn choose(&mut self, op: Op, [left, right]: [&Value; 2], then: &Value, otherwise: &Value) -> Value {
        let condition = self.op(op, &[left, right]);
        self.select(&condition, then, otherwise)
    }

    fn by_lanes(&mut self, op: Op, operands: &[&Value]) -> Value {
        let ty = operands[0].ty;
        assert!(ty.is_vector(), "every operator has scalar code");
        let compute = |lane| {
            let scalars: Vec<_> = operands.iter().map(|operand| self.lane(operand, lane)).collect();
            self.op(op, &scalars.iter().collect::<Vec<_>>())
        };
        let lanes: Vec<_> = (0..ty.lanes).map(compute).collect();
        self.pack(ty.with_element(op.result(ty.element)), &lanes)
    }

    /// An integer operator in terms of others, for scalars and vectors alike.
    fn expand(&mut self, op: Op, a: &Value, b: &Value) -> Option<Value> {
        let (ty, element) = (a.ty, a.ty.element);
        let bits = i128::from(element.bits());
        Some(match op {
            Div | Rem | Clz if ty.is_vector() => return None,
            Neg => self.op(Sub, &[&Value::integer(ty, 0), a]),
            Not => self.by(Xor, a, -1),
            Abs if !element.is_signed() => a.clone(),
            Abs => {
                let a = self.loaded(a);
                let negated = self.op(Neg, &[&a]);
                self.op(Max, &[&a, &negated])
            }
            Min | Max => {
                let (a, b) = (self.loaded(a), self.loaded(b));
                self.choose(Lt, if op == Min { [&a, &b] } else { [&b, &a] }, &a, &b)
            }
            Rotl | Rotr => {
                let (a, count) = (self.view_as(a, unsigned(element)), self.view_as(b, unsigned(element)));
                let (a, rest) = (self.loaded(&a), self.op(Neg, &[&count]));
                let (left, right) = if op == Rotl { (count, rest) } else { (rest, count) };
                let (high, low) = (self.op(Shl, &[&a, &left]), self.op(Shr, &[&a, &right]));
                let both = self.op(Or, &[&high, &low]);
                self.view(&both, ty)
            }
            Shr if ty.is_vector() && element.is_signed() && (bits == 64 || b.known().is_some()) => {
                self.shift_signed(a, b)
            }
            Shl | Shr
                if ty.is_vector()
                    && bits == 8
                    && let Some(count) = b.known() =>
            {
                let (pairs, count) = (self.view_as(a, Scalar::U16), i128::from(count.bits() % 8));
                let shifted = self.by(op, &pairs, count);
                let shifted = self.view(&shifted, ty);
                self.by(And, &shifted, if op == Shl { 0xFF << count } else { 0xFF >> count })
            }
            Mul if bits == 64 => self.multiply_words(a, b),
            MulHigh if ty.is_vector() && bits == 32 => self.multiply_high_halves(a, b),
            MulHigh if bits == 64 => self.multiply_high_words(a, b),
            Popcount if ty.is_vector() => self.count_bits(a),
            Ctz => {
                let a = self.loaded(a);
                let (zeros, less) = (self.op(Not, &[&a]), self.by(Sub, &a, 1));
                let trailing = self.op(And, &[&zeros, &less]);
                self.op(Popcount, &[&trailing])
            }
            _ => self.widened(op, a, b),
        })
    }

    /// Computes at twice the width, or more.
    fn widened(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let element = a.ty.element;
        let wide_bits = (2 * element.bits()).max(if a.ty.is_vector() { 16 } else { 32 });
        let (bits, wide) = (i128::from(element.bits()), Scalar::integer(wide_bits, element.is_signed()));
        let result = if let Popcount | Clz = op {
            let a = self.view_as(a, unsigned(element));
            let a = self.to(&a, wide);
            let count = self.op(op, &[&a]);
            if op == Clz { self.by(Sub, &count, i128::from(wide_bits) - bits) } else { count }
        } else {
            let b = if let Shl | Shr = op { &self.by(And, b, bits - 1) } else { b };
            let (a, b) = (self.to(a, wide), self.to(b, wide));
            let result = self.op(if op == MulHigh { Mul } else { op }, &[&a, &b]);
            if op == MulHigh { self.by(Shr, &result, bits) } else { result }
        };
        self.to(&result, element)
    }

    /// Shifts in zeros, then extends the sign from where it has got to.
    fn shift_signed(&mut self, a: &Value, count: &Value) -> Value {
        let (ty, element) = (a.ty, unsigned(a.ty.element));
        let (a, count) = (self.view_as(a, element), self.view_as(count, element));
        let sign = self.op(Shr, &[&Value::integer(a.ty, 1 << (element.bits() - 1)), &count]);
        let shifted = self.op(Shr, &[&a, &count]);
        let flipped = self.op(Xor, &[&shifted, &sign]);
        let extended = self.op(Sub, &[&flipped, &sign]);
        self.view(&extended, ty)
    }

    /// The low and the high half of each 64-bit lane, the low one with garbage above it.
    fn halves(&mut self, value: &Value) -> [Value; 2] {
        let low = self.view_as(value, Scalar::U64);
        let low = self.loaded(&low);
        let high = self.by(Shr, &low, 32);
        [low, high]
    }

    fn multiply_words(&mut self, a: &Value, b: &Value) -> Value {
        let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
        let (left, right) =
            (self.multiply_halves(&a_high, &b_low, false), self.multiply_halves(&a_low, &b_high, false));
        let middle = self.op(Add, &[&left, &right]);
        let (high, low) = (self.by(Shl, &middle, 32), self.multiply_halves(&a_low, &b_low, false));
        let product = self.op(Add, &[&high, &low]);
        self.view(&product, a.ty)
    }

    fn multiply_high_halves(&mut self, a: &Value, b: &Value) -> Value {
        let ([a_even, a_odd], [b_even, b_odd]) = (self.halves(a), self.halves(b));
        let is_signed = a.ty.element.is_signed();
        let (even, odd) =
            (self.multiply_halves(&a_even, &b_even, is_signed), self.multiply_halves(&a_odd, &b_odd, is_signed));
        let (even, odd) = (self.by(Shr, &even, 32), self.by(And, &odd, -1 << 32));
        let both = self.op(Or, &[&even, &odd]);
        self.view(&both, a.ty)
    }

    fn multiply_high_words(&mut self, a: &Value, b: &Value) -> Value {
        let (a, b) = (self.loaded(a), self.loaded(b));
        let ([a_low, a_high], [b_low, b_high]) = (self.halves(&a), self.halves(&b));
        let mut multiply_add = |x: &Value, y: &Value, carried: &dyn Fn(&mut Self) -> Value| {
            let (product, carry) = (self.multiply_halves(x, y, false), carried(self));
            self.op(Add, &[&product, &carry])
        };
        let first = multiply_add(&a_high, &b_low, &|out| {
            let lowest = out.multiply_halves(&a_low, &b_low, false);
            out.by(Shr, &lowest, 32)
        });
        let second = multiply_add(&a_low, &b_high, &|out| out.by(And, &first, 0xFFFF_FFFF));
        let high = multiply_add(&a_high, &b_high, &|out| {
            let carries = [&first, &second].map(|sum| out.by(Shr, sum, 32));
            out.op(Add, &[&carries[0], &carries[1]])
        });
        let mut high = self.view(&high, a.ty);
        // A negative operand was read as 2^64 more than it is.
        for (x, y) in [(&a, &b), (&b, &a)] {
            if x.ty.element.is_signed() && x.known().is_none_or(|constant| constant.to_integer() < 0) {
                let sign = self.by(Shr, x, 63);
                let excess = self.op(And, &[&sign, y]);
                high = self.op(Sub, &[&high, &excess]);
            }
        }
        high
    }

    /// Adds neighbouring fields of 1, 2, 4 … bits.
    fn count_bits(&mut self, value: &Value) -> Value {
        let part = Type { lanes: self.part_bytes(value.ty) / value.ty.element.bytes() as u8, ..value.ty };
        let parts = self.parts(value);
        let count = |place| {
            let counts = self.count_bits_of_part(&Value::new(part, [place]));
            self.only(&counts)
        };
        Value::new(value.ty, parts.into_iter().map(count))
    }

    /// Looks up each half of a byte in a register, and adds up the bytes of each lane (Muła, Kurz and Lemire, 2018).
    fn count_bits_of_part(&mut self, value: &Value) -> Value {
        let (ty, bytes) = (value.ty, self.part_bytes(value.ty).max(16));
        let table = self.constant((0..bytes).map(|place| (place % 16).count_ones() as u8).collect());
        let pairs = self.view_as(value, Scalar::U16);
        let low = self.loaded(&pairs);
        let halves = [self.by(Shr, &low, 4), low].map(|half| {
            let half = self.by(And, &half, 0x0F0F);
            let table = Value::in_reg(half.ty, table);
            let counts = self.packed(Mnemonic::Vpshufb, &[&table, &half]);
            self.view_as(&counts, Scalar::U8)
        });
        let mut counts = self.op(Add, &halves.each_ref());
        let sums: &[_] = match ty.element.bits() {
            8 => &[],
            16 => &[(Mnemonic::Vpmaddubsw, Scalar::U8, 1)],
            32 => &[(Mnemonic::Vpmaddubsw, Scalar::U8, 1), (Mnemonic::Vpmaddwd, Scalar::U16, 1)],
            _ => &[(Mnemonic::Vpsadbw, Scalar::U8, 0)],
        };
        for &(mnemonic, element, operand) in sums {
            counts = self.view_as(&counts, element);
            counts = self.packed(mnemonic, &[&counts, &Value::integer(counts.ty, operand)]);
        }
        self.view(&counts, ty)
    }

    pub fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
        let ty = then.ty;
        if let Some(truth) = condition.known() {
            return if truth.is_true() { then } else { otherwise }.clone();
        }
        if is_general(ty) {
            return self.conditional_move(condition, then, otherwise);
        }
        if let Some(extreme) = self.chosen_extreme(condition, then, otherwise) {
            return extreme;
        }
        // A scalar float is chosen as the first lane of a vector.
        let element = if ty.element == Scalar::Bool { Scalar::U8 } else { ty.element };
        let lanes = Type { element, lanes: ty.lanes.max(2) };
        let (mut then, mut otherwise) = (self.view(then, lanes), self.view(otherwise, lanes));
        let mask = match &condition.form {
            _ if condition.ty.is_vector() => condition.clone(),
            Form::Test(test) if !ty.is_vector() && test.operands[0].ty == ty => {
                if test.is_negated {
                    std::mem::swap(&mut then, &mut otherwise);
                }
                let [left, right] = test.operands.each_ref().map(|operand| self.view(operand, lanes));
                self.op(test.op, &[&left, &right])
            }
            _ => {
                let truth = self.to(condition, signed(element));
                let truths = self.splat(lanes.with_element(signed(element)), &truth);
                self.by(Gt, &truths, 0)
            }
        };
        Value { ty, ..self.blend(&mask, &then, &otherwise) }
    }
}
