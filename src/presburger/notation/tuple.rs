//! Reads tuples, and what their entries say about the dimensions.

use std::sync::Arc;

use super::condition::Sense;
use super::expression::Fraction;
use super::formula::Formula;
use super::read::{Read, Reader};
use super::tokens::Token;
use crate::presburger::error::TextError;
use crate::presburger::names::Tuple;
use crate::presburger::solve::is_solvable;

impl Reader<'_, '_> {
    /// `S[i, j = i + 1, 2i, 0:7]` or `[S[i] -> A[j]]`. Notes each dimension's column, and adds to `formula`.
    pub fn tuple(&mut self, columns: &mut Vec<usize>, formula: &mut Formula) -> Read<Arc<Tuple>> {
        let mut tuple = Tuple::default();
        if let Token::Name(_) = self.tokens.peek() {
            tuple.label = self.tokens.expect_name()?.to_string();
        }
        self.tokens.expect("[")?;
        if self.tokens.at_nested_tuple() {
            self.tokens.descend()?;
            let domain = self.tuple(columns, formula)?;
            self.tokens.expect("->")?;
            let range = self.tuple(columns, formula)?;
            self.tokens.ascend();
            return self.tokens.expect("]").map(|()| Tuple::nested(tuple.label, &domain, &range));
        }
        self.list_in_brackets(|reader| {
            let (name, column) = match (reader.tokens.peek(), reader.tokens.peek_second()) {
                (Token::Name(name), Token::Mark("," | "]" | "=")) if reader.column_of(name).is_none() => {
                    (name, reader.named_entry(formula)?)
                }
                _ => {
                    let column = reader.new_column()?;
                    let values = reader.cases(column)?;
                    reader.conjoin(formula, values, Sense::Plain)?;
                    ("", column)
                }
            };
            tuple.dims.push(name.to_string());
            columns.push(column);
            Ok(())
        })?;
        Ok(Arc::new(tuple))
    }

    /// `i`, or `i = ` and its values. Returns its column, and adds to `formula`.
    pub fn named_entry(&mut self, formula: &mut Formula) -> Read<usize> {
        let column = self.declare()?;
        if self.tokens.eat("=") {
            let values = self.cases(column)?;
            self.conjoin(formula, values, Sense::Plain)?;
        }
        Ok(column)
    }

    /// The values of a column: `i : i > 0; 0 : i <= 0`. isl would add up the values of cases that overlap, which
    /// nobody means, so that is refused.
    fn cases(&mut self, column: usize) -> Read<Formula> {
        let mut formula = self.case(column)?;
        while self.tokens.eat(";") {
            let (place, own) = (self.tokens.column(), self.new_column()?);
            let mut next = self.case(own)?;
            let (mut both, width) = (formula.clone(), self.width);
            self.conjoin(&mut both, next.clone(), Sense::Plain)?;
            for system in self.pay(|budget| both.into_systems(width, budget))? {
                if self.pay(|budget| is_solvable(&system, budget))? {
                    return Err(TextError { column: place, message: "this case overlaps an earlier one".into() });
                }
            }
            let same = self.compare(&Fraction::variable(column), "=", &Fraction::variable(own), Sense::Plain)?;
            self.conjoin(&mut next, same, Sense::Plain)?;
            formula.or(next);
        }
        Ok(formula)
    }

    fn case(&mut self, column: usize) -> Read<Formula> {
        self.tokens.descend()?;
        let formula = if self.tokens.at_choice() {
            self.choice(column)?
        } else if self.tokens.at_entry_in_parentheses() {
            self.tokens.advance();
            let inner = self.cases(column)?;
            self.tokens.expect(")").map(|()| inner)?
        } else if self.tokens.eat("*") {
            Formula::truth(true)
        } else {
            self.value_or_range(column)?
        };
        self.tokens.ascend();
        Ok(formula)
    }

    /// `condition ? a : b`.
    fn choice(&mut self, column: usize) -> Read<Formula> {
        let start = self.tokens.position();
        let mut otherwise = self.implication(Sense::Negated)?;
        self.tokens.return_to(start);
        let mut formula = self.implication(Sense::Plain)?;
        self.tokens.expect("?")?;
        let first = if self.tokens.at_choice() {
            self.case(column)?
        } else {
            let value = self.expression()?;
            self.bound(column, "=", &value)?
        };
        self.conjoin(&mut formula, first, Sense::Plain)?;
        self.tokens.expect(":")?;
        let second = self.case(column)?;
        self.conjoin(&mut otherwise, second, Sense::Plain)?;
        formula.or(otherwise);
        Ok(formula)
    }

    /// `a`, `a : condition`, or `a:b`, which includes both ends and may lack either.
    fn value_or_range(&mut self, column: usize) -> Read<Formula> {
        let mut formula = Formula::truth(true);
        if !self.tokens.eat(":") {
            let first = self.expression()?;
            if !self.tokens.eat(":") {
                return self.bound(column, "=", &first);
            }
            if self.tokens.at_condition() {
                formula = self.bound(column, "=", &first)?;
                let condition = self.implication(Sense::Plain)?;
                return self.conjoin(&mut formula, condition, Sense::Plain).map(|()| formula);
            }
            formula = self.bound(column, ">=", &first)?;
        }
        if !matches!(self.tokens.peek(), Token::Mark("," | "]" | ")" | ";")) {
            let last = self.expression()?;
            let at_most = self.bound(column, "<=", &last)?;
            self.conjoin(&mut formula, at_most, Sense::Plain)?;
        }
        Ok(formula)
    }

    fn bound(&mut self, column: usize, operator: &str, value: &Fraction) -> Read<Formula> {
        let comparison = self.compare(&Fraction::variable(column), operator, value, Sense::Plain)?;
        self.with_definitions(comparison)
    }
}
