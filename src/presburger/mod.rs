//! Exact arithmetic on sets and relations of integer points.
#![allow(dead_code)]

mod budget;
mod conjunction;
mod int;
mod lattice;
mod matrix;
mod row;
mod search;
mod simplex;
mod solve;
mod space;
mod system;

pub use budget::{Budget, OutOfBudget};
pub use conjunction::{IntegerPolyhedron, IntegerRelation};
pub use int::Int;
pub use space::Space;
