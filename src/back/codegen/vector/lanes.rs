//! Making vectors, taking them apart, and choosing between them.

use cranelift_codegen::ir::{InstBuilder, Value, types};
use smallvec::smallvec;

use super::{REGISTER_BITS, Vector, part_count, register_of};
use crate::back::codegen::emitter::Emitter;
use crate::back::codegen::scalar::scalar_type;
use crate::base::semantics::{Constant, Scalar, Type};
use crate::config::target::Cpu;

impl Emitter<'_, '_> {
    pub fn vector_constant(&mut self, ty: Type, value: Constant) -> Vector {
        let bits = if ty.element == Scalar::Bool { value.bits().wrapping_neg() } else { value.bits() };
        let part = self.repeated(register_of(scalar_type(ty.element)), bits);
        Vector { constant: Some(value), ..uniform(ty, part, self.constant(value)) }
    }

    pub fn splat(&mut self, ty: Type, value: Value) -> Vector {
        let lane = self.as_lane(ty.element, value);
        uniform(ty, self.builder.ins().splat(register_of(scalar_type(ty.element)), lane), value)
    }

    fn as_lane(&mut self, element: Scalar, value: Value) -> Value {
        if element == Scalar::Bool { self.builder.ins().ineg(value) } else { value }
    }

    pub fn pack(&mut self, ty: Type, lanes: &[Value]) -> Vector {
        let register = register_of(scalar_type(ty.element));
        let pack_part = |values: &[Value]| {
            let first = self.as_lane(ty.element, values[0]);
            let mut part = self.builder.ins().splat(register, first);
            for (index, &value) in (1u8..).zip(&values[1..]) {
                let lane = self.as_lane(ty.element, value);
                part = self.builder.ins().insertlane(part, lane, index);
            }
            part
        };
        Vector::new(ty, lanes.chunks(register.lane_count() as usize).map(pack_part).collect())
    }

    pub fn lane(&mut self, vector: &Vector, lane: u8) -> Value {
        match (vector.constant, vector.uniform) {
            (Some(value), _) if self.is_immediate(value) => return self.constant(value),
            (_, Some(value)) => return value,
            _ => {}
        }
        let in_part = (REGISTER_BITS / vector.bits) as u8;
        let value = self.builder.ins().extractlane(vector.parts[usize::from(lane / in_part)], lane % in_part);
        if !vector.is_mask() {
            return value;
        }
        let byte = self.resize(value, types::I8, false);
        self.builder.ins().band_imm_u(byte, 1)
    }

    pub fn any(&mut self, mask: &Vector) -> Value {
        if u32::from(mask.ty.lanes) * mask.bits < REGISTER_BITS {
            let lanes: Vec<_> = (0..mask.ty.lanes).map(|lane| self.lane(mask, lane)).collect();
            return lanes[1..].iter().fold(lanes[0], |any, &lane| self.builder.ins().bor(any, lane));
        }
        let parts: Vec<_> = mask.parts.iter().map(|&part| self.reinterpret(types::I8X16, part)).collect();
        let merged = parts[1..].iter().fold(parts[0], |merged, &part| self.builder.ins().bor(merged, part));
        self.builder.ins().vany_true(merged)
    }

    pub fn reverse(&mut self, vector: &Vector) -> Vector {
        // SSE2 has no shuffle for any order of narrow lanes.
        if self.is_x86() && self.target.cpu == Cpu::Baseline && vector.bits < 32 {
            let lanes: Vec<_> = (0..vector.ty.lanes).rev().map(|lane| self.lane(vector, lane)).collect();
            return self.pack(vector.ty, &lanes);
        }
        let used = u32::from(vector.ty.lanes).min(REGISTER_BITS / vector.bits);
        let reverse_part = |&part: &Value| self.shuffle(self.type_of(part), [part; 2], |lane| lane ^ (used - 1));
        Vector { parts: vector.parts.iter().rev().map(reverse_part).collect(), ..*vector }
    }

    pub fn select_lanes(&mut self, mask: &Vector, then: &Vector, otherwise: &Vector) -> Vector {
        self.by_parts(&[mask, then, otherwise], common_bits(&[then, otherwise]), then.ty, |out, parts| {
            let mask = out.reinterpret(out.type_of(parts[1]), parts[0]);
            out.builder.ins().bitselect(mask, parts[1], parts[2])
        })
    }

    pub fn select_vector(&mut self, condition: Value, then: &Vector, otherwise: &Vector) -> Vector {
        self.by_parts(&[then, otherwise], common_bits(&[then, otherwise]), then.ty, |out, parts| {
            out.builder.ins().select(condition, parts[0], parts[1])
        })
    }

    /// Computes each register of the result from the operands' registers at the same place, all with lanes of `bits`.
    pub(super) fn by_parts(
        &mut self,
        operands: &[&Vector],
        bits: u32,
        ty: Type,
        mut compute: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Vector {
        let operands: Vec<_> = operands.iter().map(|operand| self.parts_at(operand, bits)).collect();
        let part = |k: usize| compute(self, &operands.iter().map(|parts| parts[k]).collect::<Vec<_>>());
        Vector { bits, ..Vector::new(ty, (0..operands[0].len()).map(part).collect()) }
    }
}

fn uniform(ty: Type, part: Value, lane: Value) -> Vector {
    Vector { uniform: Some(lane), ..Vector::new(ty, smallvec![part; part_count(ty.lanes, ty.element.bits())]) }
}

/// The width at which to combine vectors of one type. Masks may differ: narrowing is cheaper than widening, and a
/// uniform mask has any width for nothing.
pub fn common_bits(vectors: &[&Vector]) -> u32 {
    let varying = vectors.iter().filter(|vector| vector.uniform.is_none());
    varying.map(|vector| vector.bits).min().unwrap_or(vectors[0].bits)
}
