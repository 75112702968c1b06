//! The branch heuristic: finds the φs that are better as branches, since a select would lengthen a carried chain.
//!
//! In `if skip[i] { i += 3; }` a select makes each load wait for the one before, while a branch lets the processor run
//! ahead. That pays unless about a third of the guesses are wrong, as they are where data is compared with data, in a
//! search or a merge. So only a flag counts: a loaded value that is tested against constants alone. Or a record,
//! as in `if a[i] < a[best] { best = i; }`, which is seldom broken. A record that must pass a further test, as in
//! `if !done[i] && d[i] < least { least = d[i]; }`, is a branch too: as a select it is a chain of five cycles.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::peg::{Function, Graph, Node, Stmt, Value, walk};

pub fn predictable_choices(function: &Function) -> FxHashSet<Value> {
    let graph = &function.graph;
    let mut addresses = FxHashMap::default();
    walk(&function.body, &mut |stmt| {
        if let Stmt::Load { result, place } = stmt {
            addresses.insert(*result, place.at.values()[0]);
        }
    });
    let is_predictable = |&choice: &Value| {
        let Node::Phi([condition, then, otherwise]) = *graph.node(choice) else { return false };
        let is_record_in = |theta: Value| {
            [(then, otherwise), (otherwise, then)]
                .iter()
                .any(|&(kept, new)| kept == theta && !sources(graph, new).contains(&theta))
        };
        let mut tested = sources(graph, condition).into_iter().filter_map(|load| Some((load, *addresses.get(&load)?)));
        tested.any(|(load, address)| {
            sources(graph, address).into_iter().any(|theta| match *graph.node(theta) {
                Node::Theta(id, [_, next]) if graph.level(choice) == Some(id) => {
                    (flag_in(graph, condition) == Some(load) || is_record_in(theta))
                        && sources(graph, next).contains(&choice)
                }
                _ => false,
            })
        })
    };
    graph.values().filter(|choice| is_predictable(choice) || is_guarded_record(graph, *choice)).collect()
}

fn is_guarded_record(graph: &Graph, choice: Value) -> bool {
    let Node::Phi([condition, then, otherwise]) = *graph.node(choice) else { return false };
    let both @ (Node::Op(Op::And, _) | Node::Phi(_)) = graph.node(condition) else { return false };
    let compares_the_arms = |&test: &Value| matches!(graph.node(test), Node::Op(Op::Lt | Op::Le, sides) if sides.contains(&then) && sides.contains(&otherwise));
    let is_carried =
        |&value: &Value| matches!(graph.node(value), Node::Theta(id, _) if graph.level(choice) == Some(*id));
    both.operands().iter().any(compares_the_arms)
        && sources(graph, otherwise).iter().any(is_carried)
        && matches!(graph.node(then), Node::Effect(_))
}

/// The one effect that a condition tests.
fn flag_in(graph: &Graph, mut value: Value) -> Option<Value> {
    while let Node::Op(Op::Not | Op::Eq | Op::Ne | Op::And | Op::Cast(_), operands) = graph.node(value) {
        operands[1..].iter().try_for_each(|&operand| graph.as_constant(operand).map(drop))?;
        value = operands[0];
    }
    matches!(graph.node(value), Node::Effect(_)).then_some(value)
}

/// The nearest values of the same iteration that a value is computed from.
fn sources(graph: &Graph, value: Value) -> Vec<Value> {
    let (mut found, mut done) = (vec![value], 0);
    while done < found.len().min(effort::PREDICTION_VALUES) {
        if let node @ (Node::Op(..) | Node::Phi(_)) = graph.node(found[done]) {
            found.extend(node.operands().iter().filter(|&&operand| graph.level(operand) == graph.level(value)));
        }
        done += 1;
    }
    found
}
