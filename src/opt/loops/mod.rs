//! The loop optimizer. `docs/loops.md` tells the whole way.
//!
//! `counted` and `checks` prepare a function. Then each region is lifted into the `model`, gets a `plan` that the `gate`
//! has accepted and `storage` for it, and is turned back into a PEG by `generate`. Nothing edits loops in place.

mod affine;
mod bounds;
mod checks;
mod counted;
mod facts;
mod gate;
mod generate;
mod lanes;
mod lift;
mod model;
mod plan;
mod prove;
pub mod rechecks;
mod reduction;
mod regions;
mod rewrite;
mod show;
mod solver;
mod storage;
#[cfg(test)]
mod tests;
pub mod threads;
mod timeline;
mod verify;

use rustc_hash::FxHashSet;

use self::solver::Solver;
pub use self::verify::verify;
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Function, Program, Role, Stmt, walk};

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if options.level < Level::O2 {
        return;
    }
    let solver = Solver::new(options.level);
    for function in program.functions.values_mut().filter(|function| function.role != Role::Unused) {
        let counted = counted::run(function).map(|counted| counted.cleaned());
        let checked = checks::run(counted.as_ref().unwrap_or(function), &solver, options, false, remarks).cleaned();
        *function = regions::run(&checked, &solver, options, remarks, None).cleaned();
    }
}

/// The lines of every two `for` loops that follow each other, in a program that no stage has changed.
pub fn neighbours(program: &Program) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    for function in program.functions.values() {
        pair_up(function, &function.body, &mut pairs);
        walk(&function.body, &mut |stmt| stmt.blocks().for_each(|block| pair_up(function, block, &mut pairs)));
    }
    pairs
}

/// After a loop that can be left by `return`, the next stands in a branch.
fn pair_up(function: &Function, block: &[Stmt], pairs: &mut Vec<[u32; 2]>) {
    let line = |stmt: &Stmt| match stmt {
        Stmt::Loop(repeat) if repeat.range.is_some() => Some(function.graph.loops[repeat.id].source.position.line),
        _ => None,
    };
    let mut previous = None;
    for stmt in block {
        let inside = if let Stmt::If(_) = stmt { stmt.blocks().flatten().find_map(line) } else { None };
        pairs.extend(previous.zip(line(stmt).or(inside)).map(<[u32; 2]>::from));
        if stmt.blocks().next().is_some() {
            previous = line(stmt);
        }
    }
}

/// Says of the neighbours that no plan has seen why they stay apart.
pub fn remark_on_unseen(neighbours: &[[u32; 2]], options: &Options, remarks: &mut Vec<Remark>) {
    let told: FxHashSet<Vec<u32>> =
        remarks.iter().filter(|remark| remark.pass == Pass::Fusion).map(|remark| remark.lines.clone()).collect();
    let reason = match options.runs(Pass::Fusion) {
        true => "one of them, or a statement between them, is outside what the loop optimizer models",
        false => "fusion is turned off",
    };
    for pair in neighbours.iter().filter(|pair| options.level >= Level::O2 && !told.contains(&pair[..])) {
        remarks.push(Remark::new(
            Pass::Fusion,
            pair.to_vec(),
            Verdict::Unsupported,
            format!("The two loops stay apart, because {reason}."),
        ));
    }
}
