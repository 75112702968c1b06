//! The loop optimizer. `docs/loops.md` tells the whole way.
//!
//! Each region is lifted into the `model`, loses its incidental storage by `dataflow`, gets a `plan` that the `gate` has accepted and `storage` for it, and is turned
//! back into a PEG by `generate`. Nothing edits loops in place.

mod bounds;
mod dataflow;
mod gate;
mod generate;
mod lanes;
mod lift;
mod model;
mod plan;
mod reduction;
mod regions;
mod rivals;
mod show;
mod storage;
#[cfg(test)]
mod tests;
mod verify;

use rustc_hash::FxHashSet;

use self::verify::Evidence;
use crate::config::audit::Audit;
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Function, Program, Stmt, walk};

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, audit: &mut Audit) {
    for function in program.used_functions().filter(|_| options.level >= Level::O2) {
        let is_audited = audit.is_active();
        let mut prove = |evidence: Evidence| {
            audit.prove(|tally| verify::prove(&evidence).map(|()| tally.statements += evidence.source.len()));
        };
        *function = regions::run(function, options, remarks, is_audited.then_some(&mut prove)).cleaned();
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
