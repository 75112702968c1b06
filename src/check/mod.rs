//! Resolves names and types, and gives the checked tree.

pub mod tree;
