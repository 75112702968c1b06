//! isl's notation for sets and relations.

mod expression;
mod formula;
mod read;
mod tokens;
mod write;

pub(super) use read::read_relation;
pub(super) use tokens::{Token, Tokens};
