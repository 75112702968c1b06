//! Marks that a pass leaves in the code it made, so that the fuzzer can tell whether that code really ran.
//!
//! Passes emit them only under `Options::probes`. A probe reads and writes nothing that a program can see: other
//! passes keep it where it stands, and let it block nothing.

use crate::config::options::Pass;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    pub pass: Pass,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The transformed code itself.
    Body,
    /// What handles the cases that the body leaves: the last iterations, the edge of a tile, a guard's fallback.
    Remainder,
}

impl Probe {
    /// The one bit that stands for this probe in the set that a run gives back.
    pub fn mask(self) -> u64 {
        1 << (2 * self.pass as u32 + self.part as u32)
    }
}

impl std::fmt::Display for Probe {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let part = if self.part == Part::Body { "body" } else { "remainder" };
        write!(f, "probe {} {part}", self.pass.name())
    }
}
