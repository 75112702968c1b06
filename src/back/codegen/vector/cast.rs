//! Casts between vectors. Lanes change their width one doubling or halving at a time.

use cranelift_codegen::ir::{InstBuilder, Value, types};
use smallvec::smallvec;

use super::{Parts, Vector, integer_register, part_count};
use crate::back::codegen::emitter::Emitter;
use crate::base::semantics::{Op, Scalar};

impl Emitter<'_, '_> {
    /// The registers of a vector, or those of a mask at any width.
    pub fn parts_at(&mut self, vector: &Vector, bits: u32) -> Parts {
        if bits == vector.bits {
            vector.parts.clone()
        } else if vector.uniform.is_some() {
            smallvec![self.reinterpret(integer_register(bits), vector.parts[0]); part_count(vector.ty.lanes, bits)]
        } else if bits > vector.bits {
            self.widen(vector.parts.clone(), vector.ty.lanes, bits, true)
        } else {
            let parts = self.truncate(vector.parts.clone(), bits.max(32));
            self.saturate(parts, Scalar::integer(bits, true))
        }
    }

    pub(super) fn cast_vector(&mut self, vector: &Vector, to: Scalar) -> Vector {
        let (from, lanes, parts) = (vector.ty.element, vector.ty.lanes, vector.parts.clone());
        let parts = match (from, to) {
            _ if from == to => return vector.clone(),
            (Scalar::Bool, _) => {
                self.parts_at(vector, to.bits()).into_iter().map(|mask| self.builder.ins().ineg(mask)).collect()
            }
            (Scalar::F32, Scalar::F64) => self.promote(&parts, lanes),
            (Scalar::F64, Scalar::F32) => self.join_halves(&parts, |out, part| out.builder.ins().fvdemote(part)),
            _ if from.is_float() => self.floats_to_integers(vector, to),
            _ if to.is_float() => self.integers_to_floats(vector, to),
            _ if to.bits() > from.bits() => self.widen(parts, lanes, to.bits(), from.is_signed()),
            _ => self.truncate(parts, to.bits()),
        };
        let mut result = Vector::new(vector.ty.with_element(to), parts);
        if let Some(lane) = vector.uniform.filter(|_| from.is_integer() && to.is_integer()) {
            // A shift count is often cast to the type of what it shifts.
            result.uniform = Some(self.scalar_op(Op::Cast(to), from, &[lane]));
        }
        result
    }

    fn lane_bits(&self, parts: &[Value]) -> u32 {
        self.type_of(parts[0]).lane_bits()
    }

    fn widen(&mut self, mut parts: Parts, lanes: u8, bits: u32, signed: bool) -> Parts {
        while self.lane_bits(&parts) < bits {
            let count = part_count(lanes, 2 * self.lane_bits(&parts));
            let half = |k: usize| match (k % 2, signed) {
                (0, true) => self.builder.ins().swiden_low(parts[k / 2]),
                (0, false) => self.builder.ins().uwiden_low(parts[k / 2]),
                (_, true) => self.builder.ins().swiden_high(parts[k / 2]),
                (_, false) => self.builder.ins().uwiden_high(parts[k / 2]),
            };
            parts = (0..count).map(half).collect();
        }
        parts
    }

    /// Makes one register of each two. A single one is paired with itself.
    fn by_pairs(&mut self, parts: &[Value], mut join: impl FnMut(&mut Self, [Value; 2]) -> Value) -> Parts {
        parts.chunks(2).map(|pair| join(self, [pair[0], pair[pair.len() - 1]])).collect()
    }

    /// Keeps the low `bits` of each lane that has more.
    fn truncate(&mut self, mut parts: Parts, bits: u32) -> Parts {
        // x86-64 has a quick shuffle only for 32-bit lanes.
        let shuffled_to = if self.is_x86() { bits.max(32) } else { bits };
        while self.lane_bits(&parts) > shuffled_to {
            let register = integer_register(self.lane_bits(&parts) / 2);
            parts = self.by_pairs(&parts, |out, pair| out.shuffle(register, pair, |lane| 2 * lane));
        }
        if self.lane_bits(&parts) <= bits {
            return parts;
        }
        // Below that it only saturates, so the lanes must first be brought into range.
        let (register, signed) = (self.type_of(parts[0]), bits == 16);
        for part in &mut parts {
            *part = if signed {
                let raised = self.builder.ins().ishl_imm_u(*part, 16);
                self.builder.ins().sshr_imm_u(raised, 16)
            } else {
                let low_byte = self.repeated(register, 0xFF);
                self.builder.ins().band(*part, low_byte)
            };
        }
        self.saturate(parts, Scalar::integer(bits, signed))
    }

    /// Clamps signed lanes of at most 32 bits into `to`.
    pub(super) fn saturate(&mut self, mut parts: Parts, to: Scalar) -> Parts {
        while self.lane_bits(&parts) > to.bits() {
            let signed = to.is_signed() || self.lane_bits(&parts) > 2 * to.bits();
            parts = self.by_pairs(&parts, |out, [a, b]| {
                if signed { out.builder.ins().snarrow(a, b) } else { out.builder.ins().unarrow(a, b) }
            });
        }
        parts
    }

    /// Doubles the width of 32-bit lanes with `convert`, which reads the low half of a register.
    fn split_halves(&mut self, parts: &[Value], lanes: u8, convert: impl Fn(&mut Self, Value) -> Value) -> Parts {
        let half = |k: usize| {
            let part = parts[k / 2];
            let low = if k % 2 == 1 { self.shuffle(self.type_of(part), [part; 2], |lane| lane | 2) } else { part };
            convert(self, low)
        };
        (0..part_count(lanes, 64)).map(half).collect()
    }

    /// Halves the width of 64-bit lanes with `convert`, which fills the low half of a register.
    fn join_halves(&mut self, parts: &[Value], convert: impl Fn(&mut Self, Value) -> Value) -> Parts {
        let halves: Parts = parts.iter().map(|&part| convert(self, part)).collect();
        if halves.len() == 1 {
            return halves;
        }
        self.by_pairs(&halves, |out, pair| out.shuffle(out.type_of(pair[0]), pair, |lane| lane + (lane & 2)))
    }

    fn promote(&mut self, parts: &[Value], lanes: u8) -> Parts {
        self.split_halves(parts, lanes, |out, part| out.builder.ins().fvpromote_low(part))
    }

    fn integers_to_floats(&mut self, vector: &Vector, to: Scalar) -> Parts {
        let from = vector.ty.element;
        let parts = self.widen(vector.parts.clone(), vector.ty.lanes, 32, from.is_signed());
        let signed = from.is_signed() || from.bits() < 32;
        let register = if to == Scalar::F32 { types::F32X4 } else { types::F64X2 };
        let convert = |out: &mut Self, part| {
            let ins = out.builder.ins();
            if signed { ins.fcvt_from_sint(register, part) } else { ins.fcvt_from_uint(register, part) }
        };
        if self.lane_bits(&parts) == to.bits() {
            return parts.into_iter().map(|part| convert(self, part)).collect();
        }
        self.split_halves(&parts, vector.ty.lanes, |out, part| {
            let wide = if signed { out.builder.ins().swiden_low(part) } else { out.builder.ins().uwiden_low(part) };
            convert(out, wide)
        })
    }

    fn floats_to_integers(&mut self, vector: &Vector, to: Scalar) -> Parts {
        let parts =
            if vector.bits < to.bits() { self.promote(&vector.parts, vector.ty.lanes) } else { vector.parts.clone() };
        let (register, signed) = (integer_register(self.lane_bits(&parts)), to.is_signed() || to.bits() < 32);
        let convert = |out: &mut Self, part| {
            let ins = out.builder.ins();
            if signed { ins.fcvt_to_sint_sat(register, part) } else { ins.fcvt_to_uint_sat(register, part) }
        };
        let parts = if register == types::I64X2 && to.bits() < 64 {
            // x86-64 knows this conversion only together with a narrowing against zero.
            self.join_halves(&parts, |out, part| {
                let (wide, zero) = (convert(out, part), out.zero(register));
                if signed { out.builder.ins().snarrow(wide, zero) } else { out.builder.ins().uunarrow(wide, zero) }
            })
        } else {
            parts.into_iter().map(|part| convert(self, part)).collect()
        };
        self.saturate(parts, to)
    }
}
