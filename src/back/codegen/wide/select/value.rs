//! How a value is held, and how it gets into registers and into memory.
//!
//! A vector is cut into parts of one register each, and one that is smaller stands in the low lanes. Whatever a
//! register holds beyond its value, the upper bits of a narrow integer too, is garbage.

use std::rc::Rc;

use iced_x86::Mnemonic::*;
use smallvec::SmallVec;

use super::{Selector, by_size, is_general, signed};
use crate::back::codegen::wide::machine::{Arg, Class, Memory, VReg};
use crate::base::semantics::{Constant, Op, Scalar, Type};

#[derive(Clone, Copy)]
pub enum Place {
    Reg(VReg),
    Memory(Memory),
    /// One element in memory, for every lane.
    Broadcast(Memory),
    Immediate(i64),
}

pub type Parts = SmallVec<[Place; 2]>;

#[derive(Clone)]
pub enum Form {
    /// The same in every lane.
    Constant(Constant),
    /// A `bool` is a byte that holds 0 or 1.
    Parts(Parts),
    /// Truths, cut into parts as a vector of this signed integer type is. Each is a mask register under AVX-512, and
    /// otherwise has lanes of all ones or all zeros.
    Mask(Scalar, Parts),
    Test(Rc<Comparison>),
    /// An integer shifted left by at most 3.
    Scaled(VReg, u8),
}

/// `Eq`, `Lt` or `Le` on two scalars, which are not in memory unless a branch on it comes next.
#[derive(Clone)]
pub struct Comparison {
    pub op: Op,
    pub operands: [Value; 2],
    pub is_negated: bool,
}

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub form: Form,
}

impl Value {
    pub fn new(ty: Type, parts: impl IntoIterator<Item = Place>) -> Value {
        Value { ty, form: Form::Parts(parts.into_iter().collect()) }
    }

    pub fn in_reg(ty: Type, reg: VReg) -> Value {
        Value::new(ty, [Place::Reg(reg)])
    }

    pub fn constant(ty: Type, constant: Constant) -> Value {
        Value { ty, form: Form::Constant(constant) }
    }

    pub fn integer(ty: Type, value: i128) -> Value {
        Value::constant(ty, Constant::integer(ty.element, value))
    }

    pub fn float(ty: Type, value: f64) -> Value {
        Value::constant(ty, Constant::float(ty.element, value))
    }

    pub fn known(&self) -> Option<Constant> {
        if let Form::Constant(constant) = self.form { Some(constant) } else { None }
    }

    /// The number of its first register. A lower one was made earlier.
    pub fn birth(&self) -> Option<u32> {
        let Form::Parts(parts) = &self.form else { return None };
        if let Place::Reg(reg) = parts[0] { Some(reg.number) } else { None }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(&self.form, Form::Parts(parts) if matches!(parts[0], Place::Memory(_)))
    }

    /// Whether it can be an instruction's last operand for free.
    pub fn prefers_last(&self) -> bool {
        match &self.form {
            Form::Parts(parts) => !matches!(parts[0], Place::Reg(_)),
            Form::Constant(_) | Form::Scaled(..) => true,
            Form::Mask(..) | Form::Test(_) => false,
        }
    }
}

impl Memory {
    pub fn plus(self, bytes: u32) -> Memory {
        Memory { offset: self.offset + bytes as i32, ..self }
    }
}

/// A constant as the source of an instruction on so many bytes of memory. One of 16 bits would stall the decoder.
pub fn as_immediate(place: Place, bytes: u8) -> Option<Arg> {
    match (place, bytes) {
        (Place::Immediate(value), 1) => Some(Arg::Immediate(value & 0xFF)),
        (Place::Immediate(value), 4 | 8) if i32::try_from(value).is_ok() => Some(Arg::Immediate(value)),
        _ => None,
    }
}

fn total_bytes(ty: Type) -> u32 {
    ty.element.bytes() * u32::from(ty.lanes)
}

impl Selector<'_> {
    pub fn part_bytes(&self, ty: Type) -> u8 {
        total_bytes(ty).min(self.register_bytes.into()) as u8
    }

    pub fn part_count(&self, ty: Type) -> u32 {
        total_bytes(ty).div_ceil(self.register_bytes.into())
    }

    /// The size of the register that instructions name for a part.
    pub fn working_bytes(&self, ty: Type) -> u8 {
        if is_general(ty) { self.part_bytes(ty).max(4) } else { self.part_bytes(ty) }
    }

    pub fn in_memory(&self, ty: Type, memory: Memory) -> Value {
        Value::new(ty, (0..self.part_count(ty)).map(|k| Place::Memory(memory.plus(k * u32::from(self.register_bytes)))))
    }

    pub fn parts(&mut self, value: &Value) -> Parts {
        let ty = value.ty;
        let place = match value.form {
            Form::Parts(ref parts) => return parts.clone(),
            Form::Mask(..) => {
                let bytes = self.mask_as_lanes(value, Scalar::I8);
                let bytes = self.op(Op::Abs, &[&bytes]);
                return self.parts(&bytes);
            }
            Form::Constant(constant) if is_general(ty) => {
                let wrapped = Constant::from_bits(signed(ty.element), constant.bits());
                Place::Immediate(wrapped.to_integer() as i64)
            }
            Form::Constant(constant) => {
                let lane = &constant.bits().to_le_bytes()[..ty.element.bytes() as usize];
                Place::Reg(self.constant(lane.repeat(usize::from(self.part_bytes(ty).max(16)) / lane.len())))
            }
            Form::Test(_) => {
                // `setcc` keeps the other bytes of its register, and so would wait for whatever wrote them last.
                let zero = self.load(Place::Immediate(0), ty);
                let condition = self.flags(value);
                let truth = self.update(condition.set(), zero, 1, &[]);
                self.note_truth(truth);
                Place::Reg(truth)
            }
            Form::Scaled(reg, shift) => {
                Place::Reg(self.update(Shl, reg, self.working_bytes(ty), &[Arg::Immediate(shift.into())]))
            }
        };
        SmallVec::from_elem(place, self.part_count(ty) as usize)
    }

    pub fn in_registers(&mut self, value: &Value) -> Value {
        let parts = self.parts(value);
        if let Place::Broadcast(_) = parts[0] {
            return Value::new(value.ty, vec![Place::Reg(self.load(parts[0], value.ty)); parts.len()]);
        }
        Value::new(value.ty, parts.into_iter().map(|place| Place::Reg(self.load(place, value.ty))))
    }

    /// In registers, unless it is a constant: for a value that is read several times.
    pub fn loaded(&mut self, value: &Value) -> Value {
        if value.known().is_some() { value.clone() } else { self.in_registers(value) }
    }

    /// The place of a value that has one part.
    pub fn only(&mut self, value: &Value) -> Place {
        self.parts(value)[0]
    }

    pub fn only_reg(&mut self, value: &Value) -> VReg {
        let place = self.only(value);
        self.load(place, value.ty)
    }

    /// Brings a part of a value of type `ty` into a register. It reads no byte beyond the part.
    pub fn load(&mut self, place: Place, ty: Type) -> VReg {
        let (bytes, working) = (self.part_bytes(ty), self.working_bytes(ty));
        match place {
            Place::Reg(reg) => reg,
            // The shorter instruction clears the upper half.
            Place::Immediate(value @ 0..=0x7FFF_FFFF) => self.make(Mov, Class::General, 4, &[Arg::Immediate(value)]),
            Place::Immediate(value) => self.make(Mov, Class::General, working, &[Arg::Immediate(value)]),
            Place::Broadcast(memory) => self.broadcast(ty, Arg::Memory(memory, ty.element.bytes() as u8)),
            Place::Memory(memory) if is_general(ty) => self.make(
                by_size(ty.element, [Movzx, Movzx, Mov, Mov]),
                Class::General,
                working,
                &[Arg::Memory(memory, bytes)],
            ),
            Place::Memory(memory) => {
                let mnemonic = match bytes {
                    2 => Vpbroadcastw,
                    4 => Vmovss,
                    8 => Vmovsd,
                    _ => Vmovups,
                };
                self.vector(mnemonic, bytes, &[Arg::Memory(memory, bytes)])
            }
        }
    }

    pub fn reg(&mut self, place: Place, ty: Type) -> Arg {
        Arg::Reg(self.load(place, ty), self.working_bytes(ty))
    }

    /// A part as the operand of an instruction on `ty` that may be in memory.
    pub fn reg_or_memory(&mut self, place: Place, ty: Type) -> Arg {
        let bytes = self.part_bytes(ty);
        match place {
            _ if bytes < if ty.is_vector() { 16 } else { 4 } => self.reg(place, ty),
            Place::Memory(memory) => Arg::Memory(memory, bytes),
            Place::Broadcast(memory) if self.code.has_avx512 && ty.element.bytes() >= 4 => {
                Arg::Broadcast(memory, ty.element.bytes() as u8)
            }
            _ => Arg::Either(self.load(place, ty), bytes),
        }
    }

    pub fn store(&mut self, memory: Memory, value: &Value) {
        let bytes = self.part_bytes(value.ty);
        for (k, place) in (0..).zip(self.parts(value)) {
            if let Some(immediate) = as_immediate(place, bytes) {
                return self.effect(Mov, &[Arg::Memory(memory, bytes), immediate]);
            }
            let args =
                [Arg::Memory(memory.plus(k * u32::from(bytes)), bytes), Arg::Reg(self.load(place, value.ty), bytes)];
            match bytes {
                _ if is_general(value.ty) => self.effect(Mov, &args),
                2 => self.effect(Vpextrw, &[args[0], args[1], Arg::Immediate(0)]),
                4 => self.effect(Vmovss, &args),
                8 => self.effect(Vmovsd, &args),
                _ => self.effect(Vmovups, &args),
            }
        }
    }

    /// The same bits in the same registers. A vector's lanes may change their size, and a scalar float may be read as
    /// the first lane of a vector.
    pub fn view(&mut self, value: &Value, ty: Type) -> Value {
        let (from, to) = (value.ty.element.bits(), ty.element.bits());
        match value.form {
            Form::Constant(constant) if to >= from => {
                let bits = (0..to / from).fold(0, |bits, k| bits | constant.bits() << (k * from));
                Value::constant(ty, Constant::from_bits(ty.element, bits))
            }
            _ if ty.lanes == value.ty.lanes && (from == to || !ty.is_vector()) => Value::new(ty, self.parts(value)),
            _ => Value { ty, ..self.in_registers(value) },
        }
    }

    pub fn view_as(&mut self, value: &Value, element: Scalar) -> Value {
        let lanes = (total_bytes(value.ty) / element.bytes()) as u8;
        self.view(value, Type { element, lanes: lanes.max(value.ty.lanes.min(2)) })
    }
}
