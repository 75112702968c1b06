//! An optimizing compiler for a small loop language, and the exact Presburger library that gates its loop
//! transformations.

mod analysis;
mod back;
mod base;
mod config;
mod driver;
mod front;
mod ir;
mod logic;
mod opt;
pub mod presburger;
mod tools;

pub use driver::embed::{CompileError, Outcome, Program, compile};
#[doc(hidden)]
pub use tools::{cli, testing};
