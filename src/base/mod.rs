//! What every layer uses: typed indices, the meaning of operators and traps, and diagnostics.

pub mod diagnostic;
pub mod graph;
pub mod index;
pub mod semantics;
pub mod style;
