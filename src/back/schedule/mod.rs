//! Scheduling: gives every value of a lowered PEG a place, and makes basic blocks of the skeleton.
//!
//! - `plan` decides where each value is computed: outside every loop in which it does not vary, and otherwise as late
//!   as its uses allow. It also decides whether a φ is a join of the skeleton, a branch of its own, or a select.
//! - `emit` writes the instructions, each when it is first needed.
//! - `flow` turns the conditions that stand for jumps back into jumps, and moves each loop's test to its bottom.
//!
//! It is right for any PEG that verifies: an effect of a branch that did not run reads as zero. The back end runs with
//! its optimizer off, so what comes out of here is what runs.
//!
//! Placement is global code motion (Click, 1995), on the tree of regions in place of the dominator tree.
//!
//! ```text
//! for i { y[i] = φ(p, a * b, x[i] / c); }      t = a * b; for i { if p { y[i] = t; } else { y[i] = x[i] / c; } }
//! ```

mod emit;
mod flow;
mod plan;
#[cfg(test)]
mod tests;
mod verify;

use crate::config::audit::Audit;
use crate::config::options::Options;
use crate::ir::linear;
use crate::ir::peg::{Function, Program, Role, Stmt, walk};

/// Leaves each function as it was scheduled: without the statements that never run or do not matter.
pub fn run(program: &mut Program, options: &Options, audit: &mut Audit) -> linear::Program {
    let schedule = |function: &mut Function| {
        (function.role != Role::Unused).then(|| {
            let draft = draft(function, options);
            audit.prove(|tally| verify::prove(function, &draft, tally));
            draft.finish(options)
        })
    };
    linear::Program {
        functions: program.functions.values_mut().map(schedule).collect(),
        tables: program.tables.clone(),
        main: program.main,
        main_params: program.main_params.clone(),
        files: program.files.clone(),
        main_sizes: Vec::new(),
    }
}

fn draft(function: &mut Function, options: &Options) -> flow::Draft {
    // Saturation can make a condition constant, and then uses what its arm defines as if there were no branch.
    let mut is_decided = false;
    walk(&function.body, &mut |stmt| {
        is_decided |= matches!(stmt, Stmt::If(branch) if function.graph.truth(branch.condition).is_some())
    });
    if is_decided {
        *function = function.cleaned();
    }
    function.sweep();
    // The planner names these without making nodes.
    for array in function.arrays.ids() {
        function.base(array);
    }
    let truths = [false, true].map(|truth| function.graph.constant(truth));
    let plan = plan::plan(function, truths, options);
    emit::emit(function, &plan)
}
