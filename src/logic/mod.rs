//! A prover of equalities between computations. It shares no code with the optimizer, so it can check the optimizer.
//!
//! Both computations are terms of one graph, in which equal nodes are one node. Integers are polynomials modulo a power
//! of two, an array is the term for its cell at any index, and a loop is a `System` of recurrences. So for
//!
//! ```text
//! for i in 0..n { a[i] = i * 5; }        var v = 0; for i in 0..n { a[i] = v; v += 5; }
//! ```
//!
//! `v` is found to be `5k` in iteration `k`, and both arrays become `if x < n { 5x } else { a[x] }`.
//!
//! | file | does |
//! |---|---|
//! | `term`, `polynomial`, `operators`, `bits`, `overflow`, `binder` | store terms in their normal forms |
//! | `arithmetic`, `solver` | decide linear conditions, with wrapping, by the Presburger library |
//! | `prover`, `recurrence`, `arrays` | simplify under assumptions, and solve loops |
//! | `propositions` | decide what needs no arithmetic |
//! | `equal`, `induction` | compare what still differs |
//! | `sweep`, `samples`, `circuit`, `residues` | compare large terms from their leaves up, bit by bit where need be |
//!
//! Every search is bounded by one count of work. A proof that fails says nothing.

mod arithmetic;
mod arrays;
mod binder;
mod bits;
mod circuit;
mod doubt;
mod equal;
mod induction;
mod operators;
mod overflow;
mod polynomial;
mod propositions;
mod prover;
mod recurrence;
mod residues;
mod samples;
mod show;
pub mod solver;
mod sweep;
mod term;

pub use binder::{State, Substitution, System};
pub use doubt::Doubt;
pub use prover::Prover;
pub use term::{BOOL, INDEX, Output, Sort, Term, Terms, Var};
