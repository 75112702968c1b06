//! Proves that two pieces of a program mean the same: each is run on terms, and `logic` compares what they leave.
//!
//! `validate` asks this of two functions, and the checker of the two sides of an axiom.

mod axiom;
mod execute;
mod proof;
pub mod simulation;

use crate::base::semantics::{Constant, FunctionId, Scalar};
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::ir::{peg, tree};
use crate::logic::{Prover, Term};
pub use axiom::AxiomProver;
pub use proof::{Attempt, prove};

/// Scalar arguments at which two sides may differ, each with the number of its parameter.
pub type Suspect = Vec<(usize, Constant)>;

/// A program, in the forms that a proof reads.
pub struct Side {
    /// The program's functions, and after them those that were added for the proof.
    pub tree: tree::Program,
    pub peg: peg::Program,
    first_added: u32,
}

impl Side {
    /// Adds a caller for each function.
    pub fn new(program: &tree::Program) -> Side {
        Side::with(program, program.functions.iter().map(|(id, function)| proof::caller(function, id)))
    }

    fn with(program: &tree::Program, added: impl Iterator<Item = tree::Function>) -> Side {
        let mut tree = program.clone();
        added.for_each(|function| _ = tree.functions.push(function));
        let peg = peg::build(&tree, &Options::new(Level::O0, Target::host()));
        Side { tree, peg, first_added: program.functions.len() as u32 }
    }

    pub fn caller_of(&self, id: FunctionId) -> FunctionId {
        FunctionId(self.first_added + id.0)
    }
}

/// A scalar parameter's number, its type, and the unknown that stands for it.
type Unknown = (usize, Scalar, Term);

fn suspects(prover: &Prover, unknowns: &[Unknown]) -> Vec<Suspect> {
    let suspect = |values: &Vec<(Term, i128)>| {
        let value = |&(number, ty, term): &Unknown| {
            Some((number, Constant::integer(ty, values.iter().find(|value| value.0 == term)?.1)))
        };
        unknowns.iter().filter_map(value).collect()
    };
    prover.suspects.iter().map(suspect).collect()
}
