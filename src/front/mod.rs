//! From text to the checked tree, and from LLVM's text to a control-flow graph.

pub mod check;
pub mod format;
pub mod llvm;
pub mod source;
pub mod syntax;
