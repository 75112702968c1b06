//! Reads affine expressions. A division, a minimum or a maximum becomes a new variable and its definition.

use super::formula::{Constraint, Formula};
use super::read::{Read, Reader};
use super::tokens::Token;
use crate::presburger::division::Division;
use crate::presburger::error::TextError;
use crate::presburger::int::Int;
use crate::presburger::row::{self, Row};

/// `a + factor * b`, for rows of any lengths.
pub fn sum(mut a: Row, factor: &Int, b: &[Int]) -> Row {
    a.resize_with(a.len().max(b.len()), Int::default);
    row::add_multiple(&mut a, factor, b);
    a
}

pub fn difference(a: &[Int], b: &[Int]) -> Row {
    sum(a.to_vec(), &Int::MINUS_ONE, b)
}

impl Reader<'_, '_> {
    pub fn expression(&mut self) -> Read<Row> {
        let mut total = self.term()?;
        loop {
            let sign = match self.tokens.peek() {
                Token::Mark("+") => Int::ONE,
                Token::Mark("-") => Int::MINUS_ONE,
                _ => return Ok(total),
            };
            self.tokens.advance();
            total = sum(total, &sign, &self.term()?);
        }
    }

    /// As in isl, a sign or a leading number applies to all the rest of a term: `2i mod 3` is `2 * (i mod 3)`.
    fn term(&mut self) -> Read<Row> {
        self.tokens.descend()?;
        let column = self.tokens.column();
        let mut value = match (self.tokens.peek(), self.tokens.peek_second()) {
            (Token::Mark("-"), Token::Number(_)) | (Token::Number(_), _) => {
                let sign = if self.tokens.eat("-") { Int::MINUS_ONE } else { Int::ONE };
                let number = vec![&sign * &self.number()?];
                let is_factor = matches!(self.tokens.peek(), Token::Name(_) | Token::Mark("(" | "floor" | "ceil"));
                if is_factor || self.tokens.eat("*") {
                    let rest = self.term()?;
                    self.product(number, rest, column)?
                } else {
                    number
                }
            }
            (Token::Mark("-"), _) => {
                self.tokens.advance();
                row::negated(&self.term()?)
            }
            _ => self.operand()?,
        };
        loop {
            if self.tokens.eat("*") {
                let factor = self.operand()?;
                value = self.product(value, factor, column)?;
            } else if self.tokens.eat("mod") {
                let modulus = self.divisor()?;
                value = self.divide(value, &modulus)?.remainder;
            } else {
                self.tokens.ascend();
                return Ok(value);
            }
        }
    }

    fn product(&mut self, a: Row, b: Row, column: usize) -> Read<Row> {
        let (constant, mut other) = if row::is_zero(&a[1..]) { (a, b) } else { (b, a) };
        if !row::is_zero(&constant[1..]) {
            return Err(TextError { column, message: "a product of two variables is not affine".into() });
        }
        self.pay(|budget| budget.spend_on_rows(constant[0].weight() + row::weight(&other), other.len()))?;
        row::scale(&mut other, &constant[0]);
        Ok(other)
    }

    fn operand(&mut self) -> Read<Row> {
        match self.tokens.peek() {
            Token::Number(_) => Ok(vec![self.number()?]),
            Token::Name(name) => {
                let column = self.column_of(name).ok_or_else(|| {
                    self.tokens
                        .error(format!("`{name}` is not declared; symbols go in front, as in `[{name}] -> {{ … }}`"))
                })?;
                self.tokens.advance();
                self.pay(|budget| budget.spend_on_rows(1, column))?;
                Ok(row::unit(column + 1, column))
            }
            Token::Mark("-") => self.term(),
            Token::Mark("(") => {
                self.tokens.advance();
                let inner = self.expression()?;
                self.tokens.expect(")").map(|()| inner)
            }
            Token::Mark(function @ ("floor" | "ceil" | "floord" | "ceild" | "min" | "max")) => {
                self.tokens.advance();
                self.tokens.expect("(")?;
                let value =
                    if matches!(function, "min" | "max") { self.extreme(function)? } else { self.rounded(function)? };
                self.tokens.expect(")").map(|()| value)
            }
            _ => Err(self.tokens.expected("an expression")),
        }
    }

    /// The inside of `floor(e/k)` or `floord(e, k)`, or of their `ceil` forms.
    fn rounded(&mut self, function: &str) -> Read<Row> {
        let (mut numerator, denominator) = if function.ends_with('d') {
            (self.expression()?, self.tokens.expect(",").and_then(|()| self.divisor())?)
        } else {
            self.fractions()?
        };
        if function.starts_with("ceil") {
            numerator[0] += &(&denominator - &Int::ONE);
        }
        let column = self.divide(numerator, &denominator)?.column;
        Ok(row::unit(column + 1, column))
    }

    /// A sum of terms, each perhaps over a number, as one numerator and denominator.
    fn fractions(&mut self) -> Read<(Row, Int)> {
        let (mut numerator, mut denominator, mut sign) = (vec![Int::ZERO], Int::ONE, Int::ONE);
        loop {
            let term = self.term()?;
            let divisor = if self.tokens.eat("/") { self.divisor()? } else { Int::ONE };
            self.pay(|budget| budget.spend_on_rows(denominator.weight(), numerator.len()))?;
            row::scale(&mut numerator, &divisor);
            numerator = sum(numerator, &(&sign * &denominator), &term);
            denominator.scale(&divisor);
            sign = match self.tokens.peek() {
                Token::Mark("+") => Int::ONE,
                Token::Mark("-") => Int::MINUS_ONE,
                _ => return Ok((numerator, denominator)),
            };
            self.tokens.advance();
        }
    }

    /// The inside of `min(…)` or `max(…)`.
    fn extreme(&mut self, function: &str) -> Read<Row> {
        let mut operands = vec![self.expression()?];
        while self.tokens.eat(",") {
            operands.push(self.expression()?);
        }
        let column = self.new_column()?;
        let value = row::unit(column + 1, column);
        let gap =
            |operand: &Row| if function == "min" { difference(operand, &value) } else { difference(&value, operand) };
        self.define(Formula(vec![operands.iter().map(|operand| Constraint::NotNegative(gap(operand))).collect()]))?;
        self.define(Formula(operands.iter().map(|operand| vec![Constraint::Zero(gap(operand))]).collect()))?;
        Ok(value)
    }

    fn divide(&mut self, mut numerator: Row, denominator: &Int) -> Read<Division> {
        let column = self.new_column()?;
        numerator.resize_with(column, Int::default);
        numerator.push(-denominator);
        let division = Division { column, remainder: numerator };
        self.define(Formula(vec![
            [division.remainder.clone(), division.headroom()].map(Constraint::NotNegative).into(),
        ]))?;
        Ok(division)
    }

    fn divisor(&mut self) -> Read<Int> {
        let error = self.tokens.column();
        match self.number() {
            Ok(number) if number.is_positive() => Ok(number),
            _ => Err(TextError { column: error, message: "expected a positive number to divide by".into() }),
        }
    }

    fn number(&mut self) -> Read<Int> {
        let Token::Number(digits) = self.tokens.peek() else { return Err(self.tokens.expected("a number")) };
        let number = digits.parse().map_err(|error| self.tokens.error(error))?;
        self.tokens.advance();
        Ok(number)
    }
}
