//! Functions that are affine, with floor divisions, on each of some disjoint sets.

use super::budget::{Budget, Budgeted};
use super::division::find_divisions;
use super::error::Error;
use super::int::Int;
use super::lexicographic::LexOptimum;
use super::parametric::Case;
use super::row::{self, Row};
use super::union::{PresburgerRelation, PresburgerSet};

/// A function from the symbols and a domain to a range, given by cases. It is written as isl writes a `pw_multi_aff`.
///
/// ```
/// use loopc::presburger::{Budget, Int, PresburgerSet};
///
/// let budget = &mut Budget::default();
/// let tiles: PresburgerSet = "[n] -> { [t] : 0 <= 32t < n }".parse()?;
/// let last = tiles.lexmax_function(budget)?.optimum;
/// assert_eq!(last.to_string(), "[n] -> { [(floor((n + 31)/32) - 1)] : n >= 1 }");
/// assert_eq!(last.value_at(&[Int::from(100)], budget)?, Some(vec![Int::from(3)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct PiecewiseAffine {
    graph: PresburgerRelation,
    pieces: Vec<AffinePiece>,
}

/// One case of a [`PiecewiseAffine`]. Its rows are `[constant, symbols.., domain.., divisions..]`.
#[derive(Clone, Debug)]
pub struct AffinePiece {
    domain: PresburgerSet,
    formula: Formula,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Formula {
    divisions: Vec<(Row, Int)>,
    outputs: Vec<Row>,
}

impl AffinePiece {
    /// Where this case applies. For the optimum of a set, it is a parameter set.
    pub fn domain(&self) -> &PresburgerSet {
        &self.domain
    }

    /// The numerator and denominator of each `floor(numerator/denominator)`. A numerator ends before its own column.
    pub fn divisions(&self) -> impl Iterator<Item = (&[Int], &Int)> {
        self.formula.divisions.iter().map(|(numerator, denominator)| (&numerator[..], denominator))
    }

    /// The value of each dimension of the range.
    pub fn outputs(&self) -> impl Iterator<Item = &[Int]> {
        self.formula.outputs.iter().map(|output| &output[..])
    }
}

impl PiecewiseAffine {
    /// The cases. None is empty, and no two overlap.
    pub fn pieces(&self) -> &[AffinePiece] {
        &self.pieces
    }

    /// The function as a relation, or as a set if it has only the symbols as inputs.
    pub fn graph(&self) -> &PresburgerRelation {
        &self.graph
    }

    /// The value for these values of the symbols and the domain, if there is one.
    pub fn value_at(&self, point: &[Int], budget: &mut Budget) -> Result<Option<Vec<Int>>, Error> {
        let needed = self.graph.space.first_range_column() - 1;
        if point.len() != needed {
            return Err(Error::SpaceMismatch(format!("the point has {} values and not {needed}", point.len())));
        }
        for piece in &self.pieces {
            if piece.domain.contains(point, budget)? {
                let mut values = [&[Int::ONE], point].concat();
                for (numerator, denominator) in piece.divisions() {
                    values.push(row::dot(numerator, &values).div_floor(denominator));
                }
                return Ok(Some(piece.outputs().map(|output| row::dot(output, &values)).collect()));
            }
        }
        Ok(None)
    }
}

impl PresburgerRelation {
    /// [`lexmin`](Self::lexmin), with a formula for each case.
    pub fn lexmin_function(&self, budget: &mut Budget) -> Result<LexOptimum<PiecewiseAffine>, Error> {
        let LexOptimum { optimum: cases, unbounded } = self.minimal_cases(budget)?;
        let mut optimum = PiecewiseAffine { graph: self.with_systems([]), pieces: Vec::new() };
        for (case, graph) in cases.into_iter().filter(|(_, graph)| !graph.is_empty()) {
            budget.spend(optimum.pieces.len())?;
            let formula = Formula::of(&case, self.space.first_range_column(), budget)?;
            let graph = self.with_systems(graph);
            let domain = if self.space.is_set() { graph.params() } else { graph.domain() };
            optimum.graph.pieces.extend(graph.pieces);
            match optimum.pieces.iter_mut().find(|piece| piece.formula == formula) {
                Some(piece) => piece.domain.pieces.extend(domain.pieces),
                None => optimum.pieces.push(AffinePiece { domain, formula }),
            }
        }
        for piece in &mut optimum.pieces {
            piece.domain = piece.domain.coalesce(budget)?;
        }
        optimum.pieces.retain(|piece| !piece.domain.pieces.is_empty());
        Ok(LexOptimum { optimum, unbounded })
    }

    /// [`lexmax`](Self::lexmax), with a formula for each case.
    pub fn lexmax_function(&self, budget: &mut Budget) -> Result<LexOptimum<PiecewiseAffine>, Error> {
        let LexOptimum { mut optimum, unbounded } = self.clone().mirrored().lexmin_function(budget)?;
        optimum.graph = optimum.graph.mirrored();
        optimum.pieces.iter_mut().flat_map(|piece| &mut piece.formula.outputs).for_each(|output| row::negate(output));
        Ok(LexOptimum { optimum, unbounded })
    }

    /// This relation as a function, unless some value of the symbols and point of the domain has several images.
    pub fn to_function(&self, budget: &mut Budget) -> Result<Option<PiecewiseAffine>, Error> {
        let least = self.lexmin_function(budget)?.optimum;
        Ok(self.is_subset(&least.graph, budget)?.then_some(least))
    }
}

impl Formula {
    /// The minimum of a case whose divisions start at column `first`, with only the divisions that it needs.
    fn of(case: &Case, first: usize, budget: &mut Budget) -> Budgeted<Formula> {
        let found = find_divisions(&case.context, first, first);
        let mut is_needed = vec![false; case.context.width()];
        let need = |row: &[Int], is_needed: &mut [bool]| {
            is_needed.iter_mut().zip(row).for_each(|(is_needed, entry)| *is_needed |= !entry.is_zero());
        };
        case.minimum.iter().for_each(|output| need(output, &mut is_needed));
        for division in found.iter().rev() {
            if is_needed[division.column] {
                need(&division.remainder, &mut is_needed);
            }
        }
        // Each column of the context in the columns of the formula; zero until it is known.
        let width = first + found.len();
        let mut values = vec![row::zeros(width); case.context.width()];
        (0..first).for_each(|column| values[column][column] = Int::ONE);
        let translate = |row: &[Int], values: &[Row]| {
            let mut sum = row::zeros(width);
            row.iter().zip(values).for_each(|(entry, value)| row::add_multiple(&mut sum, entry, value));
            sum
        };
        // A division is written out wherever it is used, so its text can double with each, and is paid for.
        let mut lengths = vec![1; first];
        let mut divisions = Vec::new();
        for division in found.iter().filter(|division| is_needed[division.column]) {
            let (mut numerator, denominator) = (translate(&division.remainder, &values), division.denominator());
            let mut value = take_multiples(&mut numerator, &denominator);
            // `floor(-e/k)` is `-floor((e + k - 1)/k)`, which reads better.
            let mut sign = Int::ONE;
            if numerator[row::last_used(&numerator)].is_negative() {
                row::complement(&mut numerator);
                numerator[0] += &denominator;
                sign = Int::MINUS_ONE;
            }
            if !row::is_zero(&numerator[1..]) {
                let length =
                    numerator.iter().zip(&lengths).filter(|(entry, _)| !entry.is_zero()).map(|(_, it)| it).sum();
                budget.spend(length * (1 + case.minimum.len()))?;
                value[lengths.len()] = sign;
                numerator.truncate(lengths.len());
                lengths.push(length);
                divisions.push((numerator, denominator));
            }
            values[division.column] = value;
        }
        let outputs = case.minimum.iter().map(|output| translate(output, &values)[..lengths.len()].to_vec());
        Ok(Formula { outputs: outputs.collect(), divisions })
    }
}

/// Leaves the coefficients of a numerator as small as can be, and its constant below the denominator. Returns what
/// that takes from the quotient.
fn take_multiples(numerator: &mut [Int], denominator: &Int) -> Row {
    let mut taken: Row = numerator.iter().map(|entry| entry.div_nearest(denominator)).collect();
    taken[0] = numerator[0].div_floor(denominator);
    row::add_multiple(numerator, &-denominator, &taken);
    taken
}
