//! An optimizing compiler for a small loop language, and the exact Presburger library that gates its loop
//! transformations.

mod bench;
mod check;
#[doc(hidden)]
pub mod cli;
mod codegen;
mod cost;
mod diagnostic;
mod embed;
mod emit_c;
mod format;
mod fuzz;
mod html;
mod index;
mod inline;
mod interpret;
mod linear;
mod link;
mod lockstep;
mod logic;
mod loops;
mod lower;
mod memory;
mod options;
mod outline;
mod peg;
mod pipeline;
pub mod presburger;
mod probe;
mod remark;
mod report;
mod saturate;
mod schedule;
mod semantics;
mod source;
mod style;
mod swaps;
mod syntax;
mod target;
#[doc(hidden)]
pub mod testing;
mod triage;
mod validate;
mod verified;

pub use embed::{CompileError, Outcome, Program, compile};
