//! Writes the constraints of one conjunction.

use std::fmt::Write;

use crate::presburger::division::{Division, find_divisions};
use crate::presburger::int::Int;
use crate::presburger::row::{self, Row};
use crate::presburger::system::System;

pub fn push_distinct(names: &mut Vec<String>, mut name: String) {
    while names.contains(&name) {
        name.push('\'');
    }
    names.push(name);
}

pub struct Clause<'a> {
    system: &'a System,
    /// What to write for each column.
    names: &'a [String],
    first_existential: usize,
    /// The existentials that are written as `floor(…)`. Nested divisions are not, as their text could double each time.
    divisions: Vec<Division>,
}

impl<'a> Clause<'a> {
    /// Adds the names of the existentials to those of the other columns.
    pub fn new(system: &'a System, names: &'a mut Vec<String>) -> Clause<'a> {
        let first = names.len();
        let mut divisions = find_divisions(system, first, first);
        divisions.retain(|division| division.remainder[first..].iter().filter(|entry| !entry.is_zero()).count() == 1);
        let mut count = 0;
        for column in first..system.width() {
            if let Some(division) = divisions.iter().find(|division| division.column == column) {
                names.push(format!(
                    "floor({}/{})",
                    operand(&division.remainder[..first], names),
                    division.denominator()
                ));
            } else {
                push_distinct(names, format!("e{count}"));
                count += 1;
            }
        }
        Clause { system, names, first_existential: first, divisions }
    }

    /// The inequalities and the given equalities; empty if there are none.
    pub fn condition(&self, mut equalities: Vec<&[Int]>) -> String {
        equalities.sort_by_key(|equality| row::last_used(equality));
        let mut conditions: Vec<String> = equalities.iter().map(|equality| self.equality(equality)).collect();
        self.inequalities(&mut conditions);
        let is_bound = |&column: &usize| self.divisions.iter().all(|division| division.column != column);
        let bound = (self.first_existential..self.names.len()).filter(is_bound).map(|column| &*self.names[column]);
        let bound: Vec<&str> = bound.collect();
        if bound.is_empty() || conditions.is_empty() {
            return conditions.join(" and ");
        }
        format!("exists ({} : {})", bound.join(", "), conditions.join(" and "))
    }

    /// A dimension that only one equality mentions is written as its value, and that equality is used up.
    pub fn entry(&self, column: usize, equalities: &mut Vec<&[Int]>) -> String {
        let mentions = self.system.equalities.rows().filter(|equality| !equality[column].is_zero()).count();
        let is_alone = mentions == 1 && !self.system.inequalities.uses(column);
        let defines = |equality: &&[Int]| equality[column].is_unit() && row::last_used(equality) == column;
        match equalities.iter().position(defines).filter(|_| is_alone) {
            Some(index) => affine(&other_side(equalities.remove(index), column), self.names),
            None => self.names[column].clone(),
        }
    }

    fn equality(&self, equality: &[Int]) -> String {
        let column = row::last_used(equality);
        if let Some(division) = self.divisions.iter().find(|division| division.column == column)
            && (division.remainder == equality || row::are_opposite(&division.remainder, equality))
        {
            let (mut numerator, step) = (division.remainder[..column].to_vec(), division.denominator());
            if numerator[row::last_used(&numerator)].is_negative() {
                row::negate(&mut numerator);
            }
            let residue = (-&std::mem::take(&mut numerator[0])).mod_floor(&step);
            return format!("{} mod {step} = {residue}", operand(&numerator, self.names));
        }
        format!("{} = {}", self.multiple(equality, column), affine(&other_side(equality, column), self.names))
    }

    /// Writes each inequality as a bound on its last variable, and joins a lower and an upper one into a chain.
    fn inequalities(&self, conditions: &mut Vec<String>) {
        let is_needed = |inequality: &&[Int]| !self.divisions.iter().any(|division| division.implies(inequality));
        let mut bounds: Vec<(usize, &[Int])> =
            self.system.inequalities.rows().filter(is_needed).map(|bound| (row::last_used(bound), bound)).collect();
        bounds.sort_by_key(|&(column, bound)| (column, bound[column].is_negative(), row::last_used(&bound[..column])));
        bounds.reverse();
        while let Some((column, bound)) = bounds.pop() {
            if let Some(division) = self.divisions.iter().find(|division| division.is_bounded_by(bound)) {
                conditions.push(self.bound_on_remainder(division, bound));
                continue;
            }
            let (middle, (limit, is_strict)) = (self.multiple(bound, column), self.limit(bound, column));
            let or_equal = if is_strict { "" } else { "=" };
            let closes = |&(other, upper): &(usize, &[Int])| {
                column > 0 && other == column && upper[column].is_opposite_of(&bound[column])
            };
            conditions.push(if bound[column].is_negative() {
                format!("{middle} <{or_equal} {limit}")
            } else if let Some(index) = bounds.iter().rposition(closes) {
                let (upper, is_strict) = self.limit(bounds.remove(index).1, column);
                format!("{limit} <{or_equal} {middle} <{} {upper}", if is_strict { "" } else { "=" })
            } else {
                format!("{middle} >{or_equal} {limit}")
            });
        }
    }

    fn bound_on_remainder(&self, division: &Division, bound: &[Int]) -> String {
        let (mut numerator, step) = (division.remainder[..division.column].to_vec(), division.denominator());
        let last = &step - &Int::ONE;
        let (mut low, mut high) = if bound[division.column].is_positive() {
            (Int::ZERO, &bound[0] + &numerator[0])
        } else {
            (&numerator[0] - &bound[0], last.clone())
        };
        // The constant moves to the bounds, unless they would wrap around.
        let offset = (-&numerator[0]).mod_floor(&step);
        if &high + &offset <= last {
            (low, high, numerator[0]) = (&low + &offset, &high + &offset, Int::ZERO);
        }
        let remainder = format!("{} mod {step}", operand(&numerator, self.names));
        match (low.is_zero(), high == last) {
            (true, _) => format!("{remainder} <= {high}"),
            (false, true) => format!("{remainder} >= {low}"),
            (false, false) => format!("{low} <= {remainder} <= {high}"),
        }
    }

    /// What a bound compares its variable with, and whether strictly: `i < n` reads better than `i <= n - 1`.
    fn limit(&self, bound: &[Int], column: usize) -> (String, bool) {
        let mut limit = other_side(bound, column);
        let is_strict = bound[0] == Int::MINUS_ONE && !row::is_zero(&limit[1..]);
        if is_strict {
            limit[0] = Int::ZERO;
        }
        (affine(&limit, self.names), is_strict)
    }

    /// The term of one column, without its sign.
    fn multiple(&self, constraint: &[Int], column: usize) -> String {
        let mut text = String::new();
        push_term(&mut text, &constraint[column].abs(), &self.names[column]);
        text
    }
}

/// What the term of a constraint's last column is compared with, once that term is positive and alone.
fn other_side(constraint: &[Int], column: usize) -> Row {
    match column {
        0 => vec![Int::ZERO],
        _ if constraint[column].is_negative() => constraint[..column].to_vec(),
        _ => row::negated(&constraint[..column]),
    }
}

/// An expression that may stand before `/` or `mod`.
pub fn operand(expression: &[Int], names: &[String]) -> String {
    let text = affine(expression, names);
    if names.contains(&text) { text } else { format!("({text})") }
}

/// Writes the terms that are added before those that are subtracted, and the constant last unless it alone is added.
pub fn affine(expression: &[Int], names: &[String]) -> String {
    let with_sign = |sign: i64| (1..expression.len()).filter(move |&column| expression[column].signum() == sign);
    let constant_leads = expression[0].is_positive() && with_sign(1).next().is_none();
    let constant = |is_due: bool| (is_due && !expression[0].is_zero()).then_some(0);
    let mut text = String::new();
    for column in with_sign(1).chain(constant(constant_leads)).chain(with_sign(-1)).chain(constant(!constant_leads)) {
        text.push_str(match (text.is_empty(), expression[column].is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        });
        push_term(&mut text, &expression[column].abs(), &names[column]);
    }
    if text.is_empty() { "0".into() } else { text }
}

fn push_term(text: &mut String, size: &Int, name: &str) {
    if !size.is_one() || name.is_empty() {
        _ = write!(text, "{size}{}", if name.ends_with(')') { "*" } else { "" });
    }
    text.push_str(name);
}
