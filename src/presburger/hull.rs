//! Whether the union of two conjunctions is one conjunction.
//!
//! The method is that of Verdoolaege, "Integer Set Coalescing" (2015), with a test in place of its case analysis:
//! constraints that hold on both pieces give a candidate, which is taken if it has no other point. They are the
//! pieces' own, and where one piece sticks out of the other by a single layer of points, its constraints *wrapped*
//! around that layer until they hold on the other too. For `0 <= k < m` and `1 <= k <= m`, the layer is `k = 0`, and
//! `k < m` is wrapped into `m >= 1`.

use smallvec::SmallVec;

use super::budget::{Budget, Budgeted};
use super::conjunction::IntegerRelation;
use super::division::Division;
use super::explicit::Explicit;
use super::int::Int;
use super::matrix::Matrix;
use super::region::Region;
use super::row::{self, Holds, Row};
use super::simplex::Simplex;
use super::simplify::simplify;
use super::space::Space;
use super::subtract::is_covered;
use super::system::System;

pub(super) struct Disjunct {
    pub system: System,
    region: Region,
    explicit: Option<Explicit>,
    /// The largest coefficient of an equality: how far apart neighbouring points may be.
    spacing: i64,
}

/// What the union of two pieces is.
pub(super) enum Merge {
    Apart,
    First,
    Second,
    Hull(System),
}

/// For each condition of one piece, what must be added to it so that it holds on the other. `None` where it is dropped.
type Slack = SmallVec<[Option<i64>; 16]>;

impl Disjunct {
    pub fn new(system: System, space: Space, budget: &mut Budget) -> Budgeted<Disjunct> {
        let region = Region::new(system.clone(), space.width(), budget)?.expect("a simplified piece has a point");
        let spacing = largest_coefficient(system.equalities.rows());
        Ok(Disjunct { explicit: Explicit::of(&system, space.width()), region, system, spacing })
    }

    /// How this piece lies to the conditions of another. `None` if it misses one by more than `spacing`.
    fn fit(&mut self, other: &Explicit, spacing: i64, budget: &mut Budget) -> Budgeted<Option<Slack>> {
        let region = &mut self.region;
        let mut slack = Slack::new();
        for condition in other.plain_conditions() {
            let mut holds =
                region.at_a_glance(condition) == Holds::Always || !region.simplex.can_sink_to(condition, -1, budget)?;
            if !holds && !region.simplex.can_rise_to(condition, -spacing, budget)? {
                return Ok(None);
            }
            // A stride may step over the few values that are too low.
            if !holds && self.spacing > 1 && !region.simplex.can_sink_to(condition, -self.spacing, budget)? {
                holds = region.implies(condition, budget)?;
            }
            slack.push(holds.then_some(0));
        }
        if slack.len() < other.conditions.len() {
            // A condition on a division mostly holds, if it does, only because the points are integers.
            let mut region = region.fork(budget)?;
            let columns = other.add_divisions_to(&mut region, budget)?;
            let mut mapped = Matrix::new(region.width());
            for condition in other.conditions.rows().skip(slack.len()) {
                let is_shared = |theirs: &&Division| self.explicit.iter().any(|ours| ours.has_division_like(theirs));
                let remainder = other.divisions.iter().filter(is_shared).find(|it| it.is_bounded_by(condition));
                let most = remainder.map_or(0, |division| division.denominator().saturated() - 2);
                slack.push(least_slack(&mut region, mapped.push_mapped(condition, &columns), most, budget)?);
            }
        }
        Ok(Some(slack))
    }
}

fn largest_coefficient<'a>(rows: impl Iterator<Item = &'a [Int]>) -> i64 {
    rows.flat_map(|row| &row[1..]).map(|entry| entry.saturated().saturating_abs()).fold(1, i64::max)
}

/// The least number up to `most` that makes `condition` hold on a region when it is added.
fn least_slack(region: &mut Region, condition: &mut [Int], most: i64, budget: &mut Budget) -> Budgeted<Option<i64>> {
    let constant = condition[0].clone();
    let (mut low, mut high, mut found) = (0, most, None);
    while low <= high {
        let slack = if low == 0 { 0 } else { low + (high - low) / 2 };
        condition[0] = &constant + &Int::from(slack);
        if region.implies(condition, budget)? {
            (found, high) = (Some(slack), slack - 1);
        } else {
            low = slack + 1;
        }
    }
    Ok(found)
}

pub(super) fn merge(first: &mut Disjunct, second: &mut Disjunct, space: Space, budget: &mut Budget) -> Budgeted<Merge> {
    budget.spend_on_rows(first.system.len() + second.system.len(), space.width())?;
    let spacing = first.spacing.max(second.spacing);
    let mut slacks = SmallVec::<[Slack; 2]>::new();
    for if_inside in [Merge::Second, Merge::First] {
        let (piece, other) =
            if matches!(if_inside, Merge::Second) { (&mut *first, &*second) } else { (&mut *second, &*first) };
        let Some(other) = &other.explicit else { continue };
        let Some(slack) = piece.fit(other, spacing, budget)? else { return Ok(Merge::Apart) };
        if slack.iter().all(|&slack| slack == Some(0)) {
            return Ok(if_inside);
        }
        slacks.push(slack);
    }
    let (Some(a), Some(b), [of_b, of_a]) = (&first.explicit, &second.explicit, &slacks[..]) else {
        return Ok(Merge::Apart);
    };
    let relaxed = |piece: &Explicit, slack: &Slack| {
        let mut system = piece.to_system(|index| slack[index].is_some());
        for (condition, &slack) in system.inequalities.rows_mut().zip(slack.iter().flatten()) {
            condition[0] += &Int::from(slack);
        }
        IntegerRelation { space, system }
    };
    let mut hull = relaxed(b, of_b).intersect(&relaxed(a, of_a)).system;
    if !is_covered(&hull, space.width(), &[a, b], budget)? {
        let mut wrapped = wrap(&first.system, (a, of_a), &mut second.region, (b, of_b), budget)?;
        wrapped.extend(wrap(&second.system, (b, of_b), &mut first.region, (a, of_a), budget)?);
        // Steeper constraints than the pieces had would cost later operations more than a second piece does.
        let limit = largest_coefficient(a.conditions.rows().chain(b.conditions.rows()));
        wrapped.retain(|constraint| largest_coefficient(std::iter::once(&constraint[..])) <= limit);
        wrapped.iter().for_each(|constraint| _ = hull.inequalities.push(constraint));
        if wrapped.is_empty() || !is_covered(&hull, space.width(), &[a, b], budget)? {
            return Ok(Merge::Apart);
        }
    }
    Ok(if simplify(&mut hull, space.width(), budget)? { Merge::Hull(hull) } else { Merge::Apart })
}

/// The conditions of `outer`, wrapped around each layer by which it sticks out of `inner`. All hold on both.
fn wrap(
    inner: &System,
    (inner_conditions, inner_slack): (&Explicit, &Slack),
    outer: &mut Region,
    (outer_conditions, outer_slack): (&Explicit, &Slack),
    budget: &mut Budget,
) -> Budgeted<Vec<Row>> {
    // Each layer, and whether all of `outer` lies in it.
    let mut layers = SmallVec::<[(&[Int], bool); 4]>::new();
    let mut sticks_out_further = false;
    for (condition, _) in inner_conditions.plain_conditions().zip(inner_slack).filter(|(_, slack)| slack.is_none()) {
        if outer.simplex.can_sink_to(condition, -2, budget)? {
            sticks_out_further = true;
        } else {
            layers.push((condition, !outer.simplex.can_rise_to(condition, 0, budget)?));
        }
    }
    let mut wrapped = Vec::new();
    for (condition, is_flat) in layers.into_iter().filter(|&(_, is_flat)| is_flat || !sticks_out_further) {
        let mut height = condition.to_vec();
        height[0] += &Int::ONE;
        let Some(mut cone) = cone_section(inner, &height, budget)? else { continue };
        for (constraint, slack) in outer_conditions.plain_conditions().zip(outer_slack) {
            if !is_flat && slack.is_some() {
                continue;
            }
            // The least multiple of the height that makes up for what the constraint lacks on `inner`.
            let lack = [&[Int::ZERO], &row::negated(constraint)[..]].concat();
            let Some((numerator, denominator)) = cone.maximum(&lack, budget)? else { continue };
            if is_flat || !numerator.is_negative() {
                let mut turned = constraint.to_vec();
                row::combine(&mut turned, &denominator, &numerator, &height);
                if row::tighten_inequality(&mut turned) == Holds::Sometimes {
                    wrapped.push(turned);
                }
            }
        }
    }
    Ok(wrapped)
}

/// The points `(1, x) / height(x)` of a system on which `height` is positive. There a ratio to `height` is linear.
fn cone_section(system: &System, height: &[Int], budget: &mut Budget) -> Budgeted<Option<Simplex>> {
    let mut cone = System::new(1 + system.width());
    cone.extend_mapped(system, &Vec::from_iter(1..cone.width()));
    cone.inequalities.push(&[Int::ZERO, Int::ONE]);
    cone.equalities.push(&[&[Int::MINUS_ONE], height].concat());
    Simplex::of(&cone, budget)
}
