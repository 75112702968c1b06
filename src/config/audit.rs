//! What `--verify` has proved, and what it could not.

use crate::base::semantics::FileMap;

/// How many things of each kind were proved right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub checks: usize,
    pub statements: usize,
    pub values: usize,
    pub loads: usize,
    pub addresses: usize,
    pub effects: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unproved {
    pub line: u32,
    /// To follow "could not prove that".
    pub claim: String,
    pub cause: Cause,
}

/// Why a proof failed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cause {
    OutOfWork,
    /// Values, as in `n = 3, i = 0`, that meet all that is known at the place and break the claim.
    Counterexample(String),
    /// The claim is beyond the prover's means, whether it is true or not.
    #[default]
    Undecided,
}

impl Unproved {
    pub fn new(line: u32, claim: impl Into<String>, cause: Cause) -> Unproved {
        Unproved { line, claim: claim.into(), cause }
    }

    pub fn message(&self, source_name: &str, files: &FileMap) -> String {
        let (file, line) = files.locate(self.line);
        format!("{}:{line}: --verify could not prove that {}; {}", file.unwrap_or(source_name), self.claim, self.cause)
    }
}

impl Cause {
    pub fn counterexample(values: impl IntoIterator<Item = (String, i128)>) -> Cause {
        let values: Vec<String> = values.into_iter().map(|(name, value)| format!("{name} = {value}")).collect();
        Cause::Counterexample(if values.is_empty() { "any values".into() } else { values.join(", ") })
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Cause::OutOfWork => f.write_str("it ran out of work, which does not mean that the code is wrong"),
            Cause::Counterexample(values) => write!(f, "it found a counterexample: {values}"),
            Cause::Undecided => f.write_str("it found neither a proof nor a counterexample"),
        }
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
        let Tally { checks, statements, values, loads, addresses, effects } = self;
        write!(
            f,
            "verified: removed checks: {checks}; statements of loop nests: {statements}; forwarded loads: {loads}; \
             addresses: {addresses}; values after extraction: {values}; scheduled effects: {effects}\n\
             not covered: the axioms, inlining, the canonical form, modelling, checks left to a first iteration, \
             making vector and unrolled code, the other memory passes, jump threading, machine code"
        )
    }
}
