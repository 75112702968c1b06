//! Carries the element at a chosen subscript along with that subscript, so that a search by index is one by value.
//!
//! ```text
//! for j in 1..n { if a[j] > a[best] { best = j; } }
//! =>    var top = a[best]; for j in 1..n { if a[j] > top { best = j; top = a[j]; } }
//! ```

use rustc_hash::FxHashMap;

use super::builder::{Builder, Plan};
use super::loads::{changed, load_if_inside};
use super::site::Site;
use crate::base::semantics::Trap;
use crate::ir::peg::rebuild::Rewrite;
use crate::ir::peg::{Node, Place, Stmt, Value};

/// How many conditions deep a choice is followed.
const DEEPEST: u32 = 4;

/// A load whose subscript in `dimension` is a θ.
#[derive(Clone, Copy)]
struct Chosen<'a> {
    load: &'a Stmt,
    place: &'a Place,
    dimension: usize,
    theta: Value,
}

pub fn carry<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = site.range().map(|_| site.repeat).filter(|_| site.is_innermost())?;
    let (chosen, elements) = repeat.body.iter().find_map(|load| {
        let chosen = chosen(site, load)?;
        let elements = elements(site, chosen);
        let next = site.cycle(chosen.theta)[1];
        (next != chosen.theta && is_choice(site, next, &elements, DEEPEST)).then_some((chosen, elements))
    })?;
    if changed(site).contains(&chosen.place.array) {
        return None;
    }
    let (next, sizes) = (site.cycle(chosen.theta)[1], &site.survey.function.arrays[chosen.place.array].sizes);
    let is_its_check = move |stmt: &Stmt| {
        matches!(stmt, Stmt::Check { trap: Trap::Index { index, length, .. }, .. }
            if *index == chosen.theta && *length == sizes[chosen.dimension])
    };
    Plan::new("The element at the chosen subscript is carried along with it.", move |builder, out| {
        let (range, first) = (builder.range(repeat.range.expect("it is a `for`")), builder.first_state(repeat));
        let element = builder.at(repeat, range.start, &first, |builder| {
            let bounds: Vec<_> = chosen.place.at.values().iter().copied().zip(sizes.iter().copied()).collect();
            load_if_inside(builder, chosen.load, &bounds, out)
        });
        let state = [&first[..], &[element]].concat();
        let last = builder.for_loop(repeat, range, &state, out, |builder, counter, state, out| {
            // Any later subscript has been loaded from, so only the first can fail.
            let checks = repeat.body.iter().map(|stmt| {
                is_its_check(stmt).then(|| builder.at(repeat, counter, &first, |builder| builder.rebuild.stmt(stmt)))
            });
            let checks: Vec<Option<Stmt>> = checks.collect();
            builder.at(repeat, counter, &state, |builder| {
                for (stmt, check) in repeat.body.iter().zip(checks) {
                    match (stmt, check) {
                        (_, Some(check)) => out.push(check),
                        (Stmt::Load { result, place }, _) if place == chosen.place => {
                            builder.bind(*result, state[first.len()])
                        }
                        _ => out.extend(builder.block(std::slice::from_ref(stmt))),
                    }
                }
                [builder.next_state(repeat), vec![element_at(builder, next, &elements)]].concat()
            })
        });
        builder.leave(repeat, &last);
    })
}

fn chosen<'a>(site: &Site<'_, 'a>, load: &'a Stmt) -> Option<Chosen<'a>> {
    let Stmt::Load { place, .. } = load else { return None };
    let mut moving = place.at.values().iter().enumerate().filter(|(_, index)| !site.is_invariant(**index));
    let (dimension, &theta) = moving.next().filter(|(_, index)| site.thetas().contains(index))?;
    moving.next().is_none().then_some(Chosen { load, place, dimension, theta })
}

/// What each iteration loads from the same row, by its subscript.
fn elements(site: &Site, chosen: Chosen) -> FxHashMap<Value, Value> {
    let element = |stmt: &Stmt| {
        let Stmt::Load { result, place } = stmt else { return None };
        let mut pairs = place.at.values().iter().zip(chosen.place.at.values()).enumerate();
        let is_same_row = pairs.all(|(dimension, (ours, theirs))| dimension == chosen.dimension || ours == theirs);
        (place.array == chosen.place.array && is_same_row).then(|| (place.at.values()[chosen.dimension], *result))
    };
    site.repeat.body.iter().filter_map(element).collect()
}

/// Whether the value is always one of these subscripts.
fn is_choice(site: &Site, value: Value, elements: &FxHashMap<Value, Value>, depth: u32) -> bool {
    match site.graph.node(value) {
        _ if elements.contains_key(&value) => true,
        Node::Phi([_, arms @ ..]) => depth > 0 && arms.iter().all(|&arm| is_choice(site, arm, elements, depth - 1)),
        _ => false,
    }
}

fn element_at(builder: &mut Builder, index: Value, elements: &FxHashMap<Value, Value>) -> Value {
    match *builder.old().node(index) {
        _ if let Some(&element) = elements.get(&index) => builder.value(element),
        Node::Phi([condition, then, otherwise]) => {
            let [then, otherwise] = [then, otherwise].map(|arm| element_at(builder, arm, elements));
            let condition = builder.value(condition);
            builder.graph().phi(condition, then, otherwise)
        }
        _ => unreachable!("it is a choice among the subscripts"),
    }
}
