//! How many iterations memory allows to run side by side, and what must be tested for that while the loop runs.
//!
//! A flat body makes all loads of a group before its stores, so only a store that a later iteration of the group reads
//! is in the way. In any other body each lane must keep to elements of its own.

use super::Refusal;
use super::body::{Access, Body};
use super::iteration::Iteration;
use super::shapes::{Shape, Shapes, UNIFORM};
use crate::config::remark::Verdict;
use crate::ir::peg::{Graph, Sum, Value};

pub const IN_THE_WAY: Refusal = (Verdict::Unsupported, "an iteration may need what one just before it stores");

#[derive(Default)]
pub struct Dependences {
    pub most_lanes: u8,
    /// Pairs of accesses that a group must find apart, the earlier first.
    pub tests: Vec<[Access; 2]>,
    /// Each load that reads what a store of so many iterations before has left, and that store.
    pub flows: Vec<(Value, i64, Access)>,
    /// The stores of a flat body, by their places among its accesses, in an order that leaves the last value in each element.
    pub store_order: Vec<usize>,
}

enum Meeting {
    Never,
    /// Only where the second comes this many iterations after the first.
    After(i64),
    Unknown,
}

fn meeting(graph: &Graph, shapes: &Shapes, first: &Access, second: &Access) -> Meeting {
    let mut found = Meeting::Unknown;
    for (&ours, &theirs) in first.cell.iter().zip(&second.cell).chain([(&first.position, &second.position)]) {
        let (Shape::Linear(stride), [ours, theirs]) =
            (shapes[ours].shape, [ours, theirs].map(|index| Sum::of(graph, index)))
        else {
            continue;
        };
        // A term that is not known early may differ between groups, or within an inner loop.
        let is_fixed = |&(term, _): &(Value, i64)| {
            shapes[term].is_early || shapes[term].shape == UNIFORM && graph.level(term).is_none()
        };
        if ours.terms != theirs.terms || !ours.terms.iter().all(is_fixed) || stride.unsigned_abs() >> 32 != 0 {
            continue;
        }
        let gap = ours.constant.wrapping_sub(theirs.constant);
        match (gap.checked_rem(stride), &found) {
            (None, _) if gap == 0 => {}
            (Some(0), Meeting::After(known)) if *known == gap / stride => {}
            (Some(0), Meeting::Unknown) => found = Meeting::After(gap / stride),
            _ => return Meeting::Never,
        }
    }
    found
}

pub fn analyze(iteration: &Iteration, body: &Body, shapes: &Shapes) -> Result<Dependences, Refusal> {
    let (graph, mut found) = (&iteration.function.graph, Dependences { most_lanes: u8::MAX, ..Dependences::default() });
    let mut accesses = body.accesses();
    accesses.retain(|access| !iteration.is_private(access.array));
    for (load, store) in accesses.iter().flat_map(|load| body.later_stores.iter().map(move |store| (load, store))) {
        if load.array == store.array && !matches!(meeting(graph, shapes, load, store), Meeting::Never) {
            return Err(IN_THE_WAY);
        }
    }
    let mut overwrites = Vec::new();
    for (place, &first) in accesses.iter().enumerate() {
        // The lanes of one store are written in order, but an inner loop comes back to it.
        for (later, &second) in accesses.iter().enumerate().skip(place + usize::from(body.is_flat)) {
            if first.array != second.array || !first.is_store && !second.is_store {
                continue;
            }
            let reach = match meeting(graph, shapes, first, second) {
                Meeting::Never => continue,
                Meeting::After(distance) if body.is_flat && first.is_store && second.is_store => {
                    overwrites.push(if distance < 0 { [later, place] } else { [place, later] });
                    continue;
                }
                Meeting::After(0)
                    if !body.is_flat || second.is_store || second.forwarded.is_some() && first.cell == second.cell =>
                {
                    continue;
                }
                Meeting::After(distance) if !body.is_flat => distance.saturating_abs(),
                Meeting::After(distance @ 1..) if !second.is_store => {
                    found.flows.push((second.value, distance, first.clone()));
                    distance
                }
                Meeting::After(distance @ ..0) if second.is_store => {
                    found.flows.push((first.value, distance.saturating_neg(), second.clone()));
                    distance.saturating_neg()
                }
                Meeting::After(0) => return Err(IN_THE_WAY),
                Meeting::After(_) => continue,
                Meeting::Unknown => {
                    let courses = [first, second].map(|access| shapes.course(graph, access.position));
                    let has_both = courses.iter().all(Option::is_some) && first.position != second.position;
                    (body.is_flat && has_both && found.tests.len() < crate::config::effort::OVERLAP_TESTS)
                        .then_some(())
                        .ok_or(IN_THE_WAY)?;
                    found.tests.push([first.clone(), second.clone()]);
                    continue;
                }
            };
            found.most_lanes = found.most_lanes.min(u8::try_from(reach).unwrap_or(u8::MAX));
        }
    }
    let mut stores: Vec<usize> =
        (0..accesses.len()).filter(|&place| body.is_flat && accesses[place].is_store).collect();
    while !stores.is_empty() {
        let is_free = |&store: &usize| overwrites.iter().all(|&[_, second]| second != store);
        let next = stores.remove(stores.iter().position(is_free).ok_or(IN_THE_WAY)?);
        overwrites.retain(|&[first, _]| first != next);
        found.store_order.push(next);
    }
    if found.most_lanes < 2 { Err(IN_THE_WAY) } else { Ok(found) }
}
