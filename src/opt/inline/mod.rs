//! Inlining, so that optimization crosses calls.
//!
//! Functions are done callees first, so each is judged by its size after its own calls were inlined and the constant
//! arguments of the call folded. A small function is nearly always inlined, which costs a bounded amount for each call in the source. A larger one is
//! inlined where it has one call, or where it has loops or a call in a loop, which the loop optimizer should see through; these
//! draw on a budget in proportion to the program. Every function is also cleaned, with inlining on or off.

mod constants;
mod depth;
pub mod guards;
mod recursion;
mod tail;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::calls::CallGraph;
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, Position};
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Call, Function, Program, Role, Stmt, walk};

#[derive(Clone, Copy)]
struct Summary {
    size: usize,
    has_loops: bool,
}

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    inline_calls(program, &FxHashSet::default(), options, remarks);
    if options.runs(Pass::Inline) {
        constants::pass_arguments(program, remarks);
        constants::pass_results(program, remarks);
    }
    drop_unused(program);
}

/// An early round that leaves the calls of some functions, and all functions, in place. Its refusals are not final.
pub fn run_except(program: &mut Program, kept: &FxHashSet<FunctionId>, options: &Options, remarks: &mut Vec<Remark>) {
    let mut all = Vec::new();
    inline_calls(program, kept, options, &mut all);
    remarks.extend(all.into_iter().filter(|remark| remark.verdict == Verdict::Applied));
}

fn inline_calls(program: &mut Program, kept: &FxHashSet<FunctionId>, options: &Options, remarks: &mut Vec<Remark>) {
    let mut calls = CallGraph::of(program);
    let mut summaries: IdVec<FunctionId, Summary> = program.functions.values().map(summarize).collect();
    let mut budget = effort::INLINED_GROWTH
        + effort::INLINED_GROWTH_FACTOR * summaries.values().map(|summary| summary.size).sum::<usize>();
    // What may be copied only to see how much constant arguments fold away.
    let mut trials = 2 * budget;
    let mut probed = FxHashMap::default();
    for id in calls.callees_first() {
        let (mut size, in_loops) = (summaries[id].size, calls_in_loops(&program.functions[id].body));
        let mut function = program.functions[id].cleaned_inlining(&mut |call: &Call| {
            if !options.runs(Pass::Inline) || call.function == id || kept.contains(&call.function) {
                return None;
            }
            let (callee, mut summary) = (&program.functions[call.function], summaries[call.function]);
            let graph = &program.functions[id].graph;
            let arguments: Vec<_> = call.scalars.iter().map(|&argument| graph.as_constant(argument)).collect();
            let whole_size = summary.size;
            if (effort::SMALL_CALLEE + 1..=effort::SPECIALIZED_CALLEE.min(trials)).contains(&whole_size)
                && calls.call_counts[call.function] > 1
                && !calls.is_recursive[call.function]
                && arguments.iter().any(Option::is_some)
            {
                trials -= whole_size;
                summary = summarize(&constants::specialized(callee, &arguments));
            }
            let mut room = if summary.size > effort::SMALL_CALLEE { budget } else { effort::SMALL_CALLEE };
            let is_in_loop = in_loops.contains(&call.position);
            if !is_in_loop {
                room = room.min(effort::CALLER.saturating_sub(size));
            }
            let (verdict, why) = judge(call.function, summary, whole_size, &calls, room, is_in_loop);
            let is_inlined = verdict == Verdict::Applied;
            let message = format!("`{}` is {}inlined: {why}", callee.name, if is_inlined { "" } else { "not " });
            remarks.push(Remark::new(Pass::Inline, vec![call.position.line], verdict, message));
            if is_inlined {
                size += summary.size;
                budget -= if summary.size > effort::SMALL_CALLEE { summary.size } else { 0 };
            }
            is_inlined.then(|| probed.get(&call.function).unwrap_or(callee))
        });
        if calls.is_recursive[id] && options.runs(Pass::Inline) {
            function = recursion::shorten(function, id, options.machine(), remarks);
            calls.is_recursive[id] = calls_of(&function).iter().any(|call| calls.is_recursive[call.function]);
        }
        summaries[id] = summarize(&function);
        if options.probes {
            let mut copy = function.clone();
            copy.body.insert(0, Stmt::Probe(Probe { pass: Pass::Inline, part: Part::Body }));
            probed.insert(id, copy);
        }
        program.functions[id] = function;
    }
}

/// `summary` is of the callee with the call's constant arguments in place, and `whole_size` without them.
fn judge(
    callee: FunctionId,
    summary: Summary,
    whole_size: usize,
    calls: &CallGraph,
    room: usize,
    is_in_loop: bool,
) -> (Verdict, &'static str) {
    let has_one_call = calls.call_counts[callee] == 1;
    let is_halved = 2 * summary.size <= whole_size;
    let largest = match (summary.has_loops || is_halved, is_in_loop) {
        (true, _) => effort::CALLEE_WITH_LOOPS,
        (false, true) => effort::CALLEE_IN_A_LOOP,
        (false, false) => effort::SMALL_CALLEE,
    };
    if calls.is_recursive[callee] {
        (Verdict::Unsupported, "it is recursive")
    } else if summary.size <= effort::SMALL_CALLEE && (!summary.has_loops || summary.size <= room) {
        (Verdict::Applied, "it is small")
    } else if !has_one_call && summary.size > largest {
        (Verdict::Unprofitable, "it is large and has other calls")
    } else if summary.size > room {
        (Verdict::Budget, "the code has grown as much as it may")
    } else if has_one_call {
        (Verdict::Applied, "this is its only call")
    } else if is_halved {
        (Verdict::Applied, "its constant arguments fold most of it away")
    } else if summary.has_loops {
        (Verdict::Applied, "its loops can then be optimized with their neighbours")
    } else {
        (Verdict::Applied, "the loop around the call can then be optimized")
    }
}

fn summarize(function: &Function) -> Summary {
    let values = function.live_values().into_iter().filter(|&live| live).count();
    let mut summary = Summary { size: values, has_loops: false };
    walk(&function.body, &mut |stmt| {
        summary.size += 1;
        summary.has_loops |= matches!(stmt, Stmt::Loop(_));
    });
    summary
}

fn calls_of(function: &Function) -> Vec<&Call> {
    let mut calls = Vec::new();
    walk(&function.body, &mut |stmt| calls.extend(if let Stmt::Call(call) = stmt { Some(call) } else { None }));
    calls
}

fn calls_in_loops(block: &[Stmt]) -> FxHashSet<Position> {
    let mut positions = FxHashSet::default();
    for stmt in block {
        match stmt {
            Stmt::Loop(_) => walk(std::slice::from_ref(stmt), &mut |inner| {
                positions.extend(if let Stmt::Call(call) = inner { Some(call.position) } else { None });
            }),
            _ => positions.extend(stmt.blocks().flat_map(|inner| calls_in_loops(inner))),
        }
    }
    positions
}

fn drop_unused(program: &mut Program) {
    let mut used: IdVec<FunctionId, bool> = program.functions.ids().map(|_| false).collect();
    CallGraph::of(program).callees_first().into_iter().for_each(|id| used[id] = true);
    for (function, _) in program.functions.values_mut().zip(used).filter(|(_, used)| !used) {
        let (name, position) = (function.name.clone(), function.position);
        *function = Function { name, position, role: Role::Unused, ..Default::default() };
    }
}
