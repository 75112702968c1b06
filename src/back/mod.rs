//! From an optimized program to machine code, libraries and C.

pub mod codegen;
pub mod emit_c;
pub mod link;
pub mod schedule;
