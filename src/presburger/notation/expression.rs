//! Reads affine expressions. A rounded division, a minimum or a maximum becomes a new variable and its definition.

use std::borrow::Cow;

use super::formula::{Constraint, Formula};
use super::read::{Read, Reader};
use super::tokens::{MAX_DIGITS, Token};
use crate::presburger::division::Division;
use crate::presburger::error::TextError;
use crate::presburger::int::Int;
use crate::presburger::row::{self, Row};

/// `a + factor * b`, for rows of any lengths.
fn sum(mut a: Row, factor: &Int, b: &[Int]) -> Row {
    a.resize_with(a.len().max(b.len()), Int::default);
    row::add_multiple(&mut a, factor, b);
    a
}

pub fn difference(a: &[Int], b: &[Int]) -> Row {
    sum(a.to_vec(), &Int::MINUS_ONE, b)
}

/// The value of an expression. `/` is exact, so it need not be an integer.
pub struct Fraction {
    pub numerator: Row,
    /// Positive.
    pub denominator: Int,
}

impl Fraction {
    fn whole(numerator: Row) -> Fraction {
        Fraction { numerator, denominator: Int::ONE }
    }

    pub fn variable(column: usize) -> Fraction {
        Fraction::whole(row::unit(column + 1, column))
    }

    pub fn weight(&self) -> usize {
        row::weight(&self.numerator).max(self.denominator.weight())
    }

    pub fn numerator_times(&self, factor: &Int) -> Cow<'_, [Int]> {
        let mut numerator = Cow::from(&self.numerator);
        if !factor.is_one() {
            row::scale(numerator.to_mut(), factor);
        }
        numerator
    }

    fn is_constant(&self) -> bool {
        row::is_zero(&self.numerator[1..])
    }
}

impl Reader<'_, '_> {
    pub fn expressions(&mut self) -> Read<Vec<Fraction>> {
        let mut list = vec![self.expression()?];
        while self.tokens.eat(",") {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    pub fn expression(&mut self) -> Read<Fraction> {
        let mut total = self.term()?;
        loop {
            let mut factor = match self.tokens.peek() {
                Token::Mark("+") => Int::ONE,
                Token::Mark("-") => Int::MINUS_ONE,
                _ => return Ok(total),
            };
            self.tokens.advance();
            let term = self.term()?;
            if term.denominator != total.denominator {
                self.pay(|budget| budget.spend_on_rows(total.weight() + term.weight(), total.numerator.len()))?;
                factor.scale(&total.denominator);
                row::scale(&mut total.numerator, &term.denominator);
                total.denominator.scale(&term.denominator);
            }
            total.numerator = sum(total.numerator, &factor, &term.numerator);
        }
    }

    /// As in isl, a sign or a leading number applies to all the rest of a term: `2i mod 3` is `2 * (i mod 3)`.
    fn term(&mut self) -> Read<Fraction> {
        self.tokens.descend()?;
        let column = self.tokens.column();
        let starts_with_number = self.at_number();
        let mut value = self.operand()?;
        if starts_with_number
            && (matches!(self.tokens.peek(), Token::Name(_) | Token::Mark("(" | "[" | "floor" | "ceil"))
                || self.tokens.eat("*"))
        {
            let rest = self.term()?;
            value = self.product(value, rest, column)?;
        }
        while let Token::Mark(operator @ ("*" | "/" | "//" | "mod")) = self.tokens.peek() {
            self.tokens.advance();
            if operator == "*" {
                let factor = self.operand()?;
                value = self.product(value, factor, column)?;
                continue;
            }
            let divisor = self.divisor()?;
            self.pay(|budget| budget.spend(value.denominator.weight()))?;
            let quotient = Fraction { numerator: value.numerator, denominator: &value.denominator * &divisor };
            value = match operator {
                "/" => quotient,
                "//" => self.floor(quotient)?,
                _ => Fraction { numerator: self.divide(quotient)?.remainder, denominator: value.denominator },
            };
        }
        self.tokens.ascend();
        Ok(value)
    }

    fn product(&mut self, a: Fraction, b: Fraction, column: usize) -> Read<Fraction> {
        let (constant, mut other) = if a.is_constant() { (a, b) } else { (b, a) };
        if !constant.is_constant() {
            return Err(TextError { column, message: "a product of two variables is not affine".into() });
        }
        self.pay(|budget| budget.spend_on_rows(constant.weight() + other.weight(), other.numerator.len()))?;
        row::scale(&mut other.numerator, &constant.numerator[0]);
        other.denominator.scale(&constant.denominator);
        Ok(other)
    }

    fn at_number(&self) -> bool {
        let next = (self.tokens.peek(), self.tokens.peek_second());
        matches!(next, (Token::Number(_), _) | (Token::Mark("-"), Token::Number(_)))
    }

    fn operand(&mut self) -> Read<Fraction> {
        if self.at_number() {
            let sign = if self.tokens.eat("-") { Int::MINUS_ONE } else { Int::ONE };
            return Ok(Fraction::whole(vec![&sign * &self.power()?]));
        }
        match self.tokens.peek() {
            Token::Name(name) => {
                let column = self.column_of(name).ok_or_else(|| {
                    self.tokens
                        .error(format!("`{name}` is not declared; symbols go in front, as in `[{name}] -> {{ … }}`"))
                })?;
                self.tokens.advance();
                self.pay(|budget| budget.spend_on_rows(1, column))?;
                Ok(Fraction::variable(column))
            }
            Token::Mark("-") => {
                self.tokens.advance();
                let mut value = self.term()?;
                row::negate(&mut value.numerator);
                Ok(value)
            }
            Token::Mark("(") => {
                self.tokens.advance();
                let inner = self.expression()?;
                self.tokens.expect(")").map(|()| inner)
            }
            Token::Mark("[") => {
                self.tokens.advance();
                let inner = self.expression()?;
                self.tokens.expect("]")?;
                self.floor(inner)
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
    fn rounded(&mut self, function: &str) -> Read<Fraction> {
        let mut value = self.expression()?;
        if function.ends_with('d') {
            self.tokens.expect(",")?;
            value.denominator.scale(&self.divisor()?);
        }
        if function.starts_with("ceil") {
            value.numerator[0] += &(&value.denominator - &Int::ONE);
        }
        self.floor(value)
    }

    /// The inside of `min(…)` or `max(…)`.
    fn extreme(&mut self, function: &str) -> Read<Fraction> {
        let operands = self.expressions()?;
        let mut value = Fraction::variable(self.new_column()?);
        for operand in &operands {
            self.pay(|budget| budget.spend(value.denominator.weight() * operands.len().min(16)))?;
            value.denominator.scale(&operand.denominator.div_floor(&operand.denominator.gcd(&value.denominator)));
        }
        let gap = |operand: &Fraction| {
            let operand = operand.numerator_times(&value.denominator.div_floor(&operand.denominator));
            let value = &value.numerator;
            if function == "min" { difference(&operand, value) } else { difference(value, &operand) }
        };
        self.define(Formula(vec![operands.iter().map(|operand| Constraint::NotNegative(gap(operand))).collect()]))?;
        self.define(Formula(operands.iter().map(|operand| vec![Constraint::Zero(gap(operand))]).collect()))?;
        Ok(value)
    }

    fn floor(&mut self, value: Fraction) -> Read<Fraction> {
        if value.is_constant() {
            return Ok(Fraction::whole(vec![value.numerator[0].div_floor(&value.denominator)]));
        }
        Ok(Fraction::variable(self.divide(value)?.column))
    }

    fn divide(&mut self, Fraction { mut numerator, denominator }: Fraction) -> Read<Division> {
        let column = self.new_column()?;
        numerator.resize_with(column, Int::default);
        numerator.push(-&denominator);
        let division = Division { column, remainder: numerator };
        self.define(Formula(vec![
            [division.remainder.clone(), division.headroom()].map(Constraint::NotNegative).into(),
        ]))?;
        Ok(division)
    }

    fn divisor(&mut self) -> Read<Int> {
        let column = self.tokens.column();
        let number = if let Token::Number(_) = self.tokens.peek() { self.power()? } else { Int::ZERO };
        if number.is_zero() {
            return Err(TextError { column, message: "expected a positive number to divide by".into() });
        }
        Ok(number)
    }

    /// `12`, or `2^31`.
    fn power(&mut self) -> Read<Int> {
        let (column, base) = (self.tokens.column(), self.tokens.expect_number()?);
        if !self.tokens.eat("^") {
            return Ok(base);
        }
        let exponent = self.tokens.expect_number()?.saturated();
        let too_large = || TextError { column, message: format!("a number may have at most {MAX_DIGITS} digits") };
        if base <= Int::ONE {
            return Ok(if exponent == 0 { Int::ONE } else { base });
        }
        let mut power = Int::ONE;
        for _ in 0..exponent {
            power.scale(&base);
            self.pay(|budget| budget.spend(1))?;
            if power.bits() > MAX_DIGITS * 10 / 3 {
                return Err(too_large());
            }
        }
        Ok(power)
    }
}
