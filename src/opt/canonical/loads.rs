//! Loop-invariant code motion for the loads that bounds and subscripts come from, which makes those symbols. A load that
//! may be out of bounds is made under a test, and its check stays where it was.
//!
//! ```text
//! for j in 0..n { c[j] += b[row[i], j]; }    =>    let r = row[i]; for j in 0..n { c[j] += b[r, j]; }
//! ```

use rustc_hash::FxHashSet;

use super::algebra::number;
use super::builder::{Builder, Plan};
use super::site::Site;
use crate::analysis::affine::all_of;
use crate::base::semantics::Op;
use crate::ir::peg::rebuild::{Rebuild, Rewrite, push_if};
use crate::ir::peg::{ArrayId, Block, If, Node, Place, Stmt, Value};

/// The arrays that the loop may change.
pub fn changed(site: &Site) -> FxHashSet<ArrayId> {
    let mut arrays = FxHashSet::default();
    site.walk(|stmt| match stmt {
        Stmt::Store { place, .. } => _ = arrays.insert(place.array),
        Stmt::Allocate { array, .. } => _ = arrays.insert(*array),
        _ => arrays.extend(stmt.whole_arrays()),
    });
    arrays
}

/// The head of a `while` runs at least once, so it can stand before the loop if it does the same each time.
pub fn hoist_head<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = Some(site.repeat).filter(|own| own.range.is_none() && !own.head.is_empty())?;
    let mut operands = Vec::new();
    for own in &repeat.head {
        matches!(own, Stmt::Load { .. } | Stmt::Check { .. })
            .then(|| own.for_each_operand(|value| operands.push(value)))?;
    }
    let changed = changed(site);
    let is_changed = |own: &Stmt| matches!(own, Stmt::Load { place, .. } if changed.contains(&place.array));
    let sources = site.sources(operands);
    if repeat.head.iter().any(is_changed) || site.thetas().iter().any(|theta| sources.contains(theta)) {
        return None;
    }
    Plan::new("The loop's bound is loaded once, before the loop.", move |builder, out| {
        out.extend(builder.block(&repeat.head));
        let copy = |rebuild: &mut Rebuild<'a>, block: &'a [Stmt]| {
            if std::ptr::eq(block, &repeat.head[..]) { Block::new() } else { rebuild.verbatim(block) }
        };
        out.push(builder.rebuild.repeat(repeat, copy));
    })
}

/// Whether the value is compared with the loop's counter.
fn cuts_range(site: &Site, loaded: Value) -> bool {
    site.values().iter().any(|&value| {
        let Node::Op(Op::Lt | Op::Le | Op::Eq | Op::Ne, sides) = site.graph.node(value) else { return false };
        let has = |wanted| sides.iter().any(|&side| site.read(side).atoms().any(|atom| Some(atom) == wanted));
        site.graph.ty(sides[0]).element.is_integer() && has(Some(loaded)) && has(site.counter())
    })
}

pub fn hoist<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let stmt = site.range().map(|_| site.stmt)?;
    let mut loads = Vec::new();
    site.walk_hot(|own| {
        if let Stmt::Load { result, place } = own
            && site.graph.ty(*result).element.is_integer()
            && place.at.values().iter().all(|&index| site.is_invariant(index))
            && (site.is_addressing(*result) || cuts_range(site, *result))
            // The entries of a table are folded, once its subscript is known.
            && !(site.is_table(place.array) && place.at.values().iter().all(|&index| matches!(site.graph.node(index), Node::Const(_))))
        {
            loads.push((own, *result, place));
        }
    });
    loads.first()?;
    let changed = changed(site);
    let moved: Vec<_> = (loads.into_iter().filter(|load| !changed.contains(&load.2.array)))
        .map(|(load, result, place)| (load, result, place, open_bounds(site, place)))
        .collect();
    moved.first()?;
    Plan::new("A bound or a subscript is loaded once, before the loop.", move |builder, out| {
        // A loop around this one may have taken some already.
        let moved: Vec<_> = moved.iter().filter(|load| !builder.hoisted.contains_key(&load.1)).collect();
        for (number, (load, result, place, unproved)) in moved.iter().enumerate() {
            if let Some(same) = moved[..number].iter().find(|earlier| earlier.2 == *place) {
                builder.hoisted.insert(*result, builder.hoisted[&same.1]);
                continue;
            }
            let value = load_if_inside(builder, load, unproved, out);
            builder.hoisted.insert(*result, value);
        }
        out.push(builder.copy(stmt));
        moved.iter().for_each(|(_, result, ..)| _ = builder.hoisted.remove(result));
    })
}

/// The subscripts that are not known to lie within their sizes, each with its size.
pub fn open_bounds(site: &Site, place: &Place) -> Vec<(Value, Value)> {
    let is_inside = |index: Value, size: Value| {
        let room = site.exact(size).minus(&site.exact(index)).and_then(|room| room.minus(&number(1)));
        site.is_invariant(index) && site.proves(&site.exact(index)) && room.is_some_and(|room| site.proves(&room))
    };
    let pairs = place.at.values().iter().copied().zip(site.survey.function.arrays[place.array].sizes.iter().copied());
    pairs.filter(|&(index, size)| !is_inside(index, size)).collect()
}

/// Gives 0 where one of these subscripts lies outside its size.
pub fn load_if_inside<'a>(
    builder: &mut Builder<'a>,
    load: &'a Stmt,
    bounds: &[(Value, Value)],
    out: &mut Block,
) -> Value {
    let mut tests = Vec::new();
    for &(index, size) in bounds {
        let (zero, index, size) = (builder.number(0), builder.value(index), builder.value(size));
        tests.extend([builder.op(Op::Le, zero, index), builder.op(Op::Lt, index, size)]);
    }
    let (condition, then) = (all_of(builder.graph(), &tests), vec![builder.rebuild.stmt(load)]);
    let loaded = then[0].results()[0];
    push_if(&builder.rebuild.to, If { condition, then, otherwise: Block::new(), guard: false }, out);
    let graph = builder.graph();
    let zero = graph.zero(graph.ty(loaded));
    graph.phi(condition, loaded, zero)
}
