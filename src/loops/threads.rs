//! Puts on threads the loops that the model cannot hold only because data ends a loop inside. Their iterations
//! are independent where each has a row of its own in every array that they write.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::is_plain;
use super::timeline::Timeline;
use crate::options::{Options, Pass};
use crate::peg::{ArrayId, Function, Graph, Loop, LoopId, Node, Place, Program, Role, Stmt, walk};
use crate::remark::{Remark, Verdict};
use crate::semantics::Op;

/// The operations that one iteration is taken to make, since its trips are unknown.
const WORK_PER_ITERATION: i64 = 1 << 9;
const MOST_COUNTED_TRIPS: i64 = 1 << 40;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    let wanted = |function: &&mut Function| options.runs(Pass::Parallel) && function.role != Role::Unused;
    for function in program.functions.values_mut().filter(wanted) {
        let mut chosen = FxHashSet::default();
        choose(function, &Timeline::new(function), &function.body, &mut chosen);
        mark(&mut function.body, &mut function.graph, &chosen, remarks);
    }
}

fn choose(function: &Function, timeline: &Timeline, block: &[Stmt], chosen: &mut FxHashSet<LoopId>) {
    for stmt in block {
        match stmt {
            Stmt::Loop(repeat) if repeat.parallel.is_some() => {}
            Stmt::Loop(repeat) if is_independent(function, timeline, repeat) => _ = chosen.insert(repeat.id),
            Stmt::If(branch) if branch.guard => choose(function, timeline, &branch.then, chosen),
            _ => stmt.blocks().for_each(|inner| choose(function, timeline, inner, chosen)),
        }
    }
}

fn is_independent(function: &Function, timeline: &Timeline, repeat: &Loop) -> bool {
    let (graph, values) = (&function.graph, &timeline.loops[repeat.id]);
    let counts_up =
        repeat.range.is_some_and(|range| graph.as_i64(range.step) == Some(1) && !range.reverse && !range.inclusive);
    if !counts_up || !is_plain(function, repeat) || !values.thetas.is_empty() || !values.evals.is_empty() {
        return false;
    }
    let (mut is_quiet, mut has_open_loop, mut own) = (true, false, FxHashSet::default());
    let (mut written, mut places) = (FxHashSet::default(), FxHashMap::<ArrayId, Vec<&Place>>::default());
    walk(&repeat.body, &mut |stmt| match stmt {
        Stmt::Load { place, .. } | Stmt::Store { place, .. } => {
            written.extend(matches!(stmt, Stmt::Store { .. }).then_some(place.array));
            places.entry(place.array).or_default().push(place);
        }
        Stmt::Allocate { array, .. } => _ = own.insert(*array),
        Stmt::Loop(inner) => {
            is_quiet &= inner.parallel.is_none();
            has_open_loop |= !is_plain(function, inner);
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
    is_quiet && has_open_loop && written.difference(&own).all(has_own_rows)
}

fn mark(block: &mut [Stmt], graph: &mut Graph, chosen: &FxHashSet<LoopId>, remarks: &mut Vec<Remark>) {
    for stmt in block {
        match stmt {
            Stmt::Loop(Loop { id, range: Some(range), parallel, .. }) if chosen.contains(id) => {
                let [none, most, each] =
                    [0, MOST_COUNTED_TRIPS, WORK_PER_ITERATION].map(|number| graph.constant(number));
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
