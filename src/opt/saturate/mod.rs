//! Equality saturation: gathers many programs that equal the input in one e-graph, and takes the cheapest.
//!
//! A function is cut into `pieces`, a loop nest each. A piece's values go into an E-PEG (`epeg`), with the bounds that
//! the skeleton proves (`ranges`). Equal `cycles` are merged, the polynomial `normal` form adds regrouped sums and new
//! counters, and the `axioms` run until nothing is new or the budget is spent. Then `extract` chooses by the target's
//! costs, and the choice replaces the input if it is cheaper. Statements are never moved, added or removed, apart from
//! loops that are left with nothing to do.

mod axioms;
mod cycles;
mod epeg;
mod extract;
mod interval;
mod layout;
mod normal;
mod picture;
mod pieces;
mod ranges;
mod rebuild;
mod remarks;
#[cfg(test)]
mod tests;
pub mod user;
mod verify;

use std::cmp::Reverse;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::cost::Costs;
use crate::config::options::{Extractor, Level, Options, Pass};
use crate::config::remark::Remark;
use crate::ir::peg::Value;
use crate::ir::peg::{Function, LoopId, Program, Role};
use axioms::{BUILT_IN, Index};
use epeg::{Epeg, Kind, Topic};
use extract::{Setting, ilp};
use layout::Layout;
pub use picture::{Class, Node, Picture, pictures};
use pieces::Root;
use pieces::{Importer, Piece, Pieces, Usage};
use ranges::Ranges;
use rebuild::Changes;
use remarks::Record;
pub use verify::verify;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if options.runs(Pass::Eqsat) {
        run_within(program, options, remarks, |input_size| Budget::new(options.level, input_size));
    }
}

fn run_within(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, budget: impl Fn(usize) -> Budget) {
    let mut saturator = Saturator::new(options, &budget);
    for function in program.functions.values_mut().filter(|function| function.role != Role::Unused) {
        let changes = saturator.function(function);
        if !changes.programs.is_empty() {
            *function = rebuild::rebuild(function, &changes);
        }
    }
    saturator.record.finish(remarks);
}

/// Saturates a function again, and gives its e-graphs and the loops that were found to end.
fn replay(function: &Function, options: &Options) -> (Vec<Saturated>, FxHashSet<LoopId>) {
    let budget = |input_size| Budget::new(options.level, input_size);
    let mut saturator = Saturator { kept: Some(Vec::new()), ..Saturator::new(options, &budget) };
    let finite = saturator.function(function).finite;
    (saturator.kept.unwrap_or_default(), finite)
}

/// A piece after saturation.
struct Saturated {
    imported: Imported,
    roots: Vec<Root>,
    cold: bool,
    nest: Option<LoopId>,
    limits: Option<ilp::Limits>,
    /// Extraction found something cheaper than the input.
    is_replaced: bool,
}

/// A nest of more values only loses its divisions by constants, and so much code outside of loops stays as it is.
const LARGEST_NEST: usize = 8000;
const LARGEST_REST: usize = 2000;
/// So do the shallowest nests of a function that has more values in all.
const LARGEST_FUNCTION: usize = 20_000;

fn generosity(level: Level) -> usize {
    if level == Level::O3 { 3 } else { 1 }
}

/// How far an e-graph may grow.
#[derive(Clone, Copy)]
struct Budget {
    nodes: usize,
    rounds: usize,
}

impl Budget {
    fn new(level: Level, input_size: usize) -> Budget {
        Budget { nodes: generosity(level) * (500 + 16 * input_size), rounds: generosity(level) * 16 }
    }
}

/// Applies axioms until nothing is new, and says whether the budget was enough for that.
fn saturate(epeg: &mut Epeg, axioms: &Index, budget: Budget) -> bool {
    for _ in 0..budget.rounds {
        let news = cycles::drop_constant_cycles(epeg) | axioms::apply(epeg, axioms, budget.nodes);
        if !news || epeg.size() >= budget.nodes {
            return epeg.size() < budget.nodes;
        }
    }
    false
}

struct Saturator<'a> {
    options: &'a Options,
    /// For a piece of this many nodes.
    budget: &'a dyn Fn(usize) -> Budget,
    axioms: Index<'a>,
    /// A fallback only loses its divisions by constants.
    cold_axioms: Index<'a>,
    record: Record,
    /// The pieces so far, where they are to be looked at.
    kept: Option<Vec<Saturated>>,
}

/// A piece in its e-graph.
struct Imported {
    epeg: Epeg,
    roots: Vec<(Id, Usage)>,
    branches: Vec<Id>,
    exits: Vec<(LoopId, Id)>,
    /// The class of each value, and how many nodes the values make and what they cost.
    values: FxHashMap<Value, Id>,
    input_size: usize,
    input_cost: Option<i64>,
}

impl Imported {
    fn new(mut importer: Importer, layout: &Layout, piece: &Piece) -> Imported {
        let mut epeg = Epeg::new(layout.spans.clone());
        let mut import = |value| importer.import(&mut epeg, value);
        let roots = piece.roots.iter().map(|&(value, usage)| (import(value), usage)).collect();
        let branches = piece.branches.iter().map(|&condition| import(condition)).collect();
        let exits = piece.loops.iter().map(|&(id, exit)| (id, import(exit))).collect();
        epeg.tidy();
        Imported { input_size: epeg.size(), epeg, roots, branches, exits, values: importer.classes, input_cost: None }
    }

    /// Merges equal cycles and adds the normal forms. Gives the loops that were found to end.
    fn normalize(&mut self, budget: Budget) -> Vec<LoopId> {
        cycles::drop_constant_cycles(&mut self.epeg);
        cycles::merge_equal_cycles(&mut self.epeg);
        normal::run(&mut self.epeg, &self.roots, &self.exits, budget.nodes)
    }
}

impl<'a> Saturator<'a> {
    fn new(options: &'a Options, budget: &'a dyn Fn(usize) -> Budget) -> Saturator<'a> {
        Saturator {
            options,
            budget,
            axioms: Index::new(BUILT_IN.iter()),
            cold_axioms: Index::new(BUILT_IN.iter().filter(|axiom| axiom.reason.topic == Topic::Division)),
            record: Record::default(),
            kept: None,
        }
    }

    fn function(&mut self, function: &Function) -> Changes {
        let layout = Layout::new(function);
        let mut ranges = Ranges::new(function, &layout);
        let mut pieces = Pieces::new(function, &layout);
        let mut deepest_first: Vec<&mut Piece> = pieces.pieces.values_mut().filter(|piece| !piece.cold).collect();
        deepest_first.sort_by_cached_key(|piece| {
            Reverse(piece.loops.iter().map(|&(id, _)| function.graph.loops[id].depth).max())
        });
        let mut left = LARGEST_FUNCTION * generosity(self.options.level);
        for piece in deepest_first {
            let largest = if piece.nest.is_some() { LARGEST_NEST } else { LARGEST_REST };
            let is_left_out = piece.nest.map_or(function.is_left_out, |id| function.graph.is_left_out(id));
            if !is_left_out && piece.size <= left.min(largest * generosity(self.options.level)) {
                left -= piece.size;
                continue;
            }
            (piece.cold, piece.divides) = (true, piece.divides && piece.nest.is_some());
            if !is_left_out {
                self.record.fell_short(piece.line(function, None), "the code here is too large to be saturated");
            }
        }
        let mut changes = Changes::default();
        for (id, piece) in pieces.pieces.iter().filter(|(_, piece)| !piece.roots.is_empty()) {
            if !piece.cold || piece.divides {
                let importer = Importer::new(&function.graph, &layout, &mut ranges, &pieces, id);
                let (mut imported, programs) = (Imported::new(importer, &layout, piece), changes.programs.len());
                self.piece(function, piece, &mut imported, &mut changes);
                let (limits, is_replaced) = (self.limits(piece), changes.programs.len() > programs);
                if let Some(kept) = &mut self.kept {
                    kept.push(Saturated {
                        imported,
                        roots: piece.roots.clone(),
                        cold: piece.cold,
                        nest: piece.nest,
                        limits,
                        is_replaced,
                    });
                }
            }
        }
        changes
    }

    fn piece(&mut self, function: &Function, piece: &Piece, imported: &mut Imported, changes: &mut Changes) {
        let line = |level| piece.line(function, level);
        let (costs, input_size) = (Costs::new(self.options), imported.epeg.size());
        let (roots, branches) = (imported.roots.clone(), imported.branches.clone());
        let setting = Setting { costs, roots: &roots, branches: &branches, input_size };
        let input_cost = extract::input_cost(&imported.epeg, &setting);
        imported.input_cost = input_cost;
        // Bounds alone can make a value constant on its way in.
        let folded = imported.epeg.graph.nodes().iter().enumerate().any(|(index, term)| {
            !matches!(term.kind, Kind::Const(..)) && imported.epeg.facts(index.into()).constant.is_some()
        });

        let budget = (self.budget)(input_size);
        if !piece.cold {
            changes.finite.extend(imported.normalize(budget));
        }
        let epeg = &mut imported.epeg;
        if !saturate(epeg, if piece.cold { &self.cold_axioms } else { &self.axioms }, budget) {
            self.record
                .fell_short(line(None), "saturation reached its budget, so the best program until then was taken");
        }
        if epeg.steps.is_empty() && !folded {
            return;
        }
        let Some(extraction) = extract::extract(epeg, &setting, self.limits(piece)) else { return };
        if extraction.beyond_limits && self.options.extractor == Some(Extractor::Ilp) {
            self.record.fell_short(line(None), "the integer program would be too large, so extraction was greedy");
        }
        if input_cost.is_some_and(|input_cost| input_cost + i64::from(folded) <= extraction.cost) {
            return;
        }
        if !piece.cold {
            remarks::used_steps(epeg, &extraction).for_each(|step| self.record.used(line(step.level), &step.reason));
        }
        let program = changes.programs.len();
        changes.roots.extend(piece.roots.iter().zip(extraction.roots).map(|(&root, node)| (root, (program, node))));
        changes.programs.push(extraction.nodes);
    }

    /// How large an integer program may be, where one is wanted.
    fn limits(&self, piece: &Piece) -> Option<ilp::Limits> {
        let (variables, branches) = match (self.options.extractor, self.options.level) {
            (Some(Extractor::Greedy), _) => return None,
            _ if piece.cold => return None,
            (Some(Extractor::Ilp), _) => (2000, 200),
            (None, Level::O3) => (600, 100),
            (None, Level::O2) if piece.nest.is_some() => (48, 16),
            _ => return None,
        };
        Some(ilp::Limits { variables, branches })
    }
}
