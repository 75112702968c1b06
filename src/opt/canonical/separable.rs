//! Array subexpression elimination (Deitz, Chamberlain and Snyder, 2001) for integer sums over a window whose weights are
//! the product of a row and a column: neighbouring iterations share the sums of their columns, which are made once.
//!
//! ```text
//! for x in 0..w { b[x] = a[0, x] + a[1, x] + a[0, x + 1] + a[1, x + 1]; }
//! =>    for x in 0..w + 1 { t[x] = a[0, x] + a[1, x]; } for x in 0..w { b[x] = t[x] + t[x + 1]; }
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::algebra::number;
use super::builder::{Builder, Plan};
use super::division::span;
use super::loads::changed;
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::config::effort;
use crate::ir::peg::rebuild::Rewrite;
use crate::ir::peg::{Array, ArrayId, At, Block, Function, Node, Place, Stmt, Storage, Value, walk_hot};

/// With fewer rows or columns, the sums' own store and loop cost what they save.
const SMALLEST_SIDE: usize = 4;

/// The sum of `rest`, and of each element of `array` in these rows and columns times the weights of both.
struct Separable<'a> {
    array: ArrayId,
    rows: Vec<(&'a [Value], i64)>,
    columns: Vec<(Value, i64)>,
    rest: Vec<(Value, i64)>,
}

/// The terms of a sum with their factors, modulo its width.
fn terms(site: &Site, root: Value) -> Option<Vec<(Value, i64)>> {
    let (graph, mut waiting, mut found) = (site.graph, vec![(root, 1i64)], Vec::new());
    while let Some((value, factor)) = waiting.pop() {
        match graph.node(value) {
            _ if found.len() + waiting.len() > 2 * effort::SHORT_LOOP_ACCESSES => return None,
            Node::Op(Op::Add, sides) => waiting.extend([(sides[0], factor), (sides[1], factor)]),
            Node::Op(Op::Sub, sides) => waiting.extend([(sides[0], factor), (sides[1], factor.wrapping_neg())]),
            Node::Op(Op::Mul, sides) if let Some(weight) = graph.as_constant(sides[1]) => {
                waiting.push((sides[0], factor.wrapping_mul(weight.to_integer() as i64)));
            }
            _ => found.push((value, factor)),
        }
    }
    Some(found)
}

fn separate<'a>(site: &Site, root: Value, loads: &FxHashMap<Value, &'a Place>) -> Option<Separable<'a>> {
    let (mut weights, mut rest, mut array) = (BTreeMap::<Value, BTreeMap<&[Value], i64>>::new(), Vec::new(), None);
    for (term, factor) in terms(site, root)? {
        let loaded = if let Node::Op(Op::Cast(_), from) = site.graph.node(term) { from[0] } else { term };
        let place = loads.get(&loaded).filter(|place| *array.get_or_insert(place.array) == place.array);
        match place.and_then(|place| place.at.values().split_last()) {
            Some((&column, row)) if row.iter().all(|&index| site.is_invariant(index)) && !site.is_invariant(column) => {
                let weight = weights.entry(column).or_default().entry(row).or_default();
                *weight = weight.checked_add(factor).filter(|weight| weight.unsigned_abs() < 1 << 24)?;
            }
            _ => rest.push((term, factor)),
        }
    }
    let first = weights.values().next()?;
    let common = Some(first.values().fold(0, |common, &weight| num_integer::gcd(common, weight)))
        .filter(|&common| common > 0)?;
    let rows: Vec<_> = first.iter().map(|(&row, &weight)| (row, weight / common)).collect();
    let multiple = |(&column, own): (&Value, &BTreeMap<&[Value], i64>)| {
        let times = own.get(rows[0].0)?.checked_div(rows[0].1)?;
        own.iter()
            .map(|(&row, &weight)| (row, weight))
            .eq(rows.iter().map(|&(row, weight)| (row, weight * times)))
            .then_some((column, times))
    };
    let columns: Vec<_> = weights.iter().map(multiple).collect::<Option<_>>()?;
    (rows.len().min(columns.len()) >= SMALLEST_SIDE).then_some(Separable { array: array?, rows, columns, rest })
}

fn add_weighted(builder: &mut Builder, sum: Value, term: Value, weight: i64) -> Value {
    let ty = builder.graph().ty(sum).element;
    let term = builder.cast(term, ty);
    let term = builder.with_number(Op::Mul, term, weight);
    builder.op(Op::Add, sum, term)
}

fn load(builder: &mut Builder, array: ArrayId, indices: Vec<Value>, out: &mut Block) -> Value {
    let (element, level) = (builder.rebuild.to.arrays[array].element, builder.rebuild.copier.level);
    let result = builder.graph().effect(element.into(), level);
    out.push(Stmt::Load { result, place: Place { array, at: At::Cell(indices) } });
    result
}

/// Whether any block has the loads of a window.
pub fn may_apply(function: &Function) -> bool {
    let (mut found, is_load) = (false, |stmt: &&Stmt| matches!(stmt, Stmt::Load { .. }));
    let has_window = |block: &Block| block.iter().filter(is_load).count() >= SMALLEST_SIDE * SMALLEST_SIDE;
    walk_hot(&function.body, &mut |stmt| found |= stmt.hot_blocks().any(has_window));
    found
}

pub fn share_columns<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (graph, repeat, function) = (site.graph, site.repeat, site.survey.function);
    let is_large = site.is_innermost() && site.accesses() > SMALLEST_SIDE * SMALLEST_SIDE && !site.is_border();
    let (range, changed) = (site.rising_range().filter(|_| is_large)?, changed(site));
    let steady = |stmt: &'a Stmt| match stmt {
        Stmt::Load { result, place } if !changed.contains(&place.array) && graph.ty(*result).element.is_integer() => {
            Some((*result, place))
        }
        _ => None,
    };
    let loads: FxHashMap<Value, &Place> = repeat.body.iter().filter_map(steady).collect();
    let is_sum = |&&value: &&Value| {
        graph.ty(value).element.is_integer() && matches!(graph.node(value), Node::Op(Op::Add | Op::Sub, _))
    };
    let mut sums = site.values().iter().rev().filter(is_sum).take(effort::WINDOW_SUMS);
    let (root, window) = sums.find_map(|&root| Some((root, separate(site, root, &loads)?)))?;
    // The sums are made for all columns, so the loop must use about all.
    let (&width, heights) = function.arrays[window.array].sizes.split_last()?;
    site.read(width)
        .minus(&span(site, range)?)?
        .as_constant()
        .filter(|unused| unused.unsigned_abs() <= 2 * effort::BORDER_WIDTH)?;
    for (&index, &height) in window.rows.iter().flat_map(|(row, _)| row.iter().zip(heights)) {
        let (index, height) = (site.read(index), site.read(height));
        site.require_within(&height, Interval::full(Scalar::I64))?;
        site.require(&index)?;
        site.require(&height.minus(&index)?.minus(&number(1))?)?;
    }
    let (timeline, ty, position) = (site.survey.timeline, graph.ty(root), site.source().position);
    let (before, after) =
        repeat.body.split_at(repeat.body.partition_point(|stmt| timeline.start(stmt) <= timeline.ready(root)));
    Plan::new("Neighbouring windows share the sums of their columns.", move |builder, out| {
        let (width, level) = (builder.value(width), builder.rebuild.copier.level);
        let sums = Array {
            name: "column_sums".into(),
            element: ty.element,
            sizes: vec![width],
            storage: Storage::Local(level),
        };
        let (sums, zero) = (builder.rebuild.to.arrays.push(sums), builder.graph().zero(ty));
        let (array, all) = (builder.rebuild.copier.array(&mut builder.rebuild.to, window.array), builder.up_to(width));
        out.push(Stmt::Allocate { array: sums, zeroed: false, position });
        builder.for_loop(repeat, all, &[], out, |builder, column, state, out| {
            let value = window.rows.iter().fold(zero, |sum, &(row, weight)| {
                let indices = row.iter().map(|&index| builder.value(index)).chain([column]).collect();
                let element = load(builder, array, indices, out);
                add_weighted(builder, sum, element, weight)
            });
            out.push(Stmt::Store { place: Place { array: sums, at: At::Cell(vec![column]) }, value });
            state
        });
        builder.same_loop(repeat, out, |builder, out| {
            // The checks of all the columns have passed by then.
            out.extend(builder.block(before));
            let mut sum = zero;
            for &(column, weight) in &window.columns {
                let column = builder.value(column);
                let part = load(builder, sums, vec![column], out);
                sum = add_weighted(builder, sum, part, weight);
            }
            for &(term, weight) in &window.rest {
                let term = builder.value(term);
                sum = add_weighted(builder, sum, term, weight);
            }
            builder.bind(root, sum);
            out.extend(builder.block(after));
            builder.next_state(repeat)
        });
        out.push(Stmt::Free(sums));
    })
}
