//! The calculator's language: operations applied to sets and relations, as text.

use std::borrow::Cow;
use std::fmt;

use super::budget::Budget;
use super::error::TextError;
use super::function::PiecewiseAffine;
use super::notation::{Token, Tokens, read_union, write_functions};
use super::operations::{Method, OPERATIONS};
use super::union::PresburgerRelation;
use super::union_map::UnionMap;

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
    /// A set or a relation in one space, simplified.
    Relation(PresburgerRelation),
    /// Sets or relations in several spaces, or in none, simplified.
    Union(UnionMap),
    /// From `function`, `lexmin_function`, `dim_min` and their kin: one function for each space.
    Functions(Vec<PiecewiseAffine>),
    /// From a minimum or maximum, if for some value of the symbols and the domain there are points but no optimum.
    Unbounded,
}

#[derive(Clone, Debug)]
enum Form {
    Literal(UnionMap),
    Call { name: &'static str, method: Method, operands: Vec<Query>, numbers: Vec<usize> },
}

impl Query {
    /// Reads a query. The budget pays for multiplying out `or` and `not`.
    pub fn parse(text: &str, budget: &mut Budget) -> Result<Query, TextError> {
        let mut tokens = Tokens::new(text)?;
        let query = Query::read(&mut tokens, budget)?;
        tokens.expect_end().map(|()| query)
    }

    /// Works out the answer. An error points at the operation that failed.
    pub fn answer(&self, budget: &mut Budget) -> Result<Answer, TextError> {
        let mut union = match self.evaluate(budget)? {
            Answer::Union(union) => union,
            other => return Ok(other),
        };
        let is_tidy = |name: &str| matches!(name, "coalesce" | "sample") || name.starts_with("gist");
        if !matches!(self.form, Form::Call { name, .. } if is_tidy(name)) {
            let parts = union.parts.into_iter().map(|part| part.into_simplified(budget));
            union.parts = parts.collect::<Result<_, _>>().map_err(|error| self.error(error))?;
        }
        Ok(if union.parts.len() == 1 { Answer::Relation(union.parts.remove(0)) } else { Answer::Union(union) })
    }

    fn read(tokens: &mut Tokens<'_>, budget: &mut Budget) -> Result<Query, TextError> {
        let column = tokens.column();
        let name = match tokens.peek() {
            Token::Name(name) => name,
            Token::Mark("[" | "{") => return Ok(Query { column, form: Form::Literal(read_union(tokens, budget)?) }),
            _ => return Err(tokens.expected("an operation, a set or a relation")),
        };
        let Some(&(name, method)) = OPERATIONS.iter().find(|(known, ..)| *known == name) else {
            let known = OPERATIONS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            return Err(tokens.error(format!("unknown operation `{name}`; there are {known}")));
        };
        tokens.descend()?;
        tokens.advance();
        let (count, trailing) = method.operands();
        let mut operands = Vec::with_capacity(count);
        for index in 0..count {
            tokens.expect(if index == 0 { "(" } else { "," })?;
            operands.push(Query::read(tokens, budget)?);
        }
        let mut numbers = Vec::new();
        for _ in 0..trailing {
            tokens.expect(",")?;
            numbers.push(usize::try_from(tokens.expect_number()?.saturated()).unwrap_or(usize::MAX));
        }
        tokens.expect(")")?;
        tokens.ascend();
        Ok(Query { column, form: Form::Call { name, method, operands, numbers } })
    }

    fn evaluate(&self, budget: &mut Budget) -> Result<Answer, TextError> {
        match &self.form {
            Form::Literal(union) => Ok(Answer::Union(union.clone())),
            Form::Call { method, operands, numbers, .. } => {
                let first = operands[0].operand(budget)?;
                let second = operands.get(1).map(|second| second.operand(budget)).transpose()?;
                method
                    .perform(&first, second.as_ref().unwrap_or(&first), numbers, budget)
                    .map_err(|error| self.error(error))
            }
        }
    }

    /// A function stands for its graph.
    fn operand(&self, budget: &mut Budget) -> Result<Cow<'_, UnionMap>, TextError> {
        if let Form::Literal(union) = &self.form {
            return Ok(Cow::Borrowed(union));
        }
        match self.evaluate(budget)? {
            Answer::Union(union) => Ok(Cow::Owned(union)),
            Answer::Functions(functions) => {
                let mut graphs = UnionMap::default();
                for function in functions {
                    graphs.insert(function.graph().clone(), budget).map_err(|error| self.error(error))?;
                }
                Ok(Cow::Owned(graphs))
            }
            other => Err(self.error(format!("expected a set or a relation, but this is `{other}`"))),
        }
    }

    fn error(&self, message: impl ToString) -> TextError {
        TextError { column: self.column, message: message.to_string() }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answer::Truth(truth) => truth.fmt(out),
            Answer::Relation(relation) => relation.fmt(out),
            Answer::Union(union) => union.fmt(out),
            Answer::Functions(functions) => write_functions(functions, out),
            Answer::Unbounded => out.write_str("unbounded"),
        }
    }
}
