//! What `--verify` has proved, and what it could not.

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

pub type Proof = Result<(), Unproved>;

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Tally { checks, statements, values } = self;
        write!(
            f,
            "verified: removed checks: {checks}; statements of loop nests: {statements}; values after extraction: {values}\n\
             not covered: the axioms, inlining, modelling, checks left to a first iteration, vector and unrolled code, \
             load forwarding, lowering, machine code"
        )
    }
}
