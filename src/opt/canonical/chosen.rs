//! Carries the element at a chosen subscript along with that subscript, so that a search by index is one by value.
//!
//! ```text
//! for j in 1..n { if a[j] > a[best] { best = j; } }
//! =>    var top = a[best]; for j in 1..n { if a[j] > top { best = j; top = a[j]; } }
//! ```

use super::builder::{Builder, Plan};
use super::loads::{changed, load_if_inside, open_bounds};
use super::site::Site;
use crate::base::semantics::Trap;
use crate::ir::peg::rebuild::Rewrite;
use crate::ir::peg::{Node, Place, Stmt, Value};

/// How many conditions deep a choice is followed.
const DEEPEST: u32 = 4;

/// A row of an array that the loop leaves alone, and loads at a θ and at the counter.
struct Search<'a> {
    theta: Value,
    counter: Value,
    /// The size of the row.
    length: Value,
    at_theta: Vec<&'a Stmt>,
    at_counter: &'a Stmt,
}

pub fn carry<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = site.range().map(|_| site.repeat).filter(|_| site.is_innermost())?;
    let mut loads = Vec::new();
    site.walk_hot(|stmt| loads.extend(matches!(stmt, Stmt::Load { .. }).then_some(stmt)));
    let Search { theta, counter, length, at_theta, at_counter } =
        loads.iter().find_map(|load| search(site, load.place()?, &loads))?;
    let [first_bounds, own_bounds] =
        [at_theta[0], at_counter].map(|load| open_bounds(site, load.place().expect("it is a load")));
    let (next, is_always_loaded) =
        (site.cycle(theta)[1], repeat.body.iter().any(|stmt| std::ptr::eq(stmt, at_counter)));
    // Where each later subscript has been loaded from, only the first can fail.
    let is_first_check = move |stmt: &Stmt| {
        is_always_loaded
            && matches!(stmt, Stmt::Check { trap: Trap::Index { index, length: own, .. }, .. } if (*index, *own) == (theta, length))
    };
    Plan::new("The element at the chosen subscript is carried along with it.", move |builder, out| {
        let (range, first) = (builder.range(repeat.range.expect("it is a `for`")), builder.first_state(repeat));
        let element =
            builder.at(repeat, range.start, &first, |builder| load_if_inside(builder, at_theta[0], &first_bounds, out));
        let last =
            builder.for_loop(repeat, range, &[&first[..], &[element]].concat(), out, |builder, now, state, out| {
                let early = (!is_always_loaded).then(|| {
                    builder.at(repeat, now, &state, |builder| load_if_inside(builder, at_counter, &own_bounds, out))
                });
                let check = |stmt| {
                    is_first_check(stmt).then(|| builder.at(repeat, now, &first, |builder| builder.rebuild.stmt(stmt)))
                };
                let (checks, carried): (Vec<Option<Stmt>>, _) =
                    (repeat.body.iter().map(check).collect(), state[first.len()]);
                let replaced =
                    at_theta.iter().map(|&load| (load, carried)).chain(early.map(|early| (at_counter, early)));
                let replaced: Vec<_> = replaced.map(|(load, value)| (load.results()[0], value)).collect();
                builder.hoisted.extend(replaced.iter().copied());
                let nexts = builder.at(repeat, now, &state, |builder| {
                    for (stmt, check) in repeat.body.iter().zip(checks) {
                        out.extend(
                            check.map_or_else(|| builder.block(std::slice::from_ref(stmt)), |check| vec![check]),
                        );
                    }
                    let fresh = early.unwrap_or_else(|| builder.value(at_counter.results()[0]));
                    [builder.next_state(repeat), vec![element_at(builder, next, counter, [fresh, carried])]].concat()
                });
                replaced.iter().for_each(|(result, _)| _ = builder.hoisted.remove(result));
                nexts
            });
        builder.leave(repeat, &last);
    })
}

fn search<'a>(site: &Site<'_, 'a>, place: &Place, loads: &[&'a Stmt]) -> Option<Search<'a>> {
    let mut moving = place.at.values().iter().enumerate().filter(|(_, index)| !site.is_invariant(**index));
    let (dimension, &theta) = moving.next().filter(|(_, index)| site.thetas().contains(index))?;
    let (counter, next) = (site.counter()?, site.cycle(theta)[1]);
    if moving.next().is_some()
        || next == theta
        || !is_choice(site, next, [theta, counter], DEEPEST)
        || changed(site).contains(&place.array)
    {
        return None;
    }
    let mut twin = place.clone();
    twin.at.values_mut()[dimension] = counter;
    let of = |wanted: &Place| loads.iter().copied().filter(|load| load.place() == Some(wanted)).collect::<Vec<_>>();
    let length = site.survey.function.arrays[place.array].sizes[dimension];
    Some(Search { theta, counter, length, at_theta: of(place), at_counter: of(&twin).first()? })
}

/// Whether the value is always one of these subscripts.
fn is_choice(site: &Site, value: Value, subscripts: [Value; 2], depth: u32) -> bool {
    match site.graph.node(value) {
        Node::Phi([_, arms @ ..]) => depth > 0 && arms.iter().all(|&arm| is_choice(site, arm, subscripts, depth - 1)),
        _ => subscripts.contains(&value),
    }
}

/// `elements` are those at the counter and at the θ.
fn element_at(builder: &mut Builder, index: Value, counter: Value, elements: [Value; 2]) -> Value {
    let Node::Phi([condition, then, otherwise]) = *builder.old().node(index) else {
        return elements[usize::from(index != counter)];
    };
    let [then, otherwise] = [then, otherwise].map(|arm| element_at(builder, arm, counter, elements));
    let condition = builder.value(condition);
    builder.graph().phi(condition, then, otherwise)
}
