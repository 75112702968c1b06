//! Operations that move dimensions between tuples, or that hold one side of a relation to a set.

use std::borrow::Cow;
use std::sync::Arc;

use super::budget::Budget;
use super::conjunction::IntegerRelation;
use super::error::Error;
use super::int::Int;
use super::names::{Names, Tuple};
use super::system::{Columns, System};
use super::union::{PresburgerRelation, PresburgerSet};

/// How many tuples, and how many dimensions, a product may have. Each product can double both.
const MAX_PRODUCT: usize = 1024;

/// The domain or the range of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Domain,
    Range,
}

impl PresburgerRelation {
    /// The pairs whose first point is in `set`.
    ///
    /// ```
    /// use loopc::presburger::{Budget, PresburgerRelation};
    ///
    /// let budget = &mut Budget::default();
    /// let read: PresburgerRelation = "{ S[i] -> A[i + 1] }".parse()?;
    /// let executed = read.intersect_domain(&"{ S[0:9] }".parse()?, budget)?;
    /// assert_eq!(executed.range().simplify(budget)?.to_string(), "{ A[i0] : 1 <= i0 <= 10 }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn intersect_domain(&self, set: &PresburgerSet, budget: &mut Budget) -> Result<Self, Error> {
        self.intersect(&self.with_side_in(Side::Domain, set)?, budget)
    }

    /// The pairs whose second point is in `set`.
    pub fn intersect_range(&self, set: &PresburgerSet, budget: &mut Budget) -> Result<Self, Error> {
        self.intersect(&self.with_side_in(Side::Range, set)?, budget)
    }

    /// The pairs whose first point is not in `set`.
    pub fn subtract_domain(&self, set: &PresburgerSet, budget: &mut Budget) -> Result<Self, Error> {
        self.subtract(&self.with_side_in(Side::Domain, set)?, budget)
    }

    /// The pairs whose second point is not in `set`.
    pub fn subtract_range(&self, set: &PresburgerSet, budget: &mut Budget) -> Result<Self, Error> {
        self.subtract(&self.with_side_in(Side::Range, set)?, budget)
    }

    /// [`gist`](Self::gist), given that the first point of each pair is in `context`.
    pub fn gist_domain(&self, context: &PresburgerSet, budget: &mut Budget) -> Result<Self, Error> {
        self.gist(&self.with_side_in(Side::Domain, context)?, budget)
    }

    /// [`gist`](Self::gist), given that the second point of each pair is in `context`.
    pub fn gist_range(&self, context: &PresburgerSet, budget: &mut Budget) -> Result<Self, Error> {
        self.gist(&self.with_side_in(Side::Range, context)?, budget)
    }

    /// The values of the symbols for which there is a point, as a parameter set.
    pub fn params(&self) -> PresburgerSet {
        self.rearranged(None, &Tuple::absent(), 0..self.dims())
    }

    /// The differences `y - x` of the pairs `x -> y`: a dependence's distances. Both sides must have the same tuple.
    ///
    /// ```
    /// use loopc::presburger::{Budget, PresburgerRelation};
    ///
    /// let dependence: PresburgerRelation = "{ S[i, j] -> S[i + 1, j - 1] }".parse()?;
    /// assert_eq!(dependence.deltas()?.simplify(&mut Budget::default())?.to_string(), "{ S[1, -1] }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn deltas(&self) -> Result<PresburgerSet, Error> {
        if self.space.is_set() || !self.names.domain.matches(&self.names.range) {
            return Err(self.is_not("a relation from a tuple to the same tuple"));
        }
        let (first, count) = (self.space.first_domain_column(), self.space.range());
        let mut deltas = self.rearranged(None, &self.names.domain, (count..2 * count).chain(0..count));
        for piece in &mut deltas.pieces {
            for column in first..first + count {
                let mut shift = vec![Int::ZERO; piece.system.width()];
                shift[column + count] = Int::ONE;
                piece.system.shift_column(column, &shift);
            }
        }
        Ok(deltas)
    }

    /// The set of a relation's pairs: `{ [S[i] -> A[j]] }` for `{ S[i] -> A[j] }`.
    pub fn wrap(&self) -> Result<PresburgerSet, Error> {
        self.expect_relation()?;
        Ok(self.rearranged(None, &product(&self.names.domain, &self.names.range)?, 0..self.dims()))
    }

    /// The relation whose pairs are the points of this set.
    pub fn unwrap(&self) -> Result<Self, Error> {
        match self.names.range.halves() {
            Some((domain, range)) if self.space.is_set() => Ok(self.rearranged(Some(domain), range, 0..self.dims())),
            _ => Err(self.is_not("a set of nested tuples")),
        }
    }

    /// The same points, with a plain tuple in place of each nested one.
    pub fn flatten(&self) -> Self {
        let flat = |tuple: &Arc<Tuple>| match tuple.halves() {
            Some(_) => Arc::new(Tuple { dims: tuple.dims.clone(), ..Tuple::default() }),
            None => tuple.clone(),
        };
        let names = self.names.with_tuples(&flat(&self.names.domain), &flat(&self.names.range));
        PresburgerRelation { names, ..self.clone() }
    }

    /// Relates each point of this set to itself.
    pub fn identity(&self) -> Result<Self, Error> {
        if !self.space.is_set() || self.is_params() {
            return Err(self.is_not("a set"));
        }
        Ok(self.with_copy(&self.names.range, &self.names.range, 0))
    }

    /// Relates each pair to its first point: `[x -> y] -> x`.
    pub fn domain_map(&self) -> Result<Self, Error> {
        Ok(self.with_copy(&self.wrap()?.names.range, &self.names.domain, 0))
    }

    /// Relates each pair to its second point: `[x -> y] -> y`.
    pub fn range_map(&self) -> Result<Self, Error> {
        Ok(self.with_copy(&self.wrap()?.names.range, &self.names.range, self.space.domain()))
    }

    /// `x -> [y -> z]`, where `self` relates `x` to `y` and `other` relates it to `z`.
    pub fn range_product(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        self.expect_relation()?;
        if other.space.is_set() || !self.names.domain.matches(&other.names.domain) {
            return Err(self.mismatch(other));
        }
        let (domain, range) = (Some(&self.names.domain), product(&self.names.range, &other.names.range)?);
        let second = (0..self.space.domain()).chain(self.dims()..self.dims() + other.space.range());
        self.rearranged(domain, &range, 0..self.dims()).intersect(&other.rearranged(domain, &range, second), budget)
    }

    /// Relates `x` to `y` where an image of `x` under `self` comes lexicographically before an image of `y` under
    /// `other`. For a schedule and itself, these are the pairs of instances that run in that order.
    pub fn lex_lt(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        self.expect_relation()?;
        if other.space.is_set() || !self.names.range.matches(&other.names.range) {
            return Err(self.mismatch(other));
        }
        let count = self.space.range();
        budget.spend_on_memory(count * count, 2 * count)?;
        let (space, names) = Names::of(&Arc::default(), Some(&self.names.range), &self.names.range);
        let mut tied = IntegerRelation::universe(space);
        let mut pieces = Vec::with_capacity(count);
        for dim in 1..=count {
            let gap = tied.system.equalities.push(&[]);
            (gap[dim], gap[count + dim]) = (Int::MINUS_ONE, Int::ONE);
            let mut before = tied.clone();
            before.system.inequalities.push(&tied.system.equalities[dim - 1])[0] = Int::MINUS_ONE;
            before.system.equalities.pop();
            pieces.push(before);
        }
        self.compose(&PresburgerRelation { space, names, pieces }, budget)?.compose(&other.inverse(), budget)
    }

    pub(super) fn dims(&self) -> usize {
        self.space.domain() + self.space.range()
    }

    pub(super) fn tuple(&self, side: Side) -> &Arc<Tuple> {
        if side == Side::Domain { &self.names.domain } else { &self.names.range }
    }

    /// A parameter set as all points of another's tuples; anything else as it is.
    pub(super) fn in_space_of(&self, other: &Self) -> Cow<'_, Self> {
        if !self.is_params() {
            return Cow::Borrowed(self);
        }
        let domain = if other.space.is_set() { None } else { Some(&other.names.domain) };
        Cow::Owned(self.rearranged(domain, &other.names.range, 0..0))
    }

    /// All pairs of this relation's tuples that have one side in `set`.
    pub(super) fn with_side_in(&self, side: Side, set: &PresburgerSet) -> Result<Self, Error> {
        self.expect_relation()?;
        set.expect_set()?;
        if !set.is_params() && !self.tuple(side).matches(&set.names.range) {
            let side = if side == Side::Domain { "domain" } else { "range" };
            return Err(Error::SpaceMismatch(format!("the {side} of {} is not {}", self.shape(), set.shape())));
        }
        let first = if side == Side::Domain { 0 } else { self.space.domain() };
        Ok(set.rearranged(Some(&self.names.domain), &self.names.range, first..first + set.dims()))
    }

    /// A relation from all dimensions, as `domain`, to a copy of those from `first` on.
    fn with_copy(&self, domain: &Arc<Tuple>, range: &Arc<Tuple>, first: usize) -> Self {
        let mut map = self.rearranged(Some(domain), range, 0..self.dims());
        let (original, copy) = (map.space.first_domain_column() + first, map.space.first_range_column());
        for piece in &mut map.pieces {
            for dim in 0..range.dims.len() {
                let equality = piece.system.equalities.push(&[]);
                (equality[original + dim], equality[copy + dim]) = (Int::ONE, Int::MINUS_ONE);
            }
        }
        map
    }

    /// The same constraints between other tuples. Each dimension moves to its entry of `places`; a place past the new
    /// dimensions makes it an existential.
    pub(super) fn rearranged(
        &self,
        domain: Option<&Arc<Tuple>>,
        range: &Arc<Tuple>,
        places: impl Iterator<Item = usize>,
    ) -> Self {
        let (space, names) = Names::of(&self.names.symbols, domain, range);
        let first = space.first_domain_column();
        let moved: Columns = (0..first).chain(places.map(|place| first + place)).collect();
        let width = moved.iter().map(|column| column + 1).fold(space.width(), usize::max);
        let pieces = self.pieces.iter().map(|piece| {
            let mut system = System::new(width + piece.existentials());
            let columns: Columns = moved.iter().copied().chain(width..system.width()).collect();
            system.extend_mapped(&piece.system, &columns);
            IntegerRelation { space, system }
        });
        PresburgerRelation { space, names, pieces: pieces.collect() }
    }
}

fn product(first: &Arc<Tuple>, second: &Arc<Tuple>) -> Result<Arc<Tuple>, Error> {
    let tuple = Tuple::nested(String::new(), first, second);
    if tuple.count().max(tuple.dims.len()) > MAX_PRODUCT {
        return Err(Error::SpaceMismatch(format!(
            "a nested tuple may hold at most {MAX_PRODUCT} tuples or dimensions"
        )));
    }
    Ok(tuple)
}
