//! From text to the checked tree.

pub mod check;
pub mod format;
pub mod source;
pub mod syntax;
