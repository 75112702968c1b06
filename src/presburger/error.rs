//! What can go wrong.

use std::fmt;

use super::budget::OutOfBudget;

/// Why an operation on unions has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The [`Budget`](super::Budget) ran out.
    OutOfBudget,
    /// The operands do not fit the operation or each other; the text says how.
    SpaceMismatch(String),
}

impl From<OutOfBudget> for Error {
    fn from(_: OutOfBudget) -> Error {
        Error::OutOfBudget
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::OutOfBudget => OutOfBudget.fmt(out),
            Error::SpaceMismatch(how) => out.write_str(how),
        }
    }
}

impl std::error::Error for Error {}

/// A fault at a place in the text of a set, a relation or a query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextError {
    /// The place, in characters from the start of the text, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for TextError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "column {}: {}", self.column, self.message)
    }
}

impl std::error::Error for TextError {}
