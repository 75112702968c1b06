//! What passes ask about a program: affine forms, ranges and facts, aliasing, the order of statements, and calls.

pub mod affine;
pub mod alias;
pub mod calls;
pub mod equivalence;
pub mod facts;
pub mod interval;
pub mod latency;
pub mod lockstep;
pub mod polynomial;
pub mod prediction;
mod prove;
pub mod ranges;
pub mod reading;
pub mod solver;
pub mod timeline;
