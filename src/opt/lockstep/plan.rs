//! Whether an inner loop may run in lockstep, and with how many lanes that pays.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::Op;
use crate::config::effort;
use crate::config::machine::Machine;
use crate::config::options::Options;
use crate::config::remark::Verdict;
use crate::ir::peg::rebuild::LoopValues;
use crate::ir::peg::{Function, Graph, Loop, Node, Stmt, Value, walk};
use crate::opt::vectors::{Operand, instructions};

const MOST_LANES: u32 = 32;
const TEMPORARIES: u32 = 3;
const TINY_TRIPS_AHEAD: i64 = 5;

pub type Refusal = (Verdict, &'static str);

pub struct Plan<'a> {
    pub inner: &'a Loop,
    pub lanes: u8,
    /// The values that differ between lanes, and do not change in the inner loop.
    pub inputs: Vec<Value>,
    /// The loads that they need, in order.
    pub loads: Vec<&'a Stmt>,
    /// After so many iterations the lanes give up. Without a limit, the outer loop can neither trap nor print.
    pub trip_limit: Option<i64>,
}

/// The first loop without effects and with an exit of its own that stands directly in a plain, rising `for`.
pub fn candidate<'a>(function: &Function, outer: &'a Loop) -> Option<&'a Loop> {
    let graph = &function.graph;
    let is_plain = |repeat: &Loop| *graph.node(repeat.exit) == Node::Finished(repeat.id);
    let rises = |repeat: &Loop| repeat.range.is_none_or(|range| !range.reverse && graph.as_i64(range.step) == Some(1));
    let is_pure = |repeat: &Loop| repeat.head.iter().chain(&repeat.body).all(|stmt| matches!(stmt, Stmt::Probe(_)));
    if !is_plain(outer) || !rises(outer) || !outer.head.is_empty() {
        return None;
    }
    outer.body.iter().find_map(|stmt| match stmt {
        Stmt::Loop(inner) if is_pure(inner) && !is_plain(inner) && rises(inner) => {
            inner.range.is_none_or(|range| !range.inclusive).then_some(inner)
        }
        _ => None,
    })
}

pub fn plan<'a>(
    function: &Function,
    outer: &'a Loop,
    inner: &'a Loop,
    values: &LoopValues,
    options: &Options,
) -> Result<Plan<'a>, Refusal> {
    let graph = &function.graph;
    let (mut written, mut is_quiet) = (FxHashSet::default(), true);
    walk(&outer.body, &mut |stmt| {
        written.extend(stmt.whole_arrays());
        match stmt {
            Stmt::Store { place, .. } => _ = written.insert(place.array),
            Stmt::Allocate { array, .. } => (is_quiet, _) = (false, written.insert(*array)),
            Stmt::Load { .. } | Stmt::Probe(_) | Stmt::If(_) | Stmt::Loop(_) => {}
            _ => is_quiet = false,
        }
    });

    let leaving = values.evals.iter().map(|&eval| graph.node(eval).operands()[0]);
    let bounds = inner.range.iter().flat_map(|range| [range.start, range.end]);
    let (inside, mut inputs) = split_off(graph, leaving.chain([inner.exit]).chain(bounds), inner)?;
    inputs.retain(|&input| graph.varies_in(input, outer.id));
    let before =
        outer.body.iter().take_while(|stmt| matches!(stmt, Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Probe(_)));
    let stable = before.filter(|stmt| matches!(stmt, Stmt::Load { place, .. } if !written.contains(&place.array)));
    let loads = loads_behind(graph, &inputs, outer, stable.collect())?;
    let lanes = lanes(graph, &inside, outer, options)?;
    let trip_limit = (!is_quiet).then_some(if options.tiny_tiles { TINY_TRIPS_AHEAD } else { effort::TRIPS_AHEAD });
    Ok(Plan { inner, lanes, inputs, loads, trip_limit })
}

/// The values behind `roots` that vary in the loop, and the others that these read.
fn split_off(
    graph: &Graph,
    roots: impl Iterator<Item = Value>,
    inner: &Loop,
) -> Result<(Vec<Value>, Vec<Value>), Refusal> {
    let (mut waiting, mut seen): (Vec<Value>, _) = (roots.collect(), FxHashSet::default());
    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    while let Some(value) = waiting.pop() {
        if graph.ty(value).is_vector() {
            return Err((Verdict::Unsupported, "it uses vectors already"));
        } else if inside.len() > effort::LOCKSTEP_OPERATIONS {
            return Err((Verdict::Budget, "it is too large"));
        } else if !seen.insert(value) {
            continue;
        } else if graph.varies_in(value, inner.id) {
            inside.push(value);
            waiting.extend(graph.node(value).operands());
        } else {
            outside.push(value);
        }
    }
    Ok((inside, outside))
}

/// Those of the `stable` loads that the inputs need, if they need nothing else but the outer counter.
fn loads_behind<'a>(
    graph: &Graph,
    inputs: &[Value],
    outer: &Loop,
    mut stable: Vec<&'a Stmt>,
) -> Result<Vec<&'a Stmt>, Refusal> {
    let by_result: FxHashMap<Value, &Stmt> = stable.iter().map(|&load| (load.results()[0], load)).collect();
    let (mut waiting, mut seen) = (inputs.to_vec(), FxHashSet::default());
    while let Some(value) = waiting.pop() {
        match graph.node(value) {
            _ if !graph.varies_in(value, outer.id) || !seen.insert(value) => {}
            node @ (Node::Op(..) | Node::Phi(_) | Node::Counter(_)) => waiting.extend(node.operands()),
            _ => match by_result.get(&value) {
                Some(load) => load.for_each_operand(|index| waiting.push(index)),
                None => {
                    return Err((Verdict::Unsupported, "it starts from a value that earlier iterations may change"));
                }
            },
        }
    }
    stable.retain(|load| seen.contains(&load.results()[0]));
    Ok(stable)
}

/// About half of the lanes idle, waiting for the slowest.
fn lanes(graph: &Graph, inside: &[Value], outer: &Loop, options: &Options) -> Result<u8, Refusal> {
    let widest = inside.iter().map(|&value| graph.ty(value).element.bits()).max().unwrap_or(64);
    let is_carried = |value: &&Value| matches!(graph.node(**value), Node::Theta(..) | Node::Counter(_));
    let carried = inside.iter().filter(is_carried).count() as u32;
    let machine = options.machine();
    let in_register = machine.vector_bits / widest;
    let fitting = 1 << (machine.vector_registers / (carried + TEMPORARIES)).clamp(1, machine.core.chains).ilog2();
    let lanes = (in_register * fitting).min(MOST_LANES);
    let costs: Option<u32> = inside.iter().map(|&value| cost(graph, value, options)).sum();
    let cost = costs.ok_or((Verdict::Unprofitable, "the target has no vector form of one of its operations"))?;
    if options.tiny_tiles {
        return Ok(2);
    }
    let chain = longest_chain(graph, inside, machine);
    let scalar = (inside.len() as u32 / machine.core.operations as u32).max(chain);
    let vector = (cost * lanes.div_ceil(in_register) / machine.core.operations as u32).max(2 * chain);
    let trips = outer.range.and_then(|range| graph.as_i64(range.end)?.checked_sub(graph.as_i64(range.start)?));
    let busy = trips.map_or(lanes, |trips| trips.clamp(0, lanes.into()) as u32) / 2 + 1;
    if 4 * scalar * busy < 5 * vector {
        return Err((Verdict::Unprofitable, "too few lanes would be busy"));
    }
    Ok(lanes as u8)
}

/// About the cycles from the θs of one iteration to those of the next.
fn longest_chain(graph: &Graph, inside: &[Value], machine: Machine) -> u32 {
    let mut order = inside.to_vec();
    order.sort_unstable();
    let mut done: FxHashMap<Value, u32> = FxHashMap::default();
    for value in order {
        let own = match graph.node(value) {
            Node::Op(op, operands) => {
                let by_constant = graph.as_constant(operands[operands.len() - 1]).is_some();
                machine.reduced_op(*op, graph.ty(operands[0]).element, by_constant).latency as u32
            }
            Node::Phi(_) => machine.select(graph.ty(value)).latency as u32,
            _ => continue,
        };
        let operands = graph.node(value).operands().iter().filter_map(|operand| done.get(operand));
        done.insert(value, own + operands.max().unwrap_or(&0));
    }
    done.into_values().max().unwrap_or(1)
}

/// The instructions for each register.
fn cost(graph: &Graph, value: Value, options: &Options) -> Option<u32> {
    let Node::Op(op, operands) = graph.node(value) else { return Some(1) };
    if *op == Op::Not {
        return Some(0);
    }
    let last = graph.as_constant(operands[operands.len() - 1]).map_or(Operand::Varying, Operand::Constant);
    instructions(options, *op, graph.ty(operands[0]).element, last)
}
