//! Shorter descriptions of a union: fewer pieces, or fewer constraints given a context.

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::conjunction::IntegerRelation;
use super::error::Error;
use super::explicit::Explicit;
use super::matrix::Matrix;
use super::region::Region;
use super::row::{self, Holds};
use super::simplify::simplify;
use super::solve::is_solvable;
use super::space::Space;
use super::subtract::is_covered;
use super::system::System;
use super::union::PresburgerRelation;

impl PresburgerRelation {
    /// The same points, simplified, and in fewer pieces where one holds another or two together are one conjunction
    /// of their own constraints.
    ///
    /// ```
    /// use loopc::presburger::{Budget, PresburgerSet};
    ///
    /// let set: PresburgerSet = "{ [i] : 0 <= i < 5 or 5 <= i < 9 or i = 2 }".parse()?;
    /// assert_eq!(set.coalesce(&mut Budget::default())?.to_string(), "{ [i] : 0 <= i <= 8 }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn coalesce(&self, budget: &mut Budget) -> Result<Self, Error> {
        let simplified = self.simplify(budget)?;
        if simplified.pieces.len() < 2 {
            return Ok(simplified);
        }
        let space = self.space();
        let mut kept: Vec<Disjunct> = Vec::new();
        'pieces: for IntegerRelation { system, .. } in simplified.pieces {
            let mut piece = Disjunct::new(system, space, budget)?;
            let mut index = 0;
            while index < kept.len() {
                match merge(&mut piece, &mut kept[index], space, budget)? {
                    Merge::Apart => index += 1,
                    Merge::Second => continue 'pieces,
                    Merge::First => _ = kept.remove(index),
                    Merge::Hull(hull) => {
                        kept.remove(index);
                        (piece, index) = (Disjunct::new(hull, space, budget)?, 0);
                    }
                }
            }
            kept.push(piece);
        }
        Ok(self.with_systems(kept.into_iter().map(|piece| piece.system)))
    }

    /// A relation with fewer constraints that has the same points within `context`.
    ///
    /// ```
    /// use loopc::presburger::{Budget, PresburgerSet};
    ///
    /// let in_bounds: PresburgerSet = "[n, m] -> { [i] : 0 <= i < m }".parse()?;
    /// let iterations: PresburgerSet = "[n] -> { [i] : 1 <= i < n }".parse()?;
    /// assert_eq!(in_bounds.gist(&iterations, &mut Budget::default())?.to_string(), "[n, m] -> { [i] : i < m }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn gist(&self, context: &Self, budget: &mut Budget) -> Result<Self, Error> {
        let (this, context) = self.aligned_with_same_tuples(context)?;
        let space = this.space();
        let meets_context = |system: System, budget: &mut Budget| -> Budgeted<bool> {
            let piece = IntegerRelation { space, system };
            for part in &context.pieces {
                if is_solvable(&piece.intersect(part).system, budget)? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let mut systems = Vec::new();
        for piece in this.simplify(budget)?.explicit_pieces(budget)? {
            if !meets_context(piece.to_system(|_| true), budget)? {
                continue;
            }
            let mut is_needed = vec![true; piece.conditions.len()];
            for index in (0..is_needed.len()).rev() {
                is_needed[index] = false;
                let mut gained = piece.to_system(|other| is_needed[other]);
                row::complement(gained.inequalities.push(&piece.conditions[index]));
                is_needed[index] = meets_context(gained, budget)?;
            }
            systems.push(piece.to_system(|index| is_needed[index]));
        }
        this.with_systems(systems).coalesce(budget)
    }
}

struct Disjunct {
    system: System,
    region: Region,
    explicit: Option<Explicit>,
}

impl Disjunct {
    fn new(system: System, space: Space, budget: &mut Budget) -> Budgeted<Disjunct> {
        let region = Region::new(system.clone(), space.width(), budget)?.expect("a simplified piece has a point");
        Ok(Disjunct { explicit: Explicit::of(&system, space.width()), region, system })
    }
}

/// What the union of two pieces is.
enum Merge {
    Apart,
    First,
    Second,
    Hull(System),
}

/// How a piece lies to the conditions of another.
enum Fit {
    /// It misses one of them by so much that there is a gap between the two.
    Distant,
    /// It satisfies these.
    Satisfies(SmallVec<[bool; 16]>),
}

fn fit(region: &mut Region, other: &Explicit, budget: &mut Budget) -> Budgeted<Fit> {
    let mut satisfied = SmallVec::new();
    for condition in other.plain_conditions() {
        let holds =
            region.at_a_glance(condition) == Holds::Always || !region.simplex.can_sink_to(condition, -1, budget)?;
        if !holds && !region.simplex.can_rise_to(condition, -1, budget)? {
            return Ok(Fit::Distant);
        }
        satisfied.push(holds);
    }
    if satisfied.len() < other.conditions.len() {
        // A condition on a division mostly holds, if it does, only because the points are integers.
        let mut region = region.fork(budget)?;
        let columns = other.add_divisions_to(&mut region, budget)?;
        let mut mapped = Matrix::new(region.width());
        for condition in other.conditions.rows().skip(satisfied.len()) {
            satisfied.push(region.implies(mapped.push_mapped(condition, &columns), budget)?);
        }
    }
    Ok(Fit::Satisfies(satisfied))
}

fn merge(first: &mut Disjunct, second: &mut Disjunct, space: Space, budget: &mut Budget) -> Budgeted<Merge> {
    budget.spend_on_rows(first.system.len() + second.system.len(), space.width())?;
    let mut shared = SmallVec::<[_; 2]>::new();
    let sides =
        [(&mut first.region, &second.explicit, Merge::Second), (&mut second.region, &first.explicit, Merge::First)];
    for (region, other, if_inside) in sides {
        let Some(other) = other else { continue };
        let Fit::Satisfies(satisfied) = fit(region, other, budget)? else { return Ok(Merge::Apart) };
        if !satisfied.contains(&false) {
            return Ok(if_inside);
        }
        shared.push((other, satisfied));
    }
    // The conditions that both satisfy describe a superset of the two, which may have no other points.
    let [(a, in_a), (b, in_b)] = &shared[..] else { return Ok(Merge::Apart) };
    let relaxed =
        |piece: &Explicit, keep: &[bool]| IntegerRelation { space, system: piece.to_system(|index| keep[index]) };
    let mut hull = relaxed(a, in_a).intersect(&relaxed(b, in_b)).system;
    let is_exact = is_covered(&hull, space.width(), &[a, b], budget)? && simplify(&mut hull, space.width(), budget)?;
    Ok(if is_exact { Merge::Hull(hull) } else { Merge::Apart })
}
