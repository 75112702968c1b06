//! Exact arithmetic on sets and relations of integer points.
//!
//! The sets are those of Presburger arithmetic: linear constraints joined by `and`, `or`, `not` and `exists`. They may
//! be unbounded, may depend on symbols, and may have numbers of any size. Nothing is approximated: a query answers
//! rightly or reports that its [`Budget`] ran out. The module knows nothing of the compiler.
//!
//! | type | is | made from |
//! |---|---|---|
//! | [`IntegerRelation`], [`IntegerPolyhedron`] | one conjunction | rows of coefficients |
//! | [`PresburgerRelation`], [`PresburgerSet`] | a union of conjunctions | isl's notation, or conjunctions |
//! | [`UnionMap`], [`UnionSet`] | a union over several spaces | isl's notation, or the above |
//! | [`PiecewiseAffine`] | a function given by cases | a lexicographic optimum, or a relation |
//! | [`Query`] | a line for the calculator | text |
//!
//! # May two loops be fused?
//!
//! ```text
//! for i in 0..n     { a[i] = … }
//! for j in 0..n - 1 { … = a[j + 1] }
//! ```
//!
//! Fusion runs iteration `j` of the second loop before iteration `i` of the first whenever `i >= j + 1`. That is wrong
//! if the two touch the same element.
//!
//! ```
//! use loopc::presburger::{Budget, Int, PresburgerRelation};
//!
//! let budget = &mut Budget::default();
//!
//! // Each access relates an iteration to the element that it touches.
//! let write: PresburgerRelation = "[n] -> { [i] -> a[i] : 0 <= i < n }".parse()?;
//! let read: PresburgerRelation = "[n] -> { [j] -> a[j + 1] : 0 <= j < n - 1 }".parse()?;
//!
//! // The inverse leads from an element to its readers, and so the composition from a writer to its readers.
//! let dependence = write.compose(&read.inverse(), budget)?;
//! assert_eq!(dependence.simplify(budget)?.to_string(), "[n] -> { [i] -> [i - 1] : 1 <= i < n }");
//!
//! // Are there pairs whose order fusion would flip?
//! let reordered: PresburgerRelation = "{ [i] -> [j] : i >= j + 1 }".parse()?;
//! let flipped = dependence.intersect(&reordered, budget)?;
//! assert!(!flipped.is_empty(budget)?);
//!
//! // The witness: with n = 2, what i = 1 writes is read by j = 0.
//! assert_eq!(flipped.sample(budget)?, Some([2, 1, 0].map(Int::from).to_vec()));
//!
//! // Reading a[j - 1] instead flips nothing.
//! let read: PresburgerRelation = "[n] -> { [j] -> a[j - 1] : 1 <= j < n }".parse()?;
//! assert!(write.compose(&read.inverse(), budget)?.intersect(&reordered, budget)?.is_empty(budget)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod bounds;
mod budget;
mod coalesce;
mod conjunction;
mod division;
mod error;
mod explicit;
mod function;
mod hull;
mod int;
mod lattice;
mod lexicographic;
mod matrix;
mod minimize;
mod names;
mod narrow;
mod normalize;
mod notation;
mod operations;
mod parametric;
mod query;
mod region;
mod residues;
mod row;
mod search;
mod simplex;
mod simplify;
mod solve;
mod space;
mod subtract;
mod system;
mod tuples;
mod union;
mod union_map;

pub use bounds::ConstantBounds;
pub use budget::{Budget, OutOfBudget};
pub use conjunction::{IntegerPolyhedron, IntegerRelation};
pub use error::{Error, TextError};
pub use function::{AffinePiece, PiecewiseAffine};
pub use int::Int;
pub use lexicographic::LexOptimum;
pub use query::{Answer, Query};
pub use space::Space;
pub use union::{PresburgerRelation, PresburgerSet};
pub use union_map::{UnionMap, UnionSet};
