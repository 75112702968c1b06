//! The optimizer. Each pass takes a PEG and leaves a PEG; `driver::pipeline` has their order.

pub mod canonical;
pub mod chains;
pub mod checks;
pub mod contract;
pub mod inline;
pub mod lower;
pub mod memory;
pub mod polyhedral;
pub mod saturate;
pub mod threads;
pub mod vectorize;
mod vectors;
