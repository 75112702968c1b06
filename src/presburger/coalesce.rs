//! Shorter descriptions of a union: fewer pieces, or fewer constraints given a context.

use super::budget::{Budget, Budgeted};
use super::conjunction::IntegerRelation;
use super::error::Error;
use super::hull::{Disjunct, Merge, merge};
use super::row;
use super::solve::is_solvable;
use super::system::System;
use super::union::PresburgerRelation;

impl PresburgerRelation {
    /// The same points, simplified, and in fewer pieces where one holds another or two together are one conjunction.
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
        let context = context.in_space_of(self);
        let (this, context) = self.aligned_with_same_tuples(&context)?;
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
