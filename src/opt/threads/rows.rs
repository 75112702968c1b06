//! Puts on threads the loops that the model cannot hold only because data bounds a loop inside. Their iterations
//! are independent where each has a row of its own in every array that they write.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::timeline::Timeline;
use crate::base::semantics::Op;
use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::is_plain;
use crate::ir::peg::{ArrayId, Function, Graph, Loop, LoopId, Node, Place, Program, Role, Stmt, Value, walk};

/// The operations that a loop is taken to make where a test ends it, and where its range is read from an array.
const OPEN_LOOP_WORK: i64 = 1 << 9;
const RAGGED_ROW_WORK: i64 = 1 << 6;
const MOST_COUNTED_TRIPS: i64 = 1 << 40;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    let wanted = |function: &&mut Function| options.runs(Pass::Parallel) && function.role != Role::Unused;
    for function in program.functions.values_mut().filter(wanted) {
        let mut chosen = FxHashMap::default();
        choose(function, &Timeline::new(function), &function.body, &mut chosen);
        mark(&mut function.body, &mut function.graph, &chosen, remarks);
    }
}

fn choose(function: &Function, timeline: &Timeline, block: &[Stmt], chosen: &mut FxHashMap<LoopId, i64>) {
    for stmt in block {
        match stmt {
            Stmt::Loop(repeat) if repeat.parallel.is_some() => {}
            Stmt::Loop(repeat) if let Some(work) = work_of_independent(function, timeline, repeat) => {
                _ = chosen.insert(repeat.id, work)
            }
            Stmt::If(branch) if branch.guard => choose(function, timeline, &branch.then, chosen),
            _ => stmt.blocks().for_each(|inner| choose(function, timeline, inner, chosen)),
        }
    }
}

/// The work of one iteration, where they are independent.
fn work_of_independent(function: &Function, timeline: &Timeline, repeat: &Loop) -> Option<i64> {
    let (graph, values) = (&function.graph, &timeline.loops[repeat.id]);
    let counts_up =
        repeat.range.is_some_and(|range| graph.as_i64(range.step) == Some(1) && !range.reverse && !range.inclusive);
    if !counts_up || !is_plain(function, repeat) || !values.thetas.is_empty() || !values.evals.is_empty() {
        return None;
    }
    let (mut is_quiet, mut work, mut own) = (true, 0, FxHashSet::default());
    let (mut written, mut places) = (FxHashSet::default(), FxHashMap::<ArrayId, Vec<&Place>>::default());
    walk(&repeat.body, &mut |stmt| match stmt {
        Stmt::Load { place, .. } | Stmt::Store { place, .. } => {
            written.extend(matches!(stmt, Stmt::Store { .. }).then_some(place.array));
            places.entry(place.array).or_default().push(place);
        }
        Stmt::Allocate { array, .. } => _ = own.insert(*array),
        Stmt::Loop(inner) => {
            is_quiet &= inner.parallel.is_none();
            let is_ragged = inner.range.is_some_and(|range| is_loaded_in(graph, range.end, repeat.id));
            work = work.max(if !is_plain(function, inner) {
                OPEN_LOOP_WORK
            } else {
                RAGGED_ROW_WORK * i64::from(is_ragged)
            });
        }
        Stmt::If(_) | Stmt::Free(_) | Stmt::Probe(_) => {}
        _ => is_quiet = false,
    });
    let has_own_rows = |array: &ArrayId| {
        let is_counter =
            |place: &&Place, dimension: usize| *graph.node(place.at.values()[dimension]) == Node::Counter(repeat.id);
        (0..function.arrays[*array].sizes.len())
            .any(|dimension| places[array].iter().all(|place| is_counter(place, dimension)))
    };
    (is_quiet && work > 0 && written.difference(&own).all(has_own_rows)).then_some(work)
}

fn is_loaded_in(graph: &Graph, value: Value, id: LoopId) -> bool {
    match graph.node(value) {
        Node::Op(Op::Cast(_), operands) => is_loaded_in(graph, operands[0], id),
        node => matches!(node, Node::Effect(_)) && graph.varies_in(value, id),
    }
}

fn mark(block: &mut [Stmt], graph: &mut Graph, chosen: &FxHashMap<LoopId, i64>, remarks: &mut Vec<Remark>) {
    for stmt in block {
        match stmt {
            Stmt::Loop(Loop { id, range: Some(range), parallel, .. }) if chosen.contains_key(id) => {
                let [none, most, each] = [0, MOST_COUNTED_TRIPS, chosen[id]].map(|number| graph.constant(number));
                // Clamped first, so that the estimate cannot wrap.
                let [start, end] = [range.start, range.end].map(|bound| graph.op(Op::Min, &[bound, most]));
                let [start, end] = [start, end].map(|bound| graph.op(Op::Max, &[bound, none]));
                let trips = graph.op(Op::Sub, &[end, start]);
                let trips = graph.op(Op::Max, &[trips, none]);
                *parallel = Some(graph.op(Op::Mul, &[trips, each]));
                range.bounded = true;
                let message = "Each iteration writes rows of its own, so they run on threads.";
                remarks.push(Remark::new(
                    Pass::Parallel,
                    vec![graph.loops[*id].source.position.line],
                    Verdict::Applied,
                    message,
                ));
            }
            _ => stmt.blocks_mut().for_each(|inner| mark(inner, graph, chosen, remarks)),
        }
    }
}
