//! isl's notation for sets and relations.

mod clause;
mod condition;
mod expression;
mod formula;
mod read;
mod tokens;
mod tuple;
mod write;

pub(super) use read::read_union;
pub(super) use tokens::{Token, Tokens};
pub(super) use write::write_functions;
