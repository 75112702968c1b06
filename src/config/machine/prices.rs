//! What instructions cost on each target.

use super::Machine;
use crate::base::semantics::{Constant, Op, Scalar, Type};
use crate::config::target::{Arch, Cpu};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    /// The share of the processor that it takes, in eighths of a simple instruction.
    pub work: i64,
    /// The cycles until its result is there, which count where the next iteration waits for it.
    pub latency: i64,
    /// The cycles for which it keeps the divider busy. `work` includes them.
    pub divider: i64,
}

const fn price(work: i64, latency: i64) -> Price {
    Price { work, latency, divider: 0 }
}

const fn dividing(work: i64, latency: i64, divider: i64) -> Price {
    Price { work: work + DIVIDER_CYCLE * divider, latency, divider }
}

impl Price {
    /// The operations that it issues, where one on floats or vectors counts as 1. A single instruction counts for
    /// something even where it needs no port, and a sequence for more than its work.
    pub fn operations(self) -> f32 {
        let work = self.work - DIVIDER_CYCLE * self.divider;
        let unit = if work < 2 * SIMPLE.work { FLOAT_WORK + ISSUE_WORK } else { FLOAT_WORK };
        (work + ISSUE_WORK) as f32 / unit as f32
    }

    /// About the cycles that are lost where it is computed for nothing.
    pub fn waste(self) -> u32 {
        (if self.divider > 0 { self.latency } else { (self.work + 2) / SIMPLE.work }) as u32
    }
}

const FLOAT_WORK: i64 = 12;
const ISSUE_WORK: i64 = 4;
const DIVIDER_CYCLE: i64 = 13;
/// An integer division by a constant, once it is a multiplication and shifts.
const DIVIDE_BY_CONSTANT: Price = price(56, 8);

pub const FREE: Price = price(0, 0);
pub const SIMPLE: Price = price(8, 1);
/// One cycle on a chain from iteration to iteration.
pub const CYCLE: i64 = 16;
/// Stepping a counter waits for nothing else, and can go to any port.
pub const STEP: i64 = 7;
/// Holding a register through an iteration, and what it costs more when there is none left.
pub const REGISTER: i64 = 1;
pub const SPILL: i64 = 6;
/// In simple operations, a store that is made either way, to an address that a select chooses.
pub const PREDICATED_STORE: u32 = 5;
/// A φ that joins the arms of a real branch.
pub const JOIN: Price = price(2, 0);

struct Table {
    multiply: Price,
    multiply_high: Price,
    /// Unsigned. A signed division also tests for -1.
    divide: Price,
    select: Price,
    min_max: Price,
    float: Price,
    float_min_max: Price,
    float_divide: Price,
    square_root: Price,
    /// `a + (b << k)`, up to `widest_shift`.
    shifted_add: Price,
    widest_shift: u64,
    /// Other operators that can shift their second operand on the way.
    shifting: &'static [Op],
    /// `a + b * c`.
    multiply_add: Option<Price>,
    /// Registers that an iteration needs for its passing values and the runtime's context.
    scratch: u32,
}

const X86_64: Table = Table {
    multiply: price(14, 3),
    multiply_high: price(26, 4),
    divide: dividing(36, 15, 8),
    select: price(10, 1),
    min_max: price(17, 2),
    float: price(FLOAT_WORK, 4),
    float_min_max: price(4 * FLOAT_WORK, 5),
    float_divide: dividing(FLOAT_WORK, 14, 4),
    square_root: dividing(FLOAT_WORK, 18, 6),
    shifted_add: price(10, 1),
    widest_shift: 3,
    shifting: &[],
    multiply_add: None,
    scratch: 3,
};

const AARCH64: Table = Table {
    multiply: price(18, 3),
    multiply_high: price(22, 4),
    divide: dividing(26, 12, 8),
    select: SIMPLE,
    min_max: price(15, 2),
    float: price(FLOAT_WORK, 3),
    float_min_max: price(FLOAT_WORK, 3),
    float_divide: dividing(FLOAT_WORK, 12, 4),
    square_root: dividing(FLOAT_WORK, 16, 6),
    shifted_add: price(10, 1),
    widest_shift: 63,
    shifting: &[Op::Sub, Op::And, Op::Or, Op::Xor],
    multiply_add: Some(price(19, 3)),
    scratch: 4,
};

/// The two sets of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Integer,
    Vector,
}

impl Bank {
    pub fn of(ty: Type) -> Bank {
        if ty.is_vector() || ty.element.is_float() { Bank::Vector } else { Bank::Integer }
    }
}

impl Machine {
    fn table(self) -> &'static Table {
        if self.is_x86() { &X86_64 } else { &AARCH64 }
    }

    /// As `op` on scalars, where a division by a constant will be replaced.
    pub fn reduced_op(self, op: Op, ty: Scalar, by_constant: bool) -> Price {
        let is_replaced = by_constant && ty.is_integer() && matches!(op, Op::Div | Op::Rem);
        if is_replaced { DIVIDE_BY_CONSTANT } else { self.scalar_op(op, ty) }
    }

    fn is_x86(self) -> bool {
        self.target.arch == Arch::X86_64
    }

    /// `ty` is that of the operands.
    pub fn op(self, op: Op, ty: Type) -> Price {
        let scalar = self.scalar_op(op, ty.element);
        if !ty.is_vector() {
            return scalar;
        }
        match self.vector_cost(op, ty.element).map(i64::from) {
            Some(count) if ty.element.is_float() && count > 1 && scalar.divider == 0 => {
                self.for_each_register(price(FLOAT_WORK * count, scalar.latency), ty)
            }
            Some(count) if ty.element.is_float() => {
                self.for_each_register(price(scalar.work * count, scalar.latency), ty)
            }
            Some(count) => self.for_each_register(price(SIMPLE.work * count, scalar.latency * count.min(3)), ty),
            None => price(i64::from(ty.lanes) * (scalar.work + 3 * SIMPLE.work), scalar.latency + 6),
        }
    }

    fn for_each_register(self, one: Price, ty: Type) -> Price {
        let registers = (ty.element.bits() * u32::from(ty.lanes)).div_ceil(self.vector_bits);
        price(one.work * i64::from(registers), one.latency)
    }

    fn scalar_op(self, op: Op, ty: Scalar) -> Price {
        let table = self.table();
        match op {
            Op::Math(function) => self.scalar_math(function, ty, table.float),
            // Without AVX-512 it takes a branch on the top bit.
            Op::Cast(to) if ty == Scalar::U64 && to.is_float() && self.is_x86() => price(40, 7),
            Op::Cast(to) | Op::Bitcast(to) if ty.is_float() || to.is_float() => price(20, 5),
            Op::Cast(to) | Op::Bitcast(to) if to.bits() <= ty.bits() => FREE,
            // `setcc` and `movzx`.
            Op::Cast(_) if ty == Scalar::Bool && self.is_x86() => price(12, 2),
            Op::Cast(_) if !ty.is_signed() => price(5, 0),
            Op::Div if ty.is_float() => table.float_divide,
            Op::Sqrt => table.square_root,
            Op::Min | Op::Max if ty.is_float() => table.float_min_max,
            Op::Neg | Op::Abs if ty.is_float() => SIMPLE,
            // An addition needs no constant beside it, and is never slower.
            Op::Mul if ty.is_float() => price(table.float.work + 1, table.float.latency),
            // The cores that end at AVX2 add faster than they multiply.
            Op::Add | Op::Sub if ty.is_float() && self.is_x86() && self.target.cpu == Cpu::X86V3 => {
                price(FLOAT_WORK, 3)
            }
            _ if ty.is_float() => table.float,
            Op::Mul => table.multiply,
            Op::MulHigh => table.multiply_high,
            Op::Div | Op::Rem => Price { work: table.divide.work + 24 * i64::from(ty.is_signed()), ..table.divide },
            Op::Min | Op::Max | Op::Abs => table.min_max,
            Op::Popcount | Op::Clz | Op::Ctz if self.is_x86() && self.target.cpu < Cpu::X86V2 => price(40, 6),
            Op::Popcount | Op::Clz | Op::Ctz => price(14, 3),
            // Mostly a branch the other way.
            Op::Not if ty == Scalar::Bool => price(2, 0),
            _ => SIMPLE,
        }
    }

    pub fn select(self, ty: Type) -> Price {
        match Bank::of(ty) {
            Bank::Integer => self.table().select,
            Bank::Vector => self.for_each_register(price(16, 2), ty),
        }
    }

    /// Whether a division is quicker as a multiplication by a reciprocal that is at hand, and a correction.
    pub fn prefers_reciprocal(self, ty: Scalar) -> bool {
        let Table { multiply, multiply_high, min_max, divide, .. } = self.table();
        let signs = if ty.is_signed() { min_max.latency + 2 * SIMPLE.latency } else { 0 };
        multiply_high.latency + multiply.latency + SIMPLE.latency + min_max.latency + signs < divide.latency
    }

    /// Moving one lane, or one scalar into all.
    pub fn shuffle(self) -> Price {
        price(12, 2)
    }

    /// Making a constant that is no immediate.
    pub fn constant(self, constant: Constant) -> Price {
        let halves = (0..4).filter(|half| constant.bits() >> (16 * half) & 0xFFFF != 0).count() as i64;
        price(if self.is_x86() { 4 } else { 4 * halves.max(1) }, 0)
    }

    /// Whether the instruction for `op` can hold its last operand itself.
    pub fn is_immediate(self, op: Op, constant: Constant, lanes: u8) -> bool {
        let (ty, value) = (constant.ty(), constant.to_integer());
        match op {
            Op::Shl | Op::Shr | Op::Rotl | Op::Rotr => true,
            _ if lanes > 1 || ty.is_float() || matches!(op, Op::Div | Op::Rem | Op::MulHigh | Op::Min | Op::Max) => {
                false
            }
            _ if self.is_x86() => ty.bits() < 64 || i32::try_from(constant.bits() as i64).is_ok(),
            Op::Mul => false,
            Op::And | Op::Or | Op::Xor => (constant.bits() ^ constant.bits().rotate_left(1)).count_ones() <= 2,
            _ => value.abs() < 4096,
        }
    }

    /// `a op (b << count)` as one instruction.
    pub fn shifted(self, op: Op, ty: Type, count: u64) -> Option<Price> {
        let has = op == Op::Add || self.table().shifting.contains(&op);
        (has && !ty.is_vector() && count <= self.table().widest_shift).then_some(self.table().shifted_add)
    }

    /// `a + b * c` or `a - b * c` on integers as one instruction.
    pub fn multiply_add(self, ty: Type) -> Option<Price> {
        self.table().multiply_add.filter(|_| Bank::of(ty) == Bank::Integer)
    }

    /// What a load or store of `bytes` pays for the address `base + (index << shift) + offset`.
    pub fn address(self, bytes: u32, shift: Option<u64>, offset: i128) -> Option<i64> {
        if i32::try_from(offset).is_err() || shift.is_some_and(|shift| shift > 3) {
            return None;
        }
        Some(match shift {
            _ if self.is_x86() => i64::from(shift.is_some()),
            None => {
                if (-256..4096 * i128::from(bytes.min(16))).contains(&offset) {
                    0
                } else {
                    SIMPLE.work
                }
            }
            Some(shift) if offset == 0 && (shift == 0 || 1 << shift == bytes) => 1,
            Some(_) => self.table().shifted_add.work,
        })
    }

    /// How many values a loop can keep in registers.
    pub fn registers(self, bank: Bank) -> u32 {
        match bank {
            Bank::Integer => self.integer_registers - self.table().scratch,
            Bank::Vector => self.vector_registers - 2,
        }
    }
}
