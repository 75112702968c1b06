//! Shortens the chains of scalar arithmetic that saturation has chosen, in ways that need a loop's whole timing.

pub mod reciprocal;
mod steps;
mod sums;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Function, LoopId, Program, Stmt, walk_hot};

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    for function in program.used_functions().filter(|_| options.runs(Pass::Eqsat)) {
        let loops = hot_loops(function);
        if loops.is_empty() {
            continue;
        }
        let mut replacements = sums::order(function, &loops, options.machine());
        replacements.extend(steps::unfold(function, &loops, options.machine()));
        for (division, replacement) in reciprocal::replace(function, &loops, options.machine()) {
            let lines = function.graph.level(division).map(|id| function.graph.loops[id].source.position.line);
            let message = "A division by a value that does not change here is a multiplication by its reciprocal.";
            remarks.push(Remark::new(Pass::Eqsat, lines.into_iter().collect(), Verdict::Applied, message));
            replacements.insert(division, replacement);
        }
        if !replacements.is_empty() {
            *function = function.replacing(replacements);
        }
    }
}

fn hot_loops(function: &Function) -> FxHashSet<LoopId> {
    let mut loops = FxHashSet::default();
    walk_hot(&function.body, &mut |stmt| {
        if let Stmt::Loop(repeat) = stmt {
            loops.extend(repeat.few_trips.is_none().then_some(repeat.id));
        }
    });
    loops
}
