//! The one middle form: a Program Expression Graph of pure values, and a skeleton of effects that points into it.
//!
//! The skeleton has no jumps. `break`, `continue` and `return` become conditions on what follows them, so every
//! statement is entered at its top and left at its bottom, and a loop has one exit.

mod build;
mod clean;
mod copy;
mod fold;
mod graph;
mod phrase;
mod print;
pub mod rebuild;
mod skeleton;
mod source;
mod sum;
#[cfg(test)]
pub mod testing;
mod usage;
mod verify;

pub use build::{build, passed_sizes};
pub use copy::Copier;
pub use graph::{Graph, LoopId, LoopInfo, LoopLevel, Node, Value};
pub use phrase::{Phrase, Phraser};
pub use skeleton::*;
pub use source::LoopSource;
pub use sum::Sum;
pub use verify::verify;
