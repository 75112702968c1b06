//! The calculator's language: operations applied to sets and relations, as text.

use std::borrow::Cow;
use std::fmt;

use super::budget::Budget;
use super::error::{Error, TextError};
use super::int::Int;
use super::notation::{Token, Tokens, read_relation};
use super::system::System;
use super::union::PresburgerRelation;

/// A question to the calculator, read but not yet answered.
///
/// ```
/// use loopc::presburger::{Budget, Query};
///
/// let budget = &mut Budget::default();
/// let query = Query::parse("lexmin(intersect({ [i, j] : 0 <= j < i < 10 }, { [i, j] : i + j = 3 }))", budget)?;
/// assert_eq!(query.answer(budget)?.to_string(), "{ [2, 1] }");
/// # Ok::<(), loopc::presburger::TextError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Query {
    column: usize,
    form: Form,
}

/// What a [`Query`] comes to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Answer {
    /// From `is_empty`, `is_equal` and `is_subset`.
    Truth(bool),
    /// A set or a relation, simplified.
    Relation(PresburgerRelation),
    /// From `lexmin` or `lexmax`, if for some value of the symbols and the domain there are points but no optimum.
    Unbounded,
}

#[derive(Clone, Debug)]
enum Form {
    Literal(PresburgerRelation),
    Call(Operation, Vec<Query>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operation {
    IsEmpty,
    IsEqual,
    IsSubset,
    Union,
    Intersect,
    Subtract,
    Complement,
    Inverse,
    Domain,
    Range,
    Coalesce,
    Gist,
    Lexmin,
    Lexmax,
    Sample,
    Apply,
    Compose,
}

/// Each operation's name and number of operands.
const OPERATIONS: [(&str, Operation, usize); 17] = [
    ("is_empty", Operation::IsEmpty, 1),
    ("is_equal", Operation::IsEqual, 2),
    ("is_subset", Operation::IsSubset, 2),
    ("union", Operation::Union, 2),
    ("intersect", Operation::Intersect, 2),
    ("subtract", Operation::Subtract, 2),
    ("complement", Operation::Complement, 1),
    ("inverse", Operation::Inverse, 1),
    ("domain", Operation::Domain, 1),
    ("range", Operation::Range, 1),
    ("coalesce", Operation::Coalesce, 1),
    ("gist", Operation::Gist, 2),
    ("lexmin", Operation::Lexmin, 1),
    ("lexmax", Operation::Lexmax, 1),
    ("sample", Operation::Sample, 1),
    ("apply", Operation::Apply, 2),
    ("compose", Operation::Compose, 2),
];

impl Query {
    /// Reads a query. The budget pays for multiplying out `or` and `not`.
    pub fn parse(text: &str, budget: &mut Budget) -> Result<Query, TextError> {
        let mut tokens = Tokens::new(text)?;
        let query = Query::read(&mut tokens, budget)?;
        tokens.expect_end().map(|()| query)
    }

    /// Works out the answer. An error points at the operation that failed.
    pub fn answer(&self, budget: &mut Budget) -> Result<Answer, TextError> {
        match (self.evaluate(budget)?, &self.form) {
            (answer, Form::Call(Operation::Coalesce | Operation::Gist | Operation::Sample, _)) => Ok(answer),
            (Answer::Relation(relation), _) => {
                relation.into_simplified(budget).map(Answer::Relation).map_err(|error| self.error(error))
            }
            (answer, _) => Ok(answer),
        }
    }

    fn read(tokens: &mut Tokens<'_>, budget: &mut Budget) -> Result<Query, TextError> {
        let column = tokens.column();
        let name = match tokens.peek() {
            Token::Name(name) => name,
            Token::Mark("[" | "{") => return Ok(Query { column, form: Form::Literal(read_relation(tokens, budget)?) }),
            _ => return Err(tokens.expected("an operation, a set or a relation")),
        };
        let Some(&(_, operation, count)) = OPERATIONS.iter().find(|(known, ..)| *known == name) else {
            let known = OPERATIONS.map(|(name, ..)| name).join(", ");
            return Err(tokens.error(format!("unknown operation `{name}`; there are {known}")));
        };
        tokens.descend()?;
        tokens.advance();
        let mut operands = Vec::with_capacity(count);
        for index in 0..count {
            tokens.expect(if index == 0 { "(" } else { "," })?;
            operands.push(Query::read(tokens, budget)?);
        }
        tokens.expect(")")?;
        tokens.ascend();
        Ok(Query { column, form: Form::Call(operation, operands) })
    }

    fn evaluate(&self, budget: &mut Budget) -> Result<Answer, TextError> {
        match &self.form {
            Form::Literal(relation) => Ok(Answer::Relation(relation.clone())),
            Form::Call(operation, operands) => {
                let first = operands[0].operand(budget)?;
                let second = operands.get(1).map(|second| second.operand(budget)).transpose()?;
                perform(*operation, &first, second.as_ref().unwrap_or(&first), budget)
                    .map_err(|error| self.error(error))
            }
        }
    }

    fn operand(&self, budget: &mut Budget) -> Result<Cow<'_, PresburgerRelation>, TextError> {
        if let Form::Literal(relation) = &self.form {
            return Ok(Cow::Borrowed(relation));
        }
        match self.evaluate(budget)? {
            Answer::Relation(relation) => Ok(Cow::Owned(relation)),
            other => Err(self.error(format!("expected a set or a relation, but this is `{other}`"))),
        }
    }

    fn error(&self, message: impl ToString) -> TextError {
        TextError { column: self.column, message: message.to_string() }
    }
}

/// An operation with one operand ignores `b`.
fn perform(
    operation: Operation,
    a: &PresburgerRelation,
    b: &PresburgerRelation,
    budget: &mut Budget,
) -> Result<Answer, Error> {
    Ok(Answer::Relation(match operation {
        Operation::IsEmpty => return a.is_empty(budget).map(Answer::Truth),
        Operation::IsEqual => return a.is_equal(b, budget).map(Answer::Truth),
        Operation::IsSubset => return a.is_subset(b, budget).map(Answer::Truth),
        Operation::Inverse | Operation::Domain | Operation::Range | Operation::Compose if a.space().is_set() => {
            return Err(Error::SpaceMismatch(format!("expected a relation, but found {}", a.shape())));
        }
        Operation::Union => a.union(b)?,
        Operation::Intersect => a.intersect(b, budget)?,
        Operation::Subtract => a.subtract(b, budget)?,
        Operation::Complement => a.complement(budget)?,
        Operation::Inverse => a.inverse(),
        Operation::Domain => a.domain(),
        Operation::Range => a.range(),
        Operation::Coalesce => a.coalesce(budget)?,
        Operation::Gist => a.gist(b, budget)?,
        Operation::Apply => a.apply(b, budget)?,
        Operation::Compose => a.compose(b, budget)?,
        Operation::Sample => a.with_systems(a.sample(budget)?.map(singleton)),
        Operation::Lexmin | Operation::Lexmax => {
            let found = if operation == Operation::Lexmin { a.lexmin(budget)? } else { a.lexmax(budget)? };
            if !found.unbounded.is_empty(budget)? {
                return Ok(Answer::Unbounded);
            }
            found.optimum
        }
    }))
}

fn singleton(point: Vec<Int>) -> System {
    let mut system = System::new(1 + point.len());
    for (index, value) in point.into_iter().enumerate() {
        system.equalities.push(&[value])[1 + index] = Int::MINUS_ONE;
    }
    system
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answer::Truth(truth) => truth.fmt(out),
            Answer::Relation(relation) => relation.fmt(out),
            Answer::Unbounded => out.write_str("unbounded"),
        }
    }
}
