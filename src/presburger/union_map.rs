//! Unions of sets or relations that lie in different spaces.

use std::borrow::Cow;

use super::budget::Budget;
use super::error::Error;
use super::function::PiecewiseAffine;
use super::lexicographic::LexOptimum;
use super::names::{Symbols, merged};
use super::tuples::Side;
use super::union::PresburgerRelation;

/// Relations between several tuples, such as the accesses of all statements of a loop: isl's `union_map`.
///
/// It has one [`PresburgerRelation`] for each pair of tuples, its *part*; either all are sets or none is. An operation
/// does what the one of that name does on a [`PresburgerRelation`], for all parts whose tuples fit. Tuples that do not
/// fit have no point in common, which is no error.
///
/// ```
/// use loopc::presburger::{Budget, UnionMap};
///
/// let budget = &mut Budget::default();
/// let writes: UnionMap = "{ S[i] -> A[i]; T[i] -> B[i] }".parse()?;
/// let reads: UnionMap = "{ S[i] -> B[i - 1]; T[i] -> A[i]; T[i] -> C[i] }".parse()?;
/// let schedule: UnionMap = "{ S[i] -> [i, 0]; T[i] -> [i, 1] }".parse()?;
/// let same_cell = writes.compose(&reads.inverse(), budget)?;
/// let flow = same_cell.intersect(&schedule.lex_lt(&schedule, budget)?, budget)?;
/// assert_eq!(flow.simplify(budget)?.to_string(), "{ S[i] -> T[i]; T[i] -> S[i + 1] }");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct UnionMap {
    /// Those of every part.
    pub(super) symbols: Symbols,
    pub(super) parts: Vec<PresburgerRelation>,
}

/// A [`UnionMap`] whose parts are sets.
pub type UnionSet = UnionMap;

type Part = PresburgerRelation;
type Operation = fn(&Part, &Part, &mut Budget) -> Result<Part, Error>;

impl From<PresburgerRelation> for UnionMap {
    fn from(part: PresburgerRelation) -> UnionMap {
        UnionMap { symbols: part.names.symbols.clone(), parts: vec![part] }
    }
}

impl UnionMap {
    /// The names of the symbols, in the order of their columns.
    pub fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// One set or relation for each space, in the order in which they arose. Some may be empty.
    pub fn parts(&self) -> &[PresburgerRelation] {
        &self.parts
    }

    /// The union of what `operation` makes of each part, which extends any operation on one space to several.
    pub fn map_parts(
        &self,
        budget: &mut Budget,
        operation: impl Fn(&PresburgerRelation, &mut Budget) -> Result<PresburgerRelation, Error>,
    ) -> Result<Self, Error> {
        let mut result = self.without_parts();
        for part in &self.parts {
            result.insert(operation(part, budget)?, budget)?;
        }
        Ok(result)
    }

    /// The points that are in either.
    pub fn union(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        let mut result = self.clone();
        result.add_symbols(&other.symbols);
        other.parts.iter().try_for_each(|part| result.insert(part.clone(), budget))?;
        Ok(result)
    }

    /// The points that are in both. A parameter set restricts every part of the other.
    pub fn intersect(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        if self.as_params().is_some() || other.as_params().is_some() {
            return self.pair_parts(other, |_, _| true, Part::intersect, budget);
        }
        self.expect_kind_of(other)?;
        self.pair_parts(other, Part::has_tuples_of, Part::intersect, budget)
    }

    /// The points that are not in `other`.
    pub fn subtract(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        self.map_parts(budget, |part, budget| part.subtract(&*other.counterpart(part, budget)?, budget))
    }

    /// A union with fewer constraints that has the same points within `context`.
    pub fn gist(&self, context: &Self, budget: &mut Budget) -> Result<Self, Error> {
        self.map_parts(budget, |part, budget| part.gist(&*context.counterpart(part, budget)?, budget))
    }

    /// Whether there is no point, for any value of the symbols.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, Error> {
        for part in &self.parts {
            if !part.is_empty(budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each point is in `other`, for every value of the symbols.
    pub fn is_subset(&self, other: &Self, budget: &mut Budget) -> Result<bool, Error> {
        self.expect_kind_of(other)?;
        for part in &self.parts {
            let is_inside = match other.position(|theirs| theirs.has_tuples_of(part), budget)? {
                Some(index) => part.is_subset(&other.parts[index], budget)?,
                None => part.is_empty(budget)?,
            };
            if !is_inside {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether both have the same points, for every value of the symbols.
    pub fn is_equal(&self, other: &Self, budget: &mut Budget) -> Result<bool, Error> {
        Ok(self.is_subset(other, budget)? && other.is_subset(self, budget)?)
    }

    /// The relations with domain and range exchanged.
    pub fn inverse(&self) -> Self {
        UnionMap { symbols: self.symbols.clone(), parts: self.parts.iter().map(Part::inverse).collect() }
    }

    /// First `self`, then `then`.
    pub fn compose(&self, then: &Self, budget: &mut Budget) -> Result<Self, Error> {
        // A set leads nowhere, which is for `compose` to report.
        let meets = |a: &Part, b: &Part| b.space.is_set() || a.names.range.matches(&b.names.domain);
        self.pair_parts(then, meets, Part::compose, budget)
    }

    /// The image of this set under a relation.
    pub fn apply(&self, relation: &Self, budget: &mut Budget) -> Result<UnionSet, Error> {
        self.expect_sets()?;
        self.compose(relation, budget)
    }

    /// The points that are related to something.
    pub fn domain(&self, budget: &mut Budget) -> Result<UnionSet, Error> {
        self.map_parts(budget, |part, _| part.expect_relation().map(|()| part.domain()))
    }

    /// The points that something is related to.
    pub fn range(&self, budget: &mut Budget) -> Result<UnionSet, Error> {
        self.map_parts(budget, |part, _| part.expect_relation().map(|()| part.range()))
    }

    /// The values of the symbols for which there is a point, as a parameter set.
    pub fn params(&self, budget: &mut Budget) -> Result<UnionSet, Error> {
        self.map_parts(budget, |part, _| Ok(part.params()))
    }

    /// The differences `y - x` of the pairs `x -> y` that have the same tuple on both sides.
    pub fn deltas(&self, budget: &mut Budget) -> Result<UnionSet, Error> {
        self.expect_relations()?;
        let mut result = self.without_parts();
        for part in self.parts.iter().filter(|part| part.names.domain.matches(&part.names.range)) {
            result.insert(part.deltas()?, budget)?;
        }
        Ok(result)
    }

    /// The pairs whose first point is in `set`.
    pub fn intersect_domain(&self, set: &UnionSet, budget: &mut Budget) -> Result<Self, Error> {
        self.restrict(Side::Domain, set, Part::intersect, budget)
    }

    /// The pairs whose second point is in `set`.
    pub fn intersect_range(&self, set: &UnionSet, budget: &mut Budget) -> Result<Self, Error> {
        self.restrict(Side::Range, set, Part::intersect, budget)
    }

    /// The pairs whose first point is not in `set`.
    pub fn subtract_domain(&self, set: &UnionSet, budget: &mut Budget) -> Result<Self, Error> {
        self.restrict(Side::Domain, set, Part::subtract, budget)
    }

    /// The pairs whose second point is not in `set`.
    pub fn subtract_range(&self, set: &UnionSet, budget: &mut Budget) -> Result<Self, Error> {
        self.restrict(Side::Range, set, Part::subtract, budget)
    }

    /// [`gist`](Self::gist), given that the first point of each pair is in `context`.
    pub fn gist_domain(&self, context: &UnionSet, budget: &mut Budget) -> Result<Self, Error> {
        self.restrict(Side::Domain, context, Part::gist, budget)
    }

    /// [`gist`](Self::gist), given that the second point of each pair is in `context`.
    pub fn gist_range(&self, context: &UnionSet, budget: &mut Budget) -> Result<Self, Error> {
        self.restrict(Side::Range, context, Part::gist, budget)
    }

    /// `x -> [y -> z]`, where `self` relates `x` to `y` and `other` relates it to `z`.
    pub fn range_product(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        self.expect_relations().and(other.expect_relations())?;
        self.pair_parts(other, |a, b| a.names.domain.matches(&b.names.domain), Part::range_product, budget)
    }

    /// Relates `x` to `y` where an image of `x` under `self` comes lexicographically before an image of `y`, in the
    /// same tuple, under `other`.
    pub fn lex_lt(&self, other: &Self, budget: &mut Budget) -> Result<Self, Error> {
        self.expect_relations().and(other.expect_relations())?;
        self.pair_parts(other, |a, b| a.names.range.matches(&b.names.range), Part::lex_lt, budget)
    }

    /// The lexicographic minimum of each part.
    pub fn lexmin(&self, budget: &mut Budget) -> Result<Vec<LexOptimum>, Error> {
        self.parts.iter().map(|part| part.lexmin(budget)).collect()
    }

    /// The lexicographic maximum of each part.
    pub fn lexmax(&self, budget: &mut Budget) -> Result<Vec<LexOptimum>, Error> {
        self.parts.iter().map(|part| part.lexmax(budget)).collect()
    }

    /// [`lexmin`](Self::lexmin), with a formula for each case.
    pub fn lexmin_function(&self, budget: &mut Budget) -> Result<Vec<LexOptimum<PiecewiseAffine>>, Error> {
        self.parts.iter().map(|part| part.lexmin_function(budget)).collect()
    }

    /// [`lexmax`](Self::lexmax), with a formula for each case.
    pub fn lexmax_function(&self, budget: &mut Budget) -> Result<Vec<LexOptimum<PiecewiseAffine>>, Error> {
        self.parts.iter().map(|part| part.lexmax_function(budget)).collect()
    }

    /// The same points, without empty pieces and redundant constraints.
    pub fn simplify(&self, budget: &mut Budget) -> Result<Self, Error> {
        self.map_parts(budget, Part::simplify)
    }

    /// The same points, simplified, and in fewer pieces where pieces can be joined.
    pub fn coalesce(&self, budget: &mut Budget) -> Result<Self, Error> {
        self.map_parts(budget, Part::coalesce)
    }

    pub(super) fn without_parts(&self) -> Self {
        UnionMap { symbols: self.symbols.clone(), parts: Vec::new() }
    }

    /// Adds the points of a set or relation.
    pub(super) fn insert(&mut self, mut part: Part, budget: &mut Budget) -> Result<(), Error> {
        if let Some(first) = self.parts.first()
            && first.space.is_set() != part.space.is_set()
        {
            return Err(first.mismatch(&part));
        }
        if self.symbols != part.names.symbols {
            self.add_symbols(&part.names.symbols);
            part.set_symbols(&self.symbols);
        }
        match self.position(|ours| ours.has_tuples_of(&part), budget)? {
            Some(index) => self.parts[index].pieces.append(&mut part.pieces),
            None => self.parts.push(part),
        }
        Ok(())
    }

    fn add_symbols(&mut self, symbols: &Symbols) {
        self.symbols = merged(&self.symbols, symbols);
        self.parts.iter_mut().for_each(|part| part.set_symbols(&self.symbols));
    }

    fn position(&self, fits: impl Fn(&Part) -> bool, budget: &mut Budget) -> Result<Option<usize>, Error> {
        budget.spend(self.parts.len() / 4)?;
        Ok(self.parts.iter().position(fits))
    }

    fn as_params(&self) -> Option<&Part> {
        match &self.parts[..] {
            [only] if only.is_params() => Some(only),
            _ => None,
        }
    }

    /// What this union has in the space of another's part.
    fn counterpart(&self, part: &Part, budget: &mut Budget) -> Result<Cow<'_, Part>, Error> {
        if let Some(params) = self.as_params() {
            return Ok(Cow::Borrowed(params));
        }
        if let Some(first) = self.parts.first()
            && first.space.is_set() != part.space.is_set()
        {
            return Err(part.mismatch(first));
        }
        let found = self.position(|ours| ours.has_tuples_of(part), budget)?;
        Ok(found.map_or_else(|| Cow::Owned(part.with_systems([])), |index| Cow::Borrowed(&self.parts[index])))
    }

    /// Applies `operation` to each part and the pairs of its tuples that have one side in `set`.
    fn restrict(&self, side: Side, set: &UnionSet, operation: Operation, budget: &mut Budget) -> Result<Self, Error> {
        self.expect_relations().and(set.expect_sets())?;
        self.map_parts(budget, |part, budget| {
            let fits = |theirs: &Part| set.as_params().is_some() || part.tuple(side).matches(&theirs.names.range);
            let pairs = match set.position(fits, budget)? {
                Some(index) => part.with_side_in(side, &set.parts[index])?,
                None => part.with_systems([]),
            };
            operation(part, &pairs, budget)
        })
    }

    /// The union of what `operation` makes of each two parts that meet.
    fn pair_parts(
        &self,
        other: &Self,
        meets: fn(&Part, &Part) -> bool,
        operation: Operation,
        budget: &mut Budget,
    ) -> Result<Self, Error> {
        let mut result = UnionMap { symbols: merged(&self.symbols, &other.symbols), parts: Vec::new() };
        for ours in &self.parts {
            budget.spend(other.parts.len() / 4)?;
            for theirs in other.parts.iter().filter(|theirs| meets(ours, theirs)) {
                result.insert(operation(ours, theirs, budget)?, budget)?;
            }
        }
        Ok(result)
    }

    fn expect_kind_of(&self, other: &Self) -> Result<(), Error> {
        match (self.parts.first(), other.parts.first()) {
            (Some(ours), Some(theirs)) if ours.space.is_set() != theirs.space.is_set() => Err(ours.mismatch(theirs)),
            _ => Ok(()),
        }
    }

    fn expect_sets(&self) -> Result<(), Error> {
        self.parts.first().map_or(Ok(()), Part::expect_set)
    }

    pub(super) fn expect_relations(&self) -> Result<(), Error> {
        self.parts.first().map_or(Ok(()), Part::expect_relation)
    }
}
