//! Adds the terms of an integer sum in the order in which they arrive, so that the last one waits for a single addition.
//! The same goes for `&`, `|` and `^`.
//!
//! ```text
//! a = rotl(((a + f(b, c, d)) + k[i]) + m[i], s)      a = rotl(((k[i] + m[i]) + a) + f(b, c, d), s)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::latency::Latencies;
use crate::base::index::IdVec;
use crate::base::semantics::Op;
use crate::config::effort;
use crate::config::machine::{Machine, SIMPLE};
use crate::ir::peg::{Function, LoopId, Node, Stmt, Value, walk};

/// Adds the better sums to the graph, and gives each by the one that it replaces.
pub fn order(function: &mut Function, loops: &FxHashSet<LoopId>, machine: Machine) -> FxHashMap<Value, Value> {
    let (graph, live, ready) = (&function.graph, function.live_values(), Latencies::of(function, machine).ready);
    let mut uses: IdVec<Value, u32> = graph.values().map(|_| 0).collect();
    let live = || graph.values().filter(|&value| live[value]);
    live().flat_map(|value| graph.node(value).operands()).for_each(|&operand| uses[operand] += 1);
    // An address keeps the form that its addressing mode takes.
    let mut done = FxHashSet::default();
    walk(&function.body, &mut |stmt| {
        stmt.for_each_operand(|operand| uses[operand] += 1);
        if let Stmt::Load { place, .. } | Stmt::Store { place, .. } = stmt {
            done.extend(place.at.values().iter().flat_map(|at| graph.node(*at).operands().iter().chain([at])).copied());
        }
    });

    let mut better = Vec::new();
    for sum in live().rev() {
        let (ty, level) = (graph.ty(sum), graph.level(sum));
        let Node::Op(op @ (Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor), operands) = graph.node(sum) else {
            continue;
        };
        if ty.is_vector()
            || !ty.element.is_integer()
            || !level.is_some_and(|id| loops.contains(&id))
            || done.contains(&sum)
        {
            continue;
        }
        let joins = |op: Op| if op == Op::Sub { Op::Add } else { op };
        let (mut waiting, mut terms) = (vec![(operands[0], false), (operands[1], *op == Op::Sub)], Vec::new());
        while let Some((term, is_negative)) = waiting.pop() {
            match graph.node(term) {
                Node::Op(inner, operands)
                    if joins(*inner) == joins(*op)
                        && uses[term] == 1
                        && graph.level(term) == level
                        && waiting.len() + terms.len() < effort::ORDERED_TERMS =>
                {
                    done.insert(term);
                    waiting.extend([(operands[0], is_negative), (operands[1], is_negative != (*inner == Op::Sub))]);
                }
                _ => terms.push((
                    ready[term].filter(|_| graph.level(term) == level),
                    graph.depth(graph.level(term)),
                    (term, is_negative),
                )),
            }
        }
        terms.sort_unstable();
        let arrival = terms[1..].iter().fold(terms[0].0, |sum, term| Some(sum.max(term.0)? + SIMPLE.latency));
        if arrival < ready[sum] {
            better.push((sum, joins(*op), terms.into_iter().map(|(.., term)| term).collect()));
        }
    }
    let graph = &mut function.graph;
    let write = |(sum, op, terms): (Value, Op, Vec<(Value, bool)>)| {
        // While all terms so far are negative, their sum is kept without its sign.
        let add = |(sum, is_negative): (Value, bool), &(term, subtracts): &(Value, bool)| match (is_negative, subtracts)
        {
            (true, false) => (graph.op(Op::Sub, &[term, sum]), false),
            (false, true) => (graph.op(Op::Sub, &[sum, term]), false),
            _ => (graph.op(op, &[sum, term]), is_negative),
        };
        (sum, terms[1..].iter().fold(terms[0], add).0)
    };
    better.into_iter().map(write).collect()
}
