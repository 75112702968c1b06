//! The three forms of a program: the checked tree with its interpreter, the PEG, and the linear form.

pub mod interpret;
pub mod linear;
pub mod peg;
pub mod tree;
