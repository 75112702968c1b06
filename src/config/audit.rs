//! What `--verify` has proved, and what it could not.

use crate::base::semantics::FileMap;

/// How many things of each kind were proved right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub checks: usize,
    pub statements: usize,
    pub values: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unproved {
    pub line: u32,
    /// To follow "could not prove that".
    pub claim: String,
}

impl Unproved {
    pub fn message(&self, source_name: &str, files: &FileMap) -> String {
        let (file, line) = files.locate(self.line);
        format!("{}:{line}: --verify could not prove that {}", file.unwrap_or(source_name), self.claim)
    }
}

pub type Proof = Result<(), Unproved>;

/// The proofs of one compilation. Without `--verify`, and after a proof has failed, none is tried.
pub struct Audit(Option<Result<Tally, Unproved>>);

impl Audit {
    pub fn new(is_wanted: bool) -> Audit {
        Audit(is_wanted.then(|| Ok(Tally::default())))
    }

    pub fn is_active(&self) -> bool {
        matches!(self.0, Some(Ok(_)))
    }

    pub fn prove(&mut self, proof: impl FnOnce(&mut Tally) -> Proof) {
        if let Some(Ok(tally)) = &mut self.0
            && let Err(unproved) = proof(tally)
        {
            self.0 = Some(Err(unproved));
        }
    }

    pub fn outcome(self) -> Option<Result<Tally, Unproved>> {
        self.0
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Tally { checks, statements, values } = self;
        write!(
            f,
            "verified: removed checks: {checks}; statements of loop nests: {statements}; values after extraction: {values}\n\
             not covered: the axioms, inlining, the canonical form, modelling, checks left to a first iteration, vector and unrolled code, \
             load forwarding, lowering, machine code"
        )
    }
}
