//! Lexicographic optima of unions.

use super::budget::{Budget, Budgeted};
use super::error::Error;
use super::explicit::Explicit;
use super::int::Int;
use super::minimize::minimize;
use super::parametric::Case;
use super::row::{self, Row};
use super::simplex::Simplex;
use super::simplify::simplify;
use super::solve::solution;
use super::space::Space;
use super::subtract::subtract;
use super::system::{Columns, System};
use super::union::{PresburgerRelation, PresburgerSet};

/// The result of [`PresburgerRelation::lexmin`] or [`PresburgerRelation::lexmax`], and of their kin that give a
/// [`PiecewiseAffine`](super::PiecewiseAffine).
///
/// Each value of the symbols and point of the domain has an optimum, or is in `unbounded`, or has no image at all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LexOptimum<Function = PresburgerRelation> {
    /// The optimum wherever there is one: a function, in the space of the operand.
    pub optimum: Function,
    /// The points of the domain whose image goes on without end. For a set, this has symbols but no dimensions.
    pub unbounded: PresburgerSet,
}

/// Each case of a minimum, with the points of its graph that no other case beats.
type Winners = Vec<(Case, Vec<System>)>;

impl PresburgerRelation {
    /// For each value of the symbols and point of the domain, the lexicographically first point of the range.
    ///
    /// ```
    /// use loopc::presburger::{Budget, PresburgerSet};
    ///
    /// let budget = &mut Budget::default();
    /// let set: PresburgerSet = "[n] -> { [i] : i >= n or (n < 0 and i <= 0) }".parse()?;
    /// let first = set.lexmin(budget)?;
    /// assert_eq!(first.optimum.simplify(budget)?.to_string(), "[n] -> { [n] : n >= 0 }");
    /// assert_eq!(first.unbounded.simplify(budget)?.to_string(), "[n] -> { [] : n <= -1 }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lexmin(&self, budget: &mut Budget) -> Result<LexOptimum, Error> {
        let LexOptimum { optimum, unbounded } = self.minimal_cases(budget)?;
        Ok(LexOptimum { optimum: self.with_systems(optimum.into_iter().flat_map(|(_, graph)| graph)), unbounded })
    }

    pub(super) fn minimal_cases(&self, budget: &mut Budget) -> Budgeted<LexOptimum<Winners>> {
        let space = self.space();
        let (first, outputs) = (space.first_range_column(), space.range());
        let mut cases = Vec::new();
        for (piece, mut system) in self.systems().cloned().enumerate() {
            if simplify(&mut system, space.width(), budget)? {
                let has_parameters = (1..first).any(|column| system.uses(column));
                let found = if has_parameters {
                    minimize(&system, first, outputs, budget)?
                } else {
                    let minimum = plain_minimum(system, space, budget)?;
                    vec![Case { context: System::new(first), minimum, branch: 0 }]
                };
                cases.extend(found.into_iter().map(|case| ((piece, case.branch), case)));
            }
        }
        let mut graphs = Vec::with_capacity(cases.len());
        for (piece, case) in &cases {
            let mut beaten = Vec::new();
            for (other, rival) in cases.iter().filter(|(other, _)| other != piece) {
                budget.spend_on_memory((1 + outputs) * rival.context.len(), space.width())?;
                beaten.extend(beaten_by(rival, case.minimum.len(), other < piece, space));
            }
            let graph = pinned(case, &case.minimum, space);
            graphs.push(if beaten.is_empty() {
                vec![graph]
            } else {
                subtract(&graph, space.width(), &Vec::from_iter(&beaten), budget)?
            });
        }
        let winners = cases.into_iter().map(|(_, case)| case).zip(graphs);
        let (optimum, endless): (Winners, Winners) = winners.partition(|(case, _)| case.minimum.len() == outputs);
        Ok(LexOptimum {
            optimum,
            unbounded: self.with_systems(endless.into_iter().flat_map(|(_, graph)| graph)).domain(),
        })
    }

    /// Like [`lexmin`](Self::lexmin), for the last point.
    pub fn lexmax(&self, budget: &mut Budget) -> Result<LexOptimum, Error> {
        let LexOptimum { optimum, unbounded } = self.clone().mirrored().lexmin(budget)?;
        Ok(LexOptimum { optimum: optimum.mirrored(), unbounded })
    }

    pub(super) fn mirrored(mut self) -> Self {
        let range = self.space().first_range_column()..self.space().width();
        for System { equalities, inequalities } in self.pieces.iter_mut().map(|piece| &mut piece.system) {
            equalities.rows_mut().chain(inequalities.rows_mut()).for_each(|row| row::negate(&mut row[range.clone()]));
        }
        self
    }
}

/// The context of a case, in the whole space, with the first outputs equal to `values`.
fn pinned(case: &Case, values: &[Row], space: Space) -> System {
    let first = space.first_range_column();
    let mut system = case.context.clone();
    values.iter().for_each(|value| _ = system.equalities.push(value));
    let mut wide = System::new(system.width() + space.range());
    wide.extend_mapped(&system, &(0..first).chain(space.width()..wide.width()).collect::<Columns>());
    for output in 0..values.len() {
        wide.equalities[case.context.equalities.len() + output][first + output] = Int::MINUS_ONE;
    }
    wide
}

/// The points, of which the first `known` outputs count, that come after the minimum of a rival.
fn beaten_by(rival: &Case, known: usize, wins_ties: bool, space: Space) -> impl Iterator<Item = Explicit> {
    let later_at = move |output: usize| {
        let mut system = pinned(rival, &rival.minimum[..=output], space);
        let later = system.inequalities.push(&system.equalities[system.equalities.len() - 1]);
        if wins_ties && output + 1 == space.range() {
            row::negate(later)
        } else {
            row::complement(later)
        }
        system.equalities.pop();
        system
    };
    let undercut = (rival.minimum.len() < known).then(|| pinned(rival, &rival.minimum, space));
    let systems = (0..known.min(rival.minimum.len())).map(later_at).chain(undercut);
    systems.map(move |system| Explicit::of(&system, space.width()).expect("a context has only divisions"))
}

/// The minimum of a system that has a solution and no parameters. Bisection takes steps in proportion to the digits
/// of the coefficients, where cuts may take them in proportion to their values.
pub(super) fn plain_minimum(mut system: System, space: Space, budget: &mut Budget) -> Budgeted<Vec<Row>> {
    let mut best = solution(&system, budget)?.expect("the system has a solution");
    let mut minimum = Vec::new();
    for column in space.first_range_column()..space.width() {
        let mut at_most = row::negated(&row::unit(system.width(), column));
        let mut simplex = Simplex::of(&system, budget)?.expect("the system has a solution");
        let Some(mut lowest) = simplex.floor_of_maximum(&at_most, budget)? else { break };
        lowest.negate();
        // The minimum is usually at or near the rational one, so the reach starts small and grows.
        let mut reach = Int::ZERO;
        while lowest < best[column] {
            at_most[0] = (&lowest + &reach).min((&lowest + &best[column]).div_floor(&Int::from(2)));
            system.inequalities.push(&at_most);
            match solution(&system, budget)? {
                Some(point) => best = point,
                None => lowest = &at_most[0] + &Int::ONE,
            }
            system.inequalities.pop();
            reach = &(&reach * &Int::from(4)) + &Int::ONE;
        }
        at_most[0] = lowest.clone();
        system.equalities.push(&at_most);
        minimum.push(vec![lowest]);
    }
    Ok(minimum)
}
