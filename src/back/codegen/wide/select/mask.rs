//! Truth values: comparisons of vectors, logic, and choosing lanes.

use std::rc::Rc;

use iced_x86::Mnemonic::*;

use super::packed::float_form;
use super::value::{Comparison, Form, Parts, Place, Value};
use super::{Selector, Usage, by_size, signed};
use crate::back::codegen::wide::machine::{Arg, Class};
use crate::base::semantics::{Op, Scalar, Type};
use crate::ir::linear::Reg;

fn mask_value(lanes: Type, parts: Parts) -> Value {
    Value { ty: lanes.with_element(Scalar::Bool), form: Form::Mask(signed(lanes.element), parts) }
}

pub fn mask_arg(place: Place) -> Arg {
    let Place::Reg(reg) = place else { unreachable!("a mask is in registers") };
    Arg::Reg(reg, 8)
}

impl Selector<'_> {
    /// Whether it has dealt with the operator: a comparison that waits, or the `And` that runs it under a mask.
    pub fn conjoin(&mut self, result: Reg, op: Op, regs: &[Reg]) -> bool {
        let ty = self.function.regs[regs[0]];
        let is_conjunct =
            matches!(self.usage.get(&result), Some(Usage { count: 1, travels: false, is_conjoined: true, .. }));
        if is_conjunct
            && matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Le)
            && ty.is_vector()
            && ty.element != Scalar::Bool
            && self.code.has_avx512
        {
            let operands = [regs[0], regs[1]].map(|reg| {
                let value = self.read(reg);
                self.loaded(&value)
            });
            self.conjuncts.insert(result, (op, operands));
            return true;
        }
        let Some(side) = regs.iter().rposition(|reg| self.conjuncts.contains_key(reg)) else { return false };
        let others = match self.conjuncts.remove(&regs[1 - side]) {
            Some((op, [a, b])) => self.compare_lanes(op, &a, &b, None),
            None => self.read(regs[1 - side]),
        };
        let (op, [a, b]) = self.conjuncts.remove(&regs[side]).expect("it was found");
        // To cut the other mask anew would cost more than the `And`.
        let both = match &others.form {
            Form::Mask(_, parts) if parts.len() == self.part_count(a.ty) as usize => {
                self.compare_lanes(op, &a, &b, Some(&others))
            }
            _ => {
                let own = self.compare_lanes(op, &a, &b, None);
                self.logic(Op::And, &others, &own)
            }
        };
        self.values.insert(result, both);
        true
    }

    /// Only AVX-512 can compare `within` some lanes.
    pub fn compare_lanes(&mut self, op: Op, a: &Value, b: &Value, within: Option<&Value>) -> Value {
        let (ty, element) = (a.ty, a.ty.element);
        let class = if self.code.has_avx512 { Class::Mask } else { Class::Vector };
        let predicate = Some(match op {
            Op::Eq => 0,
            Op::Lt => 1,
            Op::Le => 2,
            _ => 4,
        });
        let (mnemonic, operands, immediate) = match op {
            _ if element.is_float() => (float_form(ty, [INVALID, INVALID, Vcmpps, Vcmppd]), [a, b], predicate),
            _ if class == Class::Mask && element.is_signed() => {
                (by_size(element, [Vpcmpb, Vpcmpw, Vpcmpd, Vpcmpq]), [a, b], predicate)
            }
            _ if class == Class::Mask => (by_size(element, [Vpcmpub, Vpcmpuw, Vpcmpud, Vpcmpuq]), [a, b], predicate),
            Op::Eq => (by_size(element, [Vpcmpeqb, Vpcmpeqw, Vpcmpeqd, Vpcmpeqq]), [a, b], None),
            Op::Lt if element.is_signed() => (by_size(element, [Vpcmpgtb, Vpcmpgtw, Vpcmpgtd, Vpcmpgtq]), [b, a], None),
            Op::Lt => {
                let [a, b] = [a, b].map(|value| {
                    let flipped = self.by(Op::Xor, value, 1 << (element.bits() - 1));
                    self.view_as(&flipped, signed(element))
                });
                return self.op(Op::Lt, &[&a, &b]);
            }
            _ => {
                let opposite = self.op(if op == Op::Ne { Op::Eq } else { Op::Lt }, &[b, a]);
                return self.op(Op::Not, &[&opposite]);
            }
        };
        let Some(within) = within else { return mask_value(ty, self.each_part(mnemonic, class, &operands, immediate)) };
        let (masks, [left, right]) = (self.mask(within, signed(element)), operands.map(|operand| self.parts(operand)));
        let part = Type { lanes: self.part_bytes(ty) / element.bytes() as u8, ..ty };
        let compare = |k: usize| {
            let (mask, pair) = (self.load(masks[k], ty), [left[k], right[k]].map(|place| Value::new(part, [place])));
            let compared = self.each_part(mnemonic, class, &pair.each_ref(), immediate)[0];
            self.under(mask);
            compared
        };
        mask_value(ty, (0..masks.len()).map(compare).collect())
    }

    /// The parts of a vector of truths as `Form::Mask(lane, _)` has them.
    pub fn mask(&mut self, truths: &Value, lane: Scalar) -> Parts {
        let ty = truths.ty.with_element(lane);
        match &truths.form {
            Form::Mask(own, parts) if *own == lane => parts.clone(),
            Form::Mask(_, parts) if self.code.has_avx512 => self.cut_again(parts.clone(), ty),
            Form::Mask(..) => {
                let lanes = self.mask_as_lanes(truths, lane);
                self.parts(&lanes)
            }
            _ => {
                let bytes = Value::new(ty.with_element(Scalar::I8), self.parts(truths));
                let numbers = self.to(&bytes, lane);
                let mask = self.by(Op::Gt, &numbers, 0);
                self.mask(&mask, lane)
            }
        }
    }

    /// Joins or splits mask registers, until there is one for each part of a vector of `ty`.
    fn cut_again(&mut self, mut parts: Parts, ty: Type) -> Parts {
        let (lanes, count) = (usize::from(ty.lanes), self.part_count(ty) as usize);
        while parts.len() > count {
            let mnemonic = [Kunpckbw, Kunpckwd, Kunpckdq][(lanes / parts.len() / 8).ilog2() as usize];
            let join = |pair: &[Place]| self.make(mnemonic, Class::Mask, 8, &[pair[1], pair[0]].map(mask_arg));
            parts = parts.chunks(2).map(join).map(Place::Reg).collect();
        }
        let held = lanes / parts.len();
        let piece = |first: usize| match (parts[first / held], first % held) {
            (part, 0) => part,
            (part, shift) => {
                Place::Reg(self.make(Kshiftrq, Class::Mask, 8, &[mask_arg(part), Arg::Immediate(shift as i64)]))
            }
        };
        (0..lanes).step_by(lanes / count).map(piece).collect()
    }

    /// A mask as signed integers that are -1 or 0.
    pub fn mask_as_lanes(&mut self, mask: &Value, to: Scalar) -> Value {
        let Form::Mask(lane, ref parts) = mask.form else { unreachable!("only a mask has such lanes") };
        if !self.code.has_avx512 {
            return self.to(&Value::new(mask.ty.with_element(lane), parts.clone()), to);
        }
        let (ty, mnemonic) = (mask.ty.with_element(to), by_size(to, [Vpmovm2b, Vpmovm2w, Vpmovm2d, Vpmovm2q]));
        let parts = self.mask(mask, to).into_iter();
        Value::new(ty, parts.map(|part| Place::Reg(self.vector(mnemonic, self.part_bytes(ty), &[mask_arg(part)]))))
    }

    /// What came from an array, with any `bool` of another language brought to 0 or 1.
    pub fn accept_loaded(&mut self, value: Value) -> Value {
        if !self.function.loads_any_byte(value.ty) {
            return value;
        }
        if value.ty.is_vector() {
            return self.at_most_one(&value);
        }
        let byte = self.view_as(&value, Scalar::U8);
        self.by(Op::Ne, &byte, 0)
    }

    /// Clamps lanes that each hold a byte. AVX2 has no minimum of 64 bits, but the high halves are zero.
    pub fn at_most_one(&mut self, value: &Value) -> Value {
        let lanes = self.view_as(value, Scalar::integer(value.ty.element.bits().min(32), false));
        let clamped = self.by(Op::Min, &lanes, 1);
        self.view(&clamped, value.ty)
    }

    /// An operator on `bool`.
    pub fn logic(&mut self, op: Op, a: &Value, b: &Value) -> Value {
        let lane = match (op, &a.form, &b.form) {
            (Op::Ne, ..) => return self.op(Op::Xor, &[a, b]),
            (Op::Eq, ..) => {
                let differ = self.op(Op::Xor, &[a, b]);
                return self.op(Op::Not, &[&differ]);
            }
            (Op::Not, Form::Test(test), _) => {
                let opposite = Comparison { is_negated: !test.is_negated, ..Comparison::clone(test) };
                return Value { ty: a.ty, form: Form::Test(Rc::new(opposite)) };
            }
            (_, Form::Mask(first, _), Form::Mask(second, _)) if self.code.has_avx512 => *first.min(second),
            (_, Form::Mask(lane, _), _) | (_, _, Form::Mask(lane, _)) => *lane,
            (Op::Not, ..) if a.ty.is_vector() => return self.by(Op::Xor, a, 1),
            (Op::Not, ..) => {
                let byte = self.view_as(a, Scalar::U8);
                return self.by(Op::Eq, &byte, 0);
            }
            _ => {
                let (left, right) = (self.view_as(a, Scalar::U8), self.view_as(b, Scalar::U8));
                let bytes = self.op(op, &[&left, &right]);
                return self.view(&bytes, a.ty);
            }
        };
        let ty = a.ty.with_element(lane);
        let masks = [a, b].map(|value| self.mask(value, lane));
        if !self.code.has_avx512 {
            let lanes = masks.map(|parts| Value::new(ty, parts));
            let result = self.op(op, &lanes.each_ref()[..op.arity()]);
            return mask_value(ty, self.parts(&result));
        }
        let mnemonic = match op {
            Op::And => Kandq,
            Op::Or => Korq,
            Op::Xor => Kxorq,
            _ => Knotq,
        };
        let combine = |(&a, &b)| Place::Reg(self.make(mnemonic, Class::Mask, 8, &[a, b].map(mask_arg)[..op.arity()]));
        mask_value(ty, masks[0].iter().zip(&masks[1]).map(combine).collect())
    }

    pub fn any(&mut self, truths: &Value) -> Value {
        let lane = if let Form::Mask(lane, _) = truths.form { lane } else { Scalar::I8 };
        let in_part = self.part_bytes(truths.ty.with_element(lane)) / lane.bytes() as u8;
        let ty = Type { element: lane, lanes: in_part };
        let parts = self.mask(truths, lane).into_iter().map(|part| mask_value(ty, [part].into_iter().collect()));
        let merged = parts.reduce(|a, b| self.op(Op::Or, &[&a, &b])).expect("a vector has a part");
        let place = self.mask(&merged, lane)[0];
        let word = if self.code.has_avx512 {
            self.mask_bits(place, in_part)
        } else {
            let (source, bits) = (self.reg(place, ty), self.part_bytes(ty));
            let word = Value::in_reg(Scalar::U64.into(), self.make(Vpmovmskb, Class::General, 8, &[source]));
            if bits >= 16 { word } else { self.by(Op::And, &word, (1 << bits) - 1) }
        };
        self.by(Op::Ne, &word, 0)
    }

    /// The first bits of a mask register, with zeros above them.
    fn mask_bits(&mut self, place: Place, count: u8) -> Value {
        let (mnemonic, bytes) = [(Kmovb, 4), (Kmovw, 4), (Kmovd, 4), (Kmovq, 8)][(count.max(8) / 8).ilog2() as usize];
        let word = Value::in_reg(Scalar::U64.into(), self.make(mnemonic, Class::General, bytes, &[mask_arg(place)]));
        if count >= 8 { word } else { self.by(Op::And, &word, (1 << count) - 1) }
    }

    /// A scalar truth in all lanes.
    pub fn splat_truth(&mut self, ty: Type, truth: &Value) -> Value {
        let one = self.to(truth, Scalar::I64);
        let ones = self.op(Op::Neg, &[&one]);
        if self.code.has_avx512 {
            let source = Arg::Reg(self.only_reg(&ones), 8);
            return mask_value(
                ty.with_element(Scalar::I8),
                [Place::Reg(self.make(Kmovq, Class::Mask, 8, &[source]))].into_iter().collect(),
            );
        }
        let ones = self.to(&ones, Scalar::I32);
        let lanes = self.splat(ty.with_element(Scalar::I32), &ones);
        mask_value(lanes.ty, self.parts(&lanes))
    }

    pub fn bits(&mut self, truths: &Value) -> Value {
        if self.code.has_avx512 {
            let place = self.mask(truths, Scalar::I8)[0];
            return self.mask_bits(place, truths.ty.lanes);
        }
        let lane = match truths.form {
            Form::Mask(lane, _) if lane.bytes() >= 4 => lane,
            _ => Scalar::I8,
        };
        let ty = truths.ty.with_element(lane);
        let in_part = i128::from(self.part_bytes(ty)) / i128::from(lane.bytes());
        let mut word: Option<Value> = None;
        for (k, place) in (0..).zip(self.mask(truths, lane)) {
            let (mnemonic, source) = (by_size(lane, [Vpmovmskb, INVALID, Vmovmskps, Vmovmskpd]), self.reg(place, ty));
            let part = Value::in_reg(Scalar::U64.into(), self.make(mnemonic, Class::General, 8, &[source]));
            word = Some(word.map_or(part.clone(), |lower| {
                let higher = self.by(Op::Shl, &part, k * in_part);
                self.op(Op::Or, &[&lower, &higher])
            }));
        }
        let word = word.expect("a vector has a part");
        if self.part_bytes(ty) >= 16 { word } else { self.by(Op::And, &word, (1 << ty.lanes) - 1) }
    }

    pub fn blend(&mut self, truths: &Value, then: &Value, otherwise: &Value) -> Value {
        let (ty, bytes) = (then.ty, self.part_bytes(then.ty));
        let mnemonic = match (self.code.has_avx512, ty.element.is_float()) {
            (true, true) => float_form(ty, [INVALID, INVALID, Vblendmps, Vblendmpd]),
            (true, false) => by_size(ty.element, [Vpblendmb, Vpblendmw, Vpblendmd, Vpblendmq]),
            (false, true) => float_form(ty, [INVALID, INVALID, Vblendvps, Vblendvpd]),
            (false, false) => Vpblendvb,
        };
        let (masks, then, otherwise) = (self.mask(truths, signed(ty.element)), self.parts(then), self.parts(otherwise));
        let choose = |k: usize| {
            let (otherwise, then) = (self.reg(otherwise[k], ty), self.reg_or_memory(then[k], ty));
            let mask = self.load(masks[k], ty);
            if mask.class == Class::Vector {
                return self.vector(mnemonic, bytes, &[otherwise, then, Arg::Reg(mask, bytes)]);
            }
            let result = self.vector(mnemonic, bytes, &[otherwise, then]);
            self.under(mask);
            result
        };
        Value::new(ty, (0..masks.len()).map(choose).map(Place::Reg))
    }
}
