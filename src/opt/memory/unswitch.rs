//! Makes two of a small innermost loop, so that a test leaves it: unswitching and peeling.
//!
//! ```text
//! for i { if flag { A } else { B } }      if flag { for i { A } } else { for i { B } }
//! ```

use rustc_hash::FxHashMap;

use super::{Notes, counted};
use crate::base::semantics::Op;
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::ir::peg::rebuild::{self, Rebuild, counter_step};
use crate::ir::peg::{Block, Function, Graph, If, Loop, Node, Range, Stmt, Value, walk};

enum Split {
    /// The loop runs without these checks where all of them hold, and else as it is.
    Checks(Vec<Value>),
    /// One loop for each value of an invariant condition.
    Branch(Value),
    /// The first iteration stands alone, and afterwards these conditions are known.
    Peel(Vec<(Value, bool)>),
}

pub fn run(function: &Function, notes: &mut Notes) -> Option<Function> {
    let options = notes.options;
    let (graph, mut values) = (&function.graph, FxHashMap::<_, Vec<Value>>::default());
    for (value, _) in function.live_values().iter().filter(|(_, live)| **live) {
        values.entry(graph.level(value)).or_default().push(value);
    }
    let plan =
        |repeat: &Loop| choose(function, repeat, values.get(&Some(repeat.id)).map_or(&[], Vec::as_slice), options);
    rebuild::rewrite(function, ..=0, plan, |rebuild, repeat, split, out| {
        let position = function.graph.loops[repeat.id].source.position;
        let (pass, message) = match &split {
            Split::Checks(checks) => {
                (Pass::CheckRemoval, format!("{} replaced by a guard before the loop", counted(checks.len(), "check")))
            }
            Split::Branch(_) => (Pass::Memory, "the loop is unswitched on a condition that does not change".into()),
            Split::Peel(_) => (Pass::Unroll, "the first iteration is peeled, since a test singles it out".into()),
        };
        notes.applied(pass, position, message);
        let mut probe = Block::new();
        notes.probe(pass, &mut probe);
        match split {
            Split::Checks(checks) => unswitch(rebuild, repeat, &checks, true, probe, out),
            Split::Branch(condition) => unswitch(rebuild, repeat, &[condition], false, probe, out),
            Split::Peel(known) => peel(rebuild, repeat, &known, probe, out),
        }
    })
}

/// `values` are those that vary in the loop.
fn choose(function: &Function, repeat: &Loop, values: &[Value], options: &Options) -> Option<Split> {
    let graph = &function.graph;
    let is_invariant = |value: Value| !graph.varies_in(value, repeat.id) && graph.truth(value).is_none();
    let (mut size, mut checks, mut conditions) = (0, Vec::new(), Vec::new());
    for block in [&repeat.head, &repeat.body] {
        walk(block, &mut |stmt| {
            size += usize::from(!matches!(stmt, Stmt::Probe(_)));
            match stmt {
                Stmt::Check { holds, .. } if is_invariant(*holds) => checks.push(*holds),
                Stmt::If(branch) => conditions.push(branch.condition),
                _ => {}
            }
        });
    }
    if size > effort::UNSWITCHED_STATEMENTS || repeat.few_trips.is_some() {
        return None;
    }
    if values.len() <= effort::UNSWITCHED_VALUES && values.iter().all(|&value| !graph.ty(value).is_vector()) {
        // A choice between two values that are there anyway is one instruction.
        let is_work = |arm: &Value| graph.varies_in(*arm, repeat.id) && matches!(graph.node(*arm), Node::Op(..));
        conditions.extend(values.iter().filter_map(|&value| match graph.node(value) {
            Node::Phi([condition, arms @ ..]) if arms.iter().any(is_work) => Some(*condition),
            _ => None,
        }));
    }
    if !checks.is_empty() && options.runs(Pass::CheckRemoval) {
        checks.sort_unstable();
        checks.dedup();
        return Some(Split::Checks(checks));
    }
    if let Some(&condition) = conditions.iter().find(|&&condition| is_invariant(condition)) {
        return Some(Split::Branch(without_not(graph, condition)));
    }
    let can_peel = repeat.range.is_none_or(|range| {
        let step = counter_step(function, range);
        step == Some(1) && !range.inclusive || step > Some(0) && range.bounded
    });
    let settled = |condition| Some((condition, after_first_iteration(graph, repeat, condition)?));
    let known: Vec<_> = conditions.into_iter().filter_map(|tested| settled(without_not(graph, tested))).collect();
    (can_peel && !known.is_empty() && options.runs(Pass::Unroll)).then_some(Split::Peel(known))
}

fn without_not(graph: &Graph, condition: Value) -> Value {
    if let Node::Op(Op::Not, operands) = graph.node(condition) { operands[0] } else { condition }
}

/// What a condition is in every iteration but the first: a flag that is set, or the counter against its start.
fn after_first_iteration(graph: &Graph, repeat: &Loop, condition: Value) -> Option<bool> {
    match graph.node(condition) {
        &Node::Theta(id, [_, next]) if id == repeat.id => {
            let resets = |[flag, then, otherwise]: [Value; 3]| {
                let is_cleared = otherwise == flag && graph.truth(then) == Some(false);
                let is_set = then == flag && graph.truth(otherwise) == Some(true);
                (flag == condition && (is_cleared || is_set)).then_some(is_set)
            };
            if let Node::Phi(operands) = *graph.node(next) { resets(operands) } else { graph.truth(next) }
        }
        Node::Op(op, operands) => {
            let (counter, start) = (graph.find(&Node::Counter(repeat.id))?, repeat.range?.start);
            match (op, operands[..] == [counter, start], operands[..] == [start, counter]) {
                (Op::Eq, true, _) | (Op::Eq, _, true) | (Op::Le, true, _) => Some(false),
                (Op::Ne, true, _) | (Op::Ne, _, true) | (Op::Lt, _, true) => Some(true),
                _ => None,
            }
        }
        _ => None,
    }
}

fn copy_loop<'a>(rebuild: &mut Rebuild<'a>, repeat: &'a Loop) -> Stmt {
    rebuild.repeat(repeat, |rebuild, block| rebuild.copier.block(&mut rebuild.to, block))
}

fn unswitch<'a>(
    rebuild: &mut Rebuild<'a>,
    repeat: &'a Loop,
    conditions: &[Value],
    guard: bool,
    probe: Block,
    out: &mut Block,
) {
    let copies: Vec<Value> = conditions.iter().map(|&condition| rebuild.value(condition)).collect();
    let always = rebuild.to.graph.constant(true);
    let condition = copies.iter().fold(always, |all, &copy| rebuild.to.graph.op(Op::And, &[all, copy]));
    let [(then, first), (otherwise, second)] = [true, false].map(|truth| {
        let (checkpoint, known) = (rebuild.copier.checkpoint(), rebuild.to.graph.constant(truth));
        let mut arm = Block::new();
        if truth || !guard {
            conditions.iter().for_each(|&condition| rebuild.copier.bind(condition, known));
            arm.clone_from(&probe);
        }
        arm.push(copy_loop(rebuild, repeat));
        let evals = rebuild.evals(repeat);
        rebuild.copier.forget_since(checkpoint);
        conditions.iter().zip(&copies).for_each(|(&old, &new)| rebuild.copier.bind(old, new));
        (arm, evals)
    });
    rebuild.join(repeat, If { condition, then, otherwise, guard }, [first, second], out);
}

fn peel<'a>(rebuild: &mut Rebuild<'a>, repeat: &'a Loop, known: &[(Value, bool)], probe: Block, out: &mut Block) {
    let (old, values) = (&rebuild.copier.from.graph, rebuild.values_of(repeat));
    let next = |theta: Value| old.node(theta).operands()[1];
    let (exit, left_at_once, mut block, seconds) = rebuild.in_first_iteration(repeat, |rebuild| {
        out.extend(rebuild.copier.block(&mut rebuild.to, &repeat.head));
        let (exit, leaving) = (rebuild.value(repeat.exit), rebuild.leaving_values(repeat));
        let body = rebuild.copier.block(&mut rebuild.to, &repeat.body);
        (exit, leaving, body, values.thetas.iter().map(|&theta| rebuild.value(next(theta))).collect::<Vec<_>>())
    });
    block.extend(probe);

    let range = rebuild.range(repeat);
    let range = range.map(|range| Range { start: rebuild.to.graph.op(Op::Add, &[range.start, range.step]), ..range });
    let id = rebuild.copier.begin_loop(&mut rebuild.to, repeat.id);
    let thetas: Vec<Value> = seconds.into_iter().map(|second| rebuild.to.graph.open_theta(id, second)).collect();
    values.thetas.iter().zip(&thetas).for_each(|(&old, &new)| rebuild.copier.bind(old, new));
    known.iter().for_each(|&(condition, truth)| rebuild.copier.bind(condition, rebuild.to.graph.constant(truth)));
    let head = rebuild.copier.block(&mut rebuild.to, &repeat.head);
    let later_exit = rebuild.value(repeat.exit);
    let body = rebuild.copier.block(&mut rebuild.to, &repeat.body);
    for (&old, new) in values.thetas.iter().zip(thetas) {
        let next = rebuild.value(next(old));
        rebuild.to.graph.close_theta(new, next);
    }
    rebuild.copier.end_loop(&mut rebuild.to, repeat.id);
    block.push(Stmt::Loop(Loop { id, range, head, exit: later_exit, body, parallel: None, ..*repeat }));

    let (evals, condition) = (rebuild.evals(repeat), rebuild.to.graph.op(Op::Not, &[exit]));
    let branch = If { condition, then: block, otherwise: Block::new(), guard: false };
    rebuild.join(repeat, branch, [evals, left_at_once], out);
}
