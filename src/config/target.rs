//! The machines that loopc compiles for, as far as the optimizer must know them.

use target_lexicon::{Aarch64Architecture, Architecture, Environment, OperatingSystem, Triple};

use crate::base::semantics::{Op, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    Aarch64,
}

impl Arch {
    pub const HOST: Arch = if cfg!(target_arch = "aarch64") { Arch::Aarch64 } else { Arch::X86_64 };

    pub fn name(self) -> &'static str {
        match self {
            Arch::X86_64 => "x86_64",
            Arch::Aarch64 => "aarch64",
        }
    }

    fn parse(text: &str) -> Option<Arch> {
        let triple: Triple = text.parse().ok()?;
        let is_linux = triple.operating_system == OperatingSystem::Linux
            && matches!(triple.environment, Environment::Gnu | Environment::Unknown);
        match triple.architecture {
            _ if text.contains('-') && !is_linux => None,
            Architecture::X86_64 => Some(Arch::X86_64),
            Architecture::Aarch64(Aarch64Architecture::Aarch64) => Some(Arch::Aarch64),
            _ => None,
        }
    }
}

/// The levels of the x86-64 psABI. aarch64 has only its baseline, which includes NEON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cpu {
    Baseline,
    X86V2,
    X86V3,
    X86V4,
}

impl Cpu {
    pub const ALL: [Cpu; 4] = [Cpu::Baseline, Cpu::X86V2, Cpu::X86V3, Cpu::X86V4];
    pub const X86_NAMES: [&str; 4] = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub arch: Arch,
    pub cpu: Cpu,
}

// SAFETY: runtime/cpu.c defines it with this signature, and it only asks the processor.
unsafe extern "C" {
    safe fn loopc_x86_level() -> u32;
}

impl Target {
    pub fn host() -> Target {
        Target { arch: Arch::HOST, cpu: Cpu::ALL[loopc_x86_level() as usize - 1] }
    }

    /// Reads `--target` and `--cpu`.
    pub fn parse(triple: Option<&str>, cpu: Option<&str>) -> Result<Target, String> {
        let unknown_target = |text| {
            format!("unknown target `{text}`; the targets are x86_64-unknown-linux-gnu and aarch64-unknown-linux-gnu")
        };
        let arch = triple.map_or(Ok(Arch::HOST), |text| Arch::parse(text).ok_or_else(|| unknown_target(text)))?;
        let cpu = match cpu {
            None | Some("native") if arch == Arch::HOST => Target::host().cpu,
            None | Some("baseline") => Cpu::Baseline,
            Some("native") => {
                return Err(format!("`--cpu native` means this machine's CPU, which is no {}", arch.name()));
            }
            Some(name) => {
                let names: &[&str] = if arch == Arch::X86_64 { &Cpu::X86_NAMES } else { &[] };
                let Some(level) = names.iter().position(|&known| known == name) else {
                    let choices = [&["native", "baseline"], names].concat().join(", ");
                    return Err(format!("unknown CPU `{name}` for {}; the choices are {choices}", arch.name()));
                };
                Cpu::ALL[level]
            }
        };
        Ok(Target { arch, cpu })
    }

    pub fn triple(self) -> Triple {
        format!("{}-unknown-linux-gnu", self.arch.name()).parse().expect("target-lexicon knows both targets")
    }

    /// The integer registers that values may live in.
    pub fn integer_registers(self) -> u32 {
        self.choose(14, 27)
    }

    /// The registers that floats and vectors share.
    pub fn vector_registers(self) -> u32 {
        self.choose(16, 32)
    }

    pub fn vector_bits(self) -> u32 {
        128
    }

    /// About how many instructions `op` takes for each vector register of operands of type `element` (of results, for a
    /// cast that widens). `None` where the back end works lane by lane, at about three instructions a lane on top of
    /// the scalar operation's own. Shifts and rotations do that too, unless their count is a constant or a splat.
    pub fn vector_cost(self, op: Op, element: Scalar) -> Option<u32> {
        use Op::*;
        let (bits, signed) = (element.bits(), element.is_signed());
        let x86 = |costs: [u32; 4]| self.choose(costs[self.cpu as usize], 1);
        let has = |cpu: Cpu| self.arch == Arch::Aarch64 || self.cpu >= cpu;
        Some(match op {
            Cast(to) => return self.vector_cast_cost(element, to),
            Bitcast(_) => 0,
            Library(_) | Rem | Clz | Ctz => return None,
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

    /// As `vector_cost`, for the AVX2 and AVX-512 code of `codegen::wide`, whose shifts take any counts.
    pub fn wide_cost(self, op: Op, element: Scalar) -> Option<u32> {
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
            Library(_) | Rem => return None,
            Min if element.is_float() => 3,
            Max if element.is_float() => 5,
            _ if element.is_float() || element == Scalar::Bool => 1,
            Div => return None,
            Clz => return (has_avx512 && bits >= 32).then_some(1),
            Popcount | Ctz => 4 * bits.ilog2(),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_and_cpus_parse() {
        for name in ["aarch64", "aarch64-linux-gnu", "aarch64-unknown-linux-gnu"] {
            assert_eq!(Target::parse(Some(name), None), Ok(Target { arch: Arch::Aarch64, cpu: Cpu::Baseline }));
        }
        assert_eq!(Target::parse(None, None), Ok(Target::host()));
        assert_eq!(Target::parse(None, Some("native")), Ok(Target::host()));
        assert_eq!(Target::parse(Some("x86_64"), Some("x86-64-v3")).unwrap().cpu, Cpu::X86V3);
    }

    #[test]
    fn other_targets_and_cpus_are_refused_with_the_choices() {
        for name in ["", "riscv64", "x86_64-pc-windows-gnu", "x86_64-unknown-linux-musl", "aarch64_be"] {
            assert!(Target::parse(Some(name), None).unwrap_err().contains("aarch64-unknown-linux-gnu"), "{name}");
        }
        assert!(Target::parse(Some("aarch64"), Some("x86-64-v2")).unwrap_err().ends_with("native, baseline"));
        let other = if Arch::HOST == Arch::X86_64 { "aarch64" } else { "x86_64" };
        assert!(Target::parse(Some(other), Some("native")).is_err());
    }
}
