//! An optimizing compiler for a small loop language, and the exact Presburger library that gates its loop
//! transformations.
#![allow(dead_code)]

mod check;
mod codegen;
mod diagnostic;
mod index;
mod inline;
mod interpret;
mod linear;
mod link;
mod lower;
mod options;
mod peg;
pub mod presburger;
mod probe;
mod remark;
mod schedule;
mod semantics;
mod syntax;
mod target;
