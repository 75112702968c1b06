//! An optimizing compiler for a small loop language, and the exact Presburger library that gates its loop
//! transformations.
#![allow(dead_code)]

mod check;
mod diagnostic;
mod index;
mod inline;
mod interpret;
mod linear;
mod lower;
mod options;
mod peg;
pub mod presburger;
mod probe;
mod remark;
mod semantics;
mod syntax;
mod target;
