//! Unions of conjunctions.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::budget::{Budget, Budgeted};
use super::conjunction::IntegerRelation;
use super::error::Error;
use super::explicit::Explicit;
use super::int::Int;
use super::names::{Form, Names, Symbols, Tuple, merged};
use super::simplify::{shorten_remainders, simplify};
use super::space::Space;
use super::subtract::{is_covered, subtract};
use super::system::System;

/// A union of [`IntegerRelation`]s of one space: any relation that Presburger arithmetic can describe.
///
/// It is read from isl's notation with [`str::parse`] and written with [`Display`](std::fmt::Display). Operands are
/// matched by the names of their symbols; those of a relation built from rows are `s0`, `s1` and so on. Operations do
/// no more tidying than they need: call [`simplify`](Self::simplify) or [`coalesce`](Self::coalesce) before showing a
/// result, and now and then in a long chain.
///
/// ```
/// use loopc::presburger::{Budget, PresburgerSet};
///
/// let budget = &mut Budget::default();
/// let all: PresburgerSet = "[n] -> { [i] : 0 <= i < n }".parse()?;
/// let even: PresburgerSet = "{ [i] : exists (k : i = 2k) }".parse()?;
/// let odd = all.subtract(&even, budget)?;
/// assert_eq!(odd.simplify(budget)?.to_string(), "[n] -> { [i] : i mod 2 = 1 and 0 <= i < n }");
/// assert!(odd.is_subset(&even.complement(budget)?, budget)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PresburgerRelation {
    pub(super) space: Space,
    pub(super) names: Names,
    pub(super) pieces: Vec<IntegerRelation>,
}

/// A [`PresburgerRelation`] whose space is a [`Space::set`].
pub type PresburgerSet = PresburgerRelation;

impl From<IntegerRelation> for PresburgerRelation {
    fn from(piece: IntegerRelation) -> Self {
        let empty = Self::empty(piece.space);
        PresburgerRelation { pieces: vec![piece], ..empty }
    }
}

impl PresburgerRelation {
    /// No points.
    pub fn empty(space: Space) -> Self {
        PresburgerRelation { space, names: Names::numbered(space), pieces: Vec::new() }
    }

    /// All points of a space.
    pub fn universe(space: Space) -> Self {
        IntegerRelation::universe(space).into()
    }

    /// The numbers of symbols and dimensions.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The names of the symbols, in the order of their columns.
    pub fn symbols(&self) -> &[String] {
        &self.names.symbols
    }

    /// The conjunctions. They may overlap, and may be empty unless the relation has been simplified.
    pub fn pieces(&self) -> &[IntegerRelation] {
        &self.pieces
    }

    /// The points that are in either.
    pub fn union(&self, other: &Self) -> Result<Self, Error> {
        let (this, other) = self.aligned_with_same_tuples(other)?;
        Ok(this.with_systems(this.systems().chain(other.systems()).cloned()))
    }

    /// Whether this is a condition on the symbols alone, such as `[n] -> { : n > 0 }`. It may be an operand of
    /// [`intersect`](Self::intersect), or the second of [`subtract`](Self::subtract) or [`gist`](Self::gist), in any
    /// space; elsewhere it counts as a set of `[]`.
    pub fn is_params(&self) -> bool {
        matches!(self.names.range.form, Form::Absent)
    }

    /// The points that are in both.
    pub fn intersect(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        let (this, other) = (self.in_space_of(other), other.in_space_of(self));
        let (this, other) = this.aligned_with_same_tuples(&other)?;
        let pieces = this.pair_up(&other, IntegerRelation::intersect, budget)?;
        Ok(PresburgerRelation { space: this.space, names: this.names.clone(), pieces })
    }

    /// The points that are not in `other`.
    pub fn subtract(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        let other = other.in_space_of(self);
        let (this, other) = self.aligned_with_same_tuples(&other)?;
        let holes = other.explicit_pieces(budget)?;
        let holes = Vec::from_iter(&holes);
        let mut parts = Vec::new();
        for system in this.systems() {
            parts.extend(subtract(system, this.space.width(), &holes, budget)?);
        }
        Ok(this.with_systems(parts))
    }

    /// All other points of the space.
    pub fn complement(&self, budget: &mut Budget) -> Result<Self, Error> {
        self.with_systems([System::new(self.space.width())]).subtract(self, budget)
    }

    /// Whether there is no point, for any value of the symbols.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, Error> {
        for piece in &self.pieces {
            if !piece.is_empty(budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each point is in `other`, for every value of the symbols.
    pub fn is_subset(&self, other: &Self, budget: &mut Budget) -> Result<bool, Error> {
        let (this, other) = self.aligned_with_same_tuples(other)?;
        let holes = other.explicit_pieces(budget)?;
        let holes = Vec::from_iter(&holes);
        for system in this.systems() {
            if !is_covered(system, this.space.width(), &holes, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether both have the same points, for every value of the symbols.
    pub fn is_equal(&self, other: &Self, budget: &mut Budget) -> Result<bool, Error> {
        Ok(self.is_subset(other, budget)? && other.is_subset(self, budget)?)
    }

    /// A point, as the values of the symbols, the domain and the range; one near the origin where that is cheap.
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Vec<Int>>, Error> {
        Ok(self.pieces.iter().find_map(|piece| piece.sample(budget).transpose()).transpose()?)
    }

    /// Whether a point, given as by [`sample`](Self::sample), is a member.
    pub fn contains(&self, point: &[Int], budget: &mut Budget) -> Result<bool, Error> {
        let needed = self.space.width() - 1;
        if point.len() != needed {
            return Err(Error::SpaceMismatch(format!("the point has {} values and not {needed}", point.len())));
        }
        for piece in &self.pieces {
            if piece.contains(point, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The relation with domain and range exchanged.
    pub fn inverse(&self) -> Self {
        let domain = if self.is_params() { &self.names.domain } else { &self.names.range };
        self.map_pieces(self.names.with_tuples(domain, &self.names.domain), IntegerRelation::inverse)
    }

    /// First `self`, then `then`: relates `x` to `z` where `self` relates `x` to some `y` and `then` relates `y` to
    /// `z`.
    pub fn compose(&self, then: &Self, budget: &mut Budget) -> Result<Self, Error> {
        if !self.names.range.matches(&then.names.domain) || then.space.is_set() {
            return Err(self.does_not_lead_into(then));
        }
        let (this, then) = self.aligned(then);
        Ok(PresburgerRelation {
            space: this.space.with_range(then.space.range()),
            names: this.names.with_tuples(&this.names.domain, &then.names.range),
            pieces: this.pair_up(&then, IntegerRelation::compose, budget)?,
        })
    }

    /// The image of this set under a relation.
    pub fn apply(&self, relation: &Self, budget: &mut Budget) -> Result<PresburgerSet, Error> {
        self.expect_set()?;
        self.compose(relation, budget)
    }

    /// The points that are related to something.
    pub fn domain(&self) -> PresburgerSet {
        self.map_pieces(self.names.with_tuples(&Arc::default(), &self.names.domain), IntegerRelation::domain)
    }

    /// The points that something is related to.
    pub fn range(&self) -> PresburgerSet {
        self.map_pieces(self.names.with_tuples(&Arc::default(), &self.names.range), IntegerRelation::range)
    }

    /// Forgets some dimensions, which are numbered through the domain and on through the range. A nested tuple that
    /// loses one becomes flat.
    pub fn project_out(&self, dims: Range<usize>) -> Result<Self, Error> {
        if dims.start > dims.end || dims.end > self.space.domain() + self.space.range() {
            return Err(Error::SpaceMismatch(format!("{} has no dimensions {dims:?}", self.shape())));
        }
        let rest = |tuple: &Arc<Tuple>, first: usize| {
            let kept = tuple.dims.iter().zip(first..).filter(|(_, dim)| !dims.contains(dim));
            let kept: Vec<String> = kept.map(|(name, _)| name.clone()).collect();
            if kept.len() == tuple.dims.len() {
                return tuple.clone();
            }
            Arc::new(Tuple { label: tuple.label.clone(), dims: kept, form: Form::Flat })
        };
        let names = self.names.with_tuples(&rest(&self.names.domain, 0), &rest(&self.names.range, self.space.domain()));
        Ok(self.map_pieces(names, |piece| piece.project_out(dims.clone())))
    }

    /// The same points without empty pieces, without redundant constraints, and with few existentials.
    pub fn simplify(&self, budget: &mut Budget) -> Result<Self, Error> {
        Ok(self.clone().into_simplified(budget)?)
    }

    pub(super) fn into_simplified(mut self, budget: &mut Budget) -> Budgeted<Self> {
        for mut piece in std::mem::take(&mut self.pieces) {
            if simplify(&mut piece.system, self.space.width(), budget)? {
                if piece.system.len() == 0 {
                    return Ok(PresburgerRelation { pieces: vec![piece], ..self });
                }
                shorten_remainders(&mut piece.system, self.space.width());
                self.pieces.push(piece);
            }
        }
        Ok(self)
    }

    pub(super) fn systems(&self) -> impl Iterator<Item = &System> {
        self.pieces.iter().map(|piece| &piece.system)
    }

    /// Another union with this space and these names.
    pub(super) fn with_systems(&self, systems: impl IntoIterator<Item = System>) -> Self {
        let pieces = systems.into_iter().map(|system| IntegerRelation { space: self.space, system }).collect();
        PresburgerRelation { space: self.space, names: self.names.clone(), pieces }
    }

    pub(super) fn explicit_pieces(&self, budget: &mut Budget) -> Budgeted<Vec<Explicit>> {
        let mut pieces = Vec::with_capacity(self.pieces.len());
        for system in self.systems() {
            pieces.extend(Explicit::cover(system, self.space.width(), budget)?);
        }
        Ok(pieces)
    }

    fn map_pieces(&self, names: Names, map: impl Fn(&IntegerRelation) -> IntegerRelation) -> Self {
        let space = map(&IntegerRelation::universe(self.space)).space;
        PresburgerRelation { space, names, pieces: self.pieces.iter().map(map).collect() }
    }

    fn pair_up(
        &self,
        other: &Self,
        combine: fn(&IntegerRelation, &IntegerRelation) -> IntegerRelation,
        budget: &mut Budget,
    ) -> Budgeted<Vec<IntegerRelation>> {
        // Empty pairs are weeded out once there are enough of them to multiply along a chain of operations.
        let is_large = self.pieces.len().saturating_mul(other.pieces.len()) > 16;
        let mut pieces = Vec::new();
        for (a, b) in self.pieces.iter().flat_map(|a| other.pieces.iter().map(move |b| (a, b))) {
            budget.spend_on_memory(a.system.len() + b.system.len(), a.system.width() + b.system.width())?;
            let piece = combine(a, b);
            if !is_large || !piece.is_empty(budget)? {
                pieces.push(piece);
            }
        }
        Ok(pieces)
    }

    /// The space in words, for errors.
    pub(super) fn shape(&self) -> String {
        match &self.names {
            _ if self.is_params() => "a parameter set".into(),
            Names { range, .. } if self.space.is_set() => format!("a set of {range}"),
            Names { domain, range, .. } => format!("a relation {domain} -> {range}"),
        }
    }

    pub(super) fn expect_set(&self) -> Result<(), Error> {
        if self.space.is_set() { Ok(()) } else { Err(self.is_not("a set")) }
    }

    pub(super) fn expect_relation(&self) -> Result<(), Error> {
        if self.space.is_set() { Err(self.is_not("a relation")) } else { Ok(()) }
    }

    pub(super) fn is_not(&self, wanted: &str) -> Error {
        Error::SpaceMismatch(format!("expected {wanted}, but found {}", self.shape()))
    }

    pub(super) fn mismatch(&self, other: &Self) -> Error {
        Error::SpaceMismatch(format!("{} does not match {}", self.shape(), other.shape()))
    }

    pub(super) fn does_not_lead_into(&self, then: &Self) -> Error {
        Error::SpaceMismatch(format!("{} does not lead into {}", self.shape(), then.shape()))
    }

    pub(super) fn has_tuples_of(&self, other: &Self) -> bool {
        self.space.is_set() == other.space.is_set()
            && self.names.domain.matches(&other.names.domain)
            && self.names.range.matches(&other.names.range)
    }

    pub(super) fn aligned_with_same_tuples<'a>(
        &'a self,
        other: &'a Self,
    ) -> Result<(Cow<'a, Self>, Cow<'a, Self>), Error> {
        if self.has_tuples_of(other) { Ok(self.aligned(other)) } else { Err(self.mismatch(other)) }
    }

    /// Both with the same symbols: those of `self`, then the others of `other`.
    fn aligned<'a>(&'a self, other: &'a Self) -> (Cow<'a, Self>, Cow<'a, Self>) {
        let symbols = merged(&self.names.symbols, &other.names.symbols);
        (self.with_symbols(&symbols), other.with_symbols(&symbols))
    }

    /// Moves to a list of symbols that holds all of its own.
    pub(super) fn set_symbols(&mut self, symbols: &Symbols) {
        if let Cow::Owned(moved) = self.with_symbols(symbols) {
            *self = moved;
        }
    }

    fn with_symbols(&self, symbols: &Symbols) -> Cow<'_, Self> {
        if self.names.symbols == *symbols {
            return Cow::Borrowed(self);
        }
        let places = || self.symbols().iter().filter_map(|name| symbols.iter().position(|other| other == name));
        let names = Names { symbols: symbols.clone(), ..self.names.clone() };
        Cow::Owned(self.map_pieces(names, |piece| piece.with_symbols_at(places(), symbols.len())))
    }
}
