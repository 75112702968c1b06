//! Makes one of the two arms of a branch that is hard to predict, where they do the same things to different operands.
//! The branch of a merge, `if a[i] <= a[j] { out[k] = a[i]; … } else { out[k] = a[j]; … }`, then becomes selects.

use crate::analysis::alias;
use crate::config::effort;
use crate::ir::peg::rebuild::Rebuild;
use crate::ir::peg::{At, Block, Graph, If, Node, Place, Stmt, Value};

fn effects(arm: &[Stmt]) -> impl Iterator<Item = &Stmt> + Clone {
    arm.iter().filter(|stmt| !matches!(stmt, Stmt::Probe(_)))
}

pub fn are_alike(graph: &Graph, branch: &If) -> bool {
    let (then, otherwise) = (effects(&branch.then), effects(&branch.otherwise));
    let alike = |pair| match pair {
        (&Stmt::Check { .. }, &Stmt::Check { .. }) => true,
        (Stmt::Load { place, result: value }, Stmt::Load { place: other, result: its })
        | (Stmt::Store { place, value }, Stmt::Store { place: other, value: its }) => {
            let are_cells = [place, other].iter().all(|place| !alias::indices(place).is_empty());
            place.array == other.array && are_cells && graph.ty(*value) == graph.ty(*its)
        }
        _ => false,
    };
    let length = then.clone().count();
    (1..=effort::MERGED_STATEMENTS).contains(&length)
        && length == otherwise.clone().count()
        && then.zip(otherwise).all(alike)
}

pub fn merge<'a, Known>(rebuild: &mut Rebuild<'a, Known>, branch: &'a If, out: &mut Block) {
    let condition = rebuild.value(branch.condition);
    let pairs = effects(&branch.then).zip(effects(&branch.otherwise));
    out.extend(pairs.map(|(then, otherwise)| merged(rebuild, condition, then, otherwise)));
}

fn merged<'a, Known>(rebuild: &mut Rebuild<'a, Known>, condition: Value, then: &'a Stmt, otherwise: &'a Stmt) -> Stmt {
    let [first, second] = [then, otherwise].map(|stmt| rebuild.stmt(stmt));
    let graph = &mut rebuild.to.graph;
    let mut either_place = |place: &Place, other: &Place| {
        let pairs = alias::indices(place).iter().zip(alias::indices(other));
        Place {
            array: place.array,
            at: At::Cell(pairs.map(|(&a, &b)| either(graph, condition, [a, b], effort::MERGE_DEPTH)).collect()),
        }
    };
    match (&first, &second) {
        (Stmt::Load { result, place }, Stmt::Load { place: other, .. }) => {
            rebuild.copier.bind(otherwise.results()[0], *result);
            Stmt::Load { result: *result, place: either_place(place, other) }
        }
        (Stmt::Store { place, value }, Stmt::Store { place: other, value: its }) => Stmt::Store {
            place: either_place(place, other),
            value: either(graph, condition, [*value, *its], effort::MERGE_DEPTH),
        },
        // Only a failure needs to know which of the two checks it is.
        (&Stmt::Check { holds, .. }, &Stmt::Check { holds: its, .. }) => {
            let (holds, never) = (either(graph, condition, [holds, its], effort::MERGE_DEPTH), graph.constant(false));
            let [then, otherwise] = [first, second].map(|mut check| {
                if let Stmt::Check { holds, .. } = &mut check {
                    *holds = never;
                }
                vec![check]
            });
            let failure = Stmt::If(If { condition, then, otherwise, guard: false });
            Stmt::If(If { condition: holds, then: Block::new(), otherwise: vec![failure], guard: true })
        }
        _ => unreachable!("`are_alike` has compared the arms"),
    }
}

/// A φ, inside the operators that both values share.
fn either(graph: &mut Graph, condition: Value, [then, otherwise]: [Value; 2], depth: u32) -> Value {
    if let (Node::Op(op, ours), Node::Op(other, theirs), 1..) = (graph.node(then), graph.node(otherwise), depth)
        && op == other
        && graph.ty(ours[0]) == graph.ty(theirs[0])
        && let [at] = (0..ours.len()).filter(|&at| ours[at] != theirs[at]).collect::<Vec<_>>()[..]
        && graph.as_constant(ours[at]).is_none()
    {
        let (op, mut operands, pair) = (*op, ours.clone(), [ours[at], theirs[at]]);
        operands[at] = either(graph, condition, pair, depth - 1);
        return graph.op(op, &operands);
    }
    graph.phi(condition, then, otherwise)
}
