//! Bounds on single dimensions: constant ones, and ones that follow the symbols and the domain.

use super::budget::{Budget, Budgeted};
use super::error::Error;
use super::function::PiecewiseAffine;
use super::int::Int;
use super::lexicographic::{LexOptimum, plain_minimum};
use super::names::Tuple;
use super::simplify::simplify;
use super::space::Space;
use super::system::{Columns, System};
use super::union::PresburgerRelation;

/// The least and the greatest value that a dimension takes, for any value of the symbols. Both are reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantBounds {
    /// `None` if there is no least value.
    pub lower: Option<Int>,
    /// `None` if there is no greatest value.
    pub upper: Option<Int>,
}

impl PresburgerRelation {
    /// The exact bounds of a dimension, which is numbered through the domain and on through the range. `None` if there
    /// is no point.
    ///
    /// ```
    /// use loopc::presburger::{Budget, Int, PresburgerSet};
    ///
    /// let set: PresburgerSet = "[n] -> { [i] : 0 < i < n and i mod 4 = 3 }".parse()?;
    /// let bounds = set.constant_bounds(0, &mut Budget::default())?.unwrap();
    /// assert_eq!((bounds.lower, bounds.upper), (Some(Int::from(3)), None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn constant_bounds(&self, dim: usize, budget: &mut Budget) -> Result<Option<ConstantBounds>, Error> {
        if dim >= self.dims() {
            return Err(Error::SpaceMismatch(format!("{} has no dimension {dim}", self.shape())));
        }
        let column = self.space.first_domain_column() + dim;
        let mut whole: Option<ConstantBounds> = None;
        for system in self.systems() {
            let Some(piece) = bounds_of_column(system, column, budget)? else { continue };
            whole = Some(match whole {
                Some(ConstantBounds { lower, upper }) => ConstantBounds {
                    lower: lower.zip(piece.lower).map(|(a, b)| a.min(b)),
                    upper: upper.zip(piece.upper).map(|(a, b)| a.max(b)),
                },
                None => piece,
            });
        }
        Ok(whole)
    }

    /// The smallest box with constant bounds that holds all points, for all values of the symbols.
    pub fn bounding_box(&self, budget: &mut Budget) -> Result<Self, Error> {
        if self.is_empty(budget)? {
            return Ok(self.with_systems([]));
        }
        let mut system = System::new(self.space.width());
        for (dim, column) in (self.space.first_domain_column()..self.space.width()).enumerate() {
            let ConstantBounds { lower, upper } = self.constant_bounds(dim, budget)?.expect("there is a point");
            if let Some(lower) = lower {
                system.inequalities.push(&[-&lower])[column] = Int::ONE;
            }
            if let Some(upper) = upper {
                system.inequalities.push(&[upper])[column] = Int::MINUS_ONE;
            }
        }
        Ok(self.with_systems([system]))
    }

    /// The least value of one dimension of the range, for each value of the symbols and point of the domain.
    pub fn dim_min(&self, dim: usize, budget: &mut Budget) -> Result<LexOptimum<PiecewiseAffine>, Error> {
        self.only_range_dim(dim)?.lexmin_function(budget)
    }

    /// Like [`dim_min`](Self::dim_min), for the greatest value.
    pub fn dim_max(&self, dim: usize, budget: &mut Budget) -> Result<LexOptimum<PiecewiseAffine>, Error> {
        self.only_range_dim(dim)?.lexmax_function(budget)
    }

    fn only_range_dim(&self, dim: usize) -> Result<Self, Error> {
        if dim >= self.space.range() {
            let side = if self.space.is_set() { "" } else { " in its range" };
            return Err(Error::SpaceMismatch(format!("{} has no dimension {dim}{side}", self.shape())));
        }
        let mut places: Columns = (0..self.dims()).collect();
        places.swap(self.space.domain(), self.space.domain() + dim);
        let domain = if self.space.is_set() { None } else { Some(&self.names.domain) };
        Ok(self.rearranged(domain, &Tuple::unnamed(1), places.into_iter()))
    }
}

fn bounds_of_column(system: &System, column: usize, budget: &mut Budget) -> Budgeted<Option<ConstantBounds>> {
    let (mut columns, space): (Columns, _) = ((0..system.width()).collect(), Space::set(0, 1));
    columns.swap(1, column);
    let mut system = system.select_columns(&columns);
    if !simplify(&mut system, space.width(), budget)? {
        return Ok(None);
    }
    let lower = plain_minimum(system.clone(), space, budget)?.pop().map(|value| value[0].clone());
    system.equalities.rows_mut().chain(system.inequalities.rows_mut()).for_each(|row| row[1].negate());
    let upper = plain_minimum(system, space, budget)?.pop().map(|value| -&value[0]);
    Ok(Some(ConstantBounds { lower, upper }))
}
