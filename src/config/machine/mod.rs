//! The one model of the machine: widths, registers, ports and caches here, and what instructions cost in `prices` and
//! `vectors`. It follows from the target and `--cpu` alone, so a build is the same wherever it is made.

mod math;
mod prices;
mod vectors;

pub use self::prices::{Bank, CYCLE, FREE, JOIN, PREDICATED_STORE, Price, REGISTER, SIMPLE, SPILL, STEP};
use super::target::{Arch, Cpu, Target};
use crate::base::semantics::{Op, Scalar, Shuffle, Type, VectorOp};

/// The width of Cranelift's vectors. Past it, a loop's code is `codegen::wide`'s.
pub const NARROW_BITS: u32 = 128;
pub const LINE_BYTES: i64 = 64;

#[derive(Clone, Copy)]
pub struct Machine {
    pub target: Target,
    /// The widest vector register that loops may use.
    pub vector_bits: u32,
    /// The registers that floats and vectors share: in a loop with the widest vectors, and in any other code.
    pub vector_registers: u32,
    pub float_registers: u32,
    /// The integer registers that values may live in.
    pub integer_registers: u32,
    /// The private data caches of one core, in bytes: what the cores that have these instructions have as a rule.
    pub first_cache: i64,
    pub second_cache: i64,
    pub core: &'static Core,
}

/// What an out-of-order core gets done.
pub struct Core {
    /// In each cycle.
    pub operations: f32,
    pub loads: f32,
    pub stores: f32,
    pub streamed_bytes: f32,
    /// The bits that the divider takes at once.
    pub divider_bits: f32,
    /// The cycles from a store to a load that needs it.
    pub forwarding: f32,
    /// The cycles for a cache line that is fetched for less than all of it.
    pub line_fetch: f32,
    /// The cycles that a trip's counter and branch take.
    pub loop_overhead: f32,
    /// A vector load stalls where it needs part of a store from fewer iterations ago than this.
    pub store_reach: i64,
    /// The cycles that a mispredicted branch loses.
    pub mispredict: f32,
    /// The simple operations that nothing waits for, in each cycle.
    pub spare_operations: f32,
    /// The cycles of a load that the next address waits for, with its share of misses in the first cache.
    pub chained_load: i64,
    /// From so many comparisons of one value on, a jump through a table is quicker.
    pub table_cases: usize,
    /// The operations that a gather takes for each lane, and the stores that one under a mask is worth before AVX-512.
    pub gathered_lane: f32,
    pub early_masked_store: f32,
}

impl Core {
    /// The busiest port sets the pace of a loop's trip, and all other work still counts for a little.
    pub fn trip_cycles(&self, busiest_port: f32, instructions: f32) -> f32 {
        BUSIEST_PORT * busiest_port + OTHER_WORK * instructions + self.loop_overhead
    }
}

const BUSIEST_PORT: f32 = 0.7;
pub const OTHER_WORK: f32 = 0.1;

const CORE: Core = Core {
    operations: 3.0,
    loads: 2.0,
    stores: 1.0,
    streamed_bytes: 40.0,
    divider_bits: 256.0,
    forwarding: 6.0,
    line_fetch: 2.0,
    loop_overhead: 0.7,
    store_reach: 64,
    mispredict: 20.0,
    spare_operations: 4.0,
    chained_load: 8,
    table_cases: 5,
    gathered_lane: 2.5,
    early_masked_store: 6.0,
};

impl Machine {
    /// Unless `is_wide`, vectors stay narrow on every CPU.
    pub fn new(target: Target, is_wide: bool) -> Machine {
        let (widest_bits, integer_registers, float_registers, first_kib, second_kib) = match (target.arch, target.cpu) {
            (Arch::X86_64, Cpu::Baseline | Cpu::X86V2) => (128, 14, 16, 32, 256),
            (Arch::X86_64, Cpu::X86V3) => (256, 14, 16, 32, 512),
            (Arch::X86_64, Cpu::X86V4) => (512, 14, 16, 32, 1024),
            (Arch::Aarch64, _) => (128, 27, 32, 64, 1024),
        };
        let vector_bits = if is_wide { widest_bits } else { NARROW_BITS };
        Machine {
            target,
            vector_bits,
            vector_registers: if vector_bits == 512 { 32 } else { float_registers },
            float_registers,
            integer_registers,
            first_cache: first_kib << 10,
            second_cache: second_kib << 10,
            core: &CORE,
        }
    }

    pub fn is_wide(self) -> bool {
        self.vector_bits > NARROW_BITS
    }

    /// Whether one instruction loads or stores a register of such a vector under a mask.
    pub fn masks(self, ty: Type) -> bool {
        let least_bits = if self.vector_bits == 512 { 8 } else { 32 };
        self.is_wide() && ty.element.bits() >= least_bits && ty.element.bits() * u32::from(ty.lanes) >= NARROW_BITS
    }

    /// Whether such a vector is a whole cache line, and one instruction cuts it out of two others.
    pub fn shifts_loads(self, ty: Type) -> bool {
        let bits = ty.element.bits() * u32::from(ty.lanes);
        ty.element.bits() >= 32 && bits == self.vector_bits && i64::from(bits / 8) == LINE_BYTES
    }

    /// Whether one instruction loads its lanes from anywhere. Those of AVX2 are no faster than a load for each lane.
    pub fn gathers(self, ty: Type) -> bool {
        self.vector_bits == 512 && ty.element.bits() >= 32 && ty.lanes >= 8
    }

    /// The element type that a table is widened to for a lookup in registers, and how many of them one lookup takes.
    pub fn lookup(self, element: Scalar) -> Option<(Scalar, u8)> {
        let (least_bits, table_bits) = match self.vector_bits {
            512 => (16, 1024),
            256 if element.bits() <= 32 => (32, 256),
            _ => return None,
        };
        let held = if element.bits() < least_bits { Scalar::integer(least_bits, false) } else { element };
        Some((held, (table_bits / held.bits()) as u8))
    }

    /// About how many instructions it takes for each register. `element` is that of its first operand.
    pub fn vector_op_cost(self, op: VectorOp, element: Scalar, operands: usize) -> u32 {
        let (is_wide, in_register) = (self.is_wide(), self.vector_bits / element.bits());
        let has_no_shuffle = self.target.arch == Arch::X86_64 && self.target.cpu == Cpu::Baseline;
        let for_each_source = match self.vector_bits {
            128 => 2,
            512 if element.bits() > 8 => 1,
            _ if element.bits() >= 32 => 2,
            _ => 4,
        };
        match op {
            VectorOp::Shuffle(_) if has_no_shuffle => 3 * in_register,
            VectorOp::Shuffle(Shuffle::Slice { .. } | Shuffle::Repeat(_)) if !is_wide => 1,
            VectorOp::Shuffle(Shuffle::Slice { .. } | Shuffle::Repeat(_)) => for_each_source.min(2),
            VectorOp::Shuffle(_) => for_each_source * (operands as u32 - 1) + 1,
            VectorOp::Compress | VectorOp::Expand | VectorOp::Lookup if !is_wide => 6 * in_register,
            VectorOp::Compress | VectorOp::Expand => 3,
            VectorOp::Distance if !is_wide => 12,
            VectorOp::LowProduct if !is_wide => 3,
            _ => 1,
        }
    }

    /// About how many instructions `op` takes for each of the widest registers. `None` where it goes lane by lane.
    pub fn vector_cost(self, op: Op, element: Scalar) -> Option<u32> {
        if self.is_wide() { self.target.wide_cost(op, element) } else { self.target.narrow_cost(op, element) }
    }
}
