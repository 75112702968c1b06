//! The Presburger library, through its public interface.

mod calculator;
mod conjunctions;
mod model;
mod notation;
mod operations;
mod spaces;
