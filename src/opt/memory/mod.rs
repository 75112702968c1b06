//! The passes on the skeleton, which spare loads, stores and checks. They run after the loop optimizer, whose model
//! they would blur, and before lowering, while an access still names its cell.
//!
//! All of them use two facts: an access is within its array's bounds, and nothing sees an array after a trap.

mod branches;
mod dead;
mod forward;
mod merge;
mod promote;
mod scalars;
#[cfg(test)]
mod tests;
mod unroll;
mod unswitch;
mod zeroing;

use crate::base::index::IdVec;
use crate::base::semantics::{Position, Table, TableId};
use crate::config::audit::Audit;
use crate::config::effort;
use crate::config::options::{Options, Pass};
use crate::config::probe::{Part, Probe};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Block, Function, Program, Role, Stmt};
use unroll::When;

type Tables = IdVec<TableId, Table>;

/// Before the loop optimizer, which then sees variables in place of the smallest arrays.
pub fn make_scalars(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    for_each_function(program, options, remarks, |function, _, notes| {
        unroll_and_replace(function, When::BeforeLoops, notes)
    });
}

fn unroll_and_replace(function: &mut Function, when: When, notes: &mut Notes) {
    for _ in 0..effort::CONSTANT_NEST {
        if !replace(function, unroll::run(function, when, notes)) {
            break;
        }
    }
    replace(function, scalars::run(function, notes));
}

pub fn forward(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, audit: &mut Audit) {
    for_each_function(program, options, remarks, |function, tables, notes| {
        unroll_and_replace(function, When::AfterLoops, notes);
        *function = forward::run(function, tables, notes, audit)
    });
}

/// Both leave loads at the start of a loop whose values are at hand, so a function that changes is forwarded again.
pub fn promote_and_unswitch(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, audit: &mut Audit) {
    for_each_function(program, options, remarks, |function, tables, notes| {
        let mut has_changed = replace(function, promote::run(function, notes));
        for _ in 0..effort::UNSWITCHING_ROUNDS {
            if !replace(function, unswitch::run(function, notes)) {
                break;
            }
            *function = function.cleaned();
            has_changed = true;
        }
        if has_changed {
            *function = forward::run(function, tables, notes, audit);
        }
    });
}

pub fn convert_branches(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    for_each_function(program, options, remarks, |function, _, notes| {
        _ = replace(function, branches::run(function, notes))
    });
}

pub fn drop_dead_stores(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    for_each_function(program, options, remarks, |function, _, notes| dead::run(function, notes));
}

fn for_each_function(
    program: &mut Program,
    options: &Options,
    remarks: &mut Vec<Remark>,
    mut pass: impl FnMut(&mut Function, &Tables, &mut Notes),
) {
    let is_wanted = |function: &&mut Function| options.runs(Pass::Memory) && function.role != Role::Unused;
    for function in program.functions.values_mut().filter(is_wanted) {
        pass(function, &program.tables, &mut Notes { options, remarks });
    }
}

/// This too comes before the loop optimizer.
pub fn skip_zeroing(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if options.runs(Pass::Contraction) {
        program.functions.values_mut().for_each(|function| zeroing::run(function, &mut Notes { options, remarks }));
    }
}

fn replace(function: &mut Function, new: Option<Function>) -> bool {
    new.map(|new| *function = new).is_some()
}

/// Where a pass records what it did.
struct Notes<'a> {
    options: &'a Options,
    remarks: &'a mut Vec<Remark>,
}

impl Notes<'_> {
    fn applied(&mut self, pass: Pass, position: Position, message: String) {
        self.remarks.push(Remark::new(pass, vec![position.line], Verdict::Applied, message));
    }

    fn probe(&self, pass: Pass, block: &mut Block) {
        block.extend(self.options.probes.then_some(Stmt::Probe(Probe { pass, part: Part::Body })));
    }
}

/// As in `1 load is` and `2 loads are`.
fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun} is") } else { format!("{count} {noun}s are") }
}
