//! Loads and stores, which touch exactly the vector's own bytes.

use cranelift_codegen::ir::{InstBuilder, Value};

use super::{REGISTER_BITS, Vector, carriers, integer_register};
use crate::back::codegen::emitter::{ACCESS, Emitter, WORD};
use crate::back::codegen::scalar::{integer_type, scalar_type};
use crate::base::semantics::{Scalar, Type};
use crate::config::target::Cpu;

fn total_bits(ty: Type) -> u32 {
    u32::from(ty.lanes) * ty.element.bits()
}

impl Emitter<'_, '_> {
    pub fn load_vector(&mut self, ty: Type, base: Value, offset: i32) -> Vector {
        let load_part = |(index, register): (usize, cranelift_codegen::ir::Type)| {
            let (base, offset) = self.part_address(base, offset, index);
            let part = match total_bits(ty) {
                // Cranelift folds a load into `cmpps` and `cmppd` even where, without AVX, they fault unless it is
                // aligned. It folds nothing through a change of type.
                REGISTER_BITS.. if self.is_x86() && self.target.cpu < Cpu::X86V3 => {
                    let other = if register.lane_bits() == 64 { 32 } else { 64 };
                    let part = self.builder.ins().load(integer_register(other), ACCESS, base, offset);
                    self.reinterpret(register, part)
                }
                REGISTER_BITS.. => self.builder.ins().load(register, ACCESS, base, offset),
                bits => {
                    let whole = self.builder.ins().load(integer_type(bits), ACCESS, base, offset);
                    let whole = self.resize(whole, integer_type(bits.max(32)), false);
                    let part = self.builder.ins().scalar_to_vector(integer_register(bits.max(32)), whole);
                    self.reinterpret(register, part)
                }
            };
            self.flip_if_bool(ty, part)
        };
        Vector::new(ty, carriers(ty).enumerate().map(load_part).collect())
    }

    pub fn store_vector(&mut self, vector: &Vector, base: Value, offset: i32) {
        for (index, part) in self.carried_parts(vector).into_iter().enumerate() {
            let mut value = self.flip_if_bool(vector.ty, part);
            if let bits @ ..REGISTER_BITS = total_bits(vector.ty) {
                value = self.reinterpret(integer_register(bits), value);
                value = self.builder.ins().extractlane(value, 0);
            }
            let (base, offset) = self.part_address(base, offset, index);
            self.builder.ins().store(ACCESS, value, base, offset);
        }
    }

    /// The address of each lane's element. That of a lane outside the mask is on the stack, so no branch is needed.
    fn lane_addresses(&mut self, ty: Type, base: Value, mask: &Vector, offsets: Option<&Vector>) -> Vec<Value> {
        let (spare, bytes) = (self.store_words(&[], 1), i64::from(ty.element.bytes()));
        let address = |lane: u8| {
            let offset = offsets.map(|offsets| self.lane(offsets, lane));
            let offset = offset.map(|offset| self.resize(offset, WORD, true)).unwrap_or_else(|| self.word(lane));
            let (distance, is_active) = (self.builder.ins().imul_imm_s(offset, bytes), self.lane(mask, lane));
            let address = self.builder.ins().iadd(base, distance);
            self.builder.ins().select(is_active, address, spare)
        };
        (0..ty.lanes).map(address).collect()
    }

    pub fn load_masked(&mut self, ty: Type, base: Value, mask: &Vector, offsets: Option<&Vector>) -> Vector {
        let addresses = self.lane_addresses(ty, base, mask, offsets);
        let load = |address| {
            let value = self.builder.ins().load(scalar_type(ty.element), ACCESS, address, 0);
            if ty.element == Scalar::Bool { self.truth_of_byte(value) } else { value }
        };
        let lanes: Vec<_> = addresses.into_iter().map(load).collect();
        self.pack(ty, &lanes)
    }

    pub fn store_masked(&mut self, base: Value, mask: &Vector, vector: &Vector) {
        for (lane, address) in (0..).zip(self.lane_addresses(vector.ty, base, mask, None)) {
            let value = self.lane(vector, lane);
            self.builder.ins().store(ACCESS, value, address, 0);
        }
    }

    /// True is 1 in memory and -1 in a mask.
    fn flip_if_bool(&mut self, ty: Type, part: Value) -> Value {
        if ty.element == Scalar::Bool { self.builder.ins().ineg(part) } else { part }
    }

    fn part_address(&mut self, base: Value, offset: i32, index: usize) -> (Value, i32) {
        let distance = 16 * index as i32;
        match offset.checked_add(distance) {
            Some(offset) => (base, offset),
            None => (self.builder.ins().iadd_imm_s(base, i64::from(offset)), distance),
        }
    }
}
