//! Makes one of the two arms of a branch that is hard to predict, where they do the same things to different operands.
//! The branch of a merge, `if a[i] <= a[j] { out[k] = a[i]; … } else { out[k] = a[j]; … }`, then becomes selects.

use super::Notes;
use crate::analysis::alias;
use crate::base::semantics::Op;
use crate::config::effort;
use crate::config::options::Pass;
use crate::ir::peg::rebuild::{self, Rebuild};
use crate::ir::peg::{At, Block, Function, Graph, If, Loop, Node, Place, Stmt, Value, walk};

pub fn run(function: &Function, notes: &mut Notes) -> Option<Function> {
    let graph = &function.graph;
    let plan = |repeat: &Loop| {
        let mut found = false;
        [&repeat.head, &repeat.body].into_iter().for_each(|block| {
            walk(block, &mut |stmt| found |= matches!(stmt, Stmt::If(branch) if merges(graph, branch)));
        });
        found.then_some(())
    };
    rebuild::rewrite(function, ..=0, plan, |rebuild, repeat, (), out| {
        let message = "a branch that compares data becomes selects, since its arms do the same".into();
        notes.applied(Pass::Memory, graph.loops[repeat.id].source.position, message);
        out.push(rebuild.repeat(repeat, |rebuild, inner| block(rebuild, inner, notes)));
    })
}

fn effects(arm: &[Stmt]) -> impl Iterator<Item = &Stmt> + Clone {
    arm.iter().filter(|stmt| !matches!(stmt, Stmt::Probe(_)))
}

fn merges(graph: &Graph, branch: &If) -> bool {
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
    !branch.guard
        && (1..=effort::MERGED_STATEMENTS).contains(&length)
        && length == otherwise.clone().count()
        && then.zip(otherwise).all(alike)
        && compares_data(graph, branch.condition)
}

/// A test of equality, or against a constant, mostly has a usual outcome. The order of two data has none.
fn compares_data(graph: &Graph, condition: Value) -> bool {
    match graph.node(condition) {
        Node::Op(Op::Not, operands) => compares_data(graph, operands[0]),
        Node::Op(Op::Lt | Op::Le, sides) => {
            sides.iter().all(|&side| graph.as_constant(side).is_none())
                && sides.iter().any(|&side| is_data(graph, side, effort::MERGE_DEPTH))
        }
        _ => false,
    }
}

fn is_data(graph: &Graph, value: Value, depth: u32) -> bool {
    match graph.node(value) {
        Node::Op(_, operands) => depth > 0 && operands.iter().any(|&operand| is_data(graph, operand, depth - 1)),
        node => matches!(node, Node::Effect(_)),
    }
}

fn block<'a>(rebuild: &mut Rebuild<'a>, stmts: &'a [Stmt], notes: &Notes) -> Block {
    let mut out = Block::new();
    for stmt in stmts {
        match stmt {
            Stmt::If(branch) if merges(&rebuild.copier.from.graph, branch) => {
                let condition = rebuild.value(branch.condition);
                let pairs = effects(&branch.then).zip(effects(&branch.otherwise));
                out.extend(pairs.map(|(then, otherwise)| merged(rebuild, condition, then, otherwise)));
                notes.probe(Pass::Memory, &mut out);
            }
            Stmt::If(branch) => out.push(Stmt::If(If {
                condition: rebuild.value(branch.condition),
                then: block(rebuild, &branch.then, notes),
                otherwise: block(rebuild, &branch.otherwise, notes),
                guard: branch.guard,
            })),
            _ => out.push(rebuild.stmt(stmt)),
        }
    }
    out
}

fn merged<'a>(rebuild: &mut Rebuild<'a>, condition: Value, then: &'a Stmt, otherwise: &'a Stmt) -> Stmt {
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
        _ => unreachable!("`merges` has compared the arms"),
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
