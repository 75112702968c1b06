//! What a user can ask of one compilation.

use crate::config::machine::Machine;
use crate::config::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    O0,
    /// Cranelift's own optimizer on the `-O0` code, for comparison in `loopc bench`.
    Cranelift,
    O1,
    O2,
    O3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    Inline,
    Eqsat,
    Memory,
    CheckRemoval,
    Fusion,
    Contraction,
    Distribution,
    Interchange,
    Skewing,
    Tiling,
    Packing,
    Unroll,
    Simd,
    Wide,
    Parallel,
}

impl Pass {
    /// The passes that `--disable` knows.
    pub const SWITCHES: [Pass; 14] = {
        use Pass::*;
        [
            Inline,
            Eqsat,
            Memory,
            CheckRemoval,
            Fusion,
            Contraction,
            Distribution,
            Interchange,
            Skewing,
            Tiling,
            Packing,
            Unroll,
            Simd,
            Wide,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            Pass::Inline => "inline",
            Pass::Eqsat => "eqsat",
            Pass::Memory => "memory",
            Pass::CheckRemoval => "check-removal",
            Pass::Fusion => "fusion",
            Pass::Contraction => "contraction",
            Pass::Distribution => "distribution",
            Pass::Interchange => "interchange",
            Pass::Skewing => "skewing",
            Pass::Tiling => "tiling",
            Pass::Packing => "packing",
            Pass::Unroll => "unroll",
            Pass::Simd => "simd",
            Pass::Wide => "wide",
            Pass::Parallel => "parallel",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extractor {
    Greedy,
    Ilp,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub level: Level,
    pub disabled: Vec<Pass>,
    pub target: Target,
    pub extractor: Option<Extractor>,
    pub parallel: bool,
    pub fast_math: bool,
    pub unchecked: bool,
    /// Objects get line tables. The code stays the same.
    pub debug_lines: bool,
    /// The stages that can be checked have their results proved. The code stays the same.
    pub verify: bool,
    /// Runs each form's verifier after every stage.
    pub check_stages: bool,
    /// Shrinks tiles and drops size thresholds, so that small inputs reach the code that is meant for large ones.
    pub tiny_tiles: bool,
    /// Each pass marks the code that it makes with a `Probe`.
    pub probes: bool,
    /// Remarks show the loops that result.
    pub lists_loops: bool,
}

impl Options {
    pub fn new(level: Level, target: Target) -> Options {
        Options {
            level,
            disabled: Vec::new(),
            target,
            extractor: None,
            parallel: false,
            fast_math: false,
            unchecked: false,
            debug_lines: false,
            verify: false,
            check_stages: cfg!(debug_assertions),
            tiny_tiles: false,
            probes: false,
            lists_loops: false,
        }
    }

    pub fn runs(&self, pass: Pass) -> bool {
        let wanted = match pass {
            Pass::Inline | Pass::Eqsat | Pass::Memory => self.level >= Level::O1,
            Pass::Parallel => self.level >= Level::O2 && self.parallel,
            _ => self.level >= Level::O2,
        };
        wanted && !self.disabled.contains(&pass)
    }

    pub fn machine(&self) -> Machine {
        Machine::new(self.target, self.runs(Pass::Wide))
    }
}
