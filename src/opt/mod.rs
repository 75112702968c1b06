//! The optimizer. Each pass takes a PEG and leaves a PEG.

pub mod inline;
pub mod lockstep;
pub mod loops;
pub mod lower;
pub mod memory;
pub mod outline;
pub mod saturate;
pub mod swaps;
pub mod triage;
