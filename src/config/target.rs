//! The targets and CPUs that loopc compiles for. `machine` says what they are like.

use target_lexicon::{Aarch64Architecture, Architecture, Environment, OperatingSystem, Triple};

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
