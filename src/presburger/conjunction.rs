//! One conjunction of constraints over symbols, dimensions and existentials.

use std::ops::Range;

use super::budget::{Budget, OutOfBudget};
use super::division::Division;
use super::int::Int;
use super::matrix::Matrix;
use super::row;
use super::solve;
use super::space::Space;
use super::system::{Columns, System};

/// The pairs of integer points that satisfy all of some linear constraints, for some value of the existentials.
///
/// A constraint is a row `[constant, symbols.., domain.., range.., existentials..]`; a shorter row is padded with
/// zeros. Building and combining relations only copies rows; the work is done by the queries, which take a [`Budget`].
///
/// ```
/// use loopc::presburger::{Budget, Int, IntegerPolyhedron, Space};
///
/// // [n] -> { [i] : exists (k : i = 2k) and 0 < i < n }
/// let mut even = IntegerPolyhedron::universe(Space::set(1, 1));
/// assert_eq!(even.add_existential(), 3);
/// even.add_equality(&[0, 0, 1, -2]);
/// even.add_inequality(&[-1, 0, 1]);
/// even.add_inequality(&[-1, 1, -1]);
/// assert_eq!(even.sample(&mut Budget::default())?, Some(vec![Int::from(3), Int::from(2)]));
///
/// even.add_inequality(&[2, -1]); // n <= 2
/// assert!(even.is_empty(&mut Budget::default())?);
/// # Ok::<(), loopc::presburger::OutOfBudget>(())
/// ```
#[derive(Clone, Debug)]
pub struct IntegerRelation {
    pub(super) space: Space,
    pub(super) system: System,
}

/// An [`IntegerRelation`] whose space is a [`Space::set`].
pub type IntegerPolyhedron = IntegerRelation;

impl IntegerRelation {
    /// All points of a space.
    pub fn universe(space: Space) -> Self {
        IntegerRelation { space, system: System::new(space.width()) }
    }

    /// The numbers of symbols and dimensions.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The number of existentials.
    pub fn existentials(&self) -> usize {
        self.system.width() - self.space.width()
    }

    /// The rows that are zero.
    pub fn equalities(&self) -> impl Iterator<Item = &[Int]> {
        self.system.equalities.rows()
    }

    /// The rows that are not negative.
    pub fn inequalities(&self) -> impl Iterator<Item = &[Int]> {
        self.system.inequalities.rows()
    }

    /// Adds `row >= 0`.
    ///
    /// # Panics
    /// If the row has more entries than there are columns.
    pub fn add_inequality(&mut self, row: &[i64]) {
        push_words(&mut self.system.inequalities, row);
    }

    /// Adds `row = 0`.
    ///
    /// # Panics
    /// If the row has more entries than there are columns.
    pub fn add_equality(&mut self, row: &[i64]) {
        push_words(&mut self.system.equalities, row);
    }

    /// Adds a row that is zero or not negative, given by the columns in which it has an entry.
    pub(crate) fn add_sparse(&mut self, entries: impl Iterator<Item = (usize, i128)>, is_equality: bool) {
        let row = if is_equality { &mut self.system.equalities } else { &mut self.system.inequalities }.push(&[]);
        entries.for_each(|(column, entry)| row[column] = Int::from_i128(entry));
    }

    /// Adds an existential, and returns its column.
    pub fn add_existential(&mut self) -> usize {
        self.system.add_variables(1)
    }

    /// Adds an existential that equals `floor(numerator / denominator)`, and returns its column.
    ///
    /// # Panics
    /// If the denominator is not positive, or the numerator has more entries than there were columns.
    pub fn add_floor_division(&mut self, numerator: &[i64], denominator: i64) -> usize {
        assert!(denominator > 0, "a division by {denominator}");
        self.add_inequality(numerator);
        let (column, last) = (self.add_existential(), self.system.inequalities.len() - 1);
        let remainder = &mut self.system.inequalities[last];
        remainder[column] = Int::from(-denominator);
        let headroom = Division { column, remainder: remainder.to_vec() }.headroom();
        self.system.inequalities.push(&headroom);
        column
    }

    /// The points that are in both. Symbols are matched by position, and the existentials of `self` keep their order
    /// and come first.
    ///
    /// # Panics
    /// If the two differ in the number of dimensions.
    pub fn intersect(&self, other: &Self) -> Self {
        let (ours, theirs) = (self.space, other.space);
        assert!(ours.domain() == theirs.domain() && ours.range() == theirs.range(), "{ours:?} is not {theirs:?}");
        let space = ours.with_symbols(ours.symbols().max(theirs.symbols()));
        let mut both = Self::with_room(space, self.existentials() + other.existentials(), &[self, other]);
        both.include(self, space.first_domain_column(), space.first_range_column(), space.width());
        both.include(
            other,
            space.first_domain_column(),
            space.first_range_column(),
            space.width() + self.existentials(),
        );
        both
    }

    /// The relation with domain and range exchanged.
    pub fn inverse(&self) -> Self {
        let space = Space::relation(self.space.symbols(), self.space.range(), self.space.domain());
        let mut inverse = Self::with_room(space, self.existentials(), &[self]);
        inverse.include(self, space.first_range_column(), space.first_domain_column(), space.width());
        inverse
    }

    /// First `self`, then `then`: relates `x` to `z` where `self` relates `x` to some `y` and `then` relates `y` to
    /// `z`. If `self` is a set, the result is its image.
    ///
    /// # Panics
    /// If the range of `self` and the domain of `then` differ in the number of dimensions.
    pub fn compose(&self, then: &Self) -> Self {
        let (ours, theirs) = (self.space, then.space);
        assert!(ours.range() == theirs.domain(), "{ours:?} does not lead into {theirs:?}");
        let space = ours.with_symbols(ours.symbols().max(theirs.symbols())).with_range(theirs.range());
        let between = space.width() + self.existentials() + then.existentials();
        let mut composed = Self::with_room(space, between + ours.range() - space.width(), &[self, then]);
        composed.include(self, space.first_domain_column(), between, space.width());
        composed.include(then, between, space.first_range_column(), space.width() + self.existentials());
        composed
    }

    /// The points that are related to something.
    pub fn domain(&self) -> IntegerPolyhedron {
        let space = Space::set(self.space.symbols(), self.space.domain());
        IntegerRelation { space, system: self.system.clone() }
    }

    /// The points that something is related to.
    pub fn range(&self) -> IntegerPolyhedron {
        let space = Space::set(self.space.symbols(), self.space.range());
        IntegerRelation { space, ..self.project_out(0..self.space.domain()) }
    }

    /// Makes existentials of some dimensions, which are numbered through the domain and on through the range.
    ///
    /// # Panics
    /// If there are no such dimensions.
    pub fn project_out(&self, dims: Range<usize>) -> Self {
        let (symbols, domain, range) = (self.space.symbols(), self.space.domain(), self.space.range());
        assert!(dims.start <= dims.end && dims.end <= domain + range, "{:?} has no dimensions {dims:?}", self.space);
        let from_domain = dims.end.min(domain) - dims.start.min(domain);
        let range = range - (dims.len() - from_domain);
        let space = if self.space.is_set() {
            Space::set(symbols, range)
        } else {
            Space::relation(symbols, domain - from_domain, range)
        };
        let gone = 1 + symbols + dims.start..1 + symbols + dims.end;
        let columns: Columns = (0..gone.start).chain(gone.end..self.system.width()).chain(gone).collect();
        IntegerRelation { space, system: self.system.select_columns(&columns) }
    }

    /// Whether a point, given as by [`sample`](Self::sample), is a member.
    ///
    /// # Panics
    /// If the point does not have one value for each symbol and dimension.
    pub fn contains(&self, point: &[Int], budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let first = self.space.width();
        assert!(1 + point.len() == first, "a point of {} values in {:?}", point.len(), self.space);
        let mut rest = self.system.clone();
        for constraint in rest.equalities.rows_mut().chain(rest.inequalities.rows_mut()) {
            constraint[0] += &row::dot(&constraint[1..], point);
            constraint[1..first].fill(Int::ZERO);
        }
        solve::is_solvable(&rest, budget)
    }

    /// Whether there is no integer point, for any value of the symbols.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        Ok(!solve::is_solvable(&self.system, budget)?)
    }

    /// A point, as the values of the symbols, the domain and the range; one near the origin where that is cheap.
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Vec<Int>>, OutOfBudget> {
        Ok(solve::small_solution(&self.system, budget)?.map(|point| point[1..self.space.width()].to_vec()))
    }

    /// The same among `count` symbols, of which its own are those at `places`.
    pub(super) fn with_symbols_at(&self, places: impl Iterator<Item = usize>, count: usize) -> Self {
        let mut moved = Self::with_room(self.space.with_symbols(count), self.existentials(), &[self]);
        let columns = std::iter::once(0).chain(places.map(|place| 1 + place)).chain(1 + count..moved.system.width());
        moved.system.extend_mapped(&self.system, &columns.collect::<Columns>());
        moved
    }

    /// A universe with existentials, and with room for the constraints of `parts`.
    fn with_room(space: Space, existentials: usize, parts: &[&Self]) -> Self {
        let room = |rows: fn(&System) -> usize| {
            Matrix::with_capacity(space.width() + existentials, parts.iter().map(|part| rows(&part.system)).sum())
        };
        let (equalities, inequalities) = (room(|part| part.equalities.len()), room(|part| part.inequalities.len()));
        IntegerRelation { space, system: System { equalities, inequalities } }
    }

    /// Adds the constraints of `part`, with its domain, range and existentials starting at the given columns.
    fn include(&mut self, part: &Self, domain: usize, range: usize, existentials: usize) {
        let mut columns: Columns = (0..part.space.first_domain_column()).collect();
        columns.extend(domain..domain + part.space.domain());
        columns.extend(range..range + part.space.range());
        columns.extend(existentials..existentials + part.existentials());
        self.system.extend_mapped(&part.system, &columns);
    }
}

fn push_words(matrix: &mut Matrix, row: &[i64]) {
    assert!(row.len() <= matrix.width(), "a row of {} entries for {} columns", row.len(), matrix.width());
    matrix.push(&[]).iter_mut().zip(row).for_each(|(entry, &word)| *entry = Int::from(word));
}
