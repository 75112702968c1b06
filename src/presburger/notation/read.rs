//! Reads sets and relations: their symbols and their pieces.

use std::str::FromStr;
use std::sync::Arc;

use super::condition::Sense;
use super::formula::Formula;
use super::tokens::{Token, Tokens};
use crate::presburger::budget::{Budget, Budgeted};
use crate::presburger::conjunction::IntegerRelation;
use crate::presburger::error::{Error, TextError};
use crate::presburger::names::{Names, Symbols, Tuple};
use crate::presburger::union::PresburgerRelation;
use crate::presburger::union_map::UnionMap;

/// How many symbols, dimensions, existentials and divisions one piece may have in all.
const MAX_VARIABLES: usize = 256;

pub type Read<T> = Result<T, TextError>;

impl FromStr for PresburgerRelation {
    type Err = TextError;

    /// Reads isl's notation, with a default [`Budget`] for multiplying out `or` and `not`. All pieces must be in one
    /// space; a [`UnionMap`] may have several.
    fn from_str(text: &str) -> Read<PresburgerRelation> {
        let mut tokens = Tokens::new(text)?;
        let UnionMap { symbols, mut parts } = Reader::new(&mut tokens, &mut Budget::default()).union(Spaces::One)?;
        tokens.expect_end()?;
        Ok(parts.pop().unwrap_or_else(|| {
            let (space, names) = Names::of(&symbols, None, &Tuple::unnamed(0));
            PresburgerRelation { space, names, pieces: Vec::new() }
        }))
    }
}

impl FromStr for UnionMap {
    type Err = TextError;

    /// Reads isl's notation, with a default [`Budget`] for multiplying out `or` and `not`.
    fn from_str(text: &str) -> Read<UnionMap> {
        let mut tokens = Tokens::new(text)?;
        let union = read_union(&mut tokens, &mut Budget::default())?;
        tokens.expect_end().map(|()| union)
    }
}

pub fn read_union(tokens: &mut Tokens<'_>, budget: &mut Budget) -> Read<UnionMap> {
    Reader::new(tokens, budget).union(Spaces::Several)
}

#[derive(Clone, Copy)]
enum Spaces {
    One,
    Several,
}

/// The symbols in front of the braces, from which each piece starts.
struct Header {
    symbols: Symbols,
    /// The columns of the constant and the symbols.
    columns: Vec<usize>,
    width: usize,
    /// What `[n = 0:] ->` says.
    condition: Formula,
}

pub struct Reader<'r, 'a> {
    pub tokens: &'r mut Tokens<'a>,
    pub budget: &'r mut Budget,
    /// Names and their columns, the innermost last.
    pub scope: Vec<(&'a str, usize)>,
    pub width: usize,
    /// What defines the variables that the expressions just read have brought in. Each has exactly one value, so this
    /// holds whichever way the condition around them is wanted.
    definitions: Option<Formula>,
}

impl<'r, 'a> Reader<'r, 'a> {
    fn new(tokens: &'r mut Tokens<'a>, budget: &'r mut Budget) -> Self {
        Reader { tokens, budget, scope: Vec::new(), width: 1, definitions: None }
    }

    fn union(&mut self, spaces: Spaces) -> Read<UnionMap> {
        let header = self.header()?;
        let mut whole = UnionMap { symbols: header.symbols.clone(), parts: Vec::new() };
        self.tokens.expect("{")?;
        while self.tokens.peek() != Token::Mark("}") {
            let column = self.tokens.column();
            let piece = self.piece(&header)?;
            let at_piece = |error: Error| TextError { column, message: error.to_string() };
            if let (Spaces::One, Some(first)) = (spaces, whole.parts.first()) {
                first.aligned_with_same_tuples(&piece).map_err(at_piece)?;
            }
            whole.insert(piece, self.budget).map_err(at_piece)?;
            if !self.tokens.eat(";") {
                break;
            }
        }
        self.tokens.expect("}").map(|()| whole)
    }

    fn header(&mut self) -> Read<Header> {
        let (mut columns, mut condition) = (vec![0], Formula::truth(true));
        if self.tokens.eat("[") {
            self.list_in_brackets(|reader| match reader.tokens.peek() {
                Token::Name(name) if reader.column_of(name).is_some() => {
                    Err(reader.tokens.error(format!("the symbol `{name}` is declared twice")))
                }
                _ => reader.named_entry(&mut condition).map(|column| columns.push(column)),
            })?;
            self.tokens.expect("->")?;
        }
        let symbols = Arc::new(self.scope.iter().map(|(name, _)| name.to_string()).collect());
        Ok(Header { symbols, columns, width: self.width, condition })
    }

    /// `[i] -> [j] : condition`. With no tuple it is a parameter set.
    fn piece(&mut self, header: &Header) -> Read<PresburgerRelation> {
        self.scope.truncate(header.symbols.len());
        self.width = header.width;
        let (mut formula, mut columns) = (header.condition.clone(), header.columns.clone());
        let mut domain = None;
        let mut range = match (self.tokens.peek(), self.tokens.peek_second()) {
            (Token::Name("rat"), Token::Mark(":")) => {
                return Err(self.tokens.error("`rat:` asks for rational points, and sets here have only integer ones"));
            }
            (Token::Mark(":"), _) => Tuple::absent(),
            _ => self.tuple(&mut columns, &mut formula)?,
        };
        if self.tokens.eat("->") {
            domain = Some(std::mem::replace(&mut range, self.tuple(&mut columns, &mut formula)?));
        }
        if self.tokens.eat(":") && !matches!(self.tokens.peek(), Token::Mark(";" | "}")) {
            let condition = self.implication(Sense::Plain)?;
            self.pay(|budget| formula.and(condition, budget))?;
        }
        let (space, names) = Names::of(&header.symbols, domain.as_ref(), &range);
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
        Ok(PresburgerRelation { space, names, pieces: pieces.collect() })
    }

    /// Items between commas, and the closing bracket.
    pub fn list_in_brackets(&mut self, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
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

    pub fn declare(&mut self) -> Read<usize> {
        let column = self.new_column()?;
        self.scope.push((self.tokens.expect_name()?, column));
        Ok(column)
    }

    pub fn define(&mut self, definition: Formula) -> Read<()> {
        self.definitions = Some(self.with_definitions(definition)?);
        Ok(())
    }

    pub fn with_definitions(&mut self, mut formula: Formula) -> Read<Formula> {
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
