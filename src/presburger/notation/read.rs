//! Reads sets and relations, straight into disjunctive normal form.
//!
//! A `not` is pushed inwards as it is read, by reading what follows with the opposite [`Sense`]. Only `not exists`
//! needs a real complement.

use std::str::FromStr;
use std::sync::Arc;

use super::expression::difference;
use super::formula::{Constraint, Formula};
use super::tokens::{Token, Tokens};
use crate::presburger::budget::{Budget, Budgeted};
use crate::presburger::conjunction::IntegerRelation;
use crate::presburger::error::TextError;
use crate::presburger::int::Int;
use crate::presburger::names::{Names, Tuple};
use crate::presburger::row::{self, Row};
use crate::presburger::space::Space;
use crate::presburger::union::PresburgerRelation;

/// How many symbols, dimensions, existentials and divisions one piece may have in all.
const MAX_VARIABLES: usize = 256;

pub type Read<T> = Result<T, TextError>;

impl FromStr for PresburgerRelation {
    type Err = TextError;

    /// Reads isl's notation, with a default [`Budget`] for multiplying out `or` and `not`.
    fn from_str(text: &str) -> Read<PresburgerRelation> {
        let mut tokens = Tokens::new(text)?;
        let relation = read_relation(&mut tokens, &mut Budget::default())?;
        tokens.expect_end().map(|()| relation)
    }
}

pub fn read_relation(tokens: &mut Tokens<'_>, budget: &mut Budget) -> Read<PresburgerRelation> {
    Reader { tokens, budget, scope: Vec::new(), width: 1, definitions: None }.relation()
}

/// Whether a condition is wanted as written or negated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sense {
    Plain,
    Negated,
}

impl Sense {
    fn flipped(self) -> Sense {
        if self == Sense::Plain { Sense::Negated } else { Sense::Plain }
    }
}

pub struct Reader<'r, 'a> {
    pub tokens: &'r mut Tokens<'a>,
    budget: &'r mut Budget,
    /// Names and their columns, the innermost last.
    scope: Vec<(&'a str, usize)>,
    width: usize,
    /// What defines the variables that the expressions just read have brought in. Each has exactly one value, so this
    /// holds whichever way the condition around them is wanted.
    definitions: Option<Formula>,
}

impl<'a> Reader<'_, 'a> {
    fn relation(&mut self) -> Read<PresburgerRelation> {
        if self.tokens.eat("[") {
            self.list_in_brackets(|reader| match reader.tokens.peek() {
                Token::Name(name) if reader.column_of(name).is_some() => {
                    Err(reader.tokens.error(format!("the symbol `{name}` is declared twice")))
                }
                _ => reader.declare().map(drop),
            })?;
            self.tokens.expect("->")?;
        }
        self.tokens.expect("{")?;
        let symbols = Arc::new(self.scope.iter().map(|(name, _)| name.to_string()).collect::<Vec<_>>());
        let mut whole: Option<PresburgerRelation> = None;
        while whole.is_none() || (self.tokens.eat(";") && self.tokens.peek() != Token::Mark("}")) {
            let column = self.tokens.column();
            let mut piece = self.piece(&symbols)?;
            if let Some(whole) = &mut whole {
                whole
                    .aligned_with_same_tuples(&piece)
                    .map_err(|error| TextError { column, message: error.to_string() })?;
                whole.pieces.append(&mut piece.pieces);
            } else {
                whole = Some(piece);
            }
        }
        self.tokens.expect("}")?;
        Ok(whole.expect("the loop reads a first piece"))
    }

    /// `[i] -> [j] : condition`. With no tuple it is a set without dimensions, and with nothing at all it is empty.
    fn piece(&mut self, symbols: &Arc<Vec<String>>) -> Read<PresburgerRelation> {
        self.scope.truncate(symbols.len());
        self.width = 1 + symbols.len();
        let mut formula = Formula::truth(self.tokens.peek() != Token::Mark("}"));
        let (mut domain, mut range) = (None, Tuple::default());
        let mut columns: Vec<usize> = (0..self.width).collect();
        if !matches!(self.tokens.peek(), Token::Mark(":" | "}")) {
            range = self.tuple(&mut columns)?;
            if self.tokens.eat("->") {
                domain = Some(std::mem::replace(&mut range, self.tuple(&mut columns)?));
            }
            formula = self.with_definitions(formula)?;
        }
        if self.tokens.eat(":") && !matches!(self.tokens.peek(), Token::Mark(";" | "}")) {
            let condition = self.disjunction(Sense::Plain)?;
            self.pay(|budget| formula.and(condition, budget))?;
        }
        let space = match &domain {
            Some(domain) => Space::relation(symbols.len(), domain.dims.len(), range.dims.len()),
            None => Space::set(symbols.len(), range.dims.len()),
        };
        // A division within a tuple takes a column between those of dimensions.
        let existentials: Vec<usize> = (0..self.width).filter(|column| !columns.contains(column)).collect();
        columns.extend(existentials);
        let width = self.width;
        let systems = self.pay(|budget| formula.into_systems(width, budget))?;
        let pieces = systems.into_iter().map(|system| {
            let mut system = if columns.is_sorted() { system } else { system.select_columns(&columns) };
            system.keep_columns(&system.used_columns(space.width()));
            IntegerRelation { space, system }
        });
        let names =
            Names { symbols: symbols.clone(), domain: Arc::new(domain.unwrap_or_default()), range: Arc::new(range) };
        Ok(PresburgerRelation { space, names, pieces: pieces.collect() })
    }

    /// `S[i, j = i + 1, 2i]`. Notes the column of each dimension.
    fn tuple(&mut self, columns: &mut Vec<usize>) -> Read<Tuple> {
        let mut tuple = Tuple::default();
        if let Token::Name(_) = self.tokens.peek() {
            tuple.label = self.tokens.expect_name()?.to_string();
        }
        self.tokens.expect("[")?;
        self.list_in_brackets(|reader| {
            let (name, column) = match (reader.tokens.peek(), reader.tokens.peek_second()) {
                (Token::Name(name), Token::Mark("," | "]" | "=")) if reader.column_of(name).is_none() => {
                    (name, reader.declare_with_value()?)
                }
                _ => ("", reader.new_column().and_then(|column| reader.define_as_expression(column))?),
            };
            tuple.dims.push(name.to_string());
            columns.push(column);
            Ok(())
        })?;
        Ok(tuple)
    }

    /// Items between commas, and the closing bracket.
    fn list_in_brackets(&mut self, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        if self.tokens.eat("]") {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.tokens.eat(",") {
                return self.tokens.expect("]");
            }
        }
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
    fn conjoin(&mut self, formula: &mut Formula, next: Formula, sense: Sense) -> Read<()> {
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
            let inner = self.disjunction(sense)?;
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
        self.declare_with_value()?;
        while self.tokens.eat(",") {
            self.declare_with_value()?;
        }
        self.tokens.expect(":")?;
        let mut formula = self.with_definitions(Formula::truth(true))?;
        let body = self.disjunction(Sense::Plain)?;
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

    /// A chain such as `0 <= i, j < n`.
    fn comparisons(&mut self, sense: Sense) -> Read<Formula> {
        let mut formula = Formula::truth(sense == Sense::Plain);
        let mut left = self.expressions()?;
        let mut is_complete = false;
        while let Token::Mark(operator @ ("<" | "<=" | ">" | ">=" | "=" | "!=")) = self.tokens.peek() {
            self.tokens.advance();
            let right = self.expressions()?;
            for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                self.pay(|budget| budget.spend_on_memory(1, a.len().max(b.len())))?;
                self.conjoin(&mut formula, compare(a, operator, b, sense), sense)?;
            }
            (left, is_complete) = (right, true);
        }
        if is_complete { self.with_definitions(formula) } else { Err(self.tokens.expected("a comparison")) }
    }

    fn expressions(&mut self) -> Read<Vec<Row>> {
        let mut list = vec![self.expression()?];
        while self.tokens.eat(",") {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    /// `name`, or `name = expression`.
    fn declare_with_value(&mut self) -> Read<usize> {
        let column = self.declare()?;
        if self.tokens.eat("=") { self.define_as_expression(column) } else { Ok(column) }
    }

    fn declare(&mut self) -> Read<usize> {
        let column = self.new_column()?;
        self.scope.push((self.tokens.expect_name()?, column));
        Ok(column)
    }

    fn define_as_expression(&mut self, column: usize) -> Read<usize> {
        let equality = difference(&row::unit(column + 1, column), &self.expression()?);
        self.define(Formula::of(Constraint::Zero(equality))).map(|()| column)
    }

    pub fn define(&mut self, definition: Formula) -> Read<()> {
        self.definitions = Some(self.with_definitions(definition)?);
        Ok(())
    }

    fn with_definitions(&mut self, mut formula: Formula) -> Read<Formula> {
        if let Some(definitions) = self.definitions.take() {
            self.conjoin(&mut formula, definitions, Sense::Plain)?;
        }
        Ok(formula)
    }

    pub fn new_column(&mut self) -> Read<usize> {
        if self.width > MAX_VARIABLES {
            return Err(self.tokens.error(format!("a piece may have at most {MAX_VARIABLES} variables and divisions")));
        }
        self.width += 1;
        Ok(self.width - 1)
    }

    pub fn column_of(&self, name: &str) -> Option<usize> {
        self.scope.iter().rev().find(|(known, _)| *known == name).map(|&(_, column)| column)
    }

    /// Does work that may run out of budget, which is then an error at the current place.
    pub fn pay<T>(&mut self, work: impl FnOnce(&mut Budget) -> Budgeted<T>) -> Read<T> {
        work(self.budget).map_err(|error| self.tokens.error(error))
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
