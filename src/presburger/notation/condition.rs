//! Reads conditions, straight into disjunctive normal form.
//!
//! A `not` is pushed inwards as it is read, by reading what follows with the opposite [`Sense`]. Only `not exists`
//! needs a real complement.

use super::expression::{Fraction, difference};
use super::formula::{Constraint, Formula};
use super::read::{Read, Reader};
use super::tokens::{Token, is_comparison};
use crate::presburger::error::TextError;
use crate::presburger::int::Int;
use crate::presburger::space::Space;
use crate::presburger::union::PresburgerRelation;

/// Whether a condition is wanted as written or negated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    Plain,
    Negated,
}

impl Sense {
    fn flipped(self) -> Sense {
        if self == Sense::Plain { Sense::Negated } else { Sense::Plain }
    }
}

impl Reader<'_, '_> {
    /// A whole condition. `a implies b implies c` is `not a or not b or c`.
    pub fn implication(&mut self, sense: Sense) -> Read<Formula> {
        if !self.tokens.at_premise() {
            return self.disjunction(sense);
        }
        let mut formula = Formula::truth(sense == Sense::Negated);
        while self.tokens.at_premise() {
            let premise = self.disjunction(sense.flipped())?;
            self.conjoin(&mut formula, premise, sense.flipped())?;
            self.tokens.expect("implies")?;
        }
        let conclusion = self.disjunction(sense)?;
        self.conjoin(&mut formula, conclusion, sense.flipped())?;
        Ok(formula)
    }

    fn disjunction(&mut self, sense: Sense) -> Read<Formula> {
        let mut formula = self.conjunction(sense)?;
        while self.tokens.eat("or") {
            let next = self.conjunction(sense)?;
            self.conjoin(&mut formula, next, sense.flipped())?;
        }
        Ok(formula)
    }

    fn conjunction(&mut self, sense: Sense) -> Read<Formula> {
        let mut formula = self.condition(sense)?;
        while self.tokens.eat("and") {
            let next = self.condition(sense)?;
            self.conjoin(&mut formula, next, sense)?;
        }
        Ok(formula)
    }

    /// `and`, which between negated conditions is `or`.
    pub fn conjoin(&mut self, formula: &mut Formula, next: Formula, sense: Sense) -> Read<()> {
        match sense {
            Sense::Plain => self.pay(|budget| formula.and(next, budget))?,
            Sense::Negated => formula.or(next),
        }
        Ok(())
    }

    fn condition(&mut self, sense: Sense) -> Read<Formula> {
        self.tokens.descend()?;
        let formula = if self.tokens.eat("not") {
            self.condition(sense.flipped())?
        } else if self.tokens.eat("exists") {
            self.exists(sense)?
        } else if let Token::Mark(value @ ("true" | "false")) = self.tokens.peek() {
            self.tokens.advance();
            Formula::truth((value == "true") == (sense == Sense::Plain))
        } else if self.tokens.at_condition_in_parentheses() {
            self.tokens.advance();
            let inner = self.implication(sense)?;
            self.tokens.expect(")").map(|()| inner)?
        } else {
            self.comparisons(sense)?
        };
        self.tokens.ascend();
        Ok(formula)
    }

    fn exists(&mut self, sense: Sense) -> Read<Formula> {
        let (outer_scope, outer_width) = (self.scope.len(), self.width);
        let has_parentheses = self.tokens.eat("(");
        self.existential()?;
        while self.tokens.eat(",") {
            self.existential()?;
        }
        self.tokens.expect(":")?;
        let mut formula = self.with_definitions(Formula::truth(true))?;
        let body = self.implication(Sense::Plain)?;
        self.conjoin(&mut formula, body, Sense::Plain)?;
        if has_parentheses {
            self.tokens.expect(")")?;
        }
        self.scope.truncate(outer_scope);
        if sense == Sense::Plain { Ok(formula) } else { self.complement(formula, outer_width) }
    }

    /// The negation of a formula whose columns from `first` on are existential.
    fn complement(&mut self, formula: Formula, first: usize) -> Read<Formula> {
        let width = self.width;
        let inside = PresburgerRelation::empty(Space::set(0, first - 1));
        let inside = inside.with_systems(self.pay(|budget| formula.into_systems(width, budget))?);
        let outside = inside.complement(self.budget).map_err(|error| self.tokens.error(error))?;
        let outside = self.pay(|budget| outside.into_simplified(budget))?;
        while outside.systems().any(|system| system.width() > self.width) {
            self.new_column()?;
        }
        Ok(Formula::from_systems(outside.systems()))
    }

    /// `name`, or `name = expression`.
    fn existential(&mut self) -> Read<()> {
        let variable = Fraction::variable(self.declare()?);
        if self.tokens.eat("=") {
            let value = self.expression()?;
            let equality = self.compare(&variable, "=", &value, Sense::Plain)?;
            self.define(equality)?;
        }
        Ok(())
    }

    /// A chain such as `0 <= i, j < n`.
    fn comparisons(&mut self, sense: Sense) -> Read<Formula> {
        let mut formula = Formula::truth(sense == Sense::Plain);
        let mut left = self.expressions()?;
        let mut is_complete = false;
        while let Token::Mark(operator) = self.tokens.peek()
            && is_comparison(operator)
        {
            let column = self.tokens.column();
            self.tokens.advance();
            let right = self.expressions()?;
            if !matches!(operator, "<<" | "<<=" | ">>" | ">>=") {
                for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                    let comparison = self.compare(a, operator, b, sense)?;
                    self.conjoin(&mut formula, comparison, sense)?;
                }
            } else if left.len() == right.len() {
                let comparison = self.compare_lists(&left, operator, &right, sense)?;
                self.conjoin(&mut formula, comparison, sense)?;
            } else {
                let message =
                    format!("`{operator}` compares lists of one length, not {} and {}", left.len(), right.len());
                return Err(TextError { column, message });
            }
            (left, is_complete) = (right, true);
        }
        if is_complete { self.with_definitions(formula) } else { Err(self.tokens.expected("a comparison")) }
    }

    /// The lexicographic order: one alternative for each place at which the lists may first differ.
    fn compare_lists(&mut self, left: &[Fraction], operator: &str, right: &[Fraction], sense: Sense) -> Read<Formula> {
        let is_plain = sense == Sense::Plain;
        let strictly = if operator.starts_with('<') == is_plain { "<" } else { ">" };
        let mut formula = Formula::truth(operator.ends_with('=') == is_plain);
        for (a, b) in left.iter().zip(right).rev() {
            let mut tied = self.compare(a, "=", b, Sense::Plain)?;
            self.conjoin(&mut tied, formula, Sense::Plain)?;
            formula = self.compare(a, strictly, b, Sense::Plain)?;
            formula.or(tied);
        }
        Ok(formula)
    }

    pub fn compare(&mut self, a: &Fraction, operator: &str, b: &Fraction, sense: Sense) -> Read<Formula> {
        self.pay(|budget| budget.spend_on_memory(a.weight() * b.weight(), a.numerator.len().max(b.numerator.len())))?;
        let (a, b) = (a.numerator_times(&b.denominator), b.numerator_times(&a.denominator));
        Ok(compare(&a, operator, &b, sense))
    }
}

fn compare(a: &[Int], operator: &str, b: &[Int], sense: Sense) -> Formula {
    let exceeds = |a: &[Int], b: &[Int], by: i64| {
        let mut excess = difference(a, b);
        excess[0] -= &Int::from(by);
        vec![Constraint::NotNegative(excess)]
    };
    Formula(match (operator, sense) {
        (">=", Sense::Plain) | ("<", Sense::Negated) => vec![exceeds(a, b, 0)],
        (">", Sense::Plain) | ("<=", Sense::Negated) => vec![exceeds(a, b, 1)],
        ("<=", Sense::Plain) | (">", Sense::Negated) => vec![exceeds(b, a, 0)],
        ("<", Sense::Plain) | (">=", Sense::Negated) => vec![exceeds(b, a, 1)],
        ("=", Sense::Plain) | ("!=", Sense::Negated) => vec![vec![Constraint::Zero(difference(a, b))]],
        _ => vec![exceeds(b, a, 1), exceeds(a, b, 1)],
    })
}
