//! The calculator's operations.

use super::budget::Budget;
use super::error::Error;
use super::function::PiecewiseAffine;
use super::int::Int;
use super::lexicographic::LexOptimum;
use super::names::Tuple;
use super::query::Answer;
use super::system::System;
use super::tuples::Side::{self, Domain, Range};
use super::union::PresburgerRelation as Part;
use super::union_map::UnionMap;

type Outcome<T> = Result<T, Error>;

/// How an operation is carried out, by its operands and its result.
#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    Unary(fn(&UnionMap, &mut Budget) -> Outcome<UnionMap>),
    EachPart(fn(&Part, &mut Budget) -> Outcome<Part>),
    Binary(Meeting, fn(&UnionMap, &UnionMap, &mut Budget) -> Outcome<UnionMap>),
    Test(fn(&UnionMap, &mut Budget) -> Outcome<bool>),
    Comparison(fn(&UnionMap, &UnionMap, &mut Budget) -> Outcome<bool>),
    /// It takes so many numbers after the set or relation.
    Other(usize, fn(&UnionMap, &[usize], &mut Budget) -> Outcome<Answer>),
}

/// The tuples of the first and the second operand that have to fit. A set's tuple counts as its range.
type Meeting = &'static [(Side, Side)];

const WHOLE: Meeting = &[(Domain, Domain), (Range, Range)];
const CHAIN: Meeting = &[(Range, Domain)];
const DOMAIN: Meeting = &[(Domain, Range)];
const RANGE: Meeting = &[(Range, Range)];

pub(super) const OPERATIONS: &[(&str, Method)] = {
    use Method::{Binary, Comparison, EachPart, Other, Test, Unary};
    &[
        ("is_empty", Test(UnionMap::is_empty)),
        ("is_equal", Comparison(UnionMap::is_equal)),
        ("is_subset", Comparison(UnionMap::is_subset)),
        ("union", Binary(WHOLE, UnionMap::union)),
        ("intersect", Binary(WHOLE, UnionMap::intersect)),
        ("subtract", Binary(WHOLE, UnionMap::subtract)),
        ("complement", Unary(complement)),
        ("inverse", Unary(|a, _| a.expect_relations().map(|()| a.inverse()))),
        ("domain", Unary(UnionMap::domain)),
        ("range", Unary(UnionMap::range)),
        ("params", Unary(UnionMap::params)),
        ("deltas", Unary(UnionMap::deltas)),
        ("apply", Binary(CHAIN, UnionMap::apply)),
        ("compose", Binary(CHAIN, |a, b, budget| a.expect_relations().and_then(|()| a.compose(b, budget)))),
        ("intersect_domain", Binary(DOMAIN, UnionMap::intersect_domain)),
        ("intersect_range", Binary(RANGE, UnionMap::intersect_range)),
        ("intersect_params", Binary(&[], |a, b, budget| a.intersect(expect_params(b)?, budget))),
        ("subtract_domain", Binary(DOMAIN, UnionMap::subtract_domain)),
        ("subtract_range", Binary(RANGE, UnionMap::subtract_range)),
        ("project_out", Other(2, project_out)),
        ("identity", EachPart(|a, _| a.identity())),
        ("lex_lt", Binary(RANGE, UnionMap::lex_lt)),
        ("wrap", EachPart(|a, _| a.wrap())),
        ("unwrap", EachPart(|a, _| a.unwrap())),
        ("flatten", EachPart(|a, _| Ok(a.flatten()))),
        ("domain_map", EachPart(|a, _| a.domain_map())),
        ("range_map", EachPart(|a, _| a.range_map())),
        ("range_product", Binary(&[(Domain, Domain)], UnionMap::range_product)),
        ("coalesce", Unary(UnionMap::coalesce)),
        ("gist", Binary(WHOLE, UnionMap::gist)),
        ("gist_domain", Binary(DOMAIN, UnionMap::gist_domain)),
        ("gist_range", Binary(RANGE, UnionMap::gist_range)),
        ("gist_params", Binary(&[], |a, b, budget| a.gist(expect_params(b)?, budget))),
        ("lexmin", Other(0, |a, _, budget| optima(a, a.lexmin(budget)?, budget))),
        ("lexmax", Other(0, |a, _, budget| optima(a, a.lexmax(budget)?, budget))),
        ("lexmin_function", Other(0, |a, _, budget| functions(a.lexmin_function(budget)?, budget))),
        ("lexmax_function", Other(0, |a, _, budget| functions(a.lexmax_function(budget)?, budget))),
        ("function", Other(0, function)),
        ("dim_min", Other(1, |a, dim, budget| functions(vec![only_part(a)?.dim_min(dim[0], budget)?], budget))),
        ("dim_max", Other(1, |a, dim, budget| functions(vec![only_part(a)?.dim_max(dim[0], budget)?], budget))),
        ("bounds", EachPart(Part::bounding_box)),
        ("sample", Unary(sample)),
    ]
};

impl Method {
    /// How many sets or relations it takes, and how many numbers after them.
    pub fn operands(self) -> (usize, usize) {
        match self {
            Method::Unary(_) | Method::EachPart(_) | Method::Test(_) => (1, 0),
            Method::Binary(..) | Method::Comparison(_) => (2, 0),
            Method::Other(numbers, _) => (1, numbers),
        }
    }

    /// An operation with one operand ignores `b`.
    pub fn perform(self, a: &UnionMap, b: &UnionMap, numbers: &[usize], budget: &mut Budget) -> Outcome<Answer> {
        Ok(match self {
            Method::Unary(operation) => Answer::Union(operation(a, budget)?),
            Method::EachPart(operation) => Answer::Union(a.map_parts(budget, operation)?),
            Method::Binary(meeting, operation) => {
                refuse_other_length(a, b, meeting)?;
                Answer::Union(operation(a, b, budget)?)
            }
            Method::Test(test) => Answer::Truth(test(a, budget)?),
            Method::Comparison(test) => {
                refuse_other_length(a, b, WHOLE)?;
                Answer::Truth(test(a, b, budget)?)
            }
            Method::Other(_, operation) => operation(a, numbers, budget)?,
        })
    }
}

/// `S[i]` and `S[i, j]` are two spaces. But where each is all that an operand has, the user has miscounted, and an
/// empty answer would hide that.
fn refuse_other_length(a: &UnionMap, b: &UnionMap, meeting: Meeting) -> Outcome<()> {
    let ([a], [b]) = (a.parts(), b.parts()) else { return Ok(()) };
    let tuples = || meeting.iter().map(|&(ours, theirs)| (a.tuple(ours), b.tuple(theirs)));
    let is_flat = |tuple: &Tuple| tuple.halves().is_none();
    let is_miscounted = tuples().any(|(ours, theirs)| ours.dims.len() != theirs.dims.len())
        && tuples().all(|(ours, theirs)| ours.has_label_of(theirs) && is_flat(ours) && is_flat(theirs));
    if !is_miscounted || a.is_params() || b.is_params() {
        Ok(())
    } else if meeting == CHAIN {
        Err(a.does_not_lead_into(b))
    } else {
        Err(a.mismatch(b))
    }
}

fn only_part(union: &UnionMap) -> Outcome<&Part> {
    match union.parts() {
        [only] => Ok(only),
        parts => Err(Error::SpaceMismatch(format!("expected one space, but found {}", parts.len()))),
    }
}

fn expect_params(union: &UnionMap) -> Outcome<&UnionMap> {
    union.parts().iter().find(|part| !part.is_params()).map_or(Ok(union), |part| Err(part.is_not("a parameter set")))
}

fn complement(a: &UnionMap, budget: &mut Budget) -> Outcome<UnionMap> {
    Ok(only_part(a)?.complement(budget)?.into())
}

fn project_out(a: &UnionMap, numbers: &[usize], _: &mut Budget) -> Outcome<Answer> {
    let (first, count) = (numbers[0], numbers[1]);
    Ok(Answer::Union(only_part(a)?.project_out(first..first.saturating_add(count))?.into()))
}

fn is_unbounded<T>(optima: &[LexOptimum<T>], budget: &mut Budget) -> Outcome<bool> {
    for found in optima {
        if !found.unbounded.is_empty(budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn optima(of: &UnionMap, optima: Vec<LexOptimum>, budget: &mut Budget) -> Outcome<Answer> {
    if is_unbounded(&optima, budget)? {
        return Ok(Answer::Unbounded);
    }
    Ok(Answer::Union(UnionMap { parts: optima.into_iter().map(|found| found.optimum).collect(), ..of.without_parts() }))
}

fn functions(optima: Vec<LexOptimum<PiecewiseAffine>>, budget: &mut Budget) -> Outcome<Answer> {
    if is_unbounded(&optima, budget)? {
        return Ok(Answer::Unbounded);
    }
    Ok(Answer::Functions(optima.into_iter().map(|found| found.optimum).collect()))
}

fn function(a: &UnionMap, _: &[usize], budget: &mut Budget) -> Outcome<Answer> {
    let several = |part: &Part| Error::SpaceMismatch(format!("{} has several values for one input", part.shape()));
    let functions = a.parts().iter().map(|part| part.to_function(budget)?.ok_or_else(|| several(part)));
    functions.collect::<Outcome<_>>().map(Answer::Functions)
}

fn sample(a: &UnionMap, budget: &mut Budget) -> Outcome<UnionMap> {
    for part in a.parts() {
        let Some(point) = part.sample(budget)? else { continue };
        let mut system = System::new(1 + point.len());
        for (index, value) in point.into_iter().enumerate() {
            system.equalities.push(&[value])[1 + index] = Int::MINUS_ONE;
        }
        return Ok(part.with_systems([system]).into());
    }
    a.map_parts(budget, |part, _| Ok(part.with_systems([])))
}
