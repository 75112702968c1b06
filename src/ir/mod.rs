//! The three forms of a program: the checked tree with its interpreter, the PEG, and the linear form.
//! `cfg` is the form in which proofs read linear code and LLVM's.

pub mod cfg;
pub mod interpret;
pub mod linear;
pub mod peg;
pub mod tree;
