//! The complete search for an integer point in a polyhedron, bounded or not.
//!
//! A few rounds of branch and bound settle most cases. The rest follows Lenstra:
//!
//! 1. The inequalities that can grow without limit all grow along one ray that leaves the others unchanged, so a
//!    solution of the others can be pushed along it until all hold. Set them aside.
//! 2. Each remaining inequality has a finite range. Measured in those ranges the polytope is nearly round, so a
//!    reduced basis of the lattice has a last coordinate in which it is either thin or sure to hold a point.
//! 3. Try the values of that coordinate from the middle outwards, each a problem with one variable less.
//!
//! For a fixed number of variables, the work grows with the digits of the coefficients and not with their values.

use super::budget::{Budget, Budgeted};
use super::int::Int;
use super::lattice::reduced_basis;
use super::matrix::Matrix;
use super::row::{self, Row};
use super::simplex::Simplex;
use super::solve::solution;
use super::system::System;

/// Branching on the variables as they are is given up after so many splits.
const MAX_SPLITS: usize = 12;

/// A solution of a system without equalities.
pub(super) fn search(system: &System, budget: &mut Budget) -> Budgeted<Option<Row>> {
    let Some(simplex) = Simplex::of(system, budget)? else { return Ok(None) };
    let is_gentle =
        system.inequalities.rows().flat_map(|row| &row[1..]).all(|entry| entry.saturated().unsigned_abs() < 256);
    match branch_and_bound(simplex, if is_gentle { MAX_SPLITS } else { 0 }, budget)? {
        Emptiness::Point(point) => Ok(Some(point)),
        Emptiness::Empty => Ok(None),
        Emptiness::Open => search_lattice(system, budget),
    }
}

enum Emptiness {
    Point(Row),
    Empty,
    Open,
}

fn branch_and_bound(mut node: Simplex, mut splits: usize, budget: &mut Budget) -> Budgeted<Emptiness> {
    let mut pending: Vec<(Simplex, Row)> = Vec::new();
    while let Some((variable, below)) = node.fractional_variable() {
        let Some(fewer) = splits.checked_sub(1) else { return Ok(Emptiness::Open) };
        splits = fewer;
        let mut bound = row::zeros(variable + 1);
        (bound[0], bound[variable]) = (below, Int::MINUS_ONE);
        pending.push((node.clone(), bound.clone()));
        row::complement(&mut bound);
        while !node.add_inequality(&bound, budget)? {
            let Some(other) = pending.pop() else { return Ok(Emptiness::Empty) };
            (node, bound) = other;
        }
    }
    Ok(Emptiness::Point(node.scaled_point()))
}

fn search_lattice(system: &System, budget: &mut Budget) -> Budgeted<Option<Row>> {
    let Some(mut simplex) = Simplex::of(system, budget)? else { return Ok(None) };
    let width = system.width();
    let (mut bounded, mut unbounded, mut ranges) = (Matrix::new(width), Matrix::new(width), Vec::new());
    for inequality in system.inequalities.rows() {
        match simplex.floor_of_maximum(inequality, budget)? {
            None => _ = unbounded.push(inequality),
            Some(range) if range.is_zero() => {
                let mut flat = system.clone();
                flat.equalities.push(inequality);
                return solution(&flat, budget);
            }
            Some(range) => {
                bounded.push(inequality);
                ranges.push(range);
            }
        }
    }
    let Some(mut point) = search_bounded(&bounded, &ranges, budget)? else { return Ok(None) };
    if unbounded.rows().any(|inequality| row::dot(inequality, &point).is_negative()) {
        let ray = interior_ray(&bounded, &unbounded, budget)?;
        for inequality in unbounded.rows() {
            let shortfall = -&row::dot(inequality, &point);
            if shortfall.is_positive() {
                row::add_multiple(&mut point, &shortfall.div_ceil(&row::dot(inequality, &ray)), &ray);
            }
        }
    }
    Ok(Some(point))
}

/// An integer direction along which each of `unbounded` grows and each of `bounded` stays the same.
fn interior_ray(bounded: &Matrix, unbounded: &Matrix, budget: &mut Budget) -> Budgeted<Row> {
    let mut cone = System { equalities: bounded.clone(), inequalities: unbounded.clone() };
    cone.equalities.rows_mut().for_each(|equality| equality[0] = Int::ZERO);
    cone.inequalities.rows_mut().for_each(|inequality| inequality[0] = Int::MINUS_ONE);
    let mut ray = Simplex::of(&cone, budget)?.expect("the sum of the inequalities' rays is one").scaled_point();
    ray[0] = Int::ZERO;
    row::reduce(&mut ray);
    Ok(ray)
}

/// Solves inequalities that each lie between 0 and their range, and have a rational solution.
fn search_bounded(inequalities: &Matrix, ranges: &[Int], budget: &mut Budget) -> Budgeted<Option<Row>> {
    let mut point = row::unit(inequalities.width(), 0);
    let Some(widest) = ranges.iter().max() else { return Ok(Some(point)) };
    let weights: Row = ranges.iter().map(|range| (widest + widest).div_floor(range)).collect();
    let basis = reduced_basis(inequalities, &weights, budget)?;
    let last = basis.len();
    let mut reduced = System::new(1 + last);
    for inequality in inequalities.rows() {
        let entries = reduced.inequalities.push(&inequality[..1]);
        entries[1..].iter_mut().zip(basis.rows()).for_each(|(entry, vector)| *entry = row::dot(inequality, vector));
    }
    let Some(mut simplex) = Simplex::of(&reduced, budget)? else { return Ok(None) };
    let coordinate = row::unit(1 + last, last);
    let highest = simplex.floor_of_maximum(&coordinate, budget)?.expect("a polytope is bounded");
    let lowest = -&simplex.floor_of_maximum(&row::negated(&coordinate), budget)?.expect("a polytope is bounded");
    let mut value = (&lowest + &highest).div_floor(&Int::from(2));
    let mut stride = 1;
    reduced.equalities.push(&coordinate);
    while lowest <= value && value <= highest {
        reduced.equalities[0][0] = -&value;
        if let Some(coordinates) = solution(&reduced, budget)? {
            coordinates[1..]
                .iter()
                .zip(basis.rows())
                .for_each(|(times, vector)| row::add_multiple(&mut point, times, vector));
            return Ok(Some(point));
        }
        value += &Int::from(if stride % 2 == 1 { stride } else { -stride });
        stride += 1;
    }
    Ok(None)
}
