//! Conversions between types.

use iced_x86::Mnemonic::{self, *};

use super::Selector;
use super::value::{Form, Place, Value};
use crate::back::codegen::wide::machine::{Arg, Class};
use crate::base::semantics::Scalar::{self, Bool, F32, F64, I32, I64, U8, U32, U64};
use crate::base::semantics::{Op, Type};

impl Selector<'_> {
    pub fn bitcast(&mut self, value: &Value, to: Scalar) -> Value {
        if value.ty.is_vector() || value.ty.element.is_float() == to.is_float() {
            return self.view_as(value, to);
        }
        let reg = self.only_reg(value);
        if to.is_float() {
            return Value::in_reg(to.into(), self.first_lane(Place::Reg(reg), value.ty));
        }
        self.first_integer(reg, to)
    }

    /// `None` where a vector must be converted lane by lane.
    pub fn cast(&mut self, value: &Value, to: Scalar) -> Option<Value> {
        let (from, ty) = (value.ty.element, value.ty.with_element(to));
        Some(match (from, to) {
            _ if from == to => value.clone(),
            (Bool, _) if matches!(value.form, Form::Mask(..)) => {
                self.select(value, &Value::integer(ty, 1), &Value::integer(ty, 0))
            }
            (Bool, _) => {
                let bytes = self.view_as(value, U8);
                self.to(&bytes, to)
            }
            (F32, F64) if ty.is_vector() => self.convert(Vcvtps2pd, value, to),
            (F64, F32) if ty.is_vector() => self.convert(Vcvtpd2ps, value, to),
            (F32 | F64, F32 | F64) => {
                let source = Arg::Reg(self.only_reg(value), 16);
                Value::in_reg(ty, self.vector(if to == F64 { Vcvtss2sd } else { Vcvtsd2ss }, 16, &[source, source]))
            }
            (F32 | F64, _) => return self.float_to_integer(value, to),
            (_, F32 | F64) if ty.is_vector() => return self.lanes_to_float(value, to),
            (_, F32 | F64) => self.scalar_to_float(value, to),
            _ if to.bits() > from.bits() => self.extend(value, to),
            _ if to.bits() < from.bits() && ty.is_vector() => self.narrow(value, to),
            _ => self.view(value, ty),
        })
    }

    fn through(&mut self, value: &Value, between: Scalar, to: Scalar) -> Value {
        let between = self.to(value, between);
        self.to(&between, to)
    }

    /// Applies an instruction that changes the size of lanes to as many at a time as the larger side holds.
    fn convert(&mut self, mnemonic: Mnemonic, value: &Value, to: Scalar) -> Value {
        let (from, parts) = (value.ty.element, self.parts(value));
        let lanes = value.ty.lanes.min(self.register_bytes / from.bytes().max(to.bytes()) as u8);
        let (source_bytes, result_bytes) = (lanes * from.bytes() as u8, lanes * to.bytes() as u8);
        let convert_piece = |k: u8| {
            let source = match self.slice(&parts, value.ty, u32::from(k) * u32::from(source_bytes), source_bytes) {
                Place::Memory(memory) if result_bytes >= source_bytes.max(16) => Arg::Memory(memory, source_bytes),
                place => self.reg(place, Type { element: from, lanes }),
            };
            self.vector(mnemonic, result_bytes, &[source])
        };
        let pieces = (0..value.ty.lanes / lanes).map(convert_piece).collect();
        Value::new(value.ty.with_element(to), self.join(pieces, result_bytes).into_iter().map(Place::Reg))
    }

    fn extend(&mut self, value: &Value, to: Scalar) -> Value {
        let (from, is_signed) = (value.ty.element, value.ty.element.is_signed());
        if value.ty.is_vector() {
            let mnemonics = match is_signed {
                true => [Vpmovsxbw, Vpmovsxbd, Vpmovsxbq, Vpmovsxwd, Vpmovsxwq, Vpmovsxdq],
                false => [Vpmovzxbw, Vpmovzxbd, Vpmovzxbq, Vpmovzxwd, Vpmovzxwq, Vpmovzxdq],
            };
            return self.convert(mnemonics[size_pair(from, to)], value, to);
        }
        let source = match self.only(value) {
            Place::Reg(reg) if self.is_extended(reg, from) => return Value::in_reg(to.into(), reg),
            Place::Memory(memory) => Arg::Memory(memory, from.bytes() as u8),
            place => Arg::Reg(self.load(place, value.ty), from.bytes() as u8),
        };
        let (mnemonic, bytes) = match from {
            I32 => (Movsxd, 8),
            U32 => (Mov, 4),
            _ if is_signed => (Movsx, 8),
            _ => (Movzx, 4),
        };
        Value::in_reg(to.into(), self.make(mnemonic, Class::General, bytes, &[source]))
    }

    fn narrow(&mut self, value: &Value, to: Scalar) -> Value {
        let (ty, bytes) = (value.ty, self.part_bytes(value.ty));
        if self.code.has_avx512 {
            let mnemonics = [Vpmovwb, Vpmovdb, Vpmovqb, Vpmovdw, Vpmovqw, Vpmovqd];
            return self.convert(mnemonics[size_pair(to, ty.element)], value, to);
        }
        let (large, small) = (ty.element.bytes() as u8, to.bytes() as u8);
        let (parts, result_bytes) = (self.parts(value), bytes / large * small);
        let narrow_part = |place: Place| {
            if bytes == 32 && small == 4 {
                return self.permute(place, ty, |k| 2 * k);
            }
            let reg = self.load(place, ty);
            let gathered = self.shuffle_bytes(reg, bytes, |k| k / small * large + k % small);
            match result_bytes {
                _ if bytes <= 16 => gathered,
                16 => self.vector(Vpermq, 32, &[Arg::Reg(gathered, 32), Arg::Immediate(0b1000)]),
                _ => {
                    let upper = self.vector(Vextracti128, 16, &[Arg::Reg(gathered, 32), Arg::Immediate(1)]);
                    self.join(vec![gathered, upper], result_bytes / 2)[0]
                }
            }
        };
        let pieces = parts.into_iter().map(narrow_part).collect();
        Value::new(ty.with_element(to), self.join(pieces, result_bytes).into_iter().map(Place::Reg))
    }

    fn scalar_to_float(&mut self, value: &Value, to: Scalar) -> Value {
        let ty = Type::from(to);
        match value.ty.element {
            I32 | I64 => {
                let sources = [Arg::Reg(self.constant(Vec::new()), 16), self.only_reg_or_memory(value)];
                Value::in_reg(ty, self.vector(if to == F32 { Vcvtsi2ss } else { Vcvtsi2sd }, 16, &sources))
            }
            U64 => {
                // Halving keeps the lowest bit, which decides ties.
                let value = self.loaded(value);
                let (half, odd) = (self.by(Op::Shr, &value, 1), self.by(Op::And, &value, 1));
                let (half, whole) = (self.op(Op::Or, &[&half, &odd]), self.view_as(&value, I64));
                let (half, small) = (self.through(&half, I64, to), self.to(&whole, to));
                let large = self.op(Op::Add, &[&half, &half]);
                self.choose(Op::Lt, [&whole, &Value::integer(whole.ty, 0)], &large, &small)
            }
            _ => self.through(value, I64, to),
        }
    }

    fn lanes_to_float(&mut self, value: &Value, to: Scalar) -> Option<Value> {
        let from = value.ty.element;
        let mnemonics = match from {
            _ if from.bits() < 32 => return Some(self.through(value, I32, to)),
            I32 => [Vcvtdq2ps, Vcvtdq2pd],
            U32 if self.code.has_avx512 => [Vcvtudq2ps, Vcvtudq2pd],
            I64 if self.code.has_avx512 => [Vcvtqq2ps, Vcvtqq2pd],
            U64 if self.code.has_avx512 => [Vcvtuqq2ps, Vcvtuqq2pd],
            U32 => return Some(self.through(value, if to == F64 { U64 } else { F64 }, to)),
            // Going through `f64` would round twice.
            _ => return (to == F64).then(|| self.words_to_float(value)),
        };
        Some(self.convert(mnemonics[usize::from(to == F64)], value, to))
    }

    /// Each half becomes the low bits of a float with a known large value, which is then taken away exactly.
    fn words_to_float(&mut self, value: &Value) -> Value {
        let (low_unit, high_unit) = (2f64.powi(52), 2f64.powi(84));
        let (flipped, bias) = if value.ty.element.is_signed() { (1 << 31, 2f64.powi(63)) } else { (0, 0.0) };
        let words = self.view_as(value, U64);
        let words = self.loaded(&words);
        let (low, high) = (self.by(Op::And, &words, 0xFFFF_FFFF), self.by(Op::Shr, &words, 32));
        let low = self.by(Op::Or, &low, low_unit.to_bits().into());
        let high = self.by(Op::Xor, &high, i128::from(high_unit.to_bits()) + flipped);
        let (low, high) = (self.view_as(&low, F64), self.view_as(&high, F64));
        let high = self.op(Op::Sub, &[&high, &Value::float(high.ty, high_unit + bias + low_unit)]);
        self.op(Op::Add, &[&high, &low])
    }

    /// The instructions give the least signed or the greatest unsigned value for whatever is out of range.
    fn float_to_integer(&mut self, value: &Value, to: Scalar) -> Option<Value> {
        let (ty, (least, greatest)) = (value.ty.with_element(to), to.limits());
        let natural = if ty.is_vector() { I32 } else { I64 };
        if to.bits() < natural.bits() {
            let wide = self.to(value, natural);
            let wide = self.by(Op::Max, &wide, least);
            let wide = self.by(Op::Min, &wide, greatest);
            return Some(self.to(&wide, to));
        }
        let mnemonics = match to {
            I64 | U64 if !ty.is_vector() => [Vcvttss2si, Vcvttsd2si],
            I32 => [Vcvttps2dq, Vcvttpd2dq],
            _ if !self.code.has_avx512 => return None,
            U32 => [Vcvttps2udq, Vcvttpd2udq],
            I64 => [Vcvttps2qq, Vcvttpd2qq],
            _ => [Vcvttps2uqq, Vcvttpd2uqq],
        };
        let (mnemonic, value) = (mnemonics[usize::from(value.ty.element == F64)], self.loaded(value));
        let mut result = if ty.is_vector() {
            self.convert(mnemonic, &value, to)
        } else {
            let source = self.only_reg_or_memory(&value);
            Value::in_reg(ty, self.make(mnemonic, Class::General, 8, &[source]))
        };
        let (zero, top) = (Value::integer(ty, 0), Value::float(value.ty, 2f64.powi(to.bits() as i32 - 1)));
        if to.is_signed() {
            let result = self.choose(Op::Le, [&top, &value], &Value::integer(ty, greatest), &result);
            return Some(self.choose(Op::Le, [&value, &value], &result, &zero));
        }
        if !ty.is_vector() {
            let excess = self.op(Op::Sub, &[&value, &top]);
            let excess = self.through(&excess, I64, U64);
            let large = self.by(Op::Xor, &excess, 1 << 63);
            result = self.choose(Op::Le, [&top, &value], &large, &result);
        }
        Some(self.choose(Op::Lt, [&Value::float(value.ty, 0.0), &value], &result, &zero))
    }
}

/// The place of two sizes in the order 1-2, 1-4, 1-8, 2-4, 2-8, 4-8.
fn size_pair(small: Scalar, large: Scalar) -> usize {
    [0, 2, 3][small.bytes().ilog2() as usize] + large.bytes().ilog2() as usize - 1
}
