//! Which operators have vector instructions, and how many.

use super::math;
use crate::base::semantics::{Op, Scalar};
use crate::config::target::{Arch, Cpu, Target};

impl Target {
    /// About how many instructions `op` takes for each 128-bit register of operands of type `element` (of results, for a
    /// cast that widens). `None` where the back end works lane by lane, at about three instructions a lane on top of
    /// the scalar operation's own. Shifts and rotations do that too, unless their count is a constant or a splat.
    pub fn narrow_cost(self, op: Op, element: Scalar) -> Option<u32> {
        use Op::*;
        let (bits, signed) = (element.bits(), element.is_signed());
        let x86 = |costs: [u32; 4]| self.choose(costs[self.cpu as usize], 1);
        let has = |cpu: Cpu| self.arch == Arch::Aarch64 || self.cpu >= cpu;
        Some(match op {
            Cast(to) => return self.vector_cast_cost(element, to),
            Bitcast(_) => 0,
            Math(function) => math::instructions(function, element, |op, ty| self.narrow_cost(op, ty)),
            Rem | Clz | Ctz => return None,
            Floor | Ceil | Trunc | Round => return has(Cpu::X86V2).then_some(1),
            Fma => return has(Cpu::X86V3).then_some(1),
            Min | Max if element.is_float() => self.choose(8, 1),
            _ if element.is_float() || element == Scalar::Bool => 1,
            Div => return None,
            MulHigh | Popcount if bits == 64 => return None,
            MulHigh => x86([12, 8, 8, 8]).max(5),
            Popcount => self.choose(8, 1) + bits / 8 - 1,
            Mul if bits == 8 => self.choose(7, 1),
            Mul if bits == 32 => x86([7, 2, 2, 2]),
            Mul if bits == 64 => self.choose(x86([8, 8, 8, 3]), 8),
            Shl | Shr if bits == 8 => self.choose(if signed && op == Shr { 5 } else { 2 }, 1),
            Shr if element == Scalar::I64 => x86([5, 5, 5, 1]),
            Rotl | Rotr => 3,
            Abs if !signed => 0,
            Abs if bits == 64 => x86([4, 3, 3, 1]),
            Abs => x86([3, 1, 1, 1]),
            Min | Max if bits == 64 => self.choose(x86([12, 4, 4, 4]), 2),
            Min | Max => x86([4, 1, 1, 1]),
            Lt | Le | Gt | Ge if bits == 64 => x86([9, 2, 2, 2]),
            Ne => 2,
            Lt | Le | Gt | Ge if !signed => self.choose(3, 1),
            _ => 1,
        })
    }

    fn vector_cast_cost(self, from: Scalar, to: Scalar) -> Option<u32> {
        let resizing = from.bits().ilog2().abs_diff(to.bits().ilog2());
        let converting = match (from, to) {
            _ if from.is_float() == to.is_float() => 0,
            // Going through `f64` would round twice.
            (Scalar::I64 | Scalar::U64, Scalar::F32) => return None,
            _ if self.arch == Arch::Aarch64 => 1,
            (_, Scalar::I64 | Scalar::U64 | Scalar::U32) | (Scalar::U64, _) => return None,
            (Scalar::I64 | Scalar::U32, _) => 6,
            _ if to.is_float() => 1,
            _ => 6,
        };
        Some(resizing + converting)
    }

    /// As `narrow_cost`, for the AVX2 and AVX-512 code of `codegen::wide`, whose shifts take any counts.
    pub(super) fn wide_cost(self, op: Op, element: Scalar) -> Option<u32> {
        use Op::*;
        let (bits, has_avx512) = (element.bits(), self.cpu == Cpu::X86V4);
        let either = |avx2, avx512| if has_avx512 { avx512 } else { avx2 };
        Some(match op {
            Cast(to) => {
                let resizing = u32::from(to.bits() != bits) * if to.bits() < bits { either(3, 2) } else { 1 };
                let converting = match (element, to) {
                    _ if element.is_float() == to.is_float() => 0,
                    _ if has_avx512 && to.is_float() => 1,
                    (Scalar::I64 | Scalar::U64, Scalar::F32) => return None,
                    (_, Scalar::I64 | Scalar::U64 | Scalar::U32) if !has_avx512 => return None,
                    (Scalar::I64 | Scalar::U64 | Scalar::U32, _) => 6,
                    _ if to.is_float() => 1,
                    _ => 5,
                };
                resizing + converting
            }
            Bitcast(_) => 0,
            Math(function) => math::instructions(function, element, |op, ty| self.wide_cost(op, ty)),
            Rem => return None,
            Min if element.is_float() => 3,
            Max if element.is_float() => 5,
            _ if element.is_float() || element == Scalar::Bool => 1,
            Div => return None,
            Clz => return (has_avx512 && bits >= 32).then_some(1),
            Popcount => 8,
            Ctz => 11,
            Mul | MulHigh if bits == 8 => 9,
            Mul if bits == 64 => either(8, 2),
            MulHigh if bits == 32 => 6,
            MulHigh if bits == 64 => 15,
            Shl | Shr if bits == 8 => 3,
            Shr if element == Scalar::I64 => either(3, 1),
            Rotl | Rotr if bits < 32 || !has_avx512 => 3,
            Min | Max | Abs if bits == 64 => either(3, 1),
            Ne | Lt | Le | Gt | Ge => either(2, 1),
            _ => 1,
        })
    }

    fn choose(self, x86: u32, aarch64: u32) -> u32 {
        if self.arch == Arch::X86_64 { x86 } else { aarch64 }
    }
}
