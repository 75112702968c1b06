//! The legalizer: a vector of any number of lanes becomes one or more 128-bit registers.
//!
//! A vector that is smaller than a register stands in its low lanes; the others hold anything, and never reach memory.
//! A vector of `bool` is a mask, whose lanes are all ones or all zeros. It keeps the width of the comparison that made
//! it until a use needs another, and crosses calls and variables as bytes.
//!
//! `Target::narrow_cost` says which operators have vector code. The others go lane by lane.

mod across;
mod cast;
mod lanes;
mod memory;
mod ops;

use cranelift_codegen::ir::{self, ConstantData, Endianness, InstBuilder, MemFlagsData, Value, types};
use smallvec::SmallVec;

use super::emitter::Emitter;
use super::scalar::{integer_type, scalar_type};
use crate::base::semantics::{Constant, Scalar, Type};

const REGISTER_BITS: u32 = 128;

pub type Parts = SmallVec<[Value; 4]>;

#[derive(Clone)]
pub struct Vector {
    ty: Type,
    parts: Parts,
    /// The width of a lane, which for a mask is not the element's.
    bits: u32,
    /// The scalar that every lane is known to hold.
    uniform: Option<Value>,
    constant: Option<Constant>,
}

impl Vector {
    pub fn new(ty: Type, parts: Parts) -> Vector {
        Vector::with_bits(ty, parts, ty.element.bits())
    }

    pub fn with_bits(ty: Type, parts: Parts, bits: u32) -> Vector {
        Vector { ty, parts, bits, uniform: None, constant: None }
    }

    fn is_mask(&self) -> bool {
        self.ty.element == Scalar::Bool
    }
}

fn part_count(lanes: u8, bits: u32) -> usize {
    (u32::from(lanes) * bits).div_ceil(REGISTER_BITS) as usize
}

fn register_of(lane: ir::Type) -> ir::Type {
    lane.by(REGISTER_BITS / lane.bits()).expect("each lane type has a 128-bit vector")
}

fn integer_register(bits: u32) -> ir::Type {
    register_of(integer_type(bits))
}

/// Cranelift's types for a value of any type, scalar too, that crosses a jump, a call or a variable.
pub fn carriers(ty: Type) -> impl ExactSizeIterator<Item = ir::Type> {
    let lane = scalar_type(ty.element);
    std::iter::repeat_n(if ty.is_vector() { register_of(lane) } else { lane }, part_count(ty.lanes, lane.bits()))
}

impl Emitter<'_, '_> {
    fn carried_parts(&mut self, vector: &Vector) -> Parts {
        self.parts_at(vector, vector.ty.element.bits())
    }

    /// A register with these bits in every lane.
    pub fn repeated(&mut self, register: ir::Type, bits: u64) -> Value {
        let lane = &bits.to_le_bytes()[..register.lane_bits() as usize / 8];
        let bytes = ConstantData::from(lane.repeat(register.lane_count() as usize));
        let constant = self.builder.func.dfg.constants.insert(bytes);
        self.builder.ins().vconst(register, constant)
    }

    fn reinterpret(&mut self, register: ir::Type, value: Value) -> Value {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.type_of(value) == register { value } else { self.builder.ins().bitcast(register, flags, value) }
    }

    /// Lane `k` of the result is lane `source(k)` of `a` and `b` laid end to end.
    fn shuffle(&mut self, register: ir::Type, [a, b]: [Value; 2], source: impl Fn(u32) -> u32) -> Value {
        let width = register.lane_bits() / 8;
        let bytes: Vec<u8> = (0..16).map(|byte| (source(byte / width) * width + byte % width) as u8).collect();
        let mask = self.builder.func.dfg.immediates.push(bytes.into());
        let [a, b] = [a, b].map(|value| self.reinterpret(types::I8X16, value));
        let shuffled = self.builder.ins().shuffle(a, b, mask);
        self.reinterpret(register, shuffled)
    }
}
